/* Graphs on the stand-in card, through the real XRT. The card ends the process if a buffer is in the wrong
 * bank, is misaligned, or is still there when another bitstream comes. */
#include <ert.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"
#include "tests/fpga/card.h"
#include "tests/fpga/tasks.h"

static tornado_device *fpga(void)
{
    return tornado_device_find("fpga:0");
}

#define PREBUILT_PLAN(file, ...)                                                                             \
    ({                                                                                                       \
        tornado_graph *graph = tornado_graph_new("g");                                                       \
        tornado_prebuilt_task(graph, "t", XCLBIN(file), __VA_ARGS__);                                        \
        plan_of(graph);                                                                                      \
    })

static tornado_plan *with_stand_in(tornado_plan *plan)
{
    tornado_plan_with_prebuilt(plan, "g.t", fpga(), XCLBIN("plain"), NULL);
    return plan;
}

static void run_once(tornado_plan *plan)
{
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_free(plan);
}

static void fails_once(tornado_plan *plan, tornado_status status, const char *part)
{
    assert_fails(tornado_plan_execute(plan), status, part);
    tornado_plan_free(plan);
}

/* So that the next task must load its own. */
static void load_other_bitstream(void)
{
    run_once(PREBUILT_PLAN("other", "negate", TORNADO_INOUT(ints(1, 0)), 1));
}

TEST(describes_the_cards)
{
    const tornado_device_info *info = tornado_device_get_info(tornado_device_find("fpga:1"));
    ck_assert_int_eq(info->kind, TORNADO_DEVICE_FPGA);
    ck_assert_str_eq(info->name, BOARD_PLATFORM);
    ck_assert_str_eq(info->pci_address, "0000:3b:00.1");
    ck_assert_uint_eq(info->max_buffer_bytes, 1 << 30);
    ck_assert_ptr_null(tornado_device_find("fpga:2"));
}

/* Prebuilt tasks */

TEST(runs_a_bitstream)
{
    int *a = ints(N, 3), *b = ints(N, 4), *c = ints(N, -1);
    tornado_plan *plan =
        PREBUILT_PLAN("plain", "sum_of", TORNADO_OUT(c), TORNADO_IN(a), TORNADO_IN(b), N - 1);
    assert_ok(tornado_plan_execute(plan));
    assert_all(c, N - 1, 7);
    ck_assert_int_eq(c[N - 1], -1);
    tornado_array_fill(a, 10);
    tornado_plan_set_arg(plan, "g.t", 3, N);
    run_once(plan);
    assert_all(c, N, 14);
}

TEST(passes_scalars_of_each_size)
{
    double *out = tornado_array_new(double, 6), expected[6];
    mix(expected, -5, 65000, -(1L << 40), 1.5F, 0.1, true);
    run_once(PREBUILT_PLAN("plain", "mix", TORNADO_OUT(out), (signed char)-5, (unsigned short)65000,
                           -(1L << 40), 1.5F, 0.1, (bool)true));
    assert_same(out, expected);
}

TEST(checks_arguments_against_the_metadata)
{
    int *x = ints(N, 1), runs = card()->runs;
    tornado_status refused = TORNADO_ERROR_ARGUMENT;
    fails_once(PREBUILT_PLAN("plain", "times", TORNADO_INOUT(x), 2), refused, "3");
    fails_once(PREBUILT_PLAN("plain", "times", TORNADO_INOUT(x), 2.0F, N), refused, "factor");
    fails_once(PREBUILT_PLAN("plain", "times", TORNADO_INOUT(x), 2L, N), refused, "factor");
    fails_once(PREBUILT_PLAN("plain", "times", TORNADO_INOUT(x), TORNADO_IN(x), N), refused, "factor");
    fails_once(PREBUILT_PLAN("plain", "times", 0L, 2, N), refused, "x");
    tornado_plan *plan = PREBUILT_PLAN("other", "times", TORNADO_INOUT(x), 2, N);
    ck_assert_int_ne(tornado_plan_execute(plan), TORNADO_OK);
    assert_contains(tornado_error(), "no kernel \"times\", only negate");
    tornado_plan_free(plan);
    ck_assert_int_eq(card()->runs, runs);
}

TEST_LOOP(aligns_a_pointer_into_an_array, 3)
{
    int *x = ints(N, 1), start = 1 + 7 * _i;
    run_once(PREBUILT_PLAN("plain", "times", TORNADO_INOUT(x + start), 5, N - start));
    assert_all(x, start, 1);
    assert_all(x + start, N - start, 5);
}

