/* What the core does beyond giving an error: emptying its pool, and sparing other plans a lost device. */
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/faults/fault.h"

SUITE_SETUP(needs_the_flaky_back_end)
{
    setenv("TORNADO_DEVICE", "flaky", 1);
    setenv("TORNADO_PLUGIN_PATH", FLAKY_FOLDER, 1);
    setenv("FLAKY_PLUGIN", REMOTE_PLUGIN, 1);
}

static tornado_plan *adder(int *out, int *held)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, held);
    tornado_task(g, "t", add, out, held, 1, N);
    return plan_of(g);
}

static tornado_status execute_with(tornado_plan *plan, fault f)
{
    fault_arm(f);
    tornado_status status = tornado_plan_execute(plan);
    fault_disarm();
    ck_assert_ptr_nonnull(fault_place());
    return status;
}

/* Through a plan that gives up an array, or for NULL, through tornado_run. */
static void leave_a_buffer_in_the_pool(tornado_plan *other)
{
    int *large = ints(100 * N, 0);
    if (!other)
        assert_ok(tornado_run(bump, large, N));
    for (int i = 0; other && i < 2; i++) {
        tornado_plan_set_arg(other, "g.t", 0, i ? ints(N, 0) : large);
        assert_ok(tornado_plan_execute(other));
    }
    ck_assert_int_ge(remote_counters()->live_bytes[0], 100 * BYTES);
}

/* The first three places are in making a queue, taking a buffer, and writing it. */
TEST_LOOP(any_call_that_runs_out_of_memory_empties_the_pool_and_is_tried_again, 2)
{
    tornado_plan *idle = _i ? TASK_PLAN(bump, ints(N, 0), N) : NULL;
    for (long position = 0; position < 3; position++) {
        leave_a_buffer_in_the_pool(idle);
        int *out = ints(N, 0);
        tornado_plan *plan = adder(out, ints(N, 5));
        assert_ok(execute_with(plan, (fault){FAULT_CALL, position, .status = TORNADO_PL_OUT_OF_MEMORY}));
        assert_all(out, N, 6);
        ck_assert_int_lt(remote_counters()->live_bytes[0], 100 * BYTES);
        tornado_plan_free(plan);
    }
    tornado_plan_free(idle);
}

TEST(an_execution_that_has_changed_an_array_is_not_tried_again)
{
    int *x = ints(N, 0), failures = 0;
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    for (long position = 0; position < 7; position++) {
        leave_a_buffer_in_the_pool(NULL);
        tornado_array_clear(x);
        if (execute_with(plan, (fault){FAULT_CALL, position, .status = TORNADO_PL_OUT_OF_MEMORY}) ==
            TORNADO_OK) {
            assert_all(x, N, 1);
            continue;
        }
        assert_contains(tornado_error(), "partly written on the host: 'x' of g.t");
        failures++;
    }
    ck_assert_int_gt(failures, 0);
    tornado_plan_free(plan);
}

TEST(a_loss_that_one_plan_meets_lets_the_others_move_at_once)
{
    int *out = ints(N, 0), *x = ints(N, 0);
    tornado_plan *bystander = adder(out, ints(N, 5)), *victim = plan_of(counter(x));
    assert_ok(tornado_plan_execute(bystander));
    assert_ok(tornado_plan_execute(victim));
    assert_fails(execute_with(victim, (fault){FAULT_CALL, .status = TORNADO_PL_DEVICE_LOST}),
                 TORNADO_ERROR_DEVICE_LOST, "flaky:0 is lost");
    assert_contains(tornado_error(), "lost, as the content was only on a device: 'x' of counter.t");

    tornado_array_clear(out);
    tornado_plan_with_device(bystander, tornado_device_find("flaky:1"));
    assert_ok(tornado_plan_execute(bystander));
    assert_all(out, N, 6);

    tornado_plan_with_device(victim, tornado_device_find("flaky:1"));
    assert_fails(tornado_plan_execute(victim), TORNADO_ERROR_NO_DATA, "'x'");
    assert_all(x, N, 0);
    tornado_plan_free(bystander);
    tornado_plan_free(victim);
}

TEST(a_loss_names_the_arrays_that_are_sent_once_more)
{
    int *out = ints(N, 0), *held = ints(N, 5);
    tornado_plan *plan = adder(out, held);
    assert_ok(tornado_plan_execute(plan));
    tornado_array_fill(held, 10);
    assert_fails(execute_with(plan, (fault){FAULT_CALL, .status = TORNADO_PL_DEVICE_LOST}),
                 TORNADO_ERROR_DEVICE_LOST, "to be taken from the host again: 'in' of g.t");
    tornado_plan_with_device(plan, tornado_device_find("flaky:1"));
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 11);
    tornado_plan_free(plan);
}

TEST_LOOP(a_driver_that_fails_to_open_tells_why_and_gets_another_try_if_it_lacked_memory, 2)
{
    fault_arm((fault){FAULT_BUILD_CALL, .status = _i ? TORNADO_PL_OUT_OF_MEMORY : TORNADO_PL_FAILED});
    ck_assert_ptr_null(tornado_device_find("flaky"));
    assert_contains(tornado_error(), FAULT_MESSAGE " in open");
    ck_assert_int_eq(tornado_device_find("flaky") != NULL, _i);
}
