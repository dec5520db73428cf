#include "core/parts/chunks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/base/error.h"
#include "core/steps/footprint.h"

enum {
    /* Sizes in a device's efficient copies. */
    CHUNK_COPIES = 8,
    /* Chunks cost a second analysis, and a second compilation if the task has run whole on smaller arrays.
     * From this size on, pinning makes up for that at once. A longer kernel needs more. */
    LEAST_GAIN_COPIES = 96,
    SOURCE_BYTES_PER_COPY = 512,

    /* While the bus moves a byte, the device moves about so many, and each of its units does so many
     * operations. */
    DEVICE_BYTES = 32,
    UNIT_OPERATIONS = 8,
    /* Chunks leave the device idle as each ends, so the gain must be at least this share of the time. */
    LEAST_GAIN_SHARE = 8,

    FEWEST_CHUNKS = 3,
    MOST_CHUNKS = 32,
    MOST_LAUNCHES = 8,
    ITEMS_PER_UNIT = 256 /* that keep a device busy */
};

static tornado_status bind_chunk(step *s, chunk *c, int64_t begin)
{
    int64_t start = begin > c->sweep.loop.begin ? begin : c->sweep.loop.begin;
    bool is_last = jit_part_length((jit_part){start, c->sweep.loop.end}) <= s->chunk_length;
    c->part = (jit_part){begin, is_last ? c->sweep.all.end : start + (int64_t)s->chunk_length};
    if (!jit_part_length(c->part))
        return TORNADO_OK;
    jit_error error;
    return jit_check(jit_call_bind_part(s->parts, c->part, &error), &error, TORNADO_OK);
}

static tornado_status find_loop(step *s, chunk *c)
{
    jit_error error;
    return jit_check(jit_call_split(s->call, JIT_CUT_LONG_PARTS, &s->parts, &c->sweep, &error), &error,
                     TORNADO_OK);
}

tornado_status chunk_first(step *s, chunk *c)
{
    TRY(find_loop(s, c));
    return bind_chunk(s, c, c->sweep.all.begin);
}

tornado_status chunk_next(step *s, chunk *c)
{
    return bind_chunk(s, c, c->part.end);
}

/* What a call would launch. */
typedef struct survey {
    int launches;
    uint64_t most_items;
    bool is_simple; /* there are few launches, and the host waits for none */
} survey;

static bool count_launch(void *context, const jit_launch *launch)
{
    survey *found = context;
    uint64_t items = 1;
    for (int axis = 0; axis < 3; axis++)
        items *= launch->groups[axis] * launch->local_size[axis];
    found->most_items = items > found->most_items ? items : found->most_items;
    return ++found->launches <= MOST_LAUNCHES;
}

static bool stop_at_read(void *context UNUSED, void *to UNUSED, int slot UNUSED, uint64_t offset UNUSED,
                         uint64_t bytes UNUSED)
{
    return false;
}

static bool stop_at_write(void *context UNUSED, int slot UNUSED, uint64_t offset UNUSED,
                          const void *from UNUSED, uint64_t bytes UNUSED)
{
    return false;
}

static bool stop_at_copy(void *context UNUSED, int to UNUSED, uint64_t to_offset UNUSED, int from UNUSED,
                         uint64_t from_offset UNUSED, uint64_t bytes UNUSED)
{
    return false;
}

static survey survey_of(step *s, jit_call *call)
{
    script_forget(&s->script);
    survey found = {0};
    jit_queue queue = {.context = &found,
                       .launch = count_launch,
                       .read = stop_at_read,
                       .write = stop_at_write,
                       .copy = stop_at_copy};
    found.is_simple = jit_call_run(call, &queue, &(jit_error){0}) == JIT_OK;
    return found;
}

typedef struct planner {
    step *step;
    const jit_binding *whole;
    traffic traffic;
    uint64_t wanted_items; /* in each chunk's largest launch */
    chunk chunk;
    uint64_t count;
    const char *obstacle; /* or NULL */
} planner;

/* Times are in bytes that the bus would move. */
static double kernel_time(const planner *p)
{
    double of_memory = (double)footprint_bytes(p->whole) / DEVICE_BYTES;
    uint32_t units = p->step->lane->device->info.compute_units ?: 1;
    return fmax(of_memory, jit_call_work(p->step->call) / UNIT_OPERATIONS / units);
}

/* Only the longest of the three still takes time. Nothing leaves before the guards have been checked. */
static double gain_of(const planner *p, traffic t)
{
    double up = (double)t.up, down = p->whole->has_guards ? 0 : (double)t.down, kernel = kernel_time(p);
    return up + down + kernel - fmax(fmax(up, down), kernel);
}

static bool may_pay(const planner *p)
{
    double copies = fmax(LEAST_GAIN_COPIES, (double)p->whole->code->source_bytes / SOURCE_BYTES_PER_COPY);
    double gain = gain_of(p, p->traffic);
    return gain >= copies * (double)p->step->lane->device->info.efficient_copy_bytes &&
           gain * LEAST_GAIN_SHARE >= (double)(p->traffic.up + p->traffic.down) + kernel_time(p);
}

