/* A step's life: making it, forgetting its binding, freeing it, and naming it in a message. */
#include <stdlib.h>

#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/fusion/fused_step.h"
#include "core/steps/step.h"

enum {
    SMALL_SCRATCH_BYTES = 64 << 10
};

tornado_status step_init(step *s, node *n, size_t graph)
{
    s->node = node_retain(n);
    s->graph = graph;
    TRY(arguments_copy(&s->arguments, &n->arguments));
    size_t value_bytes = n->arguments.signature->result.bytes;
    if (value_bytes == 0)
        return TORNADO_OK;
    s->value = calloc(1, value_bytes);
    return s->value ? TORNADO_OK : fail_out_of_memory();
}

void step_forget_found(step *s)
{
    while (s->found_count > 0)
        s->found[--s->found_count]->users--;
}

void step_release_scratch(step *s, uint64_t kept_bytes)
{
    for (int i = 0; i < s->share_count; i++)
        step_release_scratch(&s->shares[i], kept_bytes);
    if (step_leads(s))
        step_release_scratch(s->fused, kept_bytes);
    for (size_t i = 0; i < s->slot_capacity; i++)
        if (s->slots[i].scratch.bytes > kept_bytes) {
            lane_release(s->lane, &s->slots[i].scratch);
            s->slots[i].zero_bytes = 0;
        }
}

void step_vacate(step *s)
{
    step_release_scratch(s, SMALL_SCRATCH_BYTES);
}

void step_reset(step *s)
{
    fused_step_free(s->fused);
    /* A fused step is bound again only when a member's arguments seem to have changed. */
    if (s->members)
        s->members->arguments.values_changed = true;
    if (s->lane)
        replay_forget_kernels(&s->lane->workspace->replayer);
    step_release_scratch(s, 0);
    step_forget_found(s);
    for (int i = 0; i < s->share_count; i++)
        step_reset(&s->shares[i]);
    jit_call_free(s->call);
    jit_call_free(s->parts);
    foreign_call_free(s->foreign);
    s->call = s->parts = NULL;
    s->foreign = NULL;
    s->batched = s->shared = false;
    s->overlaps = s->has_no_chunks = false;
    s->chunk_length = s->explained_chunks = 0;
    s->binding = NULL;
    s->program = NULL;
    s->lane = NULL;
    s->late = s->called = s->tried_to_fuse = s->awaits_program = false;
}

void step_destroy(step *s)
{
    step_reset(s);
    arguments_destroy(&s->arguments);
    node_release(s->node);
    free(s->found);
    free(s->slots);
    free(s->windows);
    free(s->deferred.items);
    free(s->launch_arguments);
    free(s->positions);
    script_free(&s->script);
    free(s->value);
}

tornado_status step_blame_array(const step *s, const resident *r, tornado_status status)
{
    const char *name = arguments_name_of(&step_whole(s)->arguments, r->array);
    if (name)
        return fail_within(status, "the array of '%s'", name);
    return fail_within(status, "the array at %p", (void *)r->array->start);
}

void step_roll_back(step *s)
{
    for (int i = 0; i < s->share_count; i++)
        step_roll_back(&s->shares[i]);
    if (step_leads(s))
        step_roll_back(s->fused);
    for (size_t i = 0; i < s->slot_capacity; i++)
        s->slots[i].zero_bytes = 0;
}