/* Banks */

TEST(moves_an_array_between_banks)
{
    int *a = ints(N, 1), *b = ints(N, 2), *c = ints(N, 0), *d = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t0", XCLBIN("banks"), "sum_of", TORNADO_OUT(c), TORNADO_IN(a), TORNADO_IN(b),
                          N);
    tornado_prebuilt_task(g, "t1", XCLBIN("banks"), "times", TORNADO_INOUT(c), 10, N);
    tornado_prebuilt_task(g, "t2", XCLBIN("banks"), "sum_of", TORNADO_OUT(d), TORNADO_IN(c), TORNADO_IN(a),
                          N);
    run_once(plan_of(g));
    assert_all(c, N, 30);
    assert_all(d, N, 31);
}

TEST(one_array_serves_arguments_in_different_banks)
{
    int *x = ints(N, 3), *y = ints(N, 0);
    run_once(PREBUILT_PLAN("banks", "sum_of", TORNADO_OUT(y), TORNADO_IN(x), TORNADO_IN(x), N));
    assert_all(y, N, 6);
    run_once(PREBUILT_PLAN("banks", "sum_of", TORNADO_OUT(x), TORNADO_IN(x), TORNADO_IN(y), N));
    assert_all(x, N, 9);
    run_once(PREBUILT_PLAN("banks", "halves", TORNADO_INOUT(x), TORNADO_INOUT(x + N / 2), N / 2));
    assert_all(x, N / 2, 10);
    assert_all(x + N / 2, N / 2, 11);
}

static tornado_plan *doubling_on_the_card(int *x, int count)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, x);
    tornado_prebuilt_task(g, "t", XCLBIN("plain"), "times", TORNADO_INOUT(x), 2, count);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, x);
    return plan_of(g);
}

TEST(an_array_that_stays_is_not_copied_again)
{
    int *x = ints(N, 1);
    tornado_plan *plan = doubling_on_the_card(x, N);
    assert_ok(tornado_plan_execute(plan));
    board_state before = *card();
    assert_ok(tornado_plan_execute(plan));
    ck_assert_uint_eq(card()->bytes_to_device, before.bytes_to_device);
    ck_assert_uint_eq(card()->bytes_from_device, before.bytes_from_device);
    assert_ok(ask(plan, x));
    assert_all(x, N, 4);
    tornado_plan_free(plan);
}

TEST(a_full_bank_is_cleared_or_reported)
{
    enum {
        COUNT = 1 << 18
    };
    int *x = ints(COUNT, 1), *y = ints(COUNT, 5);
    tornado_plan *first = doubling_on_the_card(x, COUNT), *second = doubling_on_the_card(y, COUNT);
    card()->bank_bytes = COUNT * sizeof(int) * 3 / 2;
    for (int round = 0; round < 2; round++) {
        assert_ok(tornado_plan_execute(first));
        assert_ok(tornado_plan_execute(second));
    }
    fails_once(
        PREBUILT_PLAN("plain", "halves", TORNADO_INOUT(ints(COUNT, 0)), TORNADO_INOUT(ints(COUNT, 0)), COUNT),
        TORNADO_ERROR_OUT_OF_MEMORY, "memory bank 0 has no room");
    card()->bank_bytes = UINT64_MAX;
    assert_ok(ask(first, x));
    assert_ok(ask(second, y));
    assert_all(x, COUNT, 4);
    assert_all(y, COUNT, 20);
    tornado_plan_free(first);
    tornado_plan_free(second);
}

/* Reprogramming */

TEST(two_bitstreams_share_a_plan)
{
    int *x = ints(N, 1);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, x);
    tornado_prebuilt_task(g, "t0", XCLBIN("plain"), "times", TORNADO_INOUT(x), 3, N);
    tornado_prebuilt_task(g, "t1", XCLBIN("other"), "negate", TORNADO_INOUT(x), N);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, x);
    tornado_plan *plan = plan_of(g);
    load_other_bitstream();
    int loads = card()->loads;
    for (int round = 0; round < 3; round++)
        assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(card()->loads, loads + 6);
    assert_ok(ask(plan, x));
    assert_all(x, N, -27);
    tornado_plan_free(plan);
}

TEST(a_loaded_bitstream_is_not_loaded_again)
{
    int *x = ints(N, 1);
    load_other_bitstream();
    int loads = card()->loads;
    run_once(PREBUILT_PLAN("plain", "times", TORNADO_INOUT(x), 2, N));
    run_once(PREBUILT_PLAN("plain", "sum_of", TORNADO_OUT(ints(N, 0)), TORNADO_IN(x), TORNADO_IN(x), N));
    run_once(with_stand_in(TASK_PLAN(times, x, 2, N)));
    ck_assert_int_eq(card()->loads, loads + 1);
    assert_all(x, N, 4);
}

