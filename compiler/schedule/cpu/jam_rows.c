/* Neighbouring rows of points often load the same values: at the same step of an inner loop, as in a product,
 * or one step apart, as in a convolution. So a core takes a few rows at once, and loads such values for all
 * of them. In the second case, each row runs one step behind the one above. Each still takes its steps in
 * order.
 *
 * gpu/jam.c does the like for a work-item, by unrolling until equal loads meet. Here the loops stay, as the
 * result has yet to go in lanes. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/map_cores.h"

enum {
    JAMMED = 4,
    MOST_JAMMED_STATEMENTS = 40
};

/* The rows from `first` up to `end`, and what stands for the body's variables in each. */
typedef struct rows {
    int first, end;
    ir_map own[JAMMED];
} rows;

typedef struct jam {
    scheduler *scheduler;
    ir_expr *counter, *across; /* of the rows, and along them */
    ir_map written;
    bool is_skewed, shares;
} jam;

/* Values */

static ir_expr *canonical(ir_expr *a);

static bool is_linear(ir_expr *a)
{
    return (a->type == IR_I32 || a->type == IR_I64) && ir_is_ring_operation(a);
}

static ir_expr *with_canonical_leaves(ir_expr *a)
{
    if (!is_linear(a))
        return canonical(a);
    ir_expr *operands[] = {with_canonical_leaves(a->operands[0]),
                           with_canonical_leaves(a->operands[a->count - 1])};
    return ir_rebuild(a, operands);
}

/* Only for comparing: sums that are equal get one spelling. */
static ir_expr *canonical(ir_expr *a)
{
    if (is_linear(a))
        return ir_cast(a->type, poly_simplify(in_64_bits(with_canonical_leaves(a))));
    ir_expr *operands[3] = {a, a, a};
    for (int i = 0; i < a->count; i++)
        operands[i] = canonical(a->operands[i]);
    return ir_rebuild(a, operands);
}

static bool is_common(const rows *r, ir_expr *a)
{
    for (int i = r->first + 1; i < r->end; i++)
        if (canonical(ir_substitute(a, &r->own[i])) != canonical(ir_substitute(a, &r->own[r->first])))
            return false;
    return true;
}

static void shift(ir_map *own, ir_expr *counter, ir_expr *base, int64_t amount)
{
    ir_put(counter->module, own, counter, ir_plus(base, amount));
    ir_put(counter->module, own, ir_cast(IR_I64, counter), ir_plus(ir_cast(IR_I64, base), amount));
}

/* The rows for which `step` minus their number is a value of the loop's counter. */
static rows behind(const rows *r, const ir_stmt *loop, ir_expr *step, int first, int end)
{
    rows skewed = {.first = first, .end = end};
    for (int i = first; i < end; i++) {
        skewed.own[i] = ir_map_copy(loop->module, &r->own[i]);
        shift(&skewed.own[i], loop->var, step, -i);
    }
    return skewed;
}

static bool is_worth_sharing(const jam *j, const rows *r, const ir_stmt *stmt)
{
    return ir_is_steady_load(stmt, &j->written) && ir_uses(stmt->offset, j->across) &&
           is_common(r, stmt->offset);
}

static bool gains_from_skew(const jam *j, const rows *r, const ir_stmt *loop)
{
    if (j->is_skewed || loop->lower->op != IR_CONST || loop->upper->op != IR_CONST ||
        loop->var->type != IR_I32 || loop->upper->value.i - loop->lower->value.i < 3 ||
        loop->upper->value.i > INT32_MAX - JAMMED)
        return false;
    rows skewed = behind(r, loop, loop->var, 0, JAMMED);
    IR_EACH_NESTED (stmt, loop->body)
        if (is_worth_sharing(j, &skewed, stmt) && ir_uses(stmt->offset, loop->var))
            return true;
    return false;
}

/* Statements */

static void jam_list(jam *j, ir_list *out, ir_list list, const rows *r, bool repeats);

static void jam_skewed(jam *j, ir_list *out, const ir_stmt *loop, const rows *r)
{
    int64_t lower = loop->lower->value.i, upper = loop->upper->value.i;
    j->is_skewed = true;
    for (int64_t step = lower; step < upper + JAMMED - 1; step++) {
        int first = step < upper ? 0 : (int)(step - upper) + 1,
            end = step - lower < JAMMED ? (int)(step - lower) + 1 : JAMMED;
        ir_list *into = out;
        ir_expr *value = ir_like(loop->var, step);
        if (end - first == JAMMED) {
            ir_stmt *steady = ir_for(out, ir_var(loop->module, IR_I32, loop->var->name), value, loop->upper);
            steady->hint = IR_NO_UNROLL;
            into = &steady->body;
            value = steady->var;
            step = upper - 1;
        }
        rows skewed = behind(r, loop, value, first, end);
        jam_list(j, into, loop->body, &skewed, true);
    }
    j->is_skewed = false;
}

static bool is_common_control(const jam *j, const rows *r, ir_stmt *stmt)
{
    if ((stmt->kind != IR_FOR && stmt->kind != IR_IF) || escapes_of(j->scheduler, ir_only(stmt)).count)
        return false;
    IR_EACH_OPERAND (operand, stmt)
        if (!is_common(r, *operand))
            return false;
    return true;
}

