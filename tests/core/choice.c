/* Dynamic reconfiguration. Winners are decided by delays in the "remote" back end, and by leaving others out.
 */
#include <stdio.h>
#include <unistd.h>

#include "tests/core/fixture.h"

enum {
    SLOW_MS = 30,
    MANY = 64 * N
};

static void reset_remote(void)
{
    remote_state *remote = remote_counters();
    for (int i = 0; i < 2; i++) {
        remote->launch_delay_ms[i] = remote->build_delay_ms[i] = 0;
        remote->refuses_launches[i] = false;
    }
}

SUITE_SETUP(resets_the_delays)
{
    suite_before_each(reset_remote);
}

/* Strict math rules out the plain function. */
static tornado_plan *among_remotes(tornado_plan *plan, tornado_policy policy, tornado_trials trials)
{
    leave_out_back_ends(plan, "remote");
    tornado_plan_with_strict_math(plan);
    assert_ok(tornado_plan_with_dynamic_reconfiguration(plan, policy, trials));
    return plan;
}

static tornado_plan *fastest_remote(tornado_graph *graph)
{
    return among_remotes(plan_of(graph), TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_SERIAL);
}

/* The plain function wins wherever it may be called, and else remote:0. */
static tornado_plan *preferring_plain(tornado_graph *graph)
{
    tornado_plan *plan = plan_of(graph);
    leave_out_back_ends(plan, "remote");
    remote_counters()->launch_delay_ms[0] = SLOW_MS / 3;
    remote_counters()->refuses_launches[1] = true;
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_SERIAL);
    return plan;
}

static tornado_graph *bumping(int *x, int n)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump, x, n);
    return g;
}

#define assert_runs_on(plan, choice)                                                                         \
    do {                                                                                                     \
        assert_ok(tornado_plan_execute(plan));                                                               \
        ck_assert_pstr_eq(tornado_plan_get_choice(plan), choice);                                            \
    } while (0)

TEST_LOOP(the_fastest_wins_and_is_remembered, 2)
{
    remote_state *remote = remote_counters();
    const char *fast = _i ? "remote:0" : "remote:1";
    int *x = ints(N, 0);
    tornado_plan *plan = fastest_remote(bumping(x, N));
    remote->launch_delay_ms[_i] = SLOW_MS;
    ck_assert_ptr_null(tornado_plan_get_choice(plan));
    assert_runs_on(plan, fast);
    assert_all(x, N, 1);
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    ck_assert_uint_eq(tornado_plan_get_result_count(plan), 1);
    ck_assert_ptr_eq(tornado_plan_get_device(plan, 0), tornado_device_find(fast));
    ck_assert_int_eq(remote->live_bytes[_i], 0);
    assert_contains(tornado_plan_get_trace(plan), "with_dynamic_reconfiguration(PERFORMANCE, SERIAL)");

    long launches = remote->launches[0] + remote->launches[1];
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_SERIAL);
    assert_runs_on(plan, fast);
    ck_assert_int_eq(remote->launches[0] + remote->launches[1], launches + 1);
    assert_all(x, N, 2);

    tornado_plan_with_device(plan, tornado_device_find(_i ? "remote:1" : "remote:0"));
    assert_runs_on(plan, NULL);
    assert_all(x, N, 3);
    tornado_plan_free(plan);
}

TEST_LOOP(only_cold_policies_count_compiling, 6)
{
    remote_state *remote = remote_counters();
    tornado_policy policy = _i / 2;
    tornado_trials trials = _i % 2;
    int *x = ints(N, 0);
    tornado_plan *plan = among_remotes(plan_of(bumping(x, N)), policy, trials);
    /* Other flags make a new program. */
    tornado_plan_with_compiler_flags(plan, "remote", ((char[]){'-', 'D', 'R', (char)('0' + _i), 0}));
    bool is_cold = policy == TORNADO_POLICY_END_TO_END ||
                   (policy == TORNADO_POLICY_LATENCY && trials == TORNADO_TRIALS_PARALLEL);
    remote->build_delay_ms[0] = is_cold ? 1500 : 150;
    remote->build_delay_ms[1] = trials == TORNADO_TRIALS_PARALLEL ? 100 : 0;
    remote->launch_delay_ms[1] = SLOW_MS;
    remote->overlapping_builds = 0;
    assert_runs_on(plan, is_cold ? "remote:1" : "remote:0");
    ck_assert_int_eq(remote->overlapping_builds > 0, trials == TORNADO_TRIALS_PARALLEL);
    assert_all(x, N, 1);
    /* Only latency leaves the loser to compile, and that needs nothing of the plan. */
    tornado_plan_free(plan);
    ck_assert_int_eq(remote->building > 0, is_cold && policy == TORNADO_POLICY_LATENCY);
    while (remote->building > 0)
        usleep(10000);
}

