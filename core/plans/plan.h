/* A plan: the steps of its graphs, the state of their arrays, and its options. Start reading at execute.c. */
#ifndef TORNADO_CORE_PLANS_PLAN_H
#define TORNADO_CORE_PLANS_PLAN_H

#include <tornado/plan.h>

#include "core/base/claim.h"
#include "core/report/report.h"
#include "core/steps/step.h"

typedef struct plan_transfer {
    resident *resident;
    bool to_host;
    tornado_transfer_mode mode;
    bool consumed;
    char *producer; /* or NULL */
} plan_transfer;

typedef struct plan_graph {
    char *name;
    step *steps, *steps_end; /* within the plan's */
    plan_transfer *transfers;
    size_t transfer_count;
    tornado_device *device; /* for arrays that none of its tasks uses; NULL for the default */
    bool names_outputs;
    bool has_run, is_drawn;
} plan_graph;

/* Consecutive graphs. */
typedef struct selection {
    plan_graph *begin, *end;
} selection;

static inline bool selection_has(selection graphs, const plan_graph *graph)
{
    return graph >= graphs.begin && graph < graphs.end;
}

struct tornado_result {
    tornado_plan *plan; /* the one field that may be read before result_enter */
    tornado_status status;
    selection graphs;
    uint64_t metrics[METRIC_COUNT];
    const char *values; /* each step's, at its value_offset */
    char *log;          /* the profiler's, or NULL; history_record takes it over */
    size_t log_bytes;
};

typedef struct history {
    tornado_result *results, *latest;
    uint64_t count;     /* of executions so far */
    size_t value_bytes; /* of one result */
} history;

/* An asynchronous execution. */
typedef struct background {
    pthread_t thread;
    int generation;      /* the fork_generation that started it; 0 once it is joined */
    first_error failure; /* until the user collects it */
} background;

struct tornado_plan {
    uint64_t id; /* 0 for tornado_run's, which have no history either */
    claim claim;
    first_error error;
    plan_graph *graphs;
    size_t graph_count;
    selection selected;
    step *steps; /* of all the graphs, in order */
    step **by_name;
    size_t step_count;
    residents residents;
    struct mapping *mappings;
    size_t mapping_count, mapping_capacity;
    step_context context;
    reporter reporter;
    tornado_result result; /* of the execution under way */
    history history;
    background background;
    struct chooser *chooser; /* NULL without dynamic reconfiguration */
    struct worker *workers;  /* NULL until a split or concurrent devices need them */
    bool is_concurrent, no_fusion;
    bool has_libraries;       /* some task is in a shared object */
    bool checks, is_checking; /* the option; and whether it applies now, as it doesn't to a rehearsal */
    bool autotunes, has_fixed_tuning; /* never both: the environment's tuning outranks the program */
    char *trace;
    workspace *own_workspace; /* NULL if it is borrowed */
};

static inline step *first_selected(const tornado_plan *plan)
{
    return plan->selected.begin < plan->selected.end ? plan->selected.begin->steps : NULL;
}

static inline step *end_of_selected(const tornado_plan *plan)
{
    return plan->selected.begin < plan->selected.end ? plan->selected.end[-1].steps_end : NULL;
}

/* Whether a selected step, as it is bound, has no compiled kernels. Timing it or warming it up wouldn't pay.
 */
static inline bool plan_is_interpreted(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (step_is_interpreted(s))
            return true;
    return false;
}

/* An option that fails spoils the plan: each later execution gives the first such error. */
static inline tornado_status plan_keep_error(tornado_plan *plan, tornado_status status, const char *where)
{
    return first_error_keep(&plan->error, status, where);
}

/* Has the journal count the array's next transfers for the graph that wrote it, or else for the last that
 * ran. */
static inline tornado_status plan_turn_to_output(const tornado_result *result, const resident *r)
{
    const step *s = r->now.owner;
    size_t graph = s ? s->graph : (size_t)(result->graphs.end - result->plan->graphs) - 1;
    return journal_turn_to(result->plan->residents.workspace, graph, s, r);
}

