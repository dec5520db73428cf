/* Tasks that are written as one work-item. A direct call has no group, so each has a plain loop to compare
 * with. Stands for TornadoVM's kernelcontext packages, grid and atomics. */
#include "tests/support/differential.h"

TORNADO_TASK static void positions(tornado_context *ctx, int *out, int width, int height)
{
    int x = ctx->global_id[0], y = ctx->global_id[1], z = ctx->global_id[2];
    out[(z * height + y) * width + x] = ctx->local_id[0] + 10 * ctx->local_id[1] + 100 * ctx->group_id[0] +
                                        1000 * ctx->group_id[2] + 10000 * ctx->local_size[1] +
                                        ctx->global_size[0];
}

/* Calls a task without barriers for each work-item. */
#define EACH_WORK_ITEM(grid, task, ...)                                                                      \
    ({                                                                                                       \
        for (uint64_t item_ = 0; item_ < item_count(&(grid)); item_++) {                                     \
            tornado_context context_ = context_of(&(grid), item_);                                           \
            task(&context_, __VA_ARGS__);                                                                    \
        }                                                                                                    \
    })

static uint64_t item_count(const tornado_grid *grid)
{
    return grid->global[0] * (grid->global[1] ?: 1) * (grid->global[2] ?: 1);
}

static tornado_context context_of(const tornado_grid *grid, uint64_t item)
{
    tornado_context context;
    for (int axis = 0; axis < 3; axis++) {
        int global = (int)(grid->global[axis] ?: 1), local = (int)(grid->local[axis] ?: 1),
            id = (int)(item % global);
        item /= global;
        context.global_id[axis] = id + (int)grid->offset[axis];
        context.local_id[axis] = id % local;
        context.group_id[axis] = id / local;
        context.global_size[axis] = global;
        context.local_size[axis] = local;
    }
    return context;
}

TEST(ids_with_an_offset)
{
    int *out = random_array(int, (20 * 9 * 5));
    tornado_grid grid = {.global = {12, 6, 4}, .local = {4, 3, 2}, .offset = {5, 2, 1}};
    assert_task_equals(EACH_WORK_ITEM(grid, positions, out, 20, 9), positions, (TORNADO_CONTEXT, out, 20, 9),
                       .grid = grid);
}

TORNADO_TASK static void count_up(tornado_context *ctx, int *out, int n)
{
    if (ctx->global_id[0] < n)
        out[ctx->global_id[0]] = ctx->global_id[0] + 1;
}

TEST(any_size_without_a_local_size)
{
    int *out = random_array(int, 1100);
    tornado_grid grid = {.global = {1031}};
    assert_task_equals(EACH_WORK_ITEM(grid, count_up, out, 1000), count_up, (TORNADO_CONTEXT, out, 1000),
                       .grid = grid);
}

TORNADO_TASK static void tiled_product(tornado_context *ctx, const float *a, const float *b, float *c, int n)
{
    TORNADO_LOCAL float from_a[16][16], from_b[16][16];
    int x = ctx->local_id[0], y = ctx->local_id[1], row = ctx->global_id[1], column = ctx->global_id[0];
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        from_a[y][x] = a[row * n + start + x];
        from_b[y][x] = b[(start + y) * n + column];
        tornado_barrier(ctx);
        for (int k = 0; k < 16; k++)
            sum += from_a[y][k] * from_b[k][x];
        tornado_barrier(ctx);
    }
    c[row * n + column] = sum;
}

static void product(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n * n; i++) {
        c[i] = 0;
        for (int k = 0; k < n; k++)
            c[i] += a[i / n * n + k] * b[k * n + i % n];
    }
}

TEST(hand_tiled_product)
{
    float *a = random_array(float, 4096), *b = random_array(float, 4096), *c = random_array(float, 4096);
    for (int n = 32; n <= 48; n += 16)
        assert_task_equals(product(a, b, c, n), tiled_product, (TORNADO_CONTEXT, a, b, c, n),
                           .grid = {.global = {n, n}, .local = {16, 16}});
}

TORNADO_TASK static void tree_sum(tornado_context *ctx, const long *x, long *sums)
{
    TORNADO_LOCAL long partial[64];
    int own = ctx->local_id[0], history[4];
    for (int i = 0; i < 4; i++)
        history[i] = own * i;
    partial[own] = x[ctx->global_id[0]];
    for (int half = ctx->local_size[0] / 2; half > 0; half /= 2) {
        tornado_barrier(ctx);
        if (own < half)
            partial[own] += partial[own + half];
    }
    tornado_barrier(ctx);
    if (own == 5)
        sums[ctx->group_id[0]] = partial[0] + history[partial[0] & 3];
}

