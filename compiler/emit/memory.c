/* Declarations of arrays, and accesses. One that differs from its view goes through a type that may alias. */
#include <inttypes.h>

#include "compiler/emit/emitter.h"

enum {
    VALUES_PER_LINE = 8
};

/* Declarations */

/* The type, exempt from the rules of aliasing. On a CPU, a vector of it needs only its element's alignment.
 */
static const char *lenient_type(emitter *e, ir_type type)
{
    const char *plain = emit_type(e, type), *name = emit_format(e, "any_%s", emit_type_tag(e, type));
    if (ir_lanes(type) > 1 && e->dialect->vectors_may_alias)
        return plain;
    if (emit_is_new(e, name)) {
        bool unaligned = ir_lanes(type) > 1 && !e->target->gpu_schedules;
        ir_text_format(&e->directives, "typedef %s %s __attribute__((may_alias%s));\n", plain, name,
                       unaligned ? emit_format(e, ", aligned(%d)", ir_bytes(ir_element(type))) : "");
    }
    return name;
}

static const char *pointer_to(emitter *e, const array_view *view, const char *type)
{
    const char *space = e->dialect->pointers[view->array->space];
    return emit_format(e, "%s%s%s *", space ? space : "", view->written ? "" : "const ", type);
}

static const char *element_type(emitter *e, const array_view *view)
{
    return view->mixed && view->type != IR_U8 ? lenient_type(e, view->type) : emit_type(e, view->type);
}

const char *emit_pointer_type(emitter *e, const array_view *view)
{
    return pointer_to(e, view, element_type(e, view));
}

const char *emit_array_definition(emitter *e, const array_view *view)
{
    const ir_array *array = view->array;
    const char *space = e->dialect->spaces[array->space];
    int size = ir_bytes(view->type);
    int64_t count = (array->bytes + size - 1) / size;
    ir_text text = {.module = e->module};
    ir_text_format(&text, "%s%s %s[%" PRId64 "]", space ? space : "", element_type(e, view), view->name,
                   count);
    if (view->align > size)
        ir_text_format(&text, " __attribute__((aligned(%d)))", view->align);
    for (int64_t i = 0; array->space == IR_CONSTANT && i < count; i++) {
        ir_expr *value = ir_const(e->module, view->type, ir_value_read(view->type, array->data + i * size));
        ir_text_format(&text, "%s%s%s,%s", i ? "" : " = {", i % VALUES_PER_LINE ? " " : "\n    ",
                       emit_expr(e, value), i == count - 1 ? "\n}" : "");
    }
    ir_text_add(&text, ";");
    return ir_text_string(&text);
}

/* Accesses */

static const char *cast_address(emitter *e, const ir_stmt *access, const char *type)
{
    const array_view *view = ir_get(&e->kernel.views, access->array);
    ir_expr *index = emit_index(access->offset, view->type);
    const char *pointer = pointer_to(e, view, type);
    if (index)
        return emit_format(e, "(%s)&%s[%s]", pointer, view->name, emit_integer(e, index));
    return emit_format(e, "(%s)&((%s)%s)[%s]", pointer, pointer_to(e, view, "char"), view->name,
                       emit_integer(e, access->offset));
}

const char *emit_address(emitter *e, const ir_stmt *access, ir_type type)
{
    return cast_address(e, access, emit_type(e, type));
}

const char *emit_access(emitter *e, const ir_stmt *access)
{
    const array_view *view = ir_get(&e->kernel.views, access->array);
    ir_type type = emit_memory_type(ir_access_type(access));
    ir_expr *index = type == view->type ? emit_index(access->offset, type) : NULL;
    if (index)
        return emit_format(e, "%s[%s]", view->name, emit_integer(e, index));
    return emit_format(
        e, "*%s",
        cast_address(e, access, type == view->type ? element_type(e, view) : lenient_type(e, type)));
}
