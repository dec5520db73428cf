/* What the host program has left this thread in the middle of, as its stack shows. */
#ifndef TORNADO_CORE_PROCESS_CALLER_H
#define TORNADO_CORE_PROCESS_CALLER_H

#include <stdbool.h>
#include <stddef.h>

/* Running a constructor or a destructor for dlopen or dlclose. It then holds the dynamic loader's lock, and
 * must not wait for another thread that loads code. */
bool caller_is_in_loader(void);
bool caller_is_exiting(void);
/* 0 on a stack that the thread didn't start with, such as a coroutine's. */
size_t caller_stack_left(void);

#endif