/* plan.c */

/* With a `shared` workspace, or else one of its own. Errors in the snapshots are kept in the plan. */
tornado_plan *plan_new(const tornado_snapshot *const *snapshots, size_t count, workspace *shared,
                       const char *where);
/* As first_error_raise, for the error that the plan keeps. */
tornado_status plan_raise_error(const tornado_plan *plan);
tornado_status plan_check_graph(const tornado_plan *plan, int index);
/* Gives the part of `by_name` that has this name. */
void plan_steps_named(const tornado_plan *plan, const char *name, step ***begin, step ***end);
/* Likewise, but it is a failure if that is empty. */
tornado_status plan_find_steps(const tornado_plan *plan, const char *name, step ***begin, step ***end);
/* For an entered plan: applies `change` to each step with the name, and keeps a failure in the plan. */
tornado_status plan_change_steps(tornado_plan *plan, const char *name,
                                 tornado_status (*change)(step *s, const void *setting), const void *setting,
                                 const char *where);

/* plan_enter.c */

/* ENTER(plan_enter(...)) starts each public function that takes a plan, which may be NULL. It waits for an
 * asynchronous execution. Until the function returns, no other public function takes the plan. */
visit plan_enter(tornado_plan *plan, intent why, const char *where);
visit result_enter(const tornado_result *result, intent why, const char *where);

/* An execution, from the outside in */

/* execute.c. As tornado_plan_execute, on whichever thread has the plan. */
tornado_status plan_execute_and_record(tornado_plan *plan);
/* Likewise, for a plan with no error, and without trials, the total time, the report or the history. */
tornado_status plan_execute(tornado_plan *plan);
/* plan_run.c. Binds and runs the steps, and calls `prelude` in between, unless it is NULL. The caller commits
 * the residents' marks, or puts them back. */
typedef tornado_status plan_prelude(tornado_plan *plan);
tornado_status plan_run(tornado_plan *plan, plan_prelude *prelude);
/* plan_bind.c. It too changes the marks. A late step is bound again by itself, when its turn comes. */
tornado_status plan_bind(tornado_plan *plan);
tornado_status plan_bind_step(tornado_plan *plan, step *s);
/* scratch.c. Sets `scratch` in each resident, and `is_last_use` in the slots of those, from the bindings of
 * the selected graphs. */
tornado_status plan_find_scratch(tornado_plan *plan);
/* plan_build.c. Once scratch is found: builds the programs that are awaited and needed, unless the context
 * postpones that. */
tornado_status plan_build(tornado_plan *plan);
/* core/parts/budget.c. Once the steps are bound: decides whether the plan streams, and if so, leaves the
 * devices.
 */
tornado_status plan_check_budget(tornado_plan *plan);
/* core/replay/replay_options.c. As replay_begin, unless this execution is of a kind that launches one by one.
 */
void plan_begin_replay(tornado_plan *plan);

/* history.c */

tornado_status history_init(tornado_plan *plan);
void history_destroy(tornado_plan *plan);
/* Makes a copy of plan->result the latest, where later transfers are counted. */
void history_record(tornado_plan *plan);

/* device_memory.c */

/* Gives all device memory back. What only devices have goes to the host store. Lanes must be idle. */
tornado_status plan_leave_devices(tornado_plan *plan);
/* As tornado_plan_reset_device, for an entered plan. */
tornado_status plan_reset_devices(tornado_plan *plan);

/* Options */

/* These give a new plan the settings that the environment has for it. */
tornado_status plan_read_task_devices(tornado_plan *plan);
tornado_status plan_read_memory_limit(tornado_plan *plan);
tornado_status plan_read_replay_environment(tornado_plan *plan);
/* Fails for NULL, and then quotes the failure that gave it. */
tornado_status plan_check_device(const tornado_device *device);
/* For an entered plan with no error. With neither rounds nor time, it only compiles. */
tornado_status plan_warm_up(tornado_plan *plan, int64_t rounds, int64_t milliseconds);

#endif
