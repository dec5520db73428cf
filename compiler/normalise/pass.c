#include "compiler/normalise/pass.h"

bool norm_is_exit_test(const ir_stmt *stmt)
{
    return stmt->kind == IR_IF && !stmt->otherwise.count && stmt->body.count &&
           ir_last(stmt->body)->kind == IR_EXIT;
}

void norm_expand(ir_list *list, norm_expander *expand, void *context)
{
    ir_list out = {0};
    IR_EACH (stmt, *list) {
        norm_expand(&stmt->body, expand, context);
        norm_expand(&stmt->otherwise, expand, context);
        expand(context, stmt, &out);
    }
    *list = out;
}

void norm_unsupported(const normaliser *n, const ir_stmt *stmt, const char *why)
{
    ir_location at = stmt->at.file ? stmt->at : n->function->at;
    const char *what = stmt->text ? ir_format(n->module, "'%s': ", stmt->text) : "";
    ir_fail(n->module, IR_UNSUPPORTED, "%s:%d: %s%s", at.file ? at.file : n->function->name, at.line, what,
            why);
}
