/* The tasks of the scenarios. A parameter has the name of its array, so that messages can be checked. */
#ifndef TORNADO_TESTS_FAULTS_TASKS_H
#define TORNADO_TESTS_FAULTS_TASKS_H

#include <tornado.h>

void blend(int *middle, const int *held, const int *input, int n);
void finish(int *output, const int *middle, int offset, int n);
void advance(int *state, int *tally, int n);
long total(const int *state, int n);
/* It needs a guard, and has a table of rows. */
void shuffle(int *const *rows, const int *input, const int *held, int n);

#endif
