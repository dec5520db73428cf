/* Replaces each outermost loop that is safe and worth it by launches, and picks its schedule. */
#include "compiler/limits.h"
#include "compiler/schedule/contraction.h"
#include "compiler/schedule/cpu/schedules.h"
#include "compiler/schedule/gpu/schedules.h"
#include "compiler/schedule/gpu/spread.h"
#include "compiler/schedule/split_reduction.h"

/* Operations that take about as long in order as a launch does. A GPU's single work-item is slow. */
enum {
    LAUNCH_WORK_ON_GPU = 128,
    LAUNCH_WORK_ON_CPU = 40000,
    FILLING_WORK = 16, /* for each work-item that a GPU holds */
    SHARED_ROW_WORK = 25 * LAUNCH_WORK_ON_CPU
};

/* An atomic update costs about this many plain ones. */
enum {
    CORES_FOR_ATOMICS = 8
};

/* A few long rows would leave compute units idle, as a row with reductions can have only one. They do better
 * in order, each shared by all. A GPU can split a lone reduction as it stands. */
static bool leaves_units_idle(scheduler *s, ir_stmt *loop)
{
    int passes = 0, reducing = 0;
    IR_EACH (stmt, loop->body) {
        const loop_facts *facts = parallel_facts(s->facts, stmt);
        if (!facts && ir_has_loops(ir_only(stmt)))
            return false;
        passes += facts != NULL;
        reducing += facts && facts->reductions.count;
    }
    bool is_gpu = s->target->gpu_schedules;
    if (is_gpu ? passes < 2 : !reducing)
        return false;
    /* A fraction of a GPU's units can draw all that its memory gives. */
    uint32_t units = s->target->compute_units, few = is_gpu ? 2 + units / 8 : units / 2;
    int64_t long_work = is_gpu ? FILLING_WORK * resident_items(s)->value.i : SHARED_ROW_WORK;
    ir_expr *rows = ir_substitute(axis_of(loop).count, &s->typical), *work = estimate_work(s, loop->body);
    return guess(s->known, ir_and(ir_le(rows, ir_like(rows, few)), ir_le(ir_like(work, long_work), work)),
                 false);
}

static bool is_worth_launching(scheduler *s, ir_stmt *loop, bool is_repeated)
{
    const loop_facts *facts = parallel_facts(s->facts, loop);
    if (!facts)
        return false;
    if (loop->mark == IR_UNMARKED && facts->bins.count && !s->target->gpu_schedules &&
        s->target->compute_units < CORES_FOR_ATOMICS && !can_copy_bins(s, loop->body, facts->bins))
        return false;
    if (leaves_units_idle(s, loop)) {
        note_loop(s, loop, "its few iterations take turns, as each fills the device");
        return false;
    }
    if (loop->mark != IR_UNMARKED || !is_repeated)
        return true;
    ir_expr *launch =
        ir_float(s->module, IR_F64, s->target->gpu_schedules ? LAUNCH_WORK_ON_GPU : LAUNCH_WORK_ON_CPU);
    return guess(s->known, ir_le(launch, estimate_work(s, ir_only(loop))), true);
}

static void launch_nest(scheduler *s, nest *n, ir_list *host);

static void launch_in_pieces(scheduler *s, const nest *n, ir_stmt *loop, int pieces, ir_list *host)
{
    nest halves[2];
    split_reduction(s, n, loop, pieces, halves);
    launch_nest(s, &halves[0], host);
    const char *how = ir_get(&s->program.loop_notes, loop);
    note_loop(s, loop,
              ir_format(s->module, "split into %d pieces%s%s", pieces, how ? ", each " : "", how ?: ""));
    launch_nest(s, &halves[1], host);
}

static void launch_on_gpu(scheduler *s, nest *n, ir_list *host)
{
    contraction c;
    if (find_contraction(s, n, &c)) {
        int pieces = c.is_ragged ? 1 : count_pieces_of_depth(s, n, &c.depth);
        if (pieces > 1)
            launch_in_pieces(s, n, c.depth.loop, pieces, host);
        if (pieces > 1 || tile_for_work_groups(s, &c, host))
            return;
    }
    spread_plan plan;
    if (!plan_spread(s, n, &plan)) {
        if (!tile_transposed(s, n, host) && !tile_rows(s, n, host))
            map_to_work_items(s, n, host);
    } else if (plan.pieces > 1) {
        launch_in_pieces(s, n, plan.loops.entries.items[0].key, plan.pieces, host);
    } else {
        spread_over_teams(s, n, &plan, host);
    }
}

