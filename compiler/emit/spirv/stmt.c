/* Statements as blocks and branches. A kernel's control flow needn't be structured, so an exit is a branch.
 */
#include "compiler/emit/spirv/writer.h"

static void branch(spirv_writer *w, SpvOp op, spirv_words operands)
{
    if (w->kernel.in_block)
        spirv_add(w, CODE, op, operands);
    w->kernel.in_block = false;
}

static void jump(spirv_writer *w, SpvId label)
{
    branch(w, SpvOpBranch, WORDS(label));
}

/* The block before it, if open, falls through. */
static void start_block(spirv_writer *w, SpvId label)
{
    jump(w, label);
    spirv_add(w, CODE, SpvOpLabel, WORDS(label));
    w->kernel.in_block = true;
    w->kernel.values = (ir_map){0};
}

static SpvId new_label(spirv_writer *w, const char *name)
{
    return spirv_name(w, spirv_new_id(w), name);
}

void spirv_assign(spirv_writer *w, ir_expr *var, ir_expr *value)
{
    SpvId id = spirv_value(w, value);
    spirv_add(w, CODE, SpvOpStore, WORDS(spirv_variable(w, var), id));
    w->kernel.values = (ir_map){0};
}

static void conditional(spirv_writer *w, const ir_stmt *stmt)
{
    SpvId condition = spirv_value(w, stmt->condition), then = new_label(w, "then");
    SpvId otherwise = new_label(w, stmt->otherwise.count ? "else" : "end_if");
    branch(w, SpvOpBranchConditional, WORDS(condition, then, otherwise));
    start_block(w, then);
    spirv_statements(w, stmt->body);
    SpvId end = stmt->otherwise.count && w->kernel.in_block ? new_label(w, "end_if") : 0;
    if (end)
        jump(w, end);
    start_block(w, otherwise);
    spirv_statements(w, stmt->otherwise);
    if (end)
        start_block(w, end);
}

/* No loop control forbids vectorising, but a volatile read in each iteration does. */
static void loop_body(spirv_writer *w, const ir_stmt *loop)
{
    if (emit_stays_scalar(w->target, loop)) {
        SpvId variable =
            spirv_new_variable(w, SpvStorageClassFunction, spirv_type(w, IR_U32), "stays_scalar");
        spirv_compute(w, SpvOpLoad, IR_U32, WORDS(variable, SpvMemoryAccessVolatileMask));
    }
    spirv_statements(w, loop->body);
}

static void endless_loop(spirv_writer *w, const ir_stmt *loop)
{
    SpvId top = new_label(w, "loop");
    start_block(w, top);
    loop_body(w, loop);
    jump(w, top);
}

static void counted_loop(spirv_writer *w, const ir_stmt *loop)
{
    SpvId test = new_label(w, "for"), body = new_label(w, "body"), next = new_label(w, "next");
    SpvId end = new_label(w, "end_for");
    spirv_assign(w, loop->var, loop->lower);
    start_block(w, test);
    SpvId goes_on = spirv_value(w, ir_lt(loop->var, loop->upper));
    if (loop->hint == IR_UNROLL || loop->hint == IR_NO_UNROLL)
        spirv_add(w, CODE, SpvOpLoopMerge,
                  WORDS(end, next,
                        loop->hint == IR_UNROLL ? SpvLoopControlUnrollMask : SpvLoopControlDontUnrollMask));
    branch(w, SpvOpBranchConditional, WORDS(goes_on, body, end));
    start_block(w, body);
    loop_body(w, loop);
    start_block(w, next);
    spirv_assign(w, loop->var, ir_add(loop->var, loop->step));
    jump(w, test);
    start_block(w, end);
}

static void barrier(spirv_writer *w)
{
    SpvId group = spirv_u32(w, SpvScopeWorkgroup);
    SpvId all_memory =
        spirv_u32(w, SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask |
                         SpvMemorySemanticsCrossWorkgroupMemoryMask);
    spirv_add(w, CODE, SpvOpControlBarrier, WORDS(group, group, all_memory));
}

static void statement(spirv_writer *w, const ir_stmt *stmt)
{
    ir_map *ends = &w->kernel.ends;
    switch (stmt->kind) {
    case IR_ASSIGN:
        spirv_assign(w, stmt->var, stmt->value);
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: {
        ir_expr *read = spirv_access(w, stmt);
        if (stmt->var)
            spirv_assign(w, stmt->var, read);
        break;
    }
    case IR_IF:
        conditional(w, stmt);
        break;
    case IR_BLOCK:
        spirv_statements(w, stmt->body);
        if (spirv_get(ends, stmt))
            start_block(w, spirv_get(ends, stmt));
        break;
    case IR_EXIT:
        if (!spirv_get(ends, stmt->target))
            spirv_put(w, ends, stmt->target, new_label(w, "end"));
        jump(w, spirv_get(ends, stmt->target));
        break;
    case IR_LOOP:
        endless_loop(w, stmt);
        break;
    case IR_FOR:
        counted_loop(w, stmt);
        break;
    case IR_BARRIER:
        barrier(w);
        break;
    case IR_SUBGROUP:
        spirv_unsupported(w, "sub-groups of 32 work-items");
    default: /* IR_DECLARE: arrays stand at the top */
        break;
    }
}

void spirv_statements(spirv_writer *w, ir_list list)
{
    IR_EACH (stmt, list) {
        if (!w->kernel.in_block)
            return;
        if (stmt->at.file)
            w->kernel.at = stmt->at;
        statement(w, stmt);
    }
}
