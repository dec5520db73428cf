/* Points with parallel loops of their own, which a GPU spreads over teams of work-items. */
#include <math.h>

#include "tests/support/differential.h"

#define SPREAD .gpu_schedule = "spread over the team"
#define KEPT .gpu_schedule = "the row stays in registers"

TORNADO_TASK static void add_product(const float *a, const float *x, float *y, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            y[i] += a[i * columns + j] * x[j];
}

/* The later sizes reach the variant whose team size is an argument. */
TEST(rows_go_to_teams_at_any_size)
{
    float *a = random_array(float, 40000), *x = random_array(float, 2000), *y = random_array(float, 300);
    assert_task(add_product, (a, x, y, 37, 512), .gpu_schedule = "spread over the team, 4 iterations each");
    int sizes[][2] = {{19, 1027}, {300, 17}, {3, 2000}, {100, 3}, {5, 0}, {1, 333}, {77, 64}}, compiles = 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        assert_task(add_product, (a, x, y, sizes[i][0], sizes[i][1]), .compiles = &compiles);
    ck_assert_int_le(compiles, 3);
}

TORNADO_TASK static void ordered_sums(const float *a, float *y, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            y[i] += a[i * columns + j];
}

TEST(strict_math_keeps_each_row_in_order)
{
    float *a = random_between(float, 5000, -1, 1), *y = random_array(float, 10);
    assert_task(ordered_sums, (a, y, 10, 500), .strict_math = true);
}

#define SOFTMAX(name)                                                                                        \
    TORNADO_TASK static void name(const float *x, float *y, int rows, int columns)                           \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < rows; i++) {                                                    \
            float largest = -INFINITY, sum = 0;                                                              \
            for (int j = 0; j < columns; j++)                                                                \
                if (x[i * columns + j] > largest)                                                            \
                    largest = x[i * columns + j];                                                            \
            for (int j = 0; j < columns; j++)                                                                \
                sum += y[i * columns + j] = expf(x[i * columns + j] - largest);                              \
            for (int j = 0; j < columns; j++)                                                                \
                y[i * columns + j] /= sum;                                                                   \
        }                                                                                                    \
    }
SOFTMAX(even_softmax)
SOFTMAX(uneven_softmax)

TEST(passes_keep_a_row_in_registers)
{
    float *x = random_array(float, 21 * 512), *y = random_array(float, 21 * 512);
    assert_task(even_softmax, (x, y, 21, 512), KEPT, .tolerance = 1e-6);
    assert_task(uneven_softmax, (x, y, 13, 301), KEPT, .tolerance = 1e-6);
    assert_task(uneven_softmax, (x, x, 13, 301), SPREAD, .tolerance = 1e-6);
}

TORNADO_TASK static void centre_and_mirror(float *x, float *means, int rows)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float row[256];
        means[i] = 0;
        for (int j = 0; j < 256; j++) {
            row[j] = 2 * x[i * 256 + j];
            means[i] += row[j] / 256;
        }
        row[0] = means[i];
        for (int j = 0; j < 256; j++)
            x[i * 256 + j] = row[255 - j] - means[i];
    }
}

TEST(a_team_shares_the_arrays_of_its_point)
{
    float *x = random_array(float, 11 * 256), *means = random_array(float, 11);
    assert_task(centre_and_mirror, (x, means, 11), SPREAD);
}

TORNADO_TASK static void find_best(const short *scores, int *first, int *last, bool *any, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        short best = -100;
        int place = -1, negative = -1;
        bool is_found = false;
        for (int j = 0; j < n; j++) {
            short score = scores[i * n + j];
            if (score > best) {
                best = score;
                place = j;
            }
            if (score < 0)
                negative = j;
            is_found = is_found || score == 16;
        }
        first[i] = place;
        last[i] = negative;
        any[i] = is_found;
    }
}

TEST(places_and_flags_merge_in_order)
{
    short *scores = random_array(short, 30 * 200);
    int *first = random_array(int, 30), *last = random_array(int, 30);
    bool *any = random_array(bool, 30);
    assert_task(find_best, (scores, first, last, any, 30, 200), SPREAD);
}

