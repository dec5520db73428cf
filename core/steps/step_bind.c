/* Keeps a step's binding in line with its arguments, its options and the known arrays, and answers the
 * compiler's questions about memory. */

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/foreign/stand_in.h"
#include "core/fusion/fused_step.h"
#include "core/parts/batch.h"
#include "core/parts/split.h"

/* One call of jit_call_bind. */
typedef struct binder {
    step *step;
    step_context *context;
    tornado_status status; /* of a callback that failed */
    const pointee *freed;  /* a pointer that was asked about, whose array is gone */
    bool unknown;          /* one that never had an array */
    bool too_early;
} binder;

/* Gives a reference. An argument means the array that it first meant, whatever is at its address now. */
static array *array_behind(binder *b, const void *pointer)
{
    const arguments *a = &b->step->arguments;
    array *found = NULL;
    for (pointee *p = a->pointees; p < a->pointees + a->pointee_count; p++) {
        if (p->pointer != pointer)
            continue;
        if (!p->array)
            p->array = array_find(pointer);
        if (p->array && p->array->freed) {
            b->freed = p;
            return NULL;
        }
        found = p->array;
    }
    found = found ? array_retain(found) : array_find(pointer);
    b->unknown |= !found;
    return found;
}

static tornado_status remember(binder *b, array *a, jit_array *described)
{
    step *s = b->step;
    resident *r;
    TRY(RESERVE(s->found, s->found_capacity, s->found_count + 1));
    TRY(residents_get(b->context->residents, a, &r));
    /* It was found a moment ago, but only now is its memory sure to stay. */
    if (a->freed)
        return step_blame_array(s, r,
                                fail(TORNADO_ERROR_ARRAY, "it was freed while the plan still needed it"));
    r->users++;
    s->found[s->found_count++] = r;
    *described = (jit_array){r, a->start, a->bytes};
    return TORNADO_OK;
}

static bool find(void *context, const void *pointer, uint64_t variable_bytes, jit_array *described)
{
    binder *b = context;
    array *a = NULL;
    if (b->status != TORNADO_OK)
        return false;
    if (variable_bytes > 0)
        b->status = array_for_variable(pointer, variable_bytes, &a);
    else
        a = array_behind(b, pointer);
    if (!a)
        return false;
    b->status = remember(b, a, described);
    array_release(a);
    return b->status == TORNADO_OK;
}

static bool peek(void *context, const jit_array *described, uint64_t offset, uint64_t bytes, void *to)
{
    binder *b = context;
    resident *r = described->handle;
    jit_range range = {offset, offset + bytes};
    if (!b->context->running && (b->context->writes_unknown || ranges_overlap(range, r->now.to_be_written))) {
        b->too_early = true;
        return false;
    }
    tornado_status status = coherence_peek(r, b->context->residents->workspace, range, to);
    if (status != TORNADO_OK)
        b->status = step_blame_array(b->step, r, status);
    return status == TORNADO_OK;
}

static bool is_spent(void *context, const jit_array *described)
{
    return fused_step_spends(((binder *)context)->step, described->handle);
}

static tornado_status explain(const binder *b, jit_status status, const jit_error *error)
{
    if (b->status != TORNADO_OK)
        return b->status;
    if (status == JIT_BAD_ARGUMENT && b->freed)
        return fail(TORNADO_ERROR_ARRAY, "the array of '%s' was freed while the plan still needed it",
                    b->step->arguments.signature->parameters[b->freed->parameter].name);
    if (status == JIT_BAD_ARGUMENT && b->unknown)
        return fail(TORNADO_ERROR_ARRAY, "%s", error->message);
    return jit_check(status, error, TORNADO_OK);
}

