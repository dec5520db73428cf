/* Graphs and snapshots, as plans read them. */
#ifndef TORNADO_CORE_GRAPHS_GRAPH_H
#define TORNADO_CORE_GRAPHS_GRAPH_H

#include <tornado/graph.h>

#include "core/base/util.h"
#include "core/graphs/arguments.h"
#include "core/graphs/task.h"

/* A task with its arguments. It never changes, so a graph, its snapshots and their plans share it. */
typedef struct node {
    char *name;                  /* as "graph.task" */
    char *where;                 /* of the tornado_task call; NULL for tornado_run */
    task *task;                  /* NULL for a prebuilt or library task, */
    struct declaration *foreign; /* which has this */
    struct node *original;       /* of a copy in another graph; it owns `foreign` */
    arguments arguments;
    atomic_size_t references;
} node;

typedef struct transfer {
    array *array;
    bool to_host;
    tornado_transfer_mode mode;
    bool consumed;
    char *producer; /* the name of the graph that it is consumed from, or NULL */
} transfer;

struct tornado_snapshot {
    char *name; /* the graph's; may be NULL */
    node **nodes;
    size_t node_count;
    transfer *transfers;
    size_t transfer_count;
    first_error error;
};

/* `graph_name` and `where` may be NULL, and so may `values`, for zeros. */
tornado_status node_new(const char *graph_name, const char *name, const char *where, task *t,
                        const void *const *values, node **made);
node *node_retain(node *n);
void node_release(node *n);
/* Of its C function, kernel or library function. */
const char *node_function_name(const node *n);

/* These keep a failure in the graph, which may be NULL, and put `where` before its message. */
tornado_status graph_add_task(tornado_graph *graph, const char *name, task *t, const void *const *values,
                              const char *where);
/* Takes over `d`, even on failure. */
tornado_status graph_add_foreign_task(tornado_graph *graph, const char *name, struct declaration *d,
                                      const void *const *values, const char *where);
tornado_status graph_keep(tornado_graph *graph, tornado_status status, const char *where);

#endif
