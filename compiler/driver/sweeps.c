#include "compiler/driver/sweeps.h"

enum {
    FEW_ROUNDS = 16,
    MAX_PIECES = 8
};

typedef struct finder {
    compiled *compiled;
    jit_cut cut;
    ir_expr *round;
    const ir_stmt *longest;   /* for JIT_CUT_LONGEST_LOOP */
    const ir_stmt *time_loop; /* the one that is being walked */
    const ir_stmt *declaration;
    ir_list pending; /* what follows the latest sweep */
    sweeps found;
} finder;

void refuse_parts(const compiled *c, ir_location at, const char *reason)
{
    const ir_function *function = c->task.function;
    at = at.file ? at : function->at;
    ir_fail(function->module, IR_UNSUPPORTED, "%s:%d: %s", at.file, at.line, reason);
}

static bool is_global_access(const ir_stmt *stmt)
{
    return ir_is_access(stmt) && stmt->array->space == IR_GLOBAL;
}

static const ir_stmt *first_global_access(ir_list list)
{
    IR_EACH_NESTED (stmt, list)
        if (is_global_access(stmt))
            return stmt;
    return NULL;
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

static bool uses_only(ir_expr *a, const ir_map *allowed)
{
    ir_map vars = {0};
    ir_collect_vars(a, &vars);
    IR_EACH (entry, vars.entries)
        if (!ir_get(allowed, entry.key))
            return false;
    return true;
}

/* Whether the host can tell which iterations run, in each round of `time_loop` unless that is NULL. Their
 * number is not enough: the data may decide where they start. The answer must not depend on the round. */
static bool has_known_range(const precondition *known, const ir_stmt *loop, const ir_stmt *time_loop)
{
    if (!time_loop)
        return is_known(known, loop->lower) && is_known(known, ir_trips(loop));
    ir_map given = ir_map_copy(loop->module, &known->inputs);
    ir_insert(loop->module, &given, time_loop->var);
    for (int side = 0; side < 2; side++)
        if (!uses_only(loop->operands[side], &given) || ir_may_trap(loop->operands[side]))
            return false;
    return is_known(known, ir_replace(ir_trips(loop), time_loop->var, time_loop->lower));
}

static const ir_stmt *find_longest(precondition *known, ir_list body)
{
    const ir_stmt *found = NULL;
    IR_EACH (stmt, body)
        if (stmt->kind == IR_FOR && has_known_range(known, stmt, NULL) &&
            (!found || holds(known, ir_lt(ir_trips(found), ir_trips(stmt)))))
            found = stmt;
    return found;
}

static bool is_sweep(const finder *f, const ir_stmt *stmt)
{
    if (f->cut == JIT_CUT_LONGEST_LOOP)
        return stmt == f->longest;
    return stmt->kind == IR_FOR && first_global_access(stmt->body) &&
           has_known_range(&f->compiled->known, stmt, f->time_loop);
}

static bool has_sweep(const finder *f, ir_list list)
{
    IR_EACH (stmt, list)
        if (is_sweep(f, stmt) ||
            (stmt->kind == IR_IF && (has_sweep(f, stmt->body) || has_sweep(f, stmt->otherwise))))
            return true;
    return false;
}

static bool writes_same_places_each_time(const ir_stmt *loop)
{
    IR_EACH_NESTED (inner, loop->body)
        if (inner->kind == IR_FOR)
            IR_EACH_NESTED (stmt, inner->body)
                if (is_global_access(stmt) && ir_writes_memory(stmt) && ir_uses(stmt->offset, inner->var) &&
                    !ir_uses(stmt->offset, loop->var))
                    return true;
    return false;
}

/* Any other loop around sweeps, such as that of a transposition, would move its arrays once for each row. */
static bool is_time_loop(const finder *f, const ir_stmt *loop)
{
    precondition *known = &f->compiled->known;
    finder inside = *f;
    inside.time_loop = loop;
    ir_expr *count = ir_trips(loop);
    return f->cut == JIT_CUT_UNDER_TIME_LOOPS && !f->time_loop && has_sweep(&inside, loop->body) &&
           holds(known, ir_lt(ir_like(count, 0), count)) &&
           (writes_same_places_each_time(loop) || holds(known, ir_le(count, ir_like(count, FEW_ROUNDS))));
}

static bool writes_result(const compiled *c, ir_list list)
{
    ir_map written = ir_written_arrays(list);
    return c->task.result_array && ir_get(&written, c->task.result_array);
}

/* Neither a local array nor a struct that is being returned lasts from one part to the next. */
pieces pieces_of(const compiled *c, ir_list list)
{
    pieces all = {0};
    bool may_cut = true;
    for (int start = 0, end = 1; end <= list.count; end++) {
        ir_stmt *stmt = list.items[end - 1];
        may_cut &= stmt->kind != IR_DECLARE && !writes_result(c, ir_only(stmt)) && all.count < MAX_PIECES - 1;
        if (end == list.count || (may_cut && ir_written_arrays(ir_only(stmt)).entries.count)) {
            IR_PUSH(stmt->module, &all, ir_slice(list, start, end));
            start = end;
        }
    }
    return all;
}

/* `condition` may be NULL. */
static void append_if(const finder *f, ir_list *list, ir_expr *condition, ir_list body)
{
    IR_EACH (piece, pieces_of(f->compiled, body))
        ir_extend(condition ? &ir_if(list, condition)->body : list, piece);
}

static ir_list take_pending(finder *f)
{
    ir_list pending = f->pending;
    f->pending = (ir_list){0};
    return pending;
}

static sweep *last_sweep(const finder *f)
{
    return &f->found.all.items[f->found.all.count - 1];
}

static void add_sweep(finder *f, ir_stmt *loop, ir_expr *condition)
{
    if (f->declaration)
        refuse_parts(f->compiled, loop->at,
                     ir_format(loop->module, "the local array '%s' outlives the iterations of this loop",
                               f->declaration->array->name));
    if (writes_result(f->compiled, f->pending) || writes_result(f->compiled, loop->body))
        refuse_parts(f->compiled, loop->at, "it may return a struct before this loop ends");
    IR_PUSH(loop->module, &f->found.all,
            (sweep){.before = take_pending(f), .loop = loop, .condition = condition});
}

static void walk(finder *f, ir_list list, ir_expr *condition);

static void walk_time_loop(finder *f, const ir_stmt *loop, ir_expr *condition)
{
    int start = f->found.all.count;
    ir_list earlier = take_pending(f);
    append_if(f, &f->pending, ir_eq(f->round, ir_like(f->round, 0)), earlier);
    ir_put(loop->module, &f->found.counters, loop->var,
           ir_cast(loop->var->type, ir_add(ir_cast(IR_I64, loop->lower), f->round)));
    f->time_loop = loop;
    walk(f, loop->body, condition);
    f->time_loop = NULL;
    /* The arguments have ruled its sweeps out. */
    if (f->found.all.count == start)
        refuse_parts(f->compiled, loop->at, "no loop runs inside this one");
    sweep *last = last_sweep(f);
    last->after = take_pending(f);
    last->rounds = ir_trips(loop);
    last->round_start = start;
}

/* Both branches are laid out, one after the other, and a flag for each tells whether it is taken. */
static void walk_branch(finder *f, const ir_stmt *branch, ir_expr *condition)
{
    ir_module *module = branch->module;
    ir_expr *taken = ir_var(module, IR_BOOL, "taken"), *not_taken = ir_var(module, IR_BOOL, "not_taken");
    ir_list test = {0};
    ir_assign(&f->pending, taken, ir_bool(module, false));
    ir_assign(&f->pending, not_taken, ir_bool(module, false));
    ir_assign(&test, taken, branch->condition)->at = branch->at;
    ir_assign(&test, not_taken, ir_not(taken));
    append_if(f, &f->pending, condition, test);
    walk(f, branch->body, taken);
    walk(f, branch->otherwise, not_taken);
}

static void walk(finder *f, ir_list list, ir_expr *condition)
{
    ir_list exposed = {0}, plain = {0};
    expose_loops(&exposed, list, &f->compiled->known);
    IR_EACH (stmt, exposed) {
        if (!has_sweep(f, ir_only(stmt))) {
            f->declaration = stmt->kind == IR_DECLARE ? stmt : f->declaration;
            ir_append(&plain, stmt);
            continue;
        }
        append_if(f, &f->pending, condition, plain);
        plain = (ir_list){0};
        if (stmt->kind == IR_IF)
            walk_branch(f, stmt, condition);
        else if (is_time_loop(f, stmt))
            walk_time_loop(f, stmt, condition);
        else
            add_sweep(f, stmt, condition);
    }
    append_if(f, &f->pending, condition, plain);
}

static bool is_steady(const ir_stmt *stmt, ir_list body, const ir_map *steady)
{
    if (stmt->kind != IR_ASSIGN || ir_may_trap(stmt->value) || !uses_only(stmt->value, steady))
        return false;
    IR_EACH_NESTED (other, body)
        if (other != stmt && other->var == stmt->var)
            return false;
    return true;
}

/* Returns the other statements. */
static ir_list take_steady(finder *f, ir_list body)
{
    ir_module *module = f->round->module;
    ir_map steady = ir_map_copy(module, &f->compiled->known.inputs);
    ir_list rest = {0};
    IR_EACH (stmt, body) {
        bool is_taken = is_steady(stmt, body, &steady);
        ir_append(is_taken ? &f->found.steady : &rest, stmt);
        if (is_taken)
            ir_insert(module, &steady, stmt->var);
    }
    return rest;
}

static _Noreturn void refuse_for_want_of_sweeps(const compiled *c, ir_list body)
{
    IR_EACH_NESTED (stmt, body) {
        const ir_stmt *access = first_global_access(stmt->body);
        if (ir_is_loop(stmt) && access)
            refuse_parts(c, stmt->at,
                         ir_format(stmt->module,
                                   "the arguments alone don't tell which iterations of this loop run, and so "
                                   "how far %s reaches",
                                   access->text ?: access->array->name));
    }
    refuse_parts(c, c->task.function->at, "it has no loop over its arrays");
}

sweeps find_sweeps(compiled *c, jit_cut cut, ir_expr *round)
{
    finder f = {.compiled = c, .cut = cut, .round = round};
    ir_list body = {0};
    expose_loops(&body, c->task.function->body, &c->known);
    if (cut == JIT_CUT_LONGEST_LOOP)
        f.longest = find_longest(&c->known, body);
    walk(&f, take_steady(&f, body), NULL);
    if (!f.found.all.count)
        refuse_for_want_of_sweeps(c, body);
    sweep *last = last_sweep(&f);
    append_if(&f, &last->after, last->rounds ? ir_eq(ir_plus(round, 1), last->rounds) : NULL, f.pending);
    return f.found;
}