static tornado_status create_call(step *s, const step_context *context)
{
    tornado_device *device = s->device ? s->device : tornado_device_default();
    if (!device)
        return TORNADO_ERROR_NO_DEVICE;
    TRY(workspace_lane(context->residents->workspace, device, &s->lane));
    if (s->node->foreign)
        return foreign_call_new(s, &s->node->foreign->callee, &s->foreign);
    jit_options options = {
        .target = &device->target,
        .grid = s->grid,
        .strict_math = context->strict_math,
        .no_guards = context->no_guards,
        .tuning = s->tuning,
        .explain = context->explain,
        .print_ir = context->print_ir,
        .clock_ns = now_ns,
        .host = &task_host,
    };
    jit_call *call;
    jit_error error;
    TRY(jit_check(jit_call_new(s->node->task->jit, &options, &call, &error), &error, TORNADO_OK));
    const callee *substitute = stand_in_for(context->stand_ins, s->node, device);
    tornado_status status = substitute ? foreign_call_new(s, substitute, &s->foreign) : TORNADO_OK;
    if (status == TORNADO_OK)
        s->call = call;
    else
        jit_call_free(call);
    return status;
}

/* Whether what the compiler remembers of arrays may be out of date. */
static bool arrays_changed(step *s, const residents *all)
{
    bool changed = s->arguments.arrays_changed || !s->binding;
    if (s->epoch != all->epoch && !changed) {
        changed = s->binding->peeks;
        for (size_t i = 0; i < s->found_count; i++)
            changed |= s->found[i]->gone;
    }
    return changed;
}

static tornado_status bind(step *s, step_context *context, bool afresh)
{
    TRY(journal_turn_to(context->residents->workspace, s->graph, s, NULL));
    if (!s->call && !s->foreign)
        TRY(create_call(s, context));
    uint64_t start_ns = now_ns();
    if (afresh)
        step_forget_found(s);
    size_t found_before = s->found_count;
    s->chunk_length = 0;
    s->binding = NULL;
    s->awaits_program = false;

    binder b = {.step = s, .context = context};
    jit_memory memory = {&b, find, peek, is_spent};
    jit_error error;
    bool changed = false;
    jit_status status =
        s->call ? jit_call_bind(s->call, s->arguments.values, &memory, afresh, &changed, &error) : JIT_OK;
    if (s->foreign && status == JIT_OK)
        status = foreign_find_arrays(s, &memory, afresh, &changed, &error);
    context->rebound |= changed || afresh || b.too_early;
    if (b.too_early) {
        s->late = true;
        return TORNADO_OK;
    }
    TRY(explain(&b, status, &error));
    if (s->foreign)
        TRY(foreign_bind(s, context));
    const jit_binding *binding = s->foreign ? &s->foreign->binding : jit_call_binding(s->call);
    TRY(batch_prepare(s, binding, context, start_ns));
    if (s->split)
        TRY(split_prepare(s, context, start_ns));
    /* These need no program of their own yet, but the budget looks at their slots. */
    if (s->direct || s->shared)
        TRY(RESERVE(s->slots, s->slot_capacity, binding->slot_count));
    else if (!s->batched)
        TRY(step_equip_or_postpone(s, binding, context, start_ns));

    s->binding = binding;
    s->arguments.values_changed = false;
    /* Starting afresh next time keeps `found` from growing while pointers in memory change. */
    s->arguments.arrays_changed = !afresh && s->found_count > found_before;
    return TORNADO_OK;
}

tornado_status step_bind(step *s, step_context *context)
{
    if (s->node->task && s->node->task->unloaded)
        return fail(TORNADO_ERROR_NOT_A_TASK, "the shared object that held the task has been closed");
    bool afresh = arrays_changed(s, context->residents);
    if (!context->running) {
        if (s->late && !s->arguments.values_changed)
            return TORNADO_OK;
        s->late = false;
    }
    s->epoch = context->residents->epoch;
    if (!afresh && !s->arguments.values_changed && !s->binding->peeks)
        return TORNADO_OK;
    return bind(s, context, afresh);
}
