/* Every operation on every type, at awkward values, against ir_fold. */
#include <float.h>
#include <math.h>

#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "tests/emit/runner.h"

enum {
    VALUES = 20,
    ROWS = VALUES * VALUES,
    COLUMN_BYTES = 8 * ROWS,
    LANES = 4,
    OPERANDS = 3,
    MAX_ULPS = 32, /* OpenCL allows 16, and the host's libm errs too */
};

static ir_value sample(ir_module *module, ir_type type, int index)
{
    static const int64_t integers[VALUES] = {0, 1, -1, 2, 3, -7, 31, 33, 127, -128, 255, 32767, 65535, -40000,
                                             INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN,
                                             /* Rounds wrongly to a float if it goes through a double. */
                                             0x4000004000000001};
    static const double floats[VALUES] = {0, -0.0, 1, -1, 0.5, -2.5, 0.1, 3, 100.75, -127.5, 65504, 65520,
                                          3e9, 3e-6, 1e-40, 1e30, INFINITY, -INFINITY, NAN,
                                          /* Rounds wrongly to a half if it goes through a float. */
                                          1 + 0x1p-11 + 0x1p-40};
    if (type == IR_BOOL)
        return (ir_value){.u = index % 3 == 1};
    return (ir_is_float(type) ? ir_float(module, type, floats[index]) : ir_int(module, type, integers[index]))
        ->value;
}

/* The first two operands go through all pairs. */
static ir_value operand_at(ir_module *module, ir_type type, int operand, int row)
{
    return sample(module, type,
                  (operand == 0   ? row
                   : operand == 1 ? row / VALUES
                                  : row + row / VALUES + 1) %
                      VALUES);
}

typedef struct cases {
    ir_module *module;
    int lanes;
    ir_expr *operands[IR_SCALAR_COUNT][OPERANDS];
    ir_exprs results;
} cases;

static void add(cases *c, ir_expr *result)
{
    IR_PUSH(c->module, &c->results, result);
}

static bool is_inexact(ir_op op)
{
    return op >= IR_CBRT && op <= IR_LGAMMA && op != IR_LOGB;
}

static void add_operation(cases *c, ir_op op, ir_type type)
{
    ir_expr *x[OPERANDS];
    memcpy(x, c->operands[type], sizeof x);
    if (op == IR_SELECT)
        x[0] = c->operands[IR_BOOL][0];
    if (op == IR_LDEXP)
        x[1] = c->operands[IR_I32][1];
    if ((op == IR_DIV || op == IR_REM) && ir_is_integer(type))
        x[1] = ir_select(ir_eq(x[1], ir_like(x[1], 0)), ir_like(x[1], 5), x[1]);
    int count = ir_ops[op].operands;
    ir_type result = ir_vector_of(ir_ops[op].form == IR_COMPARISON ? IR_BOOL : type, c->lanes);
    if (count && op != IR_CAST && op != IR_BITCAST && op != IR_SPLAT && op != IR_LANE &&
        !ir_type_error(op, result, 0, x, count))
        add(c, count == 1   ? ir_unary(op, x[0])
               : count == 2 ? ir_binary(op, x[0], x[1])
                            : ir_ternary(op, x[0], x[1], x[2]));
}

static void add_compounds(cases *c, ir_type type)
{
    ir_expr *x = c->operands[type][0], *y = c->operands[type][1], *z = c->operands[type][2];
    ir_expr *flag = c->operands[IR_BOOL][2], *wide = c->operands[IR_I64][1];
    add(c, ir_sub(x, ir_sub(y, z)));
    add(c, ir_mul(ir_add(x, y), ir_unary(IR_NEG, z)));
    add(c, ir_add(ir_mul(x, y), z));
    add(c, ir_div(x, ir_like(x, -3)));
    add(c, ir_select(ir_and(ir_or(flag, ir_lt(x, y)), ir_not(ir_lt(wide, ir_like(wide, 3)))),
                     ir_select(flag, x, y), z));
    add(c, ir_eq(ir_lt(x, y), ir_select(ir_le(y, z), flag, ir_lt(x, z))));
    if (ir_is_integer(type) && ir_bytes(type) < 4) {
        add(c, ir_cast(IR_I32, ir_plus(x, -100)));
        add(c, ir_lt(ir_binary(IR_SHL, x, ir_like(x, 7)), ir_not(ir_mul(x, y))));
    }
}

static void add_cases(cases *c)
{
    for (ir_type type = IR_BOOL; type <= IR_F64; type++) {
        for (int i = 0; i < OPERANDS; i++)
            c->operands[type][i] = ir_var(c->module, ir_vector_of(type, c->lanes),
                                          ir_format(c->module, "%s_%c", ir_type_name(type), 'x' + i));
    }
    for (ir_type type = IR_BOOL; type <= IR_F64; type++) {
        ir_expr *x = c->operands[type][0];
        /* Vectors of maths functions all take one path, and are slow to compile. */
        for (ir_op op = 0; op < IR_OP_COUNT; op++)
            if (c->lanes == 1 || !is_inexact(op) || op == IR_EXP)
                add_operation(c, op, type);
        for (ir_type to = IR_BOOL; to <= IR_F64; to++) {
            add(c, ir_cast(to, x));
            if (!ir_type_error(IR_BITCAST, ir_vector_of(to, c->lanes), 0, &x, 1))
                add(c, ir_bitcast(to, x));
        }
        for (int i = 0; i < VALUES; i++)
            if (c->lanes == 1 || i < 2)
                add(c, ir_const(c->module, x->type, sample(c->module, type, i)));
        if (type != IR_BOOL && type != IR_F16)
            add_compounds(c, type);
    }
}

