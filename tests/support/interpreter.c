#include "tests/support/interpreter.h"

#include "compiler/ir/bytecode.h"
#include "tests/support/suite.h"

enum {
    POISON = 0xa5
};

typedef struct machine {
    ir_module *module;
    const tornado_record *record;
    record_finder *find;
    ir_value *variables;
    ir_map memory; /* arrays to their addresses */
    const normal_task *task;
} machine;

static void *aligned(machine *m, int64_t bytes, int align)
{
    char *room = ir_alloc(m->module, bytes + align);
    return memset(room + -(uintptr_t)room % align, POISON, bytes);
}

static uintptr_t address_of(machine *m, ir_array *array)
{
    if (array->space == IR_EXTERNAL) {
        ck_assert_int_eq(m->record->variables[array->index].bytes, array->bytes);
        return (uintptr_t)m->record->variables[array->index].address;
    }
    if (array->space == IR_CONSTANT && !ir_get(&m->memory, array))
        ir_put(m->module, &m->memory, array,
               memcpy(aligned(m, array->bytes, array->align), array->data, array->bytes));
    if (!ir_get(&m->memory, array))
        ck_abort_msg("%s is not alive", array->name);
    return (uintptr_t)ir_get(&m->memory, array);
}

static ir_value evaluate(machine *m, ir_expr *a)
{
    ir_value x[3] = {0}, result;
    for (int i = 0; i < a->count; i++)
        x[i] = evaluate(m, a->operands[i]);
    if (a->op == IR_VAR)
        return m->variables[a->id];
    if (a->op == IR_ADDRESS)
        return (ir_value){.u = address_of(m, a->array)};
    if (a->op == IR_OFFSET || a->op == IR_DISTANCE)
        return (ir_value){.u = a->op == IR_OFFSET ? x[0].u + x[1].u : x[0].u - x[1].u};
    if (!ir_fold(a, x, &result))
        ck_abort_msg("can't evaluate %s", ir_ops[a->op].text);
    return result;
}

static ir_expr *constant(machine *m, ir_expr *a)
{
    return ir_const(m->module, a->type, evaluate(m, a));
}

static ir_value updated(machine *m, const ir_stmt *stmt, ir_expr *old)
{
    ir_expr *value = constant(m, stmt->value);
    bool is_float = ir_is_float(old->type);
    switch (stmt->atomic) {
    case IR_ATOMIC_ADD:
        return ir_add(old, value)->value;
    case IR_ATOMIC_MIN:
        return ir_binary(is_float ? IR_FMIN : IR_MIN, old, value)->value;
    case IR_ATOMIC_MAX:
        return ir_binary(is_float ? IR_FMAX : IR_MAX, old, value)->value;
    case IR_ATOMIC_COMPARE_EXCHANGE:
        return (old == constant(m, stmt->other) ? value : old)->value;
    default:
        return value->value;
    }
}

static void check_bounds(machine *m, const ir_stmt *stmt, int64_t offset)
{
    int64_t before = 0, after = stmt->array->bytes;
    inputs all = m->task ? m->task->inputs : (inputs){0};
    IR_EACH (in, all)
        if (in.array == stmt->array) {
            before = m->variables[in.before->id].i;
            after = m->variables[in.after->id].i;
        }
    bool is_sized = after || stmt->array->space == IR_GLOBAL;
    if (offset < -before || (is_sized && offset + ir_bytes(ir_access_type(stmt)) > after))
        ck_abort_msg("%s:%d: byte %lld is outside %s", stmt->at.file, stmt->at.line, (long long)offset,
                     stmt->array->name);
}

static void access_memory(machine *m, const ir_stmt *stmt)
{
    ir_type type = ir_access_type(stmt);
    uintptr_t address = evaluate(m, stmt->offset).u;
    if (stmt->array) {
        check_bounds(m, stmt, (int64_t)address);
        address += address_of(m, stmt->array);
    }
    if (address % ir_bytes(type))
        ck_abort_msg("%s:%d: unaligned access", stmt->at.file, stmt->at.line);
    void *memory = (void *)address; // NOLINT(performance-no-int-to-ptr): values hold pointers as integers
    ir_value old = stmt->kind == IR_STORE ? (ir_value){0} : ir_value_read(type, memory);
    if (stmt->kind != IR_LOAD)
        ir_value_write(type,
                       stmt->kind == IR_STORE ? evaluate(m, stmt->value)
                                              : updated(m, stmt, ir_const(m->module, type, old)),
                       memory);
    if (stmt->var)
        m->variables[stmt->var->id] = old;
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
        m->variables[stmt->var->id] = result;
}

