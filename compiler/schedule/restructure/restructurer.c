#include "compiler/schedule/restructure/restructurer.h"

enum {
    NARROWEST_AXIS = 16,
    FREE_SCRATCH_BYTES = 16 << 20
};

const loop_facts *facts_of(const restructurer *r, const ir_stmt *loop)
{
    return loop && loop->kind == IR_FOR ? ir_get(&r->facts->loops, loop) : NULL;
}

bool is_plainly_parallel(const restructurer *r, const ir_stmt *stmt)
{
    const loop_facts *facts = parallel_facts(r->facts, stmt);
    return facts && !facts->reductions.count && !facts->bins.count;
}

bool meets_in_memory(const restructurer *r, const ir_stmt *stmt)
{
    const loop_facts *facts = facts_of(r, stmt);
    return facts && (facts->is_blocked_by_memory || facts->bins.count);
}

bool is_wide(const restructurer *r, const ir_stmt *stmt)
{
    if (!is_plainly_parallel(r, stmt))
        return false;
    ir_expr *trips = ir_trips(stmt);
    return ir_contains(stmt->body, IR_FOR) ||
           guess(r->known, ir_le(ir_like(trips, NARROWEST_AXIS), trips), true);
}

bool is_inside_parallel(const restructurer *r)
{
    IR_EACH (loop, r->around)
        if (is_plainly_parallel(r, loop))
            return true;
    return false;
}

bool can_join_nest(const restructurer *r)
{
    bool is_inside = false;
    IR_EACH (loop, r->around) {
        if (is_inside && !parallel_facts(r->facts, loop))
            return false;
        is_inside |= is_plainly_parallel(r, loop);
    }
    return true;
}

ir_expr *differs(const restructurer *r, const ir_stmt *loop)
{
    return ir_ne(loop->var, twin_of(r->model, loop->var));
}

ir_expr *advances(const restructurer *r, const ir_stmt *loop)
{
    return ir_lt(loop->var, twin_of(r->model, loop->var));
}

static bool loads_along(ir_list list, const ir_stmt *depth, const ir_stmt *own, const ir_stmt *shared)
{
    IR_EACH_NESTED (stmt, list)
        if (stmt->kind == IR_LOAD && ir_uses(stmt->offset, depth->var) && ir_uses(stmt->offset, own->var) &&
            !ir_uses(stmt->offset, shared->var))
            return true;
    return false;
}

static bool are_sides(ir_list step, const ir_stmt *depth, const ir_stmt *side, const ir_stmt *other)
{
    return loads_along(step, depth, side, other) && loads_along(step, depth, other, side);
}

static bool holds_other_side(const restructurer *r, ir_list list, ir_list step, const ir_stmt *depth,
                             const ir_stmt *side)
{
    IR_EACH (stmt, list)
        if ((is_plainly_parallel(r, stmt) && are_sides(step, depth, side, stmt)) ||
            holds_other_side(r, stmt->body, step, depth, side) ||
            holds_other_side(r, stmt->otherwise, step, depth, side))
            return true;
    return false;
}

bool is_side_of_product(const restructurer *r, ir_list step, const ir_stmt *depth, const ir_stmt *side,
                        ir_stmt *other)
{
    IR_EACH (loop, r->around)
        if (is_plainly_parallel(r, loop) && are_sides(step, depth, side, loop))
            return true;
    return (other && are_sides(step, depth, side, other)) ||
           holds_other_side(r, side->body, step, depth, side);
}

bool is_product(const restructurer *r, ir_stmt *outer, const ir_stmt *inner)
{
    IR_EACH_NESTED (depth, inner->body)
        if (depth->kind == IR_FOR && !ir_contains(depth->body, IR_FOR) &&
            !ir_contains(depth->body, IR_STORE) && is_side_of_product(r, depth->body, depth, inner, outer))
            return true;
    return false;
}

bool is_repeatable(restructurer *r, const ir_stmt *loop, ir_stmt *stmt)
{
    return stmt->kind == IR_ASSIGN ||
           (stmt->kind == IR_LOAD &&
            !may_meet(r->model, loop, ir_only(stmt), loop->body, ir_bool(r->module, true)));
}

bool may_repeat(restructurer *r, const ir_stmt *loop, ir_list prefix, ir_list rest)
{
    ir_map later = ir_assigned_vars(rest), needed = ir_exposed_vars(prefix);
    IR_EACH (stmt, prefix)
        if ((stmt->kind != IR_ASSIGN && stmt->kind != IR_LOAD) || ir_get(&later, stmt->var) ||
            ir_get(&needed, stmt->var))
            return false;
    IR_EACH (entry, needed.entries)
        if (ir_get(&later, entry.key))
            return false;
    IR_EACH (stmt, prefix)
        if (!is_repeatable(r, loop, stmt))
            return false;
    return true;
}

void declare_apart(restructurer *r, ir_list list)
{
    ir_map written = ir_written_arrays(list);
    IR_EACH_NESTED (stmt, list) {
        IR_EACH (entry, written.entries) {
            ir_array *other = entry.key;
            if (stmt->array && !(stmt->array->may_overlap && other->may_overlap))
                assume_apart(r->task, stmt->array, other);
        }
    }
}

ir_stmt *copy_loop(ir_list *out, const ir_stmt *loop)
{
    ir_stmt original = *loop;
    ir_list whole = ir_only(&original);
    ir_map fresh = ir_fresh_counters(whole);
    ir_clone_apart(out, whole, &fresh);
    return ir_last(*out);
}

ir_array *declare_temporary(ir_list *out, const char *name, ir_expr *bytes, int align)
{
    ir_stmt *declaration =
        ir_declare(bytes->module, out, ir_array_new(bytes->module, IR_PRIVATE, name, 0, align));
    declaration->value = bytes;
    return declaration->array;
}

bool can_afford(restructurer *r, ir_expr *bytes, int percent)
{
    if (!r->options->may_use_scratch)
        return false;
    ir_expr *total = ir_cast(IR_F64, bytes), *data = ir_like(total, 0);
    IR_EACH (loop, r->around) {
        if (!parallel_facts(r->facts, loop))
            continue;
        span values = span_of_counter(r->model, loop);
        if (!values.begin)
            return false;
        total = ir_mul(total, ir_cast(IR_F64, ir_sub(values.end, values.begin)));
    }
    IR_EACH (entry, r->facts->arrays.entries) {
        const array_facts *facts = entry.value;
        if (facts->address)
            data = ir_add(data, ir_cast(IR_F64, facts->after));
    }
    ir_expr *share = ir_mul(data, ir_float(r->module, IR_F64, percent / 100.0));
    return holds(r->known, ir_le(total, ir_binary(IR_FMAX, share, ir_like(total, FREE_SCRATCH_BYTES))));
}

void absorb(ir_stmt *host, ir_stmt *loop, const char *verb)
{
    host->mark = loop->mark > host->mark ? loop->mark : host->mark;
    if (!loop->at.file)
        return;
    ir_note_change(loop, ir_format(loop->module, "%s the loop of line %d", verb, host->at.line));
    ir_note_change(host, ir_format(loop->module, "%s the loop of line %d", verb, loop->at.line))->absorbed =
        loop;
}

const char *name_of_loop(const ir_stmt *loop)
{
    return loop->text ? ir_format(loop->module, "loop %s", loop->text)
                      : ir_format(loop->module, "the loop of line %d", loop->at.line);
}
