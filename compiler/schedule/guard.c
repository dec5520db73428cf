/* Checks, on the device, each access and division that the analysis could not prove safe. */
#include <stddef.h>

#include "compiler/schedule/scheduler.h"

static void fail_if(scheduler *s, ir_list *list, ir_expr *is_bad, guard_site site, ir_expr *offset)
{
    program *p = &s->program;
    if (!p->status) {
        p->status = new_scratch(s, "status", ir_i64(s->module, sizeof(guard_status)));
        p->scratches.items[p->scratches.count - 1].zeroed = true;
    }
    IR_PUSH(s->module, &p->sites, site);
    ir_stmt *failure = ir_exit(&ir_if(list, is_bad)->body, s->failure);
    failure->other = ir_int(s->module, IR_U32, p->sites.count);
    failure->value = offset;
}

static void guard_division(scheduler *s, ir_list *list, const ir_stmt *stmt, ir_expr *division)
{
    ir_expr *dividend = division->operands[0], *divisor = division->operands[1];
    ir_expr *traps = ir_eq(divisor, ir_like(divisor, 0));
    if (ir_is_signed(division->type))
        traps = ir_or(traps, ir_and(ir_eq(divisor, ir_like(divisor, -1)),
                                    ir_eq(dividend, ir_like(dividend, ir_lowest(dividend->type).i))));
    fail_if(s, list, traps, (guard_site){.at = stmt->at}, ir_cast(IR_I64, divisor));
}

ir_expr *narrow_index(ir_expr *offset, int bytes)
{
    ir_expr *index =
        offset->op == IR_MUL && ir_equals(offset->operands[1], bytes) ? offset->operands[0] : offset;
    bool is_whole = index != offset || bytes == 1;
    return is_whole && index->op == IR_CAST && index->operands[0]->type == IR_I32 ? index->operands[0] : NULL;
}

/* The host works it out, once for all guards. */
static ir_expr *limit(scheduler *s, const char *name, ir_expr *value)
{
    if (!ir_get(&s->limits, value))
        ir_put(s->module, &s->limits, value, ir_let(&s->limit_setup, name, value));
    return ir_get(&s->limits, value);
}

static void guard_access(scheduler *s, ir_list *list, const ir_stmt *access)
{
    const array_facts *facts = array_facts_of(s->facts, access->array);
    int bytes = ir_bytes(ir_access_type(access));
    ir_expr *index = narrow_index(access->offset, bytes), *zero = ir_like(access->offset, 0), *is_bad;
    if (index) {
        ir_expr *size = ir_like(zero, bytes), *most = ir_like(zero, INT32_MAX);
        bool is_at_start = !s->target->gpu_schedules && guess(s->known, ir_eq(facts->before, zero), false);
        ir_expr *first =
            is_at_start ? zero : ir_unary(IR_NEG, ir_min(ir_div(facts->before, size), ir_plus(most, 1)));
        ir_expr *last = ir_min(ir_plus(ir_div(facts->after, size), -1), most);
        ir_expr *count = ir_plus(ir_sub(last, first), 1);
        if (!s->target->gpu_schedules &&
            guess(s->known, ir_and(ir_le(zero, count), ir_le(count, most)), false))
            is_bad = ir_le(limit(s, "places", ir_cast(IR_U32, count)),
                           ir_sub(ir_cast(IR_U32, index), limit(s, "first", ir_cast(IR_U32, first))));
        else
            is_bad = ir_or(ir_lt(index, limit(s, "first", ir_cast(IR_I32, first))),
                           ir_lt(limit(s, "last", ir_cast(IR_I32, last)), index));
    } else {
        /* One unsigned comparison tests both ends. */
        ir_expr *places = ir_max(ir_plus(ir_add(facts->before, facts->after), 1 - bytes), zero);
        is_bad = ir_le(limit(s, "places", ir_cast(IR_U64, places)),
                       ir_add(ir_cast(IR_U64, access->offset), ir_cast(IR_U64, facts->before)));
    }
    fail_if(s, list, is_bad, (guard_site){access->at, access->text, access->array, bytes}, access->offset);
}

