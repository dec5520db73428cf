/* The reporting options, from the program and from the environment. */
#include <stdlib.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/plans/check.h"
#include "core/plans/plan.h"
#include "core/report/files.h"

tornado_status tornado_plan_with_profiler_(tornado_plan *plan, tornado_profiler_mode mode, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    if ((unsigned)mode > TORNADO_PROFILER_CONSOLE)
        return plan_keep_error(plan, fail(TORNADO_ERROR_ARGUMENT, "%d is no profiler mode", (int)mode),
                               where);
    plan->reporter.mode = mode;
    return TORNADO_OK;
}

tornado_status tornado_plan_without_profiler(tornado_plan *plan)
{
    return tornado_plan_with_profiler_(plan, TORNADO_PROFILER_OFF, __func__);
}

static tornado_status set_file(tornado_plan *plan, char **kept, const char *path,
                               tornado_status (*prepare)(const char *path, char **absolute),
                               const char *where)
{
    char *absolute = NULL;
    if (path)
        TRY(plan_keep_error(plan, prepare(path, &absolute), where));
    free(*kept);
    *kept = absolute;
    if (path && plan->reporter.mode == TORNADO_PROFILER_OFF)
        plan->reporter.mode = TORNADO_PROFILER_SILENT;
    return TORNADO_OK;
}

static tornado_status check_apart(tornado_plan *plan, const char *trace, const char *dump, const char *where)
{
    return plan_keep_error(plan, trace_file_check_apart(trace, dump, "the profiler's dump"), where);
}

tornado_status tornado_plan_with_profiler_dump_(tornado_plan *plan, const char *path, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    TRY(check_apart(plan, plan->reporter.trace_path, path, where));
    return set_file(plan, &plan->reporter.dump_path, path, dump_file_prepare, where);
}

tornado_status tornado_plan_with_profiler_trace_(tornado_plan *plan, const char *path, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    TRY(check_apart(plan, path, plan->reporter.dump_path, where));
    memset(plan->reporter.named_rows, 0, sizeof plan->reporter.named_rows);
    return set_file(plan, &plan->reporter.trace_path, path, trace_file_prepare, where);
}

tornado_status tornado_plan_with_print_kernel(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->context.kernel_printer.on = true;
    /* Binding is what prints. */
    for (size_t i = 0; i < plan->step_count; i++)
        plan->steps[i].arguments.values_changed = true;
    return TORNADO_OK;
}

tornado_status tornado_plan_without_print_kernel(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->context.kernel_printer.on = false;
    plan->context.kernel_printer.count = 0;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_thread_info(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->reporter.prints_threads = true;
    return TORNADO_OK;
}

tornado_status tornado_plan_without_thread_info(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->reporter.prints_threads = false;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_print_bytecodes(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->reporter.prints_steps = true;
    return TORNADO_OK;
}

tornado_status tornado_plan_without_print_bytecodes(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->reporter.prints_steps = false;
    return TORNADO_OK;
}

/* The environment */

static tornado_status read_mode(tornado_profiler_mode *mode)
{
    static const char variable[] = "TORNADO_PROFILER";
    excerpt value = environment(variable);
    bool is_console = is_word(value, "console");
    if (is_word(value, "silent"))
        *mode = TORNADO_PROFILER_SILENT;
    else if (is_console || environment_switch(variable, &is_console) == TORNADO_OK)
        *mode = is_console ? TORNADO_PROFILER_CONSOLE : TORNADO_PROFILER_OFF;
    else
        return fail(TORNADO_ERROR_ARGUMENT, "%s is \"%.*s\", but can only be silent, console or off",
                    variable, (int)value.length, value.start);
    return TORNADO_OK;
}

static tornado_status read_file(tornado_plan *plan, const char *variable,
                                tornado_status (*set)(tornado_plan *plan, const char *path,
                                                      const char *where))
{
    excerpt value = environment(variable);
    if (!value.length)
        return TORNADO_OK;
    char *path = strndup(value.start, value.length);
    tornado_status status = path ? set(plan, path, variable) : fail_out_of_memory();
    free(path);
    return status;
}

static tornado_status set_picture_file(tornado_plan *plan, const char *path, const char *where)
{
    TRY(plan_keep_error(plan, trace_file_check_apart(plan->reporter.trace_path, path, "the picture"), where));
    return plan_keep_error(plan, picture_file_prepare(path, &plan->reporter.picture_path), where);
}

tornado_status report_read_environment(tornado_plan *plan)
{
    TRY(environment_switch("TORNADO_EXPLAIN", &plan->context.explain));
    TRY(environment_switch("TORNADO_PRINT_IR", &plan->context.print_ir));
    TRY(environment_switch("TORNADO_PRINT_KERNEL", &plan->context.kernel_printer.on));
    TRY(environment_switch("TORNADO_THREAD_INFO", &plan->reporter.prints_threads));
    TRY(environment_switch("TORNADO_PRINT_BYTECODES", &plan->reporter.prints_steps));
    plan->checks = check_is_of_everything();
    if (!plan->checks)
        TRY(environment_switch("TORNADO_CHECK", &plan->checks));
    TRY(read_mode(&plan->reporter.mode));
    TRY(read_file(plan, "TORNADO_PROFILER_DUMP", tornado_plan_with_profiler_dump_));
    TRY(read_file(plan, "TORNADO_PROFILER_TRACE", tornado_plan_with_profiler_trace_));
    return read_file(plan, "TORNADO_GRAPHVIZ", set_picture_file);
}

void report_destroy(tornado_plan *plan)
{
    free(plan->context.kernel_printer.printed);
    free(plan->reporter.dump_path);
    free(plan->reporter.trace_path);
    free(plan->reporter.picture_path);
    free(plan->reporter.journal.activities);
}
