/* What bindings touch. */
#ifndef TORNADO_CORE_STEPS_FOOTPRINT_H
#define TORNADO_CORE_STEPS_FOOTPRINT_H

#include "compiler/jit.h"

/* The bytes of arrays that it may read, plus those that it may write. */
uint64_t footprint_bytes(const jit_binding *binding);

/* The latter alone. */
uint64_t footprint_written_bytes(const jit_binding *binding);

/* The last slot for the array with this handle, or -1. */
int footprint_slot_of(const jit_binding *binding, const void *handle);
bool footprint_writes(const jit_binding *binding, const void *handle);

/* A slot of `a` that keeps the two from running at the same time, or NULL. */
const jit_slot *footprint_conflict(const jit_binding *a, const jit_binding *b, bool share_buffers);

#endif
