#include "compiler/reference/machine.h"

#include <string.h>

#include "compiler/driver/call.h"
#include "compiler/reference/code.h"

enum {
    SUBGROUP_ITEMS = 32,
    JUMPS_BEFORE_WARNING = 10 * JUMPS_PER_LOOP
};

/* Where an array of the code lies. */
typedef struct view {
    shadow *shadow; /* NULL for gathered rows, where each access finds its own */
    int64_t origin; /* of offset 0 in the shadow; for those rows, its made-up address */
} view;

typedef struct work_item {
    const instruction *next;
    number *registers;
    view *views;
    const region *doubted; /* the outermost in which it has branched on an unsure value, or NULL */
    uint64_t doubted_at;
} work_item;

typedef struct machine {
    jit_reference *reference;
    shadows *memory;
    ir_module *module;
    const jit_call *call;
    normal_task task;
    code *code;
    view *views; /* of the arrays that all work-items share */
    int first_writer;
    uint64_t jumps;
    bool has_divided_by_zero;
} machine;

/* Arrays */

static view input_view(machine *m, int input_number)
{
    const jit_array *array = &m->call->arrays[input_number];
    const ir_value *values = &m->call->inputs[input_number * VALUES_PER_INPUT];
    const input *in = &m->task.inputs.items[input_number];
    if (array->handle)
        return (view){shadow_of(m->memory, array, in->name), values[INPUT_BEFORE].i};
    if (in->source == INPUT_ROWS)
        return (view){.origin = values[INPUT_VALUE].i};
    view own = {.shadow = shadow_new(m->memory)};
    if (in->source == INPUT_ENTRIES && values[INPUT_AFTER].u)
        shadow_renew(m->memory, own.shadow, values[INPUT_AFTER].u,
                     gathered_entries(m->call->gathering, input_number));
    return own;
}

static view new_view(machine *m, const ir_array *array)
{
    for (int i = 0; i < m->task.inputs.count; i++)
        if (m->task.inputs.items[i].array == array)
            return input_view(m, i);
    shadow *own = shadow_new(m->memory);
    shadow_renew(m->memory, own, array->bytes, array->data);
    return (view){.shadow = own};
}

static void doubt_array(machine *m, const view *v)
{
    if (!v->shadow)
        ir_fail(m->module, IR_UNSUPPORTED, "rounding or the order of atomics decides which rows it writes");
    v->shadow->is_doubtful = true;
}

static void watch(machine *m, const instruction *in, view at, int64_t offset, const number *stored)
{
    race *found = &m->reference->race;
    if (found->loop || !watch_access(m->memory, at.shadow, at.origin + offset, in->type, stored, in->watchers,
                                     m->reference->now, found))
        return;
    found->access = in->stmt;
    found->offset = offset;
    found->call = m->reference->call_count - 1;
}

static void access_memory(machine *m, work_item *item, const instruction *in)
{
    const number *place = &item->registers[in->operands[0]];
    const number *stored = in->action == DO_STORE ? &item->registers[in->operands[1]] : NULL;
    view at = item->views[in->array];
    int64_t offset = place->value.i;
    jit_array row;
    if (!at.shadow && find_gathered(m->call->gathering, at.origin + place->value.u, &row, &offset))
        at = (view){.shadow = shadow_of(m->memory, &row, in->stmt->array->name)};
    uint64_t position = (uint64_t)at.origin + offset;
    if (!at.shadow || position >= at.shadow->array.bytes ||
        at.shadow->array.bytes - position < (uint64_t)in->bytes)
        ir_fail(m->module, IR_UNSUPPORTED, "%s:%d: in a sequential run, %s leaves its array",
                in->stmt->at.file, in->stmt->at.line, in->stmt->text ?: "an access");
    if (in->watchers.count && !place->slack && !m->reference->sample)
        watch(m, in, at, offset, stored);
    if (stored) {
        shadow_store(m->memory, at.shadow, position, m->first_writer + in->writer, stored);
        if (place->slack)
            doubt_array(m, &item->views[in->array]);
    } else {
        bool is_astray = place->slack;
        shadow_load(m->memory, at.shadow, position, in->type, &item->registers[in->result]);
        if (is_astray)
            item->registers[in->result].slack = INFINITY;
    }
}

