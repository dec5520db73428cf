/* TORNADO_CHECK: compares what a step does with a sequential run of its task. That run works on copies, and
 * the step runs as it always would, fused, batched or split. */
#ifndef TORNADO_CORE_PLANS_CHECK_H
#define TORNADO_CORE_PLANS_CHECK_H

#include "core/steps/step.h"

typedef struct check {
    step *first; /* of the steps that run as one */
    int count;
    workspace *workspace;
    jit_reference *reference; /* NULL if there is nothing to compare with */
    tornado_status status;    /* of a callback that failed */
} check;

/* Whether the environment asks for checks that leave no iteration out. */
bool check_is_of_everything(void);

/* Just before `count` bound steps run, once all earlier ones have finished. The check must stay where it is,
 * and needs check_end even after a failure. */
tornado_status check_begin(check *c, step *first, int count);
/* Once they have finished, with `status`. Gives that if it is a failure, and else the check's own. */
tornado_status check_end(check *c, tornado_status status);

#endif
