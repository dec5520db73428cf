/* Loops and tasks that fuse, and some that must not. tests/core/fusion.c has what a plan does with them. */
#include <math.h>

#include "tests/support/differential.h"

enum {
    N = 1000,
    ROWS = 40,
    COLUMNS = 96,
    CELLS = ROWS * COLUMNS
};

static tornado_graph *graph;
static int task_count;

/* The first one of a graph follows the making of its arrays. They are named "g.0", "g.1" and so on. */
#define CALL(task, ...)                                                                                      \
    do {                                                                                                     \
        if (!graph) {                                                                                        \
            differential_begin();                                                                            \
            graph = tornado_graph_new("g");                                                                  \
            task_count = 0;                                                                                  \
        }                                                                                                    \
        task(__VA_ARGS__);                                                                                   \
        tornado_task(graph, ((char[]){'0' + task_count++, 0}), task, __VA_ARGS__);                           \
    } while (0)

/* After the graph's one named output come fields of an `expectation`. */
#define assert_graph(output, ...)                                                                            \
    do {                                                                                                     \
        tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, output);                                    \
        comparison call = {                                                                                  \
            .graph = graph, .task = __func__, .arguments = "", .file = __FILE__, .line = __LINE__};          \
        graph = NULL;                                                                                        \
        differential_compare(&call, &(expectation){__VA_ARGS__});                                            \
    } while (0)

/* It is not compared, as it need not reach the host. */
static float *scratch(int number)
{
    static float *arrays[4];
    if (!arrays[number])
        arrays[number] = tornado_array_new(float, CELLS);
    return arrays[number];
}

TORNADO_TASK static void scale(float *out, const float *in, float factor, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = in[i] * factor;
}

TORNADO_TASK static void add(float *out, const float *a, const float *b, long n)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] + b[i];
}

TORNADO_TASK static void rectify(float *out, const float *in, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = in[i] > 0 ? in[i] : 0;
}

TORNADO_TASK static void sum(TORNADO_REDUCE float *total, const float *in, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        total[0] += in[i];
}

TORNADO_TASK static void largest(float *best, const float *in, int n)
{
    float so_far = -INFINITY;
    for (int i = 0; i < n; i++)
        so_far = fmaxf(so_far, in[i]);
    *best = so_far;
}

TEST(a_chain_of_maps_and_a_sum_keeps_nothing_in_memory)
{
    float *x = random_array(float, N), *y = random_array(float, N), *total = filled_array(float, 1, 3);
    CALL(scale, scratch(0), x, 2, N);
    CALL(scale, scratch(1), y, -3, N);
    CALL(add, scratch(2), scratch(0), scratch(1), N);
    CALL(rectify, scratch(2), scratch(2), N);
    CALL(sum, total, scratch(2), N);
    assert_graph(total, .most_launches = 2,
                 .explains =
                     "tasks g.0+g.1+g.2+g.3+g.4: fused; scratch 'out' of g.0 disappears; scratch 'out' "
                     "of g.1 disappears; scratch 'out' of g.2 disappears");
}

TEST(a_stored_product_is_rounded_before_the_next_task_adds_to_it)
{
    float *x = random_between(float, N, -1, 1), *y = random_between(float, N, -1, 1),
          *z = random_array(float, N);
    x[0] = y[0] = -0.0F;
    for (int strict = 0; strict < 2; strict++) {
        CALL(scale, scratch(0), x, 1.2345F, N);
        CALL(add, z, scratch(0), y, N);
        assert_graph(z, .most_launches = 1, .strict_math = strict);
    }
}

TEST(strict_math_keeps_a_sum_in_order_and_so_apart)
{
    float *x = random_between(float, N, -1, 1), *total = filled_array(float, 1, 0);
    CALL(scale, scratch(0), x, 1.2345F, N);
    CALL(sum, total, scratch(0), N);
    assert_graph(total, .strict_math = true, .sequential = 1, .never_says = "fused");
}

TEST(siblings_read_their_input_once)
{
    float *x = random_array(float, N), *y = random_array(float, N), *results = random_array(float, 2);
    CALL(sum, results, x, N);
    CALL(largest, results + 1, x, N);
    CALL(scale, y, x, 2, N);
    assert_graph(results, .explains = "tasks g.0+g.1+g.2: fused");
}

