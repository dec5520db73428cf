/* Runs a bound foreign call, between the copies to and from its stages. */
#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/process/callout.h"
#include "core/steps/footprint.h"

/* Where the operand's array starts, as the foreign code sees it. */
static place array_place(const step *s, const operand *o)
{
    if (o->stage == NO_SLOT)
        return s->slots[o->slot].start;
    place stage = s->slots[o->stage].start;
    uint64_t pointer = stage.offset + (o->pointer - o->array.start);
    return place_at(stage, -pointer % s->lane->device->info.argument_alignment);
}

static tornado_pl_argument argument_for(const step *s, const operand *o)
{
    const jit_parameter *parameter = &s->arguments.signature->parameters[o->parameter];
    if (parameter->kind != JIT_POINTER)
        return (tornado_pl_argument){.value = s->arguments.values[o->parameter], .bytes = parameter->bytes};
    if (o->slot == NO_SLOT)
        return (tornado_pl_argument){0};
    place at = place_at(array_place(s, o), o->pointer - o->array.start);
    return (tornado_pl_argument){.buffer = at.buffer, .offset = at.offset};
}

static tornado_status launch_kernel(const step *s, lane *l)
{
    const jit_launch *shape = &s->foreign->shape;
    tornado_pl_launch command = {
        .size = sizeof command,
        .argument_count = s->foreign->operand_count,
        .arguments = s->launch_arguments,
        .groups = {shape->groups[0], shape->groups[1], shape->groups[2]},
        .local_size = {shape->local_size[0], shape->local_size[1], shape->local_size[2]},
    };
    return lane_launch(l, s->foreign->kernel, &command);
}

typedef struct library_run {
    const step *step;
    tornado_library_call call;
    int result;
} library_run;

static void run_library(void *data)
{
    library_run *run = data;
    run->result = run->step->foreign->callee->function(&run->call);
}

static void enter_library(void *data, void *queue, void *context, void *const *values)
{
    library_run *run = data;
    const foreign_call *call = run->step->foreign;
    run->call = (tornado_library_call){
        .device = run->step->lane->device,
        .queue = queue,
        .context = context,
        .arguments = values,
        .argument_count = call->operand_count,
        .data = call->callee->data,
    };
    call_out(run->step, run_library, run);
}

static tornado_status call_library(const step *s, lane *l)
{
    library_run run = {.step = s};
    TRY(lane_call_native(l, s->launch_arguments, s->foreign->operand_count, enter_library, &run));
    if (run.result != 0)
        return fail(TORNADO_ERROR_DEVICE, "'%s' returned %d on %s", s->foreign->callee->name, run.result,
                    l->device->id);
    return TORNADO_OK;
}

tornado_status foreign_launch(step *s, lane *l)
{
    const foreign_call *call = s->foreign;
    const operand *end = call->operands + call->operand_count;
    for (const operand *o = call->operands; o < end; o++) {
        s->launch_arguments[o - call->operands] = argument_for(s, o);
        if (o->owns_stage)
            TRY(lane_copy(l, array_place(s, o), s->slots[o->slot].start, o->array.bytes));
    }
    if (l->workspace->journal)
        journal_launching(l->workspace->journal, call->callee->name, &call->shape);
    TRY(call->callee->file ? launch_kernel(s, l) : call_library(s, l));
    for (const operand *o = call->operands; o < end; o++)
        if (o->owns_stage && footprint_writes(&call->binding, o->array.handle))
            TRY(lane_copy(l, s->slots[o->slot].start, array_place(s, o), o->array.bytes));
    return TORNADO_OK;
}
