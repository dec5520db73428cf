/* The shares of a split, against devices whose times are made up. */
#include "core/parts/balance.h"

#include "tests/support/suite.h"

static void run(balance *b, const uint64_t ns_each[])
{
    jit_part parts[MAX_WORKERS];
    balance_deal(b, (jit_part){0, 1000000}, parts);
    for (int i = 0; i < b->count; i++)
        balance_note(b, i, parts[i], jit_part_length(parts[i]) * ns_each[i]);
    balance_review(b);
}

TEST(shares_follow_the_speeds_of_warm_runs)
{
    balance b = balance_new(3);
    run(&b, (uint64_t[MAX_WORKERS]){1000, 1, 1});
    ck_assert_double_eq_tol(b.fractions[0], 1.0 / 3, 1e-9);
    run(&b, (uint64_t[MAX_WORKERS]){10, 20, 60});
    ck_assert_double_eq_tol(b.fractions[0], 0.6, 1e-3);
    ck_assert_double_eq_tol(b.fractions[2], 0.1, 1e-3);
}

TEST(only_a_clear_and_lasting_change_moves_them)
{
    balance b = balance_new(2);
    for (int i = 0; i < 5; i++)
        run(&b, (uint64_t[MAX_WORKERS]){100, 110});
    run(&b, (uint64_t[MAX_WORKERS]){100, 900});
    run(&b, (uint64_t[MAX_WORKERS]){100, 100});
    run(&b, (uint64_t[MAX_WORKERS]){100, 300});
    ck_assert_double_eq(b.fractions[0], 0.5);
    run(&b, (uint64_t[MAX_WORKERS]){100, 300});
    ck_assert_double_eq_tol(b.fractions[0], 0.75, 1e-3);
}

TEST_LOOP(parts_cover_the_loop_and_leave_no_device_out, 8)
{
    balance b = {.count = 4, .fractions = {0.001, 0.997, 0.001, 0.001}};
    jit_part parts[MAX_WORKERS];
    balance_deal(&b, (jit_part){-3, _i - 3}, parts);
    for (int i = 0; i < b.count; i++) {
        ck_assert_int_eq(parts[i].begin, i ? parts[i - 1].end : -3);
        ck_assert_int_eq(jit_part_length(parts[i]) > 0, i < _i);
    }
    ck_assert_int_eq(parts[b.count - 1].end, _i - 3);
}
