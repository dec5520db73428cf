#include "core/graphs/arguments.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/util.h"

static size_t padded(size_t bytes)
{
    return round_up(bytes, alignof(max_align_t));
}

static size_t pointees_of(const jit_parameter *parameter)
{
    bool may_point = parameter->kind == JIT_POINTER || parameter->kind == JIT_STRUCT;
    return may_point ? parameter->bytes / sizeof(void *) : 0;
}

/* One allocation holds the table of values, the pointees, and the values. */
static tornado_status allocate(arguments *a, const jit_signature *signature)
{
    size_t pointee_count = 0, value_bytes = 0;
    for (int i = 0; i < signature->parameter_count; i++) {
        pointee_count += pointees_of(&signature->parameters[i]);
        value_bytes += padded(signature->parameters[i].bytes);
    }
    size_t head_bytes =
        padded(signature->parameter_count * sizeof(void *) + pointee_count * sizeof(pointee) + 1);
    void **values = calloc(1, head_bytes + value_bytes);
    if (!values)
        return fail_out_of_memory();
    *a = (arguments){signature,     values, (pointee *)(values + signature->parameter_count),
                     pointee_count, true,   true};

    char *value = (char *)values + head_bytes;
    pointee *next = a->pointees;
    for (int i = 0; i < signature->parameter_count; i++) {
        values[i] = value;
        value += padded(signature->parameters[i].bytes);
        for (size_t left = pointees_of(&signature->parameters[i]); left > 0; left--)
            next++->parameter = i;
    }
    return TORNADO_OK;
}

tornado_status arguments_init(arguments *a, const jit_signature *signature, const void *const *values)
{
    TRY(allocate(a, signature));
    if (values)
        arguments_set_all(a, values);
    return TORNADO_OK;
}

void arguments_copy_into(arguments *to, int first, const arguments *from)
{
    for (int i = 0; i < from->signature->parameter_count; i++)
        memcpy(to->values[first + i], from->values[i], from->signature->parameters[i].bytes);
    pointee *own = to->pointees;
    for (int i = 0; i < first; i++)
        own += pointees_of(&to->signature->parameters[i]);
    for (const pointee *p = from->pointees; p < from->pointees + from->pointee_count; p++, own++) {
        array *earlier = own->array;
        *own = (pointee){p->pointer, p->array, p->epoch, own->parameter};
        if (earlier == p->array)
            continue;
        to->arrays_changed = true;
        array_retain(p->array);
        array_release(earlier);
    }
}

tornado_status arguments_copy(arguments *to, const arguments *from)
{
    TRY(allocate(to, from->signature));
    arguments_copy_into(to, 0, from);
    return TORNADO_OK;
}

void arguments_destroy(arguments *a)
{
    for (size_t i = 0; i < a->pointee_count; i++)
        array_release(a->pointees[i].array);
    free(a->values);
}

static void look_up_again(arguments *a, pointee *p, const char *word)
{
    const void *pointer;
    memcpy(&pointer, word, sizeof pointer);
    uint64_t epoch = array_epoch();
    if (p->pointer == pointer && p->epoch == epoch)
        return;
    array *found = array_find(pointer);
    a->arrays_changed |= found != p->array;
    array_release(p->array);
    *p = (pointee){pointer, found, epoch, p->parameter};
}

/* `pointees` are the parameter's own. */
static void store(arguments *a, int index, pointee *pointees, const char *value)
{
    const jit_parameter *parameter = &a->signature->parameters[index];
    if (memcmp(a->values[index], value, parameter->bytes) != 0) {
        memcpy(a->values[index], value, parameter->bytes);
        a->values_changed = true;
    }
    for (size_t i = 0; i < pointees_of(parameter); i++)
        look_up_again(a, &pointees[i], value + i * sizeof(void *));
}

void arguments_set_all(arguments *a, const void *const *values)
{
    pointee *pointees = a->pointees;
    for (int i = 0; i < a->signature->parameter_count; i++) {
        store(a, i, pointees, values[i]);
        pointees += pointees_of(&a->signature->parameters[i]);
    }
}

tornado_status argument_value_of(const tornado_value *given, argument_value *value)
{
    /* Other languages don't expect an integer to wrap. */
    *value = (argument_value){.kind = VALUE_FLOAT};
    switch (given->kind) {
    case TORNADO_KIND_BOOL:
        value->number = given->as.integer != 0;
        return TORNADO_OK;
    case TORNADO_KIND_SIGNED:
        value->number = given->as.integer;
        return TORNADO_OK;
    case TORNADO_KIND_UNSIGNED:
        value->number = given->as.unsigned_integer;
        return TORNADO_OK;
    case TORNADO_KIND_FLOAT:
        value->number = given->as.real;
        return TORNADO_OK;
    case TORNADO_KIND_POINTER:
    case TORNADO_KIND_CONTEXT:
        *value = (argument_value){.kind = VALUE_POINTER, .pointer = given->as.pointer};
        return TORNADO_OK;
    case TORNADO_KIND_STRUCT:
        *value = (argument_value){.kind = VALUE_STRUCT, .pointer = given->as.pointer, .bytes = given->bytes};
        return value->pointer ? TORNADO_OK : fail_null("struct's address", NULL);
    default:
        return fail(TORNADO_ERROR_ARGUMENT, "%d is no kind of argument", (int)given->kind);
    }
}

