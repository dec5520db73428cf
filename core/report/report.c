#include "core/report/report.h"

#include <stdio.h>

#include "core/base/error.h"
#include "core/plans/plan.h"
#include "core/report/print.h"

void report_begin(tornado_plan *plan, occasion why)
{
    reporter *r = &plan->reporter;
    if (r->mode == TORNADO_PROFILER_OFF && !r->prints_steps && !r->prints_threads)
        return;
    if (r->prints_steps) {
        flockfile(stdout);
        fputs(why == FOR_EXECUTION ? "bc: BEGIN" : "bc: BEGIN on demand", stdout);
        for (const plan_graph *g = plan->selected.begin; why == FOR_EXECUTION && g < plan->selected.end; g++)
            printf(" %s", g->name);
        print_text("\n");
        funlockfile(stdout);
    }
    r->journal = (journal){
        .timed = r->mode != TORNADO_PROFILER_OFF,
        .prints_steps = r->prints_steps,
        .prints_threads = r->prints_threads,
        .subject.graph = plan->selected.begin - plan->graphs,
        .graph_start_ns = now_ns(),
        .activities = r->journal.activities,
        .capacity = r->journal.capacity,
    };
    plan->residents.workspace->journal = &r->journal;
}

static void warn_on_failure(reporter *r, tornado_status status)
{
    if (status != TORNADO_OK && !r->has_warned)
        fprintf(stderr, "tornado: the profile is incomplete: %s\n", tornado_error());
    r->has_warned |= status != TORNADO_OK;
}

static void report_times(tornado_result *result, occasion why)
{
    reporter *r = &result->plan->reporter;
    saved_message of_work;
    message_save(&of_work);
    warn_on_failure(r, journal_end_graph(&r->journal));
    warn_on_failure(r, profile_report(result, why));
    if (r->trace_path)
        warn_on_failure(r, timeline_report(result->plan));
    message_restore(&of_work);
}

static void report_picture(tornado_plan *plan)
{
    saved_message of_work;
    message_save(&of_work);
    if (picture_report(plan) != TORNADO_OK)
        fprintf(stderr, "tornado: the plan's picture is missing: %s\n", tornado_error());
    message_restore(&of_work);
}

void report_end(tornado_result *result, occasion why)
{
    if (result->plan->reporter.picture_path && why == FOR_EXECUTION)
        report_picture(result->plan);
    workspace *w = result->plan->residents.workspace;
    const journal *j = w->journal;
    if (!j)
        return;
    w->journal = NULL;
    if (j->prints_steps)
        print_text("bc: END\n");
    if (j->timed && result->plan->graph_count > 0)
        report_times(result, why);
}
