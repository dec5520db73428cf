#include "core/replay/script.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/steps/step.h"

static bool has_same_places(const step *s, int count)
{
    for (int i = 0; i < count; i++)
        if (memcmp(&s->script.places[i], &s->slots[i].start, sizeof(place)) != 0)
            return false;
    return true;
}

static bool keep_places(step *s, int count)
{
    script *own = &s->script;
    if (!TRY_TO_RESERVE(own->places, own->place_capacity, count))
        return false;
    for (int i = 0; i < count; i++)
        own->places[i] = s->slots[i].start;
    return true;
}

bool script_begin(step *s, const jit_call *call, const lane *l)
{
    script *own = &s->script;
    const jit_binding *binding = jit_call_binding(call);
    /* A journal is told of each launch by name. */
    if (!binding->has_run || own->call != call || own->program != s->program || l->workspace->journal) {
        own->state = SCRIPT_EMPTY;
        own->call = call;
        own->program = s->program;
        return false;
    }
    if (own->state == SCRIPT_READY && has_same_places(s, binding->slot_count))
        return true;
    if (own->state != SCRIPT_IMPOSSIBLE && keep_places(s, binding->slot_count)) {
        own->state = SCRIPT_WRITING;
        own->launches.count = 0;
    }
    return false;
}

tornado_status script_play(const script *from, lane *l)
{
    for (size_t i = 0; i < from->launches.count; i++)
        TRY(lane_launch(l, from->launches.items[i].kernel, &from->launches.items[i].launch));
    return TORNADO_OK;
}

void script_add(script *to, tornado_pl_kernel *kernel, const tornado_pl_launch *launch)
{
    if (to->state == SCRIPT_WRITING &&
        (to->launches.count == MAX_SCRIPT_LAUNCHES || !launch_list_add(&to->launches, kernel, launch)))
        script_spoil(to);
}

void script_spoil(script *to)
{
    if (to->state == SCRIPT_WRITING)
        to->state = SCRIPT_IMPOSSIBLE;
}

void script_end(script *to, bool succeeded)
{
    if (to->state == SCRIPT_WRITING)
        to->state = succeeded ? SCRIPT_READY : SCRIPT_EMPTY;
}

void script_forget(script *s)
{
    s->state = SCRIPT_EMPTY;
}

void script_free(script *s)
{
    launch_list_free(&s->launches);
    free(s->places);
}
