/* Walks expressions. libclang shows C's conversions as implicit casts, so little typing is left to do. */
#include <string.h>

#include "compiler/front/lower.h"

static enum CXChildVisitResult find_non_literal(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_StmtExpr &&
        cursor.kind != CXCursor_InitListExpr)
        return CXChildVisit_Recurse;
    *(bool *)found = true;
    return CXChildVisit_Break;
}

/* NULL unless it converts long double literals, which is how gcc spells DBL_MAX and its kin. */
static ir_expr *narrowed_literal(c_function *f, CXCursor cast, c_type *type, CXCursor operand)
{
    if (!ir_is_float(type->scalar) ||
        clang_getCanonicalType(clang_getCursorType(operand)).kind != CXType_LongDouble)
        return NULL;
    bool has_more = false;
    double value;
    clang_visitChildren(cast, find_non_literal, &has_more);
    return !has_more && c_evaluate_float(cast, &value) ? ir_float(f->module, type->scalar, value) : NULL;
}

static c_value implicit_cast(c_function *f, CXCursor cursor)
{
    CXCursor operand = c_operand(f, cursor, 0);
    c_type *type = c_type_of(f, cursor);
    ir_expr *literal = narrowed_literal(f, cursor, type, operand);
    c_value value = literal ? c_number(f, literal) : c_rvalue(f, operand);
    /* Our own type of a pointer knows more: the sizes of VLAs, and what a void * points to. */
    if (value.type->kind == C_POINTER && type->kind != C_NUMBER)
        return value;
    if (type->kind == C_ARRAY)
        type = c_pointer_to(f, type->element);
    if (f->source->host.is_clang || f->source->host.has_half_arithmetic)
        return c_convert(f, value, type);
    /* gcc rounds to _Float16 only in casts and assignments. */
    if (value.type->scalar == IR_F16 && type->kind == C_NUMBER)
        return (c_value){.type = type,
                         .expr = type->scalar == IR_F16 ? value.expr : ir_cast(type->scalar, value.expr)};
    if (type->scalar == IR_F16 && value.type->kind == C_NUMBER && !ir_is_float(value.type->scalar))
        return (c_value){.type = type, .expr = ir_cast(IR_F32, value.expr)};
    return c_convert(f, value, type);
}

/* The operands before the last, which for a cast or a compound literal belong to its type. */
static c_type *type_before_operand(c_function *f, CXCursor cursor)
{
    c_cursors sizes = c_operands(f->source, cursor);
    sizes.count--;
    return c_spelt_type(f, clang_getCursorType(cursor), sizes);
}

static c_value explicit_cast(c_function *f, CXCursor cursor)
{
    CXCursor operand = c_operand(f, cursor, -1);
    c_type *type = type_before_operand(f, cursor);
    if (type->kind == C_VOID) {
        c_discard(f, operand);
        return c_void(f);
    }
    ir_expr *literal = narrowed_literal(f, cursor, type, operand);
    return c_convert(f, literal ? c_number(f, literal) : c_rvalue(f, operand), type);
}

int64_t c_integer_constant(c_function *f, CXCursor cursor)
{
    int64_t value;
    if (!c_evaluate_integer(cursor, &value))
        c_fail(f, "libclang can't evaluate this constant");
    return value;
}

static c_value integer_of_type(c_function *f, CXCursor cursor, int64_t value)
{
    c_type *type = c_type_of(f, cursor);
    c_require_values(f, type);
    return (c_value){.type = type, .expr = ir_int(f->module, type->scalar, value)};
}

static c_value float_literal(c_function *f, CXCursor cursor)
{
    c_type *type = c_type_of(f, cursor);
    c_require_values(f, type);
    double value;
    if (!c_evaluate_float(cursor, &value))
        c_fail(f, "libclang can't evaluate this constant");
    return c_number(f, ir_float(f->module, type->scalar, value));
}

