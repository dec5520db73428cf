#include "compiler/driver/rows.h"

#include <string.h>

#include "compiler/driver/call.h"

enum {
    POINTER_BYTES = 8,
    ROW_ALIGNMENT = 16
};

/* Made-up addresses for the directory and the entries, beyond those of gathered arrays. */
static const int64_t directory_address = GATHERED_ADDRESS + GATHERED_SPACING * MAX_GATHERED_ARRAYS * 2;

static const input *add_fact(normal_task *task, const char *name, int table, int fact)
{
    ir_module *module = task->function->module;
    IR_PUSH(module, &task->inputs,
            (input){.name = name,
                    .source = INPUT_ROW_FACT,
                    .index = table,
                    .offset = fact,
                    .value = ir_var(module, IR_I64, name)});
    return &task->inputs.items[task->inputs.count - 1];
}

void add_row_inputs(normal_task *task)
{
    ir_module *module = task->function->module;
    row_tables *tables = &task->tables;
    for (int i = 0, count = task->inputs.count; i < count; i++) {
        if (task->inputs.items[i].source != INPUT_ROWS)
            continue;
        /* Its entries come just before it. */
        row_table table = {.entries = task->inputs.items[i - 1].array,
                           .rows = task->inputs.items[i].array,
                           .stride = task->inputs.items[i].stride};
        table.layout = add_fact(task, "layout", i, FACT_LAYOUT)->value;
        table.pitch = add_fact(task, "pitch", i, FACT_PITCH)->value;
        table.arrays = add_fact(task, "arrays", i, FACT_ARRAYS)->value;
        table.before = add_fact(task, "row_before", i, FACT_BEFORE)->value;
        table.after = add_fact(task, "row_after", i, FACT_AFTER)->value;
        IR_PUSH(module, &tables->all, table);
    }
    if (!tables->all.count)
        return;
    input directory = {.name = "directory", .source = INPUT_ROW_FACT, .index = -1};
    directory.value = ir_var(module, IR_I64, directory.name);
    directory.before = ir_var(module, IR_I64, "directory_before");
    directory.after = ir_var(module, IR_I64, "directory_bytes");
    tables->directory = directory.array = ir_array_new(module, IR_GLOBAL, directory.name, 0, POINTER_BYTES);
    IR_PUSH(module, &task->inputs, directory);
}

/* A known array that is copied into the scratch. */
typedef struct part {
    jit_array array;
    int64_t number, position;
} part;

typedef struct row {
    const char *pointer;
    jit_array array;
} row;

typedef struct table {
    int input; /* the INPUT_ROWS */
    IR_VECTOR(row) rows;
    bool is_gathered;
} table;

typedef enum home {
    AT_HOME,
    IN_SCRATCH,
    IN_DIRECTORY
} home;

typedef struct placement {
    home home;
    int64_t origin;
} placement;

struct gathering {
    ir_module *module; /* holds it */
    IR_VECTOR(table) tables;
    ir_map parts; /* by their arrays' handles */
    int64_t scratch_bytes;
    IR_VECTOR(int64_t) directory; /* a directory_entry for each part, then each table's entries */
    placement *placements;        /* for each input */
    jit_slot *slots;
    int first_slot; /* the scratch's; then the directory's, and the parts' */
};

void gathering_free(gathering *g)
{
    if (g)
        ir_module_free(g->module);
}

typedef struct gatherer {
    jit_call *call;
    const jit_memory *memory;
    ir_module *module;
    gathering *gathering;
    bool callback_failed;
} gatherer;

static ir_value *values_of(const jit_call *call, int input_number)
{
    return &call->inputs[input_number * VALUES_PER_INPUT];
}

