/* Version 1. A number is unsigned LEB128; a signed one is zigzagged first.
 *
 *   unit        "TNIR", version, count, functions (the entry first)
 *   function    name, location, import_index + 1 or 0, count, parameters, result, list
 *   parameter   role, variable, bytes, align
 *   list        count, statements
 *   statement   kind, location, text, mark, variable, three operands, array, and then by kind:
 *               atomic | subgroup | list | list, list | blocks between it and its target | callee, count,
 * arguments location    line, then 0 for the last location's file, or 1 and a string string      0 for none,
 * or its length + 1 and its bytes
 *
 * An expression or array is 0 for none, 1 and a definition, or 2 + the number of an earlier one. Each kind is
 * numbered in the order in which the definitions end.
 *
 *   expression  op, element type, lanes, and then: name | array | signed value, count, operands
 *   array       space, name, bytes, align, index, and the data of a constant one */
#include "compiler/ir/bytecode.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "compiler/ir/verify.h"
#include "compiler/limits.h"

static const char magic[4] = {'T', 'N', 'I', 'R'};

enum {
    ABSENT,
    DEFINITION,
    FIRST_REFERENCE,
};

/* Writing */

typedef struct writer {
    ir_module *module;
    IR_VECTOR(unsigned char) out;
    ir_map exprs, arrays, functions; /* to their numbers */
    ir_list blocks;
    const char *file;
} writer;

static void assign_number(writer *w, ir_map *numbers, const void *thing)
{
    int *number = IR_NEW(w->module, int);
    *number = numbers->entries.count;
    ir_put(w->module, numbers, thing, number);
}

static void write_bytes(writer *w, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        IR_PUSH(w->module, &w->out, ((const unsigned char *)bytes)[i]);
}

static void write_number(writer *w, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        IR_PUSH(w->module, &w->out, (unsigned char)(number | 0x80));
    IR_PUSH(w->module, &w->out, (unsigned char)number);
}

static void write_string(writer *w, const char *string)
{
    size_t length = string ? strlen(string) : 0;
    write_number(w, string ? length + 1 : 0);
    write_bytes(w, string, length);
}

static void write_location(writer *w, ir_location at)
{
    bool same_file = at.file && w->file ? strcmp(at.file, w->file) == 0 : at.file == w->file;
    write_number(w, at.line);
    write_number(w, !same_file);
    if (!same_file)
        write_string(w, w->file = at.file);
}

/* Returns whether a definition must follow. */
static bool write_reference(writer *w, const ir_map *numbers, const void *thing)
{
    const int *number = thing ? ir_get(numbers, thing) : NULL;
    write_number(w, number ? FIRST_REFERENCE + *number : thing ? DEFINITION : ABSENT);
    return thing && !number;
}

static void write_array(writer *w, const ir_array *array)
{
    if (!write_reference(w, &w->arrays, array))
        return;
    write_number(w, array->space);
    write_string(w, array->name);
    write_number(w, array->bytes);
    write_number(w, array->align);
    write_number(w, array->space == IR_EXTERNAL ? array->index : 0);
    if (array->space == IR_CONSTANT)
        write_bytes(w, array->data, array->bytes);
    assign_number(w, &w->arrays, array);
}

static void write_expr(writer *w, ir_expr *a)
{
    if (!write_reference(w, &w->exprs, a))
        return;
    write_number(w, a->op);
    write_number(w, ir_element(a->type));
    write_number(w, ir_lanes(a->type));
    if (a->op == IR_VAR) {
        write_string(w, a->name);
    } else if (a->op == IR_ADDRESS) {
        write_array(w, a->array);
    } else {
        write_number(w, a->value.i < 0 ? ~(a->value.u << 1) : a->value.u << 1);
        write_number(w, a->count);
        for (int i = 0; i < a->count; i++)
            write_expr(w, a->operands[i]);
    }
    assign_number(w, &w->exprs, a);
}

static void write_list(writer *w, ir_list list);

