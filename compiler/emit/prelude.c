/* Names, types, and the helpers that a source defines when a kernel first needs them.
 *
 * No list of reserved words could be complete, as drivers add macros of their own. So a user's name is a
 * single letter or ends in _ and a number, and no name of ours or of a dialect's does either. */
#include <string.h>

#include "compiler/emit/emitter.h"

enum {
    MAX_NAME_BYTES = 32
};

void emit_unsupported(const emitter *e, const char *lack)
{
    emit_refuse(e->module, e->target, e->kernel.at, lack);
}

const char *emit_identifier(ir_module *module, const char *wanted)
{
    char *name = ir_alloc(module, MAX_NAME_BYTES + 2);
    int length = 0;
    bool gap = false;
    for (const char *c = wanted ? wanted : ""; *c && length < MAX_NAME_BYTES; c++) {
        bool is_letter = (*c | ' ') >= 'a' && (*c | ' ') <= 'z', is_digit = *c >= '0' && *c <= '9';
        if (!is_letter && !(is_digit && length)) {
            gap = length > 0;
            continue;
        }
        if (gap)
            name[length++] = '_';
        name[length++] = *c;
        gap = false;
    }
    /* Otherwise M_PI could become M_PI_2. */
    if (strchr(name, '_'))
        for (char *c = name; *c; c++)
            *c |= *c >= 'A' && *c <= 'Z' ? ' ' : 0;
    return length ? name : "t";
}

const char *emit_name(emitter *e, const char *wanted)
{
    const char *name = emit_identifier(e->module, wanted);
    int earlier = ir_count_name(e->module, &e->kernel.uses, name);
    return earlier || name[1] ? emit_format(e, "%s_%d", name, earlier + 1) : name;
}

bool emit_is_new(emitter *e, const char *name)
{
    return ir_count_name(e->module, &e->defined, name) == 0;
}

void emit_directive(emitter *e, const char *lines)
{
    if (lines && emit_is_new(e, lines))
        ir_text_line(&e->directives, 0, lines);
}

const char *emit_type_tag(emitter *e, ir_type type)
{
    return ir_lanes(type) == 1 ? ir_type_name(type)
                               : emit_format(e, "%sx%d", ir_type_name(type), ir_lanes(type));
}

const char *emit_type(emitter *e, ir_type type)
{
    emit_check_type(e->module, e->target, e->strict_math, e->kernel.at, type);
    if (type == IR_F64)
        emit_directive(e, e->dialect->enable_fp64);
    int lanes = ir_lanes(type);
    if (lanes == 1)
        return e->dialect->scalars[type];
    if (lanes > e->dialect->max_lanes || lanes & (lanes - 1))
        emit_unsupported(e, emit_format(e, "vectors of %d lanes", lanes));
    const char *element = emit_type(e, ir_element(type)), *name = emit_type_tag(e, type);
    if (!e->dialect->vector_definition)
        return emit_format(e, "%s%d", element, lanes);
    if (emit_is_new(e, name))
        ir_text_line(&e->directives, 0, emit_fill(e, e->dialect->vector_definition, type, element));
    return name;
}

static const char *placeholder(emitter *e, char key, ir_type type, const char *argument)
{
    int bytes = ir_bytes(type);
    switch (key) {
    case 'T':
        return emit_type(e, type);
    case 'U':
        return emit_type(e, ir_integer_type(bytes, false));
    case 't':
        return emit_type_tag(e, type);
    case 'w':
        return emit_format(e, "%d", 8 * bytes);
    case 'p':
        return emit_format(e, "%d", bytes < 4 ? 32 - 8 * bytes : 0);
    case 'b':
        return emit_format(e, "%d", bytes);
    case 'n':
        return emit_format(e, "%d", ir_lanes(type));
    case 'f':
        return ir_element(type) == IR_F32 ? "f" : "";
    case 'l':
        return bytes == 8 ? "ll" : "";
    default:
        return argument;
    }
}

const char *emit_fill(emitter *e, const char *template, ir_type type, const char *argument)
{
    ir_text text = {.module = e->module};
    for (const char *c = template; *c; c++)
        ir_text_add(&text, *c == '$' ? placeholder(e, *++c, type, argument) : (char[]){*c, '\0'});
    return ir_text_string(&text);
}

void emit_define(emitter *e, ir_type result, const char *name, const char *parameters, const char *body)
{
    ir_text_format(&e->prelude, "\n%s %s %s(%s)\n{\n", e->dialect->helper,
                   result == IR_VOID ? "void" : emit_type(e, result), name, parameters);
    while (*body) {
        int length = (int)strcspn(body, "\n");
        ir_text_line(&e->prelude, 1, emit_format(e, "%.*s", length, body));
        body += length + (body[length] == '\n');
    }
    ir_text_line(&e->prelude, 0, "}");
}

void emit_define_for(emitter *e, ir_type result, const char *name, ir_expr *const *arguments, int count,
                     const char *body)
{
    ir_text parameters = {.module = e->module};
    for (int i = 0; i < count; i++)
        ir_text_format(&parameters, "%s%s %c", i ? ", " : "", emit_type(e, arguments[i]->type), 'a' + i);
    emit_define(e, result, name, ir_text_string(&parameters), body);
}

ir_expr *emit_verbatim(emitter *e, ir_type type, const char *text)
{
    ir_expr *stand_in = ir_var(e->module, type, text);
    ir_put(e->module, &e->spellings, stand_in, text);
    return stand_in;
}

ir_expr *emit_formal(emitter *e, ir_type type, int position)
{
    return emit_verbatim(e, type, emit_format(e, "%c", 'a' + position));
}
