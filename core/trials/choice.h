/* Dynamic reconfiguration: where the selected graphs run best, found by trials and remembered by size. */
#ifndef TORNADO_CORE_CHOICE_H
#define TORNADO_CORE_CHOICE_H

#include <stdio.h>

#include "core/plans/plan.h"

/* Before each execution of a plan that has a chooser. If no candidate works, the steps stay where they are,
 * for the execution to tell why. */
tornado_status choice_make(tornado_plan *plan);
/* After an execution that failed: a winner that is to blame is forgotten, by other processes too. */
void choice_note_failure(tornado_plan *plan, tornado_status status);
/* Turns reconfiguration off, if it is on. Steps stay on their devices. */
void choice_end(tornado_plan *plan);
/* Its line of the trace. */
void choice_print(FILE *out, const struct chooser *c);

/* Makes the next execution hold new trials, if reconfiguration is on. */
void choice_forget(tornado_plan *plan);

#endif
