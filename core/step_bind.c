/* Keeps a step's binding in line with its arguments, its options and the known arrays, and answers the
 * compiler's questions about memory. */
#include <stdlib.h>
#include <string.h>

#include "core/coherence.h"
#include "core/error.h"
#include "core/foreign/call.h"
#include "core/foreign/stand_in.h"
#include "core/fusion/fused_step.h"
#include "core/parts/batch.h"
#include "core/parts/chunks.h"
#include "core/parts/split.h"

enum {
    SMALL_SCRATCH_BYTES = 64 << 10
};

tornado_status step_init(step *s, node *n, size_t graph)
{
    s->node = node_retain(n);
    s->graph = graph;
    TRY(arguments_copy(&s->arguments, &n->arguments));
    size_t value_bytes = n->arguments.signature->result.bytes;
    if (value_bytes == 0)
        return TORNADO_OK;
    s->value = calloc(1, value_bytes);
    return s->value ? TORNADO_OK : fail_out_of_memory();
}

static void forget_found(step *s)
{
    while (s->found_count > 0)
        s->found[--s->found_count]->users--;
}

void step_release_scratch(step *s, uint64_t kept_bytes)
{
    for (int i = 0; i < s->share_count; i++)
        step_release_scratch(&s->shares[i], kept_bytes);
    if (step_leads(s))
        step_release_scratch(s->fused, kept_bytes);
    for (size_t i = 0; i < s->slot_capacity; i++)
        if (s->slots[i].scratch.bytes > kept_bytes) {
            lane_release(s->lane, &s->slots[i].scratch);
            s->slots[i].zero_bytes = 0;
        }
}

void step_vacate(step *s)
{
    step_release_scratch(s, SMALL_SCRATCH_BYTES);
}

void step_reset(step *s)
{
    fused_step_free(s->fused);
    /* Its members aren't bound again, so this is what tells the plan of it. */
    if (s->members)
        s->members->arguments.values_changed = true;
    if (s->lane)
        replay_forget_kernels(&s->lane->workspace->replayer);
    step_release_scratch(s, 0);
    forget_found(s);
    for (int i = 0; i < s->share_count; i++)
        step_reset(&s->shares[i]);
    jit_call_free(s->call);
    jit_call_free(s->parts);
    foreign_call_free(s->foreign);
    s->call = s->parts = NULL;
    s->foreign = NULL;
    s->batched = s->shared = false;
    s->overlaps = s->has_no_chunks = false;
    s->chunk_length = s->explained_chunks = 0;
    s->binding = NULL;
    s->program = NULL;
    s->lane = NULL;
    s->late = s->called = s->tried_to_fuse = s->awaits_program = false;
}

void step_destroy(step *s)
{
    step_reset(s);
    arguments_destroy(&s->arguments);
    node_release(s->node);
    free(s->found);
    free(s->slots);
    free(s->windows);
    free(s->errands.items);
    free(s->launch_arguments);
    free(s->positions);
    script_free(&s->script);
    free(s->value);
}

tornado_status step_blame(const step *s, tornado_status status)
{
    if (status == TORNADO_OK)
        return status;
    if (!s->node->where)
        return fail_within(status, "%s", s->node->name);
    return fail_within(status, "%s: %s", s->node->where, s->node->name);
}

tornado_status step_blame_array(const step *s, const resident *r, tornado_status status)
{
    const char *name = arguments_name_of(&step_whole(s)->arguments, r->array);
    if (name)
        return fail_within(status, "the array of '%s'", name);
    return fail_within(status, "the array at %p", (void *)r->array->start);
}

/* One call of jit_call_bind. */
typedef struct binder {
    step *step;
    step_context *context;
    tornado_status status; /* of a callback that failed */
    const pin *freed;      /* a pointer that was asked about, whose array is gone */
    bool unknown;          /* one that never had an array */
    bool too_early;
} binder;

