/* Tries each scenario with a fault at each place in turn. Attempts are made in child processes, so that a
 * crash, a hang or a leak is told with the fault behind it. A warm child has been through the scenario
 * before, and makes many attempts. A cold one makes one, and so has yet to open its devices and compile. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/faults/hooks.h"
#include "tests/faults/scenario.h"
#include "tests/support/suite.h"

enum {
    HANG_SECONDS = 100,
    MOST_REPORTS = 3, /* of one sweep */
    EXIT_NO_DEVICE = 77
};

typedef struct sweep {
    const char *name;
    fault_kind kind;
    bool is_cold;
    int lengths;       /* how many of fault_length's it takes, from the first */
    long usual_stride; /* odd, and no multiple of 3, so that it meets each manner of failing */
} sweep;

static const sweep sweeps[] = {
    {"calls", FAULT_CALL, false, 3, 19},
    {"allocations", FAULT_ALLOCATION, false, 2, 13},
    {"threads", FAULT_THREAD, false, 2, 1},
    {"cold-calls", FAULT_BUILD_CALL, true, 2, 127},
    {"cold-allocations", FAULT_ALLOCATION, true, 1, 307},
    {"cold-threads", FAULT_THREAD, true, 2, 29},
    {"cold-isl", FAULT_ISL_ALLOCATION, true, 2, 1009},
};

/* Shared with the children. Faults are numbered by position first, and then by their manner. */
typedef struct progress {
    long number, stride;
    long injected, errors;
    bool is_done;
} progress;

static progress *shared;

static fault fault_numbered(const sweep *how, long number)
{
    static const tornado_pl_status statuses[] = {TORNADO_PL_OUT_OF_MEMORY, TORNADO_PL_DEVICE_LOST,
                                                 TORNADO_PL_FAILED, TORNADO_PL_COMPILE_FAILED};
    int status_count = how->kind == FAULT_CALL ? 3 : how->kind == FAULT_BUILD_CALL ? 4 : 1;
    return (fault){.kind = how->kind,
                   .status = statuses[number % status_count],
                   .length = (fault_length)(number / status_count % how->lengths),
                   .position = number / status_count / how->lengths};
}

static long setting(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text && *text ? strtol(text, NULL, 10) : otherwise;
}

static bool is_listed(const char *variable, const char *name)
{
    char list[256], word[64];
    snprintf(list, sizeof list, ",%s,", getenv(variable) ?: name);
    snprintf(word, sizeof word, ",%s,", name);
    return strstr(list, word);
}

static void attempt_next(const scenario *s, const sweep *how)
{
    fault f = fault_numbered(how, shared->number);
    alarm(HANG_SECONDS);
    shared->errors += attempt(s, &f) > 0;
    shared->is_done = !fault_place();
    shared->injected += !shared->is_done;
}

/* Without a sweep, it only makes the attempt that has no fault. */
static void work(const scenario *s, const sweep *how)
{
    if (s->variable)
        setenv(s->variable, s->value, 1);
    alarm(HANG_SECONDS);
    if (!(how && s->finds_devices) && !tornado_device_default())
        exit(EXIT_NO_DEVICE);
    if (!how || !how->is_cold)
        attempt(s, NULL);
    hooks_turn_on();
    if (how && how->is_cold)
        attempt_next(s, how);
    for (; how && !how->is_cold && !shared->is_done; shared->number += shared->stride)
        attempt_next(s, how);
    exit(EXIT_SUCCESS);
}

/* Gives the status of waitpid. */
static int work_in_child(const scenario *s, const sweep *how)
{
    fflush(NULL);
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0)
        work(s, how);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status;
}

/* Gives how many attempts went wrong. */
static int run_sweep(const scenario *s, const sweep *how)
{
    long stride = setting("TORNADO_TEST_FAULT_STRIDE", how->usual_stride);
    stride = stride > 1 ? stride : 1;
    long seed = setting("TORNADO_TEST_FIRST_SEED", 7 * (s - scenarios));
    long thinning = s->thinning + 1;
    *shared = (progress){.number = seed % stride * thinning, .stride = stride * thinning};
    int reports = 0;
    for (; !shared->is_done && reports < MOST_REPORTS; shared->number += shared->stride) {
        int status = work_in_child(s, how);
        if (status == 0)
            continue;
        fault f = fault_numbered(how, shared->number);
        printf("FAILED %s, %s: wait status %#x at fault %ld (position %ld, length %d, status %d)\n", s->name,
               how->name, status, shared->number / thinning, f.position, f.length, f.status);
        reports++;
    }
    printf("%s, %s: %ld faults, of which %ld gave an error\n", s->name, how->name, shared->injected,
           shared->errors);
    return reports;
}

static bool applies(const scenario *s, const sweep *how)
{
    coldness needed = how->kind == FAULT_ISL_ALLOCATION ? ALSO_COLD_WITH_ISL
                      : how->is_cold                    ? ALSO_COLD
                                                        : ONLY_WARM;
    return s->coldness >= needed && is_listed("TORNADO_TEST_FAULTS", how->name);
}

SUITE_SETUP(shares_its_progress)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    setenv("TORNADO_DEVICE", "flaky", 1);
    setenv("TORNADO_PLUGIN_PATH", FLAKY_FOLDER, 1);
    setenv("FLAKY_PLUGIN", REMOTE_PLUGIN, 0);
    setenv("REMOTE_SAVES", "1", 1);
    suite_share_process();
}

/* One test, so that the scenarios share the programs in the cache. */
TEST(each_fault_gives_an_error_or_the_right_result)
{
    int wrong = 0;
    for (const scenario *s = scenarios; s < scenarios + scenario_count; s++) {
        if (!is_listed("TORNADO_TEST_SCENARIOS", s->name))
            continue;
        int status = work_in_child(s, NULL);
        if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_DEVICE)
            suite_skip("%s has no device", getenv("FLAKY_PLUGIN"));
        if (status != 0)
            printf("FAILED %s, with no fault\n", s->name);
        wrong += status != 0;
        for (const sweep *how = sweeps; status == 0 && how < sweeps + COUNT_OF(sweeps); how++)
            wrong += applies(s, how) ? run_sweep(s, how) : 0;
    }
    ck_assert_int_eq(wrong, 0);
}
