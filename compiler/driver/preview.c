/* Makes up the inputs of a call, and gives them to the same `compile` as a real one. */
#include "compiler/preview.h"

#include <inttypes.h>
#include <string.h>

#include "compiler/driver/compile.h"
#include "compiler/driver/grid.h"
#include "compiler/driver/rows.h"

enum {
    USUAL_SIZE_BITS = 10,
    MEASURED_ARRAY_BYTES = 64 << 20, /* of one whose length the task asks for, and may count in an int */
    ROW_PITCH = 1 << 20
};
static const int64_t ample_bytes = (int64_t)1 << 40;

typedef struct previewer {
    ir_module *module;
    const preview_options *options;
    jit_task *task;
    normal_task normal;
    ir_map read;   /* the variables that it reads */
    int most_bits; /* of a typical integer */
    int64_t typical;
    int32_t grid[GRID_INPUTS];
    preview result;
} previewer;

static int depth_of(ir_list list)
{
    int most = 0;
    IR_EACH (stmt, list) {
        int inside = depth_of(stmt->body) + (stmt->kind == IR_FOR), otherwise = depth_of(stmt->otherwise);
        most = inside > most ? inside : most;
        most = otherwise > most ? otherwise : most;
    }
    return most;
}

static void assume(previewer *p, const char *text)
{
    const char *earlier = p->result.assumptions;
    p->result.assumptions = ir_format(p->module, "%s%s%s", earlier, *earlier ? "; " : "", text);
}

static int axes_used(const previewer *p)
{
    const context_vars *c = p->normal.context;
    for (int axis = 2; axis > 0; axis--)
        if (ir_get(&p->read, c->global_id[axis]) || ir_get(&p->read, c->local_id[axis]) ||
            ir_get(&p->read, c->group_id[axis]))
            return axis + 1;
    return 1;
}

static jit_grid typical_grid(const previewer *p)
{
    static const uint64_t groups[3][3] = {{256}, {16, 16}, {8, 8, 4}};
    jit_grid grid = {0};
    for (int axes = axes_used(p), axis = 0; axis < axes; axis++) {
        grid.global[axis] = p->typical;
        grid.local[axis] =
            groups[axes - 1][axis] < grid.global[axis] ? groups[axes - 1][axis] : grid.global[axis];
    }
    return grid;
}

static void choose_grid(previewer *p, jit_options *options)
{
    options->grid = p->options->grid.global[0] ? p->options->grid : typical_grid(p);
    jit_error error;
    if (resolve_grid(options, p->grid, &error))
        ir_fail(p->module, IR_BAD_ARGUMENT, "%s", error.message);
    const int32_t *global = p->grid + GRID_GLOBAL, *local = p->grid + GRID_LOCAL;
    assume(p, ir_format(p->module, "a grid of %dx%dx%d in groups of %dx%dx%d", global[0], global[1],
                        global[2], local[0], local[1], local[2]));
}

static const preview_argument *given_for(const previewer *p, const input *in)
{
    preview_argument *found = NULL;
    for (int i = 0; i < p->options->argument_count; i++)
        if (strcmp(p->options->arguments[i].name, in->name) == 0) {
            found = &p->options->arguments[i];
            found->is_used = true;
        }
    return found;
}

static bool fits(ir_type type, int64_t value)
{
    return type == IR_BOOL ? value == 0 || value == 1 : ir_value_read(type, &value).i == value;
}

/* Returns whether it was given. */
static bool make_up_integer(previewer *p, const input *in, ir_value *value)
{
    const preview_argument *given = given_for(p, in);
    if (given && !fits(in->value->type, given->value))
        ir_fail(p->module, IR_BAD_ARGUMENT, "%" PRId64 " doesn't fit '%s'", given->value, in->name);
    value->i = given ? given->value : p->typical;
    while (!fits(in->value->type, value->i))
        value->i /= 2;
    assume(p, ir_format(p->module, "%s %s %" PRId64, in->name, given ? "=" : "is like", value->i));
    return given;
}