static void write_stmt(writer *w, ir_stmt *stmt)
{
    write_number(w, stmt->kind);
    write_location(w, stmt->at);
    write_string(w, stmt->text);
    write_number(w, stmt->mark);
    write_expr(w, stmt->var);
    for (int i = 0; i < 3; i++)
        write_expr(w, stmt->operands[i]);
    write_array(w, stmt->array);
    switch (stmt->kind) {
    case IR_ATOMIC:
        write_number(w, stmt->atomic);
        break;
    case IR_SUBGROUP:
        write_number(w, stmt->subgroup);
        break;
    case IR_LOOP:
        write_list(w, stmt->body);
        break;
    case IR_IF:
        write_list(w, stmt->body);
        write_list(w, stmt->otherwise);
        break;
    case IR_BLOCK:
        IR_PUSH(w->module, &w->blocks, stmt);
        write_list(w, stmt->body);
        w->blocks.count--;
        break;
    case IR_EXIT:
        for (int i = 0; i < w->blocks.count; i++)
            if (w->blocks.items[i] == stmt->target)
                write_number(w, w->blocks.count - 1 - i);
        break;
    case IR_CALL:
        write_number(w, *(int *)ir_get(&w->functions, stmt->callee));
        write_number(w, stmt->arguments.count);
        IR_EACH (argument, stmt->arguments)
            write_expr(w, argument);
        break;
    default:
        break;
    }
}

static void write_list(writer *w, ir_list list)
{
    write_number(w, list.count);
    IR_EACH (stmt, list)
        write_stmt(w, stmt);
}

static void write_function(writer *w, const ir_function *function)
{
    write_string(w, function->name);
    write_location(w, function->at);
    write_number(w, function->imported ? function->import_index + 1 : 0);
    write_number(w, function->parameters.count);
    IR_EACH (parameter, function->parameters) {
        write_number(w, parameter.role);
        write_expr(w, parameter.var);
        write_number(w, parameter.bytes);
        write_number(w, parameter.align);
    }
    write_expr(w, function->result);
    write_list(w, function->body);
}

/* Reading */

typedef struct known_expr {
    ir_expr *expr;
    int height;
} known_expr;

typedef struct reader {
    ir_module *module;
    ir_bytecode in;
    size_t position;
    ir_unit unit;
    IR_VECTOR(known_expr) exprs;
    ir_arrays arrays;
    ir_list blocks;
    const char *file;
    bool just_written;
} reader;

static _Noreturn void damaged(const reader *r, const char *problem)
{
    ir_fail(r->module, IR_INVALID, "damaged bytecode at byte %zu: %s", r->position, problem);
}

static void check_complexity(const reader *r, int nesting, int size)
{
    if (nesting <= LIMIT_NESTING && size <= LIMIT_EXPRESSION_SIZE)
        return;
    if (!r->just_written)
        damaged(r, "it nests too deeply");
    ir_fail(r->module, IR_UNSUPPORTED, "%s nests more than %d deep, or has an expression of over %d parts",
            r->unit.entry->name, LIMIT_NESTING, LIMIT_EXPRESSION_SIZE);
}

static const unsigned char *take(reader *r, uint64_t count)
{
    if (count > r->in.size - r->position)
        damaged(r, "it ends too soon");
    r->position += count;
    return r->in.bytes + r->position - count;
}

static uint64_t read_number(reader *r)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t byte = *take(r, 1);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    damaged(r, "a number is too long");
}

static int64_t read_up_to(reader *r, int64_t highest)
{
    uint64_t number = read_number(r);
    if (highest < 0 || number > (uint64_t)highest)
        damaged(r, "a number is out of range");
    return (int64_t)number;
}

/* Each item takes a byte at least, so damage can't ask for much memory. */
static int read_count(reader *r)
{
    size_t left = r->in.size - r->position;
    return (int)read_up_to(r, left < INT_MAX ? (int64_t)left : INT_MAX);
}

/* The copy ends with a NUL. */
static void *read_copy(reader *r, uint64_t count)
{
    const unsigned char *bytes = take(r, count);
    return memcpy(ir_alloc(r->module, count + 1), bytes, count);
}

static const char *read_string(reader *r)
{
    uint64_t length = read_number(r);
    return length ? read_copy(r, length - 1) : NULL;
}

static const char *read_name(reader *r)
{
    const char *name = read_string(r);
    return name ? name : "";
}

static ir_location read_location(reader *r)
{
    int line = (int)read_up_to(r, INT_MAX);
    if (read_up_to(r, 1))
        r->file = read_string(r);
    return (ir_location){.file = r->file, .line = line};
}

