/* What the products share. */
#ifndef TORNADO_BENCH_PRODUCT_H
#define TORNADO_BENCH_PRODUCT_H

#include <cblas.h>

#include "bench/workload.h"

/* Adds the two operands and the result of `count` products, each of an m x k matrix and a k x n one. */
void product_prepare(bench_problem *problem, bench_type type, size_t count, size_t m, size_t n, size_t k);
double product_dot(const float *a, size_t a_stride, const float *b, size_t b_stride, int count);

/* For c = a b, where each is n x n. */
void square_prepare(bench_problem *problem);
double square_expected(const bench_problem *problem, int index);
void square_openblas(const bench_pointer *array, const int *size);
/* cuBLAS reads each matrix as its transpose, and c' = b' a'. */
#define SQUARE_CUBLAS "cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, one, b, n, a, n, zero, c, n)"

#endif
