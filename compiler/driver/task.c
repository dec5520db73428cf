/* Loads a task: its record, and the records of the marked helpers that it reaches. */
#include "compiler/driver/task.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/fused.h"
#include "compiler/driver/grid.h"
#include "compiler/driver/parts.h"
#include "compiler/driver/rows.h"
#include "compiler/ir/verify.h"

jit_status jit_fail(jit_error *error, jit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

jit_status failure_status(const ir_module *module, ir_failure failure, jit_error *error)
{
    static const jit_status statuses[] = {
        [IR_OUT_OF_MEMORY] = JIT_OUT_OF_MEMORY, [IR_UNSUPPORTED] = JIT_UNSUPPORTED,
        [IR_BAD_ARGUMENT] = JIT_BAD_ARGUMENT,   [IR_OUT_OF_BOUNDS] = JIT_BOUNDS,
        [IR_INVALID] = JIT_UNSUPPORTED,
    };
    return failure ? jit_fail(error, statuses[failure], "%s", ir_failure_message(module)) : JIT_OK;
}

typedef struct loader {
    jit_task *task;
    jit_find_record *find;
    IR_VECTOR(const tornado_record *) records;
    const tornado_record *first; /* or else: */
    const jit_task *const *members;
    int member_count;
} loader;

static int unit_number(loader *l, const tornado_record *record)
{
    for (int i = 0; i < l->records.count; i++)
        if (l->records.items[i] == record)
            return i;
    IR_PUSH(l->task->module, &l->records, record);
    return l->records.count - 1;
}

/* Files that share a variable share its number, so that it is one array. */
static int variable_number(jit_task *task, tornado_record_variable variable)
{
    for (int i = 0; i < task->variables.count; i++) {
        tornado_record_variable *known = &task->variables.items[i];
        if (known->address == variable.address) {
            known->bytes = known->bytes > variable.bytes ? known->bytes : variable.bytes;
            return i;
        }
    }
    IR_PUSH(task->module, &task->variables, variable);
    return task->variables.count - 1;
}

static ir_bytecode copy_bytecode(ir_module *module, const void *bytes, size_t size)
{
    return (ir_bytecode){memcpy(ir_alloc(module, size), bytes, size), size};
}

static void load_unit(loader *l, const tornado_record *record)
{
    ir_module *module = l->task->module;
    if (record->version > TORNADO_RECORD_VERSION)
        ir_fail(
            module, IR_UNSUPPORTED,
            "'%s' was built by a newer tornado-cc: its record is of version %u, but Tornado " TORNADO_VERSION
            " reads up to version %d",
            record->name, record->version, TORNADO_RECORD_VERSION);
    unit u = {.bytecode = copy_bytecode(module, record->bytecode, record->bytecode_bytes)};
    for (unsigned i = 0; i < record->import_count; i++) {
        const tornado_record *helper = l->find(record->imports[i]);
        IR_PUSH(module, &u.imports, helper ? unit_number(l, helper) : -1);
    }
    for (unsigned i = 0; i < record->variable_count; i++)
        IR_PUSH(module, &u.variables, variable_number(l->task, record->variables[i]));
    IR_PUSH(module, &l->task->units, u);
}

static void copy_member(jit_task *task, const jit_task *member)
{
    ir_module *module = task->module;
    int first = task->units.count;
    IR_PUSH(module, &task->members, first);
    IR_EACH (from, member->units) {
        unit u = {.bytecode = copy_bytecode(module, from.bytecode.bytes, from.bytecode.size)};
        IR_EACH (import, from.imports)
            IR_PUSH(module, &u.imports, import < 0 ? import : first + import);
        IR_EACH (variable, from.variables)
            IR_PUSH(module, &u.variables, variable_number(task, member->variables.items[variable]));
        IR_PUSH(module, &task->units, u);
    }
}

static void link_unit(const jit_task *task, int number, const ir_unit *units, ir_array **variables)
{
    const unit *stored = &task->units.items[number];
    const ir_unit *own = &units[number];
    ir_module *module = own->entry->module;
    ir_map arrays = {0}, callees = {0};
    IR_EACH (array, own->externals) {
        if (array->index >= stored->variables.count)
            ir_fail(module, IR_INVALID, "the record of '%s' lacks variable '%s'", own->entry->name,
                    array->name);
        array->index = stored->variables.items[array->index];
        if (!variables[array->index])
            variables[array->index] = array;
        variables[array->index]->bytes = (int64_t)task->variables.items[array->index].bytes;
        ir_put(module, &arrays, array, variables[array->index]);
    }
    IR_EACH (import, own->imports) {
        int helper =
            import->import_index < stored->imports.count ? stored->imports.items[import->import_index] : -1;
        if (helper < 0)
            ir_fail(module, IR_UNSUPPORTED,
                    "'%s' calls '%s', whose definition is not marked TORNADO_TASK or was not compiled by "
                    "tornado-cc",
                    own->entry->name, import->name);
        ir_put(module, &callees, import, units[helper].entry);
    }
    IR_EACH (function, own->functions) {
        ir_rewrite(function->body, &arrays);
        IR_EACH_NESTED (stmt, function->body)
            if (ir_get(&callees, stmt->callee))
                stmt->callee = ir_get(&callees, stmt->callee);
    }
}

ir_function *link_task(const jit_task *task, ir_module *module)
{
    ir_unit *units = ir_alloc(module, task->units.count * sizeof *units);
    ir_array **variables = ir_alloc(module, task->variables.count * sizeof *variables);
    for (int i = 0; i < task->units.count; i++)
        units[i] = ir_read_bytecode(module, task->units.items[i].bytecode);
    for (int i = 0; i < task->units.count; i++)
        link_unit(task, i, units, variables);
    if (task->members.count)
        return link_fused_task(task, units);
    /* Two files may disagree on a helper's signature. */
    if (task->units.count > 1)
        ir_verify(units[0].entry, IR_SOURCE_FORM);
    return units[0].entry;
}

void add_driver_inputs(const jit_task *task, normal_task *normal)
{
    add_row_inputs(normal);
    add_part_inputs(normal);
    add_grid_inputs(normal);
    add_fusion_inputs(task, normal);
}

static jit_parameter describe_value(ir_expr *var)
{
    ir_type type = var->type;
    jit_value_kind kind = type == IR_BOOL      ? JIT_BOOL
                          : type == IR_PTR     ? JIT_POINTER
                          : ir_is_float(type)  ? JIT_FLOAT
                          : ir_is_signed(type) ? JIT_SIGNED
                                               : JIT_UNSIGNED;
    return (jit_parameter){var->name, kind, ir_bytes(type)};
}

static jit_signature describe_function(const ir_function *function)
{
    IR_VECTOR(jit_parameter) parameters = {0};
    jit_parameter result =
        function->result ? describe_value(function->result) : (jit_parameter){.kind = JIT_VOID};
    IR_EACH (parameter, function->parameters) {
        jit_parameter described = describe_value(parameter.var);
        if (parameter.role == IR_CONTEXT)
            described.kind = JIT_CONTEXT;
        else if (parameter.role != IR_BY_VALUE)
            described = (jit_parameter){described.name, JIT_STRUCT, parameter.bytes};
        if (parameter.role == IR_RESULT)
            result = described;
        else
            IR_PUSH(function->module, &parameters, described);
    }
    return (jit_signature){parameters.items, parameters.count, result};
}

static void load(void *context)
{
    loader *l = context;
    jit_task *task = l->task;
    if (l->first)
        unit_number(l, l->first);
    for (int i = 0; i < l->member_count; i++)
        copy_member(task, l->members[i]);
    for (int i = 0; i < l->records.count; i++)
        load_unit(l, l->records.items[i]);
    ir_function *source = link_task(task, task->module);
    task->name = source->name;
    task->signature = describe_function(source);
    normal_task normal = normalise(source, false);
    add_driver_inputs(task, &normal);
    task->has_tables = normal.tables.all.count;
    task->inputs = normal.inputs;
    task->has_context = normal.context;
}

static jit_status create(loader l, jit_task **task, jit_error *error)
{
    jit_task *created = malloc(sizeof *created);
    if (created)
        *created = (jit_task){.module = ir_module_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!created || !created->module) {
        free(created);
        return jit_fail(error, JIT_OUT_OF_MEMORY, "out of memory while loading a task");
    }
    l.task = created;
    jit_status status = failure_status(created->module, ir_try(created->module, load, &l), error);
    if (status)
        jit_task_free(created);
    else
        *task = created;
    return status;
}

jit_status jit_task_new(const tornado_record *record, jit_find_record *find, jit_task **task,
                        jit_error *error)
{
    return create((loader){.find = find, .first = record}, task, error);
}

jit_status jit_task_fuse(const jit_task *const *members, int count, jit_task **task, jit_error *error)
{
    return create((loader){.members = members, .member_count = count}, task, error);
}

void jit_task_free(jit_task *task)
{
    if (!task)
        return;
    free_families(task);
    free_warnings(task);
    ir_module_free(task->module);
    pthread_mutex_destroy(&task->lock);
    free(task);
}

const jit_signature *jit_task_signature(const jit_task *task)
{
    return &task->signature;
}

void jit_task_identify(const jit_task *task, const jit_sink *key)
{
    IR_EACH (u, task->units) {
        key->take(key->context, u.bytecode.bytes, u.bytecode.size);
        key->take(key->context, u.imports.items, u.imports.count * sizeof *u.imports.items);
        key->take(key->context, u.variables.items, u.variables.count * sizeof *u.variables.items);
    }
    IR_EACH (variable, task->variables)
        key->take(key->context, &variable.bytes, sizeof variable.bytes);
}

const char *jit_task_name(const jit_task *task)
{
    return task->name;
}
