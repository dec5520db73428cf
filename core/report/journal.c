#include "core/report/journal.h"

#include "core/base/error.h"
#include "core/report/print.h"
#include "core/steps/step.h"

tornado_status journal_add(journal *j, activity a)
{
    a.subject = j->subject;
    j->array_moved |= a.kind == ACTIVITY_COPY_IN;
    if (j->prints_steps)
        print_step(&a, j->array);
    if (!j->timed)
        return TORNADO_OK;
    TRY(RESERVE(j->activities, j->capacity, j->count + 1));
    j->activities[j->count++] = a;
    return TORNADO_OK;
}

tornado_status journal_end_graph(journal *j)
{
    uint64_t start_ns = j->graph_start_ns;
    j->graph_start_ns = now_ns();
    j->subject = (subject){.graph = j->subject.graph};
    return journal_add(
        j, (activity){.kind = ACTIVITY_GRAPH, .start_ns = start_ns, .ns = j->graph_start_ns - start_ns});
}

void journal_branch(journal *branch, const journal *j)
{
    journal fresh = *j;
    fresh.activities = branch->activities;
    fresh.capacity = branch->capacity;
    fresh.count = 0;
    *branch = fresh;
}

tornado_status journal_merge(journal *j, const journal *branch)
{
    TRY(RESERVE(j->activities, j->capacity, j->count + branch->count));
    for (size_t i = 0; i < branch->count; i++)
        j->activities[j->count++] = branch->activities[i];
    return TORNADO_OK;
}

tornado_status journal_change_subject(workspace *w, size_t graph, const step *s, const resident *r)
{
    journal *j = w->journal;
    if (j->timed && graph != j->subject.graph) {
        /* Without this wait, one graph's kernels would count as the next one's time. */
        TRY(workspace_wait(w));
        TRY(journal_end_graph(j));
    }
    j->subject = (subject){graph, s, s && r ? arguments_name_of(&step_whole(s)->arguments, r->array) : NULL};
    j->array = r;
    j->array_moved = false;
    return TORNADO_OK;
}

void journal_replace_step(journal *j, const step *gone, const step *heir)
{
    /* One that was only tried has just the latest activities, and a long plan tries many. */
    size_t first = heir->fused == gone ? 0 : j->count;
    while (first > 0 && j->activities[first - 1].subject.step == gone)
        first--;
    for (size_t i = first; i < j->count; i++)
        if (j->activities[i].subject.step == gone)
            j->activities[i].subject = (subject){.graph = gone->graph, .step = heir};
    if (j->subject.step == gone)
        j->subject = (subject){.graph = gone->graph, .step = heir};
}

void journal_release(const journal *j, const lane *l, uint64_t bytes)
{
    if (j->prints_steps)
        print_release(l, bytes);
}

void journal_array_ready(const journal *j)
{
    if (j->prints_steps && j->array && !j->array_moved)
        print_presence(&j->subject, j->array);
}

void journal_launching(journal *j, const char *kernel, const jit_launch *launch)
{
    j->array = NULL;
    j->subject.name = kernel;
    if (j->prints_threads)
        print_threads(&j->subject, launch);
}

tornado_status journal_add_call(journal *j, const step *s, uint64_t start_ns)
{
    j->array = NULL;
    j->subject = (subject){s->graph, s, "sequential"};
    return journal_add(
        j, (activity){
               .kind = ACTIVITY_LAUNCH, .lane = s->lane, .start_ns = start_ns, .ns = now_ns() - start_ns});
}
