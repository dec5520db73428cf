#include "bench/product.h"

#include <cblas.h>
#include <float.h>
#include <stdlib.h>

typedef struct product_shape {
    int m, n, k;
    int b_stride;
    CBLAS_TRANSPOSE b_order;
} product_shape;

static product_shape shape_of(const bench_problem *problem, bool transposed_b)
{
    const int *size = problem->size;
    int n = size[1] ? size[1] : size[0], k = size[2] ? size[2] : size[0];
    return (product_shape){size[0], n, k, transposed_b ? k : n, transposed_b ? CblasTrans : CblasNoTrans};
}

static double *add_input_and_widen(bench_problem *problem, size_t count)
{
    const float *narrow = problem_add_input(problem, count);
    double *wide = bench_allocate(count, sizeof *wide);
    for (size_t i = 0; i < count; i++)
        wide[i] = narrow[i];
    return wide;
}

void product_prepare(bench_problem *problem, bool transposed_b)
{
    product_shape s = shape_of(problem, transposed_b);
    double *a = add_input_and_widen(problem, (size_t)s.m * s.k);
    double *b = add_input_and_widen(problem, (size_t)s.k * s.n);
    problem_add_output(problem, (size_t)s.m * s.n);
    problem->expected = bench_allocate((size_t)s.m * s.n, sizeof(double));
    cblas_dgemm(CblasRowMajor, CblasNoTrans, s.b_order, s.m, s.n, s.k, 1, a, s.k, b, s.b_stride, 0,
                problem->expected, s.n);
    free(a);
    free(b);
    /* k roundings of sums near sqrt(k) add up at random, to about k units in the last place. */
    problem->tolerance = 4.0 * FLT_EPSILON * s.k;
    problem->operations = 2.0 * s.m * s.n * s.k;
    problem->parallel[0] = s.m;
    problem->parallel[1] = s.n;
}

void product_openblas(const bench_problem *problem, bool transposed_b)
{
    product_shape s = shape_of(problem, transposed_b);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, s.b_order, s.m, s.n, s.k, 1, problem->arrays[0].host, s.k,
                problem->arrays[1].host, s.b_stride, 0, problem->output, s.n);
}

unsigned product_cublas(const bench_problem *problem, const bench_cublas *cublas, void *const *arrays,
                        bool transposed_b)
{
    /* Read as column-major, each matrix is its transpose, and C' = B' A'. */
    product_shape s = shape_of(problem, transposed_b);
    const float one = 1, zero = 0;
    return cublas->sgemm(cublas->handle, transposed_b, false, s.n, s.m, s.k, &one, arrays[1], s.b_stride,
                         arrays[0], s.k, &zero, arrays[2], s.n);
}
