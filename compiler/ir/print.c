#include "compiler/ir/print.h"

#include <inttypes.h>
#include <math.h>

#include "compiler/ir/text.h"
#include "compiler/ir/verify.h"

typedef struct printer {
    ir_text text;
    ir_map names; /* of variables, arrays and blocks */
    ir_name_uses uses;
    int blocks;
} printer;

#define put(p, ...) ir_text_format(&(p)->text, __VA_ARGS__)

static const char *name_of(printer *p, const void *thing, const char *wanted)
{
    ir_module *module = p->text.module;
    const char *name = ir_get(&p->names, thing);
    if (name)
        return name;
    name = wanted && *wanted ? wanted : "t";
    int earlier = ir_count_name(module, &p->uses, name);
    if (earlier)
        name = ir_format(module, "%s.%d", name, earlier);
    ir_put(module, &p->names, thing, name);
    return name;
}

static const char *array_name(printer *p, const ir_array *array)
{
    return array ? name_of(p, array, array->name) : "";
}

static const char *block_name(printer *p, const ir_stmt *block)
{
    if (!ir_get(&p->names, block))
        ir_put(p->text.module, &p->names, block, ir_format(p->text.module, "b%d", ++p->blocks));
    return ir_get(&p->names, block);
}

static const char *type_name(printer *p, ir_type type)
{
    const char *element = ir_type_name(ir_element(type));
    return ir_lanes(type) == 1 ? element : ir_format(p->text.module, "%sx%d", element, ir_lanes(type));
}

/* Expressions */

static void put_expr(printer *p, ir_expr *a);

static void put_constant(printer *p, ir_expr *a)
{
    ir_type type = ir_element(a->type);
    if (type == IR_BOOL)
        put(p, "%s", a->value.i ? "true" : "false");
    else if (type == IR_PTR)
        put(p, "null");
    else if (ir_is_integer(type) && ir_is_signed(type))
        put(p, "%" PRId64, a->value.i);
    else if (!ir_is_float(type))
        put(p, "%" PRIu64, a->value.u);
    else if (!isfinite(a->value.f))
        put(p, "%s%s", signbit(a->value.f) ? "-" : "", isnan(a->value.f) ? "nan" : "inf");
    else
        put(p, "%s%s", ir_float_text(a->module, type, a->value.f), type == IR_F32 ? "f" : "");
}

static void put_operand(printer *p, ir_expr *a, bool enclosed)
{
    put(p, "%s", enclosed ? "(" : "");
    put_expr(p, a);
    put(p, "%s", enclosed ? ")" : "");
}

static void put_series(printer *p, ir_expr *const *items, int count)
{
    for (int i = 0; i < count; i++) {
        put(p, "%s", i ? ", " : "");
        put_expr(p, items[i]);
    }
}

static void put_call(printer *p, const char *name, ir_expr *const *arguments, int count)
{
    put(p, "%s(", name);
    put_series(p, arguments, count);
    put(p, ")");
}

static void put_infix(printer *p, ir_expr *a)
{
    for (int i = 0; i < 2; i++) {
        ir_op inner = a->operands[i]->op;
        if (i)
            put(p, " %s ", ir_ops[a->op].text);
        put_operand(p, a->operands[i], ir_precedence(inner) && ir_needs_parentheses(a->op, inner, i));
    }
}

