#include "compiler/reference/shadow.h"

#include <stdlib.h>
#include <string.h>

/* A tag is a writer's number, above these. */
enum {
    TAG_UNSURE = 1,
    TAG_INEXACT = 2, /* of a float with a bound, or a NaN, whose bits may differ */
    TAG_SHIFT = 2,
    MAX_WRITERS = 1 << (16 - TAG_SHIFT),
    BOUND_BYTES = 4
};

/* The upper halves of doubles, rounded up. */
typedef struct coarse_bound {
    uint32_t slack, mass;
} coarse_bound;

static uint32_t coarsened(double x)
{
    return ((ir_value){.f = x}.u + UINT32_MAX) >> 32;
}

static double widened(uint32_t coarse)
{
    return (ir_value){.u = (uint64_t)coarse << 32}.f;
}

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void *shadow_allocate(shadows *memory, uint64_t count, size_t item_bytes)
{
    void *room = calloc(count + 1, item_bytes);
    if (!room)
        ir_fail(memory->module, IR_OUT_OF_MEMORY, "out of host memory for the sequential run");
    return room;
}

static void release(shadow *s)
{
    free(s->data);
    free(s->has_page);
    free(s->tags);
    free(s->bounds);
    free(s->stamps);
    *s = (shadow){0};
}

void shadows_free(shadows *memory)
{
    IR_EACH (s, memory->all)
        release(s);
}

shadow *shadow_new(shadows *memory)
{
    shadow *s = IR_NEW(memory->module, shadow);
    IR_PUSH(memory->module, &memory->all, s);
    return s;
}

shadow *shadow_of(shadows *memory, const jit_array *array, const char *name)
{
    shadow *s = ir_get(&memory->by_handle, array->handle);
    if (s)
        return s;
    s = shadow_new(memory);
    *s = (shadow){.array = *array, .name = name, .capacity = array->bytes};
    s->data = shadow_allocate(memory, s->capacity, 1);
    s->has_page = shadow_allocate(memory, s->capacity / PAGE_BYTES, sizeof *s->has_page);
    ir_put(memory->module, &memory->by_handle, array->handle, s);
    return s;
}

static uint16_t *tags_of(shadows *memory, shadow *s)
{
    return s->tags ?: (s->tags = shadow_allocate(memory, s->capacity, sizeof *s->tags));
}

void shadow_renew(shadows *memory, shadow *s, uint64_t bytes, const void *content)
{
    if (bytes > s->capacity || !s->data) {
        release(s);
        s->data = shadow_allocate(memory, bytes, 1);
        s->capacity = bytes;
    }
    s->array.bytes = bytes;
    s->is_doubtful = false;
    if (content)
        memcpy(s->data, content, bytes);
    for (uint64_t i = 0; i < bytes && !content; i++)
        tags_of(memory, s)[i] = TAG_UNSURE;
}

int add_writer(shadows *memory, writer w)
{
    if (memory->writers.count == MAX_WRITERS)
        ir_fail(memory->module, IR_UNSUPPORTED, "it has over %d stores", MAX_WRITERS);
    IR_PUSH(memory->module, &memory->writers, w);
    return memory->writers.count - 1;
}

static void read_content(shadows *memory, const shadow *s, jit_range range, void *to, bool *is_lost)
{
    memset(is_lost, false, range.end - range.begin);
    if (s->returned)
        memcpy(to, (const char *)s->returned + range.begin, range.end - range.begin);
    else
        memory->content_failed =
            !memory->content.read(memory->content.context, &s->array, range, to, is_lost);
    if (memory->content_failed)
        ir_fail(memory->module, IR_INVALID, "an array can't be read");
}

static void fetch_page(shadows *memory, shadow *s, uint64_t page)
{
    jit_range range = {page * PAGE_BYTES, lesser((page + 1) * PAGE_BYTES, s->array.bytes)};
    read_content(memory, s, range, s->data + range.begin, memory->is_lost);
    for (uint64_t at = range.begin; at < range.end; at++)
        if (memory->is_lost[at - range.begin])
            tags_of(memory, s)[at] = TAG_UNSURE;
    s->has_page[page] = true;
}

static inline void fetch(shadows *memory, shadow *s, jit_range range)
{
    for (uint64_t page = range.begin / PAGE_BYTES; s->has_page && page * PAGE_BYTES < range.end; page++)
        if (!s->has_page[page])
            fetch_page(memory, s, page);
}

void shadow_expect_writes(shadows *memory, shadow *s, jit_range range)
{
    fetch(memory, s, range);
    s->written.begin = s->written.end ? lesser(s->written.begin, range.begin) : range.begin;
    s->written.end = s->written.end > range.end ? s->written.end : range.end;
}

