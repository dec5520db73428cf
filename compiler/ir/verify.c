/* A broken pass should be caught where it ran, and damaged bytecode before any pass trusts it. */
#include "compiler/ir/verify.h"

#include <string.h>

#include "compiler/ir/print.h"

enum {
    MAX_CALL_DEPTH = 1024
};

/* Types */

static bool is_arithmetic(ir_type type)
{
    return ir_is_integer(type) || ir_element(type) == IR_F32 || ir_element(type) == IR_F64;
}

static bool is_number(ir_type type)
{
    return ir_is_integer(type) || ir_is_float(type);
}

static bool all_have_type(ir_expr *const *operands, int count, ir_type type)
{
    for (int i = 0; i < count; i++)
        if (operands[i]->type != type)
            return false;
    return true;
}

static bool has_shape(ir_type type, ir_type element, ir_type model)
{
    return type == ir_vector_of(element, ir_lanes(model));
}

static bool special_types_fit(ir_op op, ir_type type, int64_t index, ir_expr *const *operands, int count)
{
    ir_type first = count ? operands[0]->type : IR_VOID;
    switch (op) {
    case IR_CONST:
        return type != IR_PTR || index == 0;
    case IR_VAR:
        return true;
    case IR_SELECT:
        return (first == IR_BOOL || has_shape(first, IR_BOOL, type)) && all_have_type(operands + 1, 2, type);
    case IR_CAST:
        return ir_lanes(first) == ir_lanes(type) && type != IR_PTR && (first != IR_PTR || type == IR_U64);
    case IR_BITCAST:
        return is_number(first) && is_number(type) && ir_bytes(first) == ir_bytes(type) &&
               ir_lanes(first) == ir_lanes(type);
    case IR_ADDRESS:
        return type == IR_PTR;
    case IR_OFFSET:
        return type == IR_PTR && first == IR_PTR && operands[1]->type == IR_I64;
    case IR_DISTANCE:
    case IR_BYTES_LEFT:
        return type == IR_I64 && all_have_type(operands, count, IR_PTR);
    case IR_GROUP_ID:
    case IR_LOCAL_ID:
    case IR_GROUP_COUNT:
        return type == IR_I64 && index >= 0 && index < 3;
    case IR_SPLAT:
    case IR_PACK:
        return ir_lanes(type) > 1 && all_have_type(operands, count, ir_element(type));
    case IR_LANE:
        return type == ir_element(first) && index >= 0 && index < ir_lanes(first);
    case IR_ANY:
    case IR_PICK:
        return ir_lanes(first) > 1 && ir_element(first) == IR_BOOL && ir_lanes(type) == 1 &&
               has_shape(operands[count - 1]->type, type, first);
    case IR_LDEXP:
        return ir_is_float(type) && is_arithmetic(type) && first == type &&
               has_shape(operands[1]->type, IR_I32, type);
    default:
        return false;
    }
}

static bool types_fit(ir_op op, ir_type type, int64_t index, ir_expr *const *operands, int count)
{
    bool uniform = all_have_type(operands, count, type);
    switch (ir_ops[op].form) {
    case IR_ARITHMETIC:
        return uniform && is_arithmetic(type);
    case IR_INTEGER:
        return uniform && ir_is_integer(type);
    case IR_BITWISE:
        return uniform && (ir_is_integer(type) || ir_element(type) == IR_BOOL);
    case IR_MATH:
        return uniform && is_arithmetic(type) && ir_is_float(type);
    case IR_COMPARISON:
        return count == 2 && operands[0]->type == operands[1]->type &&
               ir_element(operands[0]->type) != IR_F16 && has_shape(type, IR_BOOL, operands[0]->type);
    default:
        return special_types_fit(op, type, index, operands, count);
    }
}

const char *ir_type_error(ir_op op, ir_type type, int64_t index, ir_expr *const *operands, int count)
{
    ir_type element = ir_element(type);
    if (element == IR_VOID || element >= IR_SCALAR_COUNT || (element == IR_PTR && type != IR_PTR))
        return "an expression has an impossible type";
    if (count != (op == IR_PACK ? ir_lanes(type) : ir_ops[op].operands))
        return "an operation has the wrong number of operands";
    return types_fit(op, type, index, operands, count) ? NULL : "an operation has the wrong types";
}

