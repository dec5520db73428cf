#include "tests/support/interpreter.h"

#include "compiler/ir/bytecode.h"
#include "compiler/ir/interpret.h"
#include "tests/support/suite.h"

enum {
    POISON = 0xa5
};

typedef struct machine {
    ir_machine base;
    ir_module *module;
    const tornado_record *record;
    record_finder *find;
    ir_map memory; /* arrays to their addresses */
    const normal_task *task;
} machine;

static void *aligned(machine *m, int64_t bytes, int align)
{
    char *room = ir_alloc(m->module, bytes + align);
    return memset(room + -(uintptr_t)room % align, POISON, bytes);
}

static char *start_of(ir_machine *base, const ir_array *array)
{
    machine *m = (machine *)base;
    if (array->space == IR_EXTERNAL) {
        ck_assert_int_eq(m->record->variables[array->index].bytes, array->bytes);
        return (char *)m->record->variables[array->index].address;
    }
    if (array->space == IR_CONSTANT && !ir_get(&m->memory, array))
        ir_put(m->module, &m->memory, array,
               memcpy(aligned(m, array->bytes, array->align), array->data, array->bytes));
    if (!ir_get(&m->memory, array))
        ck_abort_msg("%s is not alive", array->name);
    return ir_get(&m->memory, array);
}

static ir_value evaluate(machine *m, ir_expr *a)
{
    return ir_machine_evaluate(&m->base, a, 0);
}

static void check_bounds(machine *m, const ir_stmt *stmt, int64_t offset)
{
    int64_t before = 0, after = stmt->array->bytes;
    inputs all = m->task ? m->task->inputs : (inputs){0};
    IR_EACH (in, all)
        if (in.array == stmt->array) {
            before = m->base.values[in.before->id].i;
            after = m->base.values[in.after->id].i;
        }
    bool is_sized = after || stmt->array->space == IR_GLOBAL;
    if (offset < -before || (is_sized && offset + ir_bytes(ir_access_type(stmt)) > after))
        ck_abort_msg("%s:%d: byte %lld is outside %s", stmt->at.file, stmt->at.line, (long long)offset,
                     stmt->array->name);
}

static void check_access(machine *m, const ir_stmt *stmt)
{
    uintptr_t address = evaluate(m, stmt->offset).u;
    if (stmt->array) {
        check_bounds(m, stmt, (int64_t)address);
        address += (uintptr_t)start_of(&m->base, stmt->array);
    }
    if (address % ir_bytes(ir_access_type(stmt)))
        ck_abort_msg("%s:%d: unaligned access", stmt->at.file, stmt->at.line);
}

static ir_value call(machine *m, ir_function *function, const ir_value *arguments);

static void call_statement(machine *m, const ir_stmt *stmt)
{
    ir_value *arguments = ir_alloc(m->module, (stmt->arguments.count + 1) * sizeof *arguments);
    for (int i = 0; i < stmt->arguments.count; i++)
        arguments[i] = evaluate(m, stmt->arguments.items[i]);
    if (stmt->callee->imported && !m->find)
        ck_abort_msg("the normal form holds a call");
    ir_value result = stmt->callee->imported
                          ? interpret(m->module, m->find(m->record->imports[stmt->callee->import_index]),
                                      m->find, arguments)
                          : call(m, stmt->callee, arguments);
    if (stmt->var)
        m->base.values[stmt->var->id] = result;
}

static void before(ir_machine *base, const ir_stmt *stmt)
{
    machine *m = (machine *)base;
    if (!stmt->at.file && !m->task)
        ck_abort_msg("a statement has no location");
    if (ir_is_access(stmt))
        check_access(m, stmt);
    else if (stmt->kind == IR_CALL)
        call_statement(m, stmt);
    else if (stmt->kind == IR_DECLARE)
        ir_put(m->module, &m->memory, stmt->array,
               aligned(m, stmt->value ? evaluate(m, stmt->value).i : stmt->array->bytes, stmt->array->align));
}

static void after(ir_machine *base, ir_list list)
{
    machine *m = (machine *)base;
    if (base->divided_by_zero)
        ck_abort_msg("a division by zero");
    IR_EACH (stmt, list)
        if (stmt->kind == IR_DECLARE)
            ir_put(m->module, &m->memory, stmt->array, NULL);
}

static machine new_machine(ir_module *module, const tornado_record *record)
{
    machine m = {
        {.start_of = start_of, .before = before, .after = after}, .module = module, .record = record};
    m.base.values = aligned(&m, ir_id_limit(module) * (int64_t)sizeof(ir_value), sizeof(ir_value));
    return m;
}

static ir_value call(machine *m, ir_function *function, const ir_value *arguments)
{
    for (int i = 0; i < function->parameters.count; i++)
        m->base.values[function->parameters.items[i].var->id] = arguments[i];
    ir_machine_run(&m->base, function->body);
    return function->result ? m->base.values[function->result->id] : (ir_value){0};
}

ir_value interpret(ir_module *module, const tornado_record *record, record_finder *find,
                   const ir_value *arguments)
{
    ir_unit unit = ir_read_bytecode(module, (ir_bytecode){record->bytecode, record->bytecode_bytes});
    machine m = new_machine(module, record);
    m.find = find;
    return call(&m, unit.entry, arguments);
}

static void read_input(machine *m, input in, void *const *arguments, const known_array *arrays)
{
    const char *from = in.source == INPUT_PARAMETER ? arguments[in.index] : NULL;
    if (in.source == INPUT_MEMORY)
        from = ir_get(&m->memory, m->task->inputs.items[in.index].array);
    m->base.values[in.value->id] = from ? ir_value_read(in.value->type, from + in.offset) : (ir_value){0};
    if (!in.array)
        return;
    const char *pointer = from ? *(char *const *)(from + in.offset) : NULL;
    known_array whole = {0};
    if (in.source == INPUT_VARIABLE) {
        pointer = (const char *)m->record->variables[in.index].address;
        whole = (known_array){pointer, m->record->variables[in.index].bytes};
    }
    for (; arrays->start && !whole.start; arrays++)
        if ((uintptr_t)pointer - (uintptr_t)arrays->start <= arrays->bytes)
            whole = *arrays;
    int64_t before = whole.start ? pointer - (const char *)whole.start : 0;
    m->base.values[in.value->id].u = (uintptr_t)pointer;
    m->base.values[in.before->id].i = before;
    m->base.values[in.after->id].i = (int64_t)whole.bytes - before;
    ir_put(m->module, &m->memory, in.array, pointer);
}

void interpret_normal(const normal_task *task, const tornado_record *record, void *const *arguments,
                      void *result, const known_array *arrays)
{
    ir_function *function = task->function;
    machine m = new_machine(function->module, record);
    m.task = task;
    IR_EACH (in, task->inputs)
        read_input(&m, in, arguments, arrays);
    if (task->result_array)
        ir_put(m.module, &m.memory, task->result_array, result);
    ir_machine_run(&m.base, function->body);
    if (function->result)
        ir_value_write(function->result->type, m.base.values[function->result->id], result);
}
