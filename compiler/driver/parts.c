/* Running the parts in order is the sequential program, whatever the loop does. Each piece of the code around
 * a sweep's loop counts as one more iteration, and the live variables pass on through scratch. The counter
 * keeps its values, and the analysis gives footprints as expressions of the part. */
#include "compiler/driver/parts.h"

#include <string.h>

#include "compiler/driver/sweeps.h"
#include "compiler/schedule/restructure/restructure.h"

enum {
    MAX_ACCESSES_NAMED = 4
};

void add_part_inputs(normal_task *task)
{
    ir_module *module = task->function->module;
    static const char *const names[] = {"part_begin", "part_end",   "part_assumes",
                                        "part_cut",   "part_sweep", "part_round"};
    for (int i = 0; i < PART_INPUTS; i++)
        IR_PUSH(module, &task->inputs,
                (input){.name = names[i], .source = INPUT_PART, .value = ir_var(module, IR_I64, names[i])});
}

int part_input(const inputs *all, int which)
{
    int first = 0;
    while (all->items[first].source != INPUT_PART)
        first++;
    return first + which;
}

static ir_expr *part_value(const compiled *c, int which)
{
    return c->task.inputs.items[part_input(&c->task.inputs, which)].value;
}

/* The variables that one part may leave for another. */
static ir_exprs live_variables(const compiled *c, const sweeps *found)
{
    const ir_function *function = c->task.function;
    ir_module *module = function->module;
    ir_list everything = {0};
    ir_map needed = {0};
    IR_EACH (s, found->all) {
        const ir_list lists[] = {s.before, ir_only(s.loop), s.after};
        for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
            ir_extend(&everything, lists[i]);
            IR_EACH (piece, pieces_of(c, lists[i]))
                IR_EACH (entry, ir_exposed_vars(piece).entries)
                    ir_insert(module, &needed, entry.key);
        }
        if (s.condition)
            ir_insert(module, &needed, s.condition);
    }
    if (function->result)
        ir_insert(module, &needed, function->result);
    ir_exprs live = {0};
    IR_EACH (entry, ir_assigned_vars(everything).entries)
        if (ir_get(&needed, entry.key))
            IR_PUSH(module, &live, entry.key);
    return live;
}

static ir_expr *clamp(ir_expr *a, span bounds)
{
    return ir_min(ir_max(a, bounds.begin), bounds.end);
}

static void confine_loop(compiled *c, ir_stmt *loop)
{
    ir_expr *lower = ir_cast(IR_I64, loop->lower), *upper = ir_cast(IR_I64, loop->upper);
    ir_location at = loop->at.file ? loop->at : c->task.function->at;
    c->sweep.loop = (span){lower, ir_max(lower, upper)};
    c->sweep.place = ir_format(loop->module, "%s:%d", at.file, at.line);
    loop->lower = ir_cast(loop->var->type, clamp(part_value(c, PART_BEGIN), c->sweep.loop));
    loop->upper = ir_cast(loop->var->type, clamp(part_value(c, PART_END), (span){lower, upper}));
}

/* The pieces count as the iterations from `first` on. */
static void confine_pieces(compiled *c, ir_list *body, pieces all, ir_expr *first)
{
    for (int i = 0; i < all.count; i++) {
        ir_expr *own = ir_plus(first, i);
        ir_expr *is_inside =
            ir_and(ir_le(part_value(c, PART_BEGIN), own), ir_lt(own, part_value(c, PART_END)));
        ir_extend(&ir_if(body, is_inside)->body, all.items[i]);
    }
}

static ir_list confine(compiled *c, const sweep *s)
{
    ir_list body = {0};
    confine_loop(c, s->loop);
    span loop = c->sweep.loop;
    if (!holds(&c->known, ir_and(ir_le(ir_like(loop.begin, INT64_MIN + c->sweep.pieces_before), loop.begin),
                                 ir_le(loop.end, ir_like(loop.end, INT64_MAX - c->sweep.pieces_after)))))
        refuse_parts(c, s->loop->at, "this loop's counter comes too near the limits of a long");
    confine_pieces(c, &body, pieces_of(c, s->before), ir_plus(loop.begin, -c->sweep.pieces_before));
    ir_append(s->condition ? &ir_if(&body, s->condition)->body : &body, s->loop);
    confine_pieces(c, &body, pieces_of(c, s->after), loop.end);
    return body;
}

/* Appends `body` to the function, between loads and stores of the live variables that it uses. */
static void carry_around(compiled *c, ir_list body, ir_exprs live)
{
    ir_function *function = c->task.function;
    ir_map read = ir_read_vars(body), assigned = ir_assigned_vars(body);
    ir_list stores = {0};
    for (int i = 0; i < live.count; i++) {
        ir_expr *var = live.items[i], *offset = ir_i64(function->module, i * CARRIED_BYTES);
        if (!ir_get(&read, var) && !ir_get(&assigned, var) && var != function->result)
            continue;
        if (!c->task.carry_array)
            c->task.carry_array =
                ir_array_new(function->module, IR_GLOBAL, "carry", live.count * CARRIED_BYTES, 16);
        ir_load(&function->body, var, c->task.carry_array, offset);
        if (ir_get(&assigned, var))
            ir_store(&stores, c->task.carry_array, offset, var);
    }
    ir_extend(&function->body, body);
    ir_extend(&function->body, stores);
}