static ir_array *read_array(reader *r)
{
    int64_t reference = read_up_to(r, FIRST_REFERENCE + r->arrays.count - 1);
    if (reference != DEFINITION)
        return reference == ABSENT ? NULL : r->arrays.items[reference - FIRST_REFERENCE];
    ir_space space = (ir_space)read_up_to(r, IR_EXTERNAL);
    const char *name = read_name(r);
    int64_t bytes = read_up_to(r, INT64_MAX);
    ir_array *array = ir_array_new(r->module, space, name, bytes, (int)read_up_to(r, INT_MAX));
    array->index = (int)read_up_to(r, INT_MAX);
    if (space == IR_CONSTANT)
        array->data = read_copy(r, bytes);
    if (space == IR_EXTERNAL)
        IR_PUSH(r->module, &r->unit.externals, array);
    IR_PUSH(r->module, &r->arrays, array);
    return array;
}

/* The types are known to fit. */
static ir_expr *construct(reader *r, ir_op op, ir_type type, ir_value value, ir_exprs operands)
{
    ir_expr **x = operands.items;
    if (op == IR_CONST)
        return ir_const(r->module, type, value);
    if (!operands.count)
        damaged(r, "an operation doesn't belong in the source form");
    switch (op) {
    case IR_CAST:
        return ir_cast(type, x[0]);
    case IR_BITCAST:
        return ir_bitcast(type, x[0]);
    case IR_SPLAT:
        return ir_splat(x[0], ir_lanes(type));
    case IR_PACK:
        return ir_pack(x, operands.count);
    case IR_LANE:
        return ir_lane(x[0], (int)value.i);
    default:
        if (operands.count == 1)
            return ir_unary(op, x[0]);
        return operands.count == 2 ? ir_binary(op, x[0], x[1]) : ir_ternary(op, x[0], x[1], x[2]);
    }
}

static known_expr read_nested_expr(reader *r, int depth);

static known_expr define_expr(reader *r, int depth)
{
    ir_op op = (ir_op)read_up_to(r, IR_OP_COUNT - 1);
    ir_type element = (ir_type)read_up_to(r, IR_SCALAR_COUNT - 1);
    int lanes = (int)read_up_to(r, IR_MAX_LANES);
    if (!lanes || lanes & (lanes - 1))
        damaged(r, "a number of lanes is no power of two");
    ir_type type = ir_vector_of(element, lanes);

    ir_value value = {0};
    ir_exprs operands = {0};
    int height = 0;
    if (op != IR_VAR && op != IR_ADDRESS) {
        uint64_t zigzag = read_number(r);
        value.u = zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
        for (int left = (int)read_up_to(r, IR_MAX_LANES); left > 0; left--) {
            known_expr operand = read_nested_expr(r, depth + 1);
            if (!operand.expr)
                damaged(r, "an operand is missing");
            IR_PUSH(r->module, &operands, operand.expr);
            height = operand.height < height ? height : operand.height + 1;
        }
    }
    const char *error = ir_type_error(op, type, value.i, operands.items, operands.count);
    if (error)
        damaged(r, error);

    if (op == IR_VAR)
        return (known_expr){ir_var(r->module, type, read_name(r)), 0};
    if (op != IR_ADDRESS)
        return (known_expr){construct(r, op, type, value, operands), height};
    ir_array *array = read_array(r);
    if (!array)
        damaged(r, "an address has no array");
    return (known_expr){ir_address(r->module, array), 0};
}

static known_expr read_nested_expr(reader *r, int depth)
{
    check_complexity(r, depth, 0);
    int64_t reference = read_up_to(r, FIRST_REFERENCE + r->exprs.count - 1);
    if (reference != DEFINITION)
        return reference == ABSENT ? (known_expr){0} : r->exprs.items[reference - FIRST_REFERENCE];
    known_expr known = define_expr(r, depth);
    check_complexity(r, known.height, known.expr->size);
    IR_PUSH(r->module, &r->exprs, known);
    return known;
}

static ir_expr *read_expr(reader *r)
{
    return read_nested_expr(r, 0).expr;
}

static void read_list(reader *r, ir_list *list, int depth);

