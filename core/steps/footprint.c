#include "core/steps/footprint.h"

#include "core/base/range.h"

uint64_t footprint_bytes(const jit_binding *binding)
{
    uint64_t bytes = 0;
    for (int i = 0; i < binding->slot_count; i++)
        if (binding->slots[i].array.handle)
            bytes += range_bytes(binding->slots[i].read) + range_bytes(binding->slots[i].written);
    return bytes;
}

uint64_t footprint_written_bytes(const jit_binding *binding)
{
    uint64_t bytes = 0;
    for (int i = 0; i < binding->slot_count; i++)
        bytes += range_bytes(binding->slots[i].written);
    return bytes;
}

int footprint_slot_of(const jit_binding *binding, const void *handle)
{
    int slot = binding->slot_count - 1;
    while (slot >= 0 && binding->slots[slot].array.handle != handle)
        slot--;
    return slot;
}

bool footprint_writes(const jit_binding *binding, const void *handle)
{
    for (int i = 0; i < binding->slot_count; i++)
        if (binding->slots[i].array.handle == handle && !range_is_empty(binding->slots[i].written))
            return true;
    return false;
}

static bool slots_conflict(const jit_slot *a, const jit_slot *b, bool share_buffer)
{
    if (!a->array.handle || a->array.handle != b->array.handle)
        return false;
    /* OpenCL lets no queue use a buffer while another writes any part of it. */
    if (share_buffer)
        return !range_is_empty(a->written) || !range_is_empty(b->written);
    return ranges_overlap(a->written, b->read) || ranges_overlap(a->read, b->written) ||
           ranges_overlap(a->written, b->written);
}

const jit_slot *footprint_conflict(const jit_binding *a, const jit_binding *b, bool share_buffers)
{
    for (int i = 0; i < a->slot_count; i++)
        for (int k = 0; k < b->slot_count; k++)
            if (slots_conflict(&a->slots[i], &b->slots[k], share_buffers))
                return &a->slots[i];
    return NULL;
}
