/* The parallel part of trials: candidates open their devices and fill the process's caches with their code,
 * on a thread each. Whatever fails there is left for the trial to find. */
#ifndef TORNADO_CORE_RACE_H
#define TORNADO_CORE_RACE_H

#include "core/trials/trial.h"

typedef struct race race;

/* NULL without memory. */
race *race_start(const tornado_plan *plan, const candidate *candidates, int count);
/* Gives the next candidate to be ready, and how long it took. -1 if none is left, or none is ready within
 * `limit_ns` of the start. */
int race_next(race *r, uint64_t limit_ns, uint64_t *ready_ns);
/* The rest go on in the background, and need nothing of the plan. */
void race_leave(race *r);

#endif
