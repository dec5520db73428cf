#include "compiler/ir/extent.h"

#include "compiler/limits.h"

typedef struct extent {
    int statements; /* stops growing once it is past its limit */
    int nesting, loops, calls;
} extent;

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static void include(extent *whole, extent part)
{
    whole->statements += part.statements;
    if (whole->statements > LIMIT_STATEMENTS)
        whole->statements = LIMIT_STATEMENTS + 1;
    whole->nesting = larger(whole->nesting, part.nesting);
    whole->loops = larger(whole->loops, part.loops);
    whole->calls = larger(whole->calls, part.calls);
}

/* Functions that aren't measured yet count as empty. */
static extent extent_of(ir_list list, const ir_map *measured)
{
    extent whole = {0};
    IR_EACH (stmt, list) {
        const extent *callee = ir_get(measured, stmt->callee);
        extent inside = callee ? *callee : extent_of(stmt->body, measured);
        include(&inside, extent_of(stmt->otherwise, measured));
        inside.statements++;
        inside.nesting += stmt->body.count || stmt->otherwise.count;
        inside.loops += stmt->kind == IR_LOOP;
        inside.calls += stmt->kind == IR_CALL;
        include(&whole, inside);
    }
    return whole;
}

/* Callees go first, so that the stack never holds the statements of two functions. */
static extent measure(ir_function *function, int depth, ir_map *measured)
{
    extent *own = IR_NEW(function->module, extent);
    ir_put(function->module, measured, function, own);
    IR_EACH_NESTED (stmt, function->body)
        if (stmt->callee && !ir_get(measured, stmt->callee) && depth < LIMIT_CALL_NESTING)
            measure(stmt->callee, depth + 1, measured);
    return *own = extent_of(function->body, measured);
}

const char *ir_exceeded_limit(ir_function *task)
{
    extent found = measure(task, 0, &(ir_map){0});
    const struct {
        int amount, limit;
        const char *before, *after;
    } checks[] = {
        {found.calls, LIMIT_CALL_NESTING, "calls nest more than", "deep"},
        {found.loops, LIMIT_LOOP_NESTING, "loops nest more than", "deep"},
        {found.nesting, LIMIT_NESTING, "statements nest more than", "deep"},
        {found.statements, LIMIT_STATEMENTS, "with its calls inlined, the task has over", "statements"},
    };
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        if (checks[i].amount > checks[i].limit)
            return ir_format(task->module, "%s %d %s", checks[i].before, checks[i].limit, checks[i].after);
    return NULL;
}
