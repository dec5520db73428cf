#include "tests/support/differential.h"

#include <stdio.h>
#include <stdlib.h>

#include "compiler/tuning.h"
#include "core/devices/device.h"
#include "tests/support/compile_only.h"

enum {
    EXECUTIONS = 2,
    MAX_VALUE_BYTES = 1024,
};

/* What was said on each compilation so far. */
typedef struct explanation {
    struct explanation *next;
    const tornado_device *device;
    const char *task;
    char text[];
} explanation;

static explanation *explanations;
static bool shows_explanations;
/* With either, tasks run in parts, and only their results are checked. */
static const char *partner, *batch_size;
static const char *tuning_seed; /* likewise, with the compiler's knobs turned at random */

SUITE_SETUP(open_devices)
{
    shows_explanations = getenv("TORNADO_EXPLAIN");
    partner = getenv("TORNADO_TEST_PARTNER");
    batch_size = getenv("TORNADO_TEST_BATCH");
    tuning_seed = getenv("TORNADO_TEST_TUNING");
    setenv("TORNADO_EXPLAIN", "1", true);
    test_devices();
}

/* One call on one device. */
typedef struct trial {
    const comparison *call;
    const expectation *expect;
    tornado_device *device;
    tornado_plan *plan;
    int execution;
    int compiles;
    const char *said; /* while this plan ran, or NULL */
} trial;

#define fail_trial(t, format, ...)                                                                           \
    suite_fail_at((t)->call->file, (t)->call->line, "%s%s on %s, execution %d: " format "\n%s",              \
                  (t)->call->task, (t)->call->arguments, (t)->device->id, (t)->execution, __VA_ARGS__,       \
                  (t)->said ? (t)->said : "")

static size_t bytes_of(const test_array *array)
{
    return array->count * array->type.bytes;
}

void differential_begin(void)
{
    for (test_array *array = test_arrays(); array; array = array->next)
        memcpy(array->before, array->memory, bytes_of(array));
}

/* A repeated execution tells what it records, which is no new analysis. */
static size_t bytes_about_replay(const char *text)
{
    const char *line = text;
    for (char verb[16]; sscanf(line, "tornado: %*s %15s", verb) == 1; line = strchr(line, '\n') + 1)
        if (strcmp(verb, "recorded") != 0 && strcmp(verb, "updated") != 0)
            break;
    return line - text;
}

/* Only the stream is replaced, so that a sanitizer's report still reaches the terminal. It stays open, since
 * a library that loads meanwhile may keep it. */
static tornado_status execute_and_listen(trial *t)
{
    static char *all;
    static size_t length;
    static FILE *capture;
    if (!capture)
        capture = open_memstream(&all, &length);
    if (!capture)
        ck_abort_msg("out of memory");
    FILE *terminal = stderr;
    size_t start = length;
    stderr = capture;
    tornado_status status = tornado_plan_execute(t->plan);
    stderr = terminal;
    fflush(capture);
    if (shows_explanations)
        fputs(all + start, stderr);
    start += bytes_about_replay(all + start);
    explanation *entry = length > start ? malloc(sizeof *entry + length - start + 1) : NULL;
    if (entry) {
        *entry = (explanation){explanations, t->device, t->call->task};
        explanations = entry;
        t->said = memcpy(entry->text, all + start, length - start + 1);
    }
    return status;
}

static void check_said(const trial *t, const char *part)
{
    if (!part || (t->said && strstr(t->said, part)))
        return;
    /* An execution that compiles nothing may still tell of its launches. */
    bool was_analysed = t->said && strstr(t->said, ": task ");
    for (const explanation *earlier = explanations; earlier && !was_analysed; earlier = earlier->next)
        if (earlier->device == t->device && strcmp(earlier->task, t->call->task) == 0 &&
            strstr(earlier->text, part))
            return;
    fail_trial(t, "the explanation lacks \"%s\"", part);
}

static void check_loops(const trial *t, const char *counters, const char *verdict)
{
    while (counters && *counters) {
        int length = (int)strcspn(counters, " ");
        char part[128];
        snprintf(part, sizeof part, "loop %.*s: %s", length, counters, verdict);
        check_said(t, part);
        counters += length + (counters[length] == ' ');
    }
}

static void check_explanation(const trial *t)
{
    const expectation *expect = t->expect;
    if (partner || batch_size || tuning_seed)
        return;
    if (expect->is_silent && t->said)
        fail_trial(t, "%s", "it was analysed again");
    check_loops(t, expect->parallel, "parallel");
    check_loops(t, expect->in_order, "in order");
    /* An FPGA shares no schedule with the others. */
    if (t->device->target.dialect == JIT_HLS_C) {
        check_said(t, expect->fpga_schedule);
        return;
    }
    check_said(t, expect->explains);
    if (expect->never_says && t->said && strstr(t->said, expect->never_says))
        fail_trial(t, "the explanation has \"%s\"", expect->never_says);
    check_said(t, t->device->target.gpu_schedules ? expect->gpu_schedule : expect->cpu_schedule);
    if (t->device->target.dialect == JIT_HOST_C)
        check_said(t, expect->host_schedule);
}

static void check_value(const trial *t, const tornado_result *result)
{
    char value[MAX_VALUE_BYTES];
    element type = t->call->value_type;
    ck_assert_uint_le(type.bytes, sizeof value);
    if (tornado_result_value_(result, "test.task", value, type.bytes, type.kind == ELEMENT_FLOAT,
                              t->call->file) != TORNADO_OK)
        fail_trial(t, "%s", tornado_error());
    const char *difference = describe_difference(type, 1, value, t->call->value, t->expect->tolerance);
    if (difference)
        fail_trial(t, "in the returned value, %s", difference);
}

