/* A foreign call's binding has, in order: the arrays' slots of the C task that it stands in for, a slot for
 * each pointer, and the stages. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/devices/backend.h"
#include "core/foreign/call.h"
#include "core/foreign/stand_in.h"
#include "core/steps/footprint.h"

static tornado_status check_device(const callee *c, const tornado_device *device)
{
    if (c->file && !(device->info.formats & c->file->format))
        return fail(TORNADO_ERROR_UNSUPPORTED, "\"%s\" is %s, which %s doesn't take", c->file->path,
                    format_name(c->file->format), device->id);
    if (c->backend && backend_installed(c->backend) != backend_installed(device->plugin.name))
        return fail(TORNADO_ERROR_UNSUPPORTED, "'%s' is for the back end \"%s\", but the task is on %s",
                    c->name, c->backend, device->id);
    if (c->function && !device->plugin.call_native)
        return fail(TORNADO_ERROR_UNSUPPORTED, "%s doesn't run library tasks", device->id);
    return TORNADO_OK;
}

tornado_status foreign_call_new(const step *s, const callee *c, foreign_call **made)
{
    TRY(check_device(c, s->lane->device));
    const jit_signature *signature = s->arguments.signature;
    foreign_call *call = calloc(1, sizeof *call + signature->parameter_count * sizeof *call->operands);
    if (!call)
        return fail_out_of_memory();
    call->callee = c;
    for (int i = 0; i < signature->parameter_count; i++)
        if (signature->parameters[i].kind != JIT_CONTEXT)
            call->operands[call->operand_count++].parameter = i;
    *made = call;
    return TORNADO_OK;
}

void foreign_call_free(foreign_call *call)
{
    if (call)
        free(call->slots);
    free(call);
}

jit_status foreign_find_arrays(step *s, const jit_memory *memory, bool afresh, bool *changed,
                               jit_error *error)
{
    foreign_call *call = s->foreign;
    for (operand *o = call->operands; o < call->operands + call->operand_count; o++) {
        const jit_parameter *parameter = &s->arguments.signature->parameters[o->parameter];
        if (parameter->kind != JIT_POINTER)
            continue;
        const char *pointer = *(const char **)s->arguments.values[o->parameter];
        if (pointer == o->pointer && !afresh)
            continue;
        *changed = true;
        *o = (operand){.parameter = o->parameter, .pointer = pointer};
        if (pointer && !memory->find(memory->context, pointer, 0, &o->array)) {
            snprintf(error->message, sizeof error->message, "'%s' points " NO_KNOWN_ARRAY, parameter->name);
            return JIT_BAD_ARGUMENT;
        }
    }
    return JIT_OK;
}

static int add_slot(foreign_call *call, jit_slot slot)
{
    call->slots[call->binding.slot_count] = slot;
    return call->binding.slot_count++;
}

static uint64_t offset_of(const operand *o)
{
    return o->pointer - o->array.start;
}

/* C lets code reach backwards from a pointer, so footprints are whole arrays. `guarded` makes a window one.
 */
static jit_slot slot_for(const step *s, const operand *o)
{
    jit_slot slot = {.array = o->array, .guarded = true};
    jit_range whole = {0, o->array.bytes};
    if (!s->node->foreign) {
        /* The compiler's slots leave out what it read for itself while binding. */
        if (jit_call_binding(s->call)->peeks)
            slot.read = whole;
        return slot;
    }
    tornado_access_ access = s->node->foreign->accesses[o->parameter];
    if (access == TORNADO_READS_ || access == TORNADO_UPDATES_)
        slot.read = whole;
    if (access != TORNADO_READS_)
        slot.written = whole;
    slot.overwritten = access == TORNADO_OVERWRITES_;
    if (slot.overwritten)
        slot.written.begin = offset_of(o);
    return slot;
}

/* A replica, or a window, keeps the host's address modulo JIT_ALIGNMENT. Only a replica promises more. */
static bool needs_stage(const operand *o, uint64_t alignment, const step_context *context)
{
    if (!o->array.handle || o->array.bytes == 0 || alignment == 0)
        return false;
    if (alignment > JIT_ALIGNMENT && (context->memory_limit || context->batch_bytes))
        return true;
    return ((uintptr_t)o->array.start % JIT_ALIGNMENT + offset_of(o)) % alignment != 0;
}

/* Pointers into one array share a stage if one shift aligns them all. Otherwise they would see two copies. */
static tornado_status give_stage(const step *s, operand *o, const step_context *context)
{
    foreign_call *call = s->foreign;
    const tornado_device *device = s->lane->device;
    uint64_t alignment = device->info.argument_alignment;
    if (!needs_stage(o, alignment, context))
        return TORNADO_OK;
    for (const operand *other = call->operands; other < call->operands + call->operand_count; other++) {
        if (other->array.handle != o->array.handle)
            continue;
        bool is_in_step = (offset_of(other) - offset_of(o)) % alignment == 0;
        if (is_in_step && other < o)
            o->stage = other->stage;
        if (!is_in_step && footprint_writes(&call->binding, o->array.handle)) {
            const jit_parameter *parameters = s->arguments.signature->parameters;
            return fail(TORNADO_ERROR_UNSUPPORTED,
                        "'%s' and '%s' point into one array that the task writes, and %s can only pass such "
                        "pointers if they are a multiple of %" PRIu64 " bytes apart",
                        parameters[o->parameter].name, parameters[other->parameter].name, device->id,
                        alignment);
        }
    }
    o->owns_stage = o->stage == NO_SLOT;
    if (o->owns_stage)
        o->stage = add_slot(call, (jit_slot){.array.bytes = o->array.bytes + alignment});
    return TORNADO_OK;
}

tornado_status foreign_bind(step *s, const step_context *context)
{
    static const jit_code no_code;
    static const jit_binding no_task;
    foreign_call *call = s->foreign;
    const jit_binding *analysed = s->call ? jit_call_binding(s->call) : &no_task;
    if (s->call)
        TRY(stand_in_check(s, analysed, context->no_guards));
    TRY(RESERVE(call->slots, call->slot_capacity, analysed->slot_count + 2 * call->operand_count));
    call->binding = (jit_binding){
        .code = call->callee->file ? &call->callee->file->code : &no_code,
        .slots = call->slots,
        .max_arguments = call->operand_count,
        .peeks = analysed->peeks,
    };
    for (int i = 0; i < analysed->slot_count; i++)
        if (analysed->slots[i].array.handle)
            add_slot(call, analysed->slots[i]);

    const operand *end = call->operands + call->operand_count;
    for (operand *o = call->operands; o < end; o++) {
        o->slot = o->array.handle ? add_slot(call, slot_for(s, o)) : NO_SLOT;
        o->stage = NO_SLOT;
        o->owns_stage = false;
    }
    for (operand *o = call->operands; o < end; o++)
        TRY(give_stage(s, o, context));
    return TORNADO_OK;
}
