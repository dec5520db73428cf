#include "core/error.h"
#include "core/step.h"

tornado_status errands_run(const errands *all, bool to_host, const step *s, lane *l)
{
    for (const errand *e = all->items; e < all->items + all->count; e++) {
        if (e->to_host != to_host)
            continue;
        char *on_host = e->resident->array->start + e->range.begin;
        place on_device = place_at(e->start, e->range.begin);
        uint64_t bytes = range_bytes(e->range);
        TRY(journal_turn_to(l->workspace, s->graph, s, e->resident));
        tornado_status status =
            to_host ? lane_download(l, on_host, on_device, bytes) : lane_upload(l, on_device, on_host, bytes);
        if (status != TORNADO_OK)
            return step_blame_array(s, e->resident, status);
    }
    return journal_turn_to(l->workspace, s->graph, s, NULL);
}
