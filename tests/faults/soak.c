/* Long runs on the default device must leave its memory, and the host's, flat. Each is measured from the end
 * of its first fifth, by when the caches have filled. TORNADO_TEST_SMALL=1 makes them a tenth as long. */
#include <stdio.h>

#include "tests/core/fixture.h"
#include "tests/faults/usage.h"
#include "tests/support/devices.h"

enum {
    LONGEST = 5000
};

static const struct {
    const char *name;
    long most_growth; /* that pools and caches account for, and less than any leak would add up to */
} resources[] = {
    [HEAP_BYTES] = {"heap bytes", 64 << 10},
    [RESIDENT_BYTES] = {"resident bytes", 2 << 20},
    [MAPPINGS] = {"mappings", 8},
    [THREADS] = {"threads", 0},
    [DESCRIPTORS] = {"descriptors", 0},
    [DEVICE_BYTES] = {"device bytes", 64 << 10},
};

static void soak(const char *what, int count, void (*once)(int turn, void *context), void *context)
{
    const tornado_device *device = tornado_device_default();
    for (int turn = 0; turn < count / 5; turn++)
        once(turn, context);
    usage_now(device);
    usage before = usage_now(device);
    for (int turn = count / 5; turn < count; turn++)
        once(turn, context);
    usage after = usage_now(device);
    printf("%d %s on %s:\n", count, what, tornado_device_get_info(device)->id);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (before.of[r] >= 0)
            printf("  %-15s %12ld %+9ld\n", resources[r].name, before.of[r], after.of[r] - before.of[r]);
    fflush(stdout);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        ck_assert_msg(after.of[r] - before.of[r] <= resources[r].most_growth, "%s grow", resources[r].name);
}

/* Check notes each assertion that passes in a file. */
static void require(bool holds, int turn)
{
    if (!holds)
        ck_abort_msg("turn %d went wrong: %s", turn, tornado_error());
}

typedef struct repeater {
    tornado_plan *plan;
    int *out;
} repeater;

static void execute(int turn, void *context)
{
    const repeater *r = context;
    require(tornado_plan_set_arg(r->plan, "g.t", 1, turn) == TORNADO_OK &&
                tornado_plan_execute(r->plan) == TORNADO_OK,
            turn);
    if (turn % 16 == 0)
        require(ask(r->plan, r->out) == TORNADO_OK && r->out[N - 1] == turn, turn);
}

TEST(a_million_executions)
{
    int *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", fill, out, 0, N);
    tornado_persist_on_device(g, out);
    repeater r = {plan_of(g), out};
    soak("executions", test_size(1000000, 100000), execute, &r);
    tornado_plan_free(r.plan);
}

static tornado_plan *new_plan(int turn, int *out, int *middle, int *in, int n)
{
    char graph_name[32], task_name[32];
    snprintf(graph_name, sizeof graph_name, "graph %d", turn);
    snprintf(task_name, sizeof task_name, "task %d", turn);
    tornado_graph *g = tornado_graph_new(graph_name);
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, task_name, add_arrays, middle, in, in, n);
    tornado_task(g, "second", add_arrays, out, middle, in, n);
    tornado_task(g, "third", total, out, n);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    tornado_plan *plan = plan_of(g);
    if (turn % 7 == 0)
        tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    if (turn % 11 == 0)
        tornado_plan_with_concurrent_devices(plan);
    if (turn % 13 == 0)
        tornado_plan_with_batch(plan, "8KiB");
    if (turn % 17 == 0)
        tornado_plan_without_fusion(plan);
    return plan;
}

static void cycle(int turn, void *unused)
{
    (void)unused;
    int n = 1 + (int)((unsigned)turn * 2654435761U % LONGEST);
    int *in = tornado_array_new(int, n), *middle = tornado_array_new(int, n),
        *out = tornado_array_new(int, n);
    require(tornado_array_fill(in, turn) == TORNADO_OK, turn);
    tornado_plan *plan = new_plan(turn, out, middle, in, n);
    require(tornado_plan_execute(plan) == TORNADO_OK, turn);
    tornado_status status = turn % 5 ? tornado_plan_execute(plan) : tornado_plan_execute_async(plan);
    require(status == TORNADO_OK && tornado_plan_wait(plan) == TORNADO_OK && out[n - 1] == 3 * turn, turn);
    tornado_plan_free(plan);
    require(tornado_run(bump, out, n) == TORNADO_OK && out[n - 1] == 3 * turn + 1, turn);
    tornado_array_free(in);
    tornado_array_free(middle);
    tornado_array_free(out);
}

TEST(ten_thousand_plans_and_runs_of_changing_names_and_sizes)
{
    soak("cycles", test_size(10000, 1000), cycle, NULL);
}
