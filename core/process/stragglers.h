/* Threads of ours that may still be at work when the program exits. A driver's compiler crashes if exit runs
 * its destructors under it, so exit waits for them. */
#ifndef TORNADO_CORE_PROCESS_STRAGGLERS_H
#define TORNADO_CORE_PROCESS_STRAGGLERS_H

#include <pthread.h>

typedef enum straggler_kind {
    STRAGGLER_TRIAL,
    STRAGGLER_EXECUTION, /* only exit waits for these: a thread may start one, and end */
    STRAGGLER_KIND_COUNT
} straggler_kind;

/* As thread_start. The last thing that `work` does is to call straggler_finish. */
int straggler_start(straggler_kind kind, pthread_t *thread, void *(*work)(void *), void *argument);
void straggler_finish(straggler_kind kind);

/* Makes the calling thread wait for them when it ends or calls exit. */
void stragglers_wait_at_exit(void);

#endif
