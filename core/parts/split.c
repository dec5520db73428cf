#include "core/parts/split.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/plans/workers.h"
#include "core/steps/footprint.h"

enum {
    /* Under a time loop, smaller sweeps would spend their time in waiting for each other. */
    LEAST_STEP_BYTES = 256 << 10
};

/* Goes through the sweeps of one step. The first share's call keeps the place. */
typedef struct splitter {
    step *step, *shares;
    int count;
    step_context *context;
    jit_sweep sweep;
    jit_part parts[MAX_WORKERS];
    jit_error error;   /* of the compiler, or why the sweep can't be shared */
    uint64_t start_ns; /* of the present bind */
} splitter;

static splitter splitter_for(step *s, step_context *context, uint64_t start_ns)
{
    return (splitter){s, s->shares, s->share_count, context, .start_ns = start_ns};
}

static jit_status first_sweep(splitter *p)
{
    return jit_call_split(p->step->call, p->step->split->cut, &p->shares->call, &p->sweep, &p->error);
}

static jit_status next_sweep(splitter *p)
{
    return jit_call_next_sweep(p->shares->call, &p->sweep, &p->error);
}

static jit_status bind_share(splitter *p, step *share, jit_part part)
{
    jit_status status = share == p->shares ? JIT_OK
                                           : jit_call_copy_parts(p->shares->call, &share->device->target,
                                                                 &share->call, &p->error);
    status = status ?: jit_call_bind_part(share->call, part, &p->error);
    share->binding = status ? NULL : jit_call_binding(share->call);
    return status;
}

static tornado_status equip(splitter *p, step *share)
{
    workspace *w = p->step->lane->workspace;
    share->grid = p->step->grid;
    TRY(journal_turn_to(w, share->graph, share, NULL));
    TRY(step_equip(share, share->binding, p->context, p->start_ns));
    p->start_ns = now_ns();
    return TORNADO_OK;
}

static jit_status decline(splitter *p, const char *reason, const char *detail)
{
    snprintf(p->error.message, sizeof p->error.message, "%s: %s%s", jit_call_loop_place(p->shares->call),
             reason, detail);
    return JIT_UNSUPPORTED;
}

/* Binds each share to its part of the loop. JIT_UNSUPPORTED tells why they can't run at the same time. */
static jit_status deal(splitter *p)
{
    const char *obstacle = jit_call_merge_obstacle(p->shares->call);
    if (obstacle || jit_part_length(p->sweep.loop) < 2)
        return decline(p, obstacle ?: "the loop has fewer than two iterations", "");
    uint64_t bytes = 0;
    balance_deal(&p->step->split->balance, p->sweep.loop, p->parts);
    for (int i = 0; i < p->count && jit_part_length(p->parts[i]); i++) {
        jit_status status = bind_share(p, &p->shares[i], p->parts[i]);
        if (status)
            return status;
        bytes += footprint_bytes(p->shares[i].binding);
        for (int earlier = 0; earlier < i; earlier++) {
            const jit_slot *slot =
                footprint_conflict(p->shares[i].binding, p->shares[earlier].binding, false);
            if (slot)
                return decline(p, "one device may write what another uses, through ", slot->accesses);
        }
    }
    if (p->step->split->cut == JIT_CUT_UNDER_TIME_LOOPS && bytes < LEAST_STEP_BYTES)
        return decline(p, "each time step has too little data", "");
    return JIT_OK;
}

/* Preparing */

typedef struct tally {
    int shared, unshared;
    jit_error reason; /* for the first that isn't shared */
} tally;

/* Counts the sweeps of the first round. A task with no sweeps counts as one. */
static tornado_status survey(splitter *p, jit_cut cut, tally *t)
{
    *t = (tally){0};
    p->step->split->cut = cut;
    jit_status status = first_sweep(p);
    for (; !status; status = next_sweep(p)) {
        jit_status dealt = p->sweep.round ? JIT_OK : deal(p);
        if (dealt && dealt != JIT_UNSUPPORTED)
            return jit_check(dealt, &p->error, TORNADO_OK);
        if (dealt && !t->unshared++)
            t->reason = p->error;
        t->shared += !dealt && !p->sweep.round;
        if (p->sweep.is_last)
            return TORNADO_OK;
    }
    *t = (tally){.unshared = 1, .reason = p->error};
    return status == JIT_UNSUPPORTED ? TORNADO_OK : jit_check(status, &p->error, TORNADO_OK);
}