/* For sizeof(T[n][m]), whose type libclang doesn't give. */
static ir_expr *size_of_spelt_vla(c_function *f, CXCursor cursor)
{
    const char *text = f->source->text;
    c_range whole = c_extent(cursor);
    int start = c_token_at(text, c_token_at(text, whole.begin).end).end;
    int bracket = c_find_punctuator(text, start, '[');
    c_cursors children = c_children(f->source, cursor);
    ir_expr *bytes;
    int64_t element;
    if (children.count && children.items[0].kind == CXCursor_TypeRef &&
        c_has_variable_size(clang_getCursorType(children.items[0])) &&
        c_token_at(text, c_extent(children.items[0]).end).begin == bracket)
        bytes = c_size(f, c_variable(f, clang_getCursorReferenced(children.items[0])).type);
    else if (c_probe(f->source, whole, ir_format(f->module, "sizeof(%.*s)", bracket - start, text + start),
                     &element))
        bytes = ir_i64(f->module, element);
    else
        c_fail(f, "give this variable-length type a name with typedef");
    while (text[bracket] == '[') {
        c_range inside = {bracket, c_find_punctuator(text, bracket + 1, ']')};
        IR_EACH (child, children)
            if (c_contains(inside, c_extent(child).begin)) {
                bytes = ir_mul(bytes, ir_cast(IR_I64, c_rvalue(f, child).expr));
                break;
            }
        bracket = c_token_at(text, inside.end + 1).begin;
    }
    return bytes;
}

static c_value size_of(c_function *f, CXCursor cursor)
{
    int64_t constant;
    if (c_evaluate_integer(cursor, &constant))
        return integer_of_type(f, cursor, constant);
    c_cursors operands = c_operands(f->source, cursor);
    bool of_expression = operands.count == 1 && c_extent(operands.items[0]).end == c_extent(cursor).end;
    ir_expr *bytes =
        of_expression ? c_size(f, c_unevaluated_type(f, operands.items[0])) : size_of_spelt_vla(f, cursor);
    return c_number(f, ir_cast(IR_U64, bytes));
}

static c_place pointed_to(c_function *f, c_value pointer)
{
    if (pointer.type->kind != C_POINTER)
        c_fail(f, "libclang can't read this expression");
    return (c_place){.type = pointer.type->element, .address = pointer.expr};
}

static c_place subscript(c_function *f, CXCursor cursor)
{
    c_value base = c_rvalue(f, c_operand(f, cursor, 0));
    int since = f->list->count;
    c_value index = c_rvalue(f, c_operand(f, cursor, 1));
    base.expr = c_keep(f, base.expr, since);
    if (base.type->kind == C_VECTOR)
        return c_element(f, c_place_at(base), index.expr);
    return pointed_to(f, base.type->kind == C_POINTER ? c_pointer_add(f, base, index.expr)
                                                      : c_pointer_add(f, index, base.expr));
}

static c_place member(c_function *f, CXCursor cursor)
{
    /* libclang shows some of the anonymous members on the way, so all are found by name. */
    CXCursor base = c_operand(f, cursor, 0);
    while (base.kind == CXCursor_MemberRefExpr &&
           clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(clang_getCursorType(base))))
        base = c_operand(f, base, 0);
    c_value value = c_rvalue(f, base);
    c_place place = value.type->kind == C_POINTER ? pointed_to(f, value) : c_place_at(value);
    const char *name = c_name(f->source, cursor);
    for (;;) {
        int index = c_is_record(place.type) ? c_find_field(f, place.type, name) : -1;
        if (index < 0)
            c_fail(f, "libclang can't read this use of '%s'", name);
        c_field field = c_fields_of(f, place.type).items[index];
        place = c_member(f, place, field);
        if (field.name)
            return place;
    }
}

static c_place compound_literal(c_function *f, CXCursor cursor)
{
    c_type *type = type_before_operand(f, cursor);
    c_initials parts = c_read_initialiser(f, type, c_operand(f, cursor, -1));
    c_place object = c_new_object(f, type, IR_PRIVATE, NULL);
    c_initialise(f, object, parts);
    return object;
}

static bool names_object(CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return clang_getCursorReferenced(cursor).kind != CXCursor_EnumConstantDecl;
    case CXCursor_UnaryOperator:
        return clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_Deref;
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_StringLiteral:
        return true;
    default:
        return false;
    }
}

static c_place place_of(c_function *f, CXCursor cursor)
{
    if (!names_object(cursor))
        c_fail(f, "a task can't assign to this kind of expression, or take its address");
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return c_variable(f, clang_getCursorReferenced(cursor));
    case CXCursor_ArraySubscriptExpr:
        return subscript(f, cursor);
    case CXCursor_MemberRefExpr:
        return member(f, cursor);
    case CXCursor_CompoundLiteralExpr:
        return compound_literal(f, cursor);
    case CXCursor_StringLiteral:
        return c_string_literal(f, cursor);
    default:
        return pointed_to(f, c_rvalue(f, c_operand(f, cursor, 0)));
    }
}

