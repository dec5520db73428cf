#ifndef TORNADO_TESTS_FAULTS_HOOKS_H
#define TORNADO_TESTS_FAULTS_HOOKS_H

/* From now on, allocations and new threads ask fault_strikes. Call it while there is one thread. */
void hooks_turn_on(void);

#endif
