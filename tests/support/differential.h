/* Compares a task with a direct call, on every test device (devices.h).
 *
 *   TEST(scales)
 *   {
 *       float *x = random_array(float, 1000);
 *       assert_task(scale, (x + 1, 2, 999), .parallel = "i");
 *   }
 *
 * The call runs first, on the arrays themselves. Then, for each device, they are restored, a plan is
 * executed, and every array of the test (arrays.h) is compared in full, as is the returned value. Each plan
 * is executed twice, since the second time takes another path. The arrays are left as the direct call leaves
 * them.
 *
 * The arguments are evaluated several times. */
#ifndef TORNADO_TESTS_DIFFERENTIAL_H
#define TORNADO_TESTS_DIFFERENTIAL_H

#include <tornado.h>

#include "tests/support/arrays.h"
#include "tests/support/devices.h"
#include "tests/support/suite.h"

enum {
    ANY_LOOPS = -1
};

typedef struct expectation {
    double tolerance; /* for floats; see describe_difference */
    int sequential;   /* marked loops that must run in order, or ANY_LOOPS */

    /* What TORNADO_EXPLAIN must say. Where a call compiles nothing, what was said of the task before counts.
     */
    const char *parallel, *in_order;         /* counters of loops, as in "i j" */
    const char *explains;                    /* any part of the text */
    const char *never_says;                  /* no part of it */
    const char *gpu_schedule, *cpu_schedule; /* likewise, on devices with those schedules */
    const char *host_schedule;               /* and on those that run host C, which has masks */
    const char *fpga_schedule;               /* and on FPGAs, in place of all those */

    int most_launches; /* of an execution, unless 0; not checked on FPGAs */
    bool is_silent;    /* nothing is said, as nothing is analysed */

    /* For assert_task_fails. */
    tornado_status status;
    const char *error;  /* part of its message */
    bool before_launch; /* so that all arrays are as they were */

    int *compiles; /* the most that any device has needed is added to it */
    bool strict_math;
    tornado_grid grid;
} expectation;

/* After the arguments come fields of an `expectation`. */
#define assert_task(task, arguments, ...) assert_task_equals(task arguments, task, arguments, __VA_ARGS__)

/* For a call that C leaves undefined: it is only made through a plan. */
#define assert_task_fails(task, arguments, ...) assert_task_equals((void)0, task, arguments, __VA_ARGS__)

/* Likewise, against any expression, such as a loop over the work-items of a kernel task. */
#define assert_task_equals(reference, task, arguments, ...)                                                  \
    do {                                                                                                     \
        differential_begin();                                                                                \
        __auto_type expected_ = VALUE_OF_(reference);                                                        \
        tornado_graph *graph_ = tornado_graph_new("test");                                                   \
        ADD_TASK_(graph_, task LIST_ arguments);                                                             \
        differential_compare(&(comparison){graph_, #task, #arguments, &expected_, ELEMENT_OF_(expected_),    \
                                           !IS_VOID_(reference), __FILE__, __LINE__},                        \
                             &(expectation){__VA_ARGS__});                                                   \
    } while (0)

/* For what one call can't show: gives `use` a plan of the graph on each test device that can run it. Frees
 * the graph. */
void use_on_each_device(tornado_graph *graph, void (*use)(tornado_plan *plan));
/* Also that no marked loop ran in order. */
void assert_executes(tornado_plan *plan);

/* Behind the macros */

typedef struct comparison {
    tornado_graph *graph;
    const char *task, *arguments;
    const void *value;
    element value_type;
    bool has_value;
    const char *file;
    int line;
} comparison;

#define IS_VOID_(expression) __builtin_types_compatible_p(__typeof__(expression), void)
#define VALUE_OF_(expression) __builtin_choose_expr(IS_VOID_(expression), ((expression), 0), (expression))
#define LIST_(...) , ##__VA_ARGS__
#define ADD_TASK_(graph, ...) tornado_task(graph, "task", __VA_ARGS__)

void differential_begin(void);
void differential_compare(const comparison *call, const expectation *expect);

#endif