static void put_expr(printer *p, ir_expr *a)
{
    if (!a) {
        put(p, "?");
        return;
    }
    switch (a->op) {
    case IR_CONST:
        put_constant(p, a);
        break;
    case IR_VAR:
        put(p, "%s", name_of(p, a, a->name));
        break;
    case IR_NEG:
    case IR_NOT:
        put(p, "%s", ir_element(a->type) == IR_BOOL ? "!" : ir_ops[a->op].text);
        put_operand(p, a->operands[0], ir_precedence(a->operands[0]->op));
        break;
    case IR_CAST:
        put_call(p, type_name(p, a->type), a->operands, 1);
        break;
    case IR_BITCAST:
    case IR_SPLAT:
        put(p, "%s.", ir_ops[a->op].text);
        put_call(p, type_name(p, a->type), a->operands, 1);
        break;
    case IR_ADDRESS:
        put(p, "&%s", array_name(p, a->array));
        break;
    case IR_GROUP_ID:
    case IR_LOCAL_ID:
    case IR_GROUP_COUNT:
        put(p, "%s(%" PRId64 ")", ir_ops[a->op].text, a->value.i);
        break;
    case IR_LANE:
        put(p, "lane(");
        put_expr(p, a->operands[0]);
        put(p, ", %" PRId64 ")", a->value.i);
        break;
    default:
        if (ir_precedence(a->op))
            put_infix(p, a);
        else
            put_call(p, ir_ops[a->op].text, a->operands, a->count);
    }
}

/* Statements */

static void put_list(printer *p, ir_list list, int depth);

static void put_body(printer *p, ir_list body, int depth)
{
    put(p, " {\n");
    put_list(p, body, depth + 1);
    put(p, "%*s}", 4 * depth, "");
}

static void put_access(printer *p, const ir_stmt *stmt)
{
    put(p, "%s[", array_name(p, stmt->array));
    put_expr(p, stmt->offset);
    put(p, "]");
}

static void put_after(printer *p, const char *separator, ir_expr *a)
{
    put(p, "%s", separator);
    put_expr(p, a);
}

static void put_loop(printer *p, const ir_stmt *loop, int depth)
{
    static const char *const marks[] = {"", " parallel", " independent"};
    static const char *const hints[] = {"", " unroll", " no_unroll", " vectorise", " overlap"};
    if (loop->kind == IR_FOR) {
        put_after(p, "for ", loop->var);
        put_after(p, " in ", loop->lower);
        put_after(p, " .. ", loop->upper);
        if (!loop->step || !ir_equals(loop->step, 1))
            put_after(p, " step ", loop->step);
    } else {
        put(p, "loop");
    }
    put(p, "%s%s", marks[loop->mark], hints[loop->hint]);
    put_body(p, loop->body, depth);
}

static void put_declaration(printer *p, const ir_stmt *stmt)
{
    const ir_array *array = stmt->array;
    put(p, "declare %s%s[", array && array->space == IR_LOCAL ? "local " : "", array_name(p, array));
    if (array && !stmt->value)
        put(p, "%" PRId64, array->bytes);
    else
        put_expr(p, stmt->value);
    put(p, "]");
}

/* An atomic or a sub-group operation, from its value on. */
static void put_value_and_other(printer *p, const ir_stmt *stmt)
{
    put_expr(p, stmt->value);
    if (stmt->other)
        put_after(p, ", ", stmt->other);
    put(p, ")");
}

