#include "compiler/driver/fused.h"

#include "compiler/driver/compile.h"

enum {
    SPENT_INPUT,     /* a bit for each of the first pointers among the inputs */
    MINUS_ZERO_INPUT /* see keep_roundings */
};

enum {
    MAX_SPENT_BITS = 64
};

/* The function */

/* Tells each statement whose it is. */
static void label_member(const ir_unit *units, int begin, int end, int member)
{
    for (int i = begin; i < end; i++)
        IR_EACH (function, units[i].functions)
            IR_EACH_NESTED (stmt, function->body)
                stmt->at.member = member;
}

/* Returns the number of bytes that the callee returns. A scalar is stored by `ending`. */
static int64_t call_member(ir_function *fused, ir_function *callee, ir_expr *place, ir_list *ending)
{
    ir_module *module = fused->module;
    ir_stmt *call = ir_emit(module, &fused->body, IR_CALL);
    call->callee = callee;
    call->at = callee->at;
    int64_t bytes = 0;
    IR_EACH (parameter, callee->parameters) {
        if (parameter.role == IR_RESULT) {
            bytes = parameter.bytes;
            parameter.var = place;
        } else {
            parameter.var = ir_fresh(parameter.var);
            IR_PUSH(module, &fused->parameters, parameter);
        }
        IR_PUSH(module, &call->arguments, parameter.var);
    }
    if (!callee->result)
        return bytes;
    call->var = ir_var(module, callee->result->type, callee->name);
    ir_store(ending, NULL, place, call->var)->at = callee->at;
    return ir_bytes(call->var->type);
}

ir_function *link_fused_task(const jit_task *task, const ir_unit *units)
{
    ir_module *module = units[0].entry->module;
    ir_function *fused = ir_function_new(module, units[0].entry->name);
    fused->at = units[0].entry->at;
    ir_expr *results = ir_var(module, IR_PTR, "results");
    IR_PUSH(module, &fused->parameters, {.role = IR_RESULT, .var = results, .align = JIT_RESULT_ALIGNMENT});
    ir_list ending = {0};
    int64_t offset = 0;
    for (int i = 0; i < task->members.count; i++) {
        int first = task->members.items[i];
        label_member(units, first,
                     i + 1 < task->members.count ? task->members.items[i + 1] : task->units.count, i);
        ir_expr *place = ir_binary(IR_OFFSET, results, ir_i64(module, offset));
        offset += (int64_t)jit_result_room(call_member(fused, units[first].entry, place, &ending));
        if (i > 0)
            fused->name = ir_format(module, "%s+%s", fused->name, units[first].entry->name);
    }
    ir_extend(&fused->body, ending);
    fused->parameters.items[0].bytes = offset;
    if (offset == 0) {
        fused->parameters.items++;
        fused->parameters.capacity = --fused->parameters.count;
    }
    return fused;
}

/* Its own inputs, which come last */

void add_fusion_inputs(const jit_task *task, normal_task *normal)
{
    static const char *const names[] = {[SPENT_INPUT] = "spent", [MINUS_ZERO_INPUT] = "minus_zero"};
    static const ir_type types[] = {[SPENT_INPUT] = IR_U64, [MINUS_ZERO_INPUT] = IR_F32};
    ir_module *module = normal->function->module;
    for (int i = 0; i <= MINUS_ZERO_INPUT && task->members.count; i++)
        IR_PUSH(
            module, &normal->inputs,
            (input){.name = names[i], .source = INPUT_FUSION, .value = ir_var(module, types[i], names[i])});
}

static int fusion_input(const inputs *all, int which)
{
    return all->count - 1 - MINUS_ZERO_INPUT + which;
}

/* Then that one name stands for all uses of the array. */
static bool has_one_pointer(const jit_call *call, int number)
{
    for (int i = 0; i < call->task->inputs.count; i++)
        if (call->arrays[i].handle == call->arrays[number].handle &&
            call->inputs[i * VALUES_PER_INPUT].u != call->inputs[number * VALUES_PER_INPUT].u)
            return false;
    return true;
}

bool read_fusion_inputs(jit_call *call, const jit_memory *memory)
{
    const inputs *all = &call->task->inputs;
    uint64_t spent = 0;
    for (int i = 0, bit = 0; i < all->count && bit < MAX_SPENT_BITS; i++) {
        if (call->arrays[i].handle && memory->is_spent(memory->context, &call->arrays[i]) &&
            has_one_pointer(call, i))
            spent |= UINT64_C(1) << bit;
        bit += all->items[i].array != NULL;
    }
    ir_value *kept = &call->inputs[fusion_input(all, SPENT_INPUT) * VALUES_PER_INPUT];
    bool changed = kept->u != spent;
    kept->u = spent;
    call->inputs[fusion_input(all, MINUS_ZERO_INPUT) * VALUES_PER_INPUT].f = -0.0;
    return changed;
}

/* Shared arrays and sizes */

/* No term is kept for values that differ: the code is right for them either way. */
static bool stay_equal(precondition *known, ir_expr *a, ir_expr *b)
{
    ir_expr *equal = ir_eq(ir_cast(IR_I64, a), ir_cast(IR_I64, b));
    return glance(known, equal) && holds(known, equal);
}

