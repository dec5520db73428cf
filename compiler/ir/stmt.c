/* Building statements, and changing them in place. */
#include <string.h>

#include "compiler/ir/ir.h"

ir_array *ir_array_new(ir_module *module, ir_space space, const char *name, int64_t bytes, int align)
{
    ir_array *array = IR_NEW(module, ir_array);
    *array = (ir_array){.name = name, .space = space, .bytes = bytes, .align = align};
    return array;
}

ir_array *ir_array_copy(ir_module *module, const ir_array *array)
{
    return memcpy(IR_NEW(module, ir_array), array, sizeof *array);
}

ir_function *ir_function_new(ir_module *module, const char *name)
{
    ir_function *function = IR_NEW(module, ir_function);
    *function = (ir_function){.module = module, .name = name, .local_size = {1, 1, 1}};
    return function;
}

void ir_append(ir_list *list, ir_stmt *stmt)
{
    IR_PUSH(stmt->module, list, stmt);
}

void ir_extend(ir_list *list, ir_list more)
{
    IR_EACH (stmt, more)
        ir_append(list, stmt);
}

ir_stmt *ir_emit(ir_module *module, ir_list *list, ir_kind kind)
{
    ir_stmt *stmt = IR_NEW(module, ir_stmt);
    stmt->module = module;
    stmt->kind = kind;
    ir_append(list, stmt);
    return stmt;
}

ir_stmt *ir_assign(ir_list *list, ir_expr *var, ir_expr *value)
{
    ir_stmt *stmt = ir_emit(var->module, list, IR_ASSIGN);
    stmt->var = var;
    stmt->value = value;
    return stmt;
}

ir_stmt *ir_load(ir_list *list, ir_expr *var, ir_array *array, ir_expr *offset)
{
    ir_stmt *stmt = ir_emit(var->module, list, IR_LOAD);
    stmt->var = var;
    stmt->array = array;
    stmt->offset = offset;
    return stmt;
}

ir_stmt *ir_store(ir_list *list, ir_array *array, ir_expr *offset, ir_expr *value)
{
    ir_stmt *stmt = ir_emit(value->module, list, IR_STORE);
    stmt->array = array;
    stmt->offset = offset;
    stmt->value = value;
    return stmt;
}

ir_stmt *ir_if(ir_list *list, ir_expr *condition)
{
    ir_stmt *stmt = ir_emit(condition->module, list, IR_IF);
    stmt->condition = condition;
    return stmt;
}

ir_stmt *ir_exit(ir_list *list, ir_stmt *block)
{
    ir_stmt *stmt = ir_emit(block->module, list, IR_EXIT);
    stmt->target = block;
    return stmt;
}

ir_stmt *ir_for(ir_list *list, ir_expr *var, ir_expr *lower, ir_expr *upper)
{
    ir_stmt *stmt = ir_emit(var->module, list, IR_FOR);
    stmt->var = var;
    stmt->lower = ir_cast(var->type, lower);
    stmt->upper = ir_cast(var->type, upper);
    stmt->step = ir_like(var, 1);
    return stmt;
}

ir_stmt *ir_declare(ir_module *module, ir_list *list, ir_array *array)
{
    ir_stmt *stmt = ir_emit(module, list, IR_DECLARE);
    stmt->array = array;
    return stmt;
}

ir_expr *ir_let(ir_list *list, const char *name, ir_expr *value)
{
    if (value->op == IR_CONST)
        return value;
    return ir_assign(list, ir_var(value->module, value->type, name), value)->var;
}

void ir_become_assignment(ir_stmt *stmt, ir_expr *var, ir_expr *value)
{
    *stmt = (ir_stmt){.module = stmt->module, .kind = IR_ASSIGN, .at = stmt->at, .var = var, .value = value};
}

void ir_become_block(ir_stmt *stmt, ir_list body)
{
    *stmt = (ir_stmt){.module = stmt->module, .kind = IR_BLOCK, .body = body};
}

bool ir_are_copies(const ir_stmt *a, const ir_stmt *b)
{
    return a->at.line == b->at.line && a->at.member == b->at.member &&
           !strcmp(a->at.file ?: "", b->at.file ?: "") && !strcmp(a->text ?: "", b->text ?: "");
}

ir_history *ir_note_change(ir_stmt *loop, const char *words)
{
    ir_history *latest = IR_NEW(loop->module, ir_history);
    *latest = (ir_history){.earlier = loop->history, .words = words};
    loop->history = latest;
    return latest;
}
