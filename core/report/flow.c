#include "core/report/flow.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"

static tornado_status find_array(flow *f, const array *a, size_t *found)
{
    for (*found = 0; *found < f->array_count; ++*found)
        if (f->arrays[*found].array == a)
            return TORNADO_OK;
    TRY(RESERVE(f->arrays, f->array_capacity, f->array_count + 1));
    const resident *r = residents_find(&f->plan->residents, a);
    f->arrays[f->array_count++] = (flow_array){.array = a, .is_scratch = r && r->scratch};
    return TORNADO_OK;
}

static void name_array(flow *f, flow_array *named, const char *name)
{
    for (size_t i = 0; i < f->array_count && name; i++)
        named->namesakes += f->arrays[i].name && strcmp(f->arrays[i].name, name) == 0;
    named->name = name;
}

static tornado_status add_use(flow *f, const step *s, const array *a, jit_range read, jit_range written)
{
    size_t number, at = f->first_uses[s - f->plan->steps];
    TRY(find_array(f, a, &number));
    if (!f->arrays[number].name)
        name_array(f, &f->arrays[number], arguments_name_of(&s->arguments, a));
    while (at < f->use_count && f->uses[at].array != number)
        at++;
    TRY(RESERVE(f->uses, f->use_capacity, at + 1));
    f->use_count += at == f->use_count;
    flow_use *use = &f->uses[at];
    *use = (flow_use){number, range_hull(use->read, read), range_hull(use->written, written)};
    return TORNADO_OK;
}

static tornado_status add_uses(flow *f, const step *s)
{
    for (int i = 0; s->binding && i < s->binding->slot_count; i++) {
        const jit_slot *slot = &s->binding->slots[i];
        const resident *r = slot->array.handle;
        if (r)
            TRY(add_use(f, s, r->array, slot->read, slot->written));
    }
    for (size_t i = 0; !s->binding && i < s->arguments.pointee_count; i++) {
        const array *a = s->arguments.pointees[i].array;
        if (a)
            TRY(add_use(f, s, a, (jit_range){0, a->bytes}, (jit_range){0, a->bytes}));
    }
    f->first_uses[s - f->plan->steps + 1] = f->use_count;
    return TORNADO_OK;
}

static tornado_status add_transfer(flow *f, const plan_transfer *t)
{
    size_t number;
    TRY(find_array(f, t->resident->array, &number));
    *(t->to_host ? &f->arrays[number].to_host : &f->arrays[number].to_device) = t;
    return TORNADO_OK;
}

static tornado_status add_edge(flow *f, flow_edge edge)
{
    TRY(RESERVE(f->edges, f->edge_capacity, f->edge_count + 1));
    f->edges[f->edge_count++] = edge;
    return TORNADO_OK;
}

/* For each step, a bit for each of those that edges lead from, directly or not. */
typedef struct ancestry {
    uint64_t *bits;
    size_t words;
} ancestry;

static bool descends(const ancestry *a, size_t later, size_t earlier)
{
    return a->bits[later * a->words + earlier / 64] >> earlier % 64 & 1;
}

static tornado_status join(flow *f, const ancestry *a, flow_edge edge)
{
    size_t earlier = edge.from - f->plan->steps, later = edge.to - f->plan->steps;
    for (size_t i = 0; i < a->words; i++)
        a->bits[later * a->words + i] |= a->bits[earlier * a->words + i];
    a->bits[later * a->words + earlier / 64] |= UINT64_C(1) << earlier % 64;
    return add_edge(f, edge);
}

/* Only the first task that needs an array on a device gets an edge for that. */
static tornado_status follow_use(flow *f, const ancestry *a, const step *s, const flow_use *use)
{
    flow_array *used = &f->arrays[use->array];
    uint64_t own_lane = MARK_VALID(s->lane ? s->lane->index : 0);
    bool is_taken_whole = used->to_device && used->to_device->mode == TORNADO_FIRST_EXECUTION && !used->lanes;
    if (!(used->lanes & own_lane) && used->last_writer && ranges_overlap(used->written, use->read))
        TRY(join(f, a, (flow_edge){FLOW_MOVE, used->last_writer, s, use->array}));
    if (is_taken_whole || (!(used->lanes & own_lane) && !range_includes(used->written, use->read)))
        TRY(add_edge(f, (flow_edge){FLOW_FROM_HOST, NULL, s, use->array}));
    used->lanes |= own_lane;
    if (!range_is_empty(use->written)) {
        used->last_writer = s;
        used->written = range_hull(used->written, use->written);
        used->lanes = own_lane;
    }
    return TORNADO_OK;
}

static bool find_dependence(const flow *f, size_t earlier, size_t later, flow_edge *edge)
{
    *edge = (flow_edge){FLOW_ORDER, &f->plan->steps[earlier], &f->plan->steps[later], f->array_count};
    for (const flow_use *a = f->uses + f->first_uses[earlier]; a < f->uses + f->first_uses[earlier + 1]; a++)
        for (const flow_use *b = f->uses + f->first_uses[later]; b < f->uses + f->first_uses[later + 1];
             b++) {
            if (a->array != b->array)
                continue;
            if (ranges_overlap(a->written, b->read)) {
                *edge = (flow_edge){FLOW_DATA, edge->from, edge->to, a->array};
                return true;
            }
            if (ranges_overlap(a->written, b->written) || ranges_overlap(a->read, b->written))
                edge->array = a->array;
        }
    return edge->array < f->array_count;
}

static tornado_status add_edges(flow *f, const ancestry *a)
{
    for (size_t later = 0; later < f->plan->step_count; later++) {
        for (size_t i = f->first_uses[later]; i < f->first_uses[later + 1]; i++)
            TRY(follow_use(f, a, &f->plan->steps[later], &f->uses[i]));
        flow_edge edge;
        for (size_t earlier = later; earlier-- > 0;)
            if (!descends(a, later, earlier) && find_dependence(f, earlier, later, &edge))
                TRY(join(f, a, edge));
    }
    for (size_t i = 0; i < f->array_count; i++)
        if (f->arrays[i].last_writer && !f->arrays[i].is_scratch)
            TRY(add_edge(f, (flow_edge){FLOW_TO_HOST, f->arrays[i].last_writer, NULL, i}));
    return TORNADO_OK;
}

tornado_status flow_trace(flow *f, const tornado_plan *plan)
{
    f->plan = plan;
    f->first_uses = calloc(plan->step_count + 1, sizeof *f->first_uses);
    if (!f->first_uses)
        return fail_out_of_memory();
    for (size_t i = 0; i < plan->step_count; i++)
        TRY(add_uses(f, &plan->steps[i]));
    for (const plan_graph *graph = plan->graphs; graph < plan->graphs + plan->graph_count; graph++)
        for (size_t i = 0; i < graph->transfer_count; i++)
            TRY(add_transfer(f, &graph->transfers[i]));

    ancestry a = {.words = plan->step_count / 64 + 1};
    a.bits = calloc(plan->step_count + 1, a.words * sizeof *a.bits);
    tornado_status status = a.bits ? add_edges(f, &a) : fail_out_of_memory();
    free(a.bits);
    return status;
}

void flow_destroy(flow *f)
{
    free(f->arrays);
    free(f->uses);
    free(f->first_uses);
    free(f->edges);
}
