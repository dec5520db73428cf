/* Decides where each object lives: in a variable, in a private or local array, in the bytecode as a constant,
 * or on the host. */
#include <string.h>

#include "compiler/front/lower.h"

enum {
    /* Larger tables are read from the host like other arrays, as devices have little constant memory. */
    MAX_CONSTANT_BYTES = 16 * 1024
};

static c_place remember(c_function *f, ir_map *map, CXCursor declaration, c_place place)
{
    c_place *kept = IR_NEW(f->module, c_place);
    *kept = place;
    ir_put(f->module, map, c_key(f->source, declaration), kept);
    return place;
}

static bool is_addressed(c_function *f, CXCursor declaration)
{
    return ir_get(&f->addressed, c_key(f->source, declaration)) != NULL;
}

void c_bind_parameter(c_function *f, CXCursor parameter, ir_expr *argument)
{
    c_visit visit = c_enter(f, parameter);
    c_place place = {.text = argument->name};
    place.type = c_spelt_type(f, clang_getCursorType(parameter), c_operands(f->source, parameter));
    if (place.type->kind == C_ARRAY)
        place.type = c_pointer_to(f, place.type->element);
    if (!place.type->scalar) {
        place.address = argument;
    } else if (is_addressed(f, parameter)) {
        place = c_new_object(f, place.type, IR_PRIVATE, argument->name);
        c_store(f, place, (c_value){.type = place.type, .expr = argument});
    } else {
        place.var = argument;
    }
    remember(f, &f->locals, parameter, place);
    c_leave(f, visit);
}

static c_place constant_place(c_function *f, c_type *type, const char *name, const unsigned char *bytes,
                              int64_t size)
{
    ir_array *array = ir_array_new(f->module, IR_CONSTANT, name, size ? size : 1, type->align);
    array->data = bytes;
    return (c_place){.type = type, .address = ir_address(f->module, array), .text = name};
}

