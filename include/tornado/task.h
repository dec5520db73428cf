/* What the code inside a task uses. A task is an ordinary function, so all of it works on the host too. */
#ifndef TORNADO_TASK_H
#define TORNADO_TASK_H

#include <stddef.h>

/* Marks. tornado-cc sets the macros tested here: the first while it reads tasks, the second while it lets the
 * compiler warn about the file as it was written, where a static task may seem unused. */

#ifdef TORNADO_CC_EXTRACTING
#define TORNADO_TASK __attribute__((__tornado_mark__("task")))
#define TORNADO_PARALLEL __attribute__((__tornado_mark__("parallel")))
#define TORNADO_INDEPENDENT __attribute__((__tornado_mark__("independent")))
#define TORNADO_REDUCE __attribute__((__tornado_mark__("reduce")))
#define TORNADO_LOCAL __attribute__((__tornado_mark__("local")))
#else
#ifdef TORNADO_CC_CHECKING
#define TORNADO_TASK __attribute__((__unused__))
#else
#define TORNADO_TASK /* before a function: it can be a task, or be called by one in another file */
#endif
#define TORNADO_PARALLEL    /* before a loop's counter: run in parallel if that is proven safe */
#define TORNADO_INDEPENDENT /* likewise, and the user vouches for what can't be decided */
#define TORNADO_REDUCE      /* before a pointer parameter: its first element is reduced */
#define TORNADO_LOCAL       /* before a variable of a kernel task: one for each work-group */
#endif

/* Where C leaves a choice, tasks follow the compiler. These names tell tornado-cc what it chooses. */
#ifdef TORNADO_CC_EXTRACTING
#include "record.h"
enum {
#ifdef __clang__
    tornado_host_is_clang_,
#elif defined __x86_64__
    tornado_host_arguments_backwards_,
#endif
#if defined __AVX512FP16__ || defined __ARM_FEATURE_FP16_SCALAR_ARITHMETIC
    tornado_host_has_half_arithmetic_,
#endif
#if defined __STDC_VERSION__ && __STDC_VERSION__ >= 202311L
    tornado_host_is_c23_,
#endif
    tornado_host_end_
};
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Arrays */

/* Bytes from `pointer` to the end of its array; on the host, 0 if it points into no known array. */
__attribute__((visibility("default"))) size_t tornado_array_bytes_left(const void *pointer);
#define tornado_array_bytes(array) tornado_array_bytes_left(array)
#define tornado_array_length(array) (tornado_array_bytes_left(array) / sizeof *(array))

/* Kernel tasks */

/* A task whose first parameter points to one of these is the body of one work-item. */
typedef struct tornado_context {
    int global_id[3];
    int local_id[3];
    int group_id[3];
    int global_size[3];
    int local_size[3];
} tornado_context;

/* The argument for that parameter in tornado_task and tornado_run. */
#define TORNADO_CONTEXT ((tornado_context *)0)

/* Waits for the whole work-group, and makes its writes visible to it. A direct call has nobody to wait for.
 */
static __inline__ __attribute__((__unused__)) void tornado_barrier(const tornado_context *context)
{
    (void)context;
}

#ifdef __cplusplus
}
#endif

/* These take 32-bit and 64-bit integers, float and double.
 *
 * Atomic updates return the old value, and order no other access. For floats, min and max are fmin and fmax.
 *     T tornado_atomic_add(T *place, T value);           likewise _min, _max and _exchange
 *     T tornado_atomic_compare_exchange(T *place, T expected, T value);    stores if the bits are `expected`
 *
 * A sub-group is 32 consecutive work-items of a work-group, all of which must make the call. A shuffle from a
 * lane that doesn't exist gives the caller's own value. In a direct call, the caller is alone.
 *     T tornado_subgroup_sum(context, T value);
 *     T tornado_subgroup_shuffle(context, T value, int lane);
 *     T tornado_subgroup_shuffle_down(context, T value, int distance); */

/* The rest is how they are made: one function for each type, which tornado-cc knows by name. */