/* One work-item */

static void begin_doubt(machine *m, work_item *item, const region *around)
{
    /* A loop on what the division gave might never end. */
    if (m->has_divided_by_zero)
        ir_fail(m->module, IR_UNSUPPORTED, "a sequential run may divide by zero");
    if (item->doubted)
        return;
    item->doubted_at = m->jumps;
    item->doubted = around;
    IR_EACH (array, around->arrays)
        doubt_array(m, &item->views[array]);
}

static void skip_iterations(machine *m, work_item *item, const instruction *in)
{
    number *counter = &item->registers[in->result];
    const number *limit = &item->registers[in->operands[0]];
    if (m->memory->content.may_sample && !item->doubted && !m->call->gathering)
        counter->value.u += sample_gap(in->sample, m->call, limit->value.u - counter->value.u, m->jumps);
}

/* Nothing is known of what the iterations that were left out would have assigned or written. */
static void end_sample(machine *m, work_item *item, const instruction *in)
{
    if (!in->sample->left_out)
        return;
    IR_EACH (assigned, in->region->registers)
        item->registers[assigned].slack = INFINITY;
    IR_EACH (array, in->region->arrays)
        shadow_doubt_older(m->memory, item->views[array].shadow, m->first_writer + in->sample->first_writer);
    if (!m->reference->sample) {
        m->reference->sample = in->sample;
        m->reference->sampled_call = m->reference->call_count - 1;
    }
}

static void notice_time(const machine *m, const work_item *item)
{
    /* On made-up values, it might never end. */
    if (item->doubted && m->reference->sample && m->jumps - item->doubted_at > JUMPS_PER_LOOP)
        ir_fail(m->module, IR_UNSUPPORTED, "a loop depends on iterations that a sample has left out");
    if (m->jumps == JUMPS_BEFORE_WARNING)
        m->memory->content.is_slow(m->memory->content.context);
}

static void end_doubt(work_item *item)
{
    IR_EACH (assigned, item->doubted->registers)
        item->registers[assigned].slack = INFINITY;
    item->doubted = NULL;
}

static void set_integer(number *to, ir_type type, uint64_t bits, double slack)
{
    to->value.i = type == IR_I32 ? (int32_t)bits : (int64_t)bits;
    to->slack = slack;
}

/* Stops before an instruction that needs the other work-items, or the end. */
static void run_item(machine *m, work_item *item)
{
    number *r = item->registers;
    for (const instruction *start = m->code->instructions.items, *in = item->next;; in++) {
        const number *x = &r[in->operands[0]], *y = &r[in->operands[1]];
        switch (in->action) {
        case DO_COMPUTE:
            m->has_divided_by_zero |= !number_compute(in->expr, (const number *[]){x, y, &r[in->operands[2]]},
                                                      in->allowed, &r[in->result]);
            break;
        case DO_ADD:
            set_integer(&r[in->result], in->type, x->value.u + y->value.u, x->slack + y->slack);
            break;
        case DO_MULTIPLY:
            set_integer(&r[in->result], in->type, x->value.u * y->value.u, x->slack + y->slack);
            break;
        case DO_LESS:
            set_integer(&r[in->result], in->type, x->value.i < y->value.i, x->slack + y->slack);
            break;
        case DO_MOVE:
            number_copy(&r[in->result], x);
            break;
        case DO_DOUBT:
            r[in->result].slack = INFINITY;
            break;
        case DO_LOAD:
        case DO_STORE:
            access_memory(m, item, in);
            break;
        case DO_DECLARE:
            shadow_renew(m->memory, item->views[in->array].shadow, x->value.i > 0 ? x->value.u : 0, NULL);
            break;
        case DO_BRANCH:
            if (x->slack)
                begin_doubt(m, item, in->region);
            if (!x->value.u)
                in = start + in->target - 1;
            break;
        case DO_JUMP:
            if (++m->jumps % JUMPS_PER_LOOP == 0)
                notice_time(m, item);
            in = start + in->target - 1;
            break;
        case DO_REJOIN:
            if (item->doubted == in->region)
                end_doubt(item);
            break;
        case DO_ENTER_LOOP:
            in->loop->entered_at = m->reference->now;
            break;
        case DO_ITERATE:
            in->loop->iteration_at = ++m->reference->now;
            break;
        case DO_BEGIN_SAMPLE:
            in->sample->entered_at = m->jumps;
            break;
        case DO_SKIP:
            skip_iterations(m, item, in);
            break;
        case DO_END_SAMPLE:
            end_sample(m, item, in);
            break;
        default:
            item->next = in;
            return;
        }
    }
}

