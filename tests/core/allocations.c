/* Counts and fails the host's allocations, by standing in front of glibc's allocator. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's names. */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *old, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier) */

static _Thread_local long allocations, failing_allocation = -1;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
void *malloc(size_t bytes)
{
    return allocations++ == failing_allocation ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    return allocations++ == failing_allocation ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *old, size_t bytes)
{
    return allocations++ == failing_allocation ? NULL : __libc_realloc(old, bytes);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static tornado_plan *pipeline(int *out, int *middle, int *in)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, "first", add, middle, in, 1, N);
    tornado_task(g, "second", add, out, middle, 1, N);
    tornado_task(g, "sum", total, out, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    return g ? plan_of(g) : NULL;
}

TEST(repeated_calls_allocate_nothing)
{
    int *out = ints(N, 0), *x = ints(N, 0), failures = 0;
    tornado_plan *plan = pipeline(out, ints(N, 0), ints(N, 0));
    long before = 0;
    for (int i = 0; i < 100; i++) {
        if (i == 3)
            before = allocations;
        tornado_plan_set_arg(plan, "g.first", 2, i);
        failures += tornado_plan_execute(plan) != TORNADO_OK;
        failures += tornado_run(add, x, out, i, N) != TORNADO_OK;
    }
    long made = allocations - before;
    ck_assert_int_eq(made, 0);
    ck_assert_int_eq(failures, 0);
    assert_all(x, N, 199);
    tornado_plan_free(plan);
}

__attribute__((constructor)) static void give_the_remote_back_end_recordings(void)
{
    setenv("REMOTE_REPLAYS", "1", 1);
}

static tornado_plan *replayed_pipeline(int *out)
{
    tornado_plan *plan = pipeline(out, ints(N, 0), ints(N, 5));
    tornado_plan_without_fusion(plan);
    tornado_plan_with_device(plan, other_device());
    return plan;
}

static long allocations_of_a_change(tornado_plan *plan)
{
    long before = 0;
    for (int i = 0; i < 5; i++) {
        tornado_plan_set_arg(plan, "g.first", 2, i);
        before = allocations;
        tornado_plan_execute(plan);
    }
    return allocations - before;
}

/* The remote back end allocates for each command, replayed or not. */
TEST(replays_and_their_updates_allocate_nothing)
{
    int *out = ints(N, 0);
    tornado_plan *plan = replayed_pipeline(out);
    long updates = remote_counters()->updates, replayed = allocations_of_a_change(plan);
    ck_assert_int_eq(remote_counters()->updates, updates + 3);
    assert_all(out, N, 10);
    tornado_plan_without_replay(plan);
    ck_assert_int_eq(replayed, allocations_of_a_change(plan));
    tornado_plan_free(plan);
}

TEST(each_failed_allocation_is_an_error)
{
    int *out = ints(N, 0), *middle = ints(N, 0), *in = ints(N, 5), failures = 0;
    bool reached = true;
    /* The first round fails nothing, and compiles. */
    for (long position = -1; reached; position++) {
        tornado_array_clear(out);
        failing_allocation = position < 0 ? -1 : allocations + position;
        tornado_plan *plan = pipeline(out, middle, in);
        tornado_status status = tornado_plan_execute(plan);
        tornado_plan_free(plan);
        reached = allocations > failing_allocation;
        failing_allocation = -1;
        failures += status != TORNADO_OK;
        if (status == TORNADO_OK)
            assert_all(out, N, 7);
    }
    ck_assert_int_gt(failures, 30);
}

static int set_first(const tornado_library_call *call)
{
    *(int *)call->arguments[0] = *(int *)call->arguments[1];
    return 0;
}

TEST(each_failed_allocation_for_foreign_code_is_an_error)
{
    int *out = ints(N, 0), failures = 0;
    char *path = temporary_path("unused.cl");
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs("kernel void bump(global int *x, int n) {}", file);
    fclose(file);
    bool reached = true;
    for (long position = -1; reached; position++) {
        tornado_array_clear(out);
        tornado_device *elsewhere = other_device();
        failing_allocation = position < 0 ? -1 : allocations + position;
        tornado_graph *g = tornado_graph_new("g");
        tornado_library_task(g, "library", "cpu", set_first, NULL, TORNADO_OUT(out), 7);
        tornado_task(g, "t", bump, out, N);
        tornado_snapshot *snapshot = tornado_graph_snapshot(g);
        tornado_prebuilt_task(g, "later", path, "bump", TORNADO_INOUT(out), N);
        tornado_plan *plan = tornado_plan_new(snapshot);
        tornado_plan_with_prebuilt(plan, "g.t", elsewhere, path, NULL);
        tornado_status status = tornado_plan_execute(plan);
        tornado_graph_free(g);
        tornado_snapshot_free(snapshot);
        tornado_plan_free(plan);
        reached = allocations > failing_allocation;
        failing_allocation = -1;
        failures += status != TORNADO_OK;
        if (status == TORNADO_OK)
            assert_all(out, 1, 8);
    }
    ck_assert_int_gt(failures, 20);
    free(path);
}

TEST(a_report_that_runs_out_of_memory_spoils_nothing)
{
    int *out = ints(N, 0), warnings = 0;
    char *path = temporary_path("trace.json");
    bool reached = true;
    for (long position = 0; reached; position++) {
        tornado_array_clear(out);
        tornado_plan *plan = pipeline(out, ints(N, 0), ints(N, 5));
        assert_ok(tornado_plan_with_pre_compilation(plan));
        assert_ok(tornado_plan_with_profiler_trace(plan, path));
        output_begin();
        failing_allocation = allocations + position;
        tornado_status status = tornado_plan_execute(plan);
        reached = allocations > failing_allocation;
        failing_allocation = -1;
        warnings += occurrences(output_end(), "the profile is incomplete");
        if (status == TORNADO_OK)
            assert_all(out, N, 7);
        tornado_plan_free(plan);
    }
    ck_assert_int_gt(warnings, 30);
    free(path);
}
