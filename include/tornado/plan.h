/* A plan runs snapshots on devices. It owns what lives there, and other plans see only the host's content.
 * One thread uses a plan, with its results, at a time: a second gets TORNADO_ERROR_BUSY, unless both only
 * read.
 *
 * The calls that set up a plan need no checks. The plan keeps its first error, with the caller's file and
 * line, and tornado_plan_execute returns it from then on. They also return their own status.
 * A task is named as "graph.task". If several tasks of the plan have that name, all of them are meant. */
#ifndef TORNADO_PLAN_H
#define TORNADO_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tornado/array.h>
#include <tornado/device.h>
#include <tornado/graph.h>
#include <tornado/macros.h>
#include <tornado/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tornado_plan tornado_plan;

/* In work-items. A `local` of zeros is chosen for you; other sizes left at zero count as 1. */
typedef struct tornado_grid {
    uint64_t global[3];
    uint64_t local[3];
    uint64_t offset[3];
} tornado_grid;

/* tornado_plan *tornado_plan_new(snapshots...). NULL only without memory. */
#define tornado_plan_new(...)                                                                                \
    tornado_plan_new_(TORNADO_LIST_(const tornado_snapshot *, __VA_ARGS__), TORNADO_HERE_)

/* Runs the selected graphs in order, and waits. A failed execution leaves the plan usable, and the message
 * names any array that it left partly written on the host. */
TORNADO_API tornado_status tornado_plan_execute(tornado_plan *plan);

/* Starts an execution on another thread. Until it has ended, leave the plan's arrays and its tasks'
 * file-scope variables alone. Any other call that takes the plan or a result of it waits for it first, but
 * for the two that take the plan as const. */
TORNADO_API tornado_status tornado_plan_execute_async(tornado_plan *plan);
/* Whether tornado_plan_wait would return at once. */
TORNADO_API bool tornado_plan_is_ready(const tornado_plan *plan);
/* Gives that execution's status, once. A failure that isn't collected is returned in place of the next
 * execution. */
TORNADO_API tornado_status tornado_plan_wait(tornado_plan *plan);

/* What is only on a device is dropped. NULL is ignored, and so is a plan that another call is using. */
TORNADO_API void tornado_plan_free(tornado_plan *plan);

/* Replaces argument `index`, from 0, in this plan alone. `value` is a number, converted as in a call, or a
 * pointer. Transfer modes, and content on devices, stay with each array. */
#define tornado_plan_set_arg(plan, task, index, value)                                                       \
    TORNADO_SETTER_(value)(plan, task, index, value, TORNADO_HERE_)

/* Moves the selected graphs' tasks, or one task, with all that the plan holds. Others use the default device.
 */
#define tornado_plan_with_device(plan, device) tornado_plan_with_device_(plan, device, TORNADO_HERE_)
#define tornado_plan_with_task_device(plan, task, device)                                                    \
    tornado_plan_with_task_device_(plan, task, device, TORNADO_HERE_)

/* For all graphs: tasks of a graph whose footprints are independent run at the same time, on a queue each,
 * whether their devices differ or not. */
