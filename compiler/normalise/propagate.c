/* Executes the function symbolically and writes it anew in value form. This one walk propagates expressions
 * and stored values, folds branches, converts those that only assign into selects, and gives each independent
 * use of a variable a variable of its own. */
#include <stdlib.h>

#include "compiler/normalise/values.h"

typedef struct propagator {
    norm_values v;
    ir_module *module;
    IR_VECTOR(const ir_list *) open_lists;
    ir_map meetings; /* by BLOCK */
    bool wants_another_round;
} propagator;

/* One way into a meeting, with what it changed since the ways parted. */
typedef struct edge {
    ir_map values; /* by binding */
    ir_list *copies;
} edge;

typedef struct meeting {
    int depth, trail, clock;
    IR_VECTOR(edge) edges;
    ir_map changed; /* bindings */
    norm_cells cells;
} meeting;

/* Lifetimes. Knowing where a variable is dead saves joins that nothing would read. */

static void note_mention(propagator *p, ir_expr *var, bool is_assignment)
{
    norm_binding *b = ir_get(&p->v.bindings, var);
    int depth = p->open_lists.count - 1;
    if (!b) {
        b = IR_NEW(p->module, norm_binding);
        *b = (norm_binding){
            .var = var, .order = p->v.bindings.entries.count, .depth = is_assignment ? depth : 0};
        b->home = p->open_lists.items[b->depth];
        ir_put(p->module, &p->v.bindings, var, b);
    }
    if (b->depth > depth || p->open_lists.items[b->depth] != b->home)
        b->depth = 0;
    b->is_assigned |= is_assignment;
}

static void note_reads(propagator *p, ir_expr *a)
{
    if (a->op == IR_VAR)
        note_mention(p, a, false);
    for (int i = 0; i < a->count; i++)
        note_reads(p, a->operands[i]);
}

static void survey(propagator *p, const ir_list *list, ir_expr *counter)
{
    IR_PUSH(p->module, &p->open_lists, list);
    if (counter)
        note_mention(p, counter, true);
    IR_EACH (stmt, *list) {
        IR_EACH_OPERAND (operand, stmt)
            note_reads(p, *operand);
        if (stmt->var && stmt->kind != IR_FOR)
            note_mention(p, stmt->var, true);
        survey(p, &stmt->body, stmt->kind == IR_FOR ? stmt->var : NULL);
        survey(p, &stmt->otherwise, NULL);
    }
    p->open_lists.count--;
}

static norm_binding *binding_of(const propagator *p, ir_expr *var)
{
    return ir_get(&p->v.bindings, var);
}

/* Meetings */

static meeting *new_meeting(propagator *p, int depth)
{
    meeting *m = IR_NEW(p->module, meeting);
    *m = (meeting){.depth = depth, .trail = p->v.trail.count, .clock = p->v.clock, .cells = p->v.cells};
    return m;
}

static void arrive(propagator *p, meeting *m, ir_list *copies)
{
    edge e = {.copies = copies};
    for (int i = m->trail; i < p->v.trail.count; i++) {
        norm_binding *b = p->v.trail.items[i].binding;
        if (b && b->depth <= m->depth) {
            ir_put(p->module, &e.values, b, b->value);
            ir_insert(p->module, &m->changed, b);
        }
    }
    IR_PUSH(p->module, &m->edges, e);
    norm_intersect_cells(&m->cells, &p->v.cells);
}

static ir_expr *value_on(const edge *e, const norm_binding *b)
{
    ir_expr *value = ir_get(&e->values, b);
    return value ? value : norm_bound_value(b);
}

/* The value after the meeting. A join, if it needs one, is first set in `before`. */
static ir_expr *join(propagator *p, const meeting *m, norm_binding *b, ir_list *before)
{
    ir_expr *old = norm_bound_value(b), *first = value_on(m->edges.items, b), *initial = ir_like(old, 0);
    bool differ = false;
    IR_EACH (e, m->edges) {
        differ |= value_on(&e, b) != first;
        initial = value_on(&e, b) == old ? old : initial;
    }
    if (!differ && norm_predates(&p->v, first, m->clock))
        return first;
    ir_expr *var = norm_new_var(&p->v, b, old->type, false);
    ir_assign(before, var, initial);
    IR_EACH (e, m->edges)
        if (value_on(&e, b) != initial || initial != old)
            ir_assign(e.copies, var, value_on(&e, b));
    return var;
}

/* Statements. Each returns whether control can reach its end. */

static bool run_list(propagator *p, ir_list list, int depth, ir_list *out);

