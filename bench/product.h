/* What the matrix products share. The arrays are A, B and C, and the size is N or MxNxK. */
#ifndef TORNADO_BENCH_PRODUCT_H
#define TORNADO_BENCH_PRODUCT_H

#include "bench/workload.h"

void product_prepare(bench_problem *problem, bool transposed_b);
void product_openblas(const bench_problem *problem, bool transposed_b);
unsigned product_cublas(const bench_problem *problem, const bench_cublas *cublas, void *const *arrays,
                        bool transposed_b);

#endif
