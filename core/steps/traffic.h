/* What crosses a device's bus at each execution, as the transfer modes foretell it. Only speed depends on
 * this. */
#ifndef TORNADO_CORE_STEPS_TRAFFIC_H
#define TORNADO_CORE_STEPS_TRAFFIC_H

#include "core/steps/step.h"

typedef struct traffic {
    uint64_t up, down; /* bytes */
} traffic;

/* These serve once the selected steps are bound, and scratch is found. */
traffic traffic_of(const step *s);
/* The same for a part of the step. */
traffic traffic_of_part(const step *s, const jit_binding *part);

/* Before the step runs: pins those of its arrays that are worth it. */
void traffic_pin_arrays(const step *s, const step_context *context);

#endif
