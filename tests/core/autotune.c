/* Autotuning. Winners are decided by a delay that the "remote" back end spares one source. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

enum {
    SLOW_MS = 20,
    MANY = 4096
};

static void reset(void)
{
    remote_state *remote = remote_counters();
    remote->launch_delay_ms[0] = 0;
    remote->quick_source = remote->unbuildable_source = remote->refused_source = 0;
    unsetenv("TORNADO_EXPLAIN");
    unsetenv("TORNADO_TUNING");
    unsetenv("TORNADO_AUTOTUNE");
}

SUITE_SETUP(resets_the_delays)
{
    suite_before_each(reset);
}

/* Its own flags keep the program from the plans that are tested. */
static unsigned long source_of(const char *tuning)
{
    int *x = ints(MANY, 0);
    setenv("TORNADO_TUNING", tuning, true);
    tornado_plan *plan = TASK_PLAN(bump, x, MANY);
    unsetenv("TORNADO_TUNING");
    tornado_plan_with_compiler_flags(plan, "remote", "-DKNOWN");
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, MANY, 1);
    tornado_plan_free(plan);
    return remote_counters()->last_source;
}

static unsigned long favour(const char *tuning)
{
    remote_counters()->quick_source = source_of(tuning);
    remote_counters()->launch_delay_ms[0] = SLOW_MS;
    return remote_counters()->quick_source;
}

static tornado_plan *tuned(tornado_plan *plan)
{
    assert_ok(tornado_plan_with_autotune(plan));
    return plan;
}

static long launches_of(tornado_plan *plan)
{
    long before = remote_counters()->launches[0];
    assert_ok(tornado_plan_execute(plan));
    return remote_counters()->launches[0] - before;
}

TEST(the_fastest_wins_and_is_remembered)
{
    remote_state *remote = remote_counters();
    unsigned long usual = source_of("default"), fast = favour("block=1");
    ck_assert_uint_ne(usual, fast);
    int *x = ints(MANY, 0);
    setenv("TORNADO_EXPLAIN", "1", true);
    tornado_plan *plan = tuned(TASK_PLAN(bump, x, MANY));
    const char *said = output_of(plan);
    assert_contains(said, "g.t on remote:0: tuning default: ");
    assert_contains(strstr(said, "tuning block=1: "), " ns, chosen\n");
    ck_assert_int_eq(occurrences(said, "chosen"), 1);
    /* These give the sources of block=-1 and block=2. */
    assert_lacks(said, "block=-2");
    assert_lacks(said, "block=3");
    assert_lacks(said, "\r");
    ck_assert_uint_eq(remote->last_source, fast);
    assert_all(x, MANY, 1);
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    assert_contains(tornado_plan_get_trace(plan), "with_autotune()");
    ck_assert_int_eq(launches_of(plan), 1);

    tornado_plan *later = tuned(TASK_PLAN(bump, x, MANY - 1));
    long before = remote->launches[0];
    assert_contains(output_of(later), "tuning block=1: chosen by earlier trials");
    ck_assert_int_eq(remote->launches[0], before + 1);
    ck_assert_uint_eq(remote->last_source, fast);

    assert_ok(tornado_plan_without_autotune(plan));
    output_of(plan);
    ck_assert_uint_eq(remote->last_source, usual);
    assert_all(x, MANY - 1, 4);
    tornado_plan_free(plan);
    tornado_plan_free(later);
}

TEST(the_default_stays_unless_it_is_beaten)
{
    unsigned long usual = favour("default");
    tornado_plan *plan = tuned(TASK_PLAN(bump, ints(MANY, 0), MANY));
    ck_assert_int_gt(launches_of(plan), 1);
    ck_assert_uint_eq(remote_counters()->last_source, usual);
    tornado_plan_free(plan);
}

TEST(other_sizes_and_devices_get_their_own_trials)
{
    tornado_plan *plan = tuned(TASK_PLAN(bump, ints(MANY, 0), MANY));
    ck_assert_int_gt(launches_of(plan), 1);
    tornado_plan_set_arg(plan, "g.t", 1, MANY - 100);
    ck_assert_int_eq(launches_of(plan), 1);
    tornado_plan_set_arg(plan, "g.t", 1, N);
    ck_assert_int_gt(launches_of(plan), 1);
    tornado_plan_set_arg(plan, "g.t", 1, MANY);
    ck_assert_int_eq(launches_of(plan), 1);
    long before = remote_counters()->launches[1];
    tornado_plan_with_device(plan, other_device());
    ck_assert_int_eq(launches_of(plan), 0);
    ck_assert_int_gt(remote_counters()->launches[1], before + 1);
    tornado_plan_free(plan);
}

