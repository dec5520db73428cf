/* A plan's settings, as text. It is made on request from what is in force, so that a setter in a loop costs
 * nothing, and the text can't grow without end. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/foreign/stand_in.h"
#include "core/parts/split.h"
#include "core/trials/choice.h"

static void print_sizes(FILE *out, const char *name, const uint64_t sizes[3])
{
    if (sizes[0] || sizes[1] || sizes[2])
        fprintf(out, ", %s = {%" PRIu64 ", %" PRIu64 ", %" PRIu64 "}", name, sizes[0], sizes[1], sizes[2]);
}

static void print_graph(FILE *out, const plan_graph *graph)
{
    if (graph->device)
        fprintf(out, " -> with_device(\"%s\", %s)\n", graph->name, graph->device->id);
    for (const step *s = graph->steps; s < graph->steps_end; s++) {
        if (s->split)
            split_print(out, s);
        else if (s->device && s->device != graph->device)
            fprintf(out, " -> with_task_device(\"%s\", %s)\n", s->node->name, s->device->id);
        if (!step_has_grid(s))
            continue;
        fprintf(out, " -> with_grid(\"%s\"", s->node->name);
        print_sizes(out, "global", s->grid.global);
        print_sizes(out, "local", s->grid.local);
        print_sizes(out, "offset", s->grid.offset);
        fputs(")\n", out);
    }
}

static void print_settings(FILE *out, void *entered)
{
    const tornado_plan *plan = entered;
    const step_context *context = &plan->context;
    fputs("Root\n", out);
    for (size_t i = 0; i < plan->graph_count; i++)
        print_graph(out, &plan->graphs[i]);
    stand_ins_print(out, context->stand_ins);
    for (const compiler_flags *flags = context->flags; flags; flags = flags->next)
        if (flags->text[0])
            fprintf(out, " -> with_compiler_flags(%s, \"%s\")\n", flags->backend, flags->text);
    if (context->batch_bytes)
        fprintf(out, " -> with_batch(\"%" PRIu64 " B\")\n", context->batch_bytes);
    if (context->memory_limit)
        fprintf(out, " -> with_memory_limit(\"%" PRIu64 " B\")\n", context->memory_limit);
    if (plan->chooser)
        choice_print(out, plan->chooser);
    if (plan->autotunes)
        fputs(" -> with_autotune()\n", out);
    if (plan->is_concurrent)
        fputs(" -> with_concurrent_devices()\n", out);
    if (context->strict_math)
        fputs(" -> with_strict_math()\n", out);
    if (plan->no_fusion)
        fputs(" -> without_fusion()\n", out);
    replay_mode replay = plan->residents.workspace->replayer.mode;
    if (replay != REPLAY_WHEN_REPEATED)
        fputs(replay == REPLAY_NEVER ? " -> without_replay()\n" : " -> with_replay()\n", out);
    if (context->no_guards)
        fputs(" -> without_guards()\n", out);
    if (plan->checks)
        fputs(" -> with_check()\n", out);
    if (plan->reporter.mode != TORNADO_PROFILER_OFF)
        fprintf(out, " -> with_profiler(%s)\n",
                plan->reporter.mode == TORNADO_PROFILER_SILENT ? "SILENT" : "CONSOLE");
    if (plan->reporter.dump_path)
        fprintf(out, " -> with_profiler_dump(\"%s\")\n", plan->reporter.dump_path);
    if (plan->reporter.trace_path)
        fprintf(out, " -> with_profiler_trace(\"%s\")\n", plan->reporter.trace_path);
    if (context->kernel_printer.on)
        fputs(" -> with_print_kernel()\n", out);
    if (plan->reporter.prints_threads)
        fputs(" -> with_thread_info()\n", out);
    if (plan->reporter.prints_steps)
        fputs(" -> with_print_bytecodes()\n", out);
    if ((size_t)(plan->selected.end - plan->selected.begin) < plan->graph_count)
        fprintf(out, " -> with_graph(%td)\n", plan->selected.begin - plan->graphs);
}

static const char *write_trace(tornado_plan *plan)
{
    free(plan->trace);
    plan->trace = NULL;
    return print_to_text(print_settings, plan, &plan->trace) == TORNADO_OK ? plan->trace : NULL;
}

const char *tornado_plan_get_trace(tornado_plan *plan)
{
    ENTER_OR_RETURN(NULL, plan_enter(plan, TO_USE, __func__));
    return write_trace(plan);
}

tornado_status tornado_plan_print_trace(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    const char *trace = write_trace(plan);
    if (!trace)
        return TORNADO_ERROR_OUT_OF_MEMORY;
    fputs(trace, stdout);
    return TORNADO_OK;
}
