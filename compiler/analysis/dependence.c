/* Whether two iterations of a loop can touch the same byte. Each pair of accesses is one question about the
 * difference of their offsets, with the second access in another iteration. */
#include <string.h>

#include "compiler/analysis/model.h"
#include "compiler/analysis/polynomial.h"

typedef enum verdict {
    APART,
    UNDECIDED,
    CONFLICT
} verdict;

/* A product counts as one leaf to the solver. That loses nothing if the inputs give its value. */
static bool is_affine_term(const question *q, term t)
{
    return t.degree <= 1 || is_known(q->model->world.known, poly_monomial(q->model->world.module, t));
}

static bool is_affine(const question *q, polynomial p)
{
    IR_EACH (t, p.terms)
        if (!is_affine_term(q, t))
            return false;
    return true;
}

/* Finds a stride, the same in all iterations, that leaves an affine remainder. */
static ir_expr *find_stride(const question *q, polynomial p, polynomial *quotient, polynomial *remainder)
{
    IR_EACH (t, p.terms) {
        for (int i = 0; i < t.degree && !is_affine_term(q, t); i++) {
            if (is_known(q->model->world.known, t.leaves[i]))
                continue;
            polynomial stride;
            poly_divide(p, poly_of(t.leaves[i]), &stride, remainder);
            if (stride.terms.items[0].coefficient < 0)
                stride = poly_of(ir_unary(IR_NEG, poly_expr(stride)));
            if (ir_uses_any(poly_expr(stride), &q->varying))
                continue;
            poly_divide(p, stride, quotient, remainder);
            if (is_affine(q, *remainder))
                return poly_expr(stride);
        }
    }
    return NULL;
}

/* lowest <= a <= highest holds at each point of `near`, and at no point outside `near` and `far`. */
typedef struct closeness {
    isl_set *near, *far;
} closeness;

/* With a = stride * rows + rest: either rows is -1, 0 or 1, which is affine, or rest spans two rows. So no
 * subscript has to be proven to stay in its row. */
static closeness close_to(const question *q, ir_expr *a, int64_t lowest, int64_t highest)
{
    solver *s = q->solver;
    ir_expr *low = ir_like(a, lowest), *high = ir_like(a, highest);
    polynomial p = poly_of(a), rows, remainder;
    if (is_affine(q, p))
        return (closeness){set_between(s, low, a, high), set_nothing(s)};
    ir_expr *stride = find_stride(q, p, &rows, &remainder);
    if (!stride)
        return (closeness){set_nothing(s), set_between(s, low, a, high)};

    ir_expr *rest = poly_expr(remainder), *two_rows = ir_times(stride, 2);
    closeness result = {set_nothing(s), set_le(s, stride, ir_like(a, 0))};
    result.far = set_or(s, result.far, set_le(s, ir_add(low, two_rows), rest));
    result.far = set_or(s, result.far, set_le(s, rest, ir_sub(high, two_rows)));
    for (int row = -1; row <= 1; row++) {
        closeness at_row = close_to(q, poly_expr(rows), row, row);
        isl_set *touches = set_between(s, low, ir_add(rest, ir_times(stride, row)), high);
        result.near = set_or(s, result.near, set_and(s, at_row.near, set_copy(s, touches)));
        result.far = set_or(s, result.far, set_and(s, at_row.far, touches));
    }
    return result;
}

static isl_set *different_iterations(const question *q)
{
    ir_expr *first = ir_cast(IR_I64, q->loop->counter), *second = ir_substitute(first, &q->primes);
    return set_or(q->solver, set_le(q->solver, ir_plus(first, 1), second),
                  set_le(q->solver, ir_plus(second, 1), first));
}

static verdict meet(const question *q, isl_set *pairs, ir_expr *difference, const int bytes[2], bool pins)
{
    closeness close = close_to(q, difference, 1 - bytes[0], bytes[1] - 1);
    isl_set *sets[] = {close.near, close.far};
    verdict result = APART;
    for (int i = 0; i < 2; i++) {
        if (result != APART) {
            set_drop(q->solver, sets[i]);
            continue;
        }
        isl_set *set = set_and(q->solver, sets[i], set_copy(q->solver, pairs));
        answer found = set_is_occupied(q->solver, pins ? set_pin(q->solver, set) : set);
        result = found == NO ? APART : found == YES && i == 0 ? CONFLICT : UNDECIDED;
    }
    return result;
}

static bool depends_on_data(const question *q, ir_expr *difference, const ir_map *unknowns)
{
    ir_expr *simplest = poly_simplify(difference);
    IR_EACH (entry, unknowns->entries)
        if (ir_uses(simplest, entry.key) || ir_uses(simplest, ir_substitute(entry.key, &q->primes)))
            return true;
    return ir_uses_any(simplest, &q->loose);
}

