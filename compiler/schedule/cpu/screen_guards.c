/* A guard of an offset with several terms compares in 64 bits, which would halve the lanes. While the terms
 * are small, 32 bits tell just as well that it passes, and the guard itself only runs if they don't. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/lanes.h"

/* So many terms of this size, and as much again before the array's pointer, add up to an i32. */
enum {
    LARGEST_TERM = 1 << 28,
    MOST_TERMS = 6
};

static ir_expr *is_outside(ir_expr *a, ir_expr *before, ir_expr *places)
{
    return ir_le(ir_cast(IR_U32, places), ir_add(ir_cast(IR_U32, a), ir_cast(IR_U32, before)));
}

/* True whenever the guard fails; or NULL. */
static ir_expr *suspicion(scheduler *s, const ir_stmt *failure)
{
    const guard_site *site = &s->program.sites.items[failure->other->value.u - 1];
    const array_facts *facts = site->array ? array_facts_of(s->facts, site->array) : NULL;
    polynomial offset = poly_of(failure->value);
    if (!facts || facts->row_pitch || narrow_index(failure->value, site->bytes) ||
        offset.terms.count > MOST_TERMS)
        return NULL;
    ir_expr *is_large = ir_bool(s->module, false), *sum = ir_int(s->module, IR_U32, 0);
    IR_EACH (t, offset.terms) {
        ir_expr *leaf = t.degree ? t.leaves[0] : ir_i64(s->module, 1);
        ir_type type = leaf->op == IR_CAST ? leaf->operands[0]->type : IR_VOID;
        bool fits = !t.degree || type == IR_I32 || (ir_is_integer(type) && ir_bytes(type) < 4);
        if (t.degree > 1 || !fits || t.coefficient > LARGEST_TERM / 2 || t.coefficient < -LARGEST_TERM / 2)
            return NULL;
        ir_expr *most = ir_like(leaf, LARGEST_TERM / (t.coefficient < 0 ? -t.coefficient : t.coefficient));
        is_large = ir_or(is_large, is_outside(leaf, most, ir_times(most, 2)));
        sum = ir_add(sum, ir_mul(ir_cast(IR_U32, leaf), ir_like(sum, t.coefficient)));
    }
    ir_expr *bytes = ir_add(facts->before, facts->after), *zero = ir_like(bytes, 0);
    ir_expr *is_modest =
        ir_and(ir_le(zero, ir_min(facts->before, facts->after)), ir_le(bytes, ir_like(bytes, LARGEST_TERM)));
    if (!guess(s->known, is_modest, false))
        return NULL;
    return ir_or(is_large, is_outside(sum, facts->before, ir_max(ir_plus(bytes, 1 - site->bytes), zero)));
}

void screen_guards(scheduler *s, ir_list *list)
{
    ir_list screened = {0};
    IR_EACH (stmt, *list) {
        const ir_stmt *failure = failure_of(s, stmt);
        ir_expr *condition = failure ? suspicion(s, failure) : NULL;
        if (condition) {
            ir_stmt *screen = ir_if(&screened, condition);
            screen->is_rare = true;
            ir_append(&screen->body, stmt);
            continue;
        }
        if (!stmt->is_rare)
            screen_guards(s, &stmt->body);
        screen_guards(s, &stmt->otherwise);
        ir_append(&screened, stmt);
    }
    *list = screened;
}