TEST(tasks_that_share_nothing_stay_apart)
{
    float *x = random_array(float, 2 * N), *y = random_array(float, 2 * N);
    CALL(scale, y, x, 2, N);
    CALL(scale, y + N, x + N, 3, N);
    assert_graph(y, .never_says = "fused");
}

TEST(a_consumer_of_other_elements_stays_apart)
{
    float *x = random_array(float, N), *y = random_array(float, N + 1), *z = random_array(float, N);
    CALL(scale, y, x, 2, N);
    CALL(scale, z, y + 1, 3, N);
    CALL(scale, y, x, 5, N);
    assert_graph(z, .never_says = "fused");
}

TORNADO_TASK static void shift_by(float *out, const float *in, const float *amount, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] - *amount;
}

TEST(a_consumer_of_a_reduction_waits_for_it)
{
    float *x = random_array(float, N), *y = random_array(float, N);
    CALL(scale, scratch(0), x, 2, N);
    CALL(largest, scratch(1), scratch(0), N);
    CALL(shift_by, y, scratch(0), scratch(1), N);
    assert_graph(y, .explains = "fused");
}

TORNADO_TASK static void smooth(float *out, const float *in, int rows, int columns)
{
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++)
            out[i * columns + j] = in[(i - 1) * columns + j] + in[i * columns + j - 1] +
                                   in[i * columns + j + 1] + in[(i + 1) * columns + j];
}

TORNADO_TASK static void take_roots(float *out, const float *in, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = sqrtf(fabsf(in[i]));
}

TEST(a_stencil_computes_a_cheap_producer_again_but_not_a_dear_one)
{
    float *x = random_array(float, CELLS), *y = random_array(float, CELLS);
    CALL(scale, scratch(0), x, 2, CELLS);
    CALL(smooth, y, scratch(0), ROWS, COLUMNS);
    assert_graph(y, .most_launches = 1, .explains = "fused, element by element");
    CALL(take_roots, scratch(0), x, CELLS);
    CALL(smooth, y, scratch(0), ROWS, COLUMNS);
    assert_graph(y, .never_says = "fused", .tolerance = 1e-5);
}

TEST(a_producer_is_not_moved_past_a_write_to_its_source)
{
    float *x = random_array(float, CELLS);
    CALL(scale, scratch(0), x, 2, CELLS);
    CALL(smooth, x, scratch(0), ROWS, COLUMNS);
    assert_graph(x, .never_says = "fused");
}

TORNADO_TASK static void multiply(float *c, const float *a, const float *b, int rows, int columns, int depth)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) {
            float total = 0;
            for (int k = 0; k < depth; k++)
                total += a[i * depth + k] * b[k * columns + j];
            c[i * columns + j] = total;
        }
}

TORNADO_TASK static void add_bias(float *x, const float *bias, int rows, int columns)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            x[i * columns + j] += bias[j];
}

TEST(a_product_takes_epilogues_and_keeps_its_tiles)
{
    float *a = random_array(float, ROWS * 16), *b = random_array(float, 16 * COLUMNS);
    float *bias = random_array(float, COLUMNS), *y = random_array(float, CELLS),
          *total = random_array(float, 1);
    CALL(scale, scratch(1), a, 2, ROWS * 16);
    CALL(multiply, scratch(0), scratch(1), b, ROWS, COLUMNS, 16);
    CALL(add_bias, scratch(0), bias, ROWS, COLUMNS);
    CALL(rectify, y, scratch(0), CELLS);
    CALL(largest, total, y, CELLS);
    assert_graph(y, .explains = "tasks g.1+g.2+g.3: fused; scratch 'c' of g.1 disappears",
                 .gpu_schedule = "task multiply+add_bias+rectify: loop i: parallel; rows of");
}

TORNADO_TASK static void project(float *out, const float *matrix, const float *in, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float total = 0;
        for (int j = 0; j < columns; j++)
            total += matrix[i * columns + j] * in[j];
        out[i] = total;
    }
}

