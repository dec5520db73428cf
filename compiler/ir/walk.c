/* Questions about statement lists, and copies of them. */
#include "compiler/ir/ir.h"
#include "compiler/ir/module.h"

ir_list ir_slice(ir_list list, int begin, int end)
{
    return begin < end ? (ir_list){.items = list.items + begin, .count = end - begin} : (ir_list){0};
}

ir_list ir_only(ir_stmt *stmt)
{
    ir_list list = {0};
    ir_append(&list, stmt);
    return list;
}

ir_stmt *ir_last(ir_list list)
{
    return list.count ? list.items[list.count - 1] : NULL;
}

static void flatten_into(ir_list *all, ir_list list)
{
    IR_EACH (stmt, list) {
        ir_append(all, stmt);
        flatten_into(all, stmt->body);
        flatten_into(all, stmt->otherwise);
    }
}

ir_list ir_flatten(ir_list list)
{
    ir_list all = {0};
    flatten_into(&all, list);
    return all;
}

ir_expr **ir_next_operand(ir_stmt *stmt, ir_expr **slot)
{
    uintptr_t first = (uintptr_t)stmt->operands, at = slot ? (uintptr_t)slot : first;
    if (at - first <= sizeof stmt->operands) {
        for (size_t i = (at - first) / sizeof *slot; i < 3; i++)
            if (stmt->operands[i])
                return &stmt->operands[i];
        return stmt->arguments.count ? stmt->arguments.items : NULL;
    }
    return slot < stmt->arguments.items + stmt->arguments.count ? slot : NULL;
}

void ir_collect_reads(ir_stmt *stmt, ir_map *set)
{
    IR_EACH_OPERAND (operand, stmt)
        ir_collect_vars(*operand, set);
}

bool ir_is_loop(const ir_stmt *stmt)
{
    return stmt->kind == IR_FOR || stmt->kind == IR_LOOP;
}

ir_expr *ir_trips(const ir_stmt *loop)
{
    return ir_sub(ir_cast(IR_I64, loop->upper), ir_cast(IR_I64, loop->lower));
}

bool ir_is_access(const ir_stmt *stmt)
{
    return stmt->kind == IR_LOAD || ir_writes_memory(stmt);
}

bool ir_writes_memory(const ir_stmt *stmt)
{
    return stmt->kind == IR_STORE || stmt->kind == IR_ATOMIC;
}

bool ir_is_lane_access(const ir_stmt *access)
{
    return access->kind != IR_ATOMIC &&
           (access->other || access->streams || ir_lanes(access->offset->type) > 1);
}

ir_type ir_access_type(const ir_stmt *stmt)
{
    return stmt->kind == IR_LOAD ? stmt->var->type : stmt->value->type;
}

bool ir_same_place(const ir_stmt *a, const ir_stmt *b)
{
    return ir_is_access(a) && ir_is_access(b) && a->array && a->array == b->array && a->offset == b->offset &&
           ir_access_type(a) == ir_access_type(b);
}

int ir_index_of(ir_list list, const ir_stmt *stmt)
{
    for (int i = 0; i < list.count; i++)
        if (list.items[i] == stmt)
            return i;
    return -1;
}

bool ir_exits_to(ir_list list, const ir_stmt *block)
{
    IR_EACH (stmt, list)
        if (stmt->target == block || ir_exits_to(stmt->body, block) || ir_exits_to(stmt->otherwise, block))
            return true;
    return false;
}

bool ir_has_loops(ir_list list)
{
    return ir_contains(list, IR_FOR) || ir_contains(list, IR_LOOP);
}

bool ir_synchronises(ir_list list)
{
    return ir_contains(list, IR_BARRIER) || ir_contains(list, IR_SUBGROUP);
}

bool ir_contains(ir_list list, ir_kind kind)
{
    IR_EACH (stmt, list)
        if (stmt->kind == kind || ir_contains(stmt->body, kind) || ir_contains(stmt->otherwise, kind))
            return true;
    return false;
}

