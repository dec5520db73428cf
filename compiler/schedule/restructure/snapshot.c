/* A product that overwrites one of its operands, as b = a * b can if a is triangular, runs in order only so
 * that each element is read before it is replaced. With a copy of the operand to read, it can be tiled. The
 * copy costs little beside a product, which can't be said for other loops. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/elements.h"
#include "compiler/schedule/restructure/restructurer.h"

enum {
    SCRATCH_PERCENT = 100
};

/* The loads that only ever see what was there before the loop, although it writes there later. */
static bool reads_old_values(restructurer *r, const ir_stmt *loop, ir_stmt *load)
{
    ir_expr *no_later = ir_le(loop->var, twin_of(r->model, loop->var));
    return load->kind == IR_LOAD && span_of_access(r->model, load).begin &&
           !array_facts_of(r->facts, load->array)->row_pitch &&
           !may_meet(r->model, loop, loop->body, ir_only(load), no_later) &&
           may_meet(r->model, loop, ir_only(load), loop->body, advances(r, loop));
}

static void take_snapshot(restructurer *r, ir_stmt *loop, ir_stmt *load, ir_list *out)
{
    span bytes = span_of_access(r->model, load);
    ir_type type = load->var->type;
    ir_expr *count = ir_div(ir_max(ir_sub(bytes.end, bytes.begin), ir_i64(r->module, 0)),
                            ir_i64(r->module, ir_bytes(type)));
    ir_array *copy = declare_temporary(out, load->array->name, element_offset(count, type), 16);
    ir_last(*out)->at = loop->at;
    ir_stmt *each = ir_for(out, ir_var(r->module, IR_I64, "element"), ir_like(count, 0), count);
    each->mark = IR_MARK_PARALLEL;
    ir_expr *value = ir_var(r->module, type, load->array->name), *place = element_offset(each->var, type);
    ir_load(&each->body, value, load->array, ir_add(bytes.begin, place))->at = load->at;
    ir_store(&each->body, copy, place, value)->at = load->at;
    ir_note_change(loop, ir_format(r->module, "reads a copy of '%s'", load->array->name));
    load->array = copy;
    load->offset = ir_sub(load->offset, bytes.begin);
}

bool read_from_snapshots(restructurer *r, ir_stmt *loop, ir_list *out)
{
    ir_stmt *inner = ir_last(loop->body);
    if (!facts_of(r, loop)->is_blocked_by_memory || r->around.count || !is_plainly_parallel(r, inner) ||
        !is_product(r, loop, inner))
        return false;
    ir_list loads = {0}, rest = {0};
    ir_expr *total = ir_i64(r->module, 0);
    IR_EACH_NESTED (stmt, loop->body)
        if (ir_is_access(stmt))
            ir_append(reads_old_values(r, loop, stmt) ? &loads : &rest, stmt);
    IR_EACH (load, loads) {
        span bytes = span_of_access(r->model, load);
        ir_expr *size = ir_sub(bytes.end, bytes.begin);
        if (!holds(r->known, ir_lt(ir_like(size, 0), size)) ||
            !holds(r->known, poly_is_multiple(r->known, load->offset, ir_bytes(load->var->type))))
            return false;
        total = ir_add(total, size);
    }
    if (!loads.count || may_meet(r->model, loop, rest, rest, advances(r, loop)) ||
        !can_afford(r, total, SCRATCH_PERCENT))
        return false;
    IR_EACH (load, loads)
        take_snapshot(r, loop, load, out);
    ir_append(out, loop);
    return true;
}