/* Far cheaper than the question itself, and enough for the many planes of a struct of arrays. Each span
 * counts only where its access is reached. */
static bool are_in_separate_parts(precondition *known, const model_access *a, const model_access *b)
{
    if (a->stmt->array != b->stmt->array || !a->touched.begin || !b->touched.begin)
        return false;
    ir_expr *orders[] = {ir_le(a->touched.end, b->touched.begin), ir_le(b->touched.end, a->touched.begin)};
    for (int i = 0; i < 2; i++)
        if (is_known(known, orders[i]) && glance(known, orders[i]))
            return holds(known, orders[i]);
    return false;
}

static verdict compare_accesses(const question *q, const model_access *a, const model_access *b)
{
    world *w = &q->model->world;
    if (are_in_separate_parts(w->known, a, b))
        return APART;
    ir_expr *difference = ir_sub(a->offset, ir_substitute(b->offset, &q->primes));
    if (a->stmt->array != b->stmt->array) {
        array_facts *of_a = facts_of_array(q->model, a->stmt->array),
                    *of_b = facts_of_array(q->model, b->stmt->array);
        if (!of_a->array->may_overlap || !of_b->array->may_overlap || !arrays_collide(w->known, of_a, of_b))
            return APART;
        difference = ir_add(difference, pin(w->known, ir_sub(of_a->address, of_b->address)));
    }
    ir_map unknowns = {0};
    isl_set *second = set_rename(q->solver, scope_set(b->scope, b->offset, &unknowns), &q->primes);
    isl_set *pairs = set_and(q->solver, scope_set(a->scope, a->offset, &unknowns), second);
    pairs = set_and(q->solver, pairs, set_copy(q->solver, q->pairs));
    const int bytes[2] = {ir_bytes(ir_access_type(a->stmt)), ir_bytes(ir_access_type(b->stmt))};

    verdict result = meet(q, pairs, difference, bytes, false);
    if (result == UNDECIDED) /* Free sizes can hide what their values show. */
        result = meet(q, pairs, pin_factors(w, difference), bytes, true);
    set_drop(q->solver, pairs);
    return result == CONFLICT && depends_on_data(q, difference, &unknowns) ? UNDECIDED : result;
}

bool stay_apart(const question *q, const model_access *a, const model_access *b)
{
    return compare_accesses(q, a, b) == APART;
}

/* Whether their order makes no difference, even at one address. */
static bool commute(const model *m, const ir_stmt *a, const ir_stmt *b)
{
    if (a->kind != b->kind || a->array != b->array || ir_access_type(a) != ir_access_type(b))
        return false;
    if (a->kind == IR_STORE)
        return a->value->op == IR_CONST && a->value == b->value;
    return a->kind == IR_ATOMIC && !a->var && !b->var && a->atomic == b->atomic &&
           a->atomic < IR_ATOMIC_EXCHANGE && !(m->strict_math && ir_is_float(a->value->type));
}

static const char *describe(const ir_stmt *access)
{
    const char *verb = access->kind == IR_LOAD ? "read" : access->kind == IR_STORE ? "write" : "update";
    return ir_format(access->module, "the %s of %s (line %d)", verb,
                     access->text ? access->text : access->array->name, access->at.line);
}

static const char *explain(verdict found, const ir_stmt *a, const ir_stmt *b)
{
    return ir_format(a->module, "%s %s %s in another iteration%s", describe(a),
                     found == CONFLICT ? "conflicts with" : "may conflict with",
                     a == b ? "itself" : describe(b),
                     a->array != b->array ? ", as the arguments overlap" : "");
}

/* A load of one place that the loop leaves alone, such as starts[i] in out[starts[i] + j], is the same in
 * every iteration. */
static void exempt_steady_loads(question *q)
{
    ir_module *module = q->model->world.module;
    const model_access *first = q->model->accesses.items + q->loop->first_access;
    const model_access *end = q->model->accesses.items + q->loop->end_access;
    ir_map written = {0};
    for (const model_access *a = first; a < end; a++)
        if (ir_writes_memory(a->stmt) || a->stmt->array->may_overlap)
            ir_insert(module, &written, a->stmt->array);
    for (const model_access *a = first; a < end; a++) {
        if (ir_get(&written, a->stmt->array) || ir_uses_any(a->offset, &q->varying))
            continue;
        ir_put(module, &q->primes, a->result, NULL);
        ir_put(module, &q->varying, a->result, NULL);
    }
}

