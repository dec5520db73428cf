/* Lines, blocks and variables. */
#include <stdarg.h>
#include <string.h>

#include "tests/random/generator.h"

program p;

void line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(p.body, "%*s", 4 * p.indent, "");
    vfprintf(p.body, format, arguments);
    fputc('\n', p.body);
    va_end(arguments);
}

const char *fresh(const char *prefix)
{
    return text("%s%d", prefix, ++p.names);
}

scope enter(void)
{
    memcpy(p.scope.runs, runs, sizeof runs);
    return p.scope;
}

void leave(const scope *outer)
{
    p.scope = *outer;
    memcpy(runs, outer->runs, sizeof runs);
}

scope open_block(const char *head)
{
    line("%s%s{", head, *head ? " " : "");
    p.indent++;
    return enter();
}

void close_block(const scope *outer)
{
    leave(outer);
    p.indent--;
    line("}");
}

bool is_wild(void)
{
    return chance(p.wildness);
}

variable *add_variable(value v)
{
    /* In a full scope, the last one is forgotten. */
    p.scope.variable_count += p.scope.variable_count < MAX_VARIABLES;
    variable *added = &p.scope.variables[p.scope.variable_count - 1];
    *added = (variable){.value = v, .depth = p.scope.depth};
    memcpy(added->lives, runs, sizeof runs);
    return added;
}

value define(const char *prefix, value v)
{
    value named = atom(fresh(prefix), v.type, limits(v.type));
    memcpy(named.in, v.in, sizeof v.in);
    line("%s %s = %s;", type_name(v.type), named.text, v.text);
    return add_variable(named)->value;
}

variable *declare_mutable(const char *prefix, type t, value first)
{
    variable *added = add_variable(atom(fresh(prefix), t, held(t)));
    line("%s %s = %s;", type_name(t), added->value.text, storable(t, first).text);
    added->is_mutable = true;
    return added;
}

bool takes_anything(type t)
{
    return is_float(t) ? has_strict_math : t < I32 || !is_signed(t);
}

static range around_zero(type t, const int bits[TYPE_COUNT])
{
    return takes_anything(t) ? limits(t) : (range){-((wide)1 << bits[t]), ((wide)1 << bits[t]) - 1};
}

range stored(type t)
{
    return around_zero(t, (int[TYPE_COUNT]){[I32] = 20, [I64] = 46, [F32] = 16, [F64] = 30});
}

range held(type t)
{
    return around_zero(t, (int[TYPE_COUNT]){[I32] = 29, [I64] = 50, [F32] = 23, [F64] = 40});
}

value storable(type t, value v)
{
    v = is_float(t) ? v : as_integer(v);
    return takes_anything(t) ? v : fit(v, stored(t));
}
