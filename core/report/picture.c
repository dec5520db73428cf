/* A plan in Graphviz's language. Users' names stand only in labels. */
#include <inttypes.h>
#include <stdio.h>

#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/parts/batch.h"
#include "core/parts/split.h"
#include "core/report/files.h"
#include "core/report/flow.h"
#include "support/json.h"

enum {
    MAX_NAME_BYTES = 80,
    MAX_ARRAYS_LISTED = 8,
    COLOURS = 12 /* of the scheme "set312" */
};

/* `dot` takes UTF-8, and would read \N or &lt; as something else. */
static void print_name(FILE *out, const char *name)
{
    json_t *valid = json_text(name ?: "");
    const char *text = json_string_value(valid) ?: "?";
    for (size_t i = 0; text[i]; i++) {
        if (i >= MAX_NAME_BYTES && (text[i] & 0xc0) != 0x80) {
            fputs("...", out);
            break;
        }
        if (text[i] == '"' || text[i] == '\\')
            fputc('\\', out);
        if (text[i] == '&')
            fputs("&amp;", out);
        else
            fputc((unsigned char)text[i] < ' ' ? '?' : text[i], out);
    }
    json_decref(valid);
}

static void print_array_name(FILE *out, const flow_array *a)
{
    print_name(out, a->name ?: a->array->implicit ? "(variable)" : "(array)");
    if (a->namesakes)
        fprintf(out, "#%d", a->namesakes + 1);
}

static void print_array(FILE *out, const flow_array *a)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    uint64_t size = a->array->bytes;
    int unit = 0;
    for (; size >= 10000; unit++)
        size = (size + 500) / 1000;
    print_array_name(out, a);
    fprintf(out, ", %" PRIu64 " %s", size, units[unit]);
}

/* Tasks */

static void print_uses(FILE *out, const flow *f, const step *s, const char *verb, bool writes)
{
    const size_t *first = &f->first_uses[s - f->plan->steps];
    int count = 0;
    for (size_t i = first[0]; i < first[1]; i++) {
        if (range_is_empty(writes ? f->uses[i].written : f->uses[i].read) || count++ >= MAX_ARRAYS_LISTED)
            continue;
        fprintf(out, count == 1 ? "\\n%s " : ", ", verb);
        print_array_name(out, &f->arrays[f->uses[i].array]);
    }
    if (count > MAX_ARRAYS_LISTED)
        fprintf(out, " and %d more", count - MAX_ARRAYS_LISTED);
}

static int colour_of(const lane *l)
{
    return l->index % COLOURS + 1;
}

/* Ends the label, and gives the colour: for a split, a stripe for each device. */
static void print_place(FILE *out, const step *s, const step_context *context)
{
    if (s->shared) {
        for (int i = 0; i < s->share_count; i++) {
            fputs(i ? ", " : "\\nsplit: ", out);
            print_name(out, s->shares[i].lane->device->id);
            fprintf(out, " %.0f%%", 100 * s->split->balance.fractions[i]);
        }
        fputs("\", style=striped, fillcolor=\"", out);
        for (int i = 0; i < s->share_count; i++)
            fprintf(out, "%s%d", i ? ":" : "", colour_of(s->shares[i].lane));
        fputc('"', out);
        return;
    }
    const tornado_device *device = s->lane ? s->lane->device : s->device;
    fputs(s->called ? "\\na plain call on " : "\\non ", out);
    print_name(out, device ? device->id : "the default device");
    if (s->binding && (batch_takes(s, context) || (s->fused ?: s)->chunk_length))
        fputs(batch_takes(s, context) ? ", in batches" : ", in chunks", out);
    if (s->lane)
        fprintf(out, "\", fillcolor=%d", colour_of(s->lane));
    else
        fputs("\", fillcolor=\"/x11/white\"", out);
}

static void print_task(FILE *out, const flow *f, const step *s)
{
    fprintf(out, "    t%td [label=\"", s - f->plan->steps);
    print_name(out, s->node->name);
    fputs(!s->foreign ? ": " : s->foreign->callee->file ? ": prebuilt " : ": library ", out);
    print_name(out, node_function_name(s->node));
    print_uses(out, f, s, s->binding ? "reads" : "takes", false);
    if (s->binding)
        print_uses(out, f, s, "writes", true);
    print_place(out, s, &f->plan->context);
    fputs("]\n", out);
}

