#include "core/graphs/graph.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/claim.h"
#include "core/base/error.h"
#include "core/foreign/callee.h"

struct tornado_graph {
    claim claim;
    tornado_snapshot contents;
    size_t node_capacity, transfer_capacity;
    void *names; /* a tsearch tree of the nodes */
};

/* NULL without memory. */
static node *named_node(const char *graph_name, const char *name, const char *where, task *t)
{
    node *n = calloc(1, sizeof *n);
    if (!n)
        return NULL;
    n->task = t ? task_retain(t) : NULL;
    n->references = 1;
    n->where = where ? strdup(where) : NULL;
    if (asprintf(&n->name, "%s%s%s", graph_name ? graph_name : "", graph_name ? "." : "", name) < 0)
        n->name = NULL;
    if (n->name && (n->where || !where))
        return n;
    node_release(n);
    return NULL;
}

/* With either a task or a declaration, which it takes over. */
static tornado_status make_node(const char *graph_name, const char *name, const char *where, task *t,
                                declaration *d, const void *const *values, node **made)
{
    node *n = named_node(graph_name, name, where, t);
    if (!n) {
        declaration_free(d);
        return fail_out_of_memory();
    }
    n->foreign = d;
    if (arguments_init(&n->arguments, t ? jit_task_signature(t->jit) : &d->signature, values) != TORNADO_OK) {
        node_release(n);
        return fail_out_of_memory();
    }
    *made = n;
    return TORNADO_OK;
}

tornado_status node_new(const char *graph_name, const char *name, const char *where, task *t,
                        const void *const *values, node **made)
{
    return make_node(graph_name, name, where, t, NULL, values, made);
}

const char *node_function_name(const node *n)
{
    if (n->foreign)
        return n->foreign->callee.name;
    return n->task->unloaded ? "n/a" : jit_task_name(n->task->jit);
}

node *node_retain(node *n)
{
    n->references++;
    return n;
}

void node_release(node *n)
{
    if (--n->references > 0)
        return;
    arguments_destroy(&n->arguments);
    if (n->task)
        task_release(n->task);
    if (n->original)
        node_release(n->original);
    else
        declaration_free(n->foreign);
    free(n->name);
    free(n->where);
    free(n);
}

static visit enter(const tornado_graph *graph, intent why, const char *where)
{
    return graph ? claim_take((claim *)&graph->claim, why, "graph", where)
                 : (visit){NULL, fail_null("graph", where)};
}

static tornado_status keep(tornado_graph *graph, tornado_status status, const char *where)
{
    return first_error_keep(&graph->contents.error, status, where);
}

static tornado_status raise_error(const tornado_graph *graph)
{
    return first_error_raise(&graph->contents.error) ?: claim_raise_refusal(&graph->claim);
}

tornado_status graph_keep(tornado_graph *graph, tornado_status status, const char *where)
{
    if (status == TORNADO_OK || !graph)
        return fail_at(status, where);
    ENTER(enter(graph, TO_SET_UP, where));
    return keep(graph, status, where);
}

tornado_graph *tornado_graph_new_(const char *name, const char *where)
{
    tornado_graph *graph = calloc(1, sizeof *graph);
    if (graph)
        graph->contents.name = strdup(name ? name : "");
    if (!graph || !graph->contents.name) {
        free(graph);
        fail_out_of_memory();
        return NULL;
    }
    if (!name)
        graph_keep(graph, fail_null("graph's name", NULL), where);
    return graph;
}

const char *tornado_graph_get_name(const tornado_graph *graph)
{
    return graph ? graph->contents.name : NULL;
}

