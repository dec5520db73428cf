/* Tasks in which everything is named for a word of words.h. They have a file to themselves, as the words
 * clash with most headers. */
#ifndef TORNADO_TESTS_INPUTS_NAMED_TASKS_H
#define TORNADO_TESTS_INPUTS_NAMED_TASKS_H

/* Of variables, which the first keeps alive around a loop and adds up. `x` has `n` elements, and `y` 256
 * more. */
unsigned kernel(unsigned *x, const unsigned *y, int n, int rounds);
/* Of functions, fields, constant tables and file-scope variables. */
void class(unsigned *x, const unsigned *y, int n);
/* Of parameters. */
void größe(float *global, const float *local, float half, int threadIdx, int this, const int *float4,
           int min);

#endif
