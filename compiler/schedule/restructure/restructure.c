/* The passes, in order. A round analyses the task, and offers each loop to them, inner loops first. Once one
 * has changed a loop, the facts about the loops around it are stale, and those wait for the next round. */
#include <stdio.h>
#include <time.h>

#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "compiler/limits.h"
#include "compiler/schedule/restructure/restructurer.h"

/* Each round is a whole analysis, so a long task gets fewer. */
enum {
    MAX_ROUNDS = 12,
    MIN_ROUNDS = 3,
    MAX_STATEMENTS_ANALYSED = 3000
};

static loop_pass *const loop_passes[] = {
    hold_in_variables, privatise_arguments, read_from_snapshots, split_range,     exchange_loops,
    exchange_triangle, distribute_loop,     sink_prefix,         straighten_band, collapse_batch,
};

/* Consumers take their shape first, so that an epilogue joins its product and not the reduction after it. */
static list_pass *const list_passes[] = {
    unflatten_consumers, fuse_nests, inline_producers, unflatten_producers, join_siblings,
};

static bool offer_loop(restructurer *r, ir_stmt *loop, ir_list *out)
{
    for (size_t i = 0; i < sizeof loop_passes / sizeof *loop_passes; i++)
        if (loop_passes[i](r, loop, out))
            return true;
    return false;
}

static bool offer_list(restructurer *r, ir_list *list)
{
    ir_list out = {0};
    bool changed = false;
    IR_EACH (stmt, *list) {
        int depth = r->around.count;
        if (ir_is_loop(stmt))
            ir_append(&r->around, stmt);
        bool is_stale = offer_list(r, &stmt->body);
        is_stale |= offer_list(r, &stmt->otherwise);
        r->around.count = depth;
        r->is_around_stale &= depth > 0; /* each outermost nest stands alone */
        bool is_replaced =
            !is_stale && stmt->kind == IR_FOR && !ir_escapes(stmt->body).count && offer_loop(r, stmt, &out);
        if (!is_replaced)
            ir_append(&out, stmt);
        changed |= is_stale || is_replaced;
        r->is_around_stale |= changed && depth > 0;
    }
    *list = out;
    for (size_t i = 0; i < sizeof list_passes / sizeof *list_passes && !changed; i++)
        changed = list_passes[i](r, list);
    return changed;
}

typedef struct round_state {
    restructurer restructurer;
    bool is_last, changed;
} round_state;

static void run_passes(model *m, const task_facts *facts, void *context)
{
    round_state *now = context;
    restructurer *r = &now->restructurer;
    ir_list *body = &r->task->function->body;
    r->model = m;
    r->facts = facts;
    now->changed = !now->is_last && (compute_entries(*body, facts) ||
                                     (are_assumptions_true(r->task, facts, r->known) && offer_list(r, body)));
}

static time_t thread_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec;
}

task_facts restructure(normal_task *task, precondition *known, const restructure_options *options)
{
    ir_function *function = task->function;
    if (!task->context && unroll_small_arrays(&function->body))
        normalise_again(task);
    if (!task->context && privatise_arrays(function->body, known))
        normalise_again(task);
    round_state now = {
        .restructurer = {.module = function->module, .task = task, .options = options, .known = known}};
    time_t deadline = thread_seconds() + LIMIT_ANALYSIS_SECONDS;
    for (int rounds = 1, statements = 0;; rounds++) {
        if (options->print_ir)
            fputs(ir_print_function(function), stderr);
        ir_verify(function, IR_NORMAL_FORM);
        statements += ir_flatten(function->body).count;
        now.is_last = task->context || rounds == MAX_ROUNDS || thread_seconds() >= deadline ||
                      (rounds >= MIN_ROUNDS && statements > MAX_STATEMENTS_ANALYSED);
        task_facts facts = analyse(task, known, options->strict_math, run_passes, &now);
        if (!now.changed)
            return facts;
        normalise_again(task);
        while (drop_unread_arrays(function->body, options->spent))
            normalise_again(task);
        settle_loop_tests(task, known);
    }
}
