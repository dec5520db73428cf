/* A sample is a task, and what its normal form must look like. */
#ifndef TORNADO_TESTS_NORMALISE_SAMPLE_H
#define TORNADO_TESTS_NORMALISE_SAMPLE_H

#include <stddef.h>
#include <stdint.h>
#include <tornado/record.h>
#include <tornado/task.h>

enum {
    LENGTH = 256 /* of `a` and `b`, whose elements are from 0 to 15. `n` and `m` are from -2 to 12. */
};

/* Each of `shape` is text that the printed form must have, or must lack if it starts with "!". "?" starts
 * part of the message with which the task is refused. */
void add_sample(tornado_function function, const char *const *shape);

#define SPARE __attribute__((unused))
#define SAMPLE(name, ...)                                                                                    \
    TORNADO_TASK static int name(int *a, int *b, int n, int m);                                              \
    __attribute__((constructor)) static void add_##name(void)                                                \
    {                                                                                                        \
        static const char *const shape[] = {__VA_ARGS__, NULL};                                              \
        add_sample((tornado_function)name, shape);                                                           \
    }                                                                                                        \
    TORNADO_TASK static int name(SPARE int *a, SPARE int *b, SPARE int n, SPARE int m)

#define COUNTED "!loop {", "!exit"

typedef struct matrix {
    int *data;
    int rows, columns;
    double *unused;
} matrix;

typedef struct filter {
    int taps[4];
    int *out;
    short count;
} filter;

typedef struct extremes {
    int least, most;
} extremes;

/* Tasks of other signatures, in inputs.c. */
void by_pointer(const matrix *in, matrix *out, const int *ignored, int unread);
void by_value(filter f, const int *in);
void from_file_scope(void);
void swaps_structs(matrix *first, matrix *second, int steps);
extremes returns_struct(const int *begin, const int *end, const int *bias);
void work_item(tornado_context *context, int *out, const int *in, int n);

extern int *table, table_length, calls;

#endif