static void group_sums(const long *x, long *sums, int groups)
{
    for (int group = 0; group < groups; group++) {
        long sum = 0;
        for (int i = 0; i < 64; i++)
            sum += x[group * 64 + i];
        sums[group] = sum + 5 * (sum & 3);
    }
}

TEST(barriers_in_a_loop_that_does_not_count)
{
    long *x = random_array(long, 640), *sums = random_array(long, 10);
    assert_task_equals(group_sums(x, sums, 10), tree_sum, (TORNADO_CONTEXT, x, sums),
                       .grid = {.global = {640}, .local = {64}});
}

TORNADO_TASK static void rotate_until_done(tornado_context *ctx, int *x, int n)
{
    TORNADO_LOCAL int shared[32];
    int own = ctx->local_id[0];
    if (ctx->global_id[0] >= n)
        return;
    int value = x[ctx->global_id[0]];
    for (int round = 0; round <= own % 4; round++) {
        shared[own] = value;
        tornado_barrier(ctx);
        value += shared[own | 3];
        tornado_barrier(ctx);
    }
    x[ctx->global_id[0]] = value;
}

static void rotate_in_order(int *x, int n)
{
    for (int round = 0; round < 4; round++)
        for (int i = 0; i < n; i++)
            x[i] += round <= i % 4 ? x[i | 3] : 0;
}

TEST(work_items_that_leave_early_do_not_hold_up_a_barrier)
{
    int *x = random_array(int, 128);
    assert_task_equals(rotate_in_order(x, 76), rotate_until_done, (TORNADO_CONTEXT, x, 76),
                       .grid = {.global = {96}, .local = {32}});
}

TORNADO_TASK static void exchange(tornado_context *ctx, const float *x, float *sums, double *picks,
                                  int *below)
{
    int i = ctx->global_id[0];
    picks[i] = tornado_subgroup_shuffle(ctx, (double)x[i], 20);
    below[i] = tornado_subgroup_shuffle_down(ctx, i, 3);
    if (ctx->local_id[0] >= 32)
        sums[i] = tornado_subgroup_sum(ctx, x[i]);
}

/* Groups of 80 end in a sub-group of 16. */
static void exchange_in_order(const float *x, float *sums, double *picks, int *below, int n)
{
    for (int i = 0; i < n; i++) {
        int lane = i % 80 % 32, lanes = i % 80 < 64 ? 32 : 16;
        picks[i] = x[lanes > 20 ? i - lane + 20 : i];
        below[i] = lane + 3 < lanes ? i + 3 : i;
        for (int other = 0; other < lanes && i % 80 >= 32; other++)
            sums[i] = (other ? sums[i] : 0) + x[i - lane + other];
    }
}

TEST(subgroups)
{
    float *x = random_array(float, 160), *sums = random_array(float, 160);
    double *picks = random_array(double, 160);
    int *below = random_array(int, 160);
    assert_task_equals(exchange_in_order(x, sums, picks, below, 160), exchange,
                       (TORNADO_CONTEXT, x, sums, picks, below), .grid = {.global = {160}, .local = {80}});
}

TORNADO_TASK static void update(tornado_context *ctx, const int *x, int *ints, long *longs, float *floats,
                                double *doubles)
{
    int value = x[ctx->global_id[0]];
    tornado_atomic_add(&ints[value & 3], 1);
    tornado_atomic_min(&ints[4], value);
    tornado_atomic_max(&longs[0], (long)value * 10000000000);
    tornado_atomic_add(&longs[1], (long)value * 10000000000);
    tornado_atomic_add(&floats[0], 0.25F * (float)value);
    tornado_atomic_add(&doubles[0], 0.5 * value);
    tornado_atomic_add(&ints[5], tornado_atomic_exchange(&ints[6], 7));
    tornado_atomic_add(&ints[7], tornado_atomic_compare_exchange(&ints[8], 0, 1) == 0);
}

TEST(atomics)
{
    int *x = random_array(int, 512), *ints = filled_array(int, 9, 0);
    long *longs = random_array(long, 2);
    float *floats = random_array(float, 1);
    double *doubles = random_array(double, 1);
    tornado_grid grid = {.global = {512}};
    assert_task_equals(EACH_WORK_ITEM(grid, update, x, ints, longs, floats, doubles), update,
                       (TORNADO_CONTEXT, x, ints, longs, floats, doubles), .grid = grid);
}