/* Any share may grow to nearly all of the loop. */
static tornado_status count_scratch(splitter *p, int index)
{
    step *share = &p->shares[index];
    TRY(jit_check(bind_share(p, share, p->sweep.all), &p->error, TORNADO_OK));
    const jit_binding *binding = jit_call_binding(share->call);
    for (int i = 0; i < binding->slot_count; i++)
        if (!binding->slots[i].array.handle)
            p->step->split->scratch_bytes[index] += binding->slots[i].array.bytes + JIT_ALIGNMENT;
    return TORNADO_OK;
}

static tornado_status compile_sweep(splitter *p)
{
    bool is_shared = deal(p) == JIT_OK;
    if (!is_shared)
        TRY(jit_check(bind_share(p, p->shares, p->sweep.all), &p->error, TORNADO_OK));
    for (int i = 0; i == 0 || (is_shared && i < p->count && jit_part_length(p->parts[i])); i++) {
        TRY(equip(p, &p->shares[i]));
        TRY(count_scratch(p, i));
    }
    return TORNADO_OK;
}

static tornado_status compile_sweeps(splitter *p)
{
    memset(p->step->split->scratch_bytes, 0, sizeof p->step->split->scratch_bytes);
    for (jit_status status = first_sweep(p);; status = next_sweep(p)) {
        TRY(jit_check(status, &p->error, TORNADO_OK));
        if (!p->sweep.round)
            TRY(compile_sweep(p));
        if (p->sweep.is_last)
            return TORNADO_OK;
    }
}

static void explain(step *s, const step_context *context, const char *what, const char *reason)
{
    if (context->explain && !s->split->is_explained)
        fprintf(stderr, "tornado: %s %s on %s: %s\n", s->node->name, what, s->device->id, reason);
    s->split->is_explained = true;
}

void split_explain_whole(step *s, const step_context *context, const char *reason)
{
    explain(s, context, "is not split, and runs whole", reason);
}

tornado_status split_prepare(step *s, step_context *context, uint64_t start_ns)
{
    s->shared = false;
    if (s->batched || s->foreign) {
        split_explain_whole(s, context,
                            s->batched ? "it runs in batches" : "its code is prebuilt or a library's");
        return TORNADO_OK;
    }
    splitter p = splitter_for(s, context, start_ns);
    for (int i = 0; i < s->share_count; i++)
        TRY(workspace_lane(s->lane->workspace, s->shares[i].device, &s->shares[i].lane));
    tally coarse, fine = {0};
    TRY(survey(&p, JIT_CUT_OUTERMOST_LOOPS, &coarse));
    if (coarse.unshared)
        TRY(survey(&p, JIT_CUT_UNDER_TIME_LOOPS, &fine));
    const tally *best = fine.shared > coarse.shared ? &fine : &coarse;
    s->split->cut = best == &fine ? JIT_CUT_UNDER_TIME_LOOPS : JIT_CUT_OUTERMOST_LOOPS;
    if (!best->shared) {
        split_explain_whole(s, context, best->reason.message);
        return TORNADO_OK;
    }
    if (best->unshared)
        explain(s, context, "is split, but one of its loops runs whole", best->reason.message);
    s->shared = true;
    return compile_sweeps(&p);
}

/* Running */

typedef struct runner {
    splitter splitter;
    tornado_plan *plan;
    const plan_graph *graph;
    jit_carried carried;
} runner;

static tornado_status run_alone(runner *r, jit_part part)
{
    splitter *p = &r->splitter;
    step *first = p->shares;
    TRY(jit_check(bind_share(p, first, part), &p->error, TORNADO_OK));
    TRY(equip(p, first));
    first->value = p->step->value;
    tornado_status status =
        workers_run(r->plan, r->graph, &(job){.step = first, .carried = &r->carried, .uploads = true}, 1,
                    &(wave_failure){0});
    first->value = NULL;
    p->start_ns = now_ns();
    return status;
}