/* Gives a reference. An argument means the array that it first meant, whatever is at its address now. */
static array *array_behind(binder *b, const void *pointer)
{
    const arguments *a = &b->step->arguments;
    array *found = NULL;
    for (pin *p = a->pins; p < a->pins + a->pin_count; p++) {
        if (p->pointer != pointer)
            continue;
        if (!p->array)
            p->array = array_find(pointer);
        if (p->array && p->array->freed) {
            b->freed = p;
            return NULL;
        }
        found = p->array;
    }
    found = found ? array_retain(found) : array_find(pointer);
    b->unknown |= !found;
    return found;
}

static tornado_status remember(binder *b, array *a, jit_array *described)
{
    step *s = b->step;
    resident *r;
    TRY(RESERVE(s->found, s->found_capacity, s->found_count + 1));
    TRY(residents_get(b->context->residents, a, &r));
    /* It was found a moment ago, but only now is its memory sure to stay. */
    if (a->freed)
        return step_blame_array(s, r,
                                fail(TORNADO_ERROR_ARRAY, "it was freed while the plan still needed it"));
    r->users++;
    s->found[s->found_count++] = r;
    *described = (jit_array){r, a->start, a->bytes};
    return TORNADO_OK;
}

static bool find(void *context, const void *pointer, uint64_t variable_bytes, jit_array *described)
{
    binder *b = context;
    array *a = NULL;
    if (b->status != TORNADO_OK)
        return false;
    if (variable_bytes > 0)
        b->status = array_for_variable(pointer, variable_bytes, &a);
    else
        a = array_behind(b, pointer);
    if (!a)
        return false;
    b->status = remember(b, a, described);
    array_release(a);
    return b->status == TORNADO_OK;
}

static bool peek(void *context, const jit_array *described, uint64_t offset, uint64_t bytes, void *to)
{
    binder *b = context;
    resident *r = described->handle;
    jit_range range = {offset, offset + bytes};
    if (!b->context->running && (b->context->writes_unknown || ranges_overlap(range, r->now.to_be_written))) {
        b->too_early = true;
        return false;
    }
    tornado_status status = coherence_peek(r, b->context->residents->workspace, range, to);
    if (status != TORNADO_OK)
        b->status = step_blame_array(b->step, r, status);
    return status == TORNADO_OK;
}

static bool is_spent(void *context, const jit_array *described)
{
    return fused_step_spends(((binder *)context)->step, described->handle);
}

static tornado_status explain(const binder *b, jit_status status, const jit_error *error)
{
    if (b->status != TORNADO_OK)
        return b->status;
    if (status == JIT_BAD_ARGUMENT && b->freed)
        return fail(TORNADO_ERROR_ARRAY, "the array of '%s' was freed while the plan still needed it",
                    b->step->arguments.signature->parameters[b->freed->parameter].name);
    if (status == JIT_BAD_ARGUMENT && b->unknown)
        return fail(TORNADO_ERROR_ARRAY, "%s", error->message);
    return jit_check(status, error, TORNADO_OK);
}

static tornado_status create_call(step *s, const step_context *context)
{
    tornado_device *device = s->device ? s->device : tornado_device_default();
    if (!device)
        return TORNADO_ERROR_NO_DEVICE;
    TRY(workspace_lane(context->residents->workspace, device, &s->lane));
    if (s->node->foreign)
        return foreign_call_new(s, &s->node->foreign->callee, &s->foreign);
    jit_options options = {
        .target = &device->target,
        .grid = s->grid,
        .strict_math = context->strict_math,
        .no_guards = context->no_guards,
        .tuning = s->tuning,
        .explain = context->explain,
        .print_ir = context->print_ir,
        .clock_ns = now_ns,
        .host = &task_host,
    };
    jit_call *call;
    jit_error error;
    TRY(jit_check(jit_call_new(s->node->task->jit, &options, &call, &error), &error, TORNADO_OK));
    const callee *substitute = stand_in_for(context->stand_ins, s->node, device);
    tornado_status status = substitute ? foreign_call_new(s, substitute, &s->foreign) : TORNADO_OK;
    if (status == TORNADO_OK)
        s->call = call;
    else
        jit_call_free(call);
    return status;
}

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
    if (!s->program || s->program->code != binding->code) {
        bool built;
        uint64_t driver_start_ns = now_ns();
        build_options options = {.strict_math = context->strict_math,
                                 .flags = compiler_flags_for(context, s->lane->device)};
        tornado_status status = s->foreign ? foreign_build(s, options, &built)
                                           : program_get(&s->node->task->programs, s->lane->device,
                                                         binding->code, options, &s->program, &built);
        w->metrics[TORNADO_COMPILES] += built && status == TORNADO_OK;
        if (built)
            TRY(count_compilation(w, binding->code, start_ns, driver_start_ns));
        if (built || status != TORNADO_OK)
            return status;
    }
    return w->journal ? journal_add_work(w, ACTIVITY_BIND, start_ns, now_ns()) : TORNADO_OK;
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
    bool is_new = !s->program || s->program->code != binding->code;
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
    return w->journal ? journal_add_work(w, ACTIVITY_BIND, start_ns, now_ns()) : TORNADO_OK;
}