static void read_bound(const shadows *memory, const shadow *s, uint64_t offset, ir_type type, number *x)
{
    unsigned first = s->tags[offset], any = 0, mixed = 0;
    for (int i = ir_bytes(type) - 1; i >= 0; i--) {
        any |= s->tags[offset + i];
        mixed |= s->tags[offset + i] ^ first;
    }
    if (any & TAG_UNSURE ||
        (any & TAG_INEXACT && (mixed || memory->writers.items[first >> TAG_SHIFT].type != type))) {
        x->slack = INFINITY;
    } else if (any & TAG_INEXACT) {
        x->slack = widened(s->bounds[offset / BOUND_BYTES].slack);
        x->mass = widened(s->bounds[offset / BOUND_BYTES].mass);
    }
}

static inline void read_element(const shadows *memory, const shadow *s, uint64_t offset, ir_type type,
                                number *x)
{
    x->value = ir_value_read(type, s->data + offset);
    x->slack = x->mass = 0;
    if (s->tags)
        read_bound(memory, s, offset, type, x);
}

void shadow_load(shadows *memory, shadow *s, uint64_t offset, ir_type type, number *to)
{
    fetch(memory, s, (jit_range){offset, offset + ir_bytes(type)});
    read_element(memory, s, offset, type, to);
    if (s->is_doubtful)
        to->slack = INFINITY;
}

static void store_bound(shadows *memory, shadow *s, uint64_t offset, ir_type type, const number *x)
{
    if (!s->bounds)
        s->bounds = shadow_allocate(memory, s->capacity / BOUND_BYTES, sizeof *s->bounds);
    coarse_bound *bound = &s->bounds[offset / BOUND_BYTES];
    /* Two halves share one. */
    coarse_bound other = type == IR_F16 ? *bound : (coarse_bound){0};
    *bound = (coarse_bound){coarsened(fmax(x->slack, widened(other.slack))),
                            coarsened(fmax(fmax(x->mass, fabs(x->value.f)), widened(other.mass)))};
}

void shadow_store(shadows *memory, shadow *s, uint64_t offset, int writer_number, const number *value)
{
    ir_type type = memory->writers.items[writer_number].type;
    int bytes = ir_bytes(type);
    shadow_expect_writes(memory, s, (jit_range){offset, offset + bytes});
    ir_value_write(type, value->value, s->data + offset);
    uint16_t tag = writer_number << TAG_SHIFT, *tags = tags_of(memory, s);
    if (isinf(value->slack)) {
        tag |= TAG_UNSURE;
    } else if (value->slack || (ir_is_float(type) && isnan(value->value.f))) {
        tag |= TAG_INEXACT;
        store_bound(memory, s, offset, type, value);
    }
    for (int i = 0; i < bytes; i++)
        tags[offset + i] = tag;
    s->last_writer = writer_number;
}

void shadow_doubt_older(shadows *memory, shadow *s, int first_writer)
{
    uint16_t *tags = tags_of(memory, s);
    for (uint64_t at = 0; at < s->array.bytes; at++)
        if (tags[at] >> TAG_SHIFT < first_writer)
            tags[at] |= TAG_UNSURE;
}

/* The element around a byte that differs, in the type that was stored there, or else elsewhere. */
static difference element_around(const shadows *memory, const shadow *s, uint64_t at)
{
    int own_writer = s->tags ? s->tags[at] >> TAG_SHIFT : 0, any_writer = own_writer ?: s->last_writer;
    difference d = {.writer = any_writer ? &memory->writers.items[any_writer] : NULL,
                    .is_written = own_writer};
    d.type = d.writer ? d.writer->type : IR_U8;
    d.offset = at - ((uintptr_t)s->array.start + at) % ir_bytes(d.type);
    if (d.offset > at || d.offset + ir_bytes(d.type) > s->array.bytes) {
        d.type = IR_U8;
        d.offset = at;
    }
    return d;
}

static bool page_differs(shadows *memory, const shadow *s, jit_range range, difference *found)
{
    /* With the elements that lie across its ends. */
    jit_range read = {range.begin - lesser(range.begin, MAX_ELEMENT_BYTES),
                      lesser(range.end + MAX_ELEMENT_BYTES, s->array.bytes)};
    read_content(memory, s, read, memory->page, memory->is_lost);
    for (uint64_t at = range.begin; at < range.end; at++) {
        if (memory->page[at - read.begin] == s->data[at] || memory->is_lost[at - read.begin] ||
            (!s->is_doubtful && s->tags && s->tags[at] & TAG_UNSURE))
            continue;
        *found = element_around(memory, s, at);
        number own;
        read_element(memory, s, found->offset, found->type, &own);
        found->own = own.value;
        found->other = ir_value_read(found->type, &memory->page[found->offset - read.begin]);
        if (s->is_doubtful || !number_admits(found->type, own, found->other))
            return true;
    }
    return false;
}

bool shadow_differs(shadows *memory, shadow *s, difference *found)
{
    for (jit_range page = {.end = s->written.begin}; page.end < s->written.end;) {
        page = (jit_range){page.end, lesser((page.end / PAGE_BYTES + 1) * PAGE_BYTES, s->written.end)};
        if ((!s->has_page || s->has_page[page.begin / PAGE_BYTES]) && page_differs(memory, s, page, found))
            return true;
    }
    return false;
}
