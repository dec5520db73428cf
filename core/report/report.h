/* A plan's reporting options. options.c takes them; report.c keeps a journal while the plan works, and hands
 * it to profile.c and timeline.c. */
#ifndef TORNADO_CORE_REPORT_REPORT_H
#define TORNADO_CORE_REPORT_REPORT_H

#include <tornado/profiler.h>

#include "core/report/journal.h"

/* Starts zeroed. */
typedef struct reporter {
    tornado_profiler_mode mode;
    bool prints_steps, prints_threads;
    char *dump_path, *trace_path;           /* NULL for none */
    char *picture_path;                     /* likewise */
    uint64_t named_rows[WORKSPACE_NUMBERS]; /* by workspace and lane, those that the trace has a name for */
    bool has_warned;
    journal journal;
} reporter;

/* For a new plan. */
tornado_status report_read_environment(tornado_plan *plan);
void report_destroy(tornado_plan *plan);

typedef enum occasion {
    FOR_EXECUTION, /* of the selected graphs */
    FOR_REQUEST,   /* a transfer between executions */
} occasion;

/* These stand around the work, whether it fails or not, and the end adds to `result`. A report that can't be
 * made gets a warning, as it must not fail the work. */
void report_begin(tornado_plan *plan, occasion why);
void report_end(tornado_result *result, occasion why);

/* Adds the journal's figures to the result's metrics and log, to the dump, and on the console. */
tornado_status profile_report(tornado_result *result, occasion why);
tornado_status timeline_report(tornado_plan *plan);
/* Appends the plan's picture, if a selected graph has run for the first time. */
tornado_status picture_report(tornado_plan *plan);

#endif
