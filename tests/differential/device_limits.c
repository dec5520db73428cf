/* Tasks that a plain translation would take past a limit of some vendor's. */
#include "tests/support/differential.h"

enum {
    TABLE_LENGTH = 10000 /* it fits in OpenCL's 64 KB of constants once, but not twice */
};

TORNADO_TASK static void look_up_twice(int *a, int *b, const unsigned *keys, int n)
{
    static const int table[TABLE_LENGTH] = {3, 1, 4, [TABLE_LENGTH - 1] = 5};
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        a[i] = table[keys[i] % TABLE_LENGTH];
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        b[i] = table[a[n - 1 - i] & 3];
}

TEST(two_kernels_share_a_large_table)
{
    int *a = random_array(int, 100), *b = random_array(int, 100);
    unsigned *keys = random_between(unsigned, 100, 0, 3);
    keys[7] = TABLE_LENGTH - 1;
    assert_task(look_up_twice, (a, b, keys, 100));
}

TORNADO_TASK static void number_groups(tornado_context *ctx, int *out)
{
    out[ctx->global_id[1] + ctx->global_id[2]] = ctx->group_id[1] + ctx->local_id[2];
}

static void number_in_order(int *out, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = i;
}

/* CUDA has at most 65535 groups along y, and 64 work-items along z. */
TEST(grids_may_be_tall_and_groups_deep)
{
    enum {
        DEEP = 128
    };
    int tall = test_size(66000, 200), *out = random_array(int, tall);
    assert_task_equals(number_in_order(out, DEEP), number_groups, (TORNADO_CONTEXT, out),
                       .grid = {.global = {1, 1, DEEP}, .local = {1, 1, DEEP}});
    assert_task_equals(number_in_order(out, tall), number_groups, (TORNADO_CONTEXT, out),
                       .grid = {.global = {1, tall}, .local = {1, 1}});
}
