/* Content belongs to the plan and the array, so consuming moves nothing: it only requires a producer. A
 * mapping is a copy within a device, which uses its arrays as a task would. */
#include "core/plans/links.h"

#include <string.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/plans/damage.h"

static bool runs_before(const tornado_plan *plan, const plan_graph *earlier, const plan_graph *selected)
{
    return selection_has(plan->selected, earlier) && earlier < selected;
}

static bool supplies(const plan_graph *graph, const resident *r)
{
    for (size_t i = 0; i < graph->transfer_count; i++)
        if (graph->transfers[i].resident == r && !graph->transfers[i].consumed)
            return true;
    for (const step *s = graph->steps; s < graph->steps_end; s++)
        if (arguments_name_of(&s->arguments, r->array))
            return true;
    return false;
}

static tornado_status check_producer(const tornado_plan *plan, const plan_graph *consumer,
                                     const plan_transfer *t)
{
    for (const plan_graph *graph = plan->graphs; graph < plan->graphs + plan->graph_count; graph++)
        if ((graph->has_run || runs_before(plan, graph, consumer)) &&
            (!t->producer || strcmp(t->producer, graph->name) == 0) && supplies(graph, t->resident))
            return TORNADO_OK;
    for (size_t i = 0; i < plan->mapping_count; i++)
        if (plan->mappings[i].to == t->resident && plan->mappings[i].to_graph == consumer)
            return TORNADO_OK;
    if (t->producer)
        return fail(TORNADO_ERROR_NO_DATA,
                    "\"%s\" consumes it from \"%s\", but no graph of that name has run with it in this plan",
                    consumer->name, t->producer);
    return fail(TORNADO_ERROR_NO_DATA, "\"%s\" consumes it, but no graph has run with it in this plan",
                consumer->name);
}

bool mapping_is_due(const tornado_plan *plan, const mapping *m, const plan_graph *graph)
{
    return m->to_graph == graph && (m->outdated || runs_before(plan, m->from_graph, graph));
}

static tornado_status check_source(const tornado_plan *plan, const mapping *m)
{
    const char *to = m->to_graph->name, *from = m->from_graph->name;
    if (m->to->gone || m->from->gone)
        return fail(TORNADO_ERROR_ARRAY, "an array of the mapping from \"%s\" to \"%s\" was freed", from, to);
    if (!m->from_graph->has_run && !runs_before(plan, m->from_graph, m->to_graph))
        return fail(TORNADO_ERROR_NO_DATA, "\"%s\" maps a region from \"%s\", which hasn't run", to, from);
    return TORNADO_OK;
}

tornado_status links_check(const tornado_plan *plan)
{
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        for (size_t i = 0; i < graph->transfer_count && !graph->has_run; i++) {
            const plan_transfer *t = &graph->transfers[i];
            if (t->consumed)
                TRY(plan_blame_array(plan, t->resident, check_producer(plan, graph, t)));
        }
        for (size_t i = 0; i < plan->mapping_count; i++)
            if (mapping_is_due(plan, &plan->mappings[i], graph))
                TRY(check_source(plan, &plan->mappings[i]));
    }
    return TORNADO_OK;
}

void links_announce(tornado_plan *plan)
{
    for (size_t i = 0; i < plan->mapping_count; i++) {
        const mapping *m = &plan->mappings[i];
        if (!selection_has(plan->selected, m->to_graph) || !mapping_is_due(plan, m, m->to_graph))
            continue;
        m->to->now.on_demand = true;
        m->to->now.to_be_written = (jit_range){0, m->to->array->bytes};
    }
}

tornado_status mapping_copy(const mapping *m, lane *l)
{
    place to, from;
    TRY(coherence_provide(m->from, l, &(jit_slot){.read = m->from_range}, &from));
    TRY(coherence_provide(m->to, l, &(jit_slot){.written = m->to_range, .overwritten = true}, &to));
    TRY(coherence_claim(m->to, l, m->to_range));
    return lane_copy(l, place_at(to, m->to_range.begin), place_at(from, m->from_range.begin),
                     range_bytes(m->to_range));
}

void links_commit(tornado_plan *plan)
{
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        graph->has_run = true;
        for (size_t i = 0; i < plan->mapping_count; i++) {
            mapping *m = &plan->mappings[i];
            m->outdated = m->from_graph == graph || (m->outdated && m->to_graph != graph);
        }
    }
}

/* Setting up a mapping */

static tornado_status find_region(tornado_plan *plan, const elements *region, const char *role, resident **r,
                                  jit_range *range)
{
    array *a;
    tornado_status status = array_find_range(region, &a, &range->begin, &range->end);
    if (status != TORNADO_OK)
        return fail_within(status, "the %s", role);
    status = residents_get(&plan->residents, a, r);
    array_release(a);
    return status;
}

/* It replaces the one with the same destination. */
static tornado_status add_mapping(tornado_plan *plan, const mapping *m)
{
    TRY(RESERVE(plan->mappings, plan->mapping_capacity, plan->mapping_count + 1));
    mapping *slot = plan->mappings, *end = slot + plan->mapping_count;
    while (slot < end && (slot->to != m->to || slot->to_graph != m->to_graph))
        slot++;
    if (slot < end) {
        slot->to->users--;
        slot->from->users--;
    } else {
        plan->mapping_count++;
    }
    *slot = *m;
    m->to->mapped = m->from->mapped = true;
    m->to->users++;
    m->from->users++;
    plan->context.rebound = true;
    return TORNADO_OK;
}

static tornado_status map(tornado_plan *plan, elements to, elements from, int from_graph, int to_graph)
{
    TRY(plan_check_graph(plan, from_graph));
    TRY(plan_check_graph(plan, to_graph));
    if (to.element_bytes != from.element_bytes)
        return fail(TORNADO_ERROR_ARGUMENT,
                    "the destination has elements of %zu bytes, and the source of %zu", to.element_bytes,
                    from.element_bytes);
    mapping m = {
        .to_graph = plan->graphs + to_graph, .from_graph = plan->graphs + from_graph, .outdated = true};
    TRY(find_region(plan, &to, "destination", &m.to, &m.to_range));
    from.count = range_bytes(m.to_range) / to.element_bytes;
    TRY(find_region(plan, &from, "source", &m.from, &m.from_range));
    if (m.to == m.from || from_graph == to_graph)
        return fail(TORNADO_ERROR_ARGUMENT, "a mapping needs two different arrays, and two different graphs");
    return add_mapping(plan, &m);
}

tornado_status tornado_plan_map_(tornado_plan *plan, const void *to, size_t to_element_bytes,
                                 const void *from, size_t from_element_bytes, size_t first, int from_graph,
                                 int to_graph, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    tornado_status status = map(plan, (elements){to, to_element_bytes, 0, TORNADO_TO_END},
                                (elements){from, from_element_bytes, first, 0}, from_graph, to_graph);
    return plan_keep_error(plan, status, where);
}
