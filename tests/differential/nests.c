/* However the loops of a nest are arranged, it gets the schedule of its textbook form. */
#include <math.h>

#include "tests/support/differential.h"

#define TILED .parallel = "i j", .gpu_schedule = "in local memory", .cpu_schedule = "in vector registers"
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a name */
#define EACH_INDEX(counter, lower, upper) for (int counter = (lower); counter < (upper); counter++)

/* No size is a multiple of any tile. */
#define M test_size(150, 35)
#define N test_size(141, 37)
#define P test_size(75, 19)

/* Each array is as large as any of the matrices. */
#define NEST(name, ...)                                                                                      \
    TORNADO_TASK static void name##_task(float *a, float *b, float *c, float *t, int m, int n, int p);       \
    TEST(name)                                                                                               \
    {                                                                                                        \
        int most = (M > N ? M : N) * (M > N ? M : N);                                                        \
        float *a = random_array(float, most), *b = random_array(float, most),                                \
              *c = random_array(float, most), *t = random_array(float, most);                                \
        assert_task(name##_task, (a, b, c, t, M, N, P), __VA_ARGS__);                                        \
    }                                                                                                        \
    TORNADO_TASK static void name##_task(UNUSED float *a, UNUSED float *b, UNUSED float *c, UNUSED float *t, \
                                         UNUSED int m, UNUSED int n, UNUSED int p)
#define UNUSED __attribute__((unused))

/* Products */

NEST(scaled_row_by_row, TILED, .explains = "fused with the loop")
{
    EACH_INDEX (i, 0, m) {
        EACH_INDEX (column, 0, n)
            c[i * n + column] *= 2;
        EACH_INDEX (k, 0, p) {
            float scale = 3 * a[i * p + k];
            EACH_INDEX (j, 0, n)
                c[i * n + j] += scale * b[k * n + j];
        }
    }
}

NEST(jki, TILED, .explains = "moved outside loop k")
{
    EACH_INDEX (j, 0, n)
        EACH_INDEX (k, 0, p)
            EACH_INDEX (i, 0, m)
                c[i * n + j] += a[i * p + k] * b[k * n + j];
}

NEST(kji_between_clearing_and_an_epilogue, TILED)
{
    EACH_INDEX (e, 0, m * n)
        c[e] = 0;
    EACH_INDEX (k, 0, p)
        EACH_INDEX (j, 0, n) {
            float right = b[k * n + j];
            EACH_INDEX (i, 0, m)
                c[i * n + j] += a[i * p + k] * right;
        }
    EACH_INDEX (column, 0, n)
        EACH_INDEX (row, 0, m)
            c[row * n + column] = fmaxf(c[row * n + column], 1);
}

NEST(local_row, TILED, .never_says = "scratch")
{
    float row[160];
    EACH_INDEX (i, 0, m) {
        EACH_INDEX (j, 0, n)
            row[j] = 0;
        EACH_INDEX (k, 0, p)
            EACH_INDEX (j, 0, n)
                row[j] += a[i * p + k] * b[k * n + j];
        EACH_INDEX (j, 0, n)
            c[i * n + j] = row[j] + t[j];
    }
}

NEST(row_from_the_caller, TILED, .explains = "its own 't'", .never_says = "scratch")
{
    EACH_INDEX (i, 0, m) {
        EACH_INDEX (j, 0, n)
            t[j] = 0;
        EACH_INDEX (k, 0, p)
            EACH_INDEX (j, 0, n)
                t[j] += a[i * p + k] * b[k * n + j];
        EACH_INDEX (j, 0, n)
            c[i * n + j] = t[j];
    }
}

NEST(row_that_keeps_an_element, .in_order = "i", .never_says = "its own")
{
    EACH_INDEX (i, 0, m) {
        EACH_INDEX (j, 1, n)
            t[j] = a[i * n + j];
        EACH_INDEX (j, 0, n)
            c[i * n + j] = t[n - 1 - j];
        if (a[i] > 0)
            t[0] = b[i];
    }
}

NEST(in_place_through_a_row, TILED, .explains = "'t' passes through scratch")
{
    EACH_INDEX (r, 0, 3)
        EACH_INDEX (i, 0, m / 3) {
            float *row = a + (r * (m / 3) + i) * n;
            EACH_INDEX (j, 0, n) {
                t[j] = 0;
                EACH_INDEX (k, 0, n)
                    t[j] += row[k] * b[k * n + j];
            }
            EACH_INDEX (j, 0, n)
                row[j] = t[j];
        }
}