TORNADO_TASK static void tally(tornado_context *ctx, const int *keys, int *bins)
{
    TORNADO_LOCAL int own_bins[16];
    if (ctx->local_id[0] < 16)
        own_bins[ctx->local_id[0]] = 0;
    tornado_barrier(ctx);
    tornado_atomic_add(&own_bins[keys[ctx->global_id[0]]], 1);
    tornado_barrier(ctx);
    if (ctx->local_id[0] < 16)
        tornado_atomic_add(&bins[ctx->local_id[0]], own_bins[ctx->local_id[0]]);
}

static void tally_in_order(const int *keys, int *bins, int n)
{
    for (int i = 0; i < n; i++)
        bins[keys[i]]++;
}

TEST(atomics_in_local_memory)
{
    int *keys = random_between(int, 256, 0, 15), *bins = random_array(int, 16);
    assert_task_equals(tally_in_order(keys, bins, 256), tally, (TORNADO_CONTEXT, keys, bins),
                       .grid = {.global = {256}, .local = {64}});
}

TEST(a_failed_guard_does_not_hold_up_a_barrier)
{
    int *keys = random_between(int, 256, 0, 15), *bins = random_array(int, 16);
    keys[77] = 16;
    assert_task_fails(tally, (TORNADO_CONTEXT, keys, bins), .grid = {.global = {256}, .local = {64}},
                      .status = TORNADO_ERROR_BOUNDS, .error = "index 16 of 'own_bins'");
}

TEST(impossible_grids)
{
    int *keys = random_between(int, 256, 0, 15), *bins = random_array(int, 16);
    const struct {
        tornado_grid grid;
        tornado_status status;
        const char *error;
    } cases[] = {
        {{.global = {0}}, TORNADO_ERROR_ARGUMENT, "needs a grid"},
        {{.global = {250}, .local = {64}},
         TORNADO_ERROR_ARGUMENT,
         "local size 64 doesn't divide its global size 250"},
        {{.global = {1024, 1024}, .local = {1024, 1024}},
         TORNADO_ERROR_ARGUMENT,
         "work-groups have more than"},
        {{.global = {1ULL << 31}}, TORNADO_ERROR_ARGUMENT, "the largest int"},
        {{.global = {320}, .local = {64}}, TORNADO_ERROR_BOUNDS, "index 319 of 'keys'"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_task_fails(tally, (TORNADO_CONTEXT, keys, bins), .grid = cases[i].grid,
                          .status = cases[i].status, .error = cases[i].error);
}

TORNADO_TASK static void number(long *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = i;
}

TORNADO_TASK static long add_up(const long *x, int n)
{
    long sum = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

static void check_total(tornado_plan *plan)
{
    long total = 0;
    tornado_plan_with_grid(plan, "mixed.groups", (tornado_grid){.global = {640}, .local = {64}});
    assert_executes(plan);
    tornado_result_value(tornado_plan_result(plan), "mixed.total", &total);
    ck_assert_int_eq(total, 639 * 640 / 2);
}

TEST(loop_tasks_and_kernel_tasks_share_a_graph)
{
    long *x = random_array(long, 640), *sums = random_array(long, 10);
    tornado_graph *graph = tornado_graph_new("mixed");
    tornado_task(graph, "number", number, x, 640);
    tornado_task(graph, "groups", tree_sum, TORNADO_CONTEXT, x, sums);
    tornado_task(graph, "total", add_up, sums, 10);
    use_on_each_device(graph, check_total);
}

/* Columns are swizzled, as they are to avoid bank conflicts. */
TORNADO_TASK static void transpose_tiles(tornado_context *ctx, const _Float16 *in, _Float16 *out)
{
    TORNADO_LOCAL _Float16 tile[8 * 8];
    int x = ctx->local_id[0], y = ctx->local_id[1];
    tile[y * 8 + (x ^ y)] = in[ctx->global_id[1] * ctx->global_size[0] + ctx->global_id[0]];
    tornado_barrier(ctx);
    out[(ctx->group_id[0] * 8 + y) * ctx->global_size[1] + ctx->group_id[1] * 8 + x] = tile[x * 8 + (x ^ y)];
}

static void transpose(const _Float16 *in, _Float16 *out, int rows, int columns)
{
    for (int i = 0; i < rows * columns; i++)
        out[i % columns * rows + i / columns] = in[i];
}

TEST(swizzled_local_memory)
{
    _Float16 *in = random_array(_Float16, 16 * 24), *out = random_array(_Float16, 16 * 24);
    assert_task_equals(transpose(in, out, 16, 24), transpose_tiles, (TORNADO_CONTEXT, in, out),
                       .grid = {.global = {24, 16}, .local = {8, 8}});
}