static void print_graph(FILE *out, const flow *f, const plan_graph *graph)
{
    fprintf(out, "  subgraph cluster_g%td {\n    style=rounded; label=\"graph ", graph - f->plan->graphs);
    print_name(out, graph->name);
    fputs(selection_has(f->plan->selected, graph) ? "\"\n" : " (not selected)\"\n", out);
    for (const step *s = graph->steps; s < graph->steps_end; s++) {
        if (step_leads(s))
            fprintf(out, "    subgraph cluster_f%td { style=dashed; label=\"fused\"\n", s - f->plan->steps);
        print_task(out, f, s);
        if (s->fused && s == s->fused->members + s->fused->member_count - 1)
            fputs("    }\n", out);
    }
    fputs("  }\n", out);
}

/* Edges */

static const char *mode_of(const flow_array *a, bool to_host)
{
    const plan_transfer *t = to_host ? a->to_host : a->to_device;
    if (t && t->consumed)
        return "consumed";
    if (t && t->mode == TORNADO_UNDER_DEMAND && to_host)
        return "on demand";
    if (t && t->mode == TORNADO_FIRST_EXECUTION && !to_host)
        return "first execution";
    return t && t->mode != TORNADO_UNDER_DEMAND ? "every execution" : "as needed";
}

/* Each transfer has a node of its own for the host, which keeps the edges short. */
static void print_transfer(FILE *out, const flow *f, const flow_edge *edge)
{
    bool to_host = edge->kind == FLOW_TO_HOST;
    ptrdiff_t number = edge - f->edges, user = (to_host ? edge->from : edge->to) - f->plan->steps;
    fprintf(out, "  h%td [shape=ellipse, fillcolor=\"/x11/gray95\", label=\"", number);
    print_array(out, &f->arrays[edge->array]);
    fprintf(out, "\\n%s host: %s\"]\n", to_host ? "to" : "from", mode_of(&f->arrays[edge->array], to_host));
    if (to_host)
        fprintf(out, "  t%td -> h%td [color=gray40]\n", user, number);
    else
        fprintf(out, "  h%td -> t%td [color=gray40]\n", number, user);
}

static void print_dependence(FILE *out, const flow *f, const flow_edge *edge)
{
    const flow_array *a = &f->arrays[edge->array];
    const char *style = edge->kind == FLOW_MOVE ? "bold" : edge->kind == FLOW_ORDER ? "dashed" : "solid";
    bool is_known = edge->from->binding && edge->to->binding;
    fprintf(out, "  t%td -> t%td [style=%s, label=\" ", edge->from - f->plan->steps,
            edge->to - f->plan->steps, is_known ? style : "dotted");
    print_array(out, a);
    if (a->is_scratch)
        fputs("\\n scratch", out);
    if (edge->kind == FLOW_MOVE && is_known)
        fputs("\\n changes device", out);
    fputs("\"]\n", out);
}

static void print_picture(FILE *out, void *traced)
{
    const flow *f = traced;
    fputs("digraph plan {\n"
          "  graph [fontname=Helvetica, fontsize=11, labeljust=l, ranksep=0.3]\n"
          "  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, colorscheme=set312]\n"
          "  edge [fontname=Helvetica, fontsize=10]\n",
          out);
    for (size_t i = 0; i < f->plan->graph_count; i++)
        print_graph(out, f, &f->plan->graphs[i]);
    for (size_t i = 0; i < f->edge_count; i++)
        if (f->edges[i].from && f->edges[i].to)
            print_dependence(out, f, &f->edges[i]);
        else
            print_transfer(out, f, &f->edges[i]);
    fputs("}\n", out);
}

static tornado_status draw(const tornado_plan *plan, const char *path,
                           tornado_status (*write_to)(const char *path, const char *text))
{
    flow f = {0};
    char *text = NULL;
    tornado_status status = flow_trace(&f, plan) ?: print_to_text(print_picture, &f, &text) ?: write_to(path, text);
    free(text);
    flow_destroy(&f);
    return status;
}

tornado_status picture_report(tornado_plan *plan)
{
    bool is_new = false;
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        is_new |= !graph->is_drawn;
        graph->is_drawn = true;
    }
    return is_new ? draw(plan, plan->reporter.picture_path, dump_file_append) : TORNADO_OK;
}

tornado_status tornado_plan_write_graphviz(tornado_plan *plan, const char *path)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    if (!path)
        return fail(TORNADO_ERROR_ARGUMENT, "%s: the path is NULL", __func__);
    TRY(plan_raise_error(plan));
    /* A task that can't be bound is still worth seeing, and its execution will tell why. */
    if (plan_warm_up(plan, 0, 0) == TORNADO_ERROR_OUT_OF_MEMORY)
        return TORNADO_ERROR_OUT_OF_MEMORY;
    return draw(plan, path, picture_file_write);
}
