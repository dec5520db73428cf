/* The variants of a task for one target and set of options, and how general the next one must be.
 *
 * The first has its sizes compiled in. After that, a size that has been seen to change stays an argument. The
 * fourth distinct source assumes nothing that is only for speed, so that sizes alone never cause a fifth. */
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/compile.h"
#include "compiler/driver/interpreted.h"
#include "compiler/emit/emit.h"

/* Several variants may share a source, with proofs for different sizes. */
enum {
    SOURCES_BEFORE_THE_LAST = 3,
    MAX_VARIANTS = 64
};

typedef struct source {
    ir_module *module; /* holds it */
    struct source *next;
    jit_code code;
} source;

struct family {
    family *next;
    jit_options options;
    variant *variants; /* oldest, and so most specialised, first */
    source *sources;
    int source_count;
    ir_value *first_values;
    bool *may_fix;
};

static bool is_same_options(const jit_options *a, const jit_options *b)
{
    return a->target == b->target && a->strict_math == b->strict_math && a->no_guards == b->no_guards &&
           a->in_parts == b->in_parts && memcmp(&a->tuning, &b->tuning, sizeof a->tuning) == 0;
}

static family *family_for(jit_task *task, const jit_options *options, const ir_value *values)
{
    for (family *f = task->families; f; f = f->next)
        if (is_same_options(&f->options, options))
            return f;
    size_t count = task->inputs.count, value_bytes = count * VALUES_PER_INPUT * sizeof *values;
    family *f = malloc(sizeof *f + value_bytes + count);
    if (!f)
        return NULL;
    *f = (family){.next = task->families, .options = *options};
    f->first_values = memcpy(f + 1, values, value_bytes);
    f->may_fix = memset((char *)f->first_values + value_bytes, true, count);
    return task->families = f;
}

/* A bitstream takes hours to build, so the first one must serve all sizes. */
static bool is_next_the_last(const family *f)
{
    return f->source_count >= SOURCES_BEFORE_THE_LAST || f->options.target->dialect == JIT_HLS_C;
}

static void note_changes(const jit_task *task, family *f, const ir_value *values)
{
    for (int i = 0; i < task->inputs.count; i++) {
        int size = i * VALUES_PER_INPUT + (task->inputs.items[i].array ? INPUT_AFTER : INPUT_VALUE);
        if (values[size].u != f->first_values[size].u || is_next_the_last(f))
            f->may_fix[i] = false;
    }
}

/* Each step allocates in the next module, which outlives the one before. */
typedef struct job {
    family *family;
    request request;
    ir_module *work, *for_variant, *for_source;
    compiled compiled;
    emit_output output;
    variant *variant;
    uint64_t generation_ns;
    source *source;
    ir_failure failure;
} job;

static void freeze_variant(void *context)
{
    job *j = context;
    j->variant = freeze(j->for_variant, &j->compiled);
}

static void keep_source(void *context)
{
    job *j = context;
    ir_functions kernels = j->compiled.program.kernels;
    const char **names = ir_alloc(j->for_source, kernels.count * sizeof *names);
    for (int i = 0; i < kernels.count; i++)
        names[i] = ir_format(j->for_source, "%s", kernels.items[i]->name);
    const char *bytes = memcpy(ir_alloc(j->for_source, j->output.size + 1), j->output.bytes, j->output.size);
    j->source = IR_NEW(j->for_source, source);
    bool is_for_host = j->request.options->target->dialect == JIT_HOST_C;
    jit_code code = {
        bytes,         j->output.size,   names,
        kernels.count, j->generation_ns, is_for_host ? keep_kernels(j->for_source, kernels) : NULL};
    *j->source = (source){j->for_source, j->family->sources, code};
}

static void continue_in(job *j, ir_module **module, void (*step)(void *context))
{
    *module = ir_module_new();
    if (!*module)
        ir_fail(j->work, IR_OUT_OF_MEMORY, "out of memory while compiling");
    ir_failure failure = ir_try(*module, step, j);
    if (failure)
        ir_fail(j->work, failure, "%s", ir_failure_message(*module));
}