static void *negate_repeatedly(void *x)
{
    tornado_plan *plan = PREBUILT_PLAN("other", "negate", TORNADO_INOUT((int *)x), N);
    for (int round = 0; round < 21; round++)
        assert_ok(tornado_plan_execute(plan));
    tornado_plan_free(plan);
    return NULL;
}

TEST(another_threads_bitstream_loses_nothing)
{
    int *x = ints(N, 1), *y = ints(N, 7);
    tornado_plan *plan = doubling_on_the_card(x, N);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, negate_repeatedly, y), 0);
    for (int round = 0; round < 20; round++)
        assert_ok(tornado_plan_execute(plan));
    pthread_join(other, NULL);
    assert_ok(ask(plan, x));
    assert_all(x, N, 1 << 20);
    assert_all(y, N, -7);
    tornado_plan_free(plan);
}

/* Failures */

TEST_LOOP(a_failure_spares_other_data_and_the_device, 4)
{
    static const char *const messages[] = {"kernel 'negate' ended with an error", "kernel 'negate' timed out",
                                           "could not load the xclbin", "could not copy"};
    int *kept = ints(N, 1), *x = ints(N, 5);
    tornado_plan *keeper = doubling_on_the_card(kept, N),
                 *plan = PREBUILT_PLAN("other", "negate", TORNADO_INOUT(x), N);
    assert_ok(tornado_plan_execute(keeper));
    card()->next_run_state = _i == 0 ? ERT_CMD_STATE_ERROR : _i == 1 ? ERT_CMD_STATE_TIMEOUT : 0;
    card()->failing_loads = _i == 2;
    card()->failing_syncs = _i == 3;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DEVICE, messages[_i]);
    assert_all(x, N, 5);
    run_once(plan);
    assert_all(x, N, -5);
    assert_ok(ask(keeper, kept));
    assert_all(kept, N, 2);
    tornado_plan_free(keeper);
}

/* Standing in for a C task */

TEST(an_emitted_kernel_does_what_its_task_does)
{
    unsigned *keys = (unsigned *)varied(N);
    int *bins = ints(8, 1), *expected = ints(8, 1), runs = card()->runs;
    tally(expected, keys, N);
    run_once(with_stand_in(TASK_PLAN(tally, bins, keys, N)));
    assert_same(bins, expected);
    ck_assert_int_eq(card()->runs, runs + 1);
}

TEST(an_emitted_kernel_converts_halves_exactly)
{
    enum {
        COUNT = 1 << 18
    };
    _Float16 *from_narrow = tornado_array_new(_Float16, COUNT),
             *narrow = tornado_array_new(_Float16, 2 * COUNT);
    float *from_wide = tornado_array_new(float, COUNT), *wide = tornado_array_new(float, 2 * COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        /* Each half but the signalling NaNs; and floats at, and just beside, the ties between halves. */
        uint16_t half = (i & 0x7c00) == 0x7c00 && i & 0x3ff ? i | 0x200 : i;
        uint32_t single = (i << 14 | (i & 3) << 12) + i % 3 - 1;
        memcpy(&from_narrow[i], &half, sizeof half);
        memcpy(&from_wide[i], &single, sizeof single);
    }
    convert(wide + COUNT, narrow + COUNT, from_narrow, from_wide, COUNT);
    run_once(with_stand_in(TASK_PLAN(convert, wide, narrow, from_narrow, from_wide, COUNT)));
    ck_assert_mem_eq(wide, wide + COUNT, COUNT * sizeof *wide);
    ck_assert_mem_eq(narrow, narrow + COUNT, COUNT * sizeof *narrow);
}

TEST(what_an_emitted_kernel_assumes_is_checked)
{
    int *x = ints(N, 1), *y = ints(N, 2), *out = ints(N, 0), runs = card()->runs;
    fails_once(with_stand_in(TASK_PLAN(times, x, 2, N + 1)), TORNADO_ERROR_BOUNDS, "x[i]");
    fails_once(with_stand_in(TASK_PLAN(sum_of, x + 1, x, y, N - 1)), TORNADO_ERROR_UNSUPPORTED,
               "one argument writes what another uses");
    fails_once(with_stand_in(TASK_PLAN(look_up, out, y, x, N)), TORNADO_ERROR_UNSUPPORTED, "has no guards");
    fails_once(with_stand_in(TASK_PLAN(quotients, x, out, N)), TORNADO_ERROR_UNSUPPORTED, "a division");
    ck_assert_int_eq(card()->runs, runs);

    run_once(with_stand_in(TASK_PLAN(halves, x, x + N / 2, N / 2)));
    assert_all(x + N / 2, N / 2, 3);
    tornado_plan *trusting = with_stand_in(TASK_PLAN(look_up, out, y, x, N));
    tornado_plan_without_guards(trusting);
    run_once(trusting);
    assert_all(out, N, 2);
}

