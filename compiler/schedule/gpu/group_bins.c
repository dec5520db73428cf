/* Atomics on a few places in a GPU's memory run one at a time. So a group updates bins in its local memory,
 * and merges them in at its end. Where there is room, neighbouring work-items have copies of their own. */
#include "compiler/schedule/bins.h"
#include "compiler/schedule/gpu/nest_kernel.h"

enum {
    LARGEST_COPIES = 32 << 10,
    MOST_COPIES = 32,
    /* Bins that are this many times too large are so sparse that updates seldom meet. */
    SPARSE = 4
};

/* The i64 values are the host's. */
typedef struct copies {
    const bins *original;
    bins local;
    ir_type type;
    ir_expr *first;      /* the offset of the first bin */
    ir_expr *count;      /* of the bins that have copies */
    ir_expr *per_bin;    /* a power of two; a bin's copies lie side by side, in banks of their own */
    ir_expr *is_partial; /* whether there may be further bins */
} copies;

static ir_expr *local_item(ir_module *module)
{
    return ir_cast(IR_I32, ir_position(module, IR_LOCAL_ID, 0));
}

static ir_expr *place_of_copy(const copies *c, ir_expr *bin, ir_expr *turn)
{
    ir_expr *per_bin = ir_cast(IR_I32, c->per_bin);
    return element_offset(ir_add(ir_mul(bin, per_bin), ir_and(turn, ir_plus(per_bin, -1))), c->type);
}

static void redirect_to_copies(scheduler *s, ir_list *list, const copies *c)
{
    ir_list redirected = {0};
    IR_EACH (stmt, *list) {
        redirect_to_copies(s, &stmt->body, c);
        redirect_to_copies(s, &stmt->otherwise, c);
        if (stmt->array != c->original->array) {
            ir_append(&redirected, stmt);
        } else if (stmt->kind == IR_LOAD) {
            ir_assign(&redirected, stmt->var, neutral_update(c->original));
        } else {
            ir_expr *shift = ir_like(c->first, __builtin_ctz(ir_bytes(c->type)));
            ir_expr *bin = ir_binary(IR_SHR, ir_sub(stmt->offset, c->first), shift);
            ir_list *to_copy = &redirected;
            if (!ir_equals(c->is_partial, 0)) {
                ir_stmt *choice = ir_if(&redirected, ir_lt(bin, c->count));
                merge_atomically(s, &choice->otherwise, c->original, stmt->offset, stmt->value);
                to_copy = &choice->body;
            }
            merge_atomically(s, to_copy, &c->local,
                             place_of_copy(c, ir_cast(IR_I32, bin), local_item(s->module)), stmt->value);
        }
    }
    *list = redirected;
}

static ir_stmt *loop_in_group(ir_list *list, const bin_group *group, ir_expr *count)
{
    ir_stmt *each = ir_for(list, ir_var(count->module, IR_I32, "bin"), local_item(count->module), count);
    each->step = ir_like(each->var, group->items);
    return each;
}

static void clear_copies(const copies *c, const bin_group *group)
{
    ir_declare(c->count->module, group->before, c->local.array);
    ir_stmt *each = loop_in_group(group->before, group, ir_mul(c->count, c->per_bin));
    ir_store(&each->body, c->local.array, element_offset(each->var, c->type), neutral_update(c->original));
    ir_emit(c->count->module, group->before, IR_BARRIER);
}

static void merge_copies(scheduler *s, const copies *c, const bin_group *group)
{
    ir_emit(s->module, group->after, IR_BARRIER);
    ir_stmt *each = loop_in_group(group->after, group, c->count);
    ir_expr *total = ir_var(s->module, c->type, "total"), *part = ir_var(s->module, c->type, "part");
    ir_assign(&each->body, total, neutral_update(c->original));
    ir_stmt *turns = counted_loop(&each->body, "copy", c->per_bin, IR_NO_HINT);
    ir_load(&turns->body, part, c->local.array, place_of_copy(c, each->var, ir_add(turns->var, each->var)));
    ir_assign(&turns->body, total, merge_values(&c->original->update, total, part));
    merge_atomically(s, &ir_if(&each->body, is_changed_bin(c->original, total))->body, c->original,
                     ir_add(c->first, element_offset(each->var, c->type)), total);
}

static bool copy_bins(scheduler *s, nest *n, const bins *b, const bin_group *group, int64_t bytes)
{
    copies c = {.original = b, .local = *b, .type = b->update.var->type};
    locate_bins(s, b, &c.first, &c.count);
    ir_expr *room = ir_i64(s->module, bytes / ir_bytes(c.type));
    if (ir_bytes(c.type) < 4 || room->value.i < MOST_COPIES || !are_bins_regular(s, n->body, b) ||
        guess(s->known, ir_lt(ir_times(room, SPARSE), c.count), false))
        return false;
    c.is_partial = ir_bool(s->module, !guess(s->known, ir_le(c.count, room), false));
    c.first = ir_let(group->host, "first_bin", c.first);
    c.count = ir_let(group->host, "bins", ir_min(c.count, room));
    ir_expr *spare = ir_div(room, ir_max(c.count, ir_like(room, 1)));
    c.per_bin = ir_let(group->host, "copies", floor_power_of_two(ir_min(spare, ir_like(room, MOST_COPIES))));
    c.local.array = ir_array_new(s->module, IR_LOCAL, b->array->name, bytes, ir_bytes(c.type));
    clear_copies(&c, group);
    redirect_to_copies(s, &n->body, &c);
    merge_copies(s, &c, group);
    return true;
}

void share_bins_in_group(scheduler *s, nest *n, const bin_group *group)
{
    int64_t bytes = LARGEST_COPIES;
    while (bytes && bytes * n->bins.count > group->local_bytes)
        bytes /= 2;
    nest uncopied = *n;
    uncopied.bins = (bins_list){0};
    IR_EACH (b, n->bins)
        if (!copy_bins(s, n, &b, group, bytes))
            IR_PUSH(s->module, &uncopied.bins, b);
    uncopied.body = n->body;
    update_bins_atomically(s, &uncopied);
    n->body = uncopied.body;
}
