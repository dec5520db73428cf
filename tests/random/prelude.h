/* What generated suites use. */
#ifndef TORNADO_TESTS_RANDOM_PRELUDE_H
#define TORNADO_TESTS_RANDOM_PRELUDE_H

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/support/differential.h"

/* These sizes are too small for it to pay. */
__attribute__((constructor)) static void force_time_tiling(void)
{
    setenv("TORNADO_TIME_TILING", "always", 0);
}

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        __auto_type first_ = (a);                                                                            \
        (a) = (b);                                                                                           \
        (b) = first_;                                                                                        \
    } while (0)

struct cell {
    int8_t sign;
    uint8_t tag;
    short level;
    unsigned count;
};

static inline struct cell make_cell(unsigned bits)
{
    return (struct cell){.tag = bits >> 3, .level = (short)bits, .count = bits * 5};
}

static inline int whole_part(double x)
{
    return x > -1000 && x < 1000 ? (int)x : 0;
}

#define random_whole(T, count, low, high)                                                                    \
    ({                                                                                                       \
        __typeof__(T) *made_ = random_between(T, count, low, high);                                          \
        for (int i_ = 0; i_ < (count); i_++)                                                                 \
            made_[i_] = (int)made_[i_];                                                                      \
        made_;                                                                                               \
    })

/* Pointers to `count` rows, `pitch` elements apart. */
#define table_of(first, count, pitch, is_reversed)                                                           \
    ({                                                                                                       \
        __auto_type start_ = (first);                                                                        \
        __typeof__(start_) *rows_ = random_array(__typeof__(start_), count);                                 \
        for (int row_ = 0; row_ < (count); row_++)                                                           \
            rows_[(is_reversed) ? (count) - 1 - row_ : row_] = start_ + row_ * (pitch);                      \
        rows_;                                                                                               \
    })

/* For checking the generator itself with sanitizers. */
#ifdef DIRECT_CALLS_ONLY
#define assert_random_task(task, arguments, is_strict) task arguments
#else
/* The tolerance only lets zeros differ in sign, as they may after fmax or a reordered sum. */
#define assert_random_task(task, arguments, is_strict)                                                       \
    assert_task(task, arguments, .tolerance = DBL_MIN, .sequential = ANY_LOOPS, .strict_math = (is_strict))
#endif

#endif
