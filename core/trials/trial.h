/* Times the selected graphs on one candidate for dynamic reconfiguration or autotuning. */
#ifndef TORNADO_CORE_TRIAL_H
#define TORNADO_CORE_TRIAL_H

#include "core/base/error.h"
#include "core/plans/plan.h"

typedef struct candidate {
    tornado_device *device;
    bool direct;       /* the plain functions; `device` is the cpu */
    uint64_t ready_ns; /* that opening and compiling took, if they were done beforehand */
} candidate;

typedef struct trial {
    bool warm;             /* times repeated executions, instead of the first */
    uint64_t to_beat_ns;   /* it may give up once it is far behind this */
    tornado_status status; /* of the candidate */
    bool may_recover;      /* it failed or had no compiler, for a reason that may pass */
    uint64_t ns;           /* UINT64_MAX if it failed, or if the plain functions couldn't be called */
    uint64_t ready_ns;     /* the part of `ns` that opening and compiling took */
} trial;

/* Such a failure would be the same on any device. */
static inline bool is_users_fault(tornado_status status)
{
    return status == TORNADO_ERROR_BOUNDS || status == TORNADO_ERROR_DIVISION_BY_ZERO ||
           status == TORNADO_ERROR_ARRAY || status == TORNADO_ERROR_NO_DATA || status == TORNADO_ERROR_CHECK;
}

/* These move a step, or the selected ones, unless the environment chose their device. */
void candidate_take_step(const candidate *c, step *s);
void candidate_take_plan(const candidate *c, tornado_plan *plan);

/* The candidate must have taken the plan. Fails only if content on a device couldn't be put back. */
tornado_status trial_run(tornado_plan *plan, const candidate *c, trial *t);

/* Between these two, the plan's work isn't counted, and the failures of candidates leave no message. */
typedef struct aside {
    uint64_t unseen[METRIC_COUNT], *metrics;
    saved_message message;
} aside;

void trial_step_aside(tornado_plan *plan, aside *a);
/* Returns `status`. A failure gets `when` before its message. */
tornado_status trial_come_back(tornado_plan *plan, const aside *a, tornado_status status, const char *when);

#endif