/* A table ends with its array, or where something other than pointers follows it there. */
static table read_table(gatherer *g, int number)
{
    const input *in = &g->call->task->inputs.items[number];
    const ir_value *holder = values_of(g->call, in->index);
    table t = {.input = number};
    int64_t bytes = holder[INPUT_AFTER].i;
    char *content = ir_alloc(g->module, bytes);
    g->callback_failed |= bytes && !g->memory->peek(g->memory->context, &g->call->arrays[in->index],
                                                    holder[INPUT_BEFORE].u, bytes, content);
    for (int64_t at = in->offset; at + POINTER_BYTES <= bytes && !g->callback_failed; at += in->stride) {
        row r = {0};
        memcpy(&r.pointer, content + at, sizeof r.pointer);
        if (!r.pointer || g->memory->find(g->memory->context, r.pointer, 0, &r.array))
            IR_PUSH(g->module, &t.rows, r);
        else if (t.rows.count)
            break;
        else
            ir_fail(g->module, IR_BAD_ARGUMENT, "the first row of '%s' points " NO_KNOWN_ARRAY,
                    g->call->task->inputs.items[in->index].name);
    }
    return t;
}

static int64_t pitch_of(const table *t)
{
    return t->rows.count > 1
               ? (int64_t)((uintptr_t)t->rows.items[1].pointer - (uintptr_t)t->rows.items[0].pointer)
               : 0;
}

static bool is_evenly_spaced(const table *t)
{
    const row *rows = t->rows.items;
    for (int i = 0; i < t->rows.count; i++)
        if (!rows[i].pointer || rows[i].array.handle != rows[0].array.handle ||
            rows[i].pointer - rows[0].pointer != i * pitch_of(t))
            return false;
    return true;
}

static int64_t skew_of(const jit_array *array)
{
    return (int64_t)((uintptr_t)array->start % ROW_ALIGNMENT);
}

static void add_part(gathering *g, const jit_array *array)
{
    if (!array->handle || ir_get(&g->parts, array->handle))
        return;
    if (g->parts.entries.count == MAX_GATHERED_ARRAYS || array->bytes >= (uint64_t)GATHERED_SPACING / 4)
        ir_fail(g->module, IR_UNSUPPORTED, "tables of rows may reach at most %d arrays, each under %d GiB",
                MAX_GATHERED_ARRAYS, (int)(GATHERED_SPACING / 4 >> 30));
    part *p = IR_NEW(g->module, part);
    *p = (part){*array, g->parts.entries.count, g->scratch_bytes + skew_of(array)};
    ir_put(g->module, &g->parts, array->handle, p);
    g->scratch_bytes = (p->position + (int64_t)array->bytes + ROW_ALIGNMENT - 1) & -ROW_ALIGNMENT;
    directory_entry entry = {p->position - skew_of(array), skew_of(array),
                             skew_of(array) + (int64_t)array->bytes};
    IR_PUSH(g->module, &g->directory, entry.base);
    IR_PUSH(g->module, &g->directory, entry.begin);
    IR_PUSH(g->module, &g->directory, entry.end);
}

static int64_t address_of(const gathering *g, const row *r)
{
    const part *p = ir_get(&g->parts, r->array.handle);
    if (!p)
        return (int64_t)(uintptr_t)r->pointer;
    return GATHERED_ADDRESS + p->number * GATHERED_SPACING + skew_of(&r->array) +
           (r->pointer - r->array.start);
}

static int64_t position_of(const gathering *g, const row *r)
{
    const part *p = ir_get(&g->parts, r->array.handle);
    return p ? p->position + (r->pointer - r->array.start) : 0;
}

static row_layout layout_of(const gathering *g, const table *t)
{
    if (!t->is_gathered)
        return ROWS_IN_PLACE;
    const row *rows = t->rows.items;
    row_layout layout = ROWS_ALIKE;
    for (int i = 0; i < t->rows.count; i++) {
        if (!rows[i].pointer || address_of(g, &rows[i]) != address_of(g, rows) + i * GATHERED_SPACING)
            return ROWS_SCATTERED;
        if (rows[i].array.bytes != rows[0].array.bytes || skew_of(&rows[i].array) != skew_of(&rows[0].array))
            layout = ROWS_APART;
    }
    return layout;
}

static void set_pointer(const jit_call *call, int number, int64_t address, int64_t before, int64_t after)
{
    ir_value *values = values_of(call, number);
    values[INPUT_VALUE].i = address;
    values[INPUT_BEFORE].i = before;
    values[INPUT_AFTER].i = after;
}

