/* What an execution gave. A failed one gives only its metrics. */
#ifndef TORNADO_RESULT_H
#define TORNADO_RESULT_H

#include <stddef.h>
#include <stdint.h>
#include <tornado/macros.h>
#include <tornado/plan.h>
#include <tornado/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tornado_result tornado_result;

/* Values are only ever appended. Device times are 0 without the profiler. */
typedef enum tornado_metric {
    TORNADO_TOTAL_NS,
    TORNADO_KERNEL_NS, /* needs the profiler */
    TORNADO_COMPILE_NS,
    TORNADO_COPY_IN_BYTES,  /* of arrays, to devices */
    TORNADO_COPY_OUT_BYTES, /* of arrays, from devices; tornado_result_transfer_to_host adds to it */
    TORNADO_LAUNCHES,
    TORNADO_COMPILES,           /* tasks compiled; cache hits don't count */
    TORNADO_SEQUENTIAL_LOOPS,   /* marked loops that could not be proven safe */
    TORNADO_COPY_IN_NS,         /* needs the profiler */
    TORNADO_COPY_OUT_NS,        /* needs the profiler */
    TORNADO_COPY_NS,            /* in and out; needs the profiler */
    TORNADO_COPY_BYTES,         /* in and out */
    TORNADO_OWN_COMPILE_NS,     /* Tornado's part of TORNADO_COMPILE_NS */
    TORNADO_DRIVER_COMPILE_NS,  /* and the driver's */
    TORNADO_KERNEL_DISPATCH_NS, /* the host's time in queueing kernels; needs the profiler */
    TORNADO_COPY_DISPATCH_NS,   /* and in queueing transfers; needs the profiler */
    TORNADO_ALLOCATED_BYTES     /* device memory that the execution took */
} tornado_metric;

/* A plan owns its results, and keeps this many. After that, a result's place is reused for a later one. */
#define TORNADO_RESULT_HISTORY 64

/* The latest execution's. NULL before the first. */
TORNADO_API tornado_result *tornado_plan_result(tornado_plan *plan);
/* Executions are numbered from 0, failed ones too. NULL for one that is still to come, or no longer kept. */
TORNADO_API tornado_result *tornado_plan_get_result(tornado_plan *plan, uint64_t index);
TORNADO_API uint64_t tornado_plan_get_result_count(tornado_plan *plan);

/* 0 for a null result or an unknown metric. */
TORNADO_API uint64_t tornado_result_metric(const tornado_result *result, tornado_metric metric);

/* tornado_status tornado_result_transfer_to_host(result, arrays...)
 * Brings back what tasks wrote to these arrays and left on devices. Each must be an array of the plan.
 * It is their present content, even through an earlier result. */
#define tornado_result_transfer_to_host(result, ...)                                                         \
    tornado_result_transfer_to_host_(result, TORNADO_POINTERS_(__VA_ARGS__), TORNADO_HERE_)

/* tornado_status tornado_result_transfer_range_to_host(result, T *array, first, count)
 * Likewise for `count` elements, from array[first]. */
#define tornado_result_transfer_range_to_host(result, array, first, count)                                   \
    tornado_result_transfer_range_(result, array, TORNADO_ELEMENT_BYTES_(array), first, count, TORNADO_HERE_)

/* tornado_status tornado_result_value(result, "graph.task", T *out), where the task returns a T. */
#define tornado_result_value(result, task, out)                                                              \
    tornado_result_value_(result, task, out, TORNADO_ELEMENT_BYTES_(out),                                    \
                          TORNADO_IS_FLOAT_(*(__typeof__(&*(out)))0), TORNADO_HERE_)

/* Behind the macros */

TORNADO_API tornado_status tornado_result_transfer_to_host_(tornado_result *result, const void *const *arrays,
                                                            size_t count, const char *where);
TORNADO_API tornado_status tornado_result_transfer_range_(tornado_result *result, const void *pointer,
                                                          size_t element_bytes, size_t first, size_t count,
                                                          const char *where);
TORNADO_API tornado_status tornado_result_value_(const tornado_result *result, const char *task, void *out,
                                                 size_t bytes, int is_float, const char *where);

#ifdef __cplusplus
}
#endif

#endif