static void read_stmt(reader *r, ir_list *list, int depth)
{
    ir_stmt *stmt = ir_emit(r->module, list, (ir_kind)read_up_to(r, IR_KIND_COUNT - 1));
    stmt->at = read_location(r);
    stmt->text = read_string(r);
    stmt->mark = (ir_mark)read_up_to(r, IR_MARK_INDEPENDENT);
    stmt->var = read_expr(r);
    for (int i = 0; i < 3; i++)
        stmt->operands[i] = read_expr(r);
    stmt->array = read_array(r);
    switch (stmt->kind) {
    case IR_ATOMIC:
        stmt->atomic = (ir_atomic)read_up_to(r, IR_ATOMIC_COMPARE_EXCHANGE);
        break;
    case IR_SUBGROUP:
        stmt->subgroup = (ir_subgroup)read_up_to(r, IR_SUBGROUP_SHUFFLE_DOWN);
        break;
    case IR_LOOP:
        read_list(r, &stmt->body, depth + 1);
        break;
    case IR_IF:
        read_list(r, &stmt->body, depth + 1);
        read_list(r, &stmt->otherwise, depth + 1);
        break;
    case IR_BLOCK:
        IR_PUSH(r->module, &r->blocks, stmt);
        read_list(r, &stmt->body, depth + 1);
        r->blocks.count--;
        break;
    case IR_EXIT: {
        int64_t between = read_up_to(r, r->blocks.count - 1);
        stmt->target = r->blocks.items[r->blocks.count - 1 - between];
        break;
    }
    case IR_CALL:
        stmt->callee = r->unit.functions.items[read_up_to(r, r->unit.functions.count - 1)];
        for (int left = read_count(r); left > 0; left--)
            IR_PUSH(r->module, &stmt->arguments, read_expr(r));
        break;
    default:
        break;
    }
}

static void read_list(reader *r, ir_list *list, int depth)
{
    check_complexity(r, depth, 0);
    for (int left = read_count(r); left > 0; left--)
        read_stmt(r, list, depth);
}

static void read_function(reader *r, ir_function *function)
{
    function->name = read_name(r);
    function->at = read_location(r);
    int import = (int)read_up_to(r, INT_MAX);
    if (import) {
        function->imported = true;
        function->import_index = import - 1;
        IR_PUSH(r->module, &r->unit.imports, function);
    }
    for (int left = read_count(r); left > 0; left--) {
        ir_parameter parameter = {.role = (ir_role)read_up_to(r, IR_CONTEXT)};
        parameter.var = read_expr(r);
        parameter.bytes = read_up_to(r, INT64_MAX);
        parameter.align = (int)read_up_to(r, INT_MAX);
        IR_PUSH(r->module, &function->parameters, parameter);
    }
    function->result = read_expr(r);
    read_list(r, &function->body, 0);
}

static ir_unit read_unit(reader *r)
{
    if (memcmp(take(r, sizeof magic), magic, sizeof magic) != 0)
        damaged(r, "it is not Tornado's");
    uint64_t version = read_number(r);
    if (version > IR_BYTECODE_VERSION)
        ir_fail(r->module, IR_UNSUPPORTED,
                "the task's bytecode is of version %" PRIu64 ", but Tornado " TORNADO_VERSION
                " reads up to version %d: update the library, or rebuild the program with its tornado-cc",
                version, IR_BYTECODE_VERSION);
    int count = read_count(r);
    if (!version || !count)
        damaged(r, "it has no version or no function");

    for (int i = 0; i < count; i++)
        IR_PUSH(r->module, &r->unit.functions, ir_function_new(r->module, ""));
    ir_function *entry = r->unit.entry = r->unit.functions.items[0];
    IR_EACH (function, r->unit.functions)
        read_function(r, function);
    if (r->position != r->in.size)
        damaged(r, "more follows its end");
    if (entry->imported || ir_reachable(entry).count != count)
        damaged(r, "its entry has no body, or a function is never called");
    ir_verify(entry, IR_SOURCE_FORM);
    return r->unit;
}

ir_unit ir_read_bytecode(ir_module *module, ir_bytecode bytecode)
{
    return read_unit(&(reader){.module = module, .in = bytecode});
}

ir_bytecode ir_write_bytecode(ir_function *entry)
{
    ir_verify(entry, IR_SOURCE_FORM);
    writer w = {.module = entry->module};
    ir_functions functions = ir_reachable(entry);
    IR_EACH (function, functions)
        assign_number(&w, &w.functions, function);
    write_bytes(&w, magic, sizeof magic);
    write_number(&w, IR_BYTECODE_VERSION);
    write_number(&w, functions.count);
    IR_EACH (function, functions)
        write_function(&w, function);

    /* What can't be read must fail the user's build, not their program. */
    ir_bytecode bytecode = {w.out.items, w.out.count};
    read_unit(&(reader){.module = w.module, .in = bytecode, .just_written = true});
    return bytecode;
}
