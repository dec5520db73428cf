#include "compiler/driver/interpreted.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/ir/export.h"
#include "compiler/ir/interpret.h"

struct jit_kernels {
    ir_functions functions;
    ir_arrays arrays;    /* of them all; each has its place here as its `index` */
    int id_limit, lanes; /* of their variables */
};

/* Keeping */

typedef struct keeper {
    ir_module *module;
    ir_module *scratch; /* the compilation's, for the map */
    jit_kernels *kept;
    ir_map copies; /* of expressions, arrays and blocks */
} keeper;

static void keep_variable(keeper *k, ir_expr *var)
{
    if (!ir_get(&k->copies, var))
        ir_put(k->scratch, &k->copies, var, ir_var(k->module, var->type, NULL));
    if (ir_lanes(var->type) > k->kept->lanes)
        k->kept->lanes = ir_lanes(var->type);
}

static void keep_variables(keeper *k, const ir_function *kernel)
{
    IR_EACH (parameter, kernel->parameters)
        if (parameter.role != IR_BUFFER)
            keep_variable(k, parameter.var);
    IR_EACH (entry, ir_assigned_vars(kernel->body).entries)
        keep_variable(k, entry.key);
    IR_EACH (entry, ir_read_vars(kernel->body).entries)
        keep_variable(k, entry.key);
}

static ir_array *keep_array(keeper *k, const ir_array *array)
{
    ir_array *copy = ir_get(&k->copies, array);
    if (!array || copy)
        return copy;
    copy = ir_array_new(k->module, array->space, "", array->bytes, array->align);
    if (array->space == IR_CONSTANT)
        copy->data = memcpy(ir_alloc(k->module, array->bytes), array->data, array->bytes);
    copy->index = k->kept->arrays.count;
    IR_PUSH(k->module, &k->kept->arrays, copy);
    ir_put(k->scratch, &k->copies, array, copy);
    return copy;
}

static ir_list keep_list(keeper *k, ir_list list)
{
    ir_list copies = {0};
    IR_EACH (stmt, list) {
        ir_stmt *copy = ir_emit(k->module, &copies, stmt->kind);
        if (stmt->kind == IR_BLOCK)
            ir_put(k->scratch, &k->copies, stmt, copy);
        copy->var = ir_get(&k->copies, stmt->var);
        for (int i = 0; i < 3; i++)
            copy->operands[i] = ir_export(k->module, stmt->operands[i], &k->copies);
        copy->array = keep_array(k, stmt->array);
        copy->atomic = stmt->atomic;
        copy->target = ir_get(&k->copies, stmt->target);
        copy->body = keep_list(k, stmt->body);
        copy->otherwise = keep_list(k, stmt->otherwise);
    }
    return copies;
}

const jit_kernels *keep_kernels(ir_module *module, ir_functions kernels)
{
    keeper k = {.module = module, .kept = IR_NEW(module, jit_kernels)};
    /* Variables come first, so that their ids are small. */
    IR_EACH (kernel, kernels) {
        k.scratch = kernel->module;
        keep_variables(&k, kernel);
    }
    k.kept->id_limit = ir_id_limit(module);
    IR_EACH (kernel, kernels) {
        ir_function *copy = ir_function_new(module, "");
        IR_EACH (parameter, kernel->parameters)
            IR_PUSH(module, &copy->parameters,
                    (ir_parameter){.role = parameter.role,
                                   .var = ir_get(&k.copies, parameter.var),
                                   .array = keep_array(&k, parameter.array)});
        copy->body = keep_list(&k, kernel->body);
        IR_PUSH(module, &k.kept->functions, copy);
    }
    return k.kept;
}

/* Running */

typedef struct launched {
    ir_machine machine;
    char **starts; /* of the arrays */
} launched;

static char *start_of(ir_machine *m, const ir_array *array)
{
    return ((launched *)m)->starts[array->index];
}

static size_t room_for(const ir_array *array)
{
    return array->space == IR_PRIVATE || array->space == IR_LOCAL ? array->bytes : 0;
}

/* One allocation holds the variables, the starts, and the kernels' own arrays. */
static bool make_room(launched *l, const jit_kernels *kernels)
{
    size_t value_count = (size_t)kernels->id_limit * kernels->lanes;
    size_t bytes = value_count * sizeof(ir_value) + kernels->arrays.count * sizeof *l->starts;
    IR_EACH (array, kernels->arrays)
        bytes += room_for(array);
    l->machine.values = calloc(1, bytes ?: 1);
    if (!l->machine.values)
        return false;
    l->starts = (char **)(l->machine.values + value_count);
    char *next = (char *)(l->starts + kernels->arrays.count);
    IR_EACH (array, kernels->arrays) {
        l->starts[array->index] = array->space == IR_CONSTANT ? (char *)array->data : next;
        next += room_for(array);
    }
    return true;
}

static void take_arguments(launched *l, const ir_function *kernel, void *const *arguments)
{
    IR_EACH (parameter, kernel->parameters) {
        void *argument = *arguments++;
        if (parameter.role == IR_BUFFER)
            l->starts[parameter.array->index] = (char *)argument + *(const int64_t *)*arguments++;
        else
            l->machine.values[parameter.var->id] = ir_value_read(parameter.var->type, argument);
    }
}

bool jit_interpret(const jit_kernels *kernels, const jit_launch *launch, void *const *arguments)
{
    const ir_function *kernel = kernels->functions.items[launch->kernel];
    launched l = {.machine = {.id_limit = kernels->id_limit, .start_of = start_of}};
    if (!make_room(&l, kernels))
        return false;
    uint64_t *group = l.machine.group;
    const uint64_t *groups = memcpy(l.machine.groups, launch->groups, sizeof launch->groups);
    for (group[2] = 0; group[2] < groups[2]; group[2]++)
        for (group[1] = 0; group[1] < groups[1]; group[1]++)
            for (group[0] = 0; group[0] < groups[0]; group[0]++) {
                /* A kernel may assign to its parameters. */
                take_arguments(&l, kernel, arguments);
                ir_machine_run(&l.machine, kernel->body);
            }
    free(l.machine.values);
    return true;
}
