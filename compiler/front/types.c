/* C's types, with the sizes of VLAs as expressions. */
#include <string.h>

#include "compiler/front/lower.h"
#include "compiler/limits.h"

static struct c_type *new_type(c_function *f, struct c_type model)
{
    struct c_type *type = IR_NEW(f->module, struct c_type);
    *type = model;
    return type;
}

c_type *c_number_type(c_function *f, ir_type scalar)
{
    int bytes = ir_bytes(scalar);
    return new_type(
        f, (struct c_type){
               .kind = C_NUMBER, .scalar = scalar, .bytes = ir_i64(f->module, bytes), .align = bytes});
}

c_type *c_pointer_to(c_function *f, c_type *element)
{
    struct c_type *type = new_type(f, *c_number_type(f, IR_PTR));
    type->kind = C_POINTER;
    type->element = element;
    return type;
}

c_type *c_loosened(c_function *f, c_type *type, int64_t align)
{
    if (type->align <= align)
        return type;
    struct c_type *loose = new_type(f, *type);
    loose->align = (int)align;
    if (type->kind == C_ARRAY || type->kind == C_VECTOR)
        loose->element = c_loosened(f, type->element, align);
    return loose;
}

/* The type's name at the end of the file, or NULL. */
static const char *file_scope_name(c_function *f, CXCursor declaration)
{
    const char *name = c_string(f->source, clang_getTypeSpelling(clang_getCursorType(declaration)));
    CXCursor parent = declaration;
    do
        parent = clang_getCursorLexicalParent(parent);
    while (parent.kind == CXCursor_StructDecl || parent.kind == CXCursor_UnionDecl);
    bool is_visible = parent.kind == CXCursor_TranslationUnit && c_position(declaration) > 0;
    return is_visible && !strpbrk(name, "(:") ? name : NULL;
}

static void note_fact(c_function *f, const char *fact)
{
    IR_EACH (known, f->source->layout_facts)
        if (!strcmp(known, fact))
            return;
    IR_PUSH(f->module, &f->source->layout_facts, fact);
}

static const char *note_size(c_function *f, CXType type)
{
    const char *name = file_scope_name(f, clang_getTypeDeclaration(type));
    if (name)
        note_fact(f, ir_format(f->module, "sizeof(%s) == %lld", name, clang_Type_getSizeOf(type)));
    return name;
}

static ir_type scalar_of(c_function *f, CXType type)
{
    int bytes = (int)clang_Type_getSizeOf(type);
    switch (type.kind) {
    case CXType_Bool:
        return IR_BOOL;
    case CXType_Char_U:
    case CXType_Char_S:
        note_fact(f, type.kind == CXType_Char_S ? "(char)-1 == -1" : "(char)-1 == 255");
        return ir_integer_type(1, type.kind == CXType_Char_S);
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
    case CXType_ULongLong:
        return ir_integer_type(bytes, false);
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
    case CXType_LongLong:
        return ir_integer_type(bytes, true);
    case CXType_Float16:
        return IR_F16;
    case CXType_Float:
        return IR_F32;
    case CXType_Double:
        return IR_F64;
    case CXType_Enum:
        if (bytes <= 0)
            return IR_VOID;
        note_size(f, type);
        return scalar_of(
            f, clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type))));
    default:
        return IR_VOID;
    }
}

static bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

static CXType inner_type(CXType type)
{
    return type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getElementType(type);
}

bool c_has_variable_size(CXType type)
{
    for (type = clang_getCanonicalType(type); type.kind == CXType_Pointer || is_array(type);
         type = clang_getCanonicalType(inner_type(type)))
        if (type.kind == CXType_VariableArray)
            return true;
    return false;
}

/* Unlike the canonical type, this keeps the typedefs inside, which may lower an alignment. */
static CXType without_outer_names(CXType type)
{
    while (type.kind == CXType_Elaborated || type.kind == CXType_Typedef)
        type = type.kind == CXType_Elaborated
                   ? clang_Type_getNamedType(type)
                   : clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
    return type.kind == CXType_Pointer || is_array(type) ? type : clang_getCanonicalType(type);
}

typedef struct field_reader {
    ir_module *module;
    c_cursors found;
} field_reader;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    field_reader *reader = data;
    IR_PUSH(reader->module, &reader->found, cursor);
    return CXVisit_Continue;
}

static c_cursors field_cursors(c_function *f, CXType record)
{
    field_reader reader = {.module = f->module};
    clang_Type_visitFields(record, add_field, &reader);
    return reader.found;
}

typedef struct type_extent {
    int nesting, members;
} type_extent;