TORNADO_TASK static void gate(float *x, const float *by, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = x[i] / (1 + expf(-x[i])) * by[i];
}

TEST(a_gated_block_of_matrix_vector_products_is_two_kernels)
{
    float *x = random_between(float, COLUMNS, -0.1, 0.1), *weights = random_array(float, 3 * CELLS);
    CALL(project, scratch(0), weights, x, ROWS, COLUMNS);
    CALL(project, scratch(1), weights + CELLS, x, ROWS, COLUMNS);
    CALL(gate, scratch(0), scratch(1), ROWS);
    CALL(project, scratch(2), weights + 2 * CELLS, scratch(0), COLUMNS, ROWS);
    CALL(add, x, x, scratch(2), COLUMNS);
    assert_graph(x, .most_launches = 2, .tolerance = 1e-4,
                 .explains = "tasks g.0+g.1+g.2: fused; scratch 'out' of g.1 disappears");
}

TEST(siblings_with_different_numbers_of_rows_share_a_launch_on_a_gpu)
{
    float *x = random_array(float, COLUMNS), *weights = random_array(float, 2 * CELLS),
          *y = random_array(float, 2 * ROWS);
    CALL(project, y, weights, x, ROWS, COLUMNS);
    CALL(project, y + ROWS, weights + CELLS, x, 9, COLUMNS);
    CALL(project, y + ROWS + 9, weights + CELLS + 9 * COLUMNS, x, 9, COLUMNS);
    assert_graph(y, .gpu_schedule = "tasks g.0+g.1+g.2: fused", .cpu_schedule = "tasks g.1+g.2: fused");
}

TORNADO_TASK static void centre_rows(float *out, const float *in, int rows, int columns)
{
    for (int i = 0; i < rows; i++) {
        float total = 0;
        for (int j = 0; j < columns; j++)
            total += in[i * columns + j];
        for (int j = 0; j < columns; j++)
            out[i * columns + j] = in[i * columns + j] - total;
    }
}

TEST(maps_become_passes_over_the_rows_of_their_neighbour)
{
    float *x = random_array(float, CELLS), *y = random_array(float, CELLS), *z = random_array(float, CELLS);
    CALL(add, x, x, y, CELLS);
    CALL(centre_rows, scratch(0), x, ROWS, COLUMNS);
    CALL(rectify, z, scratch(0), CELLS);
    assert_graph(z, .most_launches = 1, .explains = "scratch 'out' of g.1 disappears");
}

TORNADO_TASK static void count_values(float *counts, const float *in, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        counts[(int)in[i]] += 1;
}

TEST(a_map_feeds_a_histogram)
{
    float *x = random_array(float, N), *counts = random_array(float, 5);
    CALL(rectify, scratch(0), x, N);
    CALL(count_values, counts, scratch(0), N);
    assert_graph(counts, .explains = "scratch 'out' of g.0 disappears");
}

typedef struct vector {
    float *data;
    int length;
} vector;

TORNADO_TASK static void negate(vector out, const vector *in)
{
    for (int i = 0; i < out.length; i++)
        out.data[i] = -in->data[i];
}

TEST(arrays_in_structs_are_known_for_the_same)
{
    float *x = random_array(float, N), *y = random_array(float, N);
    vector *views = tornado_array_of(vector, {x, N}, {scratch(0), N});
    CALL(negate, views[1], &views[0]);
    CALL(negate, ((vector){y, N}), &views[1]);
    assert_graph(y, .most_launches = 1);
    tornado_array_free(views);
}

TORNADO_TASK static float in_one_task(float *x, float *y, float *z, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] + 1;
    for (int i = 1; i < n; i++)
        z[i] = z[i - 1] + 1;
    float total = 0;
    for (int i = 0; i < n; i++)
        total += y[i];
    for (int i = 0; i < n; i++)
        x[i] = y[i] - total;
    return total;
}

TEST(loops_of_one_task_fuse_across_what_stands_between_them)
{
    float *x = random_array(float, N), *y = random_array(float, N), *z = random_array(float, N);
    assert_task(in_one_task, (x, y, z, N), .explains = "fused with the loop of line");
    assert_task(in_one_task, (x, y, y, 9), .never_says = "fused");
}
