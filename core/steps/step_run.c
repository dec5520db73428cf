/* Runs a bound step: puts each slot in the device's memory, then carries out the compiler's commands. */
#include <fenv.h>
#include <inttypes.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/process/shelter.h"
#include "core/steps/step.h"

/* The context of a jit_queue. */
typedef struct runner {
    step *step;
    lane *lane;
    tornado_status status;
} runner;

static place slot_place(const runner *r, int slot, uint64_t offset)
{
    return place_at(r->step->slots[slot].start, offset);
}

static bool succeeded(runner *r, tornado_status status)
{
    r->status = status;
    return status == TORNADO_OK;
}

typedef struct interpretation {
    const jit_kernels *kernels;
    const jit_launch *launch;
    void *const *values;
    fenv_t callers_rounding;
    bool has_run;
} interpretation;

/* It recurses as deep as the task nests, which a small stack may not allow. */
static tornado_status interpret_sheltered(void *data)
{
    interpretation *i = data;
    fesetenv(&i->callers_rounding);
    i->has_run = jit_interpret(i->kernels, i->launch, i->values);
    return TORNADO_OK;
}

static void run_interpreter(void *data, void *queue, void *context, void *const *values)
{
    (void)queue, (void)context;
    interpretation *i = data;
    i->values = values;
    fegetenv(&i->callers_rounding);
    call_sheltered(interpret_sheltered, i);
}

static tornado_status interpret(const runner *r, const jit_launch *launch, const tornado_pl_launch *command)
{
    interpretation i = {.kernels = r->step->program->code->kernels, .launch = launch};
    script_spoil(&r->step->script);
    TRY(lane_call_native(r->lane, command->arguments, command->argument_count, run_interpreter, &i));
    return i.has_run ? TORNADO_OK : fail_out_of_memory();
}

static bool queue_launch(void *context, const jit_launch *launch)
{
    runner *r = context;
    step *s = r->step;
    const tornado_device *device = r->lane->device;
    /* The compiler lays all groups along the first axis. */
    if (launch->groups[0] > device->info.max_groups[0])
        return succeeded(r, fail(TORNADO_ERROR_UNSUPPORTED,
                                 "a kernel needs %" PRIu64 " work-groups, and %s allows %" PRIu64,
                                 launch->groups[0], device->id, device->info.max_groups[0]));
    tornado_pl_argument *next = s->launch_arguments;
    for (int i = 0; i < launch->argument_count; i++) {
        const jit_argument *argument = &launch->arguments[i];
        if (argument->slot < 0) {
            *next++ = (tornado_pl_argument){.value = argument->value, .bytes = argument->bytes};
            continue;
        }
        place at = slot_place(r, argument->slot, argument->offset);
        s->positions[i] = (int64_t)at.offset;
        *next++ = (tornado_pl_argument){.buffer = at.buffer};
        *next++ = (tornado_pl_argument){.value = &s->positions[i], .bytes = sizeof *s->positions};
    }
    tornado_pl_launch command = {
        .size = sizeof command,
        .argument_count = next - s->launch_arguments,
        .arguments = s->launch_arguments,
        .groups = {launch->groups[0], launch->groups[1], launch->groups[2]},
        .local_size = {launch->local_size[0], launch->local_size[1], launch->local_size[2]},
        .local_bytes = launch->local_bytes,
    };
    if (r->lane->workspace->journal)
        journal_launching(r->lane->workspace->journal, s->program->code->kernel_names[launch->kernel],
                          launch);
    if (s->program->is_interpreted)
        return succeeded(r, interpret(r, launch, &command));
    script_add(&s->script, s->program->kernels[launch->kernel], &command);
    return succeeded(r, lane_launch(r->lane, s->program->kernels[launch->kernel], &command));
}

static bool queue_read(void *context, void *to, int slot, uint64_t offset, uint64_t bytes)
{
    runner *r = context;
    script_spoil(&r->step->script);
    return succeeded(r, lane_read(r->lane, to, slot_place(r, slot, offset), bytes));
}

static bool queue_write(void *context, int slot, uint64_t offset, const void *from, uint64_t bytes)
{
    runner *r = context;
    script_spoil(&r->step->script);
    return succeeded(r, lane_write(r->lane, slot_place(r, slot, offset), from, bytes));
}

static bool queue_copy(void *context, int to, uint64_t to_offset, int from, uint64_t from_offset,
                       uint64_t bytes)
{
    runner *r = context;
    script_spoil(&r->step->script);
    return succeeded(
        r, lane_copy(r->lane, slot_place(r, to, to_offset), slot_place(r, from, from_offset), bytes));
}

static jit_queue queue_for(runner *r)
{
    return (jit_queue){r, queue_launch, queue_read, queue_write, queue_copy};
}

static tornado_status provide_scratch(lane *l, const jit_slot *slot, slot_state *state)
{
    uint64_t bytes = slot->array.bytes;
    if (bytes == 0)
        return lane_placeholder(l, &state->start);
    if (state->scratch.bytes < bytes) {
        /* An earlier chunk may be using it. */
        if (state->scratch.handle)
            TRY(workspace_wait(l->workspace));
        lane_release(l, &state->scratch);
        state->zero_bytes = 0;
        TRY(lane_take(l, bytes, &state->scratch));
    }
    state->start = (place){state->scratch.handle, 0};
    if (!slot->zeroed) {
        state->zero_bytes = 0;
    } else if (state->zero_bytes < bytes) {
        TRY(lane_zero(l, state->start, bytes));
        state->zero_bytes = bytes;
    }
    return TORNADO_OK;
}

