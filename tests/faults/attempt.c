/* Plays a user who checks all that the library promises of a failure, mends what its message names, and goes
 * on. The plain functions, on arrays of their own, say what is right. */
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/error.h"
#include "tests/faults/scenario.h"
#include "tests/faults/tasks.h"
#include "tests/support/suite.h"

enum {
    HELD,
    INPUT,
    MIDDLE,
    OUTPUT,
    STATE,
    TALLY,
    ARRAY_COUNT,
    BYTES = LENGTH * sizeof(int)
};

static const char *const names[] = {"'held'", "'input'", "'middle'", "'output'", "'state'", "'tally'"};

typedef struct content {
    int of[ARRAY_COUNT][LENGTH];
} content;

typedef struct user {
    const scenario *scenario;
    const fault *fault;
    int *arrays[ARRAY_COUNT], **rows;
    content right, before; /* as the plain functions leave it; as the host had it before the latest call */
    tornado_plan *plan;
    int round, failures;
} user;

#define REQUIRE(condition, ...)                                                                              \
    ((condition) ? (void)0                                                                                   \
                 : (fprintf(stderr, __VA_ARGS__),                                                            \
                    fprintf(stderr, "\n  the fault was in %s\n  the last error: %s\n",                       \
                            fault_place() ?: "nothing", tornado_error()),                                    \
                    _exit(EXIT_FAILURE)))

/* Calls to the library. Each may be made again after a failure. */

static tornado_status make_arrays(user *u)
{
    for (int a = 0; a < ARRAY_COUNT; a++) {
        u->arrays[a] = u->arrays[a] ?: tornado_array_copy(u->right.of[a], LENGTH);
        if (!u->arrays[a])
            return TORNADO_ERROR_OUT_OF_MEMORY;
    }
    u->rows = tornado_array_of(int *, u->arrays[OUTPUT], u->arrays[TALLY]);
    return u->rows ? TORNADO_OK : TORNADO_ERROR_OUT_OF_MEMORY;
}

static int do_nothing(const tornado_library_call *call)
{
    return call->argument_count != 1;
}

static tornado_status fill_graph(const user *u, tornado_graph *g)
{
    int *const *a = u->arrays;
    TRY(tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, a[HELD]));
    TRY(tornado_task(g, "blend", blend, a[MIDDLE], a[HELD], a[INPUT], LENGTH));
    TRY(tornado_task(g, "finish", finish, a[OUTPUT], a[MIDDLE], 0, LENGTH));
    TRY(tornado_task(g, "advance", advance, a[STATE], a[TALLY], LENGTH));
    TRY(tornado_task(g, "total", total, a[STATE], LENGTH));
    if (u->scenario->is_irregular)
        TRY(tornado_task(g, "shuffle", shuffle, u->rows, a[INPUT], a[HELD], LENGTH));
    if (u->scenario->has_library_task)
        TRY(tornado_library_task(g, "library", NULL, do_nothing, NULL, TORNADO_INOUT(a[TALLY])));
    TRY(tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, a[OUTPUT]));
    return tornado_persist_on_device(g, a[STATE]);
}

static tornado_status make_plan(user *u)
{
    tornado_plan_free(u->plan);
    tornado_graph *g = tornado_graph_new("g");
    tornado_status status = g ? fill_graph(u, g) : TORNADO_ERROR_OUT_OF_MEMORY;
    tornado_snapshot *snapshot = status ? NULL : tornado_graph_snapshot(g);
    u->plan = snapshot ? tornado_plan_new(snapshot) : NULL;
    tornado_snapshot_free(snapshot);
    tornado_graph_free(g);
    if (!u->plan)
        return status ?: TORNADO_ERROR_OUT_OF_MEMORY;
    return u->scenario->set_up ? u->scenario->set_up(u->plan) : TORNADO_OK;
}

static tornado_status execute(user *u)
{
    if (!u->plan)
        return tornado_run(advance, u->arrays[STATE], u->arrays[TALLY], LENGTH);
    return tornado_plan_set_arg(u->plan, "g.finish", 2, u->round)
               ?: (u->scenario->execute ?: tornado_plan_execute)(u->plan);
}

