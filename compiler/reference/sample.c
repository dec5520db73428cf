#include "compiler/reference/sample.h"

#include "compiler/driver/call.h"
#include "compiler/driver/compile.h"

typedef struct question {
    ir_module *module;
    const jit_call *call;
    sample *sample;
} question;

static void analyse_sampled_loop(void *context)
{
    question *q = context;
    request r = {q->call->task, &q->call->options, .values = q->call->inputs};
    const loop_facts *facts = analyse_as_written(q->module, &r, q->sample->position);
    q->sample->is_allowed = facts && !facts->bins.count && !facts->promises.count;
}

/* After a failure, the loop runs whole. */
static void try_to_analyse(void *context)
{
    question *q = context;
    q->module = ir_module_new();
    if (q->module)
        ir_try(q->module, analyse_sampled_loop, q);
    ir_module_free(q->module);
}

uint64_t sample_gap(sample *s, const jit_call *call, uint64_t remaining, uint64_t now)
{
    s->taken++;
    double whole = (double)(now - s->entered_at) * (double)(s->taken + s->left_out + remaining);
    double allowance = (double)s->taken * JUMPS_PER_LOOP;
    if (whole < 2 * allowance || remaining < 2)
        return 0;
    if (!s->is_analysed)
        call->options.host->compile(try_to_analyse, &(question){.call = call, .sample = s});
    s->is_analysed = true;
    if (!s->is_allowed)
        return 0;
    /* An odd stride meets every place in a tile or a vector. */
    uint64_t gap = (uint64_t)(whole / allowance) & ~UINT64_C(1);
    gap = gap < remaining ? gap : remaining - 1;
    s->left_out += gap;
    return gap;
}