static void build(void *context)
{
    job *j = context;
    const jit_options *options = j->request.options;
    j->compiled = compile(j->work, &j->request);
    uint64_t start_ns = options->clock_ns();
    j->output = emit_program(j->work, j->compiled.program.kernels,
                             &(emit_options){.target = options->target, .strict_math = options->strict_math});
    j->generation_ns = options->clock_ns() - start_ns;
    continue_in(j, &j->for_variant, freeze_variant);
    for (j->source = j->family->sources; j->source; j->source = j->source->next)
        if (j->source->code.source_bytes == j->output.size &&
            memcmp(j->source->code.source, j->output.bytes, j->output.size) == 0)
            return;
    continue_in(j, &j->for_source, keep_source);
    j->family->sources = j->source;
    j->family->source_count++;
}

static void drop(variant *v)
{
    if (--v->users == 0)
        ir_module_free(v->module);
}

/* The first few have the most specialised code, and stay. */
static void add_variant(family *f, variant *added)
{
    variant **end = &f->variants, **victim = NULL;
    int count = 0;
    for (; *end; end = &(*end)->next)
        if (count++ == MAX_VARIANTS / 2)
            victim = end;
    *end = added;
    added->users = 1;
    if (count >= MAX_VARIANTS && victim) {
        variant *dropped = *victim;
        *victim = dropped->next;
        drop(dropped);
    }
}

static void try_to_build(void *argument)
{
    job *j = argument;
    j->failure = ir_try(j->work, build, j);
}

static jit_status compile_variant(jit_task *task, family *f, const jit_options *options,
                                  const ir_value *values, variant **made, jit_error *error)
{
    note_changes(task, f, values);
    job j = {.family = f,
             .request = {task, options, values, f->may_fix, is_next_the_last(f)},
             .work = ir_module_new()};
    if (!j.work)
        return jit_fail(error, JIT_OUT_OF_MEMORY, "out of memory while compiling");
    options->host->compile(try_to_build, &j);
    jit_status status = failure_status(j.work, j.failure, error);
    ir_module_free(j.work);
    if (status) {
        ir_module_free(j.for_variant);
        ir_module_free(j.for_source);
        return status;
    }
    j.variant->code = &j.source->code;
    add_variant(f, j.variant);
    *made = j.variant;
    return JIT_OK;
}

static bool admits(const variant *v, const ir_value *values)
{
    ir_value is_true;
    IR_EACH (term, v->precondition)
        if (!evaluate_exactly(term, values, &is_true) || !is_true.u)
            return false;
    return true;
}

jit_status acquire_variant(jit_task *task, const jit_options *options, const ir_value *values,
                           variant **found, bool *is_fresh, jit_error *error)
{
    options->host->lock(&task->lock);
    family *f = family_for(task, options, values);
    jit_status status = f ? JIT_OK : jit_fail(error, JIT_OUT_OF_MEMORY, "out of memory while compiling");
    variant *v = f ? f->variants : NULL;
    while (v && !admits(v, values))
        v = v->next;
    *is_fresh = f && !v;
    if (*is_fresh)
        status = compile_variant(task, f, options, values, &v, error);
    if (v)
        v->users++;
    options->host->unlock(&task->lock);
    *found = v;
    return status;
}

void release_variant(jit_task *task, const jit_options *options, variant *v)
{
    if (!v)
        return;
    options->host->lock(&task->lock);
    drop(v);
    options->host->unlock(&task->lock);
}

void free_families(jit_task *task)
{
    for (family *f = task->families, *next_family; f; f = next_family) {
        for (variant *v = f->variants, *next; v; v = next) {
            next = v->next;
            drop(v);
        }
        for (source *s = f->sources, *next; s; s = next) {
            next = s->next;
            ir_module_free(s->module);
        }
        next_family = f->next;
        free(f);
    }
}