static void keep_one_sweep(compiled *c, const sweeps *found, bool strict_math)
{
    ir_function *function = c->task.function;
    int number = (int)pin(&c->known, part_value(c, PART_SWEEP))->value.i;
    const sweep *s = &found->all.items[number];
    ir_exprs live = live_variables(c, found);
    if (live.count > JIT_MAX_CARRIED_BYTES / CARRIED_BYTES)
        refuse_parts(c, s->loop->at, "too many variables pass between the iterations of this loop");

    bool is_final = number == found->all.count - 1;
    function->result = is_final ? function->result : NULL;
    c->sweep = (sweep_facts){.pieces_before = pieces_of(c, s->before).count,
                             .pieces_after = pieces_of(c, s->after).count ?: function->result != NULL,
                             .is_final = is_final,
                             .rounds = s->rounds,
                             .round_start = s->round_start,
                             .condition_offset = -1};
    for (int i = 0; i < live.count; i++)
        if (live.items[i] == s->condition)
            c->sweep.condition_offset = i * CARRIED_BYTES;
    ir_rewrite(s->before, &found->counters);
    ir_rewrite(ir_only(s->loop), &found->counters);
    ir_rewrite(s->after, &found->counters);
    describe_merges(c, s->loop, live, strict_math);
    function->body = found->steady;
    carry_around(c, confine(c, s), live);
}

void cut_into_parts(compiled *c, bool strict_math)
{
    ir_function *function = c->task.function;
    IR_EACH (table, c->task.tables.all)
        if (!holds(&c->known, ir_eq(table.layout, ir_like(table.layout, ROWS_IN_PLACE))))
            refuse_parts(c, function->at,
                         ir_format(function->module,
                                   "it reaches '%s' through a table of pointers, whose rows aren't evenly "
                                   "spaced in one array",
                                   table.rows->name));
    if (c->task.context)
        return;
    ir_expr *assumes = part_value(c, PART_ASSUMES);
    if (holds(&c->known, ir_eq(assumes, ir_like(assumes, !c->task.may_assume))))
        refuse_parts(c, function->at, "its arguments overlap in only some of its iterations");
    if (privatise_arrays(function->body, &c->known))
        normalise_again(&c->task);
    jit_cut cut = pin(&c->known, part_value(c, PART_CUT))->value.i;
    c->known.is_large = cut == JIT_CUT_LONG_PARTS;
    sweeps found = find_sweeps(c, c->known.is_large ? JIT_CUT_LONGEST_LOOP : cut, part_value(c, PART_ROUND));
    keep_one_sweep(c, &found, strict_math);
    normalise_again(&c->task);
}

void cut_grid(compiled *c, const grid_loops *grid)
{
    c->sweep = (sweep_facts){.is_final = true, .condition_offset = -1};
    confine_loop(c, grid->groups.items[0]);
}

static void note_access(compiled *c, const ir_stmt *stmt, const ir_map *moving)
{
    ir_module *module = stmt->module;
    array_use *use = ir_get(&c->uses, stmt->array);
    if (!use) {
        use = IR_NEW(module, array_use);
        use->accesses = "";
        ir_put(module, &c->uses, stmt->array, use);
    }
    bool is_guarded = ir_get(&c->facts.unproven, stmt);
    if (is_guarded && !use->is_guarded)
        *use = (array_use){.accesses = "", .is_guarded = true};
    use->moves |= ir_uses_any(stmt->offset, moving);
    if (!stmt->text || !stmt->at.file || is_guarded != use->is_guarded || use->named == MAX_ACCESSES_NAMED)
        return;
    const char *words = ir_format(module, "%s at %s:%d", stmt->text, stmt->at.file, stmt->at.line);
    if (!strstr(use->accesses, words))
        use->accesses = ir_format(module, "%s%s%s", use->accesses, use->named++ ? ", " : "", words);
}

/* Only the whole call copies a table's entries to the device. */
static void refuse_entries(const compiled *c, const ir_stmt *access)
{
    IR_EACH (table, c->task.tables.all)
        if (access->array == table.entries)
            refuse_parts(
                c, access->at,
                ir_format(access->module, "the data decides which row of '%s' it reaches", table.rows->name));
}

void describe_uses(compiled *c)
{
    ir_module *module = c->task.function->module;
    ir_map moving = {0};
    ir_insert(module, &moving, part_value(c, PART_BEGIN));
    IR_EACH_NESTED (stmt, c->task.function->body) {
        if (stmt->kind == IR_FOR && (ir_uses_any(stmt->lower, &moving) || ir_uses_any(stmt->upper, &moving)))
            ir_insert(module, &moving, stmt->var);
        if (!ir_is_access(stmt))
            continue;
        refuse_entries(c, stmt);
        note_access(c, stmt, &moving);
    }
}
