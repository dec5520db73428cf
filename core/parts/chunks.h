/* Decides whether a step runs in chunks: ranges of its longest loop, which let its copies overlap its kernels
 * and each other. Chunks have kernels of their own, which may round differently. So this is settled before
 * the step first runs, from its binding and its arrays' modes alone, and the driver compiles only one of the
 * two. */
#ifndef TORNADO_CORE_CHUNKS_H
#define TORNADO_CORE_CHUNKS_H

#include "core/steps/traffic.h"

/* For a step that is being bound: whether chunks_prepare may find a use for it, so that its program should
 * wait. */
bool chunks_are_possible(const step *s, const jit_binding *whole);
/* For a bound step with that traffic. If chunks pay, sets `s->chunk_length` and builds their program. */
tornado_status chunks_prepare(step *s, traffic t, step_context *context);

typedef struct chunk {
    jit_sweep sweep;
    jit_part part; /* empty after the last */
} chunk;

/* These bind `s->parts`. The code around the loop goes with the first chunk and the last. */
tornado_status chunk_first(step *s, chunk *c);
tornado_status chunk_next(step *s, chunk *c);

#endif