/* Expressions and arrays */

typedef struct verifier {
    ir_function *function;
    ir_stage form;
    ir_stmt *stmt; /* the one being checked, or NULL */
    ir_map seen;   /* expressions and statements */
    ir_map open_blocks;
    ir_map buffers;
} verifier;

static _Noreturn void reject(const verifier *v, const char *problem)
{
    ir_module *module = v->function->module;
    if (!v->stmt)
        ir_fail(module, IR_INVALID, "invalid IR in %s: %s", v->function->name, problem);
    ir_stmt head = *v->stmt;
    head.body = head.otherwise = (ir_list){0};
    const char *text = ir_print_list(module, ir_only(&head));
    ir_fail(module, IR_INVALID, "invalid IR in %s (%s:%d): %s: %.*s", v->function->name,
            head.at.file ? head.at.file : "generated", head.at.line, problem, (int)strcspn(text, "\n"), text);
}

#define require(v, condition, problem) ((condition) ? (void)0 : reject(v, problem))

static void check_array(const verifier *v, const ir_array *array)
{
    require(v, array, "an array is missing");
    require(v, array->bytes >= 0, "an array has a negative size");
    require(v, array->align >= 0 && (array->align & (array->align - 1)) == 0,
            "an array's alignment is no power of two");
    require(v, array->space != IR_CONSTANT || array->data || !array->bytes, "a constant array has no data");
    require(v, array->space != (v->form == IR_SOURCE_FORM ? IR_GLOBAL : IR_EXTERNAL),
            "an array's space doesn't belong in this form");
    if (v->form == IR_KERNEL_FORM)
        require(v, array->space == IR_GLOBAL ? ir_get(&v->buffers, array) != NULL : array->bytes > 0,
                "a kernel's array is neither a parameter nor of a constant size");
}

static void check_expr(verifier *v, ir_expr *a)
{
    if (!ir_insert(v->function->module, &v->seen, a))
        return;
    require(v, a->module == v->function->module, "an expression is of another module");
    const char *error = ir_type_error(a->op, a->type, a->value.i, a->operands, a->count);
    require(v, !error, error);
    require(v, a->type != IR_PTR || v->form == IR_SOURCE_FORM, "a pointer is left after the source form");
    require(v, v->form == IR_KERNEL_FORM || a->op < IR_GROUP_ID || a->op > IR_GROUP_COUNT,
            "a work-item's position is used outside a kernel");
    if (a->op == IR_ADDRESS)
        check_array(v, a->array);
    for (int i = 0; i < a->count; i++)
        check_expr(v, a->operands[i]);
}

static void check_var(verifier *v, ir_expr *var)
{
    require(v, var && var->op == IR_VAR, "a variable is needed");
    check_expr(v, var);
}

/* Statements */

enum {
    VAR = 1 << 0,
    FIRST = 1 << 1,
    SECOND = 1 << 2,
    THIRD = 1 << 3,
    ARRAY = 1 << 4,
    BODY = 1 << 5,
    OTHERWISE = 1 << 6,
    TARGET = 1 << 7,
    CALLEE = 1 << 8,
    ARGUMENTS = 1 << 9,

    SOURCE = 1 << IR_SOURCE_FORM,
    HOST = 1 << IR_PROGRAM_FORM,
    EVERY_FORM = SOURCE | HOST | 1 << IR_NORMAL_FORM | 1 << IR_KERNEL_FORM,
};

