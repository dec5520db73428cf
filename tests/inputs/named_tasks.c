#include "tests/inputs/named_tasks.h"

#include <tornado/task.h>

#include "tests/inputs/words.h"

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#pragma GCC diagnostic ignored "-Wshadow"

/* NOLINTBEGIN: the names are the point, and the macros make declarators */

#define DECLARE(word) unsigned word = *next++;
#define STIR(word) word = word * 3 + last, last = word >> 1;
#define ADD(word) +word

TORNADO_TASK unsigned kernel(unsigned *x, const unsigned *y, int n, int rounds)
{
    unsigned sum = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        const unsigned *next = y + i;
        unsigned last = 1;
        ALL_WORDS(DECLARE)
        for (int k = 0; k < rounds; k++) {
            ALL_WORDS(STIR)
        }
        x[i] = ALL_WORDS(ADD);
        sum += x[i] < 9 ? x[i] : 9;
    }
    return sum;
}

/* The tasks have taken two of the words. */
#define kernel other_kernel
#define class other_class
#define größe other_größe

#define FIELD(word) unsigned word;
#define FUNCTION(word)                                                                                       \
    static unsigned word(unsigned word)                                                                      \
    {                                                                                                        \
        return word * 3 + sizeof #word;                                                                      \
    }
#define TABLE(word) static const unsigned word[2] = {sizeof #word, 7};
#define VARIABLE(word) static unsigned word = sizeof #word;

typedef struct fields {
    CUDA_WORDS(FIELD)
} fields;

HLS_AND_LIBRARY_WORDS(FUNCTION)
OPENCL_WORDS(TABLE)
OWN_WORDS(VARIABLE)

#define CALL(word) sum = word(sum);
#define LOOK_UP(word) sum += word[sum & 1];
#define READ(word) sum += word;
#define READ_FIELD(word) sum += ((const fields *)(y + i))->word;

#undef class
TORNADO_TASK void class(unsigned *x, const unsigned *y, int n)
#define class other_class
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        unsigned sum = x[i];
        HLS_AND_LIBRARY_WORDS(CALL)
        OPENCL_WORDS(LOOK_UP)
        OWN_WORDS(READ)
        CUDA_WORDS(READ_FIELD)
        x[i] = sum;
    }
}

#undef größe
TORNADO_TASK void größe(float *global, const float *local, float half, int threadIdx, int this,
                        const int *float4, int min)
{
    for (TORNADO_PARALLEL int blockIdx = this; blockIdx < threadIdx; blockIdx++) {
        int select = float4[blockIdx] < min ? float4[blockIdx] : min;
        float private[4] = {half, 1, 2, local[select]};
        global[blockIdx] = __builtin_fabsf(private[select & 3]);
    }
}

/* NOLINTEND */
