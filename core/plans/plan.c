/* Makes and frees plans, and finds their steps by name. */
#include "core/plans/plan.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/foreign/stand_in.h"
#include "core/parts/split.h"
#include "core/plans/concurrency.h"
#include "core/plans/workers.h"
#include "core/trials/autotune.h"
#include "core/trials/choice.h"

static atomic_uint_least64_t plans_made;

static int compare_steps(const void *left, const void *right)
{
    const step *a = *(step *const *)left, *b = *(step *const *)right;
    return strcmp(a->node->name, b->node->name) ?: ORDER(a, b);
}

static tornado_status add_graph(tornado_plan *plan, const tornado_snapshot *snapshot)
{
    size_t index = plan->graph_count++;
    plan_graph *graph = &plan->graphs[index];
    graph->steps = graph->steps_end = plan->steps + plan->step_count;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        plan->has_libraries |= snapshot->nodes[i]->task && snapshot->nodes[i]->task->library;
        plan->by_name[plan->step_count++] = graph->steps_end;
        TRY(step_init(graph->steps_end++, snapshot->nodes[i], index));
    }

    graph->transfers = calloc(snapshot->transfer_count + 1, sizeof *graph->transfers);
    graph->name = strdup(snapshot->name ? snapshot->name : "");
    if (!graph->transfers || !graph->name)
        return fail_out_of_memory();
    for (size_t i = 0; i < snapshot->transfer_count; i++) {
        const transfer *t = &snapshot->transfers[i];
        resident *r;
        TRY(residents_get(&plan->residents, t->array, &r));
        r->users++;
        r->named = true;
        graph->names_outputs |= t->to_host;
        char *producer = t->producer ? strdup(t->producer) : NULL;
        if (t->producer && !producer)
            return fail_out_of_memory();
        graph->transfers[graph->transfer_count++] =
            (plan_transfer){r, t->to_host, t->mode, t->consumed, producer};
    }
    return TORNADO_OK;
}

static tornado_status populate(tornado_plan *plan, const tornado_snapshot *const *snapshots, size_t count,
                               const char *where)
{
    size_t step_count = 0;
    for (size_t i = 0; i < count; i++)
        step_count += snapshots[i] ? snapshots[i]->node_count : 0;
    plan->graphs = calloc(count + 1, sizeof *plan->graphs);
    plan->steps = calloc(step_count + 1, sizeof *plan->steps);
    plan->by_name = calloc(step_count + 1, sizeof *plan->by_name);
    if (!plan->graphs || !plan->steps || !plan->by_name || !plan->residents.workspace)
        return fail_out_of_memory();

    for (size_t i = 0; i < count; i++) {
        if (snapshots[i])
            plan_keep_error(plan, first_error_raise(&snapshots[i]->error), NULL);
        else
            plan_keep_error(plan, fail(TORNADO_ERROR_ARGUMENT, "snapshot %zu of the list is null", i + 1),
                            where);
        TRY(add_graph(plan, snapshots[i] ? snapshots[i] : &(tornado_snapshot){0}));
    }
    qsort(plan->by_name, plan->step_count, sizeof *plan->by_name, compare_steps);
    plan_keep_error(plan, report_read_environment(plan), NULL);
    plan_keep_error(plan, plan_read_memory_limit(plan), NULL);
    plan_keep_error(plan, plan_read_task_devices(plan), NULL);
    plan_keep_error(plan, stand_ins_read_environment(plan), NULL);
    plan_keep_error(plan, autotune_read_environment(plan), NULL);
    return tornado_plan_with_all_graphs(plan);
}

tornado_plan *plan_new(const tornado_snapshot *const *snapshots, size_t count, workspace *shared,
                       const char *where)
{
    tornado_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        fail_out_of_memory();
        return NULL;
    }
    plan->own_workspace = shared ? NULL : calloc(1, sizeof(workspace));
    plan->residents.workspace = shared ? shared : plan->own_workspace;
    plan->residents.tenant = &plan->claim;
    plan->context.residents = &plan->residents;
    if (populate(plan, snapshots, count, where) == TORNADO_OK)
        return plan;
    tornado_plan_free(plan);
    return NULL;
}

