/* Times the selected graphs on one candidate for dynamic reconfiguration. */
#ifndef TORNADO_CORE_TRIAL_H
#define TORNADO_CORE_TRIAL_H

#include "core/plan.h"

typedef struct candidate {
    tornado_device *device;
    bool direct;       /* the plain functions; `device` is the cpu */
    uint64_t ready_ns; /* that opening and compiling took, if they were done beforehand */
} candidate;

typedef struct trial {
    bool warm;             /* times repeated executions, instead of the first */
    uint64_t to_beat_ns;   /* it may give up once it is far behind this */
    tornado_status status; /* of the candidate */
    uint64_t ns;           /* UINT64_MAX if it failed, or if the plain functions couldn't be called */
    uint64_t ready_ns;     /* the part of `ns` that opening and compiling took */
} trial;

/* The steps must have been moved to the candidate. Fails only if content on a device couldn't be put back. */
tornado_status trial_run(tornado_plan *plan, const candidate *c, trial *t);

/* Opens each candidate and fills the process's caches with its code, on a thread each, and sets `ready_ns`.
 * Whatever fails here is left for the trial to find. */
void ready_candidates(const tornado_plan *plan, candidate *candidates, size_t count);

#endif