/* The pieces of code before or after a loop run one by one. Together they might reach across an array, and
 * draw all of it to the first device. */
static tornado_status run_pieces(runner *r, int64_t begin, int64_t end)
{
    for (int64_t piece = begin; piece < end; piece++)
        TRY(run_alone(r, (jit_part){piece, piece + 1}));
    return TORNADO_OK;
}

static tornado_status run_shares(runner *r)
{
    splitter *p = &r->splitter;
    jit_carried carried[MAX_WORKERS];
    job jobs[MAX_WORKERS];
    int count = 0;
    for (; count < p->count && jit_part_length(p->parts[count]); count++) {
        TRY(equip(p, &p->shares[count]));
        carried[count] = r->carried;
        if (count > 0)
            jit_call_seed(p->shares->call, &carried[count]);
        jobs[count] =
            (job){&p->shares[count], &carried[count], .uploads = true, .downloads = p->sweep.is_last};
    }
    TRY(workers_run(r->plan, r->graph, jobs, count, &(wave_failure){0}));
    for (int i = 0; i < count; i++) {
        if (i > 0)
            jit_call_merge(p->shares->call, &r->carried, &carried[0], &carried[i]);
        balance_note(&p->step->split->balance, i, p->parts[i], jobs[i].ns);
    }
    r->carried = carried[0];
    p->start_ns = now_ns();
    return TORNADO_OK;
}

/* The footprints are compared at each run, since the shares move. */
static tornado_status run_loop(runner *r)
{
    splitter *p = &r->splitter;
    if (!jit_part_length(p->sweep.loop) || jit_call_skips_loop(p->shares->call, &r->carried))
        return TORNADO_OK;
    jit_status status = deal(p);
    if (status == JIT_UNSUPPORTED)
        return run_alone(r, p->sweep.loop);
    return jit_check(status, &p->error, TORNADO_OK) ?: run_shares(r);
}

tornado_status split_run(tornado_plan *plan, const plan_graph *graph, step *s)
{
    runner r = {splitter_for(s, &plan->context, now_ns()), .plan = plan, .graph = graph};
    splitter *p = &r.splitter;
    for (jit_status status = first_sweep(p);; status = next_sweep(p)) {
        TRY(jit_check(status, &p->error, TORNADO_OK));
        TRY(run_pieces(&r, p->sweep.all.begin, p->sweep.loop.begin));
        TRY(run_loop(&r));
        TRY(run_pieces(&r, p->sweep.loop.end, p->sweep.all.end));
        if (p->sweep.ends_round)
            balance_review(&s->split->balance);
        if (p->sweep.is_last)
            return step_claim_gaps(s, s->lane, graph);
    }
}

/* Giving a step its split, and taking it away */

static bool is_split_among(const step *s, const device_set *set)
{
    bool is_same = s->share_count == set->count;
    for (int i = 0; i < set->count && is_same; i++)
        is_same = s->shares[i].device == set->items[i];
    return is_same;
}

void split_end(step *s)
{
    if (!s->split)
        return;
    step_reset(s);
    for (int i = 0; i < s->share_count; i++)
        step_destroy(&s->shares[i]);
    free(s->split);
    s->split = NULL;
    s->shares = NULL;
    s->share_count = 0;
}

tornado_status split_begin(step *s, const device_set *set)
{
    if (s->has_fixed_device || is_split_among(s, set))
        return TORNADO_OK;
    split_end(s);
    step_reset(s);
    s->device = set->items[0];
    if (set->count == 1)
        return TORNADO_OK;
    s->split = calloc(1, sizeof *s->split + set->count * sizeof *s->split->shares);
    if (!s->split)
        return fail_out_of_memory();
    s->split->balance = balance_new(set->count);
    s->shares = s->split->shares;
    s->share_count = set->count;
    for (int i = 0; i < set->count; i++)
        s->shares[i] =
            (step){.node = node_retain(s->node), .graph = s->graph, .device = set->items[i], .whole = s};
    return TORNADO_OK;
}

void split_print(FILE *out, const step *s)
{
    fprintf(out, " -> with_split(\"%s\"", s->node->name);
    for (int i = 0; i < s->share_count; i++)
        fprintf(out, ", %s", s->shares[i].device->id);
    fputs(")\n", out);
}