/* Passes ask these of each list that they meet, and a module frees nothing. So they make no flat copy. */
static void collect(ir_list list, void (*take)(ir_stmt *stmt, ir_map *set), ir_map *set)
{
    IR_EACH (stmt, list) {
        take(stmt, set);
        collect(stmt->body, take, set);
        collect(stmt->otherwise, take, set);
    }
}

static void take_assigned(ir_stmt *stmt, ir_map *vars)
{
    if (stmt->var)
        ir_insert(stmt->module, vars, stmt->var);
}

ir_map ir_assigned_vars(ir_list list)
{
    ir_map vars = {0};
    collect(list, take_assigned, &vars);
    return vars;
}

static void take_read(ir_stmt *stmt, ir_map *vars)
{
    IR_EACH_OPERAND (operand, stmt)
        ir_collect_vars(*operand, vars);
}

ir_map ir_read_vars(ir_list list)
{
    ir_map vars = {0};
    collect(list, take_read, &vars);
    return vars;
}

static void take_written(ir_stmt *stmt, ir_map *arrays)
{
    if (ir_writes_memory(stmt))
        ir_insert(stmt->module, arrays, stmt->array);
}

ir_map ir_written_arrays(ir_list list)
{
    ir_map arrays = {0};
    collect(list, take_written, &arrays);
    return arrays;
}

bool ir_is_steady_load(const ir_stmt *stmt, const ir_map *written)
{
    return stmt->kind == IR_LOAD && !ir_get(written, stmt->array) && !stmt->array->may_overlap;
}

/* The variables that are assigned on every path to here, as a stack, so that a branch can be undone. */
typedef struct exposure {
    ir_map exposed, assigned;
    ir_exprs stack;
    ir_map blocks; /* a BLOCK to its meeting */
} exposure;

/* A place where paths join, all of which passed the point where the stack was `base` high. */
typedef struct meeting {
    int base;
    bool reached;
    ir_exprs common;
} meeting;

static void note_assigned(exposure *state, ir_expr *var)
{
    if (ir_insert(var->module, &state->assigned, var))
        IR_PUSH(var->module, &state->stack, var);
}

static void note_reads(exposure *state, ir_expr *a)
{
    if (a->op == IR_VAR && !ir_get(&state->assigned, a))
        ir_insert(a->module, &state->exposed, a);
    for (int i = 0; i < a->count; i++)
        note_reads(state, a->operands[i]);
}

static void unwind(exposure *state, int height)
{
    while (state->stack.count > height) {
        ir_expr *var = state->stack.items[--state->stack.count];
        ir_put(var->module, &state->assigned, var, NULL);
    }
}

static void arrive(exposure *state, meeting *place)
{
    for (int i = place->base; i < state->stack.count && !place->reached; i++)
        IR_PUSH(state->stack.items[i]->module, &place->common, state->stack.items[i]);
    place->reached = true;
    int kept = 0;
    IR_EACH (var, place->common)
        if (ir_get(&state->assigned, var))
            place->common.items[kept++] = var;
    place->common.count = kept;
}

static bool expose_list(exposure *state, ir_list list);

static void expose_path(exposure *state, ir_list list, meeting *end)
{
    if (expose_list(state, list))
        arrive(state, end);
    unwind(state, end->base);
}

/* Returns whether control can reach the end. */
static bool expose_stmt(exposure *state, ir_stmt *stmt)
{
    IR_EACH_OPERAND (operand, stmt)
        note_reads(state, *operand);
    if (stmt->kind == IR_EXIT) {
        if (ir_get(&state->blocks, stmt->target))
            arrive(state, ir_get(&state->blocks, stmt->target));
        return false;
    }
    meeting end = {.base = state->stack.count};
    if (stmt->var)
        note_assigned(state, stmt->var);
    if (stmt->kind == IR_LOOP || stmt->kind == IR_FOR) {
        expose_path(state, stmt->body, &end);
        if (stmt->kind == IR_FOR && ir_equals(ir_lt(stmt->lower, stmt->upper), 1))
            IR_EACH (var, end.common)
                if (var != stmt->var)
                    note_assigned(state, var);
        return stmt->kind == IR_FOR;
    }
    if (stmt->kind != IR_IF && stmt->kind != IR_BLOCK)
        return true;
    if (stmt->kind == IR_BLOCK)
        ir_put(stmt->module, &state->blocks, stmt, &end);
    expose_path(state, stmt->body, &end);
    if (stmt->kind == IR_IF)
        expose_path(state, stmt->otherwise, &end);
    IR_EACH (var, end.common)
        note_assigned(state, var);
    return end.reached;
}

