/* Tasks whose code Tornado doesn't compile from C: a kernel in a file, or a function that calls a vendor's
 * library. They take up to 32 arguments, each evaluated once. An array says how it is used, and that is
 * trusted. Any other value is passed as it is, with no conversion, so write 2.0f for a float.
 *
 *     tornado_prebuilt_task(graph, "t0", "saxpy.cl", "saxpy", TORNADO_INOUT(y), TORNADO_IN(x), 2.0f, n); */
#ifndef TORNADO_FOREIGN_H
#define TORNADO_FOREIGN_H

#include <stddef.h>
#include <tornado/device.h>
#include <tornado/graph.h>
#include <tornado/macros.h>
#include <tornado/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `pointer` may be anywhere in an array, or NULL. Elements that the task doesn't write keep their values, so
 * only TORNADO_OVERWRITE saves the copy to the device. It promises that the task reads nothing through the
 * pointer, and writes everything from there to the array's end. */
#define TORNADO_IN(pointer) tornado_in_(pointer, #pointer)
#define TORNADO_OUT(pointer) tornado_out_(pointer, #pointer, TORNADO_WRITES_)
#define TORNADO_INOUT(pointer) tornado_out_(pointer, #pointer, TORNADO_UPDATES_)
#define TORNADO_OVERWRITE(pointer) tornado_out_(pointer, #pointer, TORNADO_OVERWRITES_)

/* tornado_status tornado_prebuilt_task(graph, const char *name, const char *file, const char *entry,
 *     arguments...)
 * The file, which is read now, holds OpenCL C, CUDA C, PTX, SPIR-V or a device's own binary. The kernel
 * gets these arguments and no others. tornado_plan_with_grid gives its work-items. */
#define tornado_prebuilt_task(graph, name, file, ...)                                                        \
    tornado_prebuilt_task_(graph, name, file, TORNADO_AND_ARGUMENTS_(__VA_ARGS__), TORNADO_HERE_)

/* tornado_status tornado_plan_with_prebuilt(plan, const char *task, device, const char *file,
 *     const char *entry)
 * Whenever that C task is on that device, the kernel runs in its place, with the same parameters. A NULL
 * `entry` means the function's name. This doesn't move the task. */
#define tornado_plan_with_prebuilt(plan, task, device, file, entry)                                          \
    tornado_plan_with_prebuilt_(plan, task, device, file, entry, TORNADO_HERE_)

/*            queue               context       an array's argument
 * ptx        CUstream            CUcontext     its address on the device
 * opencl     cl_command_queue    cl_context    a cl_mem that starts at the pointer
 * cpu        NULL                NULL          its address
 * spirv      as for opencl; or on Level Zero, an immediate command list, its context, and the address */
typedef struct tornado_library_call {
    const tornado_device *device;
    void *queue;
    void *context;
    void *const *arguments; /* for a scalar, a pointer to its value */
    size_t argument_count;
    void *data;
} tornado_library_call;

/* Puts its work on the queue, and need not wait for it. Anything but 0 fails the execution. */
typedef int tornado_library_function(const tornado_library_call *call);

/* tornado_status tornado_library_task(graph, const char *name, const char *backend, function, void *data,
 *     arguments...)
 * `function` is only ever called for devices of that back end, such as "ptx"; or of any, for NULL.
 * Warm-ups and trials call it too, and perhaps on another thread. */
#define tornado_library_task(graph, name, backend, function, ...)                                            \
    tornado_library_task_(graph, name, backend, function, #function, TORNADO_AND_ARGUMENTS_(__VA_ARGS__),    \
                          TORNADO_HERE_)

/* Behind the macros */

typedef enum tornado_access_ {
    TORNADO_READS_,
    TORNADO_WRITES_,
    TORNADO_UPDATES_,
    TORNADO_OVERWRITES_
} tornado_access_;

typedef struct tornado_array_use_ {
    const void *pointer;
    const char *spelling;
    tornado_access_ access;
} tornado_array_use_;

static inline tornado_array_use_ tornado_in_(const void *pointer, const char *spelling)
{
    tornado_array_use_ use = {pointer, spelling, TORNADO_READS_};
    return use;
}

static inline tornado_array_use_ tornado_out_(void *pointer, const char *spelling, tornado_access_ access)
{
    tornado_array_use_ use = {pointer, spelling, access};
    return use;
}

typedef enum tornado_argument_kind_ {
    TORNADO_IS_PADDING_,
    TORNADO_IS_ARRAY_USE_,
    TORNADO_IS_BARE_POINTER_,
    TORNADO_IS_BOOL_,
    TORNADO_IS_SIGNED_,
    TORNADO_IS_UNSIGNED_,
    TORNADO_IS_REAL_,
    TORNADO_IS_AGGREGATE_
} tornado_argument_kind_;

/* A list has TORNADO_MAX_ARGUMENTS_ + 1 of these. Padding follows the arguments, unless there are too many.
 */
typedef struct tornado_argument_ {
    const void *value;
    size_t bytes;
    tornado_argument_kind_ kind;
} tornado_argument_;

#define TORNADO_MAX_ARGUMENTS_ 32
struct tornado_padding_; /* fills a list up to that number */

TORNADO_API tornado_status tornado_prebuilt_task_(tornado_graph *graph, const char *name, const char *file,
                                                  const char *entry, const tornado_argument_ *list,
                                                  const char *where);