/* A work-item that stopped would leave its group waiting at a barrier. So it reports, and goes on without the
 * access; it only leaves `loop`, if there is one, which might never end. */
static void carry_on(scheduler *s, ir_list *list, ir_list guards, ir_stmt *stmt, ir_stmt *loop)
{
    ir_map safe = {0};
    const ir_exprs *divisions = ir_get(&s->facts->divisions, stmt);
    ir_list *rest = list;
    for (int i = 0; i < guards.count; i++) {
        ir_stmt *guard = guards.items[i];
        bool is_division = divisions && i < divisions->count;
        ir_expr *is_bad = ir_let(list, "is_bad", ir_substitute(guard->condition, &safe));
        guard->condition = ir_bool(s->module, true);
        ir_rewrite(guard->body, &safe);
        ir_stmt *branch = ir_if(list, is_bad);
        catch_failures(s, &branch->body, ir_only(guard));
        if (is_division) {
            ir_expr *division = divisions->items[i], *divisor = ir_substitute(division->operands[1], &safe);
            ir_expr *operands[] = {ir_substitute(division->operands[0], &safe),
                                   ir_select(is_bad, ir_like(divisor, 1), divisor)};
            ir_put(s->module, &safe, division, ir_rebuild(division, operands));
        } else {
            if (stmt->var)
                ir_assign(&branch->body, stmt->var, ir_like(stmt->var, 0));
            rest = &branch->otherwise;
        }
        if (loop)
            ir_exit(&branch->body, loop);
    }
    IR_EACH_OPERAND (operand, stmt)
        *operand = ir_substitute(*operand, &safe);
    ir_append(rest, stmt);
}

/* Whether the same place has passed its guard just before, as it has in an update. Between two loads that is
 * not enough, as move_guards may defer the guard of the first. */
static bool is_guarded_already(const scheduler *s, ir_list earlier, const ir_stmt *access)
{
    for (int i = earlier.count - 1; i >= 0; i--) {
        const ir_stmt *stmt = earlier.items[i];
        if ((stmt->kind != IR_ASSIGN && !ir_is_access(stmt)) ||
            (stmt->var && ir_uses(access->offset, stmt->var)))
            return false;
        if (ir_same_place(stmt, access))
            return ir_get(&s->facts->unproven, stmt) && (ir_writes_memory(stmt) || ir_writes_memory(access));
    }
    return false;
}

static void guard_list(scheduler *s, ir_list *list, bool must_carry_on, ir_stmt *loop)
{
    ir_list guarded = {0};
    for (int at = 0; at < list->count; at++) {
        ir_stmt *stmt = list->items[at];
        ir_list guards = {0};
        const ir_exprs *divisions = ir_get(&s->facts->divisions, stmt);
        for (int i = 0; divisions && i < divisions->count; i++)
            guard_division(s, &guards, stmt, divisions->items[i]);
        if (ir_get(&s->facts->unproven, stmt) && !s->options->no_guards &&
            (must_carry_on || !is_guarded_already(s, ir_slice(*list, 0, at), stmt)))
            guard_access(s, &guards, stmt);
        ir_list *into = &guarded;
        ir_stmt *inner_loop = loop;
        if (must_carry_on && stmt->kind == IR_LOOP && !ir_synchronises(stmt->body)) {
            inner_loop = ir_emit(s->module, &guarded, IR_BLOCK);
            into = &inner_loop->body;
        }
        guard_list(s, &stmt->body, must_carry_on, inner_loop);
        guard_list(s, &stmt->otherwise, must_carry_on, inner_loop);
        if (must_carry_on) {
            carry_on(s, into, guards, stmt, loop);
        } else {
            ir_extend(into, guards);
            ir_append(into, stmt);
        }
    }
    *list = guarded;
}

void insert_guards(scheduler *s, ir_list *list)
{
    guard_list(s, list, ir_synchronises(*list), NULL);
}