TEST(each_size_has_its_own_choice)
{
    remote_state *remote = remote_counters();
    int *x = ints(MANY, 0);
    tornado_plan *plan = fastest_remote(bumping(x, N));
    remote->launch_delay_ms[0] = SLOW_MS;
    assert_runs_on(plan, "remote:1");
    remote->launch_delay_ms[0] = 0;
    remote->launch_delay_ms[1] = SLOW_MS;
    tornado_plan_set_arg(plan, "g.t", 1, N + 50);
    assert_runs_on(plan, "remote:1");
    tornado_plan_set_arg(plan, "g.t", 1, MANY);
    assert_runs_on(plan, "remote:0");
    tornado_plan_set_arg(plan, "g.t", 1, N);
    assert_runs_on(plan, "remote:1");
    assert_all(x, N, 4);
    assert_all(x + 2 * N, MANY - 2 * N, 1);
    tornado_plan_free(plan);
}

static long remote_launches(void)
{
    return remote_counters()->launches[0] + remote_counters()->launches[1];
}

/* Executes a plan of its own, which knows only what the cache directory does. NULL expects a failure. */
static bool needs_trials(int n, const char *winner)
{
    tornado_plan *plan = fastest_remote(bumping(ints(MANY, 0), n));
    long before = remote_launches();
    if (winner)
        assert_runs_on(plan, winner);
    else
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DEVICE, "a refused launch");
    tornado_plan_free(plan);
    return remote_launches() > before + 1;
}

TEST(the_choice_outlasts_the_plan)
{
    remote_state *remote = remote_counters();
    remote->launch_delay_ms[0] = SLOW_MS;
    ck_assert(needs_trials(N, "remote:1"));
    remote->launch_delay_ms[0] = 0;
    remote->launch_delay_ms[1] = SLOW_MS;
    ck_assert(!needs_trials(N + 50, "remote:1"));
    ck_assert(needs_trials(2 * N, "remote:0"));
    ck_assert(!needs_trials(N, "remote:1"));

    /* A winner that fails is forgotten, and one that won by another's failure isn't kept. */
    remote->refuses_launches[1] = true;
    ck_assert(!needs_trials(N, NULL));
    ck_assert(needs_trials(N, "remote:0"));
    ck_assert(needs_trials(N, "remote:0"));
}

TEST(other_tasks_and_options_hold_their_own_trials)
{
    int *x = ints(N, 0);
    remote_counters()->launch_delay_ms[0] = SLOW_MS;
    tornado_plan *plans[] = {fastest_remote(bumping(x, N)), fastest_remote(counter(x)),
                             fastest_remote(bumping(x, N))};
    tornado_plan_without_guards(plans[2]);
    for (int i = 0; i < COUNT_OF(plans); i++) {
        assert_runs_on(plans[i], i ? "remote:0" : "remote:1");
        remote_counters()->launch_delay_ms[0] = 0;
        remote_counters()->launch_delay_ms[1] = SLOW_MS;
        tornado_plan_free(plans[i]);
    }
}

TEST(trials_keep_what_is_only_on_a_device)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(tornado_plan_execute(plan));
    remote_counters()->launch_delay_ms[0] = SLOW_MS;
    assert_runs_on(among_remotes(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_PARALLEL), "remote:1");
    assert_all(x, N, 0);
    assert_ok(ask(plan, x));
    assert_all(x, N, 2);
    tornado_plan_free(plan);
}

TEST(a_failing_candidate_is_left_out_and_a_failing_winner_replaced)
{
    remote_state *remote = remote_counters();
    int *x = ints(N, 0);
    tornado_plan *plan = fastest_remote(bumping(x, N));
    remote->refuses_launches[0] = true;
    assert_runs_on(plan, "remote:1");
    remote->refuses_launches[1] = true;
    for (int i = 0; i < 2; i++)
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DEVICE, "remote:1: a refused launch");
    ck_assert_ptr_null(tornado_plan_get_choice(plan));
    remote->refuses_launches[0] = false;
    assert_runs_on(plan, "remote:0");
    assert_all(x, N, 2);
    tornado_plan_free(plan);
}

