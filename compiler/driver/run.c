/* Runs the host's part of a task: the control flow around its launches. */
#include "compiler/driver/call.h"

typedef struct machine {
    jit_call *call;
    const jit_queue *queue;
    jit_error *error;
    jit_status status;
    const host_step *leaving; /* the block that an EXIT is heading for */
} machine;

static jit_status describe_failure(const jit_call *call, const guard_status *failure, jit_error *error)
{
    const variant_site *site = &call->variant->sites.items[failure->site - 1];
    if (!site->array)
        return jit_fail(error, JIT_ARITHMETIC, "%s: %s", site->place,
                        failure->offset ? "integer division overflows" : "integer division by zero");
    if (!site->before)
        return jit_fail(error, JIT_BOUNDS, "%s: %s is out of the bounds of its row, in '%s'", site->place,
                        site->text, site->array);
    ir_value before = {0}, after = {0};
    ir_evaluate(site->before, call->sheet.values, &before);
    ir_evaluate(site->after, call->sheet.values, &after);
    char message[512];
    describe_out_of_bounds(message, sizeof message, site->text, site->array, failure->offset, site->bytes,
                           before.i, after.i);
    return jit_fail(error, JIT_BOUNDS, "%s: %s", site->place, message);
}

static jit_status check_guards(const jit_call *call, const jit_queue *queue, jit_error *error)
{
    int slot = call->variant->status_slot;
    guard_status failure = {0};
    if (slot >= 0 && !queue->read(queue->context, &failure, slot, 0, sizeof failure))
        return JIT_CALLBACK_FAILED;
    if (!failure.site)
        return JIT_OK;
    if (!queue->write(queue->context, slot, 0, &(guard_status){0}, sizeof failure))
        return JIT_CALLBACK_FAILED;
    /* Only a stray write, with the guards off, can leave anything else there. */
    if (failure.site > (uint64_t)call->variant->sites.count)
        return jit_fail(error, JIT_BOUNDS, "task %s wrote outside its arrays", call->task->name);
    return describe_failure(call, &failure, error);
}

static ir_value evaluate(machine *m, ir_expr *a)
{
    ir_value value = {0};
    if (!ir_evaluate(a, m->call->sheet.values, &value) && !m->status) {
        /* The division's guard has run on the device, and knows its line. */
        m->status = check_guards(m->call, m->queue, m->error);
        if (!m->status)
            m->status = jit_fail(m->error, JIT_ARITHMETIC, "integer division by zero in task %s",
                                 m->call->task->name);
    }
    return value;
}

static void launch(machine *m, const host_step *step)
{
    jit_call *call = m->call;
    jit_launch launch = step->launch;
    for (int axis = 0; axis < 3; axis++) {
        ir_value groups = evaluate(m, step->operands[axis]);
        if (groups.i <= 0)
            return;
        launch.groups[axis] = groups.u;
    }
    for (int i = 0; i < step->arguments.count; i++) {
        const host_argument *from = &step->arguments.items[i];
        if (from->slot >= 0) {
            int input_number = call->variant->slots.items[from->slot].input;
            int64_t offset =
                input_number < 0 ? 0 : call->sheet.values[input_number * VALUES_PER_INPUT + INPUT_BEFORE].i;
            call->arguments[i] = (jit_argument){.slot = from->slot, .offset = offset};
            if (input_number >= 0)
                redirect_argument(call->gathering, input_number, &call->arguments[i]);
        } else {
            ir_value_write(from->value->type, evaluate(m, from->value), &call->scalars[i]);
            call->arguments[i] =
                (jit_argument){.slot = -1, .value = &call->scalars[i], .bytes = ir_bytes(from->value->type)};
        }
    }
    launch.arguments = call->arguments;
    if (!m->status && !m->queue->launch(m->queue->context, &launch))
        m->status = JIT_CALLBACK_FAILED;
}

static void fetch(machine *m, const host_step *step)
{
    uint64_t content = 0;
    if (!m->queue->read(m->queue->context, &content, m->call->variant->frame_slot, step->operands[1]->value.u,
                        ir_bytes(step->var->type)))
        m->status = JIT_CALLBACK_FAILED;
    m->call->sheet.values[step->var->id] = ir_value_read(step->var->type, &content);
}

static bool run_steps(machine *m, host_steps steps);

static void run_counted(machine *m, const host_step *step)
{
    int64_t lower = evaluate(m, step->operands[0]).i, upper = evaluate(m, step->operands[1]).i;
    int64_t stride = evaluate(m, step->operands[2]).i;
    for (int64_t i = lower; i < upper; i += stride) {
        m->call->sheet.values[step->var->id].i = i;
        if (!run_steps(m, step->body))
            return;
    }
}

static void run_step(machine *m, const host_step *step)
{
    switch (step->kind) {
    case IR_ASSIGN:
        m->call->sheet.values[step->var->id] = evaluate(m, step->operands[0]);
        break;
    case IR_LOAD:
        /* What a failed kernel left must not steer the host. */
        m->status = check_guards(m->call, m->queue, m->error);
        if (!m->status)
            fetch(m, step);
        break;
    case IR_IF:
        run_steps(m, evaluate(m, step->operands[0]).u ? step->body : step->otherwise);
        break;
    case IR_BLOCK:
        run_steps(m, step->body);
        if (m->leaving == step)
            m->leaving = NULL;
        break;
    case IR_EXIT:
        m->leaving = step->target;
        break;
    case IR_LOOP:
        while (run_steps(m, step->body))
            continue;
        break;
    case IR_FOR:
        run_counted(m, step);
        break;
    default:
        launch(m, step);
    }
}

/* Returns whether control reached the end. */
static bool run_steps(machine *m, host_steps steps)
{
    for (int i = 0; i < steps.count && !m->status && !m->leaving; i++)
        run_step(m, steps.items[i]);
    return !m->status && !m->leaving;
}

jit_status jit_call_run(jit_call *call, const jit_queue *queue, jit_error *error)
{
    machine m = {.call = call, .queue = queue, .error = error};
    if (!copy_rows_in(call, queue))
        return JIT_CALLBACK_FAILED;
    run_steps(&m, call->variant->steps);
    call->binding.has_run = !m.status;
    return m.status || copy_rows_out(call, queue) ? m.status : JIT_CALLBACK_FAILED;
}

jit_status jit_call_finish(jit_call *call, const jit_queue *queue, void *result, jit_error *error)
{
    const variant *v = call->variant;
    machine m = {.call = call, .queue = queue, .error = error, .status = check_guards(call, queue, error)};
    if (m.status || !result)
        return m.status;
    IR_EACH (step, v->final_steps)
        fetch(&m, step);
    if (v->result)
        ir_value_write(v->result->type, call->sheet.values[v->result->id], result);
    if (v->result_slot >= 0 &&
        !queue->read(queue->context, result, v->result_slot, 0, call->task->signature.result.bytes))
        return JIT_CALLBACK_FAILED;
    return m.status;
}