TORNADO_TASK static float masked_total(const float *a, const int *mask, float *sums, int rows, int n)
{
    float total = 1;
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float sum = 0.5F;
        if (mask[i] > 0) {
            for (int j = 0; j < n; j++)
                sum += a[i * n + j];
            if (sum > 0) {
                sums[i] += sum;
                sum = sums[i];
            }
        } else if (mask[i] < -8) {
            for (int j = 0; j < n; j++)
                total += a[i * n + j];
        }
        total += sum;
    }
    return total;
}

TEST(branches_and_reductions_around_the_loops)
{
    int rows = test_size(700, 90), *mask = random_array(int, rows);
    float *a = random_array(float, rows * 100), *sums = random_array(float, rows);
    assert_task(masked_total, (a, mask, sums, rows, 100), SPREAD);
}

TORNADO_TASK static void smooth_rows(int *x, int *spare, int rows, int n, int steps)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        for (int step = 0; step < steps + i; step++) {
            for (int j = 1; j < n - 1; j++)
                spare[i * n + j] = (x[i * n + j - 1] + x[i * n + j + 1]) / 2;
            for (int j = 1; j < n - 1; j++)
                x[i * n + j] = spare[i * n + j] + step;
        }
    }
}

TEST(a_few_heavy_iterations_get_a_group_each)
{
    int *x = random_array(int, 3 * 500), *spare = random_array(int, 3 * 500);
    assert_task(smooth_rows, (x, spare, 3, 500, 2), SPREAD);
}

TORNADO_TASK static void sparse_product(const int *starts, const int *columns, const float *x, float *y,
                                        int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += x[columns[k]];
        y[i] = sum;
    }
}

TEST(a_guard_may_fail_in_one_member)
{
    int *starts = filled_array(int, 51, 0), *columns = random_between(int, 2500, 0, 49);
    for (int i = 1; i <= 50; i++)
        starts[i] = i * i;
    float *x = random_array(float, 50), *y = random_array(float, 50);
    assert_task(sparse_product, (starts, columns, x, y, 50), SPREAD);
    columns[1234] = 50;
    assert_task_fails(sparse_product, (starts, columns, x, y, 50), .status = TORNADO_ERROR_BOUNDS,
                      .error = "x[columns[k]]");
}

TORNADO_TASK static void commonest(const unsigned char *keys, int *counts, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        int bins[16] = {0}, most = 0;
        for (int j = 0; j < n; j++)
            bins[keys[i * n + j] & 15]++;
        for (int bin = 0; bin < 16; bin++)
            most = bins[bin] > most ? bins[bin] : most;
        counts[i] = most;
    }
}

TEST(a_team_fills_the_bins_of_its_point)
{
    unsigned char *keys = random_array(unsigned char, 9 * 400);
    int *counts = random_array(int, 9);
    assert_task(commonest, (keys, counts, 9, 400), SPREAD);
}

TORNADO_TASK static void sum_columns(const int *a, long *sums, int *least, int rows, int columns)
{
    for (TORNADO_PARALLEL int j = 0; j < columns; j++) {
        long sum = j;
        int low = least[j];
        for (int i = 0; i < rows; i++) {
            sum += a[i * columns + j];
            low = a[i * columns + j] + i < low ? a[i * columns + j] + i : low;
        }
        sums[j] = sum * 3;
        least[j] = low;
    }
}

TEST(few_long_reductions_are_split)
{
    int *a = random_array(int, 8 * 20001), *least = random_array(int, 70);
    long *sums = random_array(long, 70);
    assert_task(sum_columns, (a, sums, least, 20001, 8), .gpu_schedule = "pieces");
    assert_task(sum_columns, (a, sums, least, 500, 70), SPREAD);
}

TORNADO_TASK static void pull(const float *x, const double *mass, float *force, int n, int others)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float sum = 0, own = x[i];
        for (int j = 0; j < others; j++)
            sum += (float)mass[j] * fabsf(x[j] - own);
        force[i] = sum;
    }
}

TEST(operands_of_all_points_pass_through_local_memory)
{
    float *x = random_array(float, 700), *force = random_array(float, 50);
    double *mass = random_array(double, 700);
    assert_task(pull, (x, mass, force, 50, 700), .gpu_schedule = "shared operands pass through local memory");
}

