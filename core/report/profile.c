/* Sums a journal by graph and by task, and gives the sums TornadoVM's keys. As there, all values are strings.
 */
#include <inttypes.h>
#include <stdio.h>

#include "core/base/error.h"
#include "core/plans/plan.h"
#include "core/report/files.h"
#include "core/report/print.h"
#include "support/json.h"

#define KIND(name) (1U << ACTIVITY_##name)
#define FIELD(name) offsetof(activity, name)

typedef struct figure {
    const char *graph_key, *task_key, *request_key; /* NULL where it isn't reported */
    size_t field;                                   /* is summed over the activities of these kinds */
    unsigned kinds;
    tornado_metric metric; /* that gets the sum; 0 if there is none, or it needs no profiler */
} figure;

static const figure figures[] = {
    {"TOTAL_TASK_GRAPH_TIME", NULL, NULL, FIELD(ns), KIND(GRAPH), 0},
    {"TOTAL_KERNEL_TIME", "TASK_KERNEL_TIME", NULL, FIELD(ns), KIND(LAUNCH), TORNADO_KERNEL_NS},
    {"COPY_IN_TIME", NULL, NULL, FIELD(ns), KIND(COPY_IN), TORNADO_COPY_IN_NS},
    {"COPY_OUT_TIME", NULL, "COPY_OUT_TIME_SYNC", FIELD(ns), KIND(COPY_OUT), TORNADO_COPY_OUT_NS},
    {"TOTAL_GRAAL_COMPILE_TIME", "TASK_COMPILE_GRAAL_TIME", NULL, FIELD(ns), KIND(COMPILE), 0},
    {"TOTAL_CODE_GENERATION_TIME", "TASK_CODE_GENERATION_TIME", NULL, FIELD(ns), KIND(GENERATE), 0},
    {"TOTAL_DRIVER_COMPILE_TIME", "TASK_COMPILE_DRIVER_TIME", NULL, FIELD(ns), KIND(DRIVER_COMPILE), 0},
    {"TOTAL_BYTE_CODE_GENERATION", NULL, NULL, FIELD(ns), KIND(BIND), 0},
    {"TOTAL_DISPATCH_KERNEL_TIME", NULL, NULL, FIELD(dispatch_ns), KIND(LAUNCH), TORNADO_KERNEL_DISPATCH_NS},
    {"TOTAL_DISPATCH_DATA_TRANSFERS_TIME", NULL, NULL, FIELD(dispatch_ns), KIND(COPY_IN) | KIND(COPY_OUT),
     TORNADO_COPY_DISPATCH_NS},
    {"TOTAL_COPY_IN_SIZE_BYTES", NULL, NULL, FIELD(bytes), KIND(COPY_IN), 0},
    {"TOTAL_COPY_OUT_SIZE_BYTES", NULL, "COPY_OUT_SIZE_BYTES_SYNC", FIELD(bytes), KIND(COPY_OUT), 0},
    {"ALLOCATION_BYTES", NULL, NULL, FIELD(bytes), KIND(ALLOCATE), 0},
};

enum {
    FIGURE_COUNT = sizeof figures / sizeof *figures
};

typedef struct sums {
    uint64_t of[FIGURE_COUNT];
    bool has_transfers;
} sums;

typedef struct profile {
    tornado_result *result;
    sums *graphs, *steps;     /* in the plan's order */
    json_t *power[MAX_LANES]; /* read once for each lane, as that can take milliseconds */
} profile;

/* The tasks of a fused step get equal shares. */
static void add_to_step(profile *p, const step *s, int which, uint64_t amount)
{
    uint64_t count = s->members ? s->member_count : 1;
    sums *first = &p->steps[(s->members ?: s) - p->result->plan->steps];
    for (uint64_t i = 0; i < count; i++)
        first[i].of[which] += (amount + i) / count;
}

static void add_up(profile *p)
{
    const tornado_plan *plan = p->result->plan;
    const journal *j = &plan->reporter.journal;
    for (const activity *a = j->activities; a < j->activities + j->count; a++) {
        p->graphs[a->subject.graph].has_transfers |= a->kind == ACTIVITY_COPY_OUT;
        for (int i = 0; i < FIGURE_COUNT; i++) {
            if (!(figures[i].kinds & 1U << a->kind))
                continue;
            uint64_t amount = *(const uint64_t *)((const char *)a + figures[i].field);
            p->graphs[a->subject.graph].of[i] += amount;
            if (a->subject.step)
                add_to_step(p, step_whole(a->subject.step), i, amount);
            if (figures[i].metric)
                p->result->metrics[figures[i].metric] += amount;
        }
    }
}