static const struct {
    int required, optional, forms;
} shapes[IR_KIND_COUNT] = {
    [IR_ASSIGN] = {VAR | FIRST, 0, EVERY_FORM},
    [IR_LOAD] = {VAR | SECOND, THIRD | ARRAY, EVERY_FORM},
    [IR_STORE] = {FIRST | SECOND, THIRD | ARRAY, EVERY_FORM},
    [IR_ATOMIC] = {FIRST | SECOND, VAR | THIRD | ARRAY, EVERY_FORM},
    [IR_IF] = {FIRST, BODY | OTHERWISE, EVERY_FORM},
    [IR_BLOCK] = {0, BODY, EVERY_FORM},
    [IR_EXIT] = {TARGET, 0, EVERY_FORM},
    [IR_LOOP] = {0, BODY, EVERY_FORM},
    [IR_FOR] = {VAR | FIRST | SECOND | THIRD, BODY, EVERY_FORM & ~SOURCE},
    [IR_CALL] = {CALLEE, VAR | ARGUMENTS, SOURCE},
    [IR_DECLARE] = {ARRAY, FIRST, EVERY_FORM},
    [IR_BARRIER] = {0, 0, EVERY_FORM & ~HOST},
    [IR_SUBGROUP] = {VAR | FIRST, THIRD, EVERY_FORM & ~HOST},
    [IR_LAUNCH] = {CALLEE | FIRST | SECOND | THIRD, ARGUMENTS, HOST},
};

static int parts_of(const ir_stmt *s)
{
    return (s->var ? VAR : 0) | (s->operands[0] ? FIRST : 0) | (s->operands[1] ? SECOND : 0) |
           (s->operands[2] ? THIRD : 0) | (s->array ? ARRAY : 0) | (s->body.count ? BODY : 0) |
           (s->otherwise.count ? OTHERWISE : 0) | (s->target ? TARGET : 0) | (s->callee ? CALLEE : 0) |
           (s->arguments.count ? ARGUMENTS : 0);
}

static void check_lanes(const verifier *v, const ir_stmt *access)
{
    ir_type type = ir_access_type(access), offset = access->offset->type;
    require(v, v->form == IR_KERNEL_FORM && ir_lanes(type) > 1,
            "only a kernel's vector may be masked, scattered or streamed");
    require(v, !access->other || has_shape(access->other->type, IR_BOOL, type),
            "a mask needs a bool for each lane");
    require(v, offset == IR_I64 || has_shape(offset, IR_I32, type) || has_shape(offset, IR_I64, type),
            "offsets need an i32 or an i64 for each lane");
    require(v, !access->streams || (access->kind == IR_STORE && !access->other && offset == IR_I64),
            "only a store of a whole vector can stream");
}

static void check_access(const verifier *v, const ir_stmt *stmt)
{
    if (ir_is_lane_access(stmt))
        check_lanes(v, stmt);
    if (v->form == IR_SOURCE_FORM) {
        require(v, !stmt->array && stmt->offset->type == IR_PTR, "an access needs a pointer and no array");
        require(v, ir_lanes(ir_access_type(stmt)) == 1, "only a schedule may access a vector");
        return;
    }
    check_array(v, stmt->array);
    require(v, stmt->offset->type == IR_I64 || ir_is_lane_access(stmt), "an offset is not an i64");
    require(v, v->form != IR_KERNEL_FORM || stmt->kind == IR_LOAD || stmt->array->space != IR_CONSTANT,
            "a constant array is written");
}

static void check_atomic(const verifier *v, const ir_stmt *stmt)
{
    ir_type type = stmt->value->type;
    require(v, is_number(type) && ir_lanes(type) == 1 && ir_bytes(type) >= 4,
            "an atomic needs a number of 4 or 8 bytes");
    require(v, ir_is_integer(type) || stmt->atomic < IR_ATOMIC_AND || stmt->atomic > IR_ATOMIC_XOR,
            "a bitwise atomic needs an integer");
    require(v, (stmt->other != NULL) == (stmt->atomic == IR_ATOMIC_COMPARE_EXCHANGE),
            "only compare_exchange has, and needs, an expected value");
    require(v, !stmt->other || stmt->other->type == type, "the expected value has another type");
}

static void check_subgroup(const verifier *v, const ir_stmt *stmt)
{
    ir_type type = stmt->value->type;
    require(v, ir_lanes(type) == 1 && type != IR_PTR, "a sub-group operation needs a scalar");
    if (stmt->subgroup == IR_SUBGROUP_SUM)
        require(v, is_arithmetic(type) && !stmt->other, "a sub-group sum takes one number");
    else
        require(v, stmt->other && stmt->other->type == IR_I32, "a shuffle needs an i32 lane");
}

