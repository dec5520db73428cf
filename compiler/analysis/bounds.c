/* One range for each access gives its bounds proof and its share of the footprint. */
#include <inttypes.h>
#include <stdio.h>

#include "compiler/analysis/model.h"
#include "compiler/analysis/polynomial.h"

void describe_out_of_bounds(char *message, size_t capacity, const char *text, const char *array,
                            int64_t offset, int bytes, int64_t before, int64_t after)
{
    int64_t index = offset / bytes - (offset % bytes < 0), first = -(before / bytes), end = after / bytes;
    int used = snprintf(message, capacity, "%s is out of bounds: index %" PRId64 " of '%s', ",
                        text ? text : "an access", index, array);
    if ((size_t)used >= capacity)
        return;
    if (first < end)
        snprintf(message + used, capacity - used, "whose indices go from %" PRId64 " to %" PRId64, first,
                 end - 1);
    else
        snprintf(message + used, capacity - used, "which has no elements");
}

span empty_span(ir_module *module)
{
    return (span){ir_i64(module, INT64_MAX / 4), ir_i64(module, INT64_MIN / 4)};
}

static _Noreturn void refuse(precondition *known, const model_access *access, const array_facts *facts,
                             range r)
{
    const ir_stmt *stmt = access->stmt;
    int64_t before = glance(known, facts->before), lowest = glance(known, r.lowest);
    char message[512];
    describe_out_of_bounds(message, sizeof message, stmt->text, stmt->array->name,
                           lowest < -before ? lowest : glance(known, r.highest),
                           ir_bytes(ir_access_type(stmt)), before, glance(known, access->after));
    ir_fail(stmt->module, IR_OUT_OF_BOUNDS, "%s:%d: %s", stmt->at.file, stmt->at.line, message);
}

/* Of a tree of minima or maxima. An expression is younger than its parts. */
static bool has_bound(ir_op op, ir_expr *tree, ir_expr *bound)
{
    return tree == bound ||
           (tree->op == op && tree->id > bound->id &&
            (has_bound(op, tree->operands[1], bound) || has_bound(op, tree->operands[0], bound)));
}

/* A large tree grows on its smaller side. It is evaluated on the user's stack, so it must stay shallow. */
static ir_expr *with_bound(ir_op op, ir_expr *tree, ir_expr *bound)
{
    const int small_size = 256;
    if (tree->op != op || tree->size < small_size || tree->operands[0]->size / 2 < tree->operands[1]->size)
        return ir_binary(op, tree, bound);
    return ir_binary(op, tree->operands[0], with_bound(op, tree->operands[1], bound));
}

static ir_expr *extended(ir_op op, ir_expr *tree, ir_expr *bound)
{
    return has_bound(op, tree, bound) ? tree : with_bound(op, tree, bound);
}

static void extend_hull(span *hull, ir_expr *occupied, span more)
{
    span nothing = empty_span(occupied->module);
    hull->begin = extended(IR_MIN, hull->begin, ir_select(occupied, more.begin, nothing.begin));
    hull->end = extended(IR_MAX, hull->end, ir_select(occupied, more.end, nothing.end));
}

/* A misaligned access can take a GPU's whole context down. */
static void check_alignment(precondition *known, const model_access *access, const array_facts *facts)
{
    const ir_stmt *stmt = access->stmt;
    int bytes = ir_bytes(ir_access_type(stmt));
    if (facts->address && ir_equals(poly_is_multiple(known, access->offset, bytes), 1) &&
        !holds(known, poly_is_multiple(known, facts->address, bytes)))
        ir_fail(stmt->module, IR_BAD_ARGUMENT, "%s:%d: '%s' is not aligned to its elements of %d bytes",
                stmt->at.file, stmt->at.line, stmt->array->name, bytes);
}

static void check_access(model *m, model_access *access)
{
    ir_stmt *stmt = access->stmt;
    array_facts *facts = facts_of_array(m, stmt->array);
    int bytes = ir_bytes(ir_access_type(stmt));
    span allowed = {ir_unary(IR_NEG, facts->before), access->after};
    range r;
    bool is_proven =
        scope_is_within(access->scope, access->offset, allowed.begin, ir_plus(allowed.end, -bytes), &r);
    if (!is_proven && r.lowest && r.is_tight && access->scope->is_exact)
        refuse(m->world.known, access, facts, r);

    check_alignment(m->world.known, access, facts);

    span touched = r.lowest ? (span){r.lowest, ir_plus(r.highest, bytes)} : allowed;
    if (is_proven && r.lowest)
        access->touched = touched;
    if (!is_proven) {
        ir_insert(stmt->module, &m->facts.unproven, stmt);
        touched = (span){ir_max(touched.begin, allowed.begin), ir_min(touched.end, allowed.end)};
    }
    ir_expr *entry = is_proven ? entry_value(m, stmt) : NULL;
    if (entry)
        ir_put(stmt->module, &m->facts.entries, stmt, entry);
    if (stmt->kind != IR_STORE)
        extend_hull(&facts->read, r.occupied, touched);
    if (stmt->kind != IR_LOAD)
        extend_hull(&facts->written, r.occupied, touched);
}

ir_expr *spans_meet(const array_facts *a, span of_a, const array_facts *b, span of_b)
{
    ir_expr *distance = ir_sub(b->address, a->address);
    return ir_lt(ir_max(of_a.begin, ir_add(of_b.begin, distance)),
                 ir_min(of_a.end, ir_add(of_b.end, distance)));
}

bool is_untouched(span s)
{
    return ir_equals(ir_lt(s.begin, s.end), 0);
}

bool arrays_collide(precondition *known, const array_facts *a, const array_facts *b)
{
    if (!a->address || !b->address)
        return false;
    const span pairs[][2] = {{a->written, b->written}, {a->written, b->read}, {a->read, b->written}};
    ir_expr *apart = ir_bool(a->address->module, true);
    for (int i = 0; i < 3; i++)
        if (!is_untouched(pairs[i][0]) && !is_untouched(pairs[i][1]))
            apart = ir_and(apart, ir_not(spans_meet(a, pairs[i][0], b, pairs[i][1])));
    return !holds(known, apart);
}

void check_bounds(model *m)
{
    for (int i = 0; i < m->accesses.count; i++)
        if (!check_gathered_access(m, &m->accesses.items[i]))
            check_access(m, &m->accesses.items[i]);

    const ir_entry *arrays = m->facts.arrays.entries.items;
    for (int i = 0; i < m->facts.arrays.entries.count; i++) {
        for (int j = 0; j < i; j++) {
            const array_facts *a = arrays[i].value, *b = arrays[j].value;
            if (arrays_collide(m->world.known, a, b))
                a->array->may_overlap = b->array->may_overlap = true;
        }
    }
}
