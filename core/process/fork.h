/* A forked child has one thread, and whatever the others were in the middle of. So a fork waits until no
 * thread holds a lock that the child may need. It doesn't wait for executions. */
#ifndef TORNADO_CORE_PROCESS_FORK_H
#define TORNADO_CORE_PROCESS_FORK_H

#include <pthread.h>
#include <stdbool.h>

/* 1, and one more in each forked child. It tells a thread of this process from one that a fork left behind.
 */
extern int fork_generation;

/* Other threads' forks wait from one of these to the other. They nest. No user's function may be called in
 * between, as it could wait for the thread that forks. */
void forks_hold_off(void);
void forks_allow(void);
bool forks_are_held_off(void);

/* For each lock that threads share beyond one plan. They hold off forks. */
void lock_take(pthread_mutex_t *lock);
void lock_drop(pthread_mutex_t *lock);

#endif
