/* Seeing what a plan does. None of these options changes a result. Each starts as the environment has it when
 * the plan is made, and lasts until it is changed. What they print goes to stdout. */
#ifndef TORNADO_PROFILER_H
#define TORNADO_PROFILER_H

#include <tornado/macros.h>
#include <tornado/plan.h>
#include <tornado/result.h>
#include <tornado/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tornado_profiler_mode {
    TORNADO_PROFILER_OFF,
    TORNADO_PROFILER_SILENT, /* measures device times, for the metrics, the log and the files */
    TORNADO_PROFILER_CONSOLE /* and prints each graph's figures as JSON */
} tornado_profiler_mode;

#define tornado_plan_with_profiler(plan, mode) tornado_plan_with_profiler_(plan, mode, TORNADO_HERE_)
TORNADO_API tornado_status tornado_plan_without_profiler(tornado_plan *plan);

/* Each makes a profiler that is off silent; a null `path` stops the writing. A dump gets each log appended. A
 * trace is a timeline for Perfetto, and is emptied when the process first names it. Plans may share both. */
#define tornado_plan_with_profiler_dump(plan, path)                                                          \
    tornado_plan_with_profiler_dump_(plan, path, TORNADO_HERE_)
#define tornado_plan_with_profiler_trace(plan, path)                                                         \
    tornado_plan_with_profiler_trace_(plan, path, TORNADO_HERE_)

/* A line of JSON for each graph that ran, and one for each later transfer to the host. It is empty if the
 * profiler was off, and NULL for a null result. Valid as long as the result, or until a transfer. */
TORNADO_API const char *tornado_result_profile_log(const tornado_result *result);
/* Prints the log. */
TORNADO_API tornado_status tornado_result_dump_profiles(const tornado_result *result);
/* Empties the logs of all of the plan's results. Their metrics stay. */
TORNADO_API tornado_status tornado_plan_clear_profiles(tornado_plan *plan);

/* Each generated source that the plan uses, once, before the driver compiles it. */
TORNADO_API tornado_status tornado_plan_with_print_kernel(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_print_kernel(tornado_plan *plan);

/* The device and the work-items of each launch. */
TORNADO_API tornado_status tornado_plan_with_thread_info(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_thread_info(tornado_plan *plan);

/* Each allocation, transfer and launch, as it is queued. */
TORNADO_API tornado_status tornado_plan_with_print_bytecodes(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_print_bytecodes(tornado_plan *plan);

/* Runs each task sequentially as well, on copies. An execution then fails with TORNADO_ERROR_CHECK if a
 * device's result differs by more than rounding allows, or a TORNADO_INDEPENDENT is false. It is slow. */
TORNADO_API tornado_status tornado_plan_with_check(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_check(tornado_plan *plan);

/* Writes a picture of the plan's tasks, transfers and devices, for Graphviz's `dot`. It first compiles the
 * selected graphs, as tornado_plan_with_pre_compilation does. The plan doesn't keep a failure. */
TORNADO_API tornado_status tornado_plan_write_graphviz(tornado_plan *plan, const char *path);

/* Behind the macros */

TORNADO_API tornado_status tornado_plan_with_profiler_(tornado_plan *plan, tornado_profiler_mode mode,
                                                       const char *where);
TORNADO_API tornado_status tornado_plan_with_profiler_dump_(tornado_plan *plan, const char *path,
                                                            const char *where);
TORNADO_API tornado_status tornado_plan_with_profiler_trace_(tornado_plan *plan, const char *path,
                                                             const char *where);

#ifdef __cplusplus
}
#endif

#endif