static void describe_table(gathering *g, const jit_call *call, const table *t)
{
    const input *in = &call->task->inputs.items[t->input];
    row first = t->rows.count ? t->rows.items[0] : (row){0};
    row_layout layout = layout_of(g, t);
    int64_t address = address_of(g, &first), before = first.pointer - first.array.start;
    int64_t facts[FACT_COUNT] = {layout, pitch_of(t), 0, before, (int64_t)first.array.bytes - before};
    call->arrays[t->input] = t->is_gathered ? (jit_array){0} : first.array;
    set_pointer(call, t->input, (int64_t)(uintptr_t)first.pointer, before, facts[FACT_AFTER]);
    if (t->is_gathered) {
        int64_t origin = layout == ROWS_SCATTERED ? 0 : position_of(g, &first);
        int64_t lowest = MAX_GATHERED_ARRAYS, highest = 0;
        IR_EACH (r, t->rows) {
            const part *p = ir_get(&g->parts, r.array.handle);
            lowest = p && p->number < lowest ? p->number : lowest;
            highest = p && p->number > highest ? p->number : highest;
        }
        address = layout == ROWS_SCATTERED ? GATHERED_ADDRESS + lowest * GATHERED_SPACING : address;
        facts[FACT_ARRAYS] = highest < lowest ? 1 : highest - lowest + 1;
        facts[FACT_PITCH] =
            layout == ROWS_ALIKE ? position_of(g, &t->rows.items[t->rows.count > 1]) - origin : 0;
        set_pointer(call, t->input, address, origin, g->scratch_bytes - origin);
        g->placements[t->input] = (placement){IN_SCRATCH, origin};
    }
    for (int i = 0; i < call->task->inputs.count; i++)
        if (call->task->inputs.items[i].source == INPUT_ROW_FACT &&
            call->task->inputs.items[i].index == t->input)
            values_of(call, i)->i = facts[call->task->inputs.items[i].offset];

    int64_t origin = (int64_t)g->directory.count * POINTER_BYTES;
    set_pointer(call, t->input - 1, directory_address + origin, 0, t->rows.count * in->stride);
    g->placements[t->input - 1] = (placement){IN_DIRECTORY, origin};
    IR_EACH (r, t->rows)
        for (int64_t at = 0; at < in->stride; at += POINTER_BYTES)
            IR_PUSH(g->module, &g->directory, address_of(g, &r) - address);
}

static void gather(void *context)
{
    gatherer *work = context;
    jit_call *call = work->call;
    const inputs *all = &call->task->inputs;
    gathering *g = work->gathering = IR_NEW(work->module, gathering);
    g->module = work->module;
    g->placements = ir_alloc(g->module, all->count * sizeof *g->placements);
    for (int i = 0; i < all->count; i++) {
        if (all->items[i].source != INPUT_ROWS)
            continue;
        table t = read_table(work, i);
        t.is_gathered = !is_evenly_spaced(&t);
        for (int k = 0; k < t.rows.count && t.is_gathered; k++)
            add_part(g, &t.rows.items[k].array);
        IR_PUSH(g->module, &g->tables, t);
    }
    /* An access looks up some entry even if there is no array. */
    while (g->directory.count < (int)(sizeof(directory_entry) / POINTER_BYTES))
        IR_PUSH(g->module, &g->directory, 0);
    int64_t directory_bytes = (int64_t)g->directory.count * POINTER_BYTES;
    IR_EACH (t, g->tables)
        describe_table(g, call, &t);

    for (int i = 0; i < all->count; i++) {
        const jit_array *array = &call->arrays[i];
        if (all->items[i].array && all->items[i].source == INPUT_ROW_FACT) {
            set_pointer(call, i, directory_address, 0, directory_bytes);
            g->placements[i] = (placement){IN_DIRECTORY, 0};
        } else if (all->items[i].array && ir_get(&g->parts, array->handle)) {
            row r = {array->start + values_of(call, i)[INPUT_BEFORE].i, *array};
            values_of(call, i)[INPUT_VALUE].i = address_of(g, &r);
            g->placements[i] = (placement){IN_SCRATCH, position_of(g, &r)};
        }
    }
}