static bool only_assigns(propagator *p, const meeting *m, const ir_stmt *choice)
{
    for (int arm = 0; arm < 2; arm++) {
        IR_EACH (stmt, arm ? choice->otherwise : choice->body)
            if (stmt->kind != IR_ASSIGN || !norm_can_speculate(&p->v, stmt->value))
                return false;
        IR_EACH (entry, m->edges.items[arm].values.entries)
            if (!norm_can_speculate(&p->v, entry.value))
                return false;
    }
    return true;
}

/* Keeps the first operand of `a && b` in sight where the second needs a load. */
static ir_expr *with_short_circuit(ir_expr *condition, ir_expr *const *values, ir_expr *joined)
{
    for (int arm = 0; arm < 2 && joined->type == IR_BOOL; arm++) {
        ir_expr *here = arm ? ir_not(condition) : condition;
        if (ir_equals(values[arm], true) || values[arm] == here)
            return ir_or(here, joined);
        if (ir_equals(values[arm], false) || values[arm] == ir_not(here))
            return ir_and(ir_not(here), joined);
    }
    return joined;
}

static void merge_arms(propagator *p, const meeting *m, ir_stmt *choice, ir_list *out)
{
    norm_values *v = &p->v;
    bool is_converted = only_assigns(p, m, choice);
    if (m->changed.entries.count)
        choice->condition = norm_repeatable(v, choice->condition, NULL, out);
    if (is_converted) {
        ir_extend(out, choice->body);
        ir_extend(out, choice->otherwise);
    }
    IR_EACH (entry, m->changed.entries) {
        norm_binding *b = entry.key;
        ir_expr *values[] = {value_on(&m->edges.items[0], b), value_on(&m->edges.items[1], b)};
        ir_expr *chosen = norm_simplify_root(v->n, ir_select(choice->condition, values[0], values[1]));
        bool can_select = true;
        for (int arm = 0; arm < 2 && !is_converted; arm++)
            can_select &= norm_predates(v, values[arm], m->clock) && norm_can_speculate(v, values[arm]);
        if (!can_select)
            chosen = with_short_circuit(choice->condition, values, join(p, m, b, out));
        norm_bind(v, b, can_select ? norm_repeatable(v, chosen, b, out) : chosen);
    }
    if (!is_converted)
        ir_append(out, choice);
}

static bool always_jumps(ir_list list)
{
    const ir_stmt *last = ir_last(list);
    return last && (last->kind == IR_EXIT || last->kind == IR_LOOP ||
                    (last->kind == IR_IF && always_jumps(last->body) && always_jumps(last->otherwise)));
}

static bool run_if(propagator *p, ir_stmt *choice, int depth, ir_list *out)
{
    norm_values *v = &p->v;
    ir_expr *condition = norm_round_once(v, norm_value_of(v, choice->condition), 0, out);
    ir_list arms[] = {choice->body, choice->otherwise};
    if (condition->op == IR_CONST)
        return run_list(p, arms[!condition->value.u], depth + 1, out);
    if (always_jumps(arms[1]) && !always_jumps(arms[0])) {
        condition = ir_not(condition);
        arms[0] = choice->otherwise;
        arms[1] = choice->body;
    }
    choice->condition = condition;
    choice->body = choice->otherwise = (ir_list){0};

    meeting *m = new_meeting(p, depth);
    norm_cells *at_start = IR_NEW(p->module, norm_cells);
    *at_start = v->cells;
    for (int arm = 0; arm < 2; arm++) {
        ir_list *into = arm ? &choice->otherwise : &choice->body;
        norm_assume(v, condition, !arm);
        /* After an arm that jumps, the other one needs no nesting. */
        if (arm && !m->edges.count) {
            ir_append(out, choice);
            return run_list(p, arms[arm], depth + 1, out);
        }
        if (run_list(p, arms[arm], depth + 1, into))
            arrive(p, m, into);
        norm_unwind(v, m->trail);
        v->cells = *at_start;
    }
    v->cells = m->cells;
    if (m->edges.count == 2) {
        merge_arms(p, m, choice, out);
        return true;
    }
    IR_EACH (entry, m->changed.entries)
        norm_bind(v, entry.key, join(p, m, entry.key, out));
    ir_append(out, choice);
    p->wants_another_round = true;
    return true;
}

static bool run_block(propagator *p, ir_stmt *block, int depth, ir_list *out)
{
    meeting *m = new_meeting(p, depth);
    ir_put(p->module, &p->meetings, block, m);
    ir_list old = block->body;
    block->body = (ir_list){0};
    bool falls_through = run_list(p, old, depth + 1, &block->body);
    if (!m->edges.count) {
        ir_extend(out, block->body);
        return falls_through;
    }
    if (falls_through)
        arrive(p, m, &block->body);
    norm_unwind(&p->v, m->trail);
    p->v.cells = m->cells;
    IR_EACH (entry, m->changed.entries)
        norm_bind(&p->v, entry.key, join(p, m, entry.key, out));
    ir_append(out, block);
    return true;
}