static json_t *number(uint64_t value)
{
    return json_sprintf("%" PRIu64, value);
}

/* Takes `value`. Gives `object`, or frees it and gives NULL; so a failed allocation shows at the end. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    json_t *name = json_text(key);
    bool failed = json_object_set_new(object, json_string_value(name), value) != 0;
    json_decref(name);
    if (failed)
        json_decref(object);
    return failed ? NULL : object;
}

static json_t *power_of(const tornado_device *device)
{
    const tornado_pl_power *power =
        device->plugin.extension ? device->plugin.extension(TORNADO_PL_POWER) : NULL;
    uint32_t milliwatts;
    if (power && power->read(device->handle, &milliwatts, plugin_error()) == TORNADO_PL_OK)
        return number(milliwatts);
    return json_string("n/a");
}

static json_t *task_report(profile *p, const step *s)
{
    const tornado_device *device = s->lane->device;
    json_t **power = &p->power[s->lane->index];
    if (!*power)
        *power = power_of(device);
    json_t *report = json_pack("{ss so ss so sO}", "BACKEND", label_of(device).text, "METHOD",
                               json_text(node_function_name(s->node)), "DEVICE_ID", device->id, "DEVICE",
                               json_text(device->info.name), "POWER_USAGE_mW", *power);
    if (s->fused)
        report = with(report, "FUSED_TASKS", json_text(s->fused->node->name));
    const sums *own = &p->steps[s - p->result->plan->steps];
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (figures[i].task_key)
            report = with(report, figures[i].task_key, number(own->of[i]));
    return report;
}

static json_t *graph_report(profile *p, size_t index, occasion why)
{
    const plan_graph *graph = &p->result->plan->graphs[index];
    json_t *report = json_object();
    for (int i = 0; i < FIGURE_COUNT; i++) {
        const char *key = why == FOR_EXECUTION ? figures[i].graph_key : figures[i].request_key;
        if (key)
            report = with(report, key, number(p->graphs[index].of[i]));
    }
    /* A failed execution may not have reached a task. */
    for (const step *s = graph->steps; why == FOR_EXECUTION && s < graph->steps_end; s++)
        if (s->lane)
            report = with(report, s->node->name, task_report(p, s));
    return with(json_object(), graph->name, report);
}

static tornado_status print_report(const json_t *report)
{
    char *text = json_dumps(report, JSON_INDENT(4));
    if (!text)
        return fail_out_of_memory();
    print_text("%s\n", text);
    free(text);
    return TORNADO_OK;
}

static tornado_status publish(tornado_result *result, const json_t *report)
{
    const reporter *r = &result->plan->reporter;
    size_t bytes = json_dumpb(report, NULL, 0, 0), used = result->log_bytes;
    char *log = bytes ? realloc(result->log, used + bytes + sizeof "\n") : NULL;
    if (!log)
        return fail_out_of_memory();
    result->log = log;
    if (json_dumpb(report, log + used, bytes, 0) != bytes) {
        log[used] = '\0';
        return fail_out_of_memory();
    }
    memcpy(log + used + bytes, "\n", sizeof "\n");
    result->log_bytes += bytes + 1;
    if (r->mode == TORNADO_PROFILER_CONSOLE)
        TRY(print_report(report));
    return r->dump_path ? dump_file_append(r->dump_path, log + used) : TORNADO_OK;
}

tornado_status profile_report(tornado_result *result, occasion why)
{
    const tornado_plan *plan = result->plan;
    profile p = {.result = result, .graphs = calloc(plan->graph_count + plan->step_count, sizeof(sums))};
    if (!p.graphs)
        return fail_out_of_memory();
    p.steps = p.graphs + plan->graph_count;
    add_up(&p);

    tornado_status status = TORNADO_OK;
    for (size_t i = 0; i < plan->graph_count; i++) {
        if (why == FOR_EXECUTION ? !selection_has(result->graphs, &plan->graphs[i])
                                 : !p.graphs[i].has_transfers)
            continue;
        json_t *report = graph_report(&p, i, why);
        tornado_status published = report ? publish(result, report) : fail_out_of_memory();
        status = published != TORNADO_OK ? published : status;
        json_decref(report);
    }
    for (int i = 0; i < MAX_LANES; i++)
        json_decref(p.power[i]);
    free(p.graphs);
    return status;
}

const char *tornado_result_profile_log(const tornado_result *result)
{
    ENTER_OR_RETURN(NULL, result_enter(result, TO_READ, __func__));
    return result->log ?: "";
}

tornado_status tornado_result_dump_profiles(const tornado_result *result)
{
    ENTER(result_enter(result, TO_READ, __func__));
    print_text("%s", result->log ?: "");
    return TORNADO_OK;
}
