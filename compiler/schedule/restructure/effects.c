#include "compiler/schedule/restructure/effects.h"

void add_effects(const task_facts *facts, effects *e, ir_list list)
{
    e->escapes |= ir_escapes(list).count > 0;
    IR_EACH_NESTED (stmt, list) {
        ir_collect_reads(stmt, &e->read_vars);
        if (stmt->var)
            ir_insert(stmt->module, &e->assigned_vars, stmt->var);
        if (stmt->array)
            ir_insert(stmt->module, stmt->kind == IR_LOAD ? &e->read_arrays : &e->written_arrays,
                      stmt->array);
        e->may_fail |= may_fail(facts, stmt);
    }
}

effects effects_of(const task_facts *facts, ir_list list)
{
    effects e = {0};
    add_effects(facts, &e, list);
    return e;
}

static bool may_reach(const ir_map *written, const ir_map *accessed)
{
    IR_EACH (first, written->entries) {
        IR_EACH (second, accessed->entries) {
            const ir_array *a = first.key, *b = second.key;
            if (a == b || (a->may_overlap && b->may_overlap))
                return true;
        }
    }
    return false;
}

bool clash_in_memory(const effects *a, const effects *b)
{
    return may_reach(&a->written_arrays, &b->written_arrays) ||
           may_reach(&a->written_arrays, &b->read_arrays) || may_reach(&b->written_arrays, &a->read_arrays);
}

static bool assigns_for(const effects *a, const effects *b)
{
    IR_EACH (entry, a->assigned_vars.entries)
        if (ir_get(&b->read_vars, entry.key) || ir_get(&b->assigned_vars, entry.key))
            return true;
    return false;
}

bool clash_beside_memory(const effects *a, const effects *b)
{
    return a->escapes || b->escapes || (a->may_fail && b->may_fail) || assigns_for(a, b) || assigns_for(b, a);
}

bool may_change_places(const effects *a, const effects *b)
{
    return !clash_beside_memory(a, b) && !clash_in_memory(a, b);
}
