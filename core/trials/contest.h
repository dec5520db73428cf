/* Holds the trials of dynamic reconfiguration, in the order that a policy asks for. */
#ifndef TORNADO_CORE_CONTEST_H
#define TORNADO_CORE_CONTEST_H

#include "core/trials/trial.h"

typedef struct contest {
    tornado_policy policy;
    tornado_trials trials;
    candidate candidates[MAX_LANES]; /* each device, and then the plain functions if there is a cpu */
    int count;
    int winner;      /* -1 for none */
    bool is_tainted; /* a candidate failed for a reason that may pass, such as a full device */
} contest;

contest contest_new(tornado_policy policy, tornado_trials trials);
/* NULL without a cpu. */
const candidate *contest_plain_functions(const contest *c);
/* Leaves the selected steps on whichever candidate was tried last. */
tornado_status contest_hold(contest *c, tornado_plan *plan);

#endif
