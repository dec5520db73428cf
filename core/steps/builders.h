/* Has the drivers' compilers build several programs at once, on up to a thread for each core. */
#ifndef TORNADO_CORE_STEPS_BUILDERS_H
#define TORNADO_CORE_STEPS_BUILDERS_H

#include "core/steps/step.h"

/* Starts as BUILDERS_INIT. Only one thread may use it. */
typedef struct builders {
    pthread_mutex_t lock;
    struct order *first, *last, *waiting;
    int working; /* threads that will look for another order */
} builders;

#define BUILDERS_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}

/* Starts on the program of a step that awaits it, unless it has been asked for before. step_build then waits
 * for it, or builds it after all. The step may be bound anew meanwhile. */
void builders_order(builders *b, const step *s, const step_context *context);
/* Waits for all orders, and forgets them. */
void builders_wait(builders *b);

#endif
