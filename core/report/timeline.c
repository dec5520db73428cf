/* Writes a journal in the Trace Event Format, which Perfetto opens. Each queue poses as a thread, to get a
 * row.
 */
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/plans/plan.h"
#include "core/report/files.h"
#include "support/json.h"

enum {
    FIRST_QUEUE_ROW = 1 << 24, /* above the ids of Linux's threads */
    /* Times are written as reals. Slices end this much early, so that rounding can't make neighbours overlap.
     */
    GAP_NS = 3
};

/* Times count from here, which keeps each nanosecond within a double's digits. */
static uint64_t origin_ns;

__attribute__((constructor)) static void set_origin(void)
{
    origin_ns = now_ns();
}

typedef struct tracer {
    tornado_plan *plan;
    FILE *text;
    int process, thread;
    bool has_events, failed;
} tracer;

/* Takes `event`. */
static void put(tracer *t, json_t *event)
{
    if (t->has_events)
        fputs(",\n", t->text);
    t->has_events = true;
    t->failed |= !event || json_dumpf(event, t->text, JSON_COMPACT | JSON_REAL_PRECISION(15)) != 0;
    json_decref(event);
}

static json_int_t row_of(tracer *t, const lane *l)
{
    uint64_t *named = &t->plan->reporter.named_rows[l->workspace->number];
    json_int_t row = FIRST_QUEUE_ROW + (json_int_t)l->serial;
    int which = l->workspace->number - FIRST_SIDE_NUMBER;
    const char *purpose = which == SIDE_IN ? " (uploads)" : which == SIDE_OUT ? " (downloads)" : "";
    if (!(*named & MARK_VALID(l->index)))
        put(t,
            json_pack("{ss ss si sI s{so}}", "name", "thread_name", "ph", "M", "pid", t->process, "tid", row,
                      "args", "name", json_sprintf("%s queue %u%s", l->device->id, l->serial, purpose)));
    *named |= MARK_VALID(l->index);
    return row;
}

static void put_activity(tracer *t, const activity *a)
{
    static const char *const categories[] = {
        [ACTIVITY_COPY_IN] = "copy in",
        [ACTIVITY_COPY_OUT] = "copy out",
        [ACTIVITY_LAUNCH] = "kernel",
        [ACTIVITY_GRAPH] = "graph",
        [ACTIVITY_BIND] = "bind",
        [ACTIVITY_COMPILE] = "compile",
        [ACTIVITY_GENERATE] = "generate code",
        [ACTIVITY_DRIVER_COMPILE] = "driver compile",
    };
    const subject *about = &a->subject;
    const char *graph = t->plan->graphs[about->graph].name, *category = categories[a->kind];
    const char *task_name = about->step ? about->step->node->name : NULL;
    const char *name = a->kind == ACTIVITY_GRAPH ? graph : a->kind == ACTIVITY_LAUNCH ? task_name : category;
    json_t *details = json_pack(
        "{so so* so* so*}", "graph", json_text(graph), "task", task_name ? json_text(task_name) : NULL,
        a->kind == ACTIVITY_LAUNCH ? "kernel" : "array", about->name ? json_text(about->name) : NULL, "bytes",
        a->bytes ? json_integer((json_int_t)a->bytes) : NULL);
    /* Generating code ends with the compilation that contains it. */
    uint64_t gap_ns = a->kind == ACTIVITY_GENERATE ? 2 * GAP_NS : GAP_NS;
    uint64_t ns = a->ns > gap_ns ? a->ns - gap_ns : 0;
    json_int_t row = a->lane ? row_of(t, a->lane) : t->thread;
    put(t, json_pack("{so ss ss sf sf si sI so}", "name", json_text(name), "cat", category, "ph", "X", "ts",
                     (double)(a->start_ns - origin_ns) / 1000, "dur", (double)ns / 1000, "pid", t->process,
                     "tid", row, "args", details));
}

static void put_journal(FILE *out, void *context)
{
    tracer *t = context;
    t->text = out;
    /* Jansson prints reals through printf, and repairs only a decimal point of one byte. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) {
        t->failed = true;
        return;
    }
    locale_t users = uselocale(plain);
    const journal *j = &t->plan->reporter.journal;
    for (size_t i = 0; i < j->count; i++)
        if (j->activities[i].kind < ACTIVITY_ALLOCATE)
            put_activity(t, &j->activities[i]);
    uselocale(users);
    freelocale(plain);
}

tornado_status timeline_report(tornado_plan *plan)
{
    char *events = NULL;
    tracer t = {plan, .process = getpid(), .thread = gettid()};
    tornado_status status = print_to_text(put_journal, &t, &events);
    if (status == TORNADO_OK && t.failed)
        status = fail_out_of_memory();
    if (status == TORNADO_OK && t.has_events)
        status = trace_file_append(plan->reporter.trace_path, events);
    free(events);
    return status;
}
