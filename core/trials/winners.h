/* The winners of trials, kept in the cache directory for later plans and processes. */
#ifndef TORNADO_CORE_WINNERS_H
#define TORNADO_CORE_WINNERS_H

#include "core/cache/disk_store.h"
#include "core/trials/contest.h"

/* Whether a choice for one size, in bytes of footprints, serves the other. */
static inline bool is_like_size(uint64_t a, uint64_t b)
{
    return a == b || (a / 2 < b && b / 2 < a);
}

/* Of all that decides the contest but sizes: the selected graphs, the options and the devices. */
disk_key winners_key(const tornado_plan *plan, const contest *c);
/* Likewise for the tuning of a bound step: its task, the options, the device and its compiler. */
disk_key winners_tuning_key(const tornado_plan *plan, const step *s);
/* A winner is an index of the contest's candidates, or a tuning's number. -1 is none, and saving it forgets
 * what is there. */
int winners_find(disk_key key, uint64_t bytes);
void winners_save(disk_key key, uint64_t bytes, int winner);

#endif
