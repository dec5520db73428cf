/* gcc's own optimiser of addresses is off, as it miscompiles some nests. So each offset is spelt with the
 * terms that change least first, which then leave their loops, and its constant last, which costs nothing. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/lanes.h"

static const int64_t huge = (int64_t)1 << 44;

typedef struct level {
    const struct level *outer;
    ir_map assigned; /* by one loop */
} level;

/* Adds the terms that `at` or a loop around it changes, and no loop inside. */
static ir_expr *add_terms(ir_expr *sum, polynomial p, const level *at, const level *inner)
{
    if (at)
        sum = add_terms(sum, p, at->outer, at);
    IR_EACH (t, p.terms) {
        ir_expr *product = poly_monomial(p.module, t);
        if (t.degree && (!at || ir_uses_any(product, &at->assigned)) &&
            !(inner && ir_uses_any(product, &inner->assigned)))
            sum = ir_add(sum, ir_times(product, t.coefficient));
    }
    return sum;
}

/* Spares each iteration a conversion. A C compiler vectorises narrow counters better, though. */
static void widen_counter(ir_stmt *loop)
{
    if (loop->var->type != IR_I32 || loop->hint == IR_VECTORISE || loop->hint == IR_UNROLL)
        return;

    ir_expr *wide = ir_var(loop->module, IR_I64, loop->var->name);
    ir_rewrite(loop->body, with_counter(loop->var, wide));
    loop->var = wide;
    IR_EACH_OPERAND (operand, loop)
        *operand = ir_cast(IR_I64, *operand);
}

/* Spelt another way, a sum with such a constant may overflow, which a C compiler would see. */
static bool has_huge_constant(ir_expr *a)
{
    if (ir_is_ring_operation(a))
        return has_huge_constant(a->operands[0]) || has_huge_constant(a->operands[a->count - 1]);
    return a->op == IR_CONST && (a->value.i > huge || a->value.i < -huge);
}

static void order_within(ir_list list, const level *around)
{
    IR_EACH (stmt, list) {
        if (ir_is_access(stmt) && stmt->offset->type == IR_I64 && !has_huge_constant(stmt->offset)) {
            polynomial p = poly_of(stmt->offset);
            stmt->offset = ir_plus(add_terms(ir_like(stmt->offset, 0), p, around, NULL), poly_constant(p));
        }

        level own = {.outer = around};
        if (ir_is_loop(stmt))
            own.assigned = ir_assigned_vars(ir_only(stmt));
        order_within(stmt->body, ir_is_loop(stmt) ? &own : around);
        order_within(stmt->otherwise, around);
    }
}

void order_offsets(const scheduler *s, ir_function *kernel)
{
    if (!has_masks(s))
        return;
    IR_EACH_NESTED (stmt, kernel->body)
        if (ir_is_access(stmt) && stmt->offset->type == IR_I64)
            stmt->offset = in_64_bits(stmt->offset);
    IR_EACH_NESTED (stmt, kernel->body)
        if (stmt->kind == IR_FOR)
            widen_counter(stmt);
    order_within(kernel->body, NULL);
}
