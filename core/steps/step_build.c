/* Gets a bound step its program, now or once the plan knows which it needs, and counts the time spent. */
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/parts/chunks.h"
#include "core/steps/step.h"

compiler_flags *compiler_flags_new(const char *backend, const char *text)
{
    size_t bytes = strlen(text) + 1;
    compiler_flags *flags = malloc(sizeof *flags + bytes);
    if (flags) {
        *flags = (compiler_flags){.backend = backend};
        memcpy(flags->text, text, bytes);
    }
    return flags;
}

const char *compiler_flags_for(const step_context *context, const tornado_device *device)
{
    const compiler_flags *flags = context->flags;
    while (flags && strcmp(flags->backend, device->plugin.name) != 0)
        flags = flags->next;
    return flags ? flags->text : "";
}

build_options step_build_options(const step *s, const step_context *context)
{
    return (build_options){.strict_math = context->strict_math,
                           .flags = compiler_flags_for(context, s->lane->device)};
}

static tornado_status count_binding(workspace *w, uint64_t start_ns)
{
    return w->journal ? journal_add_work(w, ACTIVITY_BIND, start_ns, now_ns()) : TORNADO_OK;
}

static tornado_status count_own_compilation(workspace *w, const jit_code *code, uint64_t start_ns,
                                            uint64_t end_ns)
{
    w->metrics[TORNADO_COMPILE_NS] += end_ns - start_ns;
    w->metrics[TORNADO_OWN_COMPILE_NS] += end_ns - start_ns;
    TRY(journal_add_work(w, ACTIVITY_COMPILE, start_ns, end_ns));
    /* Unless the source was there already, from another thread or a build that failed. */
    if (code->generation_ns < end_ns - start_ns)
        TRY(journal_add_work(w, ACTIVITY_GENERATE, end_ns - code->generation_ns, end_ns));
    return TORNADO_OK;
}

/* Tornado's compiler worked from `start_ns`, and the driver's from `driver_start_ns`. */
static tornado_status count_compilation(workspace *w, const jit_code *code, uint64_t start_ns,
                                        uint64_t driver_start_ns)
{
    uint64_t end_ns = now_ns();
    w->metrics[TORNADO_COMPILE_NS] += end_ns - driver_start_ns;
    w->metrics[TORNADO_DRIVER_COMPILE_NS] += end_ns - driver_start_ns;
    TRY(count_own_compilation(w, code, start_ns, driver_start_ns));
    return journal_add_work(w, ACTIVITY_DRIVER_COMPILE, driver_start_ns, end_ns);
}

tornado_status step_equip(step *s, const jit_binding *binding, step_context *context, uint64_t start_ns)
{
    TRY(RESERVE(s->slots, s->slot_capacity, binding->slot_count));
    TRY(RESERVE(s->launch_arguments, s->launch_argument_capacity, 2 * binding->max_arguments));
    TRY(RESERVE(s->positions, s->position_capacity, binding->max_arguments));
    TRY(print_kernel(&context->kernel_printer, s, binding->code));

    workspace *w = s->lane->workspace;
    if (!step_has_program(s, binding)) {
        bool built;
        uint64_t driver_start_ns = now_ns();
        build_options options = step_build_options(s, context);
        tornado_status status = s->foreign ? foreign_build(s, options, &built)
                                           : program_get(&s->node->task->programs, s->lane->device,
                                                         binding->code, options, &s->program, &built);
        w->metrics[TORNADO_COMPILES] += built && status == TORNADO_OK;
        if (built)
            TRY(count_compilation(w, binding->code, start_ns, driver_start_ns));
        if (built || status != TORNADO_OK)
            return status;
    }
    return count_binding(w, start_ns);
}

tornado_status step_build(step *s, step_context *context)
{
    TRY(journal_turn_to(context->residents->workspace, s->graph, s, NULL));
    TRY(step_equip(s, s->binding, context, now_ns()));
    s->awaits_program = false;
    return TORNADO_OK;
}

static bool may_postpone_build(const step *s, const jit_binding *binding, const step_context *context)
{
    bool may_fuse =
        context->allows_fusion && !context->running && binding->outline.may_fuse && !s->tried_to_fuse;
    bool may_be_cut = !context->running && chunks_are_possible(s, binding);
    bool is_new = !step_has_program(s, binding);
    bool may_wait = context->postpones_builds || (context->builds_together && !context->running && is_new);
    return may_fuse || may_be_cut || s->fused || s->members || (may_wait && !s->foreign);
}

static tornado_status postpone_build(step *s, const jit_binding *binding, step_context *context,
                                     uint64_t start_ns)
{
    TRY(RESERVE(s->slots, s->slot_capacity, binding->slot_count));
    s->awaits_program = context->has_postponed = true;
    if (s->fused)
        s->fused->arguments.values_changed = true;
    workspace *w = s->lane->workspace;
    if (binding->is_fresh)
        return count_own_compilation(w, binding->code, start_ns, now_ns());
    return count_binding(w, start_ns);
}

tornado_status step_equip_or_postpone(step *s, const jit_binding *binding, step_context *context,
                                      uint64_t start_ns)
{
    return may_postpone_build(s, binding, context) ? postpone_build(s, binding, context, start_ns)
                                                   : step_equip(s, binding, context, start_ns);
}
