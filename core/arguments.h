/* The stored arguments of one call of a task. */
#ifndef TORNADO_CORE_ARGUMENTS_H
#define TORNADO_CORE_ARGUMENTS_H

#include "compiler/jit.h"
#include "core/array.h"

/* Ties a pointer to the array that it meant when it was passed. Each word of a struct gets one, as only the
 * compiler knows which are pointers; it never asks about the others. */
typedef struct pin {
    const void *pointer;
    array *array;   /* NULL while none is known */
    uint64_t epoch; /* of the registry, when `array` was looked up */
    int parameter;
} pin;

typedef struct arguments {
    const jit_signature *signature;
    void **values; /* as jit_call_bind takes them */
    pin *pins;     /* in the parameters' order */
    size_t pin_count;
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
        VALUE_INTEGER,
        VALUE_FLOAT,
        VALUE_POINTER
    } kind;
    long double number;
    const void *pointer;
} argument_value;

/* Converts as a call would. Fails where C would refuse, or leave the result undefined. */
tornado_status arguments_assign(arguments *a, int index, const argument_value *value);

/* The name of a parameter that points into the array, or NULL. */
const char *arguments_name_of(const arguments *a, const array *target);

#endif
