/* A forked child has one thread, and whatever the others were in the middle of. */
#ifndef TORNADO_CORE_PROCESS_FORK_H
#define TORNADO_CORE_PROCESS_FORK_H

/* 1, and one more in each forked child. It tells a thread of this process from one that a fork left behind.
 */
extern int fork_generation;

#endif