static void check_arrays(const trial *t)
{
    for (const test_array *array = test_arrays(); array; array = array->next) {
        const char *difference = describe_difference(array->type, array->count, array->memory,
                                                     array->expected, t->expect->tolerance);
        if (difference)
            fail_trial(t, "in %s, %s", array->origin, difference);
    }
}

static void check_failure(const trial *t)
{
    if (!strstr(tornado_error(), t->expect->error))
        fail_trial(t, "the error lacks \"%s\": %s", t->expect->error, tornado_error());
    if (!t->expect->before_launch)
        return;
    check_arrays(t);
    if (tornado_result_metric(tornado_plan_result(t->plan), TORNADO_LAUNCHES))
        fail_trial(t, "%s", "it was launched");
}

static void check_results(const trial *t)
{
    check_arrays(t);
    const tornado_result *result = tornado_plan_result(t->plan);
    if (t->call->has_value)
        check_value(t, result);
    int launches = (int)tornado_result_metric(result, TORNADO_LAUNCHES);
    bool counts =
        t->expect->most_launches && !partner && !batch_size && t->device->target.dialect != JIT_HLS_C;
    if (counts && launches > t->expect->most_launches)
        fail_trial(t, "it took %d launches, and %d should do", launches, t->expect->most_launches);
    int sequential = (int)tornado_result_metric(result, TORNADO_SEQUENTIAL_LOOPS);
    if (sequential != t->expect->sequential && t->expect->sequential != ANY_LOOPS)
        fail_trial(t, "%d marked loops ran in order, not %d", sequential, t->expect->sequential);
}

static void run_trial(trial *t)
{
    tornado_plan_with_device(t->plan, t->device);
    if (partner)
        tornado_plan_with_split(t->plan, t->device, tornado_device_find(partner));
    if (batch_size)
        tornado_plan_with_batch(t->plan, batch_size);
    if (t->expect->strict_math)
        tornado_plan_with_strict_math(t->plan);
    if (t->expect->grid.global[0])
        tornado_plan_with_grid(t->plan, "test.task", t->expect->grid);
    for (t->execution = 1; t->execution <= EXECUTIONS; t->execution++) {
        for (test_array *array = test_arrays(); array; array = array->next)
            memcpy(array->memory, array->before, bytes_of(array));
        tornado_status status = execute_and_listen(t);
        t->compiles += (int)tornado_result_metric(tornado_plan_result(t->plan), TORNADO_COMPILES);
        if (batch_size && status != TORNADO_OK && strstr(tornado_error(), "can't be batched"))
            return;
        bool only_compiled = status != TORNADO_OK && strstr(tornado_error(), COMPILE_ONLY_MESSAGE);
        if (status != t->expect->status && !only_compiled)
            fail_trial(t, "%s", status == TORNADO_OK ? "it did not fail" : tornado_error());
        check_explanation(t);
        if (only_compiled)
            return;
        if (status == TORNADO_OK)
            check_results(t);
        else
            check_failure(t);
    }
}

/* By the seed and the task's name, so that a test that runs alone gets the same. */
static void turn_knobs(const comparison *call)
{
    unsigned state = (unsigned)strtoul(tuning_seed, NULL, 10);
    for (const char *letter = call->task; *letter; letter++)
        state = rand_r(&state) + *letter;
    char text[128] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    ck_assert_ptr_nonnull(out);
    for (int knob = 0; knob < JIT_KNOB_COUNT; knob++)
        fprintf(out, "%s=%d,", jit_knob_name(knob), rand_r(&state) % (2 * JIT_MAX_TURNS + 1) - JIT_MAX_TURNS);
    fclose(out);
    setenv("TORNADO_TUNING", text, true);
    if (shows_explanations)
        fprintf(stderr, "%s has TORNADO_TUNING=%s\n", call->task, text);
}

void differential_compare(const comparison *call, const expectation *expect)
{
    for (test_array *array = test_arrays(); array; array = array->next)
        memcpy(array->expected, array->memory, bytes_of(array));
    if (tuning_seed)
        turn_knobs(call);
    tornado_snapshot *snapshot = tornado_graph_snapshot(call->graph);
    int compiles = 0;
    for (int i = 0; i < test_devices()->count; i++) {
        trial t = {.call = call,
                   .expect = expect,
                   .device = test_devices()->items[i],
                   .plan = tornado_plan_new(snapshot)};
        run_trial(&t);
        compiles = t.compiles > compiles ? t.compiles : compiles;
        tornado_plan_free(t.plan);
    }
    if (expect->compiles)
        *expect->compiles += compiles;
    tornado_snapshot_free(snapshot);
    tornado_graph_free(call->graph);
    for (test_array *array = test_arrays(); array; array = array->next)
        memcpy(array->memory, array->expected, bytes_of(array));
}

void use_on_each_device(tornado_graph *graph, void (*use)(tornado_plan *plan))
{
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    for (int i = 0; i < test_devices()->count; i++) {
        tornado_device *device = test_devices()->items[i];
        if (strcmp(tornado_device_get_info(device)->backend, "nvrtc") == 0)
            continue;
        tornado_plan *plan = tornado_plan_new(snapshot);
        tornado_plan_with_device(plan, device);
        use(plan);
        tornado_plan_free(plan);
    }
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
}

void assert_executes(tornado_plan *plan)
{
    tornado_status status = execute_and_listen(&(trial){.plan = plan, .call = &(comparison){.task = ""}});
    ck_assert_msg(status == TORNADO_OK, "%s", tornado_error());
    ck_assert_uint_eq(tornado_result_metric(tornado_plan_result(plan), TORNADO_SEQUENTIAL_LOOPS), 0);
}
