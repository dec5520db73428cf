/* Turns a command's arguments into the array of pointers that a driver, a kernel or a library takes. The
 * array is at the start of `scratch`. False means that memory ran out. Inline, as launches can be very short.
 */
#ifndef TORNADO_PLUGINS_ARGUMENTS_H
#define TORNADO_PLUGINS_ARGUMENTS_H

#include "plugins/common/support.h"

/* Of a place in a buffer. NULL if there is no buffer. */
typedef void *pl_address_of(tornado_pl_buffer *buffer, uint64_t offset);

/* The one for a plugin whose buffers are the device's addresses themselves. */
static inline void *pl_address_in(tornado_pl_buffer *buffer, uint64_t offset)
{
    return buffer ? (char *)buffer + offset : NULL;
}

/* As a tornado_pl_native_function takes them: a pointer to each scalar, and the address of each place. */
static inline bool pl_arguments_for_native(pl_scratch *scratch, const tornado_pl_argument *arguments,
                                           size_t count, pl_address_of *address_of)
{
    if (!pl_scratch_reserve(scratch, count * sizeof(void *)))
        return false;
    void **values = scratch->memory;
    for (size_t i = 0; i < count; i++)
        values[i] = (void *)arguments[i].value ?: address_of(arguments[i].buffer, arguments[i].offset);
    return true;
}

/* As a kernel takes them: a pointer to each scalar, and a pointer to the address of each place. */
static inline bool pl_arguments_for_launch(pl_scratch *scratch, const tornado_pl_launch *launch,
                                           pl_address_of *address_of)
{
    size_t count = launch->argument_count;
    if (!pl_scratch_reserve(scratch, 2 * count * sizeof(void *)))
        return false;
    void **values = scratch->memory;
    for (size_t i = 0; i < count; i++) {
        const tornado_pl_argument *argument = &launch->arguments[i];
        values[i] = (void *)argument->value ?: &values[count + i];
        if (!argument->value)
            values[count + i] = address_of(argument->buffer, argument->offset);
    }
    return true;
}

#endif