static tornado_status fetch_state(user *u)
{
    return tornado_result_transfer_to_host(tornado_plan_result(u->plan), u->arrays[STATE]);
}

/* Failures */

static bool names_after(const char *lead, int array)
{
    const char *list = strstr(tornado_error(), lead), *name = list ? strstr(list, names[array]) : NULL;
    return name && !memchr(list, ';', name - list);
}

static void check_cause(const user *u, tornado_status status)
{
    REQUIRE(u->fault && fault_place(), "a call failed with no fault");
    if (status == TORNADO_ERROR_NO_DATA)
        return;
    tornado_pl_status injected =
        u->fault->kind <= FAULT_BUILD_CALL ? u->fault->status : TORNADO_PL_OUT_OF_MEMORY;
    tornado_status expected = injected == TORNADO_PL_OUT_OF_MEMORY    ? TORNADO_ERROR_OUT_OF_MEMORY
                              : injected == TORNADO_PL_DEVICE_LOST    ? TORNADO_ERROR_DEVICE_LOST
                              : injected == TORNADO_PL_COMPILE_FAILED ? TORNADO_ERROR_COMPILE
                                                                      : TORNADO_ERROR_DEVICE;
    const char *cause = u->fault->kind <= FAULT_BUILD_CALL ? FAULT_MESSAGE
                        : u->fault->kind == FAULT_THREAD   ? "thread"
                                                           : "memory";
    REQUIRE(strstr(tornado_error(), cause), "the error doesn't tell its cause");
    REQUIRE(status == expected || status == TORNADO_ERROR_NO_DEVICE, "the status is %d", status);
}

static void mend_host_arrays(user *u, bool may_write_state)
{
    for (int a = 0; a < ARRAY_COUNT && u->rows; a++) {
        bool is_named = names_after("partly written", a) || (a == STATE && may_write_state);
        REQUIRE(is_named || memcmp(u->arrays[a], u->before.of[a], BYTES) == 0, "%s has changed", names[a]);
        memcpy(u->arrays[a], u->before.of[a], BYTES);
    }
}

static void supply_state(user *u)
{
    memcpy(u->arrays[STATE], u->right.of[STATE], BYTES);
    REQUIRE(tornado_plan_transfer_range_to_device(u->plan, u->arrays[STATE], 0, LENGTH) == TORNADO_OK,
            "the state can't be supplied again");
}

static void recover(user *u, tornado_status status, bool is_fetch)
{
    fault_disarm();
    u->failures++;
    check_cause(u, status);
    mend_host_arrays(u, is_fetch);
    bool is_state_gone = names_after("lost, as", STATE) || status == TORNADO_ERROR_NO_DATA;
    REQUIRE(status != TORNADO_ERROR_NO_DATA || is_fetch || strstr(tornado_error(), names[STATE]),
            "other data than the state is missing");
    if (u->plan && flaky_lost_device)
        REQUIRE(tornado_plan_with_device(u->plan, tornado_device_find("cpu")) == TORNADO_OK, "it can't move");
    /* Without a plan, there is nowhere else to go. */
    if (!u->plan || u->round == 0)
        flaky_lost_device = NULL;
    if (is_state_gone)
        supply_state(u);
}

static void note_host_arrays(user *u)
{
    for (int a = 0; a < ARRAY_COUNT && u->rows; a++)
        memcpy(u->before.of[a], u->arrays[a], BYTES);
}

static void insist(user *u, tornado_status (*call)(user *))
{
    for (int failures = 0;; failures++) {
        note_host_arrays(u);
        tornado_status status = call(u);
        if (status == TORNADO_OK)
            return;
        REQUIRE(failures == 0, "it fails again without the fault");
        recover(u, status, call == fetch_state);
    }
}

/* Rounds */

static void compare(const user *u, int array)
{
    REQUIRE(memcmp(u->arrays[array], u->right.of[array], BYTES) == 0, "%s is wrong in round %d", names[array],
            u->round);
}