static bool unite_pair(compiled *c, const input *first, const input *second, const ir_map *sizes,
                       ir_map *united)
{
    ir_module *module = c->task.function->module;
    if (first->array && second->array) {
        if (!stay_equal(&c->known, first->value, second->value) ||
            !stay_equal(&c->known, first->before, second->before) ||
            !stay_equal(&c->known, first->after, second->after))
            return false;
        ir_put(module, united, second->array, first->array);
        ir_put(module, united, second->before, first->before);
        ir_put(module, united, second->after, first->after);
    } else if (first->array || second->array || !ir_get(sizes, first->value) ||
               !ir_get(sizes, second->value) || !ir_is_integer(first->value->type) ||
               !ir_is_integer(second->value->type) || !stay_equal(&c->known, first->value, second->value)) {
        return false;
    }
    ir_put(module, united, second->value, ir_cast(second->value->type, first->value));
    return true;
}

static void unite_inputs(compiled *c)
{
    ir_list body = c->task.function->body;
    ir_map sizes = {0};
    collect_shaping(body, 1, &sizes);
    const input *all = c->task.inputs.items;
    for (int i = 0; i < c->task.inputs.count; i++)
        for (int k = 0; k < i && all[i].source <= INPUT_MEMORY; k++)
            if (unite_pair(c, &all[k], &all[i], &sizes, &c->united))
                break;
    IR_EACH_NESTED (stmt, body)
        if (stmt->text && ir_get(&c->united, stmt->array))
            ir_put(stmt->module, &c->own_arrays, stmt->text, stmt->array);
    ir_rewrite(body, &c->united);
    for (int i = 0; i < c->task.assumed_apart.count; i++) {
        array_pair *pair = &c->task.assumed_apart.items[i];
        *pair = (array_pair){ir_get(&c->united, pair->a) ?: pair->a, ir_get(&c->united, pair->b) ?: pair->b};
    }
}

const char *name_at_site(const compiled *c, guard_site site)
{
    const ir_array *own = ir_get(&c->own_arrays, site.text);
    return (ir_get(&c->united, own) == site.array ? own : site.array)->name;
}

static void find_spent_arrays(compiled *c)
{
    ir_expr *bits = c->task.inputs.items[fusion_input(&c->task.inputs, SPENT_INPUT)].value;
    uint64_t spent = pin(&c->known, bits)->value.u;
    IR_EACH (in, c->task.inputs) {
        if (!in.array)
            continue;
        if (spent & 1)
            ir_insert(bits->module, &c->spent, in.array);
        spent >>= 1;
    }
}

/* Rounding */

/* Whether a multiplication may come last in computing it. `products` holds the variables of which that is so.
 */
static bool may_be_product(ir_expr *a, const ir_map *products)
{
    if (!ir_is_float(a->type))
        return false;
    if (a->op == IR_NEG || a->op == IR_CAST)
        return may_be_product(a->operands[0], products);
    if (a->op == IR_SELECT)
        return may_be_product(a->operands[1], products) || may_be_product(a->operands[2], products);
    return a->op == IR_MUL || a->op == IR_DIV || ir_is_slow_math(a) || ir_get(products, a);
}

/* A product that one task stores is rounded. Handed on in a register, it could join the next task's sum in a
 * fused multiply-add. Adding -0 changes no value, and takes that place itself, as long as no compiler knows
 * what it adds. */
static void keep_roundings(compiled *c)
{
    ir_expr *minus_zero = c->task.inputs.items[fusion_input(&c->task.inputs, MINUS_ZERO_INPUT)].value;
    ir_list all = ir_flatten(c->task.function->body);
    ir_map products = {0}, last_readers = {0};
    IR_EACH (stmt, all) {
        if (stmt->kind == IR_LOAD)
            ir_put(stmt->module, &last_readers, stmt->array, stmt);
        if (stmt->kind == IR_ASSIGN && may_be_product(stmt->value, &products))
            ir_insert(stmt->module, &products, stmt->var);
    }
    IR_EACH (stmt, all) {
        const ir_stmt *reader = stmt->kind == IR_STORE ? ir_get(&last_readers, stmt->array) : NULL;
        if (reader && reader->at.member > stmt->at.member && stmt->value->type != IR_F16 &&
            may_be_product(stmt->value, &products))
            stmt->value = ir_add(stmt->value, ir_cast(stmt->value->type, minus_zero));
    }
}

void unite_members(compiled *c, bool strict_math)
{
    unite_inputs(c);
    find_spent_arrays(c);
    if (!strict_math)
        keep_roundings(c);
    normalise_again(&c->task);
}

/* What came of it */

static uint32_t members_in(const ir_stmt *loop)
{
    uint32_t members = UINT32_C(1) << loop->at.member;
    for (const ir_history *change = loop->history; change; change = change->earlier)
        if (change->absorbed)
            members |= members_in(change->absorbed);
    return members;
}

jit_outline outline_of(const compiled *c)
{
    ir_list body = c->task.function->body, all = ir_flatten(body);
    jit_outline outline = {.statements = all.count};
    IR_EACH (stmt, body) {
        const loop_facts *facts = ir_get(&c->facts.loops, stmt);
        outline.may_fuse |= facts && facts->is_parallel && !c->task.tables.all.count;
        outline.serial_loops += stmt->kind == IR_LOOP || (facts && !facts->is_parallel);
    }
    IR_EACH (stmt, all) {
        uint32_t members = members_in(stmt);
        outline.joints |= (UINT32_C(1) << (31 - __builtin_clz(members))) - (members & -members);
    }
    return outline;
}