#ifdef __cplusplus
#define TORNADO_TYPED_(name, suffix) name
extern "C++" {
#else
#define TORNADO_TYPED_(name, suffix) name##_##suffix##_
/* clang-format off */
#define TORNADO_CHOOSE_(name, model)                                                                         \
    (__extension__ _Generic((__typeof__(model))0 + 0,                                                        \
        int: name##_i_, unsigned: name##_u_, long: name##_l_, unsigned long: name##_ul_,                     \
        long long: name##_ll_, unsigned long long: name##_ull_, float: name##_f_, double: name##_d_))
/* clang-format on */
#define tornado_atomic_add(place, value) TORNADO_CHOOSE_(tornado_atomic_add, *(place))(place, value)
#define tornado_atomic_min(place, value) TORNADO_CHOOSE_(tornado_atomic_min, *(place))(place, value)
#define tornado_atomic_max(place, value) TORNADO_CHOOSE_(tornado_atomic_max, *(place))(place, value)
#define tornado_atomic_exchange(place, value) TORNADO_CHOOSE_(tornado_atomic_exchange, *(place))(place, value)
#define tornado_atomic_compare_exchange(place, expected, value)                                              \
    TORNADO_CHOOSE_(tornado_atomic_compare_exchange, *(place))(place, expected, value)
#define tornado_subgroup_sum(context, value) TORNADO_CHOOSE_(tornado_subgroup_sum, +(value))(context, value)
#define tornado_subgroup_shuffle(context, value, lane)                                                       \
    TORNADO_CHOOSE_(tornado_subgroup_shuffle, +(value))(context, value, lane)
#define tornado_subgroup_shuffle_down(context, value, distance)                                              \
    TORNADO_CHOOSE_(tornado_subgroup_shuffle_down, +(value))(context, value, distance)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define TORNADO_HEAD_(T, name, suffix)                                                                       \
    __extension__ static __inline__ __attribute__((__unused__)) T TORNADO_TYPED_(name, suffix)

#define TORNADO_UPDATE_(T, name, suffix, update)                                                             \
    TORNADO_HEAD_(T, name, suffix)(volatile T * place_, T value_)                                            \
    {                                                                                                        \
        T old_, new_;                                                                                        \
        __atomic_load(place_, &old_, __ATOMIC_RELAXED);                                                      \
        do                                                                                                   \
            new_ = update;                                                                                   \
        while (!__atomic_compare_exchange(place_, &old_, &new_, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));     \
        return old_;                                                                                         \
    }

#define TORNADO_SHUFFLE_(T, name, suffix)                                                                    \
    TORNADO_HEAD_(T, name, suffix)(const tornado_context *context_, T value_, int lane_)                     \
    {                                                                                                        \
        (void)context_, (void)lane_;                                                                         \
        return value_;                                                                                       \
    }

/* Sums are made in the type `Sum`, so that they wrap. */
#define TORNADO_FUNCTIONS_(T, suffix, Sum, old_is_nan)                                                       \
    TORNADO_UPDATE_(T, tornado_atomic_add, suffix, (T)((Sum)old_ + (Sum)value_))                             \
    TORNADO_UPDATE_(T, tornado_atomic_min, suffix, value_ < old_ || (old_is_nan) ? value_ : old_)            \
    TORNADO_UPDATE_(T, tornado_atomic_max, suffix, value_ > old_ || (old_is_nan) ? value_ : old_)            \
    TORNADO_UPDATE_(T, tornado_atomic_exchange, suffix, value_)                                              \
    TORNADO_HEAD_(T, tornado_atomic_compare_exchange, suffix)(volatile T * place_, T old_, T value_)         \
    {                                                                                                        \
        __atomic_compare_exchange(place_, &old_, &value_, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);            \
        return old_;                                                                                         \
    }                                                                                                        \
    TORNADO_HEAD_(T, tornado_subgroup_sum, suffix)(const tornado_context *context_, T value_)                \
    {                                                                                                        \
        (void)context_;                                                                                      \
        return value_;                                                                                       \
    }                                                                                                        \
    TORNADO_SHUFFLE_(T, tornado_subgroup_shuffle, suffix)                                                    \
    TORNADO_SHUFFLE_(T, tornado_subgroup_shuffle_down, suffix)
/* NOLINTEND(bugprone-macro-parentheses) */

TORNADO_FUNCTIONS_(int, i, unsigned, 0)
TORNADO_FUNCTIONS_(unsigned, u, unsigned, 0)
TORNADO_FUNCTIONS_(long, l, unsigned long, 0)
TORNADO_FUNCTIONS_(unsigned long, ul, unsigned long, 0)
TORNADO_FUNCTIONS_(long long, ll, unsigned long long, 0)
TORNADO_FUNCTIONS_(unsigned long long, ull, unsigned long long, 0)
TORNADO_FUNCTIONS_(float, f, float, __builtin_isnan(old_))
TORNADO_FUNCTIONS_(double, d, double, __builtin_isnan(old_))

#ifdef __cplusplus
}
#endif

#endif