TEST_LOOP(a_candidate_that_fails_is_skipped, 2)
{
    remote_state *remote = remote_counters();
    unsigned long broken = source_of("block=1"), fast = favour("block=2");
    *(_i ? &remote->unbuildable_source : &remote->refused_source) = broken;
    int *x = ints(MANY, 0), *y = ints(MANY, 0);
    setenv("TORNADO_EXPLAIN", "1", true);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "fill", fill, y, 7, MANY);
    tornado_task(g, "t", bump, x, MANY);
    tornado_plan *plan = tuned(plan_of(g));
    tornado_plan_with_compiler_flags(plan, "remote", _i ? "-DUNBUILT" : "");
    const char *said = output_of(plan);
    assert_contains(said, "g.t on remote:0: tuning block=1: failed");
    ck_assert_int_eq(occurrences(said, "failed"), 1);
    ck_assert_uint_eq(remote->last_source, fast);
    assert_all(x, MANY, 1);
    assert_all(y, MANY, 7);
    tornado_plan_free(plan);
}

TEST(tasks_that_fuse_are_tuned_as_one)
{
    int *x = ints(MANY, 0);
    setenv("TORNADO_EXPLAIN", "1", true);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "a", bump, x, MANY);
    tornado_task(g, "b", bump, x, MANY);
    tornado_plan *plan = tuned(plan_of(g));
    assert_contains(output_of(plan), "g.a+g.b on remote:0: tuning block=1: ");
    ck_assert_int_eq(launches_of(plan), 1);
    assert_ok(tornado_plan_without_autotune(plan));
    output_of(plan);
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    assert_all(x, MANY, 6);
    tornado_plan_free(plan);
}

TEST(trials_leave_no_trace)
{
    int *x = ints(N, 0), *out = ints(N, 0);
    tornado_graph *g = counter(x);
    tornado_task(g, "weigh", weigh, out, N);
    tornado_plan *plan = plan_of(g);
    calls = 0;
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_gt(launches_of(tuned(plan)), N / 10);
    assert_all(x, N, 0);
    assert_ok(ask(plan, x));
    assert_all(x, N, 2);
    ck_assert_int_eq(calls, 2);
    tornado_plan_free(plan);
}

TEST(a_task_that_fails_tells_why)
{
    int *out = ints(N, 0), *index = ints(N, N);
    tornado_plan *plan = tuned(TASK_PLAN(gather, out, ints(N, 1), index, N));
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "g.t");
    memset(index, 0, BYTES);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 1);
    tornado_plan_free(plan);
}

TEST(a_terminal_sees_the_progress)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (terminal < 0 || unlockpt(terminal) != 0)
        SKIP("there are no pseudo-terminals");
    tornado_plan *plan = tuned(TASK_PLAN(bump, ints(MANY, 0), MANY));
    int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY), kept = dup(STDERR_FILENO);
    if (screen < 0 || kept < 0)
        ck_abort_msg("the terminal can't be opened");
    dup2(screen, STDERR_FILENO);
    tornado_status status = tornado_plan_execute(plan);
    dup2(kept, STDERR_FILENO);
    assert_ok(status);
    char shown[4096] = "";
    /* The kernel may hand the text over in pieces. */
    close(screen);
    for (ssize_t done = 0, more; (more = read(terminal, shown + done, sizeof shown - 1 - done)) > 0;)
        done += more;
    assert_contains(shown, "\rtornado: tuning g.t: trial 2 of ");
    close(kept);
    close(terminal);
    tornado_plan_free(plan);
}

TEST(the_environment_turns_it_on_or_fixes_the_tuning)
{
    int *x = ints(MANY, 0);
    unsigned long fixed = source_of("block=-1");
    setenv("TORNADO_AUTOTUNE", " Yes", true);
    setenv("TORNADO_TUNING", " Block = -1, team=+2 ,", true);
    tornado_plan *plan = TASK_PLAN(bump, x, MANY);
    ck_assert_int_eq(launches_of(plan), 1);
    ck_assert_uint_eq(remote_counters()->last_source, fixed);
    tornado_plan_free(plan);

    unsetenv("TORNADO_TUNING");
    long before = remote_counters()->launches[0];
    assert_ok(tornado_run(bump, x, MANY));
    ck_assert_int_gt(remote_counters()->launches[0], before + 1);
    assert_all(x, MANY, 2);
}

TEST_LOOP(a_wrong_tuning_is_refused, 4)
{
    static const char *const cases[][2] = {
        {"tiles=1", "TORNADO_TUNING: there is no knob \"tiles\", only tile, width,"},
        {"tile=4", "from -3 to 3"},
        {"tile", "write \"tile\" as KNOB=TURNS"},
        {"tile=1 group=1", "KNOB=TURNS"},
    };
    setenv("TORNADO_TUNING", cases[_i][0], true);
    tornado_plan *plan = TASK_PLAN(bump, ints(N, 0), N);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, cases[_i][1]);
    tornado_plan_free(plan);
}
