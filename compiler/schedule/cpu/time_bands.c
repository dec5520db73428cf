/* Time tiles on a CPU. They only change the order of the points, so they work in place on any fields.
 *
 * Each sweep of a pass lags behind the one before it by as far as either reaches. A core takes a band of the
 * first axis, and moves a front of all those sweeps through it, so that each finds its input in the cache.
 * Later sweeps keep further from the ends of the band. A second launch fills the wedges between the bands:
 *
 *     later   \ wedge /  band  \ wedge /  band  \
 *     earlier    \ /              \ /              \
 *
 * The two ends of the axis count as neighbours, whether or not they are. Other axes are cut into tiles that
 * lean back by the same lags, and a core takes those in order. */
#include "compiler/schedule/cpu/map_cores.h"
#include "compiler/schedule/time/loop.h"

enum {
    FRONT_BYTES = 16 << 10, /* where there is only one axis */
    LEAST_TILE_ROWS = 16,
    BANDS_PER_CORE = 4,
    BAND_TO_WEDGE = 8,
    TEST_CACHE_BYTES = 16 << 10
};

/* By the rank: the sweeps of a pass, and how many fronts would fill a core's cache. */
static const int wanted_sweeps[MAX_RANK + 1] = {0, 32, 16, 8}, cache_shares[MAX_RANK + 1] = {1, 1, 8, 2};

typedef struct bands {
    time_loop *time_loop;
    int lag[MAX_RANK]; /* of a whole period */
    int most_periods;
    ir_expr *tile[MAX_RANK]; /* its extents */
    ir_expr *periods;        /* of this pass */
    ir_expr *fills_wedges;
    ir_expr *begin, *end; /* of what the first sweep takes of the first axis */
} bands;

/* Of the next sweep behind sweep number `i`. An inner axis that wraps is not cut, and needs none. */
static int lag_after(const time_loop *t, int i, int dim)
{
    int own = t->sweeps.items[i]->reach[dim], next = t->sweeps.items[(i + 1) % t->sweeps.count]->reach[dim];
    return dim && t->wraps[dim] ? 0 : own > next ? own : next;
}

static int bytes_of_point(const time_loop *t)
{
    ir_map seen = {0};
    int bytes = 0;
    IR_EACH (sweep, t->sweeps)
        IR_EACH_NESTED (stmt, sweep->nest.body)
            if (ir_is_access(stmt) && ir_uses(stmt->offset, sweep->nest.axes[0].counter) &&
                ir_insert(stmt->module, &seen, stmt->array))
                bytes += ir_bytes(ir_access_type(stmt));
    return bytes ?: 1;
}

/* What lies between the first sweep of a front and its last must stay in the cache. */
static void size_tiles(bands *b, ir_list *host)
{
    const time_loop *t = b->time_loop;
    const jit_target *target = t->scheduler->target;
    int64_t room = target->time_tiling == JIT_ALWAYS ? TEST_CACHE_BYTES
                                                     : (int64_t)target->cache_bytes / cache_shares[t->rank];
    ir_expr *one = ir_like(t->time, 1);
    ir_expr *points = ir_like(one, room / bytes_of_point(t) / ((b->most_periods + 1) * b->lag[0] + 1));
    b->tile[0] = t->rank > 1 ? one : ir_like(one, FRONT_BYTES / bytes_of_point(t) ?: 1);
    for (int dim = t->rank - 1; dim > 0; dim--) {
        ir_expr *whole = ir_plus(extent_of(&t->hull, dim), (int64_t)b->most_periods * b->lag[dim]);
        ir_expr *most = ir_max(dim > 1 ? ir_div(points, ir_like(one, LEAST_TILE_ROWS)) : points,
                               ir_like(one, dim == t->rank - 1 ? LINE_BYTES : LEAST_TILE_ROWS / 2));
        b->tile[dim] = ir_let(host, "tile", t->wraps[dim] ? whole : divide_up(whole, divide_up(whole, most)));
        points = ir_div(points, b->tile[dim]);
    }
}

static void emit_points(const bands *b, ir_list *list, const stencil *sweep, const box *part)
{
    scheduler *s = b->time_loop->scheduler;
    int last = b->time_loop->rank - 1;
    for (int dim = 0;; dim++) {
        ir_expr *lower = ir_let(list, "lower", ir_max(part->lower[dim], sweep->box.lower[dim]));
        ir_expr *upper = ir_let(list, "upper", ir_min(part->upper[dim], sweep->box.upper[dim]));
        list = only_if(list, ir_lt(lower, upper));
        if (dim == last) {
            emit_row(s, list, &sweep->nest, sweep->nest.body, lower, upper,
                     usual_count(s, sweep->nest.axes[last].count), (ir_list){0});
            return;
        }
        list = &ir_for(list, sweep->nest.axes[dim].counter, lower, upper)->body;
    }
}

