/* Runs a step by calling its function. Such a call checks nothing and sees only the host's memory, so the
 * binding must show that this makes no difference. */
#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/steps/step.h"

/* The function's own compiler may have trusted a `restrict` that the arguments break. */
static bool writes_through_alias(const jit_binding *binding)
{
    const jit_slot *end = binding->slots + binding->slot_count;
    for (const jit_slot *a = binding->slots; a < end; a++)
        for (const jit_slot *b = binding->slots; b < end; b++)
            if (a != b && a->array.handle == b->array.handle && !range_is_empty(a->written))
                return true;
    return false;
}

static bool may_call(const step *s, const step_context *context)
{
    if (s->foreign || !s->node->task->record->thunk)
        return false;
    /* It may also have fused multiplications and additions. */
    if (!s->binding->is_plain || context->strict_math || writes_through_alias(s->binding))
        return false;
    for (size_t i = 0; i < s->found_count; i++)
        if (!coherence_is_on_host(s->found[i], s->lane))
            return false;
    return true;
}

tornado_status step_run_direct(step *s, step_context *context, const void *graph)
{
    s->called = may_call(s, context);
    if (!s->called) {
        TRY(step_build(s, context));
        return step_run(s, graph);
    }
    TRY(workspace_wait(s->lane->workspace));
    TRY(step_claim(s, graph));
    journal *j = s->lane->workspace->journal;
    uint64_t start_ns = j ? now_ns() : 0;
    s->node->task->record->thunk(s->arguments.values, s->value);
    return j ? journal_add_call(j, s, start_ns) : TORNADO_OK;
}