static void jam_control(jam *j, ir_list *out, ir_stmt *stmt, const rows *r, bool repeats)
{
    if (stmt->kind == IR_FOR && gains_from_skew(j, r, stmt)) {
        jam_skewed(j, out, stmt, r);
        return;
    }
    ir_stmt head = *stmt;
    head.body = head.otherwise = (ir_list){0};
    ir_clone(out, ir_only(&head), &r->own[r->first]);
    ir_stmt *common = ir_last(*out);
    /* There is enough to overlap as it is, and enough to compile. */
    if (stmt->kind == IR_FOR && j->is_skewed)
        common->hint = IR_NO_UNROLL;
    jam_list(j, &common->body, stmt->body, r, repeats || stmt->kind == IR_FOR);
    jam_list(j, &common->otherwise, stmt->otherwise, r, repeats);
}

static void jam_list(jam *j, ir_list *out, ir_list list, const rows *r, bool repeats)
{
    IR_EACH (stmt, list) {
        if (is_common_control(j, r, stmt)) {
            jam_control(j, out, stmt, r, repeats);
            continue;
        }
        bool is_shared = is_worth_sharing(j, r, stmt);
        j->shares |= is_shared && repeats && r->end - r->first > 1;
        for (int i = r->first; i < r->end; i++) {
            if (is_shared && i > r->first)
                ir_assign(out, ir_get(&r->own[i], stmt->var), ir_get(&r->own[r->first], stmt->var));
            else
                ir_clone(out, ir_only(stmt), &r->own[i]);
        }
    }
}

/* Blocks of rows */

static rows rows_of(const jam *j, ir_list body)
{
    ir_module *module = j->scheduler->module;
    rows r = {.end = JAMMED};
    for (int i = 0; i < JAMMED; i++) {
        IR_EACH (entry, assigned_data(body).entries)
            ir_put(module, &r.own[i], entry.key, ir_fresh(entry.key));
        shift(&r.own[i], j->counter, j->counter, i);
    }
    return r;
}

/* The last block overlaps the one before, whose rows it computes again and doesn't store. */
static void skip_stores_before(ir_list *list, ir_expr *counter, ir_expr *first_own)
{
    ir_list kept = {0};
    IR_EACH (stmt, *list) {
        skip_stores_before(&stmt->body, counter, first_own);
        skip_stores_before(&stmt->otherwise, counter, first_own);
        ir_append(stmt->kind == IR_STORE ? &ir_if(&kept, ir_le(first_own, ir_cast(IR_I64, counter)))->body
                                         : &kept,
                  stmt);
    }
    *list = kept;
}

static bool loads_steadily(const jam *j, ir_list body)
{
    IR_EACH_NESTED (stmt, body)
        if (stmt->kind == IR_LOAD && !ir_is_steady_load(stmt, &j->written))
            return false;
    return true;
}

static bool jam_axis(scheduler *s, nest *n, axis *a)
{
    jam j = {s, a->counter, last_axis(n)->counter, ir_written_arrays(n->body), false, false};
    bool is_whole = ir_equals(ir_rem(a->count, ir_like(a->count, JAMMED)), 0);
    if (!is_whole && !loads_steadily(&j, n->body))
        return false;
    ir_expr *block = ir_var(s->module, IR_I64, "block"),
            *first_own = ir_add(a->lower, ir_times(block, JAMMED));
    ir_list point = {0}, body = {0};
    ir_clone(&point, n->body, NULL);
    if (!is_whole)
        skip_stores_before(&point, a->counter, first_own);
    ir_assign(
        &body, a->counter,
        ir_cast(a->counter->type, is_whole ? first_own : ir_min(first_own, ir_plus(axis_upper(a), -JAMMED))));
    rows r = rows_of(&j, point);
    jam_list(&j, &body, point, &r, false);
    if (!j.shares || !guess(s->known, ir_le(ir_like(a->count, JAMMED), a->count), false))
        return false;

    *a = (axis){a->loop, block, ir_like(block, 0), divide_up(a->count, ir_like(block, JAMMED))};
    ir_put(s->module, &s->typical, block, ir_div(a->count, ir_like(block, 2)));
    n->body = body;
    return true;
}

static bool goes_in_lanes(scheduler *s, const nest *n)
{
    const axis *a = last_axis(n);
    ir_stmt *row = ir_for(&(ir_list){0}, a->counter, a->lower, axis_upper(a));
    row->body = n->body;
    return plan_lanes(s, &(lane_loop){.loop = row, .trips = usual_count(s, a->count), .nest = n}).lanes;
}

bool jam_rows(scheduler *s, nest *n, ir_list *host)
{
    if (!has_masks(s) || n->reductions.count || n->bins.count || !ir_contains(n->body, IR_FOR) ||
        ir_contains(n->body, IR_DECLARE) || ir_flatten(n->body).count > MOST_JAMMED_STATEMENTS)
        return false;
    for (int i = n->axis_count - 2; i >= 0; i--) {
        nest jammed = *n;
        if (!can_widen_body(s, n->body) || !jam_axis(s, &jammed, &jammed.axes[i]) ||
            !goes_in_lanes(s, &jammed))
            continue;
        map_to_cores(s, &jammed, host);
        note_loop(
            s, n->axes[i].loop,
            ir_format(s->module,
                      "shared among cores, %d rows at a time that share their loads in vector registers",
                      JAMMED));
        return true;
    }
    return false;
}
