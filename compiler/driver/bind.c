/* Reads a call's inputs, and if they have changed, finds its variant and works out its footprints. */
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/fused.h"

jit_status jit_call_new(jit_task *task, const jit_options *options, jit_call **call, jit_error *error)
{
    size_t count = task->inputs.count;
    jit_call *c = calloc(1, sizeof *c + count * (VALUES_PER_INPUT * sizeof(ir_value) + sizeof(jit_array)));
    if (!c)
        return jit_fail(error, JIT_OUT_OF_MEMORY, "out of memory while planning a task");
    *c = (jit_call){.task = task, .options = *options, .inputs = (ir_value *)(c + 1)};
    c->arrays = (jit_array *)(c->inputs + count * VALUES_PER_INPUT);
    jit_status status = task->has_context ? resolve_grid(options, c->grid, error) : JIT_OK;
    if (status) {
        free(c);
        return status;
    }
    IR_EACH (in, task->inputs)
        c->binding.peeks |= in.source == INPUT_MEMORY || in.source == INPUT_ROWS;
    *call = c;
    return JIT_OK;
}

void jit_call_free(jit_call *call)
{
    if (!call)
        return;
    release_variant(call->task, &call->options, call->variant);
    gathering_free(call->gathering);
    free(call->sheet.values);
    free(call);
}

const jit_binding *jit_call_binding(const jit_call *call)
{
    return &call->binding;
}

double jit_call_work(const jit_call *call)
{
    ir_value work;
    return call->variant->work && ir_evaluate(call->variant->work, call->inputs, &work) ? work.f : 0;
}

/* Memory that isn't there reads as 0: the task may test its pointer first. */
static bool peek(const jit_call *call, const input *in, const jit_memory *memory, ir_value *value)
{
    const ir_value *holder = &call->inputs[in->index * VALUES_PER_INPUT];
    int bytes = ir_bytes(in->value->type);
    uint64_t content = 0;
    bool is_there = in->offset >= -holder[INPUT_BEFORE].i && in->offset + bytes <= holder[INPUT_AFTER].i;
    if (is_there && !memory->peek(memory->context, &call->arrays[in->index],
                                  holder[INPUT_BEFORE].i + in->offset, bytes, &content))
        return false;
    *value = ir_value_read(in->value->type, &content);
    return true;
}

static jit_status find_array(jit_call *call, int number, const jit_memory *memory, jit_error *error)
{
    const input *in = &call->task->inputs.items[number];
    ir_value *values = &call->inputs[number * VALUES_PER_INPUT];
    jit_array *array = &call->arrays[number];
    const char *pointer;
    memcpy(&pointer, &values[INPUT_VALUE], sizeof pointer);
    uint64_t variable_bytes = in->source == INPUT_VARIABLE ? call->task->variables.items[in->index].bytes : 0;
    *array = (jit_array){0};
    if (pointer && !memory->find(memory->context, pointer, variable_bytes, array))
        return jit_fail(error, JIT_BAD_ARGUMENT, "'%s' points " NO_KNOWN_ARRAY, in->name);
    values[INPUT_BEFORE].i = pointer ? pointer - array->start : 0;
    values[INPUT_AFTER].u = array->bytes - values[INPUT_BEFORE].u;
    return JIT_OK;
}

static jit_status read_inputs(jit_call *call, void *const *arguments, const jit_memory *memory, bool is_stale,
                              bool *changed, jit_error *error)
{
    for (int i = 0; i < call->task->inputs.count; i++) {
        const input *in = &call->task->inputs.items[i];
        ir_value value, *kept = &call->inputs[i * VALUES_PER_INPUT + INPUT_VALUE];
        if (in->source >= INPUT_ENTRIES)
            continue;
        if (in->source == INPUT_PARAMETER)
            value = ir_value_read(in->value->type, (const char *)arguments[in->index] + in->offset);
        else if (in->source == INPUT_VARIABLE)
            value.u = (uintptr_t)call->task->variables.items[in->index].address;
        else if (in->source == INPUT_GRID)
            value.i = call->grid[in->index];
        else if (!peek(call, in, memory, &value))
            return JIT_CALLBACK_FAILED;
        bool is_new = value.u != kept->u;
        *kept = value;
        *changed |= is_new;
        if (!in->array || !(is_new || is_stale))
            continue;
        jit_array earlier = call->arrays[i];
        jit_status status = find_array(call, i, memory, error);
        if (status)
            return status;
        *changed |= memcmp(&earlier, &call->arrays[i], sizeof earlier) != 0;
    }
    return JIT_OK;
}

