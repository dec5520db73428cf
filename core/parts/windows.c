#include "core/parts/windows.h"

#include "core/base/range.h"
#include "core/base/util.h"

static jit_range reach(const jit_slot *slot)
{
    if (!slot->array.handle || slot->guarded)
        return (jit_range){0, slot->array.bytes};
    jit_range touched = range_hull(slot->read, slot->written);

    return range_is_empty(touched) ? (jit_range){0} : touched;
}

static bool overlap(const jit_slot *slots, const window *windows, int a, int b)
{
    return slots[a].array.handle && slots[a].array.handle == slots[b].array.handle &&
           ranges_overlap(windows[a].range, windows[b].range);
}

/* Returns whether any window grew. */
static bool merge(const jit_binding *binding, window *windows)
{
    bool grew = false;
    for (int a = 0; a < binding->slot_count; a++)
        for (int b = 0; b < binding->slot_count; b++) {
            if (!overlap(binding->slots, windows, a, b))
                continue;
            uint64_t before = range_bytes(windows[a].range);
            windows[a].range = range_hull(windows[a].range, windows[b].range);
            grew |= range_bytes(windows[a].range) != before;
        }
    return grew;
}

/* The room that it takes doesn't depend on where the window starts, so like batches need like buffers. */
static void place_window(const jit_binding *binding, window *windows, int i, uint64_t *used)
{
    window *w = &windows[i];
    for (int other = 0; other < binding->slot_count; other++)
        if (windows[other].offset != UINT64_MAX && overlap(binding->slots, windows, i, other)) {
            w->offset = windows[other].offset;
            return;
        }
    uint64_t bytes = range_bytes(w->range);
    w->offset =
        bytes ? *used + ((uintptr_t)binding->slots[i].array.start + w->range.begin) % JIT_ALIGNMENT : 0;
    if (bytes && __builtin_add_overflow(*used, round_up(bytes, JIT_ALIGNMENT) + JIT_ALIGNMENT, used))
        *used = UINT64_MAX;
}

uint64_t windows_lay_out(const jit_binding *binding, window *windows)
{
    for (int i = 0; i < binding->slot_count; i++)
        windows[i] = (window){reach(&binding->slots[i]), UINT64_MAX};
    while (merge(binding, windows))
        continue;
    /* What all batches share comes first, so that it stays in its place. */
    uint64_t used = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < binding->slot_count; i++)
            if (binding->slots[i].shared == (pass == 0))
                place_window(binding, windows, i, &used);
    return used ?: JIT_ALIGNMENT;
}