static int64_t column_of(ir_type type, int operand)
{
    return (int64_t)(type * OPERANDS + operand) * COLUMN_BYTES;
}

static ir_function *kernel_of(const cases *c)
{
    ir_function *kernel = ir_function_new(c->module, "operations");
    ir_array *in = add_buffer(kernel, "in"), *out = add_buffer(kernel, "out");
    ir_expr *row = ir_position(c->module, IR_GROUP_ID, 0);
    for (ir_type type = IR_BOOL; type <= IR_F64; type++)
        for (int i = 0; i < OPERANDS; i++)
            ir_load(&kernel->body, c->operands[type][i], in,
                    ir_plus(ir_times(row, c->lanes * ir_bytes(type)), column_of(type, i)));
    for (int i = 0; i < c->results.count; i++) {
        ir_expr *result = c->results.items[i];
        ir_store(&kernel->body, out,
                 ir_plus(ir_times(row, ir_bytes(result->type)), (int64_t)i * COLUMN_BYTES), result);
    }
    return kernel;
}

static bool is_undefined(ir_expr *a, const ir_value *variables)
{
    if (a->op != IR_CAST || !ir_is_integer(a->type) || !ir_is_float(a->operands[0]->type))
        return false;
    double whole = trunc(variables[a->operands[0]->id].f);
    return !(whole >= (double)ir_lowest(a->type).i && whole < (double)ir_highest(a->type).u + 1);
}

static bool agree(ir_expr *a, ir_value found, ir_value expected)
{
    if (found.u == expected.u || !ir_is_float(a->type))
        return found.u == expected.u;
    if (isnan(found.f) || isnan(expected.f))
        return isnan(found.f) && isnan(expected.f);
    /* C leaves the order of the two zeros open. */
    if (a->op == IR_FMIN || a->op == IR_FMAX)
        return found.f == expected.f;
    double ulp = a->type == IR_F32 ? fmax(fabs(expected.f) * FLT_EPSILON, FLT_TRUE_MIN)
                                   : fabs(expected.f) * DBL_EPSILON;
    return is_inexact(a->op) && isfinite(expected.f) && fabs(found.f - expected.f) <= MAX_ULPS * ulp;
}

/* `c` has one lane. */
static void compare(const runner *on, const cases *c, const char *out)
{
    ir_module *module = c->module;
    ir_value *variables = ir_alloc(module, ir_id_limit(module) * sizeof *variables);
    const char *failures = "";
    ir_map reported = {0};
    for (int row = 0; row < ROWS; row++) {
        for (ir_type type = IR_BOOL; type <= IR_F64; type++)
            for (int i = 0; i < OPERANDS; i++)
                variables[c->operands[type][i]->id] = operand_at(module, type, i, row);
        for (int i = 0; i < c->results.count; i++) {
            ir_expr *a = c->results.items[i];
            ir_value expected,
                found = ir_value_read(a->type, out + (size_t)i * COLUMN_BYTES + row * ir_bytes(a->type));
            if (!ir_evaluate(a, variables, &expected))
                ck_abort_msg("%s has no value", ir_print_expr(a));
            if (!is_undefined(a, variables) && !agree(a, found, expected) && ir_insert(module, &reported, a))
                failures =
                    ir_format(module, "%s\n%s of values %d, %d: %s, not %s", failures, ir_print_expr(a),
                              row % VALUES, row / VALUES, ir_print_expr(ir_const(module, a->type, found)),
                              ir_print_expr(ir_const(module, a->type, expected)));
        }
    }
    if (*failures)
        suite_fail_at(__FILE__, __LINE__, "on %s:%s", on->target.name, failures);
}

/* The same results on one lane, in new variables. */
static cases scalar_twin(const cases *c)
{
    cases twin = {.module = c->module, .lanes = 1};
    ir_map scalars = {0};
    for (ir_type type = IR_BOOL; type <= IR_F64; type++)
        for (int i = 0; i < OPERANDS; i++) {
            twin.operands[type][i] = ir_var(c->module, type, c->operands[type][i]->name);
            ir_put(c->module, &scalars, ir_lane(c->operands[type][i], 0), twin.operands[type][i]);
        }
    IR_EACH (result, c->results)
        add(&twin, ir_substitute(ir_lane(result, 0), &scalars));
    return twin;
}

static void check(ir_module *module, const runner *on, int lanes)
{
    cases c = {.module = module, .lanes = lanes};
    add_cases(&c);
    argument in = {.size = column_of(IR_F64, OPERANDS)},
             out = {.size = (size_t)c.results.count * COLUMN_BYTES};
    in.bytes = ir_alloc(module, in.size);
    out.bytes = ir_alloc(module, out.size);
    for (ir_type type = IR_BOOL; type <= IR_F64; type++)
        for (int i = 0; i < OPERANDS; i++)
            for (int row = 0; row < ROWS; row++)
                ir_value_write(type, operand_at(module, type, i, row),
                               (char *)in.bytes + column_of(type, i) + row * ir_bytes(type));
    cases twin = scalar_twin(&c);
    if (run_kernel(on, kernel_of(&c), ROWS / lanes, (argument[]){in, out}))
        compare(on, &twin, out.bytes);
}

IR_TEST(scalars)
{
    EACH_RUNNER (on)
        if (on->target.gpu_schedules || on->target.dialect == JIT_HOST_C)
            check(module, on, 1);
}

IR_TEST(vectors)
{
    EACH_RUNNER (on)
        if (!on->target.gpu_schedules)
            check(module, on, LANES);
}