static jit_status change_variant(jit_call *call, jit_error *error)
{
    variant *v;
    bool is_fresh;
    jit_status status = acquire_variant(call->task, &call->options, call->inputs, &v, &is_fresh, error);
    if (status)
        return status;
    size_t bytes = (v->value_count + 1) * (sizeof(ir_value) + sizeof(bool)) +
                   v->slots.count * sizeof(jit_slot) +
                   v->max_arguments * (sizeof(jit_argument) + sizeof(uint64_t));
    /* A call that goes through its sweeps changes variants at each execution, and must not allocate. */
    ir_value *room = bytes > call->room_bytes ? realloc(call->sheet.values, bytes) : call->sheet.values;
    release_variant(call->task, &call->options, room ? call->variant : v);
    if (!room)
        return jit_fail(error, JIT_OUT_OF_MEMORY, "out of memory while planning a task");
    call->room_bytes = bytes > call->room_bytes ? bytes : call->room_bytes;
    memset(room, 0, bytes);
    call->variant = v;
    call->slots = (jit_slot *)(room + v->value_count);
    call->arguments = (jit_argument *)(call->slots + v->slots.count);
    call->scalars = (uint64_t *)(call->arguments + v->max_arguments);
    call->sheet = (worksheet){room, (bool *)(call->scalars + v->max_arguments)};
    formulas_evaluate(v->formulas, call->inputs, call->task->inputs.count * VALUES_PER_INPUT, call->sheet);
    bool is_plain = v->sites.count == 0 && !call->options.no_guards && !call->task->has_context &&
                    !call->task->has_tables;
    call->binding = (jit_binding){.code = v->code,
                                  .slots = call->slots,
                                  .slot_count = v->slots.count,
                                  .max_arguments = v->max_arguments,
                                  .sequential_loops = v->sequential_loops,
                                  .peeks = call->binding.peeks,
                                  .is_plain = is_plain,
                                  .has_guards = v->sites.count > 0,
                                  .knobs = v->knobs,
                                  .outline = v->outline,
                                  .is_fresh = is_fresh};
    return JIT_OK;
}

/* If the span is too large to compute, it is the whole array. */
static jit_range range_of(const jit_call *call, int input_number, span s, bool *is_exact)
{
    const ir_value *own = &call->sheet.values[input_number * VALUES_PER_INPUT];
    ir_value begin, end;
    if (!worksheet_read(call->sheet, s.begin, &begin) || !worksheet_read(call->sheet, s.end, &end)) {
        *is_exact = false;
        return (jit_range){0, call->arrays[input_number].bytes};
    }
    return begin.i < end.i ? (jit_range){begin.u + own[INPUT_BEFORE].u, end.u + own[INPUT_BEFORE].u}
                           : (jit_range){0};
}

static jit_slot slot_for(const jit_call *call, const variant_slot *from)
{
    ir_value value = {0};
    if (from->input < 0) {
        uint64_t bytes =
            worksheet_read(call->sheet, from->bytes, &value) ? value.i > 0 ? value.u : 0 : UINT64_MAX / 2;
        return (jit_slot){.array.bytes = bytes, .zeroed = from->zeroed, .carried = from->carried};
    }
    bool is_exact = true;
    jit_slot slot = {.array = call->arrays[from->input],
                     .read = range_of(call, from->input, from->read, &is_exact),
                     .written = range_of(call, from->input, from->written, &is_exact),
                     .guarded = from->guarded,
                     .shared = from->shared,
                     .accesses = from->accesses};
    slot.overwritten = is_exact && worksheet_read(call->sheet, from->overwritten, &value) && value.u;
    return slot;
}

static bool is_same_slot(const jit_slot *a, const jit_slot *b)
{
    return !memcmp(&a->array, &b->array, sizeof a->array) && !memcmp(&a->read, &b->read, sizeof a->read) &&
           !memcmp(&a->written, &b->written, sizeof a->written) && a->overwritten == b->overwritten;
}

/* Returns whether the variant still admits the inputs. */
static bool update_formulas(jit_call *call)
{
    const variant *v = call->variant;
    formulas_update(v->formulas, call->inputs, call->task->inputs.count * VALUES_PER_INPUT, call->sheet);
    ir_value is_true;
    IR_EACH (term, v->precondition)
        if (!worksheet_read(call->sheet, term, &is_true) || !is_true.u)
            return false;
    return true;
}

jit_status follow_inputs(jit_call *call, bool *changed, jit_error *error)
{
    call->binding.has_run = false;
    if (!call->variant || !update_formulas(call)) {
        *changed = true;
        jit_status status = change_variant(call, error);
        if (status || !call->variant)
            return status;
    }
    call->is_bound = true;
    for (int i = 0; i < call->variant->slots.count; i++) {
        jit_slot slot = slot_for(call, &call->variant->slots.items[i]);
        *changed |= !is_same_slot(&slot, &call->slots[i]);
        call->slots[i] = slot;
    }
    return call->gathering ? add_gathered_slots(call, error) : JIT_OK;
}

jit_status jit_call_bind(jit_call *call, void *const *arguments, const jit_memory *memory,
                         bool arrays_changed, bool *changed, jit_error *error)
{
    /* Gathering changes the inputs that it moves, so such a call starts afresh each time. */
    bool was_bound = call->is_bound && !call->task->has_tables, has_new_inputs = !was_bound;
    call->is_bound = call->binding.is_fresh = false;
    *changed = !was_bound;
    jit_status status =
        read_inputs(call, arguments, memory, arrays_changed || !was_bound, &has_new_inputs, error);
    if (!status && call->task->has_tables)
        status = gather_rows(call, memory, error);
    if (status)
        return status;
    if (call->task->members.count)
        has_new_inputs |= read_fusion_inputs(call, memory);
    call->is_bound = !has_new_inputs;
    return has_new_inputs ? follow_inputs(call, changed, error) : JIT_OK;
}