static work_item new_item(machine *m)
{
    const code *c = m->code;
    size_t bytes = c->registers.count * sizeof(number);
    work_item item = {.next = c->instructions.items,
                      .registers = memcpy(ir_alloc(m->module, bytes), c->registers.items, bytes),
                      .views = ir_alloc(m->module, c->arrays.count * sizeof(view))};
    for (int i = 0; i < c->arrays.count; i++)
        item.views[i] =
            c->arrays.items[i]->space == IR_PRIVATE ? new_view(m, c->arrays.items[i]) : m->views[i];
    return item;
}

/* Work-groups */

static bool waits_at(const work_item *item, const instruction *in)
{
    return item->next == in;
}

static number subgroup_result(const work_item *lanes, int count, int own)
{
    const instruction *in = lanes[own].next;
    const number *other = &lanes[own].registers[in->operands[1]], zero = {0};
    if (in->stmt->subgroup != IR_SUBGROUP_SUM) {
        int64_t lane = other->value.i + (in->stmt->subgroup == IR_SUBGROUP_SHUFFLE_DOWN ? own : 0);
        bool is_there = lane >= 0 && lane < count;
        number got = lanes[is_there ? lane : own].registers[in->operands[0]];
        return other->slack || (is_there && !waits_at(&lanes[lane], in)) ? unsure(got.value) : got;
    }
    number sum = zero;
    for (int i = 0; i < count; i++) {
        number_compute(in->expr, (const number *[]){&sum, &lanes[i].registers[in->operands[0]], &zero},
                       (liberties){.reorders = true}, &sum);
        sum = waits_at(&lanes[i], in) ? sum : unsure(sum.value);
    }
    return sum;
}

/* Returns whether any lane was waiting to. */
static bool exchange(work_item *lanes, int count)
{
    number results[SUBGROUP_ITEMS] = {0};
    bool has_exchanged = false;
    for (int i = 0; i < count; i++)
        if (lanes[i].next->action == DO_SUBGROUP)
            results[i] = subgroup_result(lanes, count, i);
    for (int i = 0; i < count; i++)
        if (lanes[i].next->action == DO_SUBGROUP) {
            lanes[i].registers[lanes[i].next++->result] = results[i];
            has_exchanged = true;
        }
    return has_exchanged;
}

static void run_group(machine *m, work_item *items, int count)
{
    for (int i = 0; i < m->code->arrays.count; i++)
        if (m->code->arrays.items[i]->space == IR_LOCAL)
            shadow_renew(m->memory, m->views[i].shadow, m->code->arrays.items[i]->bytes, NULL);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (int i = 0; i < count; i++)
            run_item(m, &items[i]);
        for (int first = 0; first < count; first += SUBGROUP_ITEMS)
            goes_on |=
                exchange(items + first, count - first < SUBGROUP_ITEMS ? count - first : SUBGROUP_ITEMS);
        bool all_wait = !goes_on;
        for (int i = 0; i < count && all_wait; i++)
            if (items[i].next->action == DO_BARRIER) {
                items[i].next++;
                goes_on = true;
            }
    }
}