tornado_status step_claim(step *s, const void *graph)
{
    const jit_slot *slots = s->binding->slots;
    for (int i = 0; i < s->binding->slot_count; i++) {
        resident *r = slots[i].array.handle;
        if (!r || range_is_empty(slots[i].written))
            continue;
        resident_note_write(r, graph);
        TRY(coherence_claim(r, s->lane, slots[i].written));
    }
    return TORNADO_OK;
}

tornado_status step_claim_gaps(step *s, lane *l, const void *graph)
{
    for (int i = 0; i < s->binding->slot_count; i++) {
        const jit_slot *slot = &s->binding->slots[i];
        resident *r = slot->array.handle;
        if (!r || range_is_empty(slot->written))
            continue;
        resident_note_write(r, graph);
        TRY(journal_turn_to(l->workspace, s->graph, s, r));
        tornado_status status = coherence_claim_gaps(r, l, slot->written);
        if (status != TORNADO_OK)
            return step_blame_array(s, r, status);
    }
    return TORNADO_OK;
}

tornado_status step_provide_slot(step *s, int slot, deferred_copies *later)
{
    workspace *w = s->lane->workspace;
    const jit_slot *needs = &s->binding->slots[slot];
    resident *r = needs->array.handle;
    TRY(journal_turn_to(w, s->graph, s, r));
    tornado_status status = r ? coherence_provide_later(r, s->lane, needs, &s->slots[slot].start, later)
                              : provide_scratch(s->lane, needs, &s->slots[slot]);
    if (status != TORNADO_OK)
        return r ? step_blame_array(s, r, status) : status;
    if (w->journal && !range_is_empty(needs->read))
        journal_array_ready(w->journal);
    return TORNADO_OK;
}

tornado_status step_provide(step *s, const void *graph, deferred_copies *later)
{
    s->called = false;
    for (int i = 0; i < s->binding->slot_count; i++)
        TRY(step_provide_slot(s, i, later));
    TRY(journal_turn_to(s->lane->workspace, s->graph, s, NULL));
    return step_claim(s, graph);
}

tornado_status step_run_deferred(const step *s, const deferred_copies *all, bool to_host, lane *l)
{
    for (const deferred_copy *copy = all->items; copy < all->items + all->count; copy++) {
        if (copy->to_host != to_host)
            continue;
        char *on_host = copy->resident->array->start + copy->range.begin;
        place on_device = place_at(copy->start, copy->range.begin);
        uint64_t bytes = range_bytes(copy->range);
        TRY(journal_turn_to(l->workspace, s->graph, s, copy->resident));
        tornado_status status =
            to_host ? lane_download(l, on_host, on_device, bytes) : lane_upload(l, on_device, on_host, bytes);
        if (status != TORNADO_OK)
            return step_blame_array(s, copy->resident, status);
    }
    return journal_turn_to(l->workspace, s->graph, s, NULL);
}

static tornado_status launch_kernels(step *s, jit_call *call, lane *l)
{
    runner r = {.step = s, .lane = l};
    jit_queue queue = queue_for(&r);
    jit_error error;
    jit_status status = jit_call_run(call, &queue, &error);
    script_end(&s->script, status == JIT_OK);
    return jit_check(status, &error, r.status);
}

static tornado_status time_kernels(step *s, jit_call *call, lane *l)
{
    TRY(workspace_wait(l->workspace));
    uint64_t start_ns = now_ns();
    tornado_status status = launch_kernels(s, call, l) ?: workspace_wait(l->workspace);
    uint64_t ns = now_ns() - start_ns;
    s->stopwatch.failed |= status != TORNADO_OK;
    s->stopwatch.least_ns = least(s->stopwatch.least_ns, ns);
    return status;
}

tornado_status step_launch(step *s, jit_call *call, lane *l)
{
    if (s->foreign)
        return foreign_launch(s, l);
    if (script_begin(s, call, l) && !s->stopwatch.is_on)
        return script_play(&s->script, l);
    return s->stopwatch.is_on ? time_kernels(s, call, l) : launch_kernels(s, call, l);
}

tornado_status step_run(step *s, const void *graph)
{
    TRY(step_provide(s, graph, NULL));
    return step_launch(s, s->call, s->lane);
}

tornado_status step_check(step *s, jit_call *call, lane *l)
{
    if (s->called || s->foreign)
        return TORNADO_OK;
    runner r = {.step = s, .lane = l};
    jit_queue queue = queue_for(&r);
    jit_error error;
    jit_status status = jit_call_finish(call, &queue, s->value, &error);
    return jit_check(status, &error, r.status);
}

tornado_status step_run_part(step *s, jit_call *call, lane *l, jit_carried *carried)
{
    const jit_binding *binding = carried ? jit_call_binding(call) : &(jit_binding){0};
    int slot = binding->slot_count - 1;
    while (slot >= 0 && !binding->slots[slot].carried)
        slot--;
    if (slot >= 0)
        TRY(lane_write(l, s->slots[slot].start, carried, binding->slots[slot].array.bytes));
    TRY(step_launch(s, call, l));
    TRY(step_check(s, call, l));
    return slot < 0 ? TORNADO_OK
                    : lane_read(l, carried, s->slots[slot].start, binding->slots[slot].array.bytes);
}
