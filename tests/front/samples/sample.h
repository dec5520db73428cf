/* Each sample is a task that reads random inputs and appends results. meaning.c runs all that are linked. */
#ifndef TORNADO_TESTS_FRONT_SAMPLE_H
#define TORNADO_TESTS_FRONT_SAMPLE_H

#include <stdint.h>
#include <tornado/task.h>

enum {
    INPUT_COUNT = 16,
    MAX_RESULTS = 512,
};

typedef struct sample {
    int small[INPUT_COUNT]; /* 0 to 7 */
    int64_t bits[INPUT_COUNT];
    double real[INPUT_COUNT]; /* the second half has zeros, denormals, infinities and NaN */
    int integer_count, real_count;
    int64_t integers[MAX_RESULTS];
    double reals[MAX_RESULTS];
} sample;

static inline void put(sample *s, int64_t value)
{
    s->integers[s->integer_count++] = value;
}

static inline void put_real(sample *s, double value)
{
    s->reals[s->real_count++] = value;
}

#define SAMPLE(name) TORNADO_TASK static void name(sample *s)

#endif
