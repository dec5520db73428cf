/* Graphs say what to run, and snapshots freeze them for plans. tornado_run makes one call with neither.
 *
 * The calls that build a graph need no checks. The graph keeps its first error, with the caller's file and
 * line, and tornado_plan_execute returns it. They also return their own status. */
#ifndef TORNADO_GRAPH_H
#define TORNADO_GRAPH_H

#include <stddef.h>
#include <tornado/macros.h>
#include <tornado/record.h>
#include <tornado/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tornado_graph tornado_graph;
typedef struct tornado_snapshot tornado_snapshot;

/* A graph with no transfers behaves like plain C. Modes only say which copies can be saved.
 *
 *                    to the device                            to the host
 * FIRST_EXECUTION    the whole array, once for each plan;     as EVERY_EXECUTION
 *                    later edits on the host are not seen
 * EVERY_EXECUTION    what tasks need, each time               what tasks wrote, each time
 * UNDER_DEMAND       as if not named                          at tornado_result_transfer_to_host
 * not named          each time, but for what is newer on      each time, unless it is scratch
 *                    a device
 *
 * Scratch is an array that is not named, in a graph that names outputs, which one task writes and a later one
 * reads. All that is read must provably have been written first, and no other graph of the plan may use it.
 * Tasks that fuse may never store it, and then asking for it is an error.
 */
typedef enum tornado_transfer_mode {
    TORNADO_FIRST_EXECUTION,
    TORNADO_EVERY_EXECUTION,
    TORNADO_UNDER_DEMAND,
    TORNADO_USER_DEFINED = TORNADO_UNDER_DEMAND
} tornado_transfer_mode;

/* tornado_graph *tornado_graph_new(const char *name). Its tasks are called "name.task" in plans. */
#define tornado_graph_new(name) tornado_graph_new_(name, TORNADO_HERE_)

/* The graph owns the text. NULL for a null graph. */
TORNADO_API const char *tornado_graph_get_name(const tornado_graph *graph);

/* tornado_status tornado_task(graph, const char *name, function, arguments...)
 * Tasks run as if called in this order. Each has a name of its own. The arguments are checked and converted
 * as in a call, evaluated once, and kept; if `function` is no task, they are not evaluated. */
#define tornado_task(graph, name, ...)                                                                       \
    TORNADO_CAPTURE_(tornado_task_begin_(graph, name, TORNADO_FUNCTION_(__VA_ARGS__), TORNADO_HERE_),        \
                     __VA_ARGS__)

/* tornado_status tornado_graph_add_tasks(graph, const tornado_graph *package)
 * Appends the tasks of another graph, under their own names and with their arguments, but not its transfers.
 */
#define tornado_graph_add_tasks(graph, package) tornado_graph_add_tasks_(graph, package, TORNADO_HERE_)

/* tornado_status tornado_transfer_to_device(graph, mode, arrays...), and likewise to the host.
 * A pointer to anywhere in an array names all of it. Where the call stands among the tasks doesn't matter. */
#define tornado_transfer_to_device(graph, mode, ...)                                                         \
    tornado_transfer_to_device_(graph, mode, TORNADO_POINTERS_(__VA_ARGS__), TORNADO_HERE_)
#define tornado_transfer_to_host(graph, mode, ...)                                                           \
    tornado_transfer_to_host_(graph, mode, TORNADO_POINTERS_(__VA_ARGS__), TORNADO_HERE_)

/* tornado_status tornado_persist_on_device(graph, arrays...) */
#define tornado_persist_on_device(graph, ...)                                                                \
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, __VA_ARGS__)

/* tornado_status tornado_consume_from_device(graph, arrays...)
 * The graph takes these arrays as other graphs of the plan left them, and fails to execute until one that
 * uses each has run. The second form names that graph. */
#define tornado_consume_from_device(graph, ...) tornado_consume_from_graph(graph, NULL, __VA_ARGS__)
#define tornado_consume_from_graph(graph, producer, ...)                                                     \
    tornado_consume_(graph, producer, TORNADO_POINTERS_(__VA_ARGS__), TORNADO_HERE_)

/* The arrays that the graph's transfers name, and those of them that go to the host at each execution. Each
 * returns how many there are, and stores the starts of the first `capacity`. */
TORNADO_API size_t tornado_graph_get_arguments(const tornado_graph *graph, void **arrays, size_t capacity);
TORNADO_API size_t tornado_graph_get_outputs(const tornado_graph *graph, void **arrays, size_t capacity);

/* Later changes to the graph don't reach the snapshot. NULL for a null graph, or without memory. */
TORNADO_API tornado_snapshot *tornado_graph_snapshot(const tornado_graph *graph);

/* Graphs, snapshots and plans may be freed in any order. NULL is ignored. */
TORNADO_API void tornado_graph_free(tornado_graph *graph);
TORNADO_API void tornado_snapshot_free(tornado_snapshot *snapshot);

/* tornado_status tornado_run(function, arguments...)
 * Calls a task on the default device, and drops what it returns. All its writes are on the host afterwards.
 */
#define tornado_run(...)                                                                                     \
    TORNADO_CAPTURE_(tornado_run_begin_(TORNADO_FUNCTION_(__VA_ARGS__), TORNADO_HERE_), __VA_ARGS__)

/* Behind the macros. tornado-cc gives each task a capture function with the same signature, so C itself
 * checks and converts the arguments. The function's spelling tells apart tasks that a linker has folded. */

#define TORNADO_FUNCTION_(...)                                                                               \
    (tornado_function)(TORNADO_FIRST_(__VA_ARGS__, ~)), TORNADO_TEXT_(TORNADO_FIRST_(__VA_ARGS__, ~))
#define TORNADO_CAPTURE_(begin, ...)                                                                         \
    ((begin) ? (void)((__typeof__(1 ? (TORNADO_FIRST_(__VA_ARGS__, ~))                                       \
                                    : NULL))tornado_capture_function_())TORNADO_REST_(__VA_ARGS__)           \
             : (void)0,                                                                                      \
     tornado_capture_status_())

TORNADO_API tornado_graph *tornado_graph_new_(const char *name, const char *where);
TORNADO_API int tornado_task_begin_(tornado_graph *graph, const char *name, tornado_function function,
                                    const char *spelling, const char *where);
TORNADO_API tornado_status tornado_graph_add_tasks_(tornado_graph *graph, const tornado_graph *package,
                                                    const char *where);
TORNADO_API int tornado_run_begin_(tornado_function function, const char *spelling, const char *where);
TORNADO_API tornado_function tornado_capture_function_(void);
TORNADO_API tornado_status tornado_capture_status_(void);
TORNADO_API tornado_status tornado_transfer_to_device_(tornado_graph *graph, tornado_transfer_mode mode,
                                                       const void *const *arrays, size_t count,
                                                       const char *where);
TORNADO_API tornado_status tornado_transfer_to_host_(tornado_graph *graph, tornado_transfer_mode mode,
                                                     const void *const *arrays, size_t count,
                                                     const char *where);
TORNADO_API tornado_status tornado_consume_(tornado_graph *graph, const char *producer,
                                            const void *const *arrays, size_t count, const char *where);

#ifdef __cplusplus
}
#endif

#endif