TORNADO_API tornado_status tornado_plan_with_concurrent_devices(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_concurrent_devices(tornado_plan *plan);
#define tornado_plan_with_intra_plan_concurrency tornado_plan_with_concurrent_devices
#define tornado_plan_without_intra_plan_concurrency tornado_plan_without_concurrent_devices

/* tornado_status tornado_plan_with_split(plan, devices...)
 * Shares the loops of the selected graphs' tasks among up to 8 devices, in proportion to their measured
 * speed. What can't be shared runs on the first. Naming a device, or dynamic reconfiguration, ends this. */
#define tornado_plan_with_split(plan, ...)                                                                   \
    tornado_plan_with_split_(plan, TORNADO_LIST_(tornado_device *, __VA_ARGS__), TORNADO_HERE_)
/* The same, for a list that is made at run time. */
#define tornado_plan_with_split_among(plan, devices, count)                                                  \
    tornado_plan_with_split_(plan, devices, count, TORNADO_HERE_)
/* The selected graphs' tasks stay on their first device. */
TORNADO_API tornado_status tornado_plan_without_split(tornado_plan *plan);
/* The part of the task's iterations that the device gets next, from 0 to 1. A split shows once the task has
 * been compiled. Negative on failure. */
TORNADO_API double tornado_plan_get_share(tornado_plan *plan, const char *task, const tornado_device *device);

typedef enum tornado_policy {
    TORNADO_POLICY_PERFORMANCE, /* the fastest, once it is warm */
    TORNADO_POLICY_END_TO_END,  /* the fastest from cold: opening, compiling, allocating and one run */
    TORNADO_POLICY_LATENCY,     /* the first to finish, with no wait for the rest; with serial trials, as
                                   performance */
} tornado_policy;

typedef enum tornado_trials {
    TORNADO_TRIALS_SERIAL,
    TORNADO_TRIALS_PARALLEL, /* devices open and compile on a thread each; the timed runs take turns */
} tornado_trials;

/* From now on, an execution whose graphs or sizes are new first tries every device, and the plain functions,
 * and moves the selected graphs to the winner. Trials change no data, and the winner is kept in the cache
 * directory. Naming a device ends this. */
#define tornado_plan_with_dynamic_reconfiguration(plan, policy, trials)                                      \
    tornado_plan_with_dynamic_reconfiguration_(plan, policy, trials, TORNADO_HERE_)
/* The winner that the latest execution used: a device's id, or "sequential". NULL if there is none. */
TORNADO_API const char *tornado_plan_get_choice(tornado_plan *plan);

/* For all graphs: from now on, an execution with a task whose device or sizes are new first times other
 * schedules for it, and takes one that is clearly faster. Trials change no data, and the winner is kept in
 * the cache directory. It may add up a reduction in another order. */
TORNADO_API tornado_status tornado_plan_with_autotune(tornado_plan *plan);
/* Back to the compiler's own choices. */
TORNADO_API tornado_status tornado_plan_without_autotune(tornado_plan *plan);

/* Selects one snapshot, by its place in tornado_plan_new from 0; or all of them again. */
#define tornado_plan_with_graph(plan, index) tornado_plan_with_graph_(plan, index, TORNADO_HERE_)
TORNADO_API tornado_status tornado_plan_with_all_graphs(tornado_plan *plan);

/* tornado_plan_with_grid(plan, task, (tornado_grid){.global = {n, n}, .local = {16, 16}}) */
#define tornado_plan_with_grid(plan, task, ...)                                                              \
    tornado_plan_with_grid_(plan, task, __VA_ARGS__, TORNADO_HERE_)
/* Whether the task has a grid, which is then stored unless `grid` is NULL. */
TORNADO_API bool tornado_plan_get_grid(tornado_plan *plan, const char *task, tornado_grid *grid);
/* The names of the tasks that have one, numbered from 0. NULL past the end. */
TORNADO_API const char *tornado_plan_get_grid_task(tornado_plan *plan, size_t index);
/* Whether any task of that graph has one. */
TORNADO_API bool tornado_plan_is_grid_registered(tornado_plan *plan, int graph);

/* For all graphs: no fused multiply-add, and floating-point reductions keep their order. */
TORNADO_API tornado_status tornado_plan_with_strict_math(tornado_plan *plan);

/* For all graphs: accesses that can't be proven in bounds are trusted, as in C. */
TORNADO_API tornado_status tornado_plan_without_guards(tornado_plan *plan);

/* For all graphs: whether neighbouring tasks may run as one, which they do by default. Loops within a task
 * fuse either way. */
TORNADO_API tornado_status tornado_plan_with_fusion(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_fusion(tornado_plan *plan);

/* From its second execution, a plan replays its launches from recordings, on devices that have them: CUDA
 * graphs, on `ptx`. The first of these records in the first execution already, and the second never does. */
TORNADO_API tornado_status tornado_plan_with_replay(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_without_replay(tornado_plan *plan);

/* For all graphs: adds options for that back end's compiler, in place of any added before. `backend` is a
 * name such as "ptx", and needs no device. `flags` may be NULL. Fast-math is refused. */
#define tornado_plan_with_compiler_flags(plan, backend, flags)                                               \
    tornado_plan_with_compiler_flags_(plan, backend, flags, TORNADO_HERE_)

/* Drops the grids of the selected graphs' loop tasks. The compiler schedules those, with a grid or without.
 */
TORNADO_API tornado_status tornado_plan_with_default_scheduler(tornado_plan *plan);

/* These act at once, on the selected graphs, and leave arrays, results and content on devices as they were.
 * They fail as the next execution would, and such a failure isn't kept. */
TORNADO_API tornado_status tornado_plan_with_pre_compilation(tornado_plan *plan);
#define tornado_plan_with_warm_up_iterations(plan, count)                                                    \
    tornado_plan_with_warm_up_iterations_(plan, count, TORNADO_HERE_)
#define tornado_plan_with_warm_up_time(plan, milliseconds)                                                   \
    tornado_plan_with_warm_up_time_(plan, milliseconds, TORNADO_HERE_)

/* tornado_status tornado_plan_transfer_range_to_device(plan, const T *array, first, count)
 * The host's elements replace the plan's, whatever the array's mode. A failure isn't kept. */
#define tornado_plan_transfer_range_to_device(plan, array, first, count)                                     \
    tornado_plan_transfer_range_(plan, array, TORNADO_ELEMENT_BYTES_(array), first, count, TORNADO_HERE_)

/* tornado_status tornado_plan_map_on_device_memory_region(plan, T *to, const T *from, first, from_graph,
 *     to_graph)
 * The next run of graph `to_graph`, and each that follows a run of `from_graph`, starts by filling `to`
 * with the elements of `from` from `first` on, on its device. Writes to `to` don't reach `from`. */
#define tornado_plan_map_on_device_memory_region(plan, to, from, first, from_graph, to_graph)                \
    tornado_plan_map_(plan, to, TORNADO_ELEMENT_BYTES_(to), from, TORNADO_ELEMENT_BYTES_(from), first,       \
                      from_graph, to_graph, TORNADO_HERE_)

/* For all graphs: a task that touches more than `size` of an array runs in batches that don't. `size` is
 * text, such as "512MB", "1.5 gb" or "64KiB". Data too large for a device is batched without this. */
#define tornado_plan_with_batch(plan, size) tornado_plan_with_batch_(plan, size, TORNADO_HERE_)
TORNADO_API tornado_status tornado_plan_without_batch(tornado_plan *plan);
/* The plan holds at most `size` on each device, and batches its tasks where it must. */
#define tornado_plan_with_memory_limit(plan, size) tornado_plan_with_memory_limit_(plan, size, TORNADO_HERE_)
TORNADO_API tornado_status tornado_plan_without_memory_limit(tornado_plan *plan);

/* In bytes, over all graphs and devices. */
TORNADO_API uint64_t tornado_plan_get_current_device_memory_usage(tornado_plan *plan);
/* Gives it all back to the drivers. What was only there waits in host memory of the plan's own, so no array
 * and no later result changes. */
TORNADO_API tornado_status tornado_plan_free_device_memory(tornado_plan *plan);
/* Likewise, and forgets how each task was readied for its device. Options stay. */
TORNADO_API tornado_status tornado_plan_reset_device(tornado_plan *plan);

/* The device of the first task of that graph. NULL on failure. */
TORNADO_API tornado_device *tornado_plan_get_device(tornado_plan *plan, int graph);

/* Plans are numbered from 1, as the process makes them. 0 for NULL. */
TORNADO_API uint64_t tornado_plan_get_id(const tornado_plan *plan);
TORNADO_API uint64_t tornado_get_total_plans(void);

/* The settings in force, one a line. The plan owns the text, until the next of these calls. NULL on failure.
 */
TORNADO_API const char *tornado_plan_get_trace(tornado_plan *plan);
TORNADO_API tornado_status tornado_plan_print_trace(tornado_plan *plan);

/* Behind the macros */

TORNADO_API tornado_plan *tornado_plan_new_(const tornado_snapshot *const *snapshots, size_t count,
                                            const char *where);
TORNADO_API tornado_status tornado_plan_with_device_(tornado_plan *plan, tornado_device *device,
                                                     const char *where);
TORNADO_API tornado_status tornado_plan_with_task_device_(tornado_plan *plan, const char *task,
                                                          tornado_device *device, const char *where);
TORNADO_API tornado_status tornado_plan_with_split_(tornado_plan *plan, tornado_device *const *devices,
                                                    size_t count, const char *where);
TORNADO_API tornado_status tornado_plan_with_batch_(tornado_plan *plan, const char *size, const char *where);
TORNADO_API tornado_status tornado_plan_with_memory_limit_(tornado_plan *plan, const char *size,
                                                           const char *where);
TORNADO_API tornado_status tornado_plan_with_dynamic_reconfiguration_(tornado_plan *plan,
                                                                      tornado_policy policy,
                                                                      tornado_trials trials,
                                                                      const char *where);
TORNADO_API tornado_status tornado_plan_with_graph_(tornado_plan *plan, int index, const char *where);
TORNADO_API tornado_status tornado_plan_with_grid_(tornado_plan *plan, const char *task, tornado_grid grid,
                                                   const char *where);
TORNADO_API tornado_status tornado_plan_transfer_range_(tornado_plan *plan, const void *pointer,
                                                        size_t element_bytes, size_t first, size_t count,
                                                        const char *where);
TORNADO_API tornado_status tornado_plan_map_(tornado_plan *plan, const void *to, size_t to_element_bytes,
                                             const void *from, size_t from_element_bytes, size_t first,
                                             int from_graph, int to_graph, const char *where);
TORNADO_API tornado_status tornado_plan_with_compiler_flags_(tornado_plan *plan, const char *backend_name,
                                                             const char *flags, const char *where);
TORNADO_API tornado_status tornado_plan_with_warm_up_iterations_(tornado_plan *plan, int64_t count,
                                                                 const char *where);
TORNADO_API tornado_status tornado_plan_with_warm_up_time_(tornado_plan *plan, int64_t milliseconds,
                                                           const char *where);
/* A long double holds every 64-bit integer exactly. */
TORNADO_API tornado_status tornado_plan_set_integer_(tornado_plan *plan, const char *task, int index,
                                                     long double value, const char *where);
TORNADO_API tornado_status tornado_plan_set_float_(tornado_plan *plan, const char *task, int index,
                                                   long double value, const char *where);
TORNADO_API tornado_status tornado_plan_set_pointer_(tornado_plan *plan, const char *task, int index,
                                                     const void *value, const char *where);

#ifdef __cplusplus
}

extern "C++" {
template <typename T>
tornado_status tornado_plan_set_(tornado_plan *plan, const char *task, int index, T value, const char *where)
{
    return (std::is_floating_point<T>::value ? tornado_plan_set_float_
                                             : tornado_plan_set_integer_)(plan, task, index, value, where);
}
template <typename T>
tornado_status tornado_plan_set_(tornado_plan *plan, const char *task, int index, T *value, const char *where)
{
    return tornado_plan_set_pointer_(plan, task, index, value, where);
}
}
#define TORNADO_SETTER_(value) tornado_plan_set_
#else
#define TORNADO_SETTER_(value)                                                                               \
    __builtin_choose_expr(                                                                                   \
        TORNADO_IS_POINTER_(value), tornado_plan_set_pointer_,                                               \
        __builtin_choose_expr(TORNADO_IS_FLOAT_(value), tornado_plan_set_float_, tornado_plan_set_integer_))
#endif

#endif
