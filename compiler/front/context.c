/* What all of lowering shares: errors, locations, and the list under construction. */
#include <stdarg.h>
#include <string.h>

#include "compiler/front/lower.h"
#include "compiler/limits.h"

enum {
    MAX_TEXT = 72,
};

static const char *call_chain(c_function *f)
{
    return f->caller ? ir_format(f->module, "%s -> %s", call_chain(f->caller), f->ir->name) : f->ir->name;
}

void c_fail(c_function *f, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    c_report(f->source, f->position, "error",
             ir_format(f->module, "%s (in task %s)", message, call_chain(f)));
    for (c_function *callee = f; callee->caller; callee = callee->caller)
        c_report(
            f->source, callee->caller->position, "note",
            ir_format(f->module, "'%s' is called from '%s'", callee->ir->name, callee->caller->ir->name));
    ir_fail(f->module, IR_UNSUPPORTED, "%s", message);
}

void c_require_parsed(c_function *f, CXCursor declaration)
{
    c_range extent = c_extent(declaration);
    IR_EACH (error, f->source->errors)
        if (c_contains(extent, error.position)) {
            f->position = error.position;
            c_fail(f, "%s", error.message);
        }
    if (clang_isInvalidDeclaration(declaration))
        c_fail(f, "libclang can't read the declaration of '%s'", c_name(f->source, declaration));
}

c_visit c_enter(c_function *f, CXCursor cursor)
{
    c_visit visit = {f->position, f->list->count};
    f->position = c_position(cursor);
    if (++f->task->depth > LIMIT_SOURCE_NESTING)
        c_fail(f, "expressions, statements and calls nest more than %d deep", LIMIT_SOURCE_NESTING);
    return visit;
}

static void locate(c_function *f, ir_list list, ir_location *at)
{
    IR_EACH (stmt, list) {
        if (stmt->at.file)
            continue;
        if (!at->file)
            *at = c_location(f->source, f->position);
        stmt->at = *at;
        locate(f, stmt->body, at);
        locate(f, stmt->otherwise, at);
    }
}

void c_leave(c_function *f, c_visit visit)
{
    ir_location at = {0};
    locate(f, ir_slice(*f->list, visit.first_statement, f->list->count), &at);
    f->position = visit.outer_position;
    f->task->depth--;
}

ir_list *c_switch_list(c_function *f, ir_list *list)
{
    ir_list *before = f->list;
    f->list = list;
    return before;
}

ir_stmt *c_new_stmt(c_function *f, ir_kind kind)
{
    ir_list nowhere = {0};
    return ir_emit(f->module, &nowhere, kind);
}

ir_expr *c_keep(c_function *f, ir_expr *value, int since)
{
    ir_list *list = f->list;
    if (!value || since == list->count)
        return value;
    ir_map assigned = ir_assigned_vars(ir_slice(*list, since, list->count));
    if (!ir_uses_any(value, &assigned))
        return value;
    ir_stmt *copy = ir_assign(list, ir_var(f->module, value->type, "kept"), value);
    memmove(list->items + since + 1, list->items + since, (list->count - 1 - since) * sizeof copy);
    list->items[since] = copy;
    return copy->var;
}

const char *c_text(c_function *f, CXCursor cursor)
{
    return c_quote(f->source, c_extent(cursor), MAX_TEXT);
}

CXCursor c_operand(c_function *f, CXCursor cursor, int index)
{
    c_cursors operands = c_operands(f->source, cursor);
    if (index < 0)
        index += operands.count;
    if (index < 0 || index >= operands.count)
        c_fail(f, "libclang can't read this expression");
    return operands.items[index];
}
