/* How data flows through a plan, as a picture shows it: a few edges for each task, however many there are. */
#ifndef TORNADO_CORE_REPORT_FLOW_H
#define TORNADO_CORE_REPORT_FLOW_H

#include "core/plans/plan.h"

typedef struct flow_array {
    const array *array;
    const char *name;                         /* of the first parameter that points into it, or NULL */
    int namesakes;                            /* earlier arrays with that name */
    const plan_transfer *to_device, *to_host; /* the last that name it, or NULL */
    bool is_scratch;
    const step *last_writer; /* these three follow the tasks, and end as the last leaves them */
    jit_range written;
    uint64_t lanes; /* that have it, as MARK_VALID */
} flow_array;

/* A task's use of an array, by all of its names. A task that isn't bound may read and write all of it. */
typedef struct flow_use {
    size_t array;
    jit_range read, written;
} flow_use;

typedef enum flow_kind {
    FLOW_FROM_HOST,
    FLOW_TO_HOST,
    FLOW_DATA,  /* the later task reads what the earlier wrote */
    FLOW_MOVE,  /* likewise, on another device */
    FLOW_ORDER, /* it overwrites what the earlier used */
} flow_kind;

typedef struct flow_edge {
    flow_kind kind;
    const step *from, *to; /* NULL for the host */
    size_t array;
} flow_edge;

/* Starts zeroed. */
typedef struct flow {
    const tornado_plan *plan;
    flow_array *arrays;
    flow_use *uses;
    size_t *first_uses; /* of each step, and one more for the end */
    flow_edge *edges;
    size_t array_count, array_capacity, use_count, use_capacity, edge_count, edge_capacity;
} flow;

/* A dependence that others imply gets no edge. It needs flow_destroy even after a failure. */
tornado_status flow_trace(flow *f, const tornado_plan *plan);
void flow_destroy(flow *f);

#endif
