/* Tables of pointers to rows, in each way that people lay them out. */
#include "tests/support/differential.h"

enum {
    ROWS = 21,
    COLUMNS = 35
};

static float **table_of(int rows)
{
    float **table = random_array(float *, rows);
    return memset((void *)table, 0, rows * sizeof *table);
}

static float **in_one_block(int rows, int columns)
{
    float **table = table_of(rows), *block = random_array(float, (rows * columns));
    for (int i = 0; i < rows; i++)
        table[i] = block + i * columns;
    return table;
}

/* Each row is `growth` longer than the last. */
static float **row_by_row(int rows, int columns, int growth)
{
    float **table = table_of(rows);
    for (int i = 0; i < rows; i++)
        table[i] = random_array(float, columns + i * growth);
    return table;
}

TORNADO_TASK static void multiply(float **a, float **b, float **c, int m, int n, int p)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            c[i][j] = 0;
            for (int k = 0; k < p; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

TEST(a_product_is_tiled)
{
    for (int i = 0; i < 2; i++) {
        float **a = i ? row_by_row(ROWS, 19, 0) : in_one_block(ROWS, 19),
              **b = i ? row_by_row(19, COLUMNS, 0) : in_one_block(19, COLUMNS);
        float **c = i ? row_by_row(ROWS, COLUMNS, 0) : in_one_block(ROWS, COLUMNS);
        assert_task(multiply, (a, b, c, ROWS, COLUMNS, 19), .parallel = "i j",
                    .gpu_schedule = "in local memory", .cpu_schedule = "in vector registers");
    }
}

TORNADO_TASK static void smooth(float *const *in, float **out, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        const float *above = i > 0 ? in[i - 1] : in[0];
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            out[i][j] = above[j] + in[i][j];
    }
}

TEST(rows_may_be_shared_or_out_of_order)
{
    float **in = row_by_row(ROWS, COLUMNS, 0), **out = row_by_row(ROWS, COLUMNS, 0),
          **block = in_one_block(ROWS, COLUMNS);
    assert_task(smooth, (in, out, ROWS, COLUMNS), .parallel = "i");
    assert_task(smooth, (in, in, ROWS, COLUMNS), .sequential = 1, .parallel = "j");
    float *first = block[0];
    block[0] = block[7];
    block[7] = first;
    in[3] = in[4];
    assert_task(smooth, (block, out, ROWS, COLUMNS), .parallel = "i");
    assert_task(smooth, (in, out, ROWS, COLUMNS), .parallel = "i");
    out[9] = out[2];
    assert_task(smooth, (block, out, ROWS, COLUMNS), .sequential = 1);
}

TORNADO_TASK static void lower_triangle(float **a, const float *scale, int rows, int extra)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (int j = 0; j <= i + extra; j++)
            a[i][j] += scale[0] * (float)j;
}

TEST(each_row_has_its_own_bounds)
{
    float **a = row_by_row(ROWS, 1, 1), *scale = random_array(float, 1);
    assert_task(lower_triangle, (a, scale, ROWS, 0), .parallel = "i");
    assert_task_fails(lower_triangle, (a, scale, ROWS, 1), .status = TORNADO_ERROR_BOUNDS,
                      .error = "a[i][j] is out of the bounds of its row");
    assert_task_fails(lower_triangle, (a, scale, ROWS + 1, 0), .status = TORNADO_ERROR_BOUNDS,
                      .error = "index 21 of 'a'");
    assert_task(lower_triangle, (a, a[5] + 2, ROWS, 0), .sequential = 1);
    float **even = row_by_row(ROWS, ROWS, 0);
    assert_task_fails(lower_triangle, (even, scale, ROWS, 1), .status = TORNADO_ERROR_BOUNDS,
                      .error = "its row");
}

typedef struct series {
    int length;
    const float *values;
    float sum;
} series;

TORNADO_TASK static void add_up(series *all, int count)
{
    for (TORNADO_PARALLEL int i = 0; i < count; i++) {
        float sum = -1;
        for (int k = 0; all[i].values && k < all[i].length; k++)
            sum += all[i].values[k];
        all[i].sum = sum;
    }
}

TEST(an_array_of_structs_with_pointers)
{
    series *all = random_array(series, ROWS);
    for (int i = 0; i < ROWS; i++) {
        all[i].length = 3 * i;
        all[i].values = i % 5 ? random_array(float, (3 * i)) : NULL;
    }
    assert_task(add_up, (all, ROWS), .parallel = "i");
}

TEST(rows_must_be_known_arrays)
{
    float unknown[4] = {0}, **a = table_of(1), *scale = random_array(float, 1);
    a[0] = unknown;
    assert_task_fails(lower_triangle, (a, scale, 1, 0), .status = TORNADO_ERROR_ARRAY,
                      .error = "tornado_array_wrap");
}