/* Built at run time. The card runs C in order, so only the text shows what HLS would be told. */

static const char *source_of(tornado_plan *plan)
{
    const char *text = output_of(plan);
    tornado_plan_free(plan);
    return text;
}

TEST(hls_is_told_what_is_proven)
{
    setenv("TORNADO_FPGA_CONF_FILE", built_file("fpga/stand_in/stand_in.conf").text, true);
    setenv("TORNADO_PRINT_KERNEL", "1", true);
    int *x = ints(N, 1), *y = ints(N, 2);
    assert_contains(source_of(TASK_PLAN(sum_of, x, y, y, N)),
                    "#pragma HLS dependence variable=c_buffer inter false");

    const char *overlapping = source_of(TASK_PLAN(sum_of, x + 1, x, y, N - 1));
    assert_lacks(overlapping, "#pragma HLS dependence");
    assert_contains(overlapping, "*c = a_buffer + c_offset / 4;");
    assert_contains(overlapping, "*b = b_buffer + b_offset / 4;");
    ck_assert_int_eq(x[N - 1], 4 + 2 * (N - 1));
}

/* With other devices */

TEST_LOOP(mixes_with_other_devices_in_one_graph, 2)
{
    tornado_device *opencl = tornado_device_find("opencl");
    if (!opencl)
        SKIP("there is no OpenCL device");
    int *x = ints(N, 1), *y = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "opencl", times, x, 3, N);
    tornado_prebuilt_task(g, "first", XCLBIN("other"), "negate", TORNADO_INOUT(x), N);
    tornado_task(g, "cpu", sum_of, y, x, x, N);
    tornado_task(g, "second", times, y, 5, N);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_task_device(plan, "g.opencl", opencl);
    tornado_plan_with_task_device(plan, "g.cpu", tornado_device_find("cpu"));
    tornado_plan_with_task_device(plan, "g.second", tornado_device_find("fpga:1"));
    tornado_plan_with_prebuilt(plan, "g.second", tornado_device_find("fpga:1"), XCLBIN("plain"), NULL);
    if (_i)
        tornado_plan_with_concurrent_devices(plan);
    int runs = card()->runs;
    assert_ok(tornado_plan_execute(plan));
    assert_all(y, N, -30);
    run_once(plan);
    assert_all(y, N, 90);
    ck_assert_int_eq(card()->runs, runs + 4);
}

TEST_LOOP(takes_part_in_dynamic_reconfiguration, 2)
{
    int *x = ints(N, 1), runs = card()->runs;
    tornado_plan *plan = with_stand_in(TASK_PLAN(times, x, 3, N));
    leave_out_back_ends(plan, "fpga");
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, _i);
    run_once(plan);
    assert_all(x, N, 3);
    ck_assert_int_gt(card()->runs, runs);

    plan = PREBUILT_PLAN("other", "negate", TORNADO_INOUT(x), N);
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, _i);
    assert_ok(tornado_plan_execute(plan));
    assert_contains(tornado_plan_get_choice(plan), "fpga:");
    assert_all(x, N, -3);
    tornado_plan_free(plan);
}

TEST(without_a_bitstream_it_drops_out_of_trials)
{
    int *x = ints(N, 1);
    tornado_plan *plan = TASK_PLAN(times, x, 3, N);
    ck_assert_int_ne(tornado_plan_execute(plan), TORNADO_OK);
    assert_contains(tornado_error(), "the task has no bitstream");
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_SERIAL);
    assert_ok(tornado_plan_execute(plan));
    assert_lacks(tornado_plan_get_choice(plan), "fpga");
    assert_all(x, N, 3);
    tornado_plan_free(plan);
}

/* XRT would crash in its destructors. */
TEST(a_plan_may_be_left_open_at_exit)
{
    static tornado_plan *volatile plan; /* so that it is no leak */
    plan = doubling_on_the_card(ints(N, 1), N);
    assert_ok(tornado_plan_execute(plan));
}