/* libclang spells a literal with named escapes and three-digit octal ones only. */
static unsigned char next_character(const char **spelling)
{
    const char *at = *spelling;
    static const char letters[] = "abfnrtv";
    if (at[0] != '\\') {
        *spelling += 1;
        return at[0];
    }
    if (at[1] >= '0' && at[1] <= '7') {
        *spelling += 4;
        return (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0');
    }
    *spelling += 2;
    const char *letter = strchr(letters, at[1]);
    return letter ? "\a\b\f\n\r\t\v"[letter - letters] : at[1];
}

c_place c_string_literal(c_function *f, CXCursor literal)
{
    c_type *type = c_type_of(f, literal);
    if (type->kind != C_ARRAY || !ir_equals(type->element->bytes, 1))
        c_fail(f, "a task can't use wide string literals");
    int64_t size = c_constant_size(f, type);
    unsigned char *bytes = ir_alloc(f->module, size + 1);
    const char *spelling = strchr(c_name(f->source, literal), '"') + 1;
    for (int64_t i = 0; i < size && *spelling != '"'; i++)
        bytes[i] = next_character(&spelling);
    return constant_place(f, type, "string", bytes, size);
}

static bool has_attribute(c_function *f, CXCursor declaration, const char *name)
{
    if (!clang_Cursor_hasAttrs(declaration))
        return false;
    IR_EACH (child, c_children(f->source, declaration))
        if (clang_isAttribute(child.kind) &&
            (c_starts_with(f->source, child, name) ||
             c_starts_with(f->source, child, ir_format(f->module, "__%s__", name))))
            return true;
    return false;
}

static bool is_read_only(c_function *f, CXCursor declaration, c_type *type)
{
    CXType clang = clang_getCanonicalType(clang_getCursorType(declaration));
    return clang_isConstQualifiedType(clang) && !clang_isVolatileQualifiedType(clang) &&
           !c_holds_pointer(f, type) && !has_attribute(f, declaration, "weak");
}

/* Its address is NULL unless the initialiser is constant. */
static c_place as_constant(c_function *f, CXCursor declaration, c_type *type, c_initials parts)
{
    const unsigned char *bytes = c_constant_bytes(f, type, parts);
    if (!bytes)
        return (c_place){0};
    return constant_place(f, type, c_name(f->source, declaration), bytes, c_constant_size(f, type));
}

static c_place static_constant(c_function *f, CXCursor definition, c_type *type)
{
    c_require_parsed(f, definition);
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(definition);
    c_initials parts = {0};
    ir_list unused = {0}, *list = c_switch_list(f, &unused), *scope = f->scope;
    f->scope = &unused;
    if (!clang_Cursor_isNull(initialiser))
        parts = c_read_initialiser(f, type, initialiser);
    f->scope = scope;
    c_switch_list(f, list);
    return as_constant(f, definition, type, parts);
}

static c_place function_static(c_function *f, CXCursor declaration)
{
    c_type *type = c_type_of(f, declaration);
    c_place place = is_read_only(f, declaration, type) ? static_constant(f, declaration, type) : (c_place){0};
    if (!place.address)
        c_fail(f,
               "the static variable '%s' must be const and hold no pointers; otherwise move it to file scope",
               c_name(f->source, declaration));
    return place;
}

static c_place file_scope_variable(c_function *f, CXCursor declaration)
{
    const char *name = c_name(f->source, declaration);
    const CXCursor *last = ir_get(&f->source->declared, c_key(f->source, declaration));
    if (!last)
        c_fail(f, "declare '%s' at file scope", name);
    if (clang_getCursorTLSKind(*last) != CXTLS_None)
        c_fail(f, "a task can't use the thread-local variable '%s'", name);
    if (c_claim_mark(f->source, C_MARK_LOCAL, c_head(*last)))
        c_fail(f, "'%s' is TORNADO_LOCAL, so declare it inside the task", name);

    c_type *type = c_type_of(f, *last);
    int64_t bytes = type->bytes ? c_constant_size(f, type) : 0;
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (!clang_Cursor_isNull(definition) && bytes && bytes <= MAX_CONSTANT_BYTES &&
        is_read_only(f, definition, type)) {
        c_place place = static_constant(f, definition, type);
        if (place.address)
            return place;
    }
    ir_array *array = ir_array_new(f->module, IR_EXTERNAL, name, bytes, type->align);
    array->index = f->task->externals.count;
    IR_PUSH(f->module, &f->task->externals, {name, bytes > 0});
    return (c_place){.type = type, .address = ir_address(f->module, array), .text = name};
}

c_place c_variable(c_function *f, CXCursor declaration)
{
    if (declaration.kind == CXCursor_FunctionDecl)
        c_fail(f, "a task can't use function pointers");
    const void *key = c_key(f->source, declaration);
    const c_place *known = ir_get(&f->locals, key);
    if (!known)
        known = ir_get(&f->task->statics, key);
    if (known)
        return *known;
    if (declaration.kind != CXCursor_VarDecl || !clang_Cursor_hasVarDeclGlobalStorage(declaration))
        c_fail(f, "libclang can't read the declaration of '%s'", c_name(f->source, declaration));
    bool has_linkage = clang_getCursorLinkage(declaration) != CXLinkage_NoLinkage;
    return remember(f, &f->task->statics, declaration,
                    has_linkage ? file_scope_variable(f, declaration) : function_static(f, declaration));
}

static c_place new_variable(c_function *f, CXCursor declaration, c_type *type, bool is_local)
{
    const char *name = c_name(f->source, declaration);
    c_require_values(f, c_innermost(type));
    c_place place = {.type = type, .text = name};
    if (is_local || !type->scalar || is_addressed(f, declaration))
        place = c_new_object(f, type, is_local ? IR_LOCAL : IR_PRIVATE, name);
    else
        place.var = ir_var(f->module, type->scalar, name);
    return remember(f, &f->locals, declaration, place);
}

static void declare_variable(c_function *f, CXCursor declaration, bool is_local)
{
    if (has_attribute(f, declaration, "cleanup"))
        c_fail(f, "a task can't use the cleanup attribute");
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) && !is_local)
        return; /* until it is used */
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(declaration);
    bool is_initialised = !clang_Cursor_isNull(initialiser);
    if (is_local && is_initialised)
        c_fail(f,
               "a TORNADO_LOCAL variable can't have an initialiser; assign to it, then use tornado_barrier");

    CXType clang = clang_getCursorType(declaration);
    if (clang.kind == CXType_Auto && c_has_variable_size(clang)) {
        c_value value = c_rvalue(f, initialiser);
        c_store(f, new_variable(f, declaration, value.type, false), value);
        return;
    }
    c_cursors sizes = c_operands(f->source, declaration);
    sizes.count -= is_initialised;
    c_type *type = c_spelt_type(f, clang, sizes);
    ir_list *scope = f->scope, declarations = {0};
    /* Whether a const table needs memory of its own shows only once its initialiser is read. */
    bool is_table = is_initialised && type->kind == C_ARRAY && is_read_only(f, declaration, type) &&
                    type->bytes->op == IR_CONST && type->bytes->value.i <= MAX_CONSTANT_BYTES;
    f->scope = is_table ? &declarations : scope;
    c_place place = new_variable(f, declaration, type, is_local);
    f->scope = scope;
    /* The IR's variables have no scope, so this says that no value comes from the last iteration. */
    if (!is_initialised && place.var)
        ir_assign(f->list, place.var, ir_like(place.var, 0));
    if (!is_initialised)
        return;
    c_initials parts = c_read_initialiser(f, type, initialiser);
    c_place constant = is_table ? as_constant(f, declaration, type, parts) : (c_place){0};
    if (constant.address) {
        remember(f, &f->locals, declaration, constant);
    } else {
        ir_extend(scope, declarations);
        c_initialise(f, place, parts);
    }
}

void c_declare(c_function *f, CXCursor statement)
{
    bool is_local = false;
    IR_EACH (declaration, c_children(f->source, statement)) {
        c_visit visit = c_enter(f, declaration);
        if (declaration.kind == CXCursor_VarDecl) {
            c_require_parsed(f, declaration);
            is_local |=
                c_claim_mark(f->source, C_MARK_LOCAL, (c_range){c_extent(statement).begin, f->position + 1});
            declare_variable(f, declaration, is_local);
        } else if (declaration.kind == CXCursor_TypedefDecl) {
            CXType type = clang_getTypedefDeclUnderlyingType(declaration);
            remember(f, &f->locals, declaration,
                     (c_place){.type = c_spelt_type(f, type, c_operands(f->source, declaration))});
        }
        c_leave(f, visit);
    }
}
