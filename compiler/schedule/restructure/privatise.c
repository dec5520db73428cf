/* Older code declares its arrays at the top of the function, or has the caller pass one, so that all
 * iterations of a loop share a mere temporary. If each iteration writes every byte before reading it, the
 * loop gets one of its own. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/elements.h"
#include "compiler/schedule/restructure/rehearse.h"
#include "compiler/schedule/restructure/restructurer.h"

/* Local arrays, which nothing reads but such loops */

/* Finds the innermost loops that together hold all reads, and feed their own. */
static bool find_owners(rehearsal *r, ir_list list, ir_list *owners)
{
    IR_EACH (stmt, list) {
        int before = owners->count;
        if (!reads_array(r, stmt) && find_owners(r, stmt->body, owners) &&
            find_owners(r, stmt->otherwise, owners))
            continue;
        owners->count = before;
        if (stmt->kind != IR_FOR || rehearse(r, stmt->body) == MAY_READ_OLD)
            return false;
        ir_append(owners, stmt);
    }
    return true;
}

static void give_own_array(ir_stmt *loop, ir_stmt *declaration)
{
    ir_map own = {0};
    ir_list body = {0};
    ir_clone_apart(&body, ir_only(declaration), &own);
    ir_rewrite(loop->body, &own);
    ir_extend(&body, loop->body);
    loop->body = body;
}

static bool privatise(ir_stmt *declaration, ir_list scope, precondition *known)
{
    ir_array *array = declaration->array;
    rehearsal r = {.module = declaration->module, .known = known, .array = array, .bytes = array->bytes};
    ir_list owners = {0};
    if ((declaration->value && !evaluate_in(&r, declaration->value, &r.bytes)) || r.bytes <= 0 ||
        r.bytes > MAX_REHEARSED_BYTES || !find_owners(&r, scope, &owners))
        return false;
    keep_sizes(&r);
    IR_EACH (loop, owners)
        give_own_array(loop, declaration);
    return owners.count > 0;
}

bool privatise_arrays(ir_list body, precondition *known)
{
    bool changed = false;
    for (int i = 0; i < body.count; i++) {
        ir_stmt *stmt = body.items[i];
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_PRIVATE)
            changed |= privatise(stmt, ir_slice(body, i + 1, body.count), known);
        changed |= privatise_arrays(stmt->body, known);
        changed |= privatise_arrays(stmt->otherwise, known);
    }
    return changed;
}

/* Arguments, which the last iteration must leave as the sequential loop does */

typedef struct temporary {
    rehearsal rehearsal;
    ir_type type;
    ir_list accesses;
    span bytes;
} temporary;
typedef IR_VECTOR(temporary) temporaries;

static ir_list accesses_to(const ir_array *array, ir_list list)
{
    ir_list found = {0};
    IR_EACH_NESTED (stmt, list)
        if (stmt->array == array)
            ir_append(&found, stmt);
    return found;
}

/* What is plain to see: all iterations use the same few elements, and start by writing. */
static bool looks_temporary(restructurer *r, const ir_stmt *loop, ir_array *array, temporary *t)
{
    const array_facts *facts = array_facts_of(r->facts, array);
    *t = (temporary){.accesses = accesses_to(array, loop->body)};
    if (!facts->address || facts->row_pitch || array->may_overlap || t->accesses.items[0]->kind != IR_STORE)
        return false;
    t->type = ir_access_type(t->accesses.items[0]);
    IR_EACH (stmt, t->accesses) {
        span own = span_of_access(r->model, stmt);
        if (!own.begin || ir_uses(stmt->offset, loop->var) || stmt->kind == IR_ATOMIC ||
            ir_access_type(stmt) != t->type ||
            !ir_equals(poly_is_multiple(r->known, stmt->offset, ir_bytes(t->type)), true))
            return false;
        t->bytes =
            t->bytes.begin ? (span){ir_min(t->bytes.begin, own.begin), ir_max(t->bytes.end, own.end)} : own;
    }
    ir_expr *size = ir_sub(t->bytes.end, t->bytes.begin);
    if (!is_known(r->known, size))
        return false;
    t->rehearsal = (rehearsal){.module = r->module,
                               .known = r->known,
                               .array = array,
                               .begin = glance(r->known, t->bytes.begin),
                               .bytes = glance(r->known, size)};
    return t->rehearsal.bytes > 0 && t->rehearsal.bytes <= MAX_REHEARSED_BYTES;
}

