/* Running the parts in order is the sequential program, whatever the loop does. The first part runs what
 * stands before the loop, the last runs what follows, and the live variables pass on through scratch. The
 * counter keeps its values, and the analysis gives footprints as expressions of the part. */
#include "compiler/driver/parts.h"

#include <string.h>

#include "compiler/schedule/restructure.h"

enum {
    CARRIED_BYTES = 8, /* for each variable */
    MAX_ACCESSES_NAMED = 4
};

void add_part_inputs(normal_task *task)
{
    ir_module *module = task->function->module;
    static const char *const names[] = {"part_begin", "part_end", "part_assumes"};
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

static _Noreturn void refuse(const compiled *c, ir_location at, const char *reason)
{
    const ir_function *function = c->task.function;
    at = at.file ? at : function->at;
    ir_fail(function->module, IR_UNSUPPORTED, "%s:%d: %s", at.file, at.line, reason);
}

/* Decides the tests of arguments that stand around loops. */
static void expose_loops(ir_list *into, ir_list list, precondition *known)
{
    IR_EACH (stmt, list) {
        if (stmt->kind == IR_IF && ir_contains(ir_only(stmt), IR_FOR) && is_known(known, stmt->condition))
            expose_loops(into, holds(known, stmt->condition) ? stmt->body : stmt->otherwise, known);
        else
            ir_append(into, stmt);
    }
}

static ir_expr *trips(const ir_stmt *loop)
{
    return ir_sub(ir_cast(IR_I64, loop->upper), ir_cast(IR_I64, loop->lower));
}

/* The position of the longest outermost loop. */
static int find_main_loop(compiled *c, ir_list body)
{
    int found = -1;
    for (int i = 0; i < body.count; i++) {
        const ir_stmt *stmt = body.items[i];
        if (stmt->kind == IR_FOR && is_known(&c->known, trips(stmt)) &&
            (found < 0 || holds(&c->known, ir_lt(trips(body.items[found]), trips(stmt)))))
            found = i;
    }
    if (found >= 0)
        return found;
    IR_EACH_NESTED (stmt, body)
        if (stmt->kind == IR_FOR || stmt->kind == IR_LOOP)
            refuse(c, stmt->at, "the arguments alone don't tell which iterations of this loop run");
    refuse(c, c->task.function->at, "it has no loop");
}

/* The variables that one part may leave for the next. */
static ir_exprs live_variables(const ir_function *function, ir_list body, int position)
{
    ir_map assigned = ir_assigned_vars(ir_slice(body, 0, position + 1));
    ir_map needed = ir_exposed_vars(ir_slice(body, position, body.count));
    if (function->result)
        ir_insert(function->module, &needed, function->result);
    ir_exprs live = {0};
    IR_EACH (entry, assigned.entries)
        if (ir_get(&needed, entry.key))
            IR_PUSH(function->module, &live, entry.key);
    return live;
}

static ir_expr *clamp(ir_expr *a, span bounds)
{
    return ir_min(ir_max(a, bounds.begin), bounds.end);
}

static void confine(compiled *c, ir_list body, int position)
{
    ir_function *function = c->task.function;
    ir_module *module = function->module;
    ir_stmt *loop = body.items[position];
    ir_exprs live = live_variables(function, body, position);
    if (live.count > JIT_MAX_CARRIED_BYTES / CARRIED_BYTES)
        refuse(c, loop->at, "too many variables pass between the iterations of this loop");
    if (live.count)
        c->task.carry_array = ir_array_new(module, IR_GLOBAL, "carry", live.count * CARRIED_BYTES, 16);

    ir_expr *begin = part_value(c, PART_BEGIN), *end = part_value(c, PART_END);
    c->extent = (span){ir_cast(IR_I64, loop->lower), ir_cast(IR_I64, loop->upper)};
    loop->lower = ir_cast(loop->var->type, ir_max(begin, c->extent.begin));
    loop->upper = ir_cast(loop->var->type, clamp(end, c->extent));

    function->body = (ir_list){0};
    ir_stmt *first = ir_if(&function->body, ir_le(begin, c->extent.begin));
    ir_append(&function->body, loop);
    ir_stmt *last = ir_if(&function->body, ir_le(c->extent.end, end));
    ir_extend(&first->body, ir_slice(body, 0, position));
    ir_extend(&last->body, ir_slice(body, position + 1, body.count));
    for (int i = 0; i < live.count; i++) {
        ir_expr *offset = ir_i64(module, i * CARRIED_BYTES);
        ir_load(&first->otherwise, live.items[i], c->task.carry_array, offset);
        ir_store(&last->otherwise, c->task.carry_array, offset, live.items[i]);
    }
}

void cut_into_parts(compiled *c)
{
    ir_function *function = c->task.function;
    if (c->task.context)
        refuse(c, function->at, "it takes a tornado_context, so it has no loop to divide");
    if (c->task.tables.all.count)
        refuse(c, function->at,
               ir_format(function->module, "it reaches '%s' through a table of pointers",
                         c->task.tables.all.items[0].rows->name));
    ir_expr *assumes = part_value(c, PART_ASSUMES);
    if (holds(&c->known, ir_eq(assumes, ir_like(assumes, !c->task.may_assume))))
        refuse(c, function->at, "its arguments overlap in only some of the batches");
    if (privatise_arrays(function->body, &c->known))
        normalise_again(&c->task);

    ir_list body = {0};
    expose_loops(&body, function->body, &c->known);
    int position = find_main_loop(c, body);
    IR_EACH (stmt, ir_slice(body, 0, position))
        if (stmt->kind == IR_DECLARE)
            refuse(c, body.items[position]->at,
                   ir_format(function->module, "the local array '%s' outlives the iterations of this loop",
                             stmt->array->name));
    confine(c, body, position);
    normalise_again(&c->task);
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

void describe_uses(compiled *c)
{
    ir_module *module = c->task.function->module;
    ir_map moving = {0};
    ir_insert(module, &moving, part_value(c, PART_BEGIN));
    IR_EACH_NESTED (stmt, c->task.function->body) {
        if (stmt->kind == IR_FOR && (ir_uses_any(stmt->lower, &moving) || ir_uses_any(stmt->upper, &moving)))
            ir_insert(module, &moving, stmt->var);
        if (ir_is_access(stmt))
            note_access(c, stmt, &moving);
    }
}