question question_about(model *m, const model_loop *loop)
{
    ir_module *module = m->world.module;
    question q = {.model = m, .solver = m->world.solver, .loop = loop};
    for (int i = loop->first_version; i < loop->end_version; i++) {
        ir_expr *twins[] = {m->versions.items[i], ir_var(module, m->versions.items[i]->type, NULL)};
        ir_put(module, &q.primes, twins[0], twins[1]);
        for (int k = 0; k < 2; k++) {
            ir_insert(module, &q.varying, twins[k]);
            if (twins[0] != loop->counter && ir_get(&m->world.loose_counters, twins[0]))
                ir_insert(module, &q.loose, twins[k]);
        }
    }
    exempt_steady_loads(&q);
    q.pairs = solver_keep(q.solver, different_iterations(&q));
    return q;
}

bool is_same_place(const model_access *a, const model_access *b)
{
    return a->scope == b->scope && a->offset == b->offset && a->stmt->array == b->stmt->array &&
           ir_access_type(a->stmt) == ir_access_type(b->stmt) && a->stmt->kind == b->stmt->kind &&
           (a->stmt->kind == IR_LOAD ||
            (a->stmt->kind == IR_STORE && a->stmt->value->op != IR_CONST && b->stmt->value->op != IR_CONST));
}

/* An unmarked loop that is sure to meet itself, as k does in c[i][j] += a[i][k] * b[k][j], leaves the work to
 * the loops inside it. */
static bool takes_as_bins(const model *m, const ir_stmt *loop, ir_array *array, verdict found,
                          loop_facts *facts)
{
    bins b;
    if ((loop->mark == IR_UNMARKED && found == CONFLICT && ir_contains(loop->body, IR_FOR)) ||
        !find_bins(loop->body, array, facts->reductions, &b) ||
        (m->strict_math && ir_is_float(b.update.var->type)))
        return false;
    IR_PUSH(loop->module, &facts->bins, b);
    return true;
}

promise promise_of(int loop_line, const ir_stmt *access)
{
    return (promise){loop_line, access->at.line, access->kind, access->text ?: "", access->array->name ?: ""};
}

bool has_promise(promises all, promise wanted)
{
    IR_EACH (p, all)
        if (p.loop_line == wanted.loop_line && p.line == wanted.line && p.kind == wanted.kind &&
            strcmp(p.text, wanted.text) == 0 && strcmp(p.array, wanted.array) == 0)
            return true;
    return false;
}

static void take_on_trust(loop_facts *facts, const ir_stmt *loop, const ir_stmt *access)
{
    promise p = promise_of(loop->at.line, access);
    if (access->kind != IR_ATOMIC && !has_promise(facts->promises, p))
        IR_PUSH(loop->module, &facts->promises, p);
}

const char *memory_obstacle(model *m, const model_loop *loop, loop_facts *facts)
{
    ir_map own_arrays = {0};
    IR_EACH_NESTED (stmt, loop->stmt->body)
        if (stmt->kind == IR_DECLARE)
            ir_insert(stmt->module, &own_arrays, stmt->array);
    IR_VECTOR(const model_access *) shared = {0};
    for (int i = loop->first_access; i < loop->end_access; i++) {
        const model_access *access = &m->accesses.items[i];
        bool is_new = !ir_get(&own_arrays, access->stmt->array);
        IR_EACH (earlier, shared)
            is_new = is_new && !is_same_place(earlier, access);
        if (is_new)
            IR_PUSH(m->world.module, &shared, access);
    }

    question q = question_about(m, loop);
    ir_map binned = {0};
    for (int i = 0; i < shared.count; i++) {
        const model_access *a = shared.items[i];
        for (int j = 0; j < shared.count && ir_writes_memory(a->stmt) && !ir_get(&binned, a->stmt->array);
             j++) {
            const model_access *b = shared.items[j];
            if ((j < i && ir_writes_memory(b->stmt)) || commute(m, a->stmt, b->stmt))
                continue;
            verdict found = compare_accesses(&q, a, b);
            if (found != APART && takes_as_bins(m, loop->stmt, a->stmt->array, found, facts)) {
                ir_insert(m->world.module, &binned, a->stmt->array);
                continue;
            }
            /* The user's own atomics say that any order will do. */
            bool is_vouched_for =
                found == UNDECIDED || (a->stmt->kind == IR_ATOMIC && b->stmt->kind == IR_ATOMIC);
            if (found != APART && !(is_vouched_for && loop->stmt->mark == IR_MARK_INDEPENDENT))
                return explain(found, a->stmt, b->stmt);
            if (found != APART) {
                take_on_trust(facts, loop->stmt, a->stmt);
                take_on_trust(facts, loop->stmt, b->stmt);
            }
        }
    }
    return NULL;
}