/* The first chunk's uploads overlap nothing, and nor do the last one's downloads. */
static bool leaves_much_to_overlap(const planner *p, const jit_binding *part)
{
    traffic all = p->traffic, own = traffic_of_part(p->step, part);
    traffic rest = {all.up > own.up ? all.up - own.up : 0, all.down > own.down ? all.down - own.down : 0};
    return gain_of(p, rest) >= gain_of(p, all) / 2;
}

/* Of a fused task and its parts, one may do without scratch that the other needs. */
static bool needs_more_arrays(const jit_binding *part, const jit_binding *whole)
{
    for (int i = 0; i < part->slot_count; i++)
        if (part->slots[i].array.handle && footprint_slot_of(whole, part->slots[i].array.handle) < 0)
            return true;
    return false;
}

/* Chunks share their scratch and one check of the guards, so they must have the same code. */
static tornado_status check_chunks(planner *p)
{
    step *s = p->step;
    TRY(chunk_first(s, &p->chunk));
    const jit_binding *part = jit_call_binding(s->parts);
    const jit_code *code = part->code;
    survey first = survey_of(s, s->parts);
    p->obstacle = NULL;
    if (!p->chunk.sweep.is_last || !first.is_simple || part->has_guards > p->whole->has_guards ||
        part->sequential_loops > p->whole->sequential_loops || needs_more_arrays(part, p->whole) ||
        needs_more_arrays(p->whole, part))
        p->obstacle = "a part of the loop would run less well than all of it";
    else if (first.most_items < p->wanted_items)
        p->obstacle = "a chunk wouldn't fill the device";
    else if (!leaves_much_to_overlap(p, part))
        p->obstacle = "a chunk would reach across most of the arrays";
    for (p->count = 0; !p->obstacle && jit_part_length(p->chunk.part); p->count++) {
        if (part->code != code)
            p->obstacle = "the chunks would need different kernels";
        TRY(chunk_next(s, &p->chunk));
    }
    return TORNADO_OK;
}

/* Lengths are powers of two, which tiles and wide accesses divide. The shortest that works is taken. */
static tornado_status choose_length(planner *p)
{
    step *s = p->step;
    const tornado_pl_device_info *info = &s->lane->device->info;
    survey whole = survey_of(s, s->call);
    p->obstacle = "it has many launches, or the host steers between them";
    if (!whole.is_simple)
        return TORNADO_OK;
    uint64_t enough = info->kind == TORNADO_PL_GPU ? (uint64_t)info->compute_units * ITEMS_PER_UNIT : 1;
    p->wanted_items = least(whole.most_items, enough);

    TRY(find_loop(s, &p->chunk));
    uint64_t iterations = jit_part_length(p->chunk.sweep.loop);
    uint64_t most = (p->traffic.up + p->traffic.down) / (CHUNK_COPIES * info->efficient_copy_bytes);
    most = least(most, MOST_CHUNKS);
    p->obstacle = "its loop is too short";
    for (s->chunk_length = 1; p->obstacle && s->chunk_length * (FEWEST_CHUNKS - 1) < iterations;) {
        if (s->chunk_length * most >= iterations)
            TRY(check_chunks(p));
        s->chunk_length *= p->obstacle ? 2 : 1;
    }
    return TORNADO_OK;
}

static void explain(const planner *p)
{
    const step *s = p->step;
    if (p->obstacle)
        fprintf(stderr, "tornado: %s runs in one piece between its copies: %s\n", s->node->name, p->obstacle);
    else
        fprintf(stderr,
                "tornado: %s: %s overlaps its copies, in %" PRIu64 " chunks of %" PRIu64 " iterations\n",
                jit_call_loop_place(s->parts), s->node->name, p->count, s->chunk_length);
}

bool chunks_are_possible(const step *s, const jit_binding *whole)
{
    return lane_can_overlap(s->lane) && !s->batched && !s->shared && !s->foreign && !s->has_no_chunks &&
           footprint_bytes(whole) >= LEAST_GAIN_COPIES * s->lane->device->info.efficient_copy_bytes;
}

tornado_status chunks_prepare(step *s, traffic t, step_context *context)
{
    planner p = {.step = s, .whole = s->binding, .traffic = t};
    if (!chunks_are_possible(s, s->binding) || !may_pay(&p))
        return TORNADO_OK;
    uint64_t start_ns = now_ns();
    TRY(journal_turn_to(s->lane->workspace, s->graph, s, NULL));
    tornado_status status = choose_length(&p);
    s->has_no_chunks = status == TORNADO_ERROR_UNSUPPORTED;
    if (s->has_no_chunks)
        p.obstacle = tornado_error();
    if (status != TORNADO_OK || p.obstacle)
        s->chunk_length = 0;
    if (!s->has_no_chunks)
        TRY(status);
    if (context->explain && s->explained_chunks != s->chunk_length + 1)
        explain(&p);
    s->explained_chunks = s->chunk_length + 1;
    if (!s->chunk_length)
        return TORNADO_OK;
    status = chunk_first(s, &p.chunk) ?: step_equip(s, jit_call_binding(s->parts), context, start_ns);
    if (status != TORNADO_OK)
        s->chunk_length = 0;
    return status;
}