TORNADO_TASK static void attract(const float *places, float *forces, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float force[3] = {0};
        for (int j = 0; j < n; j++)
            for (int k = 0; k < 3; k++)
                force[k] += places[3 * j + k] - places[3 * i + k];
        for (int k = 0; k < 3; k++)
            forces[3 * i + k] = force[k];
    }
}

TEST(the_elements_of_a_small_array_are_reductions)
{
    float *places = random_array(float, 3 * 150), *forces = random_array(float, 3 * 150);
    assert_task(attract, (places, forces, 150), .gpu_schedule = "loop j: parallel");
}

TORNADO_TASK static unsigned substitute(const unsigned *lower, const int *order, unsigned *x, int n)
{
    unsigned sums[2] = {1, 2};
    for (int i = 0; i < n; i++) {
        unsigned sum = x[order[i]];
        for (int j = 0; j < i; j++)
            sum -= lower[i * n + j] * x[j];
        x[i] = sum + sums[i & 1];
        sums[i & 1] += sum;
    }
    return sums[n & 1];
}

TEST(narrow_steps_share_one_group)
{
    unsigned *lower = random_array(unsigned, 100 * 100), *x = random_array(unsigned, 100);
    int *order = random_permutation(100);
    assert_task(substitute, (lower, order, x, 100), .gpu_schedule = "one group of");
    order[50] = 100;
    assert_task_fails(substitute, (lower, order, x, 100), .status = TORNADO_ERROR_BOUNDS,
                      .error = "x[order[i]]");
}

TORNADO_TASK static void gram(const int *x, int *g, int n, int columns)
{
    for (TORNADO_PARALLEL int a = 0; a < columns; a++)
        for (TORNADO_PARALLEL int b = 0; b < columns; b++)
            for (int i = 0; i < n; i++)
                g[a * columns + b] += x[i * columns + a] * x[i * columns + b];
}

TEST(a_deep_product_with_few_tiles_is_split)
{
    int *x = random_array(int, 1030 * 9), *g = random_array(int, 9 * 9);
    assert_task(gram, (x, g, 1030, 9), .gpu_schedule = "split into 4 pieces");
}

TORNADO_TASK static void subtract_sums(int *x, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        int sum = 0;
        for (int j = 0; j < n; j++)
            sum += x[i * n + j];
        for (int j = 0; j < n; j++)
            x[i * n + j] -= sum;
    }
}

TEST(a_few_huge_rows_take_turns)
{
    int n = test_size(1 << 20, 1 << 13), *x = random_array(int, 2 * n);
    assert_task(subtract_sums, (x, 2, n), .gpu_schedule = test_size(true, false) ? "take turns" : NULL);
}

TORNADO_TASK static void reflect(int *x, int n, int room, int steps)
{
    for (int step = 0; step < steps; step++) {
        int spare[room];
        for (int j = 0; j < n; j++)
            spare[j] = x[j] + step;
        for (int j = 0; j < n; j++)
            x[j] = spare[n - 1 - j] + j;
    }
}

TEST(one_group_leaves_a_large_array_in_scratch)
{
    int *x = random_array(int, 100);
    assert_task(reflect, (x, 100, 50000, 3), .gpu_schedule = "one group of");
}

TORNADO_TASK static void flag_pairs(const int *x, int *flags, int *counts, int rows)
{
    for (int i = 0; i < rows; i++) {
        int before = 0, after = 0;
        for (int k = 0; k < 512; k++)
            before += flags[i * 256 + k / 2];
        for (int k = 0; k < 512; k++)
            if (x[i * 512 + k] > before)
                flags[i * 256 + k / 2] = 1;
        for (int k = 0; k < 512; k++)
            after += flags[i * 256 + k / 2];
        counts[i] = after;
    }
}

TEST(elements_that_members_share_do_not_stay_in_registers)
{
    int *x = random_array(int, 4 * 512), *flags = filled_array(int, 4 * 256, 0),
        *counts = random_array(int, 4);
    assert_task(flag_pairs, (x, flags, counts, 4), .gpu_schedule = "spread over the team");
}