static tornado_status to_integer(const jit_parameter *parameter, const argument_value *value,
                                 argument_room *to)
{
    long double whole = truncl(value->number);
    bool is_signed = parameter->kind == JIT_SIGNED;
    long double limit = ldexpl(1, 8 * (int)parameter->bytes - is_signed);
    /* An integer wraps, as in a call. */
    bool fits = value->kind == VALUE_FLOAT ? whole >= (is_signed ? -limit : 0) && whole < limit
                                           : whole >= INT64_MIN && whole <= UINT64_MAX;
    if (!fits)
        return fail(TORNADO_ERROR_ARGUMENT, "the value doesn't fit the integer '%s'", parameter->name);

    uint64_t bits = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    if (parameter->bytes == 1)
        to->u8 = bits;
    else if (parameter->bytes == 2)
        to->u16 = bits;
    else if (parameter->bytes == 4)
        to->u32 = bits;
    else
        to->u64 = bits;
    return TORNADO_OK;
}

static tornado_status check_struct(const jit_parameter *parameter, const argument_value *value)
{
    if (value->kind != VALUE_STRUCT)
        return fail(TORNADO_ERROR_ARGUMENT, "'%s' is neither a number nor an array", parameter->name);
    if (parameter->kind != JIT_STRUCT)
        return fail(TORNADO_ERROR_ARGUMENT, "'%s' takes no struct", parameter->name);
    if (value->bytes != parameter->bytes)
        return fail(TORNADO_ERROR_ARGUMENT, "'%s' takes a struct of %zu bytes, not %zu", parameter->name,
                    parameter->bytes, value->bytes);
    return TORNADO_OK;
}

tornado_status argument_convert(const jit_parameter *parameter, const argument_value *value,
                                argument_room *to, const void **converted)
{
    *to = (argument_room){.u64 = 0};
    *converted = value->kind == VALUE_STRUCT ? value->pointer : to;
    if (parameter->kind == JIT_STRUCT || value->kind == VALUE_STRUCT)
        return check_struct(parameter, value);
    if (parameter->kind == JIT_CONTEXT) {
        if (value->kind != VALUE_POINTER || value->pointer)
            return fail(TORNADO_ERROR_ARGUMENT, "'%s' takes only TORNADO_CONTEXT, a null pointer",
                        parameter->name);
        return TORNADO_OK;
    }
    if (parameter->kind == JIT_POINTER) {
        if (value->kind == VALUE_FLOAT || value->number != 0)
            return fail(TORNADO_ERROR_ARGUMENT, "'%s' takes an array, not a number", parameter->name);
        to->pointer = value->pointer;
        return TORNADO_OK;
    }
    if (value->kind == VALUE_POINTER)
        return fail(TORNADO_ERROR_ARGUMENT, "'%s' takes a number, not a pointer", parameter->name);

    if (parameter->kind == JIT_BOOL)
        to->u8 = value->number != 0;
    else if (parameter->kind != JIT_FLOAT)
        return to_integer(parameter, value, to);
    else if (parameter->bytes == sizeof to->f16)
        to->f16 = (_Float16)value->number;
    else if (parameter->bytes == sizeof to->f32)
        to->f32 = (float)value->number;
    else
        to->f64 = (double)value->number;
    return TORNADO_OK;
}

tornado_status arguments_assign(arguments *a, int index, const argument_value *value)
{
    if (index < 0 || index >= a->signature->parameter_count)
        return fail(TORNADO_ERROR_ARGUMENT, "there is no argument %d: the task takes %d, numbered from 0",
                    index, a->signature->parameter_count);
    argument_room room;
    const void *converted;
    TRY(argument_convert(&a->signature->parameters[index], value, &room, &converted));
    pointee *pointees = a->pointees;
    for (int i = 0; i < index; i++)
        pointees += pointees_of(&a->signature->parameters[i]);
    store(a, index, pointees, converted);
    return TORNADO_OK;
}

const char *arguments_name_of(const arguments *a, const array *target)
{
    for (size_t i = 0; i < a->pointee_count; i++)
        if (a->pointees[i].array == target)
            return a->signature->parameters[a->pointees[i].parameter].name;
    return NULL;
}
