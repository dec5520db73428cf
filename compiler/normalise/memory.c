/* Which accesses can touch the same bytes. */
#include "compiler/normalise/pass.h"

bool norm_is_fence(const ir_stmt *stmt)
{
    return stmt->kind == IR_BARRIER || stmt->kind == IR_ATOMIC || stmt->kind == IR_SUBGROUP;
}

static bool is_argument(const normaliser *n, const ir_array *array)
{
    return array->space == IR_GLOBAL && array != n->task->result_array && array != n->task->null_array &&
           array != n->task->carry_array;
}

bool norm_may_alias(const normaliser *n, const ir_array *a, const ir_array *b)
{
    if (!a || !b || a == b)
        return true;
    IR_EACH (pair, n->task->assumed_apart)
        if ((pair.a == a && pair.b == b) || (pair.a == b && pair.b == a))
            return false;
    return is_argument(n, a) && is_argument(n, b);
}

void assume_apart(normal_task *task, ir_array *a, ir_array *b)
{
    if (task->may_assume && a != b && norm_may_alias(&(normaliser){.task = task}, a, b))
        IR_PUSH(task->function->module, &task->assumed_apart, {a, b});
}

/* `gap` is the offset of a, less that of b. */
static bool leaves_room(norm_interval gap, const ir_stmt *a, const ir_stmt *b)
{
    return gap.high <= -ir_bytes(ir_access_type(a)) || gap.low >= ir_bytes(ir_access_type(b));
}

bool norm_may_overlap(normaliser *n, const ir_stmt *a, const ir_stmt *b)
{
    if (!a->array || a->array != b->array)
        return norm_may_alias(n, a->array, b->array);
    norm_linear gap = norm_difference(n, a->offset, b->offset);
    return !leaves_room(norm_linear_range(n, &gap), a, b);
}

/* With the loop's own bounds in place of its counter, which shows that x[j] is not x[i] while j < i. */
static norm_interval range_in_loop(normaliser *n, const ir_stmt *loop, norm_linear sum)
{
    for (int i = 0; i < sum.count; i++) {
        int64_t factor = sum.terms[i].factor;
        if (sum.terms[i].atom != loop->var)
            continue;
        norm_linear first = sum;
        norm_add_linear(n, &first, loop->var, -factor);
        norm_linear last = first;
        norm_add_linear(n, &first, loop->lower, factor);
        norm_add_linear(n, &last, loop->upper, factor);
        norm_add_linear(n, &last, ir_like(loop->var, -1), factor);
        return (norm_interval){norm_linear_range(n, factor > 0 ? &first : &last).low,
                               norm_linear_range(n, factor > 0 ? &last : &first).high};
    }
    return norm_linear_range(n, &sum);
}

bool norm_keep_apart(normaliser *n, const ir_stmt *loop, const ir_stmt *access, ir_list others)
{
    IR_EACH (other, others) {
        if (!norm_may_overlap(n, access, other))
            continue;
        if (!access->array || !other->array || (access->array != other->array && !n->task->may_assume))
            return false;
        if (access->array == other->array &&
            !leaves_room(range_in_loop(n, loop, norm_difference(n, access->offset, other->offset)), access,
                         other))
            return false;
    }
    IR_EACH (other, others)
        assume_apart(n->task, access->array, other->array);
    return true;
}

static void collect_roots(ir_expr *pointer, ir_map *arrays)
{
    if (pointer->op == IR_ADDRESS)
        ir_insert(pointer->module, arrays, pointer->array);
    for (int i = 0; i < pointer->count && pointer->type == IR_PTR; i++)
        collect_roots(pointer->operands[i], arrays);
}

ir_map norm_escaped_arrays(normaliser *n)
{
    ir_map arrays = {0};
    IR_EACH_NESTED (stmt, n->function->body)
        IR_EACH_OPERAND (operand, stmt)
            collect_roots(*operand, &arrays);
    return arrays;
}
