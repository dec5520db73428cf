/* The device memory that a plan holds: counting it, and giving it up. */
#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/devices/host_store.h"
#include "core/plans/damage.h"
#include "core/plans/plan.h"

static uint64_t scratch_bytes(const step *s)
{
    uint64_t bytes = step_leads(s) ? scratch_bytes(s->fused) : 0;
    for (size_t i = 0; i < s->slot_capacity; i++)
        bytes += s->slots[i].scratch.bytes;
    for (int i = 0; i < s->share_count; i++)
        bytes += scratch_bytes(&s->shares[i]);
    return bytes;
}

uint64_t tornado_plan_get_current_device_memory_usage(tornado_plan *plan)
{
    ENTER_OR_RETURN(0, plan_enter(plan, TO_READ, __func__));
    const workspace *w = plan->residents.workspace;
    uint64_t bytes = 0;
    for (int i = 0; i < w->lane_count; i++)
        if (w->lanes[i]->device != host_store())
            bytes += residents_bytes_on(&plan->residents, w->lanes[i]);
    for (const step *s = plan->steps; s < plan->steps + plan->step_count; s++)
        bytes += scratch_bytes(s);
    return bytes;
}

tornado_status plan_leave_devices(tornado_plan *plan)
{
    residents *all = &plan->residents;
    workspace *w = all->workspace;
    for (size_t i = 0; i < all->count; i++)
        TRY(plan_blame_array(plan, all->items[i], coherence_evict(all->items[i], w)));
    for (size_t i = 0; i < plan->step_count; i++)
        step_release_scratch(&plan->steps[i], 0);
    for (int i = 0; i < w->lane_count; i++)
        lane_release(w->lanes[i], &w->lanes[i]->placeholder);
    pool_drain(w);
    return TORNADO_OK;
}

static tornado_status free_device_memory(tornado_plan *plan)
{
    residents_notice_frees(&plan->residents);
    residents_notice_losses(&plan->residents);
    /* The sweep after the next execution then frees the stored copies that have gone back. */
    plan->context.rebound = true;
    return plan_name_losses(plan, plan_leave_devices(plan));
}

tornado_status plan_reset_devices(tornado_plan *plan)
{
    TRY(free_device_memory(plan));
    for (size_t i = 0; i < plan->step_count; i++)
        step_reset(&plan->steps[i]);
    return TORNADO_OK;
}

tornado_status tornado_plan_free_device_memory(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    return free_device_memory(plan);
}

tornado_status tornado_plan_reset_device(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    return plan_reset_devices(plan);
}
