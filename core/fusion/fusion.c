/* Footprints tell which neighbours share data, but only the compiler knows whose loops fuse. So it is given a
 * stretch of steps, which is cut wherever no loop crosses, and the pieces are tried in turn. Tasks that gain
 * nothing thus keep their own programs and figures. A step is tried once: after that, new arguments only bind
 * its run again, which is right for any. */
#include "core/fusion/fusion.h"

#include <stdio.h>

#include "core/base/error.h"
#include "core/fusion/fused_step.h"
#include "core/fusion/fused_tasks.h"
#include "core/parts/batch.h"

enum {
    MAX_MEMBERS = 12,
    MAX_STATEMENTS = 600, /* as the run is analysed as a whole, several times */
    /* OpenCL promises a kernel 1024. A pointer takes a buffer and an offset. */
    MAX_ARGUMENT_BYTES = 896,
    POINTER_BYTES = 16,
    /* A long graph of tasks in ever new orders must not be compiled at its whole length. So one execution
     * tries only so many runs that the process hasn't seen, and small ones, which have least to gain, count
     * for more. */
    NEW_RUNS = 128,
    SMALL_RUN_WEIGHT = 8,
    SMALL_RUN_BYTES = 1 << 20
};

/* Consecutive steps. A set of its joints has bit i for the one between steps i and i + 1. */
typedef struct stretch {
    step *steps;
    int count;
} stretch;

typedef struct fuser {
    tornado_plan *plan;
    int new_runs_left;
} fuser;

static uint32_t all_joints(stretch s)
{
    return (UINT32_C(1) << (s.count - 1)) - 1;
}

static bool may_fuse(const tornado_plan *plan, const step *s)
{
    return plan_may_fuse(plan) && s->binding && s->binding->outline.may_fuse && !s->late && !s->foreign &&
           !s->split && !s->direct && !step_has_grid(s) && !batch_takes(s, &plan->context);
}

/* Over some bound steps. */
typedef struct totals {
    size_t argument_bytes;
    int statements, guarded, serial_loops, sequential_loops;
} totals;

static void add_to(totals *t, const step *s)
{
    const jit_signature *signature = s->arguments.signature;
    for (const jit_parameter *p = signature->parameters;
         p < signature->parameters + signature->parameter_count; p++)
        t->argument_bytes += p->kind == JIT_POINTER ? POINTER_BYTES : p->bytes;
    t->statements += s->binding->outline.statements;
    t->guarded += s->binding->has_guards;
    t->serial_loops += s->binding->outline.serial_loops;
    t->sequential_loops += s->binding->sequential_loops;
}

/* Whether all that was proven of the members is proven of their run. With guards in two of them, the failure
 * that is reported might not be the first. */
static bool is_sound(const tornado_plan *plan, const step *fused)
{
    totals apart = {0};
    for (int i = 0; i < fused->member_count; i++)
        add_to(&apart, &fused->members[i]);
    const jit_binding *whole = fused->binding;
    return whole && !batch_takes(fused, &plan->context) && apart.guarded <= 1 &&
           whole->has_guards <= apart.guarded && whole->outline.serial_loops <= apart.serial_loops &&
           whole->sequential_loops <= apart.sequential_loops;
}

/* The members may well succeed where their run has failed, unless it was for want of memory. */
static tornado_status forgive(tornado_status status)
{
    return status == TORNADO_ERROR_OUT_OF_MEMORY ? status : TORNADO_OK;
}

/* Forming runs */

static bool share_data(const jit_binding *a, const jit_binding *b)
{
    for (const jit_slot *x = a->slots; x < a->slots + a->slot_count; x++)
        for (const jit_slot *y = b->slots; y < b->slots + b->slot_count; y++)
            if (x->array.handle && x->array.handle == y->array.handle &&
                (ranges_overlap(x->written, y->read) || ranges_overlap(x->read, y->read) ||
                 ranges_overlap(x->written, y->written) || ranges_overlap(x->read, y->written)))
                return true;
    return false;
}

static uint32_t joints_of_data(stretch s)
{
    uint32_t joints = 0;
    for (int last = 1; last < s.count; last++)
        for (int first = 0; first < last; first++)
            if (share_data(s.steps[first].binding, s.steps[last].binding))
                joints |= (UINT32_C(1) << last) - (UINT32_C(1) << first);
    return joints;
}

static bool is_small(stretch s)
{
    for (const step *m = s.steps; m < s.steps + s.count; m++)
        for (int i = 0; i < m->binding->slot_count; i++)
            if (m->binding->slots[i].array.bytes > SMALL_RUN_BYTES)
                return false;
    return true;
}

/* Leaves `*found` NULL if there have been too many new ones. */
static tornado_status find_task(fuser *f, stretch s, task **found)
{
    task *members[MAX_MEMBERS];
    for (int i = 0; i < s.count; i++)
        members[i] = s.steps[i].node->task;
    *found = fused_task_find(members, s.count);
    int weight = is_small(s) ? SMALL_RUN_WEIGHT : 1;
    if (*found || f->new_runs_left < weight)
        return TORNADO_OK;
    f->new_runs_left -= weight;
    return fused_task_get(members, s.count, found);
}

static void explain(const step *fused)
{
    flockfile(stderr);
    fprintf(stderr, "tornado: tasks %s: fused", fused->node->name);
    for (const step *m = fused->members; m < fused->members + fused->member_count; m++) {
        for (int i = 0; i < m->binding->slot_count; i++) {
            const resident *r = m->binding->slots[i].array.handle;
            const char *name = r ? arguments_name_of(&m->arguments, r->array) : NULL;
            if (name && !range_is_empty(m->binding->slots[i].written) && fused_step_drops(fused, r))
                fprintf(stderr, "; scratch '%s' of %s disappears", name, m->node->name);
        }
    }
    fputc('\n', stderr);
    funlockfile(stderr);
}