static void call_plain_functions(user *u)
{
    int(*a)[LENGTH] = u->right.of;
    advance(a[STATE], a[TALLY], LENGTH);
    if (!u->plan)
        return;
    blend(a[MIDDLE], a[HELD], a[INPUT], LENGTH);
    finish(a[OUTPUT], a[MIDDLE], u->round, LENGTH);
    if (u->scenario->is_irregular)
        shuffle((int *[]){a[OUTPUT], a[TALLY]}, a[INPUT], a[HELD], LENGTH);
}

static void play_round(user *u)
{
    for (int i = 0; i < LENGTH; i++)
        u->arrays[INPUT][i] = u->right.of[INPUT][i] = i * u->round;
    insist(u, execute);
    call_plain_functions(u);
    compare(u, OUTPUT);
    compare(u, TALLY);
    REQUIRE(!u->plan || !tornado_result_metric(tornado_plan_result(u->plan), TORNADO_SEQUENTIAL_LOOPS) ||
                u->scenario->is_irregular,
            "a loop runs in order");
    long sum = 0;
    REQUIRE(!u->plan || (tornado_result_value(tornado_plan_result(u->plan), "g.total", &sum) == TORNADO_OK &&
                         sum == total(u->right.of[STATE], LENGTH)),
            "the sum is wrong in round %d", u->round);
}

/* A plan keeps the failure of an option for good, so then the user starts again from the right state. */
static void play_interlude(user *u)
{
    note_host_arrays(u);
    tornado_status status = u->scenario->interlude(u->plan);
    if (status == TORNADO_OK)
        return;
    recover(u, status, false);
    if (tornado_plan_with_pre_compilation(u->plan) == TORNADO_OK)
        return;
    flaky_lost_device = NULL;
    insist(u, make_plan);
    supply_state(u);
}

/* A back end whose driver fails is absent from then on. A lack of host memory must pass. */
static bool finds_device(user *u)
{
    if (tornado_device_default())
        return true;
    fault_disarm();
    u->failures++;
    check_cause(u, TORNADO_ERROR_NO_DEVICE);
    REQUIRE(u->fault->kind == FAULT_BUILD_CALL || tornado_device_default(), "the device stays absent");
    return tornado_device_default();
}

static void *play(void *argument)
{
    user *u = argument;
    if (!finds_device(u))
        return NULL;
    insist(u, make_arrays);
    if (!u->scenario->has_no_plan)
        insist(u, make_plan);
    for (u->round = 1; u->round <= ROUNDS; u->round++) {
        if (u->round == 2 && u->scenario->interlude)
            play_interlude(u);
        play_round(u);
    }
    if (u->plan)
        insist(u, fetch_state);
    compare(u, STATE);
    if (!u->fault && u->scenario->has_fired && is_on_test_back_end())
        REQUIRE(u->scenario->has_fired(u->plan), "the scenario doesn't do what it is named for");
    tornado_plan_free(u->plan);
    tornado_array_free(u->rows);
    for (int a = 0; a < ARRAY_COUNT; a++)
        tornado_array_free(u->arrays[a]);
    return NULL;
}

/* Or trials would be held only once. */
static void forget_winners(void)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*/choice-*", getenv("TORNADO_CACHE_DIR"));
    glob_t found;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
}

int attempt(const scenario *s, const fault *f)
{
    user u = {.scenario = s, .fault = f};
    for (int a = 0; a < ARRAY_COUNT; a++)
        for (int i = 0; i < LENGTH; i++)
            u.right.of[a][i] = (i * (2 * a + 3) + a) % LENGTH;
    forget_winners();
    if (f)
        fault_arm(*f);
    /* What tornado_run keeps ends with its thread. */
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, play, &u) == 0, "no thread");
    pthread_join(thread, NULL);
    fault_disarm();
    flaky_lost_device = NULL;
    REQUIRE(flaky_counts.live_objects == 0, "%ld of the plugin's objects are left",
            flaky_counts.live_objects);
    return u.failures;
}