static int compare_names(const void *left, const void *right)
{
    const node *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static tornado_status make_room(tornado_graph *graph, const char *name)
{
    if (!name)
        return fail_null("task's name", NULL);
    return RESERVE(graph->contents.nodes, graph->node_capacity, graph->contents.node_count + 1);
}

/* Takes over the node, for which there is room. */
static tornado_status append(tornado_graph *graph, node *n)
{
    node **entry = tsearch(n, &graph->names, compare_names);
    if (entry && *entry == n) {
        graph->contents.nodes[graph->contents.node_count++] = n;
        return TORNADO_OK;
    }
    node_release(n);
    if (!entry)
        return fail_out_of_memory();
    return fail(TORNADO_ERROR_ARGUMENT, "there is already a task \"%s\"%s%s", (*entry)->name,
                (*entry)->where ? ", from " : "", (*entry)->where ?: "");
}

static tornado_status add_task(tornado_graph *graph, const char *name, task *t, declaration *d,
                               const void *const *values, const char *where)
{
    tornado_status status = make_room(graph, name);
    if (status != TORNADO_OK) {
        declaration_free(d);
        return status;
    }
    node *n;
    TRY(make_node(graph->contents.name, name, where, t, d, values, &n));
    return append(graph, n);
}

tornado_status graph_add_task(tornado_graph *graph, const char *name, task *t, const void *const *values,
                              const char *where)
{
    ENTER(enter(graph, TO_SET_UP, where));
    return keep(graph, add_task(graph, name, t, NULL, values, where), where);
}

tornado_status graph_add_foreign_task(tornado_graph *graph, const char *name, declaration *d,
                                      const void *const *values, const char *where)
{
    ENTER_OR_RETURN((declaration_free(d), entered.status), enter(graph, TO_SET_UP, where));
    return keep(graph, add_task(graph, name, NULL, d, values, where), where);
}

static tornado_status add_copy(tornado_graph *graph, const char *name, node *original)
{
    TRY(make_room(graph, name));
    node *n = named_node(graph->contents.name, name, original->where, original->task);
    if (!n)
        return fail_out_of_memory();
    n->original = node_retain(original);
    n->foreign = original->foreign;
    if (arguments_copy(&n->arguments, &original->arguments) == TORNADO_OK)
        return append(graph, n);
    node_release(n);
    return fail_out_of_memory();
}

static tornado_status add_copies(tornado_graph *graph, const tornado_graph *package)
{
    const tornado_snapshot *from = &package->contents;
    TRY(raise_error(package));
    for (size_t i = 0; i < from->node_count; i++)
        TRY(add_copy(graph, from->nodes[i]->name + strlen(from->name) + 1, from->nodes[i]));
    return TORNADO_OK;
}

static tornado_status add_package(tornado_graph *graph, const tornado_graph *package)
{
    if (!package)
        return fail_null("package", NULL);
    if (package == graph)
        return add_copies(graph, graph);
    ENTER(enter(package, TO_READ, NULL));
    return add_copies(graph, package);
}

tornado_status tornado_graph_add_tasks_(tornado_graph *graph, const tornado_graph *package, const char *where)
{
    ENTER(enter(graph, TO_SET_UP, where));
    return keep(graph, add_package(graph, package), where);
}

/* Gives the copy a reference and a name of its own. It needs destroying even after a failure. */
static bool copy_transfer(transfer *to, const transfer *from)
{
    *to = *from;
    array_retain(to->array);
    to->producer = from->producer ? strdup(from->producer) : NULL;
    return to->producer || !from->producer;
}

/* Adds one like `model` for each array. */
static tornado_status add_transfers(tornado_graph *graph, transfer model, const void *const *arrays,
                                    size_t count)
{
    if ((unsigned)model.mode > TORNADO_UNDER_DEMAND)
        return fail(TORNADO_ERROR_ARGUMENT, "%d is no transfer mode", (int)model.mode);
    tornado_snapshot *contents = &graph->contents;
    for (size_t i = 0; i < count; i++) {
        TRY(RESERVE(contents->transfers, graph->transfer_capacity, contents->transfer_count + 1));
        TRY(array_find_listed(arrays, i, &model.array));
        bool copied = copy_transfer(&contents->transfers[contents->transfer_count++], &model);
        array_release(model.array);
        if (!copied)
            return fail_out_of_memory();
    }
    return TORNADO_OK;
}

tornado_status tornado_transfer_to_device_(tornado_graph *graph, tornado_transfer_mode mode,
                                           const void *const *arrays, size_t count, const char *where)
{
    ENTER(enter(graph, TO_SET_UP, where));
    return keep(graph, add_transfers(graph, (transfer){.mode = mode}, arrays, count), where);
}

tornado_status tornado_transfer_to_host_(tornado_graph *graph, tornado_transfer_mode mode,
                                         const void *const *arrays, size_t count, const char *where)
{
    ENTER(enter(graph, TO_SET_UP, where));
    return keep(graph, add_transfers(graph, (transfer){.to_host = true, .mode = mode}, arrays, count), where);
}

tornado_status tornado_consume_(tornado_graph *graph, const char *producer, const void *const *arrays,
                                size_t count, const char *where)
{
    ENTER(enter(graph, TO_SET_UP, where));
    transfer model = {.mode = TORNADO_UNDER_DEMAND, .consumed = true, .producer = (char *)producer};
    return keep(graph, add_transfers(graph, model, arrays, count), where);
}

static bool is_listed(const transfer *t, bool outputs_only)
{
    return !outputs_only || (t->to_host && t->mode != TORNADO_UNDER_DEMAND);
}

static size_t list_arrays(const tornado_graph *graph, bool outputs_only, void **arrays, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < graph->contents.transfer_count; i++) {
        const transfer *t = &graph->contents.transfers[i], *first = graph->contents.transfers;
        while (first < t && (first->array != t->array || !is_listed(first, outputs_only)))
            first++;
        if (first < t || !is_listed(t, outputs_only))
            continue;
        if (arrays && count < capacity)
            arrays[count] = t->array->start;
        count++;
    }
    return count;
}

