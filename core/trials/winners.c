#include "core/trials/winners.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include "core/cache/program_store.h"
#include "core/foreign/stand_in.h"

#define KIND "choice"
#define ADD(key, value) disk_key_add(key, &(int64_t){value}, sizeof(int64_t))

enum {
    MAX_RECORDS = 64,
    /* Trials on a busy machine may go wrong, and that mustn't last. */
    LIFE_SECONDS = 7 * 24 * 60 * 60
};

/* An entry is a list of these, the latest first. */
typedef struct record {
    uint64_t bytes, time, winner;
} record;

static void add_device(disk_key *key, const tornado_plan *plan, const tornado_device *device)
{
    disk_key_add_text(key, device->id);
    disk_key_add_text(key, device->public_info.name);
    disk_key_add_text(key, device->public_info.driver_version);
    disk_key_add_text(key, compiler_flags_for(&plan->context, device));
    ADD(key, device->public_info.compute_units);
    ADD(key, device->target.gpu_schedules);
}

static void add_callee(disk_key *key, const callee *c)
{
    disk_key_add_text(key, c->name);
    disk_key_add_text(key, c->backend);
    if (c->file)
        disk_key_add(key, c->file->code.source, c->file->code.source_bytes);
}

static void add_step(disk_key *key, const tornado_plan *plan, const step *s)
{
    const task *t = s->node->task;
    disk_key_add_text(key, node_function_name(s->node));
    if (t && !t->unloaded)
        disk_key_add(key, t->record->bytecode, t->record->bytecode_bytes);
    disk_key_add_text(key, s->has_fixed_device ? s->device->id : NULL);
    disk_key_add(key, s->grid.local, sizeof s->grid.local);
    if (s->node->foreign)
        add_callee(key, &s->node->foreign->callee);
    for (const stand_in *entry = plan->context.stand_ins; entry; entry = entry->next)
        if (entry->node == s->node) {
            disk_key_add_text(key, entry->device->id);
            add_callee(key, &entry->callee);
        }
}

static void add_graph(disk_key *key, const tornado_plan *plan, const plan_graph *graph)
{
    ADD(key, graph->steps_end - graph->steps);
    for (const step *s = graph->steps; s < graph->steps_end; s++)
        add_step(key, plan, s);
    for (const plan_transfer *t = graph->transfers; t < graph->transfers + graph->transfer_count; t++) {
        ADD(key, t->to_host);
        ADD(key, t->mode);
        if (graph->steps < graph->steps_end)
            disk_key_add_text(key, arguments_name_of(&graph->steps->arguments, t->resident->array));
    }
}

disk_key winners_key(const tornado_plan *plan, const contest *c)
{
    const step_context *context = &plan->context;
    const uint64_t options[] = {c->policy,
                                c->trials,
                                plan->is_concurrent,
                                context->strict_math,
                                context->no_guards,
                                context->batch_bytes,
                                context->memory_limit};
    disk_key key = {0};
    disk_key_add_text(&key, TORNADO_VERSION);
    disk_key_add(&key, options, sizeof options);
    for (int i = 0; i < c->count; i++)
        add_device(&key, plan, c->candidates[i].device);
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        add_graph(&key, plan, graph);
    return key;
}

disk_key winners_tuning_key(const tornado_plan *plan, const step *s)
{
    const uint64_t options[] = {JIT_KNOB_COUNT, plan->context.strict_math, plan->context.no_guards};
    disk_key key = {0};
    disk_key_add(&key, options, sizeof options);
    disk_key_add(&key, s->grid.local, sizeof s->grid.local);
    jit_task_identify(s->node->task->jit, &(jit_sink){disk_key_take, &key});
    add_device(&key, plan, s->lane->device);
    program_store_add_compiler(&key, s->lane->device,
                               &(tornado_pl_source){.size = sizeof(tornado_pl_source),
                                                    .format = program_format(s->lane->device),
                                                    .bytes = ""});
    return key;
}

/* Leaves out those that are too old, or that no trial could have given. */
static size_t load(disk_key key, record records[MAX_RECORDS])
{
    size_t bytes = 0, count = 0;
    record *stored = disk_store_get(KIND, key, &bytes);
    for (size_t i = 0; stored && i < bytes / sizeof *stored && count < MAX_RECORDS; i++)
        if ((uint64_t)time(NULL) - stored[i].time < LIFE_SECONDS && stored[i].winner <= INT_MAX)
            records[count++] = stored[i];
    free(stored);
    return count;
}

int winners_find(disk_key key, uint64_t bytes)
{
    record records[MAX_RECORDS];
    size_t count = load(key, records);
    for (size_t i = 0; i < count; i++)
        if (is_like_size(records[i].bytes, bytes))
            return (int)records[i].winner;
    return -1;
}

void winners_save(disk_key key, uint64_t bytes, int winner)
{
    record old[MAX_RECORDS], records[MAX_RECORDS] = {{bytes, time(NULL), winner}};
    size_t old_count = load(key, old), count = winner >= 0;
    for (size_t i = 0; i < old_count && count < MAX_RECORDS; i++)
        if (!is_like_size(old[i].bytes, bytes))
            records[count++] = old[i];
    disk_store_put(KIND, key, records, count * sizeof *records);
}
