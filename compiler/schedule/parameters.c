/* Closes each kernel over what it uses. The host's variables and arrays become parameters. A variable that
 * one kernel sets for later code lives in the frame, on the device, and the host fetches it only to steer. */
#include <ctype.h>

#include "compiler/schedule/cpu/schedules.h"
#include "compiler/schedule/gpu/schedules.h"

typedef struct closure {
    scheduler *scheduler;
    ir_map offsets; /* a variable to its place in the frame */
    ir_map host_vars;
} closure;

static void give_place(closure *c, ir_expr *var)
{
    scheduler *s = c->scheduler;
    if (ir_get(&s->device_vars, var) && !ir_get(&c->offsets, var))
        ir_put(s->module, &c->offsets, var, ir_i64(s->module, 8 * c->offsets.entries.count));
}

static ir_list stores_to_frame(const closure *c, const ir_function *kernel)
{
    ir_list stores = {0};
    if (ir_get(&c->scheduler->serial_kernels, kernel))
        IR_EACH (entry, ir_assigned_vars(kernel->body).entries)
            if (ir_get(&c->offsets, entry.key))
                ir_store(&stores, c->scheduler->program.frame, ir_get(&c->offsets, entry.key), entry.key);
    return stores;
}

static void lay_out_frame(closure *c)
{
    scheduler *s = c->scheduler;
    ir_function *host = s->program.host;
    IR_EACH (kernel, s->program.kernels)
        IR_EACH (entry, ir_exposed_vars(kernel->body).entries)
            give_place(c, entry.key);
    IR_EACH (entry, ir_read_vars(host->body).entries)
        give_place(c, entry.key);
    if (host->result)
        give_place(c, host->result);
    if (c->offsets.entries.count)
        s->program.frame = new_scratch(s, "frame", ir_i64(s->module, 8 * c->offsets.entries.count));
}

static void fetch_for_host(const closure *c, ir_list *list)
{
    ir_list fetching = {0};
    IR_EACH (stmt, *list) {
        ir_map vars = {0};
        ir_collect_reads(stmt, &vars);
        /* Into copies, since a loop's bounds must not change under it. */
        ir_map copies = {0};
        IR_EACH (entry, vars.entries) {
            ir_expr *var = entry.key, *offset = ir_get(&c->offsets, var);
            if (!offset)
                continue;
            ir_put(var->module, &copies, var, ir_fresh(var));
            ir_load(&fetching, ir_get(&copies, var), c->scheduler->program.frame, offset);
        }
        IR_EACH_OPERAND (operand, stmt)
            *operand = ir_substitute(*operand, &copies);
        fetch_for_host(c, &stmt->body);
        fetch_for_host(c, &stmt->otherwise);
        ir_append(&fetching, stmt);
    }
    *list = fetching;
}

static void add_parameter(ir_stmt *launch, ir_parameter parameter, ir_expr *argument)
{
    IR_PUSH(launch->module, &launch->callee->parameters, parameter);
    IR_PUSH(launch->module, &launch->arguments, argument);
}

static void pass_variables(const closure *c, ir_stmt *launch)
{
    ir_function *kernel = launch->callee;
    ir_list body = {0};
    IR_EACH (entry, ir_exposed_vars(kernel->body).entries) {
        ir_expr *var = entry.key;
        if (ir_get(&c->offsets, var))
            ir_load(&body, var, c->scheduler->program.frame, ir_get(&c->offsets, var));
        else if (ir_get(&c->host_vars, var) || ir_get(&c->scheduler->known->inputs, var))
            add_parameter(launch, (ir_parameter){.role = IR_BY_VALUE, .var = var}, var);
    }
    ir_extend(&body, kernel->body);
    kernel->body = body;
}

void share_undeclared_arrays(scheduler *s, ir_list body)
{
    ir_map declared = {0};
    IR_EACH_NESTED (stmt, body) {
        ir_array *array = stmt->array;
        if (stmt->kind == IR_DECLARE) {
            ir_insert(s->module, &declared, array);
        } else if (array && (array->space == IR_PRIVATE || array->space == IR_LOCAL) &&
                   !ir_get(&declared, array)) {
            array->space = IR_GLOBAL;
            IR_PUSH(s->module, &s->program.scratches,
                    (scratch){.array = array, .bytes = ir_i64(s->module, array->bytes)});
        }
    }
}

static void pass_arrays(ir_stmt *launch, ir_list *list, ir_map *passed)
{
    ir_list kept = {0};
    IR_EACH (stmt, *list) {
        bool is_global = stmt->array && stmt->array->space == IR_GLOBAL;
        if (is_global && stmt->kind == IR_DECLARE)
            continue;
        if (is_global && ir_insert(launch->module, passed, stmt->array))
            add_parameter(launch, (ir_parameter){.role = IR_BUFFER, .array = stmt->array},
                          ir_address(launch->module, stmt->array));
        pass_arrays(launch, &stmt->body, passed);
        pass_arrays(launch, &stmt->otherwise, passed);
        ir_append(&kept, stmt);
    }
    *list = kept;
}

static void replace_stand_ins(const scheduler *s, const ir_map *first_launches)
{
    IR_EACH (entry, s->stand_ins.entries) {
        ir_stmt *launch = entry.key;
        const ir_stmt *first = ir_get(first_launches, launch->callee);
        ir_exprs arguments = {0};
        for (int i = 0; i < first->arguments.count; i++) {
            const ir_array *named = launch->callee->parameters.items[i].array;
            ir_array *given = named ? ir_get(entry.value, named) : NULL;
            IR_PUSH(s->module, &arguments, given ? ir_address(s->module, given) : first->arguments.items[i]);
        }
        launch->arguments = arguments;
    }
}

/* Profilers show it, so it is the task's name as far as every compiler takes that. */
static const char *kernel_name(const ir_function *host, int number)
{
    char *name = (char *)ir_format(host->module, "task_%.40s_%d", host->name, number);
    for (char *letter = name; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter))
            *letter = '_';
    return name;
}

void finish_kernels(scheduler *s)
{
    program *p = &s->program;
    closure c = {.scheduler = s, .host_vars = ir_assigned_vars(p->host->body)};
    ir_list launches = {0};
    ir_map first_launches = {0};
    IR_EACH_NESTED (stmt, p->host->body) {
        if (stmt->kind != IR_LAUNCH || ir_get(&first_launches, stmt->callee))
            continue;
        ir_put(s->module, &first_launches, stmt->callee, stmt);
        ir_append(&launches, stmt);
        stmt->callee->name = kernel_name(p->host, p->kernels.count);
        IR_PUSH(s->module, &p->kernels, stmt->callee);
        share_undeclared_arrays(s, stmt->callee->body);
    }
    lay_out_frame(&c);
    fetch_for_host(&c, &p->host->body);
    if (p->host->result && ir_get(&c.offsets, p->host->result))
        ir_load(&p->final_loads, p->host->result, p->frame, ir_get(&c.offsets, p->host->result));
    IR_EACH (launch, launches) {
        ir_list stores = stores_to_frame(&c, launch->callee);
        if (stores.count)
            ir_extend(in_first_item(launch->callee, &launch->callee->body), stores);
        lower_guards(s, launch->callee);
        if (s->target->gpu_schedules) {
            name_repeats(launch->callee);
            batch_gathers(s, launch);
        }
        order_offsets(s, launch->callee);
        pass_variables(&c, launch);
        pass_arrays(launch, &launch->callee->body, &(ir_map){0});
    }
    replace_stand_ins(s, &first_launches);
}
