#include "core/process/callout.h"

#include <stdint.h>

typedef struct callout {
    uintptr_t step;
    const struct callout *outer; /* whose function has executed another plan */
} callout;

static _Thread_local const callout *innermost;

void call_out(const struct step *s, void (*function)(void *argument), void *argument)
{
    callout c = {(uintptr_t)s, innermost};
    innermost = &c;
    function(argument);
    innermost = c.outer;
}

bool is_in_callout(void)
{
    return innermost;
}

bool is_in_callout_for(const struct step *begin, const struct step *end)
{
    for (const callout *c = innermost; c; c = c->outer)
        if (c->step >= (uintptr_t)begin && c->step < (uintptr_t)end)
            return true;
    return false;
}
