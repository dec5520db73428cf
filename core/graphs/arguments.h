/* The stored arguments of one call of a task. */
#ifndef TORNADO_CORE_GRAPHS_ARGUMENTS_H
#define TORNADO_CORE_GRAPHS_ARGUMENTS_H

#include <tornado/module.h>

#include "compiler/jit.h"
#include "core/arrays/array.h"

/* The array that a pointer meant when it was passed. Each word of a struct gets one, as only the
 * compiler knows which are pointers; it never asks about the others. */
typedef struct pointee {
    const void *pointer;
    array *array;   /* NULL while none is known */
    uint64_t epoch; /* of the registry, when `array` was looked up */
    int parameter;
} pointee;

typedef struct arguments {
    const jit_signature *signature;
    void **values;     /* as jit_call_bind takes them */
    pointee *pointees; /* in the parameters' order */
    size_t pointee_count;
    bool values_changed, arrays_changed; /* set here, cleared by the owner */
} arguments;

/* values[i] points to the value of parameter i. NULL gives zeros. */
tornado_status arguments_init(arguments *a, const jit_signature *signature, const void *const *values);
/* The copy's pointers mean the same arrays as the original's. */
tornado_status arguments_copy(arguments *to, const arguments *from);
/* Likewise, over the arguments of `to` from number `first` on, which have the same types. */
void arguments_copy_into(arguments *to, int first, const arguments *from);
/* Accepts a zeroed struct. */
void arguments_destroy(arguments *a);

void arguments_set_all(arguments *a, const void *const *values);

/* What tornado_plan_set_arg was given. */
typedef struct argument_value {
    enum {
        VALUE_INTEGER, /* wraps to fit an integer */
        VALUE_FLOAT,   /* must fit */
        VALUE_POINTER,
        VALUE_STRUCT
    } kind;
    long double number;
    const void *pointer;
    size_t bytes; /* of a struct */
} argument_value;

tornado_status argument_value_of(const tornado_value *given, argument_value *value);

typedef union argument_room {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    _Float16 f16;
    float f32;
    double f64;
    const void *pointer;
} argument_room;

/* Converts as a call would, and tells where the result is: in `to`, unless it is a struct. Fails where C
 * would refuse, or leave the result undefined. */
tornado_status argument_convert(const jit_parameter *parameter, const argument_value *value,
                                argument_room *to, const void **converted);
/* Likewise, into argument `index`. */
tornado_status arguments_assign(arguments *a, int index, const argument_value *value);

/* The name of a parameter that points into the array, or NULL. */
const char *arguments_name_of(const arguments *a, const array *target);

#endif
