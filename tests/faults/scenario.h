/* The ways to use the library that faults are injected into. Most run one graph for a few rounds:
 *
 *   middle = held + input      held is sent once; input is edited before each round; middle is scratch
 *   output = middle + round
 *   state += ..., tally += ... state stays on the device until the end; tally goes there and back
 *   the sum of state */
#ifndef TORNADO_TESTS_FAULTS_SCENARIO_H
#define TORNADO_TESTS_FAULTS_SCENARIO_H

#include <tornado.h>

#include "tests/faults/fault.h"

enum {
    LENGTH = 1024,
    ROUNDS = 3
};

/* How much of a scenario is also tried in a new process, which has yet to open devices and compile. */
typedef enum coldness {
    ONLY_WARM,
    ALSO_COLD,
    ALSO_COLD_WITH_ISL
} coldness;

typedef struct scenario {
    const char *name;
    tornado_status (*set_up)(tornado_plan *plan);
    tornado_status (*interlude)(tornado_plan *plan); /* before the second round */
    tornado_status (*execute)(tornado_plan *plan);   /* in place of tornado_plan_execute */
    bool (*has_fired)(tornado_plan *plan);           /* after the last round, without faults, on "remote" */
    const char *variable, *value;                    /* for the environment */
    bool is_irregular;                               /* `shuffle` follows, on output and tally */
    bool has_library_task;                           /* one that does nothing with tally follows */
    bool finds_devices;                              /* faults begin before any plugin has been loaded */
    bool has_no_plan;                                /* each round is a tornado_run of `advance` */
    coldness coldness;
    int thinning; /* unless 0: it comes to so many places that this many are passed over for each that is
                     tried */
} scenario;

extern const scenario scenarios[];
extern const int scenario_count;

/* Whether the flaky plugin stands in front of "remote". */
bool is_on_test_back_end(void);

/* Goes through the scenario as a user would who reads the errors and carries on, and ends the process if
 * anything is amiss. Without a fault, nothing may fail. Returns how many calls did. */
int attempt(const scenario *s, const fault *f);

#endif
