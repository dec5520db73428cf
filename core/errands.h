/* Copies between the host's arrays and a device that are put off, to be made on another queue. The
 * arrays' marks already count them as made. */
#ifndef TORNADO_CORE_ERRANDS_H
#define TORNADO_CORE_ERRANDS_H

#include "core/resident.h"

typedef struct errand {
    bool to_host;
    const resident *resident;
    place start; /* of its replica */
    jit_range range;
} errand;

/* Starts zeroed. */
typedef struct errands {
    errand *items;
    size_t count, capacity;
} errands;

/* Queues those of one direction on `l`, which may be any lane of the step's device. */
tornado_status errands_run(const errands *all, bool to_host, const struct step *s, lane *l);

#endif
