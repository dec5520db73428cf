/* One loop over all the elements of a matrix takes the shape of the neighbouring nest that writes or reads
 * them by rows, so that the two can fuse. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/restructure/perfect_nest.h"

/* Whether the access visits one element after another as the loops advance, as many as `flat` has steps. */
static bool walks_all(restructurer *r, const ir_stmt *access, ir_list loops, ir_stmt *flat)
{
    ir_expr *count = ir_i64(r->module, 1), *agrees = ir_bool(r->module, true);
    for (int i = loops.count - 1; i >= 0; i--) {
        ir_stmt *loop = loops.items[i];
        ir_expr *stride = poly_stride(access->offset, loop->var);
        /* The flat loop gets these bounds, at a place where only the inputs are sure to have their values. */
        if (!stride || !facts_of(r, loop)->is_parallel || !is_known(r->known, loop->lower) ||
            !is_known(r->known, axis_of(loop).count))
            return false;
        agrees = ir_and(agrees, ir_eq(stride, ir_times(count, ir_bytes(ir_access_type(access)))));
        count = ir_mul(count, axis_of(loop).count);
    }
    return loops.count > 1 && guess(r->known, ir_and(agrees, ir_eq(count, axis_of(flat).count)), false);
}

/* Whether it passes between the two at one element for each step of `flat`. */
static bool is_handed_over(const ir_stmt *access, const perfect_nest *flat)
{
    IR_EACH (own, flat->body) {
        if (!ir_is_access(own) || own->array != access->array ||
            (own->kind == IR_LOAD && access->kind == IR_LOAD))
            continue;
        if (poly_has_stride(own->offset, flat->loops.items[0]->var, ir_bytes(ir_access_type(access))))
            return true;
    }
    return false;
}

/* Extends `loops` to those around such an access in `list`. */
static bool find_shape(restructurer *r, const perfect_nest *flat, ir_list list, ir_list *loops)
{
    IR_EACH (stmt, list) {
        if (ir_is_access(stmt) && is_handed_over(stmt, flat) &&
            walks_all(r, stmt, *loops, flat->loops.items[0]))
            return true;
        if (stmt->kind != IR_FOR)
            continue;
        ir_append(loops, stmt);
        if (find_shape(r, flat, stmt->body, loops))
            return true;
        loops->count--;
    }
    return false;
}

static void reshape(ir_stmt *flat, ir_list shape)
{
    ir_module *module = flat->module;
    ir_stmt original = *flat;
    ir_expr *number = ir_i64(module, 0);
    ir_list outer = {0}, *inside = &outer;
    IR_EACH (pattern, shape) {
        ir_stmt *loop = ir_for(inside, ir_var(module, pattern->var->type, original.var->name), pattern->lower,
                               pattern->upper);
        loop->at = original.at;
        loop->text = original.text;
        loop->mark = original.mark;
        axis own = axis_of(loop);
        number = ir_add(ir_mul(number, ir_sub(ir_cast(IR_I64, loop->upper), own.lower)),
                        ir_sub(ir_cast(IR_I64, loop->var), own.lower));
        inside = &loop->body;
    }
    ir_clone(inside, original.body,
             with_counter(original.var, ir_add(ir_cast(IR_I64, original.lower), number)));
    *flat = *outer.items[0];
    flat->history = original.history;
    ir_note_change(flat,
                   ir_format(module, "took the shape of the loops at line %d", shape.items[0]->at.line));
}

static bool may_take_shape(const perfect_nest *flat, const perfect_nest *other)
{
    return flat->loops.count == 1 && flat->kind == NEST_LIGHT && other->loops.count &&
           !clash_beside_memory(&flat->effects, &other->effects) &&
           (other->kind == NEST_LIGHT || (!flat->reduces && !other->reduces));
}

/* No loops if `flat` has nothing to gain from `other`. */
static ir_list shape_from(restructurer *r, const perfect_nest *flat, const perfect_nest *other)
{
    ir_list shape = {0};
    if (may_take_shape(flat, other))
        find_shape(r, flat, ir_only(other->loops.items[0]), &shape);
    return shape;
}

static perfect_nests nests_of(const restructurer *r, ir_list list)
{
    perfect_nests nests = {0};
    IR_EACH (stmt, list)
        if (stmt->kind == IR_FOR)
            IR_PUSH(r->module, &nests, nest_at(r, stmt));
    return nests;
}

/* A chain of flat loops follows its first one. */
bool unflatten_consumers(restructurer *r, ir_list *list)
{
    perfect_nests all = nests_of(r, *list);
    bool changed = false;
    for (int first = 1, end; first < all.count; first = end + 1) {
        const perfect_nest *source = &all.items[first - 1];
        ir_list shape = shape_from(r, &all.items[first], source);
        end = first + (shape.count > 0);
        while (shape.count && end < all.count && may_take_shape(&all.items[end], source) &&
               share_data(&all.items[end - 1], &all.items[end]) &&
               suit_each_other(r, &all.items[end - 1], &all.items[end]))
            end++;
        for (int i = first; i < end; i++)
            reshape(all.items[i].loops.items[0], shape);
        changed |= end > first;
    }
    return changed;
}

bool unflatten_producers(restructurer *r, ir_list *list)
{
    perfect_nests all = nests_of(r, *list);
    bool changed = false;
    for (int i = 0; i + 1 < all.count; i++) {
        ir_list shape = shape_from(r, &all.items[i], &all.items[i + 1]);
        if (shape.count)
            reshape(all.items[i].loops.items[0], shape);
        changed |= shape.count > 0;
    }
    return changed;
}