static void require_nesting(c_function *f, int nesting)
{
    if (nesting > LIMIT_TYPE_NESTING)
        c_fail(f, "types nest more than %d deep", LIMIT_TYPE_NESTING);
}

/* It comes before any other question, as libclang too walks a type as a tree. A record that is only pointed
 * to isn't entered: it may be the one that holds the pointer. */
static type_extent require_within_limits(c_function *f, CXType type, int depth)
{
    int levels = 0;
    bool is_pointed_to = false;
    for (type = clang_getCanonicalType(type); type.kind == CXType_Pointer || is_array(type);
         type = clang_getCanonicalType(inner_type(type))) {
        is_pointed_to |= type.kind == CXType_Pointer;
        require_nesting(f, depth + ++levels);
    }
    if (type.kind != CXType_Record || is_pointed_to)
        return (type_extent){levels, 0};

    const void *key = c_key(f->source, clang_getTypeDeclaration(type));
    type_extent *record = ir_get(&f->source->type_extents, key);
    require_nesting(f, depth + levels + (record ? record->nesting : 1));
    if (!record) {
        record = IR_NEW(f->module, type_extent);
        IR_EACH (field, field_cursors(f, type)) {
            type_extent member = require_within_limits(f, clang_getCursorType(field), depth + levels + 1);
            record->nesting = member.nesting < record->nesting ? record->nesting : member.nesting + 1;
            record->members += member.members + 1;
            if (record->members > LIMIT_MEMBERS)
                c_fail(f, "a struct or union has over %d members, with those of its members", LIMIT_MEMBERS);
        }
        ir_put(f->module, &f->source->type_extents, key, record);
    }
    return (type_extent){levels + record->nesting, record->members};
}

c_type *c_type_from(c_function *f, CXType named)
{
    require_within_limits(f, named, 0);
    CXType type = without_outer_names(named);
    struct c_type *result =
        new_type(f, (struct c_type){.kind = C_OPAQUE, .align = 1, .clang = clang_getCanonicalType(type)});
    if (type.kind == CXType_Void) {
        result->kind = C_VOID;
        result->bytes = ir_i64(f->module, 1); /* as in GNU C's pointer arithmetic */
        return result;
    }
    if (type.kind == CXType_Invalid || type.kind == CXType_Dependent ||
        (type.kind == CXType_Unexposed &&
         !strcmp(c_string(f->source, clang_getTypeSpelling(type)), "<builtin fn type>")))
        return result;
    long long bytes = clang_Type_getSizeOf(named), align = clang_Type_getAlignOf(named);
    result->bytes = bytes >= 0 ? ir_i64(f->module, bytes) : NULL;
    result->align = align > 0 ? (int)align : 1;
    result->scalar = scalar_of(f, type);
    if (result->scalar) {
        result->kind = C_NUMBER;
    } else if (type.kind == CXType_Pointer) {
        result->kind = C_POINTER;
        result->scalar = IR_PTR;
        result->element = c_type_from(f, inner_type(type));
    } else if (is_array(type) || type.kind == CXType_Vector || type.kind == CXType_ExtVector) {
        result->kind = is_array(type) ? C_ARRAY : C_VECTOR;
        result->element = c_type_from(f, inner_type(type));
        result->count = clang_getNumElements(type);
        if (is_array(type))
            result->align = result->element->align;
        result->element = c_loosened(f, result->element, result->align);
    } else if (type.kind == CXType_Record) {
        result->kind = clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl ? C_UNION : C_STRUCT;
    }
    return result;
}

c_type *c_type_of(c_function *f, CXCursor cursor)
{
    return c_type_from(f, clang_getCursorType(cursor));
}

c_type *c_spelt_type(c_function *f, CXType type, c_cursors sizes)
{
    if (!c_has_variable_size(type))
        return c_type_from(f, type);
    if (type.kind == CXType_Elaborated)
        return c_spelt_type(f, clang_Type_getNamedType(type), sizes);
    if (type.kind == CXType_Typedef)
        return c_variable(f, clang_getTypeDeclaration(type)).type;
    if (type.kind == CXType_Pointer)
        return c_pointer_to(f, c_spelt_type(f, inner_type(type), sizes));
    if (type.kind == CXType_Unexposed && sizes.count == 1 && sizes.items[0].kind == CXCursor_ParenExpr)
        return c_unevaluated_type(f, sizes.items[0]); /* typeof */
    if (!is_array(type) || (!sizes.count && type.kind != CXType_IncompleteArray))
        c_fail(f, "spell out the sizes of the variable-length type '%s'",
               c_string(f->source, clang_getTypeSpelling(type)));

    /* A copy, as the variables in the size may change later. */
    ir_expr *count = NULL;
    if (type.kind != CXType_IncompleteArray)
        count = ir_let(f->list, "length", ir_cast(IR_I64, c_rvalue(f, sizes.items[--sizes.count]).expr));
    struct c_type *array = new_type(f, *c_type_from(f, type));
    array->element = c_spelt_type(f, inner_type(type), sizes);
    array->bytes = count ? ir_mul(count, c_size(f, array->element)) : NULL;
    return array;
}

