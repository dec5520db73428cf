#include "core/steps/traffic.h"

#include <stdio.h>

#include "core/arrays/pinning.h"

static traffic traffic_of_slot(const step *s, const jit_slot *slot)
{
    const resident *r = slot->array.handle;
    traffic t = {0};
    if (!r || r->scratch)
        return t;
    bool stays = r->held || r->now.take_first || r->now.on_demand || r->now.had_newer;
    if ((r->now.take_every || !stays) && step_includes(s, r->now.first_step))
        t.up = range_bytes(slot->read) ?: slot->overwritten ? 0 : range_bytes(slot->written);
    if ((r->now.returns || !r->now.on_demand) && step_includes(s, r->now.owner))
        t.down = range_bytes(slot->written);
    return t;
}

static traffic plus(traffic a, traffic b)
{
    return (traffic){a.up + b.up, a.down + b.down};
}

traffic traffic_of_part(const step *s, const jit_binding *part)
{
    traffic sum = {0};
    for (int i = 0; i < part->slot_count; i++)
        sum = plus(sum, traffic_of_slot(s, &part->slots[i]));
    return sum;
}

traffic traffic_of(const step *s)
{
    if (!s->members)
        return traffic_of_part(s, s->binding);
    traffic sum = {0};
    for (int i = 0; i < s->member_count; i++)
        sum = plus(sum, traffic_of(&s->members[i]));
    return sum;
}

void traffic_pin_arrays(const step *s, const step_context *context)
{
    tornado_device *device = s->lane->device;
    for (int i = 0; s->shared && i < s->share_count && !device->plugin.host_pin; i++)
        device = s->shares[i].lane->device;
    for (int i = 0; i < s->binding->slot_count && device->plugin.host_pin; i++) {
        const resident *r = s->binding->slots[i].array.handle;
        traffic t = traffic_of_slot(s, &s->binding->slots[i]);
        const char *outcome = r ? pinning_note_copy(r->array, device, t.up + t.down) : NULL;
        if (outcome && context->explain)
            fprintf(stderr, "tornado: %s: the array of '%s' (%zu bytes) %s\n", s->node->name,
                    arguments_name_of(&s->arguments, r->array) ?: "a pointer", r->array->bytes, outcome);
    }
}