static void launch_on_cores(scheduler *s, nest *n, ir_list *host)
{
    contraction c;
    bool is_contraction = find_contraction(s, n, &c);
    if (is_contraction && is_worth_packing(s, &c) && tile_for_cores(s, &c, host))
        return;
    if (jam_rows(s, n, host) || (is_contraction && tile_for_cores(s, &c, host)))
        return;
    ir_stmt *walk = find_narrow_walk(s, n);
    if (walk)
        launch_in_pieces(s, n, walk, (int)s->target->compute_units, host);
    else if (!walk_in_strips(s, n, host) && !turn_tiles(s, n, host))
        map_to_cores(s, n, host);
}

static void launch_nest(scheduler *s, nest *n, ir_list *host)
{
    (s->target->gpu_schedules ? launch_on_gpu : launch_on_cores)(s, n, host);
}

static void launch_loop(scheduler *s, ir_stmt *loop, ir_list *host)
{
    nest n = form_nest(s, loop);
    launch_nest(s, &n, host);
    for (int i = 0; i < n.axis_count && (n.reductions.count || n.bins.count); i++) {
        const char *how = ir_get(&s->program.loop_notes, n.axes[i].loop);
        note_loop(s, n.axes[i].loop,
                  ir_format(s->module, "%s; a reduction %s", how,
                            n.bins.count ? "into bins" : "in partial results"));
    }
}

static bool plan_narrow_run(scheduler *s, ir_list run, nest *alone, spread_plan *plan)
{
    ir_stmt *once = counted_loop(&(ir_list){0}, "once", ir_i64(s->module, 1), IR_NO_HINT);
    *alone = (nest){.axes = {axis_of(once)}, .axis_count = 1};
    ir_extend(&alone->body, run);
    if (!plan_one_group(s, alone, plan))
        return false;
    IR_EACH (stmt, run)
        if (stmt->kind == IR_DECLARE || (parallel_facts(s->facts, stmt) && !ir_get(&plan->loops, stmt)) ||
            (ir_has_loops(ir_only(stmt)) && !holds_spread_loop(plan, stmt)))
            return false;
    return true;
}

/* From a loop that would take a launch for each of its steps, or a second one to merge its results, as far
 * as all is narrow. Returns how many statements that is. */
static int share_one_group(scheduler *s, ir_list list, ir_list *host)
{
    enum {
        LONGEST_RUN = 24
    };
    const loop_facts *facts = ir_get(&s->facts->loops, list.items[0]);
    if (!s->target->gpu_schedules || !facts ||
        (facts->is_parallel && (!facts->reductions.count || facts->bins.count)))
        return 0;
    nest alone;
    spread_plan plan;
    int count = 0;
    for (int end = 1; end <= list.count && end <= LONGEST_RUN; end++) {
        if (!ir_has_loops(ir_only(list.items[end - 1])))
            continue;
        if (!plan_narrow_run(s, ir_slice(list, 0, end), &alone, &plan))
            break;
        count = end;
    }
    if (count && plan_narrow_run(s, ir_slice(list, 0, count), &alone, &plan))
        spread_over_one_group(s, &alone, &plan, host);
    return count;
}

static void launch_within(scheduler *s, ir_list *list, bool is_repeated, int depth)
{
    if (depth > LIMIT_LAUNCH_NESTING)
        return;
    ir_list host = {0};
    for (int i = 0; i < list->count; i++) {
        ir_stmt *stmt = list->items[i];
        tile_time(s, stmt, &host);
        int shared = share_one_group(s, ir_slice(*list, i, list->count), &host);
        if (shared) {
            i += shared - 1;
            continue;
        }
        if (stmt->kind == IR_FOR && is_worth_launching(s, stmt, is_repeated)) {
            launch_loop(s, stmt, &host);
            continue;
        }
        launch_within(s, &stmt->body, is_repeated || ir_is_loop(stmt), depth + 1);
        launch_within(s, &stmt->otherwise, is_repeated, depth + 1);
        ir_append(&host, stmt);
    }
    *list = host;
}

/* The loops that weren't worth a launch. */
static void vectorise_rest(scheduler *s, ir_list *list)
{
    ir_list all = {0};
    IR_EACH (stmt, *list) {
        ir_list one = ir_only(stmt);
        if (ir_contains(one, IR_LAUNCH)) {
            vectorise_rest(s, &stmt->body);
            vectorise_rest(s, &stmt->otherwise);
        } else {
            vectorise_loops(s, &one, NULL);
        }
        ir_extend(&all, one);
    }
    *list = all;
}

void launch_parallel_loops(scheduler *s, ir_list *list)
{
    if (s->target->dialect == JIT_HLS_C) {
        pipeline_loops(s, *list);
        return;
    }
    /* This also finds the typical value of each counter. */
    s->program.work = estimate_work(s, *list);
    launch_within(s, list, false, 0);
    vectorise_rest(s, list);
}
