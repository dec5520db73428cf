/* Which arrays are pinned, and for how long. The test back end aborts if memory is pinned twice or unpinned
 * once too often. Meson sets TORNADO_PIN_LIMIT to 1MiB. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

enum {
    COUNT = 1 << 14,
    ARRAY_BYTES = COUNT * sizeof(int),
    LIMIT_COUNT = (1 << 20) / sizeof(int),
    THREADS = 4
};

#define assert_pinned(bytes) ck_assert_int_eq(remote_counters()->pinned_bytes, bytes)

TEST(an_array_is_pinned_once_for_all_devices_until_it_is_freed)
{
    long pins = remote_counters()->pins;
    int *x = ints(COUNT, 0);
    setenv("TORNADO_EXPLAIN", "1", 1);
    tornado_plan *plan = TASK_PLAN(bump, x, COUNT);
    unsetenv("TORNADO_EXPLAIN");
    assert_contains(output_of(plan), "g.t: the array of 'x' (65536 bytes) is pinned\n");
    assert_ok(tornado_plan_with_device(plan, other_device()));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_run(bump, x, COUNT));
    assert_all(x, COUNT, 3);
    ck_assert_int_eq(remote_counters()->pins, pins + 1);
    assert_pinned(ARRAY_BYTES);
    assert_ok(tornado_array_free(x));
    assert_pinned(0);
    tornado_plan_free(plan);
}

TEST(a_small_array_must_earn_it_and_a_small_footprint_never_does)
{
    int *small = ints(8, 0), *sparse = ints(COUNT, 0);
    for (int round = 0; round < 40; round++) {
        assert_ok(tornado_run(bump, small, 8));
        assert_ok(tornado_run(bump, sparse, COUNT / 64));
        if (round == 0)
            assert_pinned(0);
    }
    assert_pinned(8 * sizeof(int));
    tornado_array_free(small);
}

TEST(wrapped_neighbours_in_a_page_come_and_go_by_themselves)
{
    for (int round = 0; round < 2; round++) {
        int *memory = mmap(NULL, 3 * ARRAY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        int *in = tornado_array_wrap(memory + 1, COUNT), *out = tornado_array_wrap(in + COUNT, COUNT);
        assert_ok(tornado_run(add, out, in, 3, COUNT));
        assert_pinned(0);
        assert_ok(tornado_run(add, out, in, 4, COUNT));
        assert_all(out, COUNT, 4);
        assert_pinned(2 * ARRAY_BYTES);
        tornado_array_free(in);
        assert_pinned(ARRAY_BYTES);
        tornado_array_free(out);
        assert_pinned(0);
        munmap(memory, 3 * ARRAY_BYTES);
    }
}

TEST(a_read_only_mapping_is_copied_as_it_is)
{
    int *in = mmap(NULL, ARRAY_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *out = ints(COUNT, 0);
    ck_assert_ptr_nonnull(tornado_array_wrap(in, COUNT));
    for (int round = 0; round < 2; round++)
        assert_ok(tornado_run(add, out, in, 4, COUNT));
    assert_all(out, COUNT, 4);
    assert_pinned(ARRAY_BYTES);
    tornado_array_free(out);
}

TEST(a_refusal_costs_only_speed_and_is_remembered)
{
    remote_state *remote = remote_counters();
    long pins = remote->pins;
    int *x = ints(COUNT, 0);
    remote->refuses_pins = true;
    assert_ok(tornado_run(bump, x, COUNT));
    assert_ok(tornado_run(bump, x, COUNT));
    remote->refuses_pins = false;
    assert_all(x, COUNT, 2);
    ck_assert_int_eq(remote->pins, pins + 1);
    tornado_array_free(x);
}

TEST(an_array_waits_for_room_under_the_limit)
{
    int *first = ints(LIMIT_COUNT, 0), *second = ints(COUNT, 0);
    assert_ok(tornado_run(bump, first, LIMIT_COUNT));
    assert_ok(tornado_run(bump, second, COUNT));
    assert_pinned(LIMIT_COUNT * sizeof(int));
    tornado_array_free(first);
    assert_ok(tornado_run(bump, second, COUNT));
    assert_pinned(ARRAY_BYTES);
    assert_all(second, COUNT, 2);
    tornado_array_free(second);
}

TEST(nothing_is_pinned_across_a_fork)
{
    int *x = ints(COUNT, 0), status;
    remote_state *remote = remote_counters();
    assert_ok(tornado_run(bump, x, COUNT));
    pid_t child = fork();
    if (child == 0)
        _exit(remote->pinned_bytes != 0 || x[COUNT - 1] != 1 || tornado_array_free(x) != TORNADO_OK);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    assert_pinned(0);
    assert_ok(tornado_run(bump, x, COUNT));
    assert_pinned(ARRAY_BYTES);
    tornado_array_free(x);
}

/* Enough rounds for the pages' place to be looked at. Gives NULL if all goes well. */
static void *read_shared(void *in)
{
    int *out = tornado_array_new(int, COUNT);
    bool is_right = true;
    for (int round = 0; round < 80; round++)
        is_right &= tornado_run(add, out, in, round, COUNT) == TORNADO_OK && out[COUNT - 1] == round + 1;
    tornado_array_free(out);
    return is_right ? NULL : in;
}

TEST(threads_share_a_pinned_array)
{
    int *in = ints(COUNT, 1);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, read_shared, in), 0);
    for (int i = 0; i < THREADS; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        ck_assert_ptr_null(failure);
    }
    assert_pinned(ARRAY_BYTES);
    tornado_array_free(in);
}