tornado_plan *tornado_plan_new_(const tornado_snapshot *const *snapshots, size_t count, const char *where)
{
    /* A null list fails as one of a null snapshot does. */
    tornado_plan *plan = snapshots ? plan_new(snapshots, count, NULL, where)
                                   : plan_new((const tornado_snapshot *[]){NULL}, count > 0, NULL, where);
    if (plan && history_init(plan) == TORNADO_OK) {
        plan->id = ++plans_made;
        plan_keep_error(plan, concurrency_read_environment(plan), NULL);
        plan_keep_error(plan, plan_read_replay_environment(plan), NULL);
        return plan;
    }
    tornado_plan_free(plan);
    return NULL;
}

uint64_t tornado_plan_get_id(const tornado_plan *plan)
{
    return plan ? plan->id : 0;
}

uint64_t tornado_get_total_plans(void)
{
    return plans_made;
}

static void destroy_graph(plan_graph *graph)
{
    for (size_t i = 0; i < graph->transfer_count; i++)
        free(graph->transfers[i].producer);
    free(graph->transfers);
    free(graph->name);
}

void tornado_plan_free(tornado_plan *plan)
{
    if (!plan || !plan_enter(plan, TO_USE, __func__).claim)
        return;
    if (plan->own_workspace) {
        plan->own_workspace->closing = true;
        replay_clear(&plan->own_workspace->replayer);
    }
    choice_end(plan);
    workers_destroy(plan);
    for (size_t i = 0; i < plan->step_count; i++) {
        split_end(&plan->steps[i]);
        step_destroy(&plan->steps[i]);
    }
    residents_destroy(&plan->residents);
    if (plan->own_workspace)
        workspace_destroy(plan->own_workspace);
    for (size_t i = 0; i < plan->graph_count; i++)
        destroy_graph(&plan->graphs[i]);
    for (compiler_flags *flags = plan->context.flags, *next; flags; flags = next) {
        next = flags->next;
        free(flags);
    }
    stand_ins_free(plan->context.stand_ins);
    free(plan->mappings);
    history_destroy(plan);
    free(plan->background.failure.message);
    free(plan->trace);
    report_destroy(plan);
    free(plan->own_workspace);
    free(plan->graphs);
    free(plan->steps);
    free(plan->by_name);
    free(plan->error.message);
    claim_destroy(&plan->claim);
    free(plan);
}

tornado_status plan_raise_error(const tornado_plan *plan)
{
    return first_error_raise(&plan->error) ?: claim_raise_refusal(&plan->claim);
}

tornado_status plan_check_graph(const tornado_plan *plan, int index)
{
    if (index >= 0 && (size_t)index < plan->graph_count)
        return TORNADO_OK;
    return fail(TORNADO_ERROR_ARGUMENT, "there is no graph %d: the plan has %zu, numbered from 0", index,
                plan->graph_count);
}

void plan_steps_named(const tornado_plan *plan, const char *name, step ***begin, step ***end)
{
    *begin = plan->by_name;
    for (size_t left = plan->step_count; left > 0;) {
        size_t half = left / 2;
        bool before = strcmp((*begin)[half]->node->name, name) < 0;
        *begin += before ? half + 1 : 0;
        left = before ? left - half - 1 : half;
    }
    *end = *begin;
    while (*end < plan->by_name + plan->step_count && strcmp((**end)->node->name, name) == 0)
        ++*end;
}

tornado_status plan_find_steps(const tornado_plan *plan, const char *name, step ***begin, step ***end)
{
    *begin = *end = plan->by_name;
    if (!name)
        return fail_null("task's name", NULL);
    plan_steps_named(plan, name, begin, end);
    if (*begin < *end)
        return TORNADO_OK;
    if (plan->step_count == 0)
        return fail(TORNADO_ERROR_ARGUMENT, "there is no task \"%s\": the plan has none", name);
    return fail(TORNADO_ERROR_ARGUMENT, "there is no task \"%s\"; names are \"graph.task\", such as \"%s\"",
                name, plan->steps[0].node->name);
}

tornado_status plan_change_steps(tornado_plan *plan, const char *name,
                                 tornado_status (*change)(step *s, const void *setting), const void *setting,
                                 const char *where)
{
    step **s, **end;
    tornado_status status = plan_find_steps(plan, name, &s, &end);
    for (; status == TORNADO_OK && s < end; s++) {
        status = change(*s, setting);
        plan->context.rebound |= (*s)->arguments.arrays_changed;
        if (status != TORNADO_OK)
            fail_within(status, "%s", name);
    }
    return plan_keep_error(plan, status, where);
}
