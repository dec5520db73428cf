/* Makes a sequential run, and tells how the device's compares with it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "compiler/driver/task.h"
#include "compiler/ir/text.h"
#include "compiler/reference/machine.h"

typedef struct job {
    ir_module *module;
    jit_reference *reference;
    const jit_content *content;
    const jit_call *call;
    const void *returned;
    const char *device;
    jit_verdict *verdict;
} job;

static void create(void *context)
{
    job *j = context;
    j->reference = IR_NEW(j->module, jit_reference);
    j->reference->module = j->reference->memory.module = j->module;
    j->reference->memory.content = *j->content;
    add_writer(&j->reference->memory, (writer){0});
}

jit_status jit_reference_new(const jit_content *content, jit_reference **reference, jit_error *error)
{
    job j = {.module = ir_module_new(), .content = content};
    if (j.module && !ir_try(j.module, create, &j)) {
        *reference = j.reference;
        return JIT_OK;
    }
    ir_module_free(j.module);
    return jit_fail(error, JIT_OUT_OF_MEMORY, "out of host memory for the sequential run");
}

void jit_reference_free(jit_reference *reference)
{
    if (!reference)
        return;
    shadows_free(&reference->memory);
    ir_module_free(reference->module);
}

static jit_status status_of(const jit_reference *r, ir_failure failure, jit_error *error)
{
    return r->memory.content_failed ? JIT_CALLBACK_FAILED : failure_status(r->module, failure, error);
}

static void run(void *context)
{
    job *j = context;
    run_in_order(j->reference, j->call, j->returned);
}

jit_status jit_reference_run(jit_reference *reference, const jit_call *call, const void *returned,
                             jit_error *error)
{
    if (reference->has_stopped)
        return JIT_OK;
    reference->call_count++;
    ir_failure failure =
        ir_try(reference->module, run, &(job){.reference = reference, .call = call, .returned = returned});
    jit_status status = status_of(reference, failure, error);
    if (status != JIT_UNSUPPORTED)
        return status;
    reference->has_stopped = true;
    reference->obstacle = *error;
    return JIT_OK;
}

/* Reports */

static const char *value_text(ir_module *module, ir_type type, ir_value value)
{
    if (ir_is_float(type)) {
        bool has_no_point = !isfinite(value.f) || (fabs(value.f) < 1e7 && value.f == trunc(value.f));
        return has_no_point ? ir_format(module, "%.0f", value.f) : ir_float_text(module, type, value.f);
    }
    return ir_is_signed(type) ? ir_format(module, "%" PRId64, value.i)
                              : ir_format(module, "%" PRIu64, value.u);
}

static const char *place_text(ir_module *module, const ir_stmt *stmt)
{
    return stmt->at.file ? ir_format(module, "%s:%d: ", stmt->at.file, stmt->at.line) : "";
}

/* `offset` is from where the access's array points. The IR doesn't know the size of a struct. */
static const char *element_text(ir_module *module, const ir_stmt *access, int64_t offset)
{
    if (access->text && strstr(access->text, "]."))
        return ir_format(module, "the member at byte %" PRId64 " of '%s'", offset, access->array->name);
    return ir_format(module, "element %" PRId64 " of '%s'", offset / ir_bytes(ir_access_type(access)),
                     access->array->name);
}

static const char *race_text(ir_module *module, const race *r)
{
    ir_type type = ir_access_type(r->access);
    const char *element = element_text(module, r->access, r->offset);
    const char *before = value_text(module, type, r->before), *after = value_text(module, type, r->after);
    const char *deed =
        r->access->kind == IR_STORE
            ? ir_format(module, "changes %s from %s to %s, after an earlier iteration has used it", element,
                        before, after)
            : ir_format(module, "reads %s, which an earlier iteration has changed from %s to %s", element,
                        before, after);
    return ir_format(module, "the TORNADO_INDEPENDENT of line %d is false: %s %s", r->loop->line,
                     r->access->text ?: "an access", deed);
}

static const char *hint_for(const jit_reference *r, int call)
{
    int line = r->independent_lines.items[call];
    if (r->race.loop)
        return ir_format(r->module, "; %s", race_text(r->module, &r->race));
    return line ? ir_format(r->module, "; is the TORNADO_INDEPENDENT of line %d true?", line) : "";
}

static const char *subject_text(ir_module *module, const shadow *s, const difference *d)
{
    if (s->returned && (uint64_t)ir_bytes(d->type) == s->array.bytes)
        return "the returned value";
    if (s->returned)
        return ir_format(module, "the member at byte %" PRIu64 " of the returned value", d->offset);
    if (!d->writer)
        return ir_format(module, "byte %" PRIu64 " of the array of '%s'", d->offset, s->name);
    return element_text(module, d->writer->stmt, (int64_t)d->offset - d->writer->origin);
}

static void conclude(job *j, jit_finding finding, int call, const char *text)
{
    j->verdict->finding = finding;
    j->verdict->call = call;
    jit_fail(&j->verdict->account, JIT_OK, "%s", text);
}

static void report_difference(job *j, const shadow *s, const difference *d)
{
    ir_module *module = j->reference->module;
    int call = d->writer ? d->writer->call : 0;
    /* Among fused tasks, a race spoils the results of the later ones too. */
    conclude(j, JIT_DIFFERS, j->reference->race.loop ? j->reference->race.call : call,
             ir_format(module, "%s%s is %s on %s, but %s in a sequential run%s%s",
                       d->is_written ? place_text(module, d->writer->stmt) : "", subject_text(module, s, d),
                       value_text(module, d->type, d->other), j->device, value_text(module, d->type, d->own),
                       d->is_written ? "" : ", which doesn't write it", hint_for(j->reference, call)));
}

static void compare(void *context)
{
    job *j = context;
    jit_reference *r = j->reference;
    if (r->has_stopped)
        conclude(j, JIT_UNDECIDED, r->call_count - 1, r->obstacle.message);
    IR_EACH (s, r->memory.all) {
        difference d;
        if (r->has_stopped || !(s->array.handle || s->returned) || !shadow_differs(&r->memory, s, &d))
            continue;
        if (!s->is_doubtful) {
            report_difference(j, s, &d);
            return;
        }
        conclude(j, JIT_UNDECIDED, d.writer ? d.writer->call : 0,
                 ir_format(r->module, "rounding or the order of atomics decides what it writes to %s",
                           s->returned ? "its result" : ir_format(r->module, "'%s'", s->name)));
    }
    if (r->sample && !r->has_stopped)
        conclude(j, JIT_UNDECIDED, r->sampled_call,
                 ir_format(r->module,
                           "%sthe loop is long, so %" PRIu64 " of its %" PRIu64 " iterations were compared",
                           place_text(r->module, r->sample->loop), r->sample->taken,
                           r->sample->taken + r->sample->left_out));
    if (r->race.loop)
        conclude(j, JIT_DIFFERS, r->race.call,
                 ir_format(r->module, "%s%s", place_text(r->module, r->race.access),
                           race_text(r->module, &r->race)));
}

jit_status jit_reference_compare(jit_reference *reference, const char *device, jit_verdict *verdict,
                                 jit_error *error)
{
    verdict->finding = JIT_AGREES;
    job j = {.reference = reference, .device = device, .verdict = verdict};
    return status_of(reference, ir_try(reference->module, compare, &j), error);
}