/* A variable that a loop takes from one iteration to the next. */
typedef struct carried {
    norm_binding *binding;
    ir_expr *var, *initial, *next;
    bool is_done;
    int readers;
} carried;
typedef IR_VECTOR(carried) carried_vars;

/* A fixed order keeps rounds from undoing each other. */
static int compare_carried(const void *a, const void *b)
{
    return ((const carried *)a)->binding->order - ((const carried *)b)->binding->order;
}

static void enter_loop(propagator *p, const ir_stmt *loop, ir_list list, int depth, carried_vars *vars)
{
    /* Assignments just before an exit from the loop never reach another iteration. */
    int end = list.count;
    if (end && list.items[end - 1]->kind == IR_EXIT && ir_get(&p->meetings, list.items[end - 1]->target))
        for (end--; end && list.items[end - 1]->kind == IR_ASSIGN;)
            end--;
    IR_EACH (stmt, ir_slice(list, 0, end)) {
        norm_binding *b = stmt->var ? binding_of(p, stmt->var) : NULL;
        if (b && b->depth <= depth && b->seen_in != loop && stmt->kind != IR_FOR) {
            b->seen_in = loop;
            ir_expr *var = norm_new_var(&p->v, b, b->var->type, false);
            IR_PUSH(p->module, vars, {.binding = b, .var = var, .initial = norm_bound_value(b)});
        }
        norm_clobber_array(&p->v, stmt);
        enter_loop(p, loop, stmt->body, depth, vars);
        enter_loop(p, loop, stmt->otherwise, depth, vars);
    }
}

/* Adds `amount` to the readers of each other carried variable that `reader` reads. */
static void count_readers(const ir_map *by_var, const carried *reader, ir_expr *a, int amount)
{
    carried *read = a->op == IR_VAR ? ir_get(by_var, a) : NULL;
    if (read && read != reader)
        read->readers += amount;
    for (int i = 0; i < a->count; i++)
        count_readers(by_var, reader, a->operands[i], amount);
}

/* The assignments take effect together. Each waits until no other one reads its variable, or else saves that.
 */
static void assign_together(propagator *p, carried_vars vars, ir_list *out)
{
    ir_map by_var = {0}, saved = {0};
    carried *end = vars.count ? vars.items + vars.count : vars.items;
    for (carried *c = vars.items; c != end; c++)
        ir_put(p->module, &by_var, c->var, c);
    for (carried *c = vars.items; c != end; c++)
        if (!c->is_done)
            count_readers(&by_var, c, c->next, 1);
    for (carried *waiting = vars.items; waiting;) {
        bool is_stuck = true;
        waiting = NULL;
        for (carried *c = vars.items; c != end; c++) {
            if (c->is_done)
                continue;
            if (c->readers > 0) {
                waiting = c;
                continue;
            }
            ir_assign(out, c->var, saved.entries.count ? ir_substitute(c->next, &saved) : c->next);
            count_readers(&by_var, c, c->next, -1);
            c->is_done = true;
            is_stuck = false;
        }
        if (waiting && is_stuck) {
            ir_put(p->module, &saved, waiting->var, ir_let(out, waiting->var->name, waiting->var));
            waiting->readers = 0;
        }
    }
}

static bool run_loop(propagator *p, ir_stmt *loop, int depth, ir_list *out)
{
    norm_values *v = &p->v;
    IR_EACH_OPERAND (operand, loop)
        *operand = norm_value_of(v, *operand);
    ir_expr *is_entered = loop->var ? ir_lt(loop->lower, loop->upper) : ir_bool(p->module, true);
    const ir_expr *known = ir_get(&v->equal, is_entered);
    if (ir_equals(known ? known : norm_simplify_root(v->n, is_entered), false))
        return true;

    carried_vars vars = {0};
    enter_loop(p, loop, loop->body, depth, &vars);
    if (vars.count)
        qsort(vars.items, vars.count, sizeof *vars.items, compare_carried);
    IR_EACH (c, vars) {
        ir_assign(out, c.var, c.initial);
        norm_bind(v, c.binding, c.var);
    }
    meeting *head = new_meeting(p, depth);
    if (loop->var) {
        norm_binding *counter = binding_of(p, loop->var);
        loop->var = norm_new_var(v, counter, loop->var->type, false);
        norm_set_counter_range(v->n, loop);
        norm_bind(v, counter, loop->var);
        norm_assume(v, is_entered, true);
        norm_assume(v, ir_lt(loop->var, loop->upper), true);
    }
    ir_list old = loop->body;
    loop->body = (ir_list){0};
    bool repeats = run_list(p, old, depth + 1, &loop->body);
    for (int i = 0; i < vars.count; i++) {
        carried *c = &vars.items[i];
        c->next = c->binding->value;
        c->is_done = !repeats || c->next == c->var || c->next == c->initial;
        p->wants_another_round |= c->is_done;
    }
    assign_together(p, vars, &loop->body);
    norm_unwind(v, head->trail);
    v->cells = head->cells;
    if (repeats || loop->var)
        ir_append(out, loop);
    else
        ir_extend(out, loop->body);
    return loop->kind == IR_FOR;
}

