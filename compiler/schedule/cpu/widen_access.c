/* Expressions and accesses for the lanes of one vector. */
#include "compiler/schedule/axis.h"
#include "compiler/schedule/cpu/widen.h"

ir_expr *lane_numbers(ir_module *module, ir_type type, int lanes)
{
    ir_expr *numbers[IR_MAX_LANES] = {0};
    for (int lane = 0; lane < lanes; lane++)
        numbers[lane] = ir_int(module, type, lane);
    return ir_pack(numbers, lanes);
}

static ir_expr *with_safe_divisors(ir_expr *a, ir_expr *mask)
{
    if (ir_lanes(a->type) == 1 || a->op == IR_SPLAT || a->op == IR_PACK || !ir_may_trap(a))
        return a;
    ir_expr *operands[3] = {a, a, a};
    for (int i = 0; i < a->count; i++)
        operands[i] = with_safe_divisors(a->operands[i], mask);
    if (ir_is_integer_division(a) && operands[1]->op != IR_SPLAT)
        operands[1] = ir_select(mask, operands[1], ir_like(a, 1));
    return ir_rebuild(a, operands);
}

ir_expr *widen_expr(const slice *v, ir_expr *a)
{
    ir_expr *wide = vectorise_expr(&v->values, a);
    return v->mask ? with_safe_divisors(wide, v->mask) : wide;
}

ir_expr *in_first_lane(const slice *v, ir_expr *a)
{
    ir_map vars = {0}, picked = {0};
    ir_collect_vars(a, &vars);
    IR_EACH (entry, vars.entries) {
        ir_expr *wide = vectorise_expr(&v->values, entry.key);
        bool needs_search = v->mask && ir_lanes(wide->type) > 1;
        ir_put(a->module, &picked, entry.key,
               needs_search ? ir_binary(IR_PICK, v->mask, wide) : ir_lane(wide, 0));
    }
    return ir_substitute(a, &picked);
}

/* Offsets */

static ir_expr *low_half(ir_expr *a)
{
    if (a->op != IR_ADD && a->op != IR_SUB && a->op != IR_MUL)
        return ir_cast(IR_U32, a);
    return ir_binary(a->op, low_half(a->operands[0]), low_half(a->operands[1]));
}

static bool has_short_offsets(scheduler *s, const ir_array *array)
{
    if (array->space != IR_GLOBAL)
        return true;
    const array_facts *facts = array_facts_of(s->facts, array);
    return facts && facts->address && !facts->row_pitch &&
           guess(s->known, ir_le(ir_max(facts->before, facts->after), ir_i64(s->module, INT32_MAX)), false);
}

/* Where the first lane's element is, whether or not that lane runs. The offset is regular. */
static ir_expr *start_of(const slice *v, const ir_stmt *access)
{
    return ir_substitute(access->offset, with_counter(v->divergence->counter, v->first));
}

static void place(const slice *v, ir_stmt *wide, const ir_stmt *access)
{
    int lanes = v->values.lanes;
    ir_array *interleaved = ir_get(&v->values.values, access->array);
    wide->array = interleaved ? interleaved : access->array;
    wide->other = v->mask;
    if (is_consecutive(v->divergence, access)) {
        wide->offset = ir_times(start_of(v, access), interleaved ? lanes : 1);
        return;
    }
    ir_expr *offset = access->offset;
    if (has_short_offsets(v->scheduler, access->array))
        offset = ir_cast(IR_I32, low_half(offset));
    wide->offset = in_all_lanes(&v->values, widen_expr(v, offset));
    if (interleaved)
        wide->offset =
            ir_add(ir_times(wide->offset, lanes), ir_times(lane_numbers(access->module, offset->type, lanes),
                                                           ir_bytes(ir_access_type(access))));
}

static bool is_one_place(const slice *v, const ir_stmt *access)
{
    return !varies(v->divergence, access->offset) && !ir_get(&v->divergence->varying, access->array);
}

/* Loads all from the first lane's element to the last one's, and keeps one in `stride`. */
static ir_expr *load_and_thin(const slice *v, ir_list *list, const ir_stmt *load, int stride)
{
    int lanes = v->values.lanes, last = (lanes - 1) * stride;
    ir_expr *kept = NULL;
    for (int from = 0; from <= last; from += lanes) {
        int first = from + lanes > last ? last + 1 - lanes : from;
        ir_expr *part = ir_var(load->module, ir_vector_of(load->var->type, lanes), load->var->name);
        ir_load(list, part, load->array,
                ir_plus(start_of(v, load), (int64_t)first * ir_bytes(load->var->type)));
        ir_expr *elements[IR_MAX_LANES] = {0};
        for (int lane = 0; lane < lanes; lane++) {
            int at = lane * stride - first;
            elements[lane] = at >= 0 && at < lanes ? ir_lane(part, at) : ir_lane(kept ?: part, lane);
        }
        kept = ir_let(list, load->var->name, ir_pack(elements, lanes));
    }
    return kept;
}

ir_expr *widen_load(const slice *v, ir_list *list, const ir_stmt *load)
{
    if (!v->mask && near_stride(v->divergence, load))
        return load_and_thin(v, list, load, near_stride(v->divergence, load));
    int lanes = is_one_place(v, load) ? 1 : v->values.lanes;
    ir_expr *value = ir_var(load->module, ir_vector_of(load->var->type, lanes), load->var->name);
    ir_stmt *wide = ir_load(list, value, load->array, load->offset);
    if (lanes > 1)
        place(v, wide, load);
    return value;
}

void widen_store(const slice *v, ir_list *list, const ir_stmt *store, bool streams)
{
    if (is_one_place(v, store)) {
        /* Parallel iterations only meet to store one constant. */
        list = v->mask ? &ir_if(list, ir_unary(IR_ANY, v->mask))->body : list;
        ir_store(list, store->array, store->offset, in_first_lane(v, store->value));
        return;
    }
    ir_stmt *wide =
        ir_store(list, store->array, store->offset, in_all_lanes(&v->values, widen_expr(v, store->value)));
    place(v, wide, store);
    wide->streams = streams && !ir_is_lane_access(wide);
}
