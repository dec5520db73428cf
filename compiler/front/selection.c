/* Expressions that evaluate only some of their operands. An operand that needs no statement and can't trap
 * stays part of one expression, which later passes read more easily than a branch. */
#include "compiler/front/lower.h"

typedef struct branch {
    ir_list list;
    c_value value;
} branch;

static bool is_speculable(const branch *taken)
{
    return !taken->list.count && !ir_may_trap(taken->value.expr);
}

static void lower_branch(c_function *f, branch *into, CXCursor cursor)
{
    ir_list *outer = c_switch_list(f, &into->list);
    into->value = c_rvalue(f, cursor);
    c_switch_list(f, outer);
}

c_value c_logical(c_function *f, CXCursor left, CXCursor right, bool is_and)
{
    ir_expr *first = c_condition(f, left);
    if (ir_equals(first, !is_and) && c_skip_dead_code(f, right))
        return c_number(f, ir_cast(IR_I32, first));
    branch rest = {0};
    lower_branch(f, &rest, right);
    ir_expr *second = c_truth(f, rest.value);
    if (is_speculable(&rest))
        return c_number(f, ir_cast(IR_I32, ir_binary(is_and ? IR_AND : IR_OR, first, second)));
    ir_expr *result = ir_var(f->module, IR_BOOL, is_and ? "both" : "either");
    ir_assign(&rest.list, result, second);
    ir_stmt *choice = ir_if(f->list, is_and ? first : ir_not(first));
    choice->body = rest.list;
    ir_assign(&choice->otherwise, result, ir_bool(f->module, !is_and));
    return c_number(f, ir_cast(IR_I32, result));
}

static c_type *result_type(c_function *f, CXCursor cursor, c_value a, c_value b)
{
    c_type *type = c_type_of(f, cursor);
    if (type->kind != C_ARRAY && !c_has_variable_size(type->clang))
        return type;
    /* Only our own types know the sizes. */
    bool is_null = a.type->kind != C_POINTER || a.expr->op == IR_CONST;
    return is_null && b.type->kind == C_POINTER ? b.type : a.type;
}

c_value c_conditional(c_function *f, CXCursor cursor, CXCursor condition, CXCursor then, CXCursor otherwise)
{
    branch branches[2] = {{.value = c_rvalue(f, condition)}};
    ir_expr *holds = c_truth(f, branches[0].value);
    bool has_then = !clang_Cursor_isNull(then);
    if (has_then && holds->op == IR_CONST && c_skip_dead_code(f, holds->value.u ? otherwise : then)) {
        c_value value = c_rvalue(f, holds->value.u ? then : otherwise);
        return c_convert(f, value, result_type(f, cursor, value, value));
    }
    if (has_then)
        lower_branch(f, &branches[0], then);
    lower_branch(f, &branches[1], otherwise);

    c_type *type = result_type(f, cursor, branches[0].value, branches[1].value);
    c_require_values(f, type);
    c_place result = {.type = type};
    if (type->scalar && is_speculable(&branches[0]) && is_speculable(&branches[1]))
        return (c_value){.type = type,
                         .expr = ir_select(holds, c_convert(f, branches[0].value, type).expr,
                                           c_convert(f, branches[1].value, type).expr)};
    /* Setting it first shows that it is dead before here, so the branches around needn't pass it on. */
    if (type->scalar)
        result.var =
            ir_assign(f->list, ir_var(f->module, type->scalar, "choice"), ir_int(f->module, type->scalar, 0))
                ->var;
    else if (type->kind != C_VOID)
        result = c_new_object(f, type, IR_PRIVATE, NULL);
    for (int i = 0; i < 2 && type->kind != C_VOID; i++) {
        ir_list *outer = c_switch_list(f, &branches[i].list);
        c_store(f, result, branches[i].value);
        c_switch_list(f, outer);
    }
    ir_stmt *choice = ir_if(f->list, holds);
    choice->body = branches[0].list;
    choice->otherwise = branches[1].list;
    return c_load(f, result);
}

/* Asks libclang for the same selection with numbers as its results. */
static int probe_generic(c_function *f, CXCursor cursor, c_cursors operands)
{
    const char *text = f->source->parsed_text, *question = "";
    c_range whole = c_extent(cursor);
    int from = whole.begin;
    for (int i = 1; i < operands.count; i++) {
        c_range result = c_extent(operands.items[i]);
        question = ir_format(f->module, "%s%.*s %d", question, result.begin - from, text + from, i);
        from = result.end;
    }
    int64_t chosen;
    if (!c_starts_with(f->source, cursor, "_Generic") ||
        !c_probe(f->source, whole, ir_format(f->module, "%s)", question), &chosen) || chosen < 1 ||
        chosen >= operands.count)
        c_fail(f, "libclang can't tell which branch this _Generic selects");
    return (int)chosen;
}

static bool name_the_same(c_function *f, CXCursor a, CXCursor b)
{
    a = c_bare(f->source, a);
    b = c_bare(f->source, b);
    return a.kind == CXCursor_DeclRefExpr && b.kind == CXCursor_DeclRefExpr &&
           clang_equalCursors(clang_getCursorReferenced(a), clang_getCursorReferenced(b));
}

/* libclang doesn't say which branch is chosen, and asking costs another parse. But mostly those that have the
 * result's type are all alike. */
static CXCursor generic_choice(c_function *f, CXCursor cursor)
{
    c_cursors operands = c_operands(f->source, cursor);
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    int chosen = 0, candidates = 0;
    for (int i = 1; i < operands.count; i++)
        if (clang_equalTypes(type, clang_getCanonicalType(clang_getCursorType(operands.items[i])))) {
            candidates += !chosen || !name_the_same(f, operands.items[chosen], operands.items[i]);
            chosen = i;
        }
    return operands.items[candidates == 1 ? chosen : probe_generic(f, cursor, operands)];
}

CXCursor c_selected(c_function *f, CXCursor cursor)
{
    for (;;) {
        if (cursor.kind == CXCursor_ParenExpr ||
            (cursor.kind == CXCursor_UnaryOperator &&
             clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_Extension))
            cursor = c_operand(f, cursor, 0);
        else if (cursor.kind == CXCursor_GenericSelectionExpr)
            cursor = generic_choice(f, cursor);
        else if (cursor.kind == CXCursor_UnexposedExpr && c_operands(f->source, cursor).count == 3 &&
                 c_starts_with(f->source, cursor, "__builtin_choose_expr"))
            cursor = c_operand(f, cursor, c_integer_constant(f, c_operand(f, cursor, 0)) ? 1 : 2);
        else
            return cursor;
    }
}
