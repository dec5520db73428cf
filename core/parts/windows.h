/* A window is the stretch of an array that one batch touches. This lays out a binding's windows and scratch
 * in a single buffer. */
#ifndef TORNADO_CORE_WINDOWS_H
#define TORNADO_CORE_WINDOWS_H

#include "compiler/jit.h"

typedef struct window {
    jit_range range; /* of the array or scratch; slots that overlap have the same */
    uint64_t offset; /* of its first byte, in the buffer */
} window;

/* Fills in a window for each slot, and returns the bytes that the buffer needs. */
uint64_t windows_lay_out(const jit_binding *binding, window *windows);

#endif