TORNADO_API tornado_status tornado_library_task_(tornado_graph *graph, const char *name,
                                                 const char *backend_name, tornado_library_function *function,
                                                 const char *spelling, void *data,
                                                 const tornado_argument_ *list, const char *where);
TORNADO_API tornado_status tornado_plan_with_prebuilt_(tornado_plan *plan, const char *task,
                                                       tornado_device *device, const char *file,
                                                       const char *entry, const char *where);

#ifdef __cplusplus
}

extern "C++" {
template <typename T> tornado_argument_ tornado_describe_(const T &value)
{
    return {&value, sizeof value,
            std::is_same<T, struct tornado_padding_ *>::value      ? TORNADO_IS_PADDING_
            : std::is_same<T, tornado_array_use_>::value           ? TORNADO_IS_ARRAY_USE_
            : std::is_pointer<T>::value || std::is_array<T>::value ? TORNADO_IS_BARE_POINTER_
            : std::is_same<T, bool>::value                         ? TORNADO_IS_BOOL_
            : std::is_floating_point<T>::value                     ? TORNADO_IS_REAL_
            : std::is_unsigned<T>::value                           ? TORNADO_IS_UNSIGNED_
            : std::is_integral<T>::value || std::is_enum<T>::value ? TORNADO_IS_SIGNED_
                                                                   : TORNADO_IS_AGGREGATE_};
}
}
#define TORNADO_DESCRIBE_(value) tornado_describe_(value)
#define TORNADO_ARGUMENT_LIST_(...)                                                                          \
    tornado_list_<tornado_argument_>::items<TORNADO_MAX_ARGUMENTS_ + 1>(__VA_ARGS__).begin()
#else
/* clang-format off */
#define TORNADO_KIND_(value)                                                                                 \
    _Generic((value),                                                                                        \
        struct tornado_padding_ *: TORNADO_IS_PADDING_,                                                      \
        tornado_array_use_: TORNADO_IS_ARRAY_USE_,                                                           \
        _Bool: TORNADO_IS_BOOL_,                                                                             \
        unsigned char: TORNADO_IS_UNSIGNED_, unsigned short: TORNADO_IS_UNSIGNED_,                           \
        unsigned: TORNADO_IS_UNSIGNED_, unsigned long: TORNADO_IS_UNSIGNED_,                                 \
        unsigned long long: TORNADO_IS_UNSIGNED_,                                                            \
        default: TORNADO_IS_POINTER_(value)   ? TORNADO_IS_BARE_POINTER_                                     \
                 : TORNADO_IS_FLOAT_(value)   ? TORNADO_IS_REAL_                                             \
                 : TORNADO_IS_INTEGER_(value) ? TORNADO_IS_SIGNED_                                           \
                                              : TORNADO_IS_AGGREGATE_)
/* clang-format on */
#define TORNADO_VALUE_TYPE_(value) __typeof__(((void)0, (value)))
#define TORNADO_DESCRIBE_(value)                                                                             \
    {(TORNADO_VALUE_TYPE_(value)[1]){value}, sizeof(TORNADO_VALUE_TYPE_(value)), TORNADO_KIND_(value)}
#define TORNADO_ARGUMENT_LIST_(...) ((const tornado_argument_[]){__VA_ARGS__})
#endif

/* (first, a, b) becomes `first, LIST`. Padding the arguments to a fixed number saves a macro for each count.
 */
#define TORNADO_AND_ARGUMENTS_(...)                                                                          \
    TORNADO_PADDED_(__VA_ARGS__, TORNADO_6_TIMES_(TORNADO_6_TIMES_((struct tornado_padding_ *)0)))
#define TORNADO_6_TIMES_(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define TORNADO_PADDED_(first, ...) first, TORNADO_ARGUMENT_LIST_(TORNADO_DESCRIBE_33_(__VA_ARGS__))
#define TORNADO_DESCRIBE_33_(...)                                                                            \
    TORNADO_DESCRIBE_8_(__VA_ARGS__), TORNADO_DESCRIBE_25_(TORNADO_DROP_8_(__VA_ARGS__))
#define TORNADO_DESCRIBE_25_(...)                                                                            \
    TORNADO_DESCRIBE_8_(__VA_ARGS__), TORNADO_DESCRIBE_17_(TORNADO_DROP_8_(__VA_ARGS__))
#define TORNADO_DESCRIBE_17_(...)                                                                            \
    TORNADO_DESCRIBE_8_(__VA_ARGS__), TORNADO_DESCRIBE_9_(TORNADO_DROP_8_(__VA_ARGS__))
#define TORNADO_DESCRIBE_9_(...)                                                                             \
    TORNADO_DESCRIBE_8_(__VA_ARGS__), TORNADO_DESCRIBE_1_(TORNADO_DROP_8_(__VA_ARGS__))
#define TORNADO_DESCRIBE_1_(...) TORNADO_DESCRIBE_(TORNADO_FIRST_(__VA_ARGS__))
#define TORNADO_DROP_8_(a, b, c, d, e, f, g, h, ...) __VA_ARGS__
#define TORNADO_DESCRIBE_8_(a, b, c, d, e, f, g, h, ...)                                                     \
    TORNADO_DESCRIBE_(a), TORNADO_DESCRIBE_(b), TORNADO_DESCRIBE_(c), TORNADO_DESCRIBE_(d),                  \
        TORNADO_DESCRIBE_(e), TORNADO_DESCRIBE_(f), TORNADO_DESCRIBE_(g), TORNADO_DESCRIBE_(h)

#endif