size_t tornado_graph_get_arguments(const tornado_graph *graph, void **arrays, size_t capacity)
{
    ENTER_OR_RETURN(0, enter(graph, TO_READ, __func__));
    return list_arrays(graph, false, arrays, capacity);
}

size_t tornado_graph_get_outputs(const tornado_graph *graph, void **arrays, size_t capacity)
{
    ENTER_OR_RETURN(0, enter(graph, TO_READ, __func__));
    return list_arrays(graph, true, arrays, capacity);
}

static void destroy_contents(tornado_snapshot *contents)
{
    for (size_t i = 0; i < contents->node_count; i++)
        node_release(contents->nodes[i]);
    for (size_t i = 0; i < contents->transfer_count; i++) {
        array_release(contents->transfers[i].array);
        free(contents->transfers[i].producer);
    }
    free(contents->name);
    free(contents->nodes);
    free(contents->transfers);
    free(contents->error.message);
}

static bool copy_contents(tornado_snapshot *to, const tornado_graph *graph)
{
    const tornado_snapshot *from = &graph->contents;
    to->nodes = calloc(from->node_count + 1, sizeof *to->nodes);
    to->transfers = calloc(from->transfer_count + 1, sizeof *to->transfers);
    to->name = strdup(from->name);
    if (!to->name || !to->nodes || !to->transfers)
        return false;
    for (size_t i = 0; i < from->node_count; i++)
        to->nodes[to->node_count++] = node_retain(from->nodes[i]);
    for (size_t i = 0; i < from->transfer_count; i++)
        if (!copy_transfer(&to->transfers[to->transfer_count++], &from->transfers[i]))
            return false;
    first_error_keep(&to->error, raise_error(graph), NULL);
    return true;
}

tornado_snapshot *tornado_graph_snapshot(const tornado_graph *graph)
{
    ENTER_OR_RETURN(NULL, enter(graph, TO_READ, __func__));
    tornado_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (snapshot && copy_contents(snapshot, graph))
        return snapshot;
    tornado_snapshot_free(snapshot);
    fail_out_of_memory();
    return NULL;
}

void tornado_graph_free(tornado_graph *graph)
{
    if (!graph || !enter(graph, TO_USE, __func__).claim)
        return;
    for (size_t i = 0; i < graph->contents.node_count; i++)
        tdelete(graph->contents.nodes[i], &graph->names, compare_names);
    destroy_contents(&graph->contents);
    claim_destroy(&graph->claim);
    free(graph);
}

void tornado_snapshot_free(tornado_snapshot *snapshot)
{
    if (snapshot)
        destroy_contents(snapshot);
    free(snapshot);
}