static void set_register(code *c, number *registers, ir_expr *var, int64_t value)
{
    const int *at = ir_get(&c->register_numbers, var);
    if (at)
        registers[*at] = (number){.value.i = value};
}

/* Groups, and the items in them, are numbered with the first axis running fastest. */
static void place_item(machine *m, work_item *item, int64_t group, int local)
{
    const context_vars *vars = m->task.context;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t *grid = m->call->grid + axis;
        int size = grid[GRID_LOCAL], groups = grid[GRID_GLOBAL] / size;
        set_register(m->code, item->registers, vars->global_size[axis], grid[GRID_GLOBAL]);
        set_register(m->code, item->registers, vars->local_size[axis], size);
        set_register(m->code, item->registers, vars->group_id[axis], group % groups);
        set_register(m->code, item->registers, vars->local_id[axis], local % size);
        set_register(m->code, item->registers, vars->global_id[axis],
                     grid[GRID_OFFSET] + group % groups * size + local % size);
        group /= groups;
        local /= size;
    }
    item->next = m->code->instructions.items;
}

static void run_grid(machine *m)
{
    const int32_t *grid = m->call->grid;
    int64_t groups = 1;
    int count = 1;
    for (int axis = 0; axis < 3; axis++) {
        groups *= grid[GRID_GLOBAL + axis] / grid[GRID_LOCAL + axis];
        count *= grid[GRID_LOCAL + axis];
    }
    work_item *items = ir_alloc(m->module, count * sizeof *items);
    for (int i = 0; i < count; i++)
        items[i] = new_item(m);
    for (int64_t group = 0; group < groups; group++) {
        for (int i = 0; i < count; i++)
            place_item(m, &items[i], group, i);
        run_group(m, items, count);
    }
}

/* The whole call */

static void set_inputs(machine *m)
{
    for (int i = 0; i < m->task.inputs.count; i++) {
        const input *in = &m->task.inputs.items[i];
        ir_expr *vars[VALUES_PER_INPUT] = {in->value, in->before, in->after};
        for (int k = 0; k < VALUES_PER_INPUT && vars[k]; k++)
            set_register(m->code, m->code->registers.items, vars[k],
                         m->call->inputs[i * VALUES_PER_INPUT + k].i);
    }
}

static void set_arrays(machine *m, const void *returned)
{
    const code *c = m->code;
    m->views = ir_alloc(m->module, c->arrays.count * sizeof(view));
    for (int i = 0; i < c->arrays.count; i++) {
        m->views[i] = new_view(m, c->arrays.items[i]);
        if (c->arrays.items[i] == c->result_array)
            m->views[i].shadow->returned = returned;
    }
    m->first_writer = m->memory->writers.count;
    IR_EACH (store, c->stores) {
        const view *v = &m->views[*(int *)ir_get(&c->array_numbers, store->array)];
        add_writer(m->memory, (writer){store, ir_access_type(store), v->shadow ? v->origin : 0,
                                       m->reference->call_count - 1});
    }
    const jit_binding *binding = &m->call->binding;
    for (const jit_slot *slot = binding->slots; slot < binding->slots + binding->slot_count; slot++)
        if (slot->array.handle && slot->written.begin < slot->written.end)
            shadow_expect_writes(m->memory, shadow_of(m->memory, &slot->array, "a row"), slot->written);
}

void run_in_order(jit_reference *reference, const jit_call *call, const void *returned)
{
    machine m = {reference, &reference->memory, reference->module, .call = call};
    m.task = normalise(link_task(call->task, m.module), false);
    liberties allowed = {!call->options.strict_math, !call->options.target->has_exact_fp32};
    m.code = flatten_task(&m.task, call->variant->promises, allowed);
    IR_PUSH(m.module, &reference->independent_lines, m.code->independent_line);
    set_inputs(&m);
    set_arrays(&m, returned);
    if (m.task.context) {
        run_grid(&m);
    } else {
        work_item only = new_item(&m);
        run_group(&m, &only, 1);
    }
}