static void check_for(const verifier *v, const ir_stmt *loop)
{
    ir_type type = loop->var->type;
    require(v, (type == IR_I32 || type == IR_I64) && all_have_type(loop->operands, 3, type),
            "a counter, its bounds and its step must be all i32 or all i64");
    require(v, loop->step->op != IR_CONST || loop->step->value.i > 0, "a step is not positive");
    require(v, loop->hint != IR_UNROLL || (loop->lower->op == IR_CONST && loop->upper->op == IR_CONST),
            "a loop to be unrolled needs constant bounds");
    ir_map assigned = ir_assigned_vars(loop->body);
    require(v, !ir_get(&assigned, loop->var), "a loop's body assigns its counter");
    for (int i = 0; i < 3; i++)
        require(v, !ir_uses_any(loop->operands[i], &assigned) && !ir_uses(loop->operands[i], loop->var),
                "a loop changes its own bounds or step");
}

static void check_call(verifier *v, const ir_stmt *stmt)
{
    const ir_function *callee = stmt->callee;
    require(v, stmt->arguments.count == callee->parameters.count, "the number of arguments is wrong");
    for (int i = 0; i < stmt->arguments.count; i++) {
        ir_expr *argument = stmt->arguments.items[i];
        ir_parameter parameter = callee->parameters.items[i];
        require(v, argument, "an argument is missing");
        if (parameter.role == IR_BUFFER) {
            require(v, argument->op == IR_ADDRESS && argument->array->space == IR_GLOBAL,
                    "a buffer needs the address of a global array");
        } else {
            check_expr(v, argument);
            require(v, parameter.var && argument->type == parameter.var->type,
                    "an argument has the wrong type");
        }
    }
    require(v, !stmt->var || (callee->result && callee->result->type == stmt->var->type),
            "the callee doesn't return that type");
}

static void check_kind(verifier *v, const ir_stmt *stmt)
{
    switch (stmt->kind) {
    case IR_ATOMIC:
        check_atomic(v, stmt);
        break;
    case IR_SUBGROUP:
        check_subgroup(v, stmt);
        break;
    case IR_IF:
        require(v, stmt->condition->type == IR_BOOL, "a condition is not a bool");
        break;
    case IR_EXIT:
        require(v, ir_get(&v->open_blocks, stmt->target), "an exit's target is not an enclosing block");
        break;
    case IR_FOR:
        check_for(v, stmt);
        break;
    case IR_LAUNCH:
        require(v, all_have_type(stmt->groups, 3, IR_I64), "a number of groups is not an i64");
        check_call(v, stmt);
        break;
    case IR_CALL:
        check_call(v, stmt);
        break;
    case IR_DECLARE:
        check_array(v, stmt->array);
        require(v, !stmt->value || stmt->value->type == IR_I64, "an array's size is not an i64");
        break;
    default:
        break;
    }
}

static void check_list(verifier *v, ir_list list);

static void check_stmt(verifier *v, ir_stmt *stmt)
{
    ir_module *module = v->function->module;
    v->stmt = NULL;
    require(v,
            stmt && stmt->kind < IR_KIND_COUNT && stmt->atomic <= IR_ATOMIC_COMPARE_EXCHANGE &&
                stmt->subgroup <= IR_SUBGROUP_SHUFFLE_DOWN && stmt->mark <= IR_MARK_INDEPENDENT &&
                stmt->hint <= IR_OVERLAP,
            "a statement is of no known kind");
    v->stmt = stmt;
    require(v, ir_insert(module, &v->seen, stmt), "a statement stands in two places");
    require(v, shapes[stmt->kind].forms & 1 << v->form, "this statement doesn't belong in this form");
    int parts = parts_of(stmt), required = shapes[stmt->kind].required;
    require(v, (parts & required) == required, "a statement lacks a part");
    require(v, !(parts & ~(required | shapes[stmt->kind].optional)), "a statement has a part too many");

    if (stmt->var)
        check_var(v, stmt->var);
    for (int i = 0; i < 3; i++)
        if (stmt->operands[i])
            check_expr(v, stmt->operands[i]);
    if (ir_is_access(stmt))
        check_access(v, stmt);
    check_kind(v, stmt);
    require(v, !stmt->var || !stmt->value || stmt->var->type == stmt->value->type,
            "a variable gets a value of another type");

    if (stmt->kind == IR_BLOCK)
        ir_put(module, &v->open_blocks, stmt, stmt);
    check_list(v, stmt->body);
    check_list(v, stmt->otherwise);
    if (stmt->kind == IR_BLOCK)
        ir_put(module, &v->open_blocks, stmt, NULL);
}