c_place c_lvalue(c_function *f, CXCursor cursor)
{
    cursor = c_selected(f, cursor);
    c_visit visit = c_enter(f, cursor);
    c_place place = place_of(f, cursor);
    if (!place.var)
        place.text = c_text(f, cursor);
    c_leave(f, visit);
    return place;
}

/* libclang has one kind for implicit casts and for all that it has no name for. */
static c_value unexposed(c_function *f, CXCursor cursor)
{
    if (c_is_implicit_cast(f->source, cursor))
        return implicit_cast(f, cursor);
    c_require_values(f, c_type_of(f, cursor));
    const char *text = f->source->text;
    c_cursors operands = c_operands(f->source, cursor);
    if (operands.count == 4 && text[c_token_at(text, c_extent(operands.items[0]).end).begin] == '?')
        return c_conditional(f, cursor, operands.items[0], clang_getNullCursor(), operands.items[3]);
    if (c_starts_with(f->source, cursor, "__builtin_offsetof") ||
        c_starts_with(f->source, cursor, "__builtin_types_compatible_p"))
        return integer_of_type(f, cursor, c_integer_constant(f, cursor));
    c_range first = c_token_at(text, c_extent(cursor).begin);
    const char *word = c_spell(f->module, text, first, first.end - first.begin);
    if (!strncmp(word, "__", 2))
        c_fail(f, "%s", c_why_not_callable(f, word));
    c_fail(f, "a task can't use this kind of expression");
}

static c_value value_of(c_function *f, CXCursor cursor, bool is_used)
{
    if (names_object(cursor))
        return c_load(f, c_lvalue(f, cursor));
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
        return integer_of_type(f, cursor, c_integer_constant(f, cursor));
    case CXCursor_CXXNullPtrLiteralExpr:
        return c_convert(f, c_number(f, ir_i64(f->module, 0)), c_pointer_to(f, c_void(f).type));
    case CXCursor_FloatingLiteral:
        return float_literal(f, cursor);
    case CXCursor_UnaryExpr:
        return size_of(f, cursor);
    case CXCursor_UnaryOperator:
        return c_unary(f, cursor, is_used);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return c_binary(f, cursor);
    case CXCursor_ConditionalOperator:
        return c_conditional(f, cursor, c_operand(f, cursor, 0), c_operand(f, cursor, 1),
                             c_operand(f, cursor, 2));
    case CXCursor_CStyleCastExpr:
        return explicit_cast(f, cursor);
    case CXCursor_CallExpr:
        return c_call(f, cursor);
    case CXCursor_StmtExpr:
        return c_sequence(f, c_children(f->source, cursor).items[0], true);
    case CXCursor_UnexposedExpr:
        return unexposed(f, cursor);
    default:
        c_require_values(f, c_type_of(f, cursor));
        c_fail(f, "a task can't use this kind of expression");
    }
}

static c_value evaluate(c_function *f, CXCursor cursor, bool is_used)
{
    cursor = c_selected(f, cursor);
    c_visit visit = c_enter(f, cursor);
    c_value value = value_of(f, cursor, is_used);
    if (value.expr && value.expr->size > C_MAX_TREE_SIZE)
        value.expr = ir_let(f->list, "part", value.expr);
    c_leave(f, visit);
    return value;
}

c_value c_rvalue(c_function *f, CXCursor cursor)
{
    return evaluate(f, cursor, true);
}

void c_discard(c_function *f, CXCursor cursor)
{
    /* `(void)x` is how an unused variable of any type is excused. */
    if (c_bare(f->source, cursor).kind != CXCursor_DeclRefExpr)
        evaluate(f, cursor, false);
}

ir_expr *c_condition(c_function *f, CXCursor cursor)
{
    return c_truth(f, c_rvalue(f, cursor));
}

c_type *c_unevaluated_type(c_function *f, CXCursor cursor)
{
    ir_list unused = {0}, *outer = c_switch_list(f, &unused);
    bool is_object = names_object(c_selected(f, cursor));
    c_type *type = is_object ? c_lvalue(f, cursor).type : c_rvalue(f, cursor).type;
    c_switch_list(f, outer);
    return type;
}
