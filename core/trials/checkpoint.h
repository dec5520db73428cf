/* What a plan holds on devices, kept so that warm-ups and trials can put it back after each round. */
#ifndef TORNADO_CORE_CHECKPOINT_H
#define TORNADO_CORE_CHECKPOINT_H

#include "core/plans/plan.h"

typedef struct checkpoint {
    residents *all;
    struct saved_array *arrays; /* for the first of the residents; later ones are new */
    size_t count;
} checkpoint;

/* Saves the arrays' marks, and binds the selected steps without changing those. The checkpoint needs
 * checkpoint_destroy even after a failure. */
tornado_status checkpoint_bind(checkpoint *c, tornado_plan *plan);
/* Before the first round. */
tornado_status checkpoint_save_content(const checkpoint *c, const tornado_plan *plan);
/* After each. A replica that can't be restored stops being valid, as after a failed execution. */
tornado_status checkpoint_restore(const checkpoint *c);
/* After the last. They wait in the pool for the real execution, unless it may work in place. */
void checkpoint_drop_new_replicas(const checkpoint *c);
void checkpoint_destroy(checkpoint *c);

#endif
