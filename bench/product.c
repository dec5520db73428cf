#include "bench/product.h"

void product_prepare(bench_problem *problem, bench_type type, size_t count, size_t m, size_t n, size_t k)
{
    add_input(problem, type, count * m * k, -1, 1);
    add_input(problem, type, count * k * n, -1, 1);
    add_output(problem, type, count * m * n);
    /* k roundings of sums near sqrt(k) add up at random, to about k units in the last place. */
    problem->tolerance = 4.0 * (type == DOUBLES ? DBL_EPSILON : FLT_EPSILON) * k;
    problem->operations = 2.0 * count * m * n * k;
}

double product_dot(const float *a, size_t a_stride, const float *b, size_t b_stride, int count)
{
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += (double)a[k * a_stride] * b[k * b_stride];
    return sum;
}

void square_prepare(bench_problem *problem)
{
    int n = problem->size[0];
    product_prepare(problem, FLOATS, 1, n, n, n);
}

double square_expected(const bench_problem *problem, int index)
{
    const float *a = problem->array[0], *b = problem->array[1];
    int n = problem->size[0];
    return product_dot(a + index / n * n, 1, b + index % n, n, n);
}

void square_openblas(const bench_pointer *array, const int *size)
{
    int n = size[0];
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, array[0], n, array[1], n, 0, array[2],
                n);
}