static void check_list(verifier *v, ir_list list)
{
    IR_EACH (stmt, list)
        check_stmt(v, stmt);
}

/* Functions */

static void check_parameter(verifier *v, ir_parameter parameter, int position)
{
    ir_module *module = v->function->module;
    if (parameter.role == IR_BUFFER) {
        require(v, v->form == IR_KERNEL_FORM && parameter.array && parameter.array->space == IR_GLOBAL,
                "a buffer must be a global array, and a kernel's");
        require(v, ir_insert(module, &v->buffers, parameter.array), "two parameters share an array");
        return;
    }
    require(v, !parameter.var || !ir_get(&v->seen, parameter.var), "two parameters share a variable");
    check_var(v, parameter.var);
    require(v, parameter.role == IR_BY_VALUE || parameter.var->type == IR_PTR,
            "a parameter must be a pointer");
    require(v, parameter.role != IR_RESULT || position == 0, "a returned struct must come first");
    int least_align = parameter.role == IR_AGGREGATE;
    require(v,
            parameter.bytes >= 0 && parameter.align >= least_align &&
                !(parameter.align & (parameter.align - 1)),
            "a parameter has an impossible size or alignment");
    require(v, v->form != IR_KERNEL_FORM || ir_lanes(parameter.var->type) == 1,
            "a kernel's parameter is a vector");
}

static void check_function(ir_function *function, ir_stage form)
{
    verifier state = {.function = function, .form = form}, *v = &state;
    require(v, form != IR_NORMAL_FORM || !function->parameters.count, "the normal form has no parameters");
    require(v, !function->imported || (form == IR_SOURCE_FORM && !function->body.count),
            "an imported function has a body, or is left after the source form");
    for (int i = 0; i < function->parameters.count; i++)
        check_parameter(v, function->parameters.items[i], i);
    if (function->result)
        check_var(v, function->result);
    for (int axis = 0; form == IR_KERNEL_FORM && axis < 3; axis++)
        require(v, function->local_size[axis] > 0 && !function->result,
                "a kernel needs a local size, and returns nothing");
    check_list(v, function->body);
}

typedef struct call_walk {
    ir_functions order;
    ir_map seen, active;
} call_walk;

static void visit_callees(call_walk *walk, ir_function *function, int depth)
{
    ir_module *module = function->module;
    if (ir_get(&walk->active, function) || depth > MAX_CALL_DEPTH)
        ir_fail(module, IR_INVALID, "invalid IR: %s is recursive, or called too deeply", function->name);
    if (!ir_insert(module, &walk->seen, function))
        return;
    IR_PUSH(module, &walk->order, function);
    ir_put(module, &walk->active, function, function);
    IR_EACH_NESTED (stmt, function->body)
        if (stmt->callee)
            visit_callees(walk, stmt->callee, depth + 1);
    ir_put(module, &walk->active, function, NULL);
}

ir_functions ir_reachable(ir_function *function)
{
    call_walk walk = {0};
    visit_callees(&walk, function, 0);
    return walk.order;
}

void ir_verify(ir_function *function, ir_stage form)
{
    IR_EACH (each, ir_reachable(function))
        check_function(each, form == IR_PROGRAM_FORM && each != function ? IR_KERNEL_FORM : form);
}
