/* A call from an execution into the user's code. That code may call the library, and then must never be made
 * to wait for the execution that it is a part of. */
#ifndef TORNADO_CORE_PROCESS_CALLOUT_H
#define TORNADO_CORE_PROCESS_CALLOUT_H

#include <stdbool.h>

struct step;

/* Calls `function` on behalf of the step. */
void call_out(const struct step *s, void (*function)(void *argument), void *argument);

/* Whether this thread is in one: for any step, or for one of these. */
bool is_in_callout(void);
bool is_in_callout_for(const struct step *begin, const struct step *end);

#endif
