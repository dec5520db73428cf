/* For the core's suites that run tasks. Meson runs them once for each TORNADO_DEVICE, and one that is missing
 * is a skip. Arrays are left to the end of the process, unless freeing them is the point. */
#ifndef TORNADO_TESTS_CORE_FIXTURE_H
#define TORNADO_TESTS_CORE_FIXTURE_H

#include "tests/core/remote.h"
#include "tests/core/tasks.h"
#include "tests/support/suite.h"

enum {
    N = 100,
    BYTES = N * sizeof(int)
};

#define assert_ok(call) assert_status(call, TORNADO_OK, "", __FILE__, __LINE__)
#define assert_fails(call, status, part) assert_status(call, status, part, __FILE__, __LINE__)
#define assert_all(array, count, value) assert_elements(array, count, value, __FILE__, __LINE__)
#define assert_same(a, b) ck_assert_int_eq(memcmp(a, b, tornado_array_bytes(a)), 0)
#define assert_metric(plan, metric, value) ck_assert_uint_eq(metric_of(plan, metric), value)
/* An upper bound, as a device that works in place copies nothing. */
#define assert_copied(plan, in, out) assert_copies(plan, in, out, __FILE__, __LINE__)

void assert_status(tornado_status status, tornado_status expected, const char *part, const char *file,
                   int line);
void assert_elements(const int *array, int count, int value, const char *file, int line);
void assert_copies(tornado_plan *plan, uint64_t in, uint64_t out, const char *file, int line);
uint64_t metric_of(tornado_plan *plan, tornado_metric metric);

int *ints(int count, int value);
/* From 0 to 1023, and the same at each call. */
int *varied(int count);
/* Frees the graphs, and their snapshots. */
#define plan_of(...) plan_of_list((tornado_graph *[]){__VA_ARGS__, NULL})
tornado_plan *plan_of_list(tornado_graph **graphs);
/* Of one task, "g.t". */
#define TASK_PLAN(...)                                                                                       \
    ({                                                                                                       \
        tornado_graph *graph = tornado_graph_new("g");                                                       \
        tornado_task(graph, "t", __VA_ARGS__);                                                               \
        plan_of(graph);                                                                                      \
    })
/* x stays on the device, and each execution adds 1 to it. */
tornado_graph *counter(int *x);
void execute_graph(tornado_plan *plan, int index);
#define ask(plan, ...) tornado_result_transfer_to_host(tornado_plan_result(plan), __VA_ARGS__)

/* The device that isn't the default, among "remote:0" and "remote:1". */
tornado_device *other_device(void);
/* Makes the compilers of all back ends but one refuse the plan's tasks. */
void leave_out_back_ends(tornado_plan *plan, const char *kept);
remote_state *remote_counters(void);

#endif