/* Makes the stretch a run if all of its joints hold. Otherwise `*joints` are those to keep. */
static tornado_status try_run(fuser *f, stretch s, uint32_t *joints)
{
    task *t;
    step *fused = NULL;
    tornado_status status = find_task(f, s, &t);
    if (status == TORNADO_OK && !t) {
        *joints = 0;
        return TORNADO_OK;
    }
    if (status == TORNADO_OK) {
        status = fused_step_new(s.steps, s.count, t, &fused);
        task_release(t);
    }
    status = status ?: fused_step_bind(fused, &f->plan->context);
    *joints = status == TORNADO_OK && fused->binding ? fused->binding->outline.joints : all_joints(s);
    if (*joints == all_joints(s) && status == TORNADO_OK && is_sound(f->plan, fused)) {
        fused_step_adopt(fused);
        if (f->plan->context.explain)
            explain(fused);
        return TORNADO_OK;
    }
    /* Whatever is wrong with it, one half may be free of that. */
    if (*joints == all_joints(s))
        *joints &= ~(UINT32_C(1) << (s.count / 2 - 1));
    fused_step_free(fused);
    return forgive(status);
}

/* Makes runs of the pieces that `joints` hold together. If the stretch `goes_on`, its last piece may be
 * longer than it looks, and is left for the next. `*done` is where the others end. */
static tornado_status fuse_pieces(fuser *f, stretch s, uint32_t joints, bool goes_on, step **done)
{
    for (int first = 0, count; first < s.count; first += count) {
        count = __builtin_ctz(~(joints >> first)) + 1;
        stretch piece = {s.steps + first, count};
        bool is_open = goes_on && first + count == s.count;
        if (is_open && first > 0)
            return TORNADO_OK;
        uint32_t held = 0;
        if (count > 1)
            TRY(try_run(f, piece, &held));
        if (held == all_joints(piece))
            *done = piece.steps + count;
        else
            TRY(fuse_pieces(f, piece, held, is_open, done));
    }
    return TORNADO_OK;
}

static bool is_candidate(const tornado_plan *plan, const step *s)
{
    return !s->fused && may_fuse(plan, s);
}

/* The longest that could be one run. */
static stretch stretch_from(const tornado_plan *plan, step *first, const step *end)
{
    stretch s = {first, 1};
    totals t = {0};
    add_to(&t, first);
    for (const step *next = first + 1; next < end && s.count < MAX_MEMBERS; next++, s.count++) {
        if (!is_candidate(plan, next) || next->lane != first->lane)
            break;
        add_to(&t, next);
        if (t.argument_bytes > MAX_ARGUMENT_BYTES || t.statements > MAX_STATEMENTS || t.guarded > 1)
            break;
    }
    return s;
}

/* One new step is enough for the whole graph to be tried again, as its neighbours may fuse with it. */
static bool has_untried(const tornado_plan *plan, const plan_graph *graph)
{
    for (const step *s = graph->steps; s < graph->steps_end; s++)
        if (!s->tried_to_fuse && is_candidate(plan, s))
            return true;
    return false;
}

static tornado_status form_runs(fuser *f, const plan_graph *graph)
{
    for (step *next = graph->steps; next < graph->steps_end;) {
        if (!is_candidate(f->plan, next)) {
            next++;
            continue;
        }
        stretch s = stretch_from(f->plan, next, graph->steps_end);
        const step *beyond = s.steps + s.count;
        bool goes_on =
            beyond < graph->steps_end && is_candidate(f->plan, beyond) && beyond->lane == next->lane;
        TRY(fuse_pieces(f, s, joints_of_data(s), goes_on, &next));
        for (step *tried = s.steps; tried < next; tried++)
            tried->tried_to_fuse = !tried->fused;
    }
    return TORNADO_OK;
}

/* Keeping them */

tornado_status fusion_undo(const step_context *context, step *fused, tornado_status status, bool for_good)
{
    if (context->keeps_fused_steps)
        return status ?: fail(TORNADO_ERROR_UNSUPPORTED, "%s can no longer run as one", fused->node->name);
    for (int i = 0; i < fused->member_count; i++)
        fused->members[i].tried_to_fuse = for_good;
    fused_step_free(fused);
    return forgive(status);
}

static tornado_status bind_again(tornado_plan *plan, step *fused)
{
    step_context *context = &plan->context;
    for (int i = 0; i < fused->member_count; i++)
        if (!may_fuse(plan, &fused->members[i]))
            return fusion_undo(context, fused, TORNADO_OK, false);
    if (!context->rebound && !step_may_be_rebound(fused))
        return TORNADO_OK;
    tornado_status status = fused_step_bind(fused, context);
    return status == TORNADO_OK && is_sound(plan, fused) ? status : fusion_undo(context, fused, status, true);
}

tornado_status plan_fuse(tornado_plan *plan)
{
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (step_leads(s))
            TRY(bind_again(plan, s->fused));
    fuser f = {plan, NEW_RUNS};
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        if (has_untried(plan, graph))
            TRY(form_runs(&f, graph));
    return TORNADO_OK;
}

static tornado_status allow_fusion(tornado_plan *plan, bool allowed, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    plan->context.rebound |= plan->no_fusion == allowed;
    plan->no_fusion = !allowed;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_fusion(tornado_plan *plan)
{
    return allow_fusion(plan, true, __func__);
}

tornado_status tornado_plan_without_fusion(tornado_plan *plan)
{
    return allow_fusion(plan, false, __func__);
}