jit_status gather_rows(jit_call *call, const jit_memory *memory, jit_error *error)
{
    gathering_free(call->gathering);
    call->gathering = NULL;
    gatherer work = {.call = call, .memory = memory, .module = ir_module_new()};
    if (!work.module)
        return jit_fail(error, JIT_OUT_OF_MEMORY, "out of memory while reading a table of rows");
    jit_status status = failure_status(work.module, ir_try(work.module, gather, &work), error);
    status = work.callback_failed ? JIT_CALLBACK_FAILED : status;
    if (status)
        ir_module_free(work.module);
    else
        call->gathering = work.gathering;
    return status;
}

static void mark_written(gathering *g, const jit_array *array)
{
    const part *p = ir_get(&g->parts, array->handle);
    if (p)
        g->slots[g->first_slot + 2 + p->number].written = (jit_range){0, array->bytes};
}

static void add_slots(void *context)
{
    jit_call *call = context;
    gathering *g = call->gathering;
    g->first_slot = call->variant->slots.count;
    int count = g->first_slot;
    g->slots = ir_alloc(g->module, (count + 2 + g->parts.entries.count) * sizeof *g->slots);
    memcpy(g->slots, call->slots, count * sizeof *g->slots);
    g->slots[count++].array.bytes = g->scratch_bytes;
    g->slots[count++].array.bytes = (uint64_t)g->directory.count * POINTER_BYTES;
    IR_EACH (entry, g->parts.entries) {
        const part *p = entry.value;
        g->slots[count++] = (jit_slot){.array = p->array, .read = {0, p->array.bytes}};
    }
    for (int slot = 0; slot < g->first_slot; slot++) {
        int number = call->variant->slots.items[slot].input;
        if (number < 0 || g->placements[number].home == AT_HOME)
            continue;
        bool is_written = g->slots[slot].written.begin != g->slots[slot].written.end;
        g->slots[slot] = (jit_slot){0};
        if (is_written)
            mark_written(g, &call->arrays[number]);
        IR_EACH (t, g->tables)
            for (int k = 0; k < t.rows.count && t.input == number && is_written; k++)
                mark_written(g, &t.rows.items[k].array);
    }
    call->binding.slots = g->slots;
    call->binding.slot_count = count;
}

jit_status add_gathered_slots(jit_call *call, jit_error *error)
{
    ir_module *module = call->gathering->module;
    return failure_status(module, ir_try(module, add_slots, call), error);
}

static bool copy_parts(const gathering *g, const jit_queue *queue, bool is_out)
{
    IR_EACH (entry, g->parts.entries) {
        const part *p = entry.value;
        int slot = g->first_slot + 2 + (int)p->number;
        uint64_t bytes = is_out ? g->slots[slot].written.end : p->array.bytes;
        if (bytes && !(is_out ? queue->copy(queue->context, slot, 0, g->first_slot, p->position, bytes)
                              : queue->copy(queue->context, g->first_slot, p->position, slot, 0, bytes)))
            return false;
    }
    return true;
}

bool copy_rows_in(const jit_call *call, const jit_queue *queue)
{
    const gathering *g = call->gathering;
    return !g || (queue->write(queue->context, g->first_slot + 1, 0, g->directory.items,
                               (uint64_t)g->directory.count * POINTER_BYTES) &&
                  copy_parts(g, queue, false));
}

bool copy_rows_out(const jit_call *call, const jit_queue *queue)
{
    return !call->gathering || copy_parts(call->gathering, queue, true);
}

void redirect_argument(const gathering *g, int input_number, jit_argument *argument)
{
    placement place = g ? g->placements[input_number] : (placement){AT_HOME, 0};
    if (place.home != AT_HOME)
        *argument =
            (jit_argument){.slot = g->first_slot + (place.home == IN_DIRECTORY), .offset = place.origin};
}

const int64_t *gathered_entries(const gathering *g, int input_number)
{
    return g->directory.items + g->placements[input_number].origin / POINTER_BYTES;
}

bool find_gathered(const gathering *g, uint64_t address, jit_array *array, int64_t *offset)
{
    uint64_t far = address - GATHERED_ADDRESS, number = (far + GATHERED_SPACING / 2) / GATHERED_SPACING;
    if (number >= (uint64_t)g->parts.entries.count)
        return false;
    *array = ((const part *)g->parts.entries.items[number].value)->array;
    *offset = (int64_t)(far - number * GATHERED_SPACING) - skew_of(array);
    return true;
}