/* Whether what the compiler remembers of arrays may be out of date. */
static bool arrays_changed(step *s, const residents *all)
{
    bool changed = s->arguments.arrays_changed || !s->binding;
    if (s->epoch != all->epoch && !changed) {
        changed = s->binding->peeks;
        for (size_t i = 0; i < s->found_count; i++)
            changed |= s->found[i]->gone;
    }
    return changed;
}

static tornado_status bind(step *s, step_context *context, bool afresh)
{
    TRY(journal_turn_to(context->residents->workspace, s->graph, s, NULL));
    if (!s->call && !s->foreign)
        TRY(create_call(s, context));
    uint64_t start_ns = now_ns();
    if (afresh)
        forget_found(s);
    size_t found_before = s->found_count;
    s->chunk_length = 0;
    s->binding = NULL;
    s->awaits_program = false;

    binder b = {.step = s, .context = context};
    jit_memory memory = {&b, find, peek, is_spent};
    jit_error error;
    bool changed = false;
    jit_status status =
        s->call ? jit_call_bind(s->call, s->arguments.values, &memory, afresh, &changed, &error) : JIT_OK;
    if (s->foreign && status == JIT_OK)
        status = foreign_find_arrays(s, &memory, afresh, &changed, &error);
    context->rebound |= changed || afresh || b.too_early;
    if (b.too_early) {
        s->late = true;
        return TORNADO_OK;
    }
    TRY(explain(&b, status, &error));
    if (s->foreign)
        TRY(foreign_bind(s, context));
    const jit_binding *binding = s->foreign ? &s->foreign->binding : jit_call_binding(s->call);
    TRY(batch_prepare(s, binding, context, start_ns));
    if (s->split)
        TRY(split_prepare(s, context, start_ns));
    /* These need no program of their own yet, but the budget looks at their slots. */
    if (s->direct || s->shared)
        TRY(RESERVE(s->slots, s->slot_capacity, binding->slot_count));
    else if (!s->batched && may_postpone_build(s, binding, context))
        TRY(postpone_build(s, binding, context, start_ns));
    else if (!s->batched)
        TRY(step_equip(s, binding, context, start_ns));

    s->binding = binding;
    s->arguments.values_changed = false;
    /* Starting afresh next time keeps `found` from growing while pointers in memory change. */
    s->arguments.arrays_changed = !afresh && s->found_count > found_before;
    return TORNADO_OK;
}

tornado_status step_bind(step *s, step_context *context)
{
    if (s->node->task && s->node->task->unloaded)
        return fail(TORNADO_ERROR_NOT_A_TASK, "the shared object that held the task has been closed");
    bool afresh = arrays_changed(s, context->residents);
    if (!context->running) {
        if (s->late && !s->arguments.values_changed)
            return TORNADO_OK;
        s->late = false;
    }
    s->epoch = context->residents->epoch;
    if (!afresh && !s->arguments.values_changed && !s->binding->peeks)
        return TORNADO_OK;
    return bind(s, context, afresh);
}