NEST(batch_inside, TILED, .explains = "collapsed with")
{
    EACH_INDEX (k, 0, p / 2)
        EACH_INDEX (batch, 0, 2)
            EACH_INDEX (i, 0, m / 2)
                EACH_INDEX (j, 0, n)
                    c[(batch * (m / 2) + i) * n + j] += a[(batch * (m / 2) + i) * p + k] * b[k * n + j];
}

NEST(batch_with_gaps, TILED, .never_says = "collapsed")
{
    EACH_INDEX (batch, 0, 2)
        EACH_INDEX (i, 0, m / 3)
            EACH_INDEX (j, 0, n)
                EACH_INDEX (k, 0, p)
                    c[(batch * (m / 2) + i) * n + j] += a[(batch * (m / 3) + i) * p + k] * b[k * n + j];
}

NEST(batch_whose_rows_start_further_in_each_time, .never_says = "collapsed", .tolerance = 1e-3)
{
    for (long batch = 0; batch < 2; batch++)
        for (long i = batch; i < batch + 16; i++)
            for (long j = 0; j < n; j++) {
                float sum = 0;
                for (long k = 0; k < p; k++)
                    sum += a[(batch * 16 + i) * p + k] * b[k * n + j];
                c[(batch * 16 + i) * n + j] = sum;
            }
}

/* The bounds of j mean nothing outside the loop over i. */
NEST(flat_loop_after_a_band, .never_says = "took the shape")
{
    for (long i = 0; i < m; i++)
        for (long j = i; j < i + 32; j++)
            t[i * 32 + j] = 2 * a[j];
    for (long e = 0; e < m * 32L; e++)
        c[e] = t[e] + 1;
}

NEST(two_products_row_by_row, TILED, .explains = "distributed", .tolerance = 1e-3)
{
    EACH_INDEX (i, 0, m) {
        EACH_INDEX (column, 0, n) {
            t[i * n + column] = 0;
            EACH_INDEX (k, 0, p)
                t[i * n + column] += a[i * p + k] * b[k * n + column];
        }
        EACH_INDEX (j, 0, p)
            EACH_INDEX (k, 0, n)
                c[i * p + j] += fabsf(t[i * n + k] * b[k * p + j]);
    }
}

/* Triangles */

NEST(lower_triangle_of_a_product, TILED, .explains = "skipping what no point needs")
{
    EACH_INDEX (i, 0, m) {
        EACH_INDEX (j, 0, i + 1)
            c[i * m + j] *= 2;
        EACH_INDEX (k, 0, p)
            EACH_INDEX (j, 0, i + 1)
                c[i * m + j] += a[j * p + k] * b[i * p + k] + b[j * p + k] * a[i * p + k];
    }
}

NEST(mirrored_triangle_beside_a_diagonal, TILED)
{
    EACH_INDEX (i, 0, m - 1) {
        c[i * m + i] = 1;
        EACH_INDEX (j, i + 1, m) {
            c[i * m + j] = 0;
            EACH_INDEX (k, 0, p)
                c[i * m + j] += a[k * m + i] * a[k * m + j];
            c[j * m + i] = c[i * m + j];
        }
    }
}

NEST(triangular_operand, TILED)
{
    EACH_INDEX (k, 0, m)
        EACH_INDEX (i, k, m)
            EACH_INDEX (j, 0, n)
                c[i * n + j] += a[i * m + k] * b[k * n + j];
}

