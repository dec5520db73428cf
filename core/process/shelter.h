/* Compilers and drivers expect what a main thread starts with, and a host program's thread may have neither:
 * megabytes of stack, and floating point that rounds to nearest, keeps denormals and never traps. */
#ifndef TORNADO_CORE_PROCESS_SHELTER_H
#define TORNADO_CORE_PROCESS_SHELTER_H

#include <tornado/status.h>

/* Calls `work` with both, on another thread if need be, and passes on its failure. */
tornado_status call_sheltered(tornado_status (*work)(void *argument), void *argument);

#endif