c_type *c_innermost(c_type *type)
{
    while (type->kind == C_ARRAY)
        type = type->element;
    return type;
}

bool c_is_record(c_type *type)
{
    return type->kind == C_STRUCT || type->kind == C_UNION;
}

bool c_is_aggregate(c_type *type)
{
    return c_is_record(type) || type->kind == C_ARRAY || type->kind == C_VECTOR;
}

bool c_same_type(c_type *a, c_type *b)
{
    if (a->kind != b->kind || a->scalar != b->scalar || a->bytes != b->bytes)
        return false;
    if (c_is_record(a))
        return clang_equalCursors(clang_getTypeDeclaration(a->clang), clang_getTypeDeclaration(b->clang));
    return !c_is_aggregate(a) || c_same_type(a->element, b->element);
}

bool c_holds_pointer(c_function *f, c_type *type)
{
    if (c_is_record(type))
        IR_EACH (field, c_fields_of(f, type))
            if (c_holds_pointer(f, field.type))
                return true;
    return type->kind == C_POINTER || (type->kind == C_ARRAY && c_holds_pointer(f, type->element));
}

void c_require_values(c_function *f, c_type *type)
{
    if (type->kind == C_VECTOR)
        type = type->element;
    if (type->kind != C_OPAQUE)
        return;
    if (type->clang.kind == CXType_FunctionProto || type->clang.kind == CXType_FunctionNoProto)
        c_fail(f, "a task can't use function pointers");
    if (type->clang.kind == CXType_Dependent)
        c_fail(f, "this uses a declaration that libclang can't read");
    c_fail(f, "a task can't use the type '%s'", c_string(f->source, clang_getTypeSpelling(type->clang)));
}

ir_expr *c_size(c_function *f, c_type *type)
{
    if (!type->bytes)
        c_fail(f, "the size of '%s' is unknown here",
               c_string(f->source, clang_getTypeSpelling(type->clang)));
    if (c_is_record(type))
        c_fields_of(f, type);
    return type->bytes;
}

int64_t c_constant_size(c_function *f, c_type *type)
{
    ir_expr *bytes = c_size(f, type);
    if (bytes->op != IR_CONST)
        c_fail(f, "this needs a type of a fixed size");
    return bytes->value.i;
}

static c_field read_field(c_function *f, CXCursor cursor)
{
    c_field field = {.type = c_type_of(f, cursor), .bit_offset = clang_Cursor_getOffsetOfField(cursor)};
    if (!clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(field.type->clang)))
        field.name = c_name(f->source, cursor);
    if (clang_Cursor_isBitField(cursor))
        field.bit_width = clang_getFieldDeclBitWidth(cursor);
    if (field.bit_offset < 0)
        c_fail(f, "libclang can't lay out the field '%s'", c_name(f->source, cursor));
    return field;
}

c_fields c_fields_of(c_function *f, c_type *record)
{
    CXCursor declaration = clang_getTypeDeclaration(record->clang);
    c_fields *fields = ir_get(&f->source->fields, c_key(f->source, declaration));
    if (fields)
        return *fields;
    c_require_parsed(f, declaration);
    if (strstr(c_spell(f->module, f->source->text, c_extent(declaration), INT32_MAX), "scalar_storage_order"))
        c_fail(f, "a task can't use a struct with a scalar_storage_order");

    const char *name = note_size(f, record->clang);
    fields = IR_NEW(f->module, c_fields);
    IR_EACH (cursor, field_cursors(f, record->clang)) {
        c_field field = read_field(f, cursor);
        if (field.name && !*field.name)
            continue;
        IR_PUSH(f->module, fields, field);
        if (name && field.name && !field.bit_width)
            note_fact(f, ir_format(f->module, "__builtin_offsetof(%s, %s) == %lld", name, field.name,
                                   (long long)field.bit_offset / 8));
    }
    ir_put(f->module, &f->source->fields, c_key(f->source, declaration), fields);
    return *fields;
}

int c_find_field(c_function *f, c_type *record, const char *name)
{
    c_fields fields = c_fields_of(f, record);
    for (int i = 0; i < fields.count; i++) {
        c_field field = fields.items[i];
        if (field.name ? !strcmp(field.name, name) : c_find_field(f, field.type, name) >= 0)
            return i;
    }
    return -1;
}