static void emit_sweep(const bands *b, ir_list *list, const stencil *sweep, ir_expr *const *corner,
                       ir_expr *const *lag)
{
    const time_loop *t = b->time_loop;
    box part = {0};
    for (int dim = 0; dim < t->rank; dim++) {
        part.lower[dim] = ir_sub(corner[dim], lag[dim]);
        part.upper[dim] = ir_add(part.lower[dim], b->tile[dim]);
    }
    ir_expr *inset = ir_select(b->fills_wedges, ir_unary(IR_NEG, lag[0]), lag[0]);
    ir_expr *lower = ir_let(list, "lower", ir_max(part.lower[0], ir_add(b->begin, inset)));
    ir_expr *upper = ir_let(list, "upper", ir_min(part.upper[0], ir_sub(b->end, inset)));
    /* Half of the first wedge lies at the far end. */
    ir_stmt *halves =
        counted_loop(list, "half", ir_plus(ir_cast(IR_I64, ir_lt(lower, t->hull.lower[0])), 1), IR_NO_UNROLL);
    ir_expr *shift = ir_mul(ir_cast(IR_I64, halves->var), extent_of(&t->hull, 0));
    part.lower[0] = ir_add(lower, shift);
    part.upper[0] = ir_add(upper, shift);
    emit_points(b, &halves->body, sweep, &part);
}

static ir_expr *for_each_corner(ir_list **list, ir_expr *lower, ir_expr *upper, ir_expr *step)
{
    ir_stmt *each = ir_for(*list, ir_var(step->module, IR_I64, "corner"), lower, upper);
    each->step = step;
    *list = &each->body;
    return each->var;
}

static void emit_band(bands *b, ir_list *list)
{
    const time_loop *t = b->time_loop;
    ir_expr *run[2], *corner[MAX_RANK] = {0}, *lag[MAX_RANK] = {0};
    find_run(list, extent_of(&t->hull, 0), run);
    b->begin = ir_let(list, "begin", ir_add(t->hull.lower[0], run[0]));
    b->end = ir_let(list, "end", ir_select(b->fills_wedges, b->begin, ir_add(t->hull.lower[0], run[1])));
    for (int dim = 1; dim < t->rank; dim++)
        corner[dim] =
            for_each_corner(&list, t->hull.lower[dim],
                            ir_add(t->hull.upper[dim], ir_times(b->periods, b->lag[dim])), b->tile[dim]);
    ir_expr *wedge = ir_select(b->fills_wedges, ir_times(b->periods, 2 * b->lag[0]), ir_like(b->end, 0));
    corner[0] = for_each_corner(&list, b->begin, ir_add(b->end, wedge), b->tile[0]);

    ir_stmt *each = ir_for(list, ir_var(wedge->module, IR_I64, "period"), ir_like(wedge, 0), b->periods);
    ir_map *now = ir_replacing(t->time, ir_let(&each->body, "now", time_after(t, each->var)));
    for (int dim = 0; dim < t->rank; dim++)
        lag[dim] = ir_times(each->var, b->lag[dim]);
    for (int i = 0; i < t->sweeps.count; i++) {
        ir_rewrite(t->sweeps.items[i]->nest.body, now);
        join_planes(t, t->sweeps.items[i]->nest.body);
        emit_sweep(b, &each->body, t->sweeps.items[i], corner, lag);
        for (int dim = 0; dim < t->rank; dim++)
            lag[dim] = ir_plus(lag[dim], lag_after(t, i, dim));
    }
}

const char *tile_time_on_cores(time_loop *t, ir_expr *periods, ir_list *host)
{
    scheduler *s = t->scheduler;
    int sweeps = turned(s, JIT_KNOB_TILE, wanted_sweeps[t->rank]);
    bands b = {t, .most_periods = sweeps / t->full_sweeps ?: 1};
    for (int dim = 0; dim < t->rank; dim++)
        for (int i = 0; i < t->sweeps.count; i++)
            b.lag[dim] += lag_after(t, i, dim);

    /* Two wedges must not meet. */
    ir_expr *wedge = ir_like(periods, 2 * b.lag[0] ?: 1), *cores = ir_like(periods, s->target->compute_units);
    ir_expr *share = ir_div(extent_of(&t->hull, 0), cores);
    if (s->target->time_tiling == JIT_ALWAYS) {
        cores = ir_max(ir_min(cores, ir_div(extent_of(&t->hull, 0), wedge)), ir_like(cores, 1));
        share = ir_div(extent_of(&t->hull, 0), cores);
    }
    ir_expr *depth = ir_min(ir_div(share, wedge), ir_like(periods, b.most_periods));
    if (!rely_on_order(t, ir_like(depth, 2), ir_times(depth, t->full_sweeps)))
        return NULL;
    depth = ir_let(host, "depth", depth);
    ir_expr *rounds = ir_div(share, ir_times(ir_mul(depth, wedge), BAND_TO_WEDGE));
    rounds = ir_max(ir_min(rounds, ir_like(rounds, BANDS_PER_CORE)), ir_like(rounds, 1));
    size_tiles(&b, host);

    ir_stmt *pass = for_each_pass(t, host, periods, divide_up(periods, depth), &b.periods);
    ir_stmt *phase = counted_loop(&pass->body, "phase", ir_like(periods, 2), IR_NO_HINT);
    b.fills_wedges = ir_ne(phase->var, ir_like(phase->var, 0));
    emit_band(&b, &new_kernel(s, &phase->body, ir_mul(cores, rounds), 1)->body);
    return ir_format(s->module,
                     "up to %d sweeps in each pass over memory, as a front through each core's band",
                     b.most_periods * t->full_sweeps);
}