NEST(two_triangular_operands, TILED)
{
    EACH_INDEX (i, 0, n)
        EACH_INDEX (k, 0, i + 1)
            EACH_INDEX (j, 0, k + 1)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

NEST(triangular_operand_in_place, TILED, .explains = "reads a copy of 'b'")
{
    for (size_t i = 0; i < (size_t)m; i++)
        EACH_INDEX (j, 0, n) {
            for (size_t k = i + 1; k < (size_t)m; k++)
                b[i * n + j] += a[k * m + i] * b[k * n + j];
            b[i * n + j] *= 2;
        }
}

/* Row 0 has no points, and there is no row above it. */
NEST(triangle_whose_box_would_leave_an_array, .parallel = "i j", .never_says = "tiles")
{
    EACH_INDEX (i, 0, m)
        EACH_INDEX (j, 0, i)
            EACH_INDEX (k, 0, p)
                c[i * m + j] += a[(i - 1) * p + k] * b[j * p + k];
}

NEST(substitution_needs_the_new_rows, .in_order = "i", .parallel = "j", .never_says = "a copy",
     .strict_math = true)
{
    EACH_INDEX (i, 0, m)
        EACH_INDEX (j, 0, n)
            EACH_INDEX (k, 0, i)
                b[i * n + j] -= a[i * m + k] / 64 * b[k * n + j];
}

/* Columns */

NEST(transposed_times_a_vector, .parallel = "j", .explains = "moved outside loop i")
{
    EACH_INDEX (i, 0, m)
        EACH_INDEX (j, 0, n)
            c[j] += a[i * n + j] * b[i];
}

NEST(column_means, .parallel = "j", .cpu_schedule = "in strips")
{
    EACH_INDEX (j, 0, n) {
        c[j] = 0;
        EACH_INDEX (i, 0, m)
            c[j] += a[i * n + j];
        c[j] /= 4;
    }
}

NEST(column_sums_of_some_rows, .parallel = "j", .gpu_schedule = "moved outside loop i")
{
    EACH_INDEX (i, 0, m) {
        if (b[i] < 0)
            continue;
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            c[j] += a[i * n + j];
    }
}

NEST(rows_then_columns, .parallel = "i j", .explains = "distributed", .tolerance = 1e-3)
{
    EACH_INDEX (i, 0, m) {
        t[i] = 0;
        EACH_INDEX (k, 0, n)
            t[i] += a[i * n + k] * b[k];
        EACH_INDEX (j, 0, n)
            c[j] += fabsf(a[i * n + j] * t[i]);
    }
}

NEST(rows_and_columns_at_once, .parallel = "i j", .explains = "moved outside loop i")
{
    EACH_INDEX (i, 0, m) {
        t[i] = 0;
        EACH_INDEX (j, 0, n) {
            c[j] += b[i] * a[i * n + j];
            t[i] += a[i * n + j] * b[m + j];
        }
    }
}

NEST(recurrence_down_the_rows, .parallel = "j", .in_order = "i", .explains = "moved outside loop i")
{
    EACH_INDEX (i, 1, m)
        EACH_INDEX (j, 0, n)
            a[i * n + j] += a[(i - 1) * n + j];
}

NEST(recurrence_across_columns_too, .parallel = "j", .in_order = "i", .never_says = "moved")
{
    EACH_INDEX (i, 1, m)
        for (TORNADO_PARALLEL int j = 1; j < n; j++)
            a[i * n + j] += a[(i - 1) * n + j - 1];
}

NEST(steps_that_would_shut_in_a_sweep, .parallel = "half j", .in_order = "step", .never_says = "moved")
{
    EACH_INDEX (step, 0, 5)
        for (TORNADO_PARALLEL int half = 0; half < 2; half++)
            for (TORNADO_PARALLEL int j = 1; j < n; j++)
                a[(half * 6 + step + 1) * n + j] += a[(half * 6 + step) * n + j - 1];
}

/* Imperfect nests */

NEST(boundary_beside_a_sweep, .parallel = "i", .gpu_schedule = "loop j: parallel")
{
    EACH_INDEX (i, 0, m) {
        c[i * n] = b[i];
        EACH_INDEX (j, 1, n - 1)
            c[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1];
        c[i * n + n - 1] = c[i * n + n - 2];
    }
}

NEST(factor_that_is_overwritten, .parallel = "i", .gpu_schedule = "'factor' passes through scratch",
     .strict_math = true)
{
    EACH_INDEX (k, 0, 4)
        for (TORNADO_PARALLEL int i = 0; i < m; i++) {
            if (i == k)
                continue;
            float factor = a[i * n + k] / (fabsf(a[k * n + k]) + 8);
            EACH_INDEX (j, k, n)
                a[i * n + j] -= factor * a[k * n + j];
        }
}

NEST(pivot_column_and_update, .parallel = "i", .gpu_schedule = "loop j: parallel", .never_says = "split",
     .strict_math = true)
{
    EACH_INDEX (k, 0, p)
        for (TORNADO_PARALLEL int i = k + 1; i < m; i++) {
            float factor = a[i * n + k] /= fabsf(a[k * n + k]) + 64;
            EACH_INDEX (j, k + 1, n)
                a[i * n + j] -= factor * a[k * n + j];
        }
}

NEST(factor_beside_the_update, .parallel = "i", .gpu_schedule = "took in the loads before it")
{
    EACH_INDEX (i, 1, m) {
        float factor = a[i * n];
        EACH_INDEX (j, 1, n)
            a[i * n + j] -= factor * a[j];
    }
}

NEST(passes_over_a_row_stay_together, .parallel = "i", .never_says = "distributed")
{
    EACH_INDEX (i, 0, m) {
        float sum = 0;
        EACH_INDEX (j, 0, n)
            sum += a[i * n + j];
        EACH_INDEX (j, 0, n)
            c[i * n + j] = a[i * n + j] - sum;
    }
}

NEST(parts_that_feed_each_other_stay_together, .in_order = "i", .never_says = "distributed",
     .strict_math = true)
{
    EACH_INDEX (i, 1, m) {
        t[i] = c[(i - 1) * n + 5] / 2;
        EACH_INDEX (j, 0, n)
            c[i * n + j] = a[i * n + j] + t[i];
    }
}

NEST(factorisation_row_by_row, .parallel = "i column", .explains = "moved inside loop j", .strict_math = true)
{
    for (TORNADO_PARALLEL int i = 0; i < p; i++) {
        EACH_INDEX (j, 0, i) {
            EACH_INDEX (k, 0, j)
                a[i * p + j] -= a[i * p + k] * a[k * p + j];
            a[i * p + j] /= fabsf(a[j * p + j]) + 64;
        }
        for (TORNADO_PARALLEL int column = i; column < p; column++)
            EACH_INDEX (k, 0, i)
                a[i * p + column] -= a[i * p + k] * a[k * p + column];
    }
}

NEST(factorisation_with_a_test_for_the_diagonal, .parallel = "i", .strict_math = true)
{
    for (TORNADO_PARALLEL int i = 0; i < p; i++)
        EACH_INDEX (j, 0, i + 1) {
            float sum = a[i * p + j];
            EACH_INDEX (k, 0, j)
                sum -= c[i * p + k] * c[j * p + k];
            c[i * p + j] = i == j ? fabsf(sum) + 64 : sum / c[j * p + j];
        }
}

NEST(triangle_that_needs_whole_rows, .in_order = "i j", .never_says = "moved", .strict_math = true)
{
    EACH_INDEX (i, 1, p)
        EACH_INDEX (j, 1, i)
            a[i * p + j] = (a[i * p + j - 1] + a[(i - 1) * p + j + 1]) / 2;
}

NEST(shortest_paths, .parallel = "i", .explains = "split where its counter meets that of loop k",
     .strict_math = true)
{
    EACH_INDEX (k, 0, 12)
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            for (TORNADO_PARALLEL int j = 0; j < n; j++)
                a[i * n + j] = fminf(a[i * n + j], a[i * n + k] + a[k * n + j]);
}

NEST(loops_that_meet_at_other_points_stay_apart, .parallel = "i j", .never_says = "fused")
{
    EACH_INDEX (i, 0, n)
        t[i] = a[i] * 2;
    EACH_INDEX (j, 0, n)
        c[j] = t[n - 1 - j];
}

NEST(blocks_by_hand, .gpu_schedule = "loop j: parallel; along neighbouring work-items")
{
    EACH_INDEX (block, 0, (n + 15) / 16)
        EACH_INDEX (i, 0, m)
            EACH_INDEX (j, block * 16, block * 16 + 16 < n ? block * 16 + 16 : n)
                c[i * n + j] = 2 * a[i * n + j];
}

/* Local arrays */

TORNADO_TASK static void most_common(const int *keys, int *most, int rows, int columns, int kinds)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        int counts[kinds];
        EACH_INDEX (j, 0, columns)
            counts[keys[i * columns + j]] = 0;
        most[i] = 0;
        EACH_INDEX (j, 0, columns)
            if (++counts[keys[i * columns + j]] > most[i])
                most[i]++;
    }
}

TEST(a_local_array_too_large_for_a_work_item)
{
    int rows = test_size(300, 20), *keys = random_between(int, rows * 40, 0, 30),
        *most = random_array(int, rows);
    assert_task(most_common, (keys, most, rows, 40, test_size(1 << 18, 1 << 12)), .parallel = "i",
                .gpu_schedule = "a share of scratch for 'counts'");
    keys[45] = 1 << 12;
    assert_task_fails(most_common, (keys, most, rows, 40, 1 << 12), .status = TORNADO_ERROR_BOUNDS,
                      .error = "'counts'");
}