/* These return the block that is being left, or NULL. */
static const ir_stmt *run_list(machine *m, ir_list list);

static const ir_stmt *run(machine *m, const ir_stmt *stmt)
{
    const ir_stmt *left = NULL;
    if (!stmt->at.file && !m->task)
        ck_abort_msg("a statement has no location");
    switch (stmt->kind) {
    case IR_ASSIGN:
        m->variables[stmt->var->id] = evaluate(m, stmt->value);
        return NULL;
    case IR_IF:
        return run_list(m, evaluate(m, stmt->condition).u ? stmt->body : stmt->otherwise);
    case IR_BLOCK:
        left = run_list(m, stmt->body);
        return left == stmt ? NULL : left;
    case IR_EXIT:
        return stmt->target;
    case IR_LOOP:
        while (!left)
            left = run_list(m, stmt->body);
        return left;
    case IR_FOR:
        for (int64_t i = evaluate(m, stmt->lower).i; !left && i < evaluate(m, stmt->upper).i; i++) {
            m->variables[stmt->var->id].i = i;
            left = run_list(m, stmt->body);
        }
        m->variables[stmt->var->id].i = POISON;
        return left;
    case IR_CALL:
        call_statement(m, stmt);
        return NULL;
    case IR_DECLARE:
        ir_put(m->module, &m->memory, stmt->array,
               aligned(m, stmt->value ? evaluate(m, stmt->value).i : stmt->array->bytes, stmt->array->align));
        return NULL;
    default:
        access_memory(m, stmt);
        return NULL;
    }
}

static const ir_stmt *run_list(machine *m, ir_list list)
{
    const ir_stmt *left = NULL;
    for (int i = 0; i < list.count && !left; i++)
        left = run(m, list.items[i]);
    IR_EACH (stmt, list)
        if (stmt->kind == IR_DECLARE)
            ir_put(m->module, &m->memory, stmt->array, NULL);
    return left;
}

static ir_value call(machine *m, ir_function *function, const ir_value *arguments)
{
    for (int i = 0; i < function->parameters.count; i++)
        m->variables[function->parameters.items[i].var->id] = arguments[i];
    run_list(m, function->body);
    return function->result ? m->variables[function->result->id] : (ir_value){0};
}

ir_value interpret(ir_module *module, const tornado_record *record, record_finder *find,
                   const ir_value *arguments)
{
    ir_unit unit = ir_read_bytecode(module, (ir_bytecode){record->bytecode, record->bytecode_bytes});
    machine m = {.module = module, .record = record, .find = find};
    m.variables = aligned(&m, ir_id_limit(module) * (int64_t)sizeof(ir_value), sizeof(ir_value));
    return call(&m, unit.entry, arguments);
}

static void read_input(machine *m, input in, void *const *arguments, const known_array *arrays)
{
    const char *from = in.source == INPUT_PARAMETER ? arguments[in.index] : NULL;
    if (in.source == INPUT_MEMORY)
        from = ir_get(&m->memory, m->task->inputs.items[in.index].array);
    m->variables[in.value->id] = from ? ir_value_read(in.value->type, from + in.offset) : (ir_value){0};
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
    m->variables[in.value->id].u = (uintptr_t)pointer;
    m->variables[in.before->id].i = before;
    m->variables[in.after->id].i = (int64_t)whole.bytes - before;
    ir_put(m->module, &m->memory, in.array, pointer);
}

void interpret_normal(const normal_task *task, const tornado_record *record, void *const *arguments,
                      void *result, const known_array *arrays)
{
    ir_function *function = task->function;
    machine m = {.module = function->module, .record = record, .task = task};
    m.variables = aligned(&m, ir_id_limit(m.module) * (int64_t)sizeof(ir_value), sizeof(ir_value));
    IR_EACH (in, task->inputs)
        read_input(&m, in, arguments, arrays);
    if (task->result_array)
        ir_put(m.module, &m.memory, task->result_array, result);
    run_list(&m, function->body);
    if (function->result)
        ir_value_write(function->result->type, m.variables[function->result->id], result);
}