static void resolve(normaliser *n, ir_stmt *access)
{
    ir_expr *offset = access->offset, *root = offset->op == IR_OFFSET ? offset->operands[0] : offset;
    if (root->op == IR_ADDRESS) {
        access->array = root->array;
        access->offset = root == offset ? ir_i64(n->module, 0) : offset->operands[1];
    } else if (access->arguments.count && access->arguments.items[0]->op == IR_CONST) {
        norm_target target = n->targets.items[access->arguments.items[0]->value.i];
        access->array = target.array ? target.array : norm_null_array(n);
        access->offset = ir_add(target.offset, offset);
        access->arguments = (ir_exprs){0};
    }
}

static void run_simple(propagator *p, ir_stmt *stmt, ir_list *out)
{
    norm_values *v = &p->v;
    norm_binding *b = stmt->var ? binding_of(p, stmt->var) : NULL;
    IR_EACH_OPERAND (operand, stmt)
        *operand = norm_value_of(v, *operand);
    if (ir_is_access(stmt)) /* Its guard repeats the offset. */
        stmt->offset = norm_round_once(v, stmt->offset, v->clock, out);
    if (ir_is_access(stmt) && !stmt->array) {
        resolve(v->n, stmt);
        /* A loop around it has had to forget all of memory. */
        p->wants_another_round |= stmt->array && stmt->kind == IR_STORE && v->n->targets.count;
    }
    ir_expr *value = stmt->kind == IR_ASSIGN ? stmt->value
                     : stmt->kind == IR_LOAD ? norm_recall(v, stmt)
                                             : NULL;
    if (value) {
        norm_bind(v, b, norm_repeatable(v, value, b, out));
        return;
    }
    if (stmt->kind == IR_STORE)
        stmt->value = norm_repeatable(v, stmt->value, NULL, out);
    if (b) {
        stmt->var = norm_new_var(v, b, b->var->type, true);
        norm_bind(v, b, stmt->var);
    }
    norm_clobber(v, stmt);
    if (stmt->kind == IR_LOAD || stmt->kind == IR_STORE)
        norm_record(v, stmt);
    ir_append(out, stmt);
}

static bool run_stmt(propagator *p, ir_stmt *stmt, int depth, ir_list *out)
{
    switch (stmt->kind) {
    case IR_IF:
        return run_if(p, stmt, depth, out);
    case IR_BLOCK:
        return run_block(p, stmt, depth, out);
    case IR_LOOP:
    case IR_FOR:
        return run_loop(p, stmt, depth, out);
    case IR_EXIT:
        /* Its list may still move, so it holds its copies until the end. */
        arrive(p, ir_get(&p->meetings, stmt->target), &stmt->body);
        ir_append(out, stmt);
        return false;
    default:
        run_simple(p, stmt, out);
        return true;
    }
}

static bool run_list(propagator *p, ir_list list, int depth, ir_list *out)
{
    IR_EACH (stmt, list)
        if (!run_stmt(p, stmt, depth, out))
            return false;
    return true;
}

static void place_copies(ir_list *list)
{
    ir_stmt *last = ir_last(*list);
    if (last && last->kind == IR_EXIT) {
        list->count--;
        ir_extend(list, last->body);
        last->body = (ir_list){0};
        ir_append(list, last);
    }
    IR_EACH (stmt, *list) {
        place_copies(&stmt->body);
        place_copies(&stmt->otherwise);
    }
}

bool norm_propagate(normaliser *n)
{
    ir_function *function = n->function;
    propagator p = {.v.n = n, .module = n->module};
    norm_forget_ranges(n);
    survey(&p, &function->body, NULL);
    norm_binding *result = function->result ? binding_of(&p, function->result) : NULL;
    if (result) {
        result->depth = 0;
        result->is_name_taken = true;
    }
    ir_list body = {0};
    if (run_list(&p, function->body, 0, &body) && result)
        ir_assign(&body, function->result, norm_bound_value(result));
    place_copies(&body);
    function->body = body;
    return p.wants_another_round;
}