static bool is_sure_to_run(restructurer *r, const ir_stmt *loop)
{
    return loop->kind == IR_FOR && holds(r->known, ir_lt(loop->lower, loop->upper));
}

/* The last iteration of the loop, and of those around it in which nothing else uses the array. */
static ir_expr *is_last_use(restructurer *r, const ir_stmt *loop, const temporary *t)
{
    ir_expr *is_last = ir_eq(loop->var, ir_plus(loop->upper, -1));
    for (int i = r->around.count - 1; i >= 0 && is_sure_to_run(r, loop); i--) {
        const ir_stmt *outer = r->around.items[i];
        if (outer->kind != IR_FOR || ir_index_of(outer->body, loop) < 0 || ir_escapes(outer->body).count ||
            accesses_to(t->rehearsal.array, outer->body).count != t->accesses.count)
            break;
        loop = outer;
        is_last = ir_and(is_last, ir_eq(loop->var, ir_plus(loop->upper, -1)));
    }
    return is_last;
}

static void replace_argument(restructurer *r, ir_stmt *loop, const temporary *t)
{
    ir_array *argument = t->rehearsal.array;
    ir_expr *is_last = is_last_use(r, loop, t), *begin = pin(r->known, t->bytes.begin),
            *size = ir_like(begin, ir_bytes(t->type));
    keep_sizes(&t->rehearsal);
    pin(r->known, t->bytes.end);
    ir_list body = {0};
    ir_array *own = declare_temporary(&body, argument->name, ir_sub(t->bytes.end, begin), ir_bytes(t->type));
    ir_last(body)->at = loop->at;
    ir_extend(&body, loop->body);
    IR_EACH (stmt, t->accesses) {
        stmt->array = own;
        stmt->offset = ir_sub(stmt->offset, begin);
    }
    /* With the test inside, it can be fused with the loop before it. */
    ir_stmt *each =
        ir_for(&body, ir_var(r->module, IR_I64, "element"), ir_div(begin, size), ir_div(t->bytes.end, size));
    ir_list *copy = &ir_if(&each->body, is_last)->body;
    ir_expr *value = ir_var(r->module, t->type, argument->name), *place = element_offset(each->var, t->type);
    ir_load(copy, value, own, ir_sub(place, begin))->at = loop->at;
    ir_store(copy, argument, place, value)->at = loop->at;
    loop->body = body;
    ir_note_change(loop, ir_format(r->module, "each iteration has its own '%s'", argument->name));
}

bool privatise_arguments(restructurer *r, ir_stmt *loop, ir_list *out)
{
    if (!facts_of(r, loop)->is_blocked_by_memory || r->is_around_stale || !ir_contains(loop->body, IR_FOR) ||
        ir_may_trap(loop->upper))
        return false;
    temporaries all = {0};
    ir_map taken = {0};
    IR_EACH (entry, ir_written_arrays(loop->body).entries) {
        temporary t;
        if (looks_temporary(r, loop, entry.key, &t) && ir_insert(r->module, &taken, entry.key))
            IR_PUSH(r->module, &all, t);
    }
    ir_list rest = {0};
    IR_EACH_NESTED (stmt, loop->body)
        if (stmt->array && !ir_get(&taken, stmt->array))
            ir_append(&rest, stmt);
    bool has_results = ir_contains(rest, IR_STORE) || facts_of(r, loop)->reductions.count;
    if (!all.count || !has_results || may_meet(r->model, loop, rest, rest, advances(r, loop)))
        return false;
    for (int i = 0; i < all.count; i++)
        if (rehearse(&all.items[i].rehearsal, loop->body) != WRITES_ALL_FIRST)
            return false;
    IR_EACH (t, all)
        replace_argument(r, loop, &t);
    ir_append(out, loop);
    return true;
}