static void put_stmt(printer *p, const ir_stmt *stmt, int depth)
{
    static const char *const atomics[] = {"add", "min", "max",      "and",
                                          "or",  "xor", "exchange", "compare_exchange"};
    static const char *const subgroups[] = {"sum", "shuffle", "shuffle_down"};
    if (stmt->var && stmt->kind != IR_FOR) {
        put_expr(p, stmt->var);
        put(p, " = ");
    }
    switch (stmt->kind) {
    case IR_ASSIGN:
        put_expr(p, stmt->value);
        break;
    case IR_LOAD:
        put(p, "%s ", stmt->var ? type_name(p, stmt->var->type) : "?");
        put_access(p, stmt);
        if (stmt->other)
            put_after(p, " where ", stmt->other);
        break;
    case IR_STORE:
        put_access(p, stmt);
        put_after(p, stmt->streams ? " = streamed " : " = ", stmt->value);
        if (stmt->other)
            put_after(p, " where ", stmt->other);
        break;
    case IR_ATOMIC:
        put(p, "atomic_%s(", atomics[stmt->atomic]);
        put_access(p, stmt);
        put(p, ", ");
        put_value_and_other(p, stmt);
        break;
    case IR_IF:
        put_after(p, "if ", stmt->condition);
        put_body(p, stmt->body, depth);
        if (stmt->otherwise.count) {
            put(p, " else");
            put_body(p, stmt->otherwise, depth);
        }
        break;
    case IR_BLOCK:
        put(p, "block %s", block_name(p, stmt));
        put_body(p, stmt->body, depth);
        break;
    case IR_EXIT:
        put(p, "exit %s", stmt->target ? block_name(p, stmt->target) : "?");
        break;
    case IR_LOOP:
    case IR_FOR:
        put_loop(p, stmt, depth);
        break;
    case IR_CALL:
    case IR_LAUNCH:
        put(p, "%s ", stmt->kind == IR_CALL ? "call" : "launch");
        put_call(p, stmt->callee ? stmt->callee->name : "?", stmt->arguments.items, stmt->arguments.count);
        if (stmt->kind == IR_LAUNCH)
            put_call(p, " groups", stmt->groups, 3);
        break;
    case IR_DECLARE:
        put_declaration(p, stmt);
        break;
    case IR_BARRIER:
        put(p, "barrier");
        break;
    case IR_SUBGROUP:
        put(p, "subgroup_%s(", subgroups[stmt->subgroup]);
        put_value_and_other(p, stmt);
        break;
    case IR_KIND_COUNT:
        put(p, "?");
    }
}

static void put_list(printer *p, ir_list list, int depth)
{
    IR_EACH (stmt, list) {
        put(p, "%*s", 4 * depth, "");
        put_stmt(p, stmt, depth);
        put(p, "\n");
    }
}

/* Functions */

static void put_parameter(printer *p, ir_parameter parameter)
{
    switch (parameter.role) {
    case IR_BY_VALUE:
        put(p, "%s", parameter.var ? type_name(p, parameter.var->type) : "?");
        break;
    case IR_AGGREGATE:
    case IR_RESULT:
        put(p, "%s[%" PRId64 "]", parameter.role == IR_RESULT ? "result" : "aggregate", parameter.bytes);
        break;
    case IR_CONTEXT:
        put(p, "context");
        break;
    case IR_BUFFER:
        put(p, "buffer %s", array_name(p, parameter.array));
        return;
    }
    put_after(p, " ", parameter.var);
}

const char *ir_print_function(const ir_function *function)
{
    printer state = {.text.module = function->module}, *p = &state;
    const int *size = function->local_size;
    put(p, "function %s(", function->name);
    for (int i = 0; i < function->parameters.count; i++) {
        put(p, "%s", i ? ", " : "");
        put_parameter(p, function->parameters.items[i]);
    }
    put(p, ")");
    if (function->result) {
        put(p, " -> %s", type_name(p, function->result->type));
        put_after(p, " ", function->result);
    }
    if (size[0] > 1 || size[1] > 1 || size[2] > 1)
        put(p, " local_size(%d, %d, %d)", size[0], size[1], size[2]);
    if (function->min_resident_groups)
        put(p, " resident(%d)", function->min_resident_groups);
    if (function->imported)
        put(p, " imported(%d)", function->import_index);
    else
        put_body(p, function->body, 0);
    put(p, "\n");
    return ir_text_string(&p->text);
}

const char *ir_print_program(ir_function *function)
{
    ir_text text = {.module = function->module};
    IR_EACH (each, ir_reachable(function))
        ir_text_format(&text, "%s%s", each == function ? "" : "\n", ir_print_function(each));
    return ir_text_string(&text);
}

const char *ir_print_list(ir_module *module, ir_list list)
{
    printer p = {.text.module = module};
    put_list(&p, list, 0);
    return ir_text_string(&p.text);
}

const char *ir_print_expr(ir_expr *a)
{
    printer p = {.text.module = a->module};
    put_expr(&p, a);
    return ir_text_string(&p.text);
}
