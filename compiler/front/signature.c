/* Writes a task's tornado_signature, for callers that have no C compiler to check their arguments. The
 * bytecode can't serve, as its pointers have no types. */
#include <string.h>
#include <tornado/record.h>

#include "compiler/front/unit.h"

static tornado_kind kind_of(CXType type)
{
    if (type.kind == CXType_Enum)
        return kind_of(clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type))));
    if (type.kind >= CXType_Char_U && type.kind <= CXType_UInt128)
        return TORNADO_KIND_UNSIGNED;
    if (type.kind >= CXType_Char_S && type.kind <= CXType_Int128)
        return TORNADO_KIND_SIGNED;
    switch (type.kind) {
    case CXType_Void:
        return TORNADO_KIND_VOID;
    case CXType_Bool:
        return TORNADO_KIND_BOOL;
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double:
        return TORNADO_KIND_FLOAT;
    case CXType_Pointer:
        return TORNADO_KIND_POINTER;
    default:
        return TORNADO_KIND_STRUCT;
    }
}

static size_t bytes_of(CXType type)
{
    long long bytes = type.kind == CXType_Void ? 0 : clang_Type_getSizeOf(type);
    return bytes > 0 ? bytes : 0;
}

static bool is_array(CXType type)
{
    return clang_getArrayElementType(type).kind != CXType_Invalid;
}

static tornado_parameter describe(c_source *source, const char *name, CXType spelt)
{
    CXType type = clang_getCanonicalType(spelt);
    tornado_parameter described = {.name = name, .type = c_string(source, clang_getTypeSpelling(spelt))};
    if (type.kind != CXType_Pointer && !is_array(type)) {
        described.kind = kind_of(type);
        described.bytes = bytes_of(type);
        return described;
    }
    /* libclang puts the qualifiers of elements on their array. */
    CXType element = type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
    for (; is_array(element); element = clang_getArrayElementType(element))
        described.is_const |= clang_isConstQualifiedType(element) != 0;
    described.is_const |= clang_isConstQualifiedType(element) != 0;
    described.kind = TORNADO_KIND_POINTER;
    described.bytes = sizeof(void *);
    described.element_kind = kind_of(element);
    described.element_bytes = bytes_of(element);
    return described;
}

static void write_string(const char *text, FILE *out)
{
    fputc('"', out);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        fprintf(out, *letter < ' ' || strchr("\"\\?", *letter) ? "\\%03o" : "%c", *letter);
    fputs("\", ", out);
}

static void write_parameter(tornado_parameter p, FILE *out)
{
    fputs("    {", out);
    write_string(p.name, out);
    write_string(p.type, out);
    fprintf(out, "%zu, %zu, (tornado_kind)%d, (tornado_kind)%d, %d},\n", p.bytes, p.element_bytes, p.kind,
            p.element_kind, p.is_const);
}

void c_write_signature(const c_task *task, const char *prefix, FILE *out)
{
    c_source *source = task->source;
    int count = clang_Cursor_getNumArguments(task->cursor), hidden = task->entry->parameters.count - count;
    fprintf(out, "static const tornado_parameter %sparameters_[] = {\n", prefix);
    for (int i = 0; i < count; i++) {
        CXCursor cursor = clang_Cursor_getArgument(task->cursor, i);
        tornado_parameter p = describe(source, c_name(source, cursor), clang_getCursorType(cursor));
        if (task->entry->parameters.items[hidden + i].role == IR_CONTEXT)
            p.kind = TORNADO_KIND_CONTEXT;
        write_parameter(p, out);
    }
    write_parameter(describe(source, "", clang_getCursorResultType(task->cursor)), out);
    fprintf(out,
            "};\nstatic const tornado_signature %ssignature_ = {%sparameters_, %d, %sparameters_ + %d};\n",
            prefix, prefix, count, prefix, count);
}