static void make_up_array(previewer *p, int number, ir_value *values)
{
    const input *in = &p->task->inputs.items[number];
    bool is_measured =
        number < p->normal.inputs.count && ir_get(&p->read, p->normal.inputs.items[number].after);
    int64_t own_bytes = in->source == INPUT_VARIABLE ? (int64_t)p->task->variables.items[in->index].bytes : 0;
    values[INPUT_VALUE].i = (number + 1) * ample_bytes * 2;
    values[INPUT_AFTER].i = own_bytes ?: is_measured ? MEASURED_ARRAY_BYTES : ample_bytes;
    if (is_measured && !own_bytes)
        assume(p, ir_format(p->module, "%s has some %d MiB", in->name, MEASURED_ARRAY_BYTES >> 20));
    if (in->source == INPUT_ROWS)
        assume(p, "rows are evenly spaced in one array");
}

/* Returns whether its value may be compiled in. */
static bool make_up_input(previewer *p, int number, ir_value *values)
{
    const int64_t row_facts[FACT_COUNT] = {
        [FACT_LAYOUT] = ROWS_IN_PLACE, [FACT_PITCH] = ROW_PITCH, [FACT_AFTER] = ample_bytes};
    const input *in = &p->task->inputs.items[number];
    if (in->array)
        make_up_array(p, number, values);
    else if (in->source == INPUT_GRID)
        values->i = p->grid[in->index];
    else if (in->source == INPUT_ROW_FACT)
        values->i = row_facts[in->offset];
    else if (ir_is_float(in->value->type))
        values->f = 1;
    else if (in->source <= INPUT_MEMORY)
        return make_up_integer(p, in, values);
    return false;
}

static void compile_made_up_call(void *context)
{
    previewer *p = context;
    p->normal = normalise(link_task(p->task, p->module), false);
    p->read = ir_read_vars(p->normal.function->body);
    /* A subscript that is made of all the counters must still fit an int. */
    int depth = depth_of(p->normal.function->body) + (p->normal.context ? axes_used(p) : 0);
    p->typical = 1 << (depth * p->most_bits > 30 ? 30 / depth : p->most_bits);
    p->result.assumptions = "";

    jit_options options = {.target = p->options->target};
    if (p->normal.context)
        choose_grid(p, &options);
    int count = p->task->inputs.count;
    ir_value *values = ir_alloc(p->module, (size_t)count * VALUES_PER_INPUT * sizeof *values);
    bool *may_fix = ir_alloc(p->module, count);
    for (int i = 0; i < count; i++)
        may_fix[i] = make_up_input(p, i, &values[(size_t)i * VALUES_PER_INPUT]);
    compiled c = compile(p->module, &(request){p->task, &options, values, may_fix, false});
    p->result.host = c.program.host;
    p->result.kernels = c.program.kernels;
}

/* As tornado-cc would write it, but with no addresses to speak of. */
static tornado_record record_of(ir_function *source)
{
    ir_bytecode bytecode = ir_write_bytecode(source);
    IR_VECTOR(tornado_record_variable) variables = {0};
    IR_EACH (array, ir_read_bytecode(source->module, bytecode).externals) {
        while (variables.count <= array->index)
            IR_PUSH(source->module, &variables, {0});
        variables.items[array->index] = (tornado_record_variable){array, array->bytes};
    }
    return (tornado_record){.bytecode = bytecode.bytes,
                            .bytecode_bytes = bytecode.size,
                            .variables = variables.items,
                            .variable_count = variables.count};
}

preview preview_task(ir_function *source, const preview_options *options)
{
    previewer p = {.module = source->module, .options = options, .most_bits = USUAL_SIZE_BITS};
    tornado_record record = record_of(source);
    jit_error error;
    if (jit_task_new(&record, NULL, &p.task, &error))
        ir_fail(p.module, IR_UNSUPPORTED, "%s", error.message);
    ir_failure failure = ir_try(p.module, compile_made_up_call, &p);
    /* The task's own arrays may be too short for the usual sizes. */
    while (failure == IR_OUT_OF_BOUNDS && --p.most_bits > 0)
        failure = ir_try(p.module, compile_made_up_call, &p);
    jit_task_free(p.task);
    if (failure)
        ir_fail(p.module, failure, "%s", ir_failure_message(p.module));
    return p.result;
}