static bool expose_list(exposure *state, ir_list list)
{
    IR_EACH (stmt, list)
        if (!expose_stmt(state, stmt))
            return false;
    return true;
}

ir_map ir_exposed_vars(ir_list list)
{
    exposure state = {0};
    expose_list(&state, list);
    return state.exposed;
}

/* `walk` tells the blocks that this walk has entered from those of earlier ones. */
static void find_escapes(ir_list list, const void *walk, ir_list *escapes)
{
    IR_EACH (stmt, list) {
        ir_map *blocks = &stmt->module->entered_blocks;
        if (stmt->kind == IR_BLOCK)
            ir_put(stmt->module, blocks, stmt, walk);
        else if (stmt->kind == IR_EXIT && ir_get(blocks, stmt->target) != walk)
            ir_append(escapes, stmt);
        find_escapes(stmt->body, walk, escapes);
        find_escapes(stmt->otherwise, walk, escapes);
    }
}

ir_list ir_escapes(ir_list list)
{
    ir_list escapes = {0};
    if (list.count)
        find_escapes(list, IR_NEW(list.items[0]->module, char), &escapes);
    return escapes;
}

static void copy_into(ir_list *into, ir_list list, ir_map *blocks)
{
    IR_EACH (stmt, list) {
        ir_stmt *copy = ir_emit(stmt->module, into, stmt->kind);
        *copy = *stmt;
        copy->body = copy->otherwise = (ir_list){0};
        copy->arguments = (ir_exprs){0};
        IR_EACH (argument, stmt->arguments)
            IR_PUSH(stmt->module, &copy->arguments, argument);
        if (stmt->kind == IR_BLOCK)
            ir_put(stmt->module, blocks, stmt, copy);
        if (stmt->kind == IR_EXIT && ir_get(blocks, stmt->target))
            copy->target = ir_get(blocks, stmt->target);
        copy_into(&copy->body, stmt->body, blocks);
        copy_into(&copy->otherwise, stmt->otherwise, blocks);
    }
}

void ir_clone(ir_list *into, ir_list list, const ir_map *replacements)
{
    int first = into->count;
    copy_into(into, list, &(ir_map){0});
    if (replacements)
        ir_rewrite(ir_slice(*into, first, into->count), replacements);
}

void ir_clone_apart(ir_list *into, ir_list list, ir_map *replacements)
{
    IR_EACH_NESTED (stmt, list)
        if (stmt->kind == IR_DECLARE)
            ir_put(stmt->module, replacements, stmt->array, ir_array_copy(stmt->module, stmt->array));
    ir_clone(into, list, replacements);
}

ir_map ir_fresh_counters(ir_list list)
{
    ir_map counters = {0};
    IR_EACH_NESTED (stmt, list)
        if (stmt->kind == IR_FOR)
            ir_put(stmt->module, &counters, stmt->var, ir_fresh(stmt->var));
    return counters;
}

void ir_rewrite(ir_list list, const ir_map *replacements)
{
    IR_EACH (stmt, list) {
        IR_EACH_OPERAND (operand, stmt)
            *operand = ir_substitute(*operand, replacements);
        if (stmt->var)
            stmt->var = ir_substitute(stmt->var, replacements);
        if (stmt->array && ir_get(replacements, stmt->array))
            stmt->array = ir_get(replacements, stmt->array);
        ir_rewrite(stmt->body, replacements);
        ir_rewrite(stmt->otherwise, replacements);
    }
}