TEST(the_plain_function_can_win)
{
    int *x = ints(N, 0), *out = ints(N, 0);
    tornado_graph *g = bumping(x, N);
    tornado_task(g, "sum", total, x, N);
    tornado_task(g, "weigh", weigh, out, N);
    tornado_plan *plan = preferring_plain(g);
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    calls = 0;
    for (int round = 1; round <= 2; round++) {
        long sum;
        assert_runs_on(plan, "sequential");
        assert_metric(plan, TORNADO_LAUNCHES, 0);
        ck_assert_uint_gt(metric_of(plan, TORNADO_KERNEL_NS), 0);
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.sum", &sum));
        ck_assert_int_eq(sum, round * N);
        ck_assert_int_eq(calls, round);
    }
    /* Every bind is still checked. */
    tornado_plan_set_arg(plan, "g.t", 1, N + 1);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "g.t");
    assert_all(x, N, 2);
    tornado_plan_free(plan);
}

TEST(a_warm_up_does_not_call_the_plain_function)
{
    int *x = ints(N, 0);
    tornado_plan *plan = preferring_plain(bumping(x, N));
    assert_runs_on(plan, "sequential");
    tornado_plan_with_compiler_flags(plan, "cpu", NULL);
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 2));
    assert_runs_on(plan, "sequential");
    assert_metric(plan, TORNADO_LAUNCHES, 0);
    assert_all(x, N, 2);
    tornado_plan_free(plan);
}

TEST_LOOP(the_plain_function_is_never_called_unchecked, 5)
{
    int *out = ints(N, 0), *ones = ints(N, 1);
    tornado_graph *g = tornado_graph_new("g");
    if (_i == 0)
        tornado_task(g, "t", gather, out, ones, ones, N);
    else if (_i == 1)
        tornado_task(g, "t", divide, out, ones, N);
    else if (_i == 2)
        tornado_task(g, "t", number_items, NULL, out);
    else
        tornado_task(g, "t", add, out, _i == 3 ? out : ones, 1, N);
    if (_i == 4)
        tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, ones);
    tornado_plan *plan = preferring_plain(g);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {N}});
    assert_runs_on(plan, "remote:0");
    ck_assert_int_eq(out[0], ((int[]){1, 100, 1, 1, 2})[_i]);
    tornado_plan_free(plan);
}

TEST(the_programs_own_error_comes_from_the_execution)
{
    int *out = ints(N, 7), *by = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", divide, out, by, N);
    tornado_plan *plan = preferring_plain(g);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DIVISION_BY_ZERO, "g.t");
    ck_assert_ptr_null(tornado_plan_get_choice(plan));
    tornado_array_fill(by, 4);
    assert_runs_on(plan, "remote:0");
    assert_all(out, N, 25);
    tornado_plan_free(plan);
}

TEST(all_back_ends_take_part)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(bumping(x, N));
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_PARALLEL);
    assert_ok(tornado_plan_execute_async(plan));
    assert_ok(tornado_plan_wait(plan));
    ck_assert_ptr_nonnull(tornado_plan_get_choice(plan));
    assert_all(x, N, 1);
    tornado_plan_free(plan);
}

TEST(unknown_policies_and_modes_are_refused)
{
    tornado_plan *plan = plan_of(bumping(ints(N, 0), N));
    /* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): that is the mistake */
    assert_fails(tornado_plan_with_dynamic_reconfiguration(plan, 3, TORNADO_TRIALS_SERIAL),
                 TORNADO_ERROR_ARGUMENT, "TORNADO_POLICY_");
    assert_fails(tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_LATENCY, 2),
                 TORNADO_ERROR_ARGUMENT, "TORNADO_TRIALS_");
    /* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, "TORNADO_POLICY_");
    tornado_plan_free(plan);
}

TEST_LOOP(a_new_budget_brings_trials_in_batches, 2)
{
    int *x = ints(MANY, 0);
    tornado_plan *plan = preferring_plain(bumping(x, MANY));
    assert_runs_on(plan, "sequential");
    char half[32];
    snprintf(half, sizeof half, "%zu", MANY * sizeof(int) / 2);
    assert_ok(_i ? tornado_plan_with_batch(plan, half) : tornado_plan_with_memory_limit(plan, half));
    assert_runs_on(plan, "remote:0");
    assert_all(x, MANY, 2);
    ck_assert_uint_eq(tornado_plan_get_current_device_memory_usage(plan), 0);
    tornado_plan_free(plan);
}
