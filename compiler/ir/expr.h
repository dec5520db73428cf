/* Types and expressions. Expressions are pure, immutable and interned: equal structure means equal pointers.
 * A variable is an expression too. Constructors fold constants and apply exact identities. */
#ifndef TORNADO_IR_EXPR_H
#define TORNADO_IR_EXPR_H

#include <stdint.h>

#include "compiler/ir/arena.h"

/* Types */

/* One of the scalars below, or a vector of one. Bytecode stores these numbers. */
typedef unsigned ir_type;
enum {
    IR_VOID,
    IR_BOOL, /* one byte in memory */
    IR_I8,
    IR_U8,
    IR_I16,
    IR_U16,
    IR_I32,
    IR_U32,
    IR_I64,
    IR_U64,
    IR_F16, /* only loaded, stored, selected and converted */
    IR_F32,
    IR_F64,
    IR_PTR,
    IR_SCALAR_COUNT,
};

enum {
    IR_MAX_LANES = 64
};

enum {
    IR_LANE_SHIFT = 8
};

/* One lane gives the scalar. */
ir_type ir_vector_of(ir_type element, int lanes);

/* The small ones are inline, because each execution evaluates expressions. */
static inline ir_type ir_element(ir_type type)
{
    return type & ((1U << IR_LANE_SHIFT) - 1);
}

static inline int ir_lanes(ir_type type)
{
    return (int)(type >> IR_LANE_SHIFT) + 1;
}

int ir_bytes(ir_type type);

/* These look at the element. bool is no integer. */
static inline bool ir_is_integer(ir_type type)
{
    return ir_element(type) >= IR_I8 && ir_element(type) <= IR_U64;
}

static inline bool ir_is_signed(ir_type type)
{
    return ir_is_integer(type) && (ir_element(type) - IR_I8) % 2 == 0;
}

static inline bool ir_is_float(ir_type type)
{
    return ir_element(type) >= IR_F16 && ir_element(type) <= IR_F64;
}

const char *ir_type_name(ir_type type);
ir_type ir_integer_type(int bytes, bool is_signed);

/* A scalar. Integers are extended to 64 bits by their sign; every float is held exactly as a double. */
typedef union ir_value {
    int64_t i;
    uint64_t u;
    double f;
} ir_value;

ir_value ir_lowest(ir_type integer);
ir_value ir_highest(ir_type integer);
ir_value ir_value_read(ir_type type, const void *memory);
void ir_value_write(ir_type type, ir_value value, void *memory);

/* Operations */

typedef enum ir_op {
#define OP(name, text, operands, form) IR_##name,
#define MATH(name, function, operands) IR_##name,
#include "compiler/ir/ops.def"
    IR_OP_COUNT,
} ir_op;

typedef enum ir_form {
    IR_SPECIAL,    /* see its row */
    IR_ARITHMETIC, /* integers, f32, f64 */
    IR_INTEGER,
    IR_BITWISE,    /* integers and bool, where it is the logical operation without a short circuit */
    IR_COMPARISON, /* gives bool, from two operands of one type, ptr included */
    IR_MATH,
} ir_form;

typedef struct ir_op_info {
    const char *text;
    int operands;
    ir_form form;
} ir_op_info;

extern const ir_op_info ir_ops[IR_OP_COUNT];

/* Expressions */

typedef struct ir_array ir_array;
typedef const struct ir_expr ir_expr;
struct ir_expr {
    ir_module *module;
    ir_op op;
    ir_type type;
    int id;           /* unique in the module, in order of creation */
    int size;         /* nodes when written out as a tree; saturates */
    ir_value value;   /* see ops.def */
    const char *name; /* of a variable: for people, neither unique nor safe to emit */
    ir_array *array;
    int count;
    ir_expr *operands[];
};
typedef IR_VECTOR(ir_expr *) ir_exprs;

/* A new variable. It is never of type void. */
ir_expr *ir_var(ir_module *module, ir_type type, const char *name);
/* Another of the same type and name. */
ir_expr *ir_fresh(ir_expr *var);
/* Constants are converted to `type`, and splat if that is a vector. */
ir_expr *ir_const(ir_module *module, ir_type type, ir_value value);
ir_expr *ir_int(ir_module *module, ir_type type, int64_t value);
ir_expr *ir_float(ir_module *module, ir_type type, double value);
ir_expr *ir_i64(ir_module *module, int64_t value);
ir_expr *ir_bool(ir_module *module, bool value);
/* An integer constant of the type of `model`. */
ir_expr *ir_like(ir_expr *model, int64_t value);
ir_expr *ir_address(ir_module *module, ir_array *array);
/* IR_GROUP_ID, IR_LOCAL_ID or IR_GROUP_COUNT. */
ir_expr *ir_position(ir_module *module, ir_op op, int axis);

/* These work out the result's type from the operands. */
ir_expr *ir_unary(ir_op op, ir_expr *a);
ir_expr *ir_binary(ir_op op, ir_expr *a, ir_expr *b);
ir_expr *ir_ternary(ir_op op, ir_expr *a, ir_expr *b, ir_expr *c);
ir_expr *ir_cast(ir_type type, ir_expr *a);
ir_expr *ir_bitcast(ir_type type, ir_expr *a);
ir_expr *ir_splat(ir_expr *a, int lanes);
ir_expr *ir_pack(ir_expr *const *lanes, int count);
/* Pushed down to the variables: the result holds no vector operation. A scalar is returned as it is. */
ir_expr *ir_lane(ir_expr *a, int lane);
/* The operation of `model` on other operands, which may have other lanes. */
ir_expr *ir_rebuild(ir_expr *model, ir_expr *const *operands);

#define ir_add(a, b) ir_binary(IR_ADD, a, b)
#define ir_sub(a, b) ir_binary(IR_SUB, a, b)
#define ir_mul(a, b) ir_binary(IR_MUL, a, b)
#define ir_div(a, b) ir_binary(IR_DIV, a, b)
#define ir_rem(a, b) ir_binary(IR_REM, a, b)
#define ir_min(a, b) ir_binary(IR_MIN, a, b)
#define ir_max(a, b) ir_binary(IR_MAX, a, b)
#define ir_and(a, b) ir_binary(IR_AND, a, b)
#define ir_or(a, b) ir_binary(IR_OR, a, b)
#define ir_eq(a, b) ir_binary(IR_EQ, a, b)
#define ir_ne(a, b) ir_binary(IR_NE, a, b)
#define ir_lt(a, b) ir_binary(IR_LT, a, b)
#define ir_le(a, b) ir_binary(IR_LE, a, b)
#define ir_not(a) ir_unary(IR_NOT, a)
#define ir_select(condition, a, b) ir_ternary(IR_SELECT, condition, a, b)
ir_expr *ir_plus(ir_expr *a, int64_t amount);
ir_expr *ir_times(ir_expr *a, int64_t factor);
/* Rounds towards minus infinity. */
ir_expr *ir_divide_down(ir_expr *a, ir_expr *positive);

/* Whether `a` is this integer or bool constant. */
bool ir_equals(ir_expr *a, int64_t value);
/* A sum, difference, product or negation. Those commute with wrapping. */
bool ir_is_ring_operation(ir_expr *a);
/* A quotient or a remainder. */
bool ir_is_integer_division(ir_expr *a);
/* A function of math.h that takes much longer than a multiplication. */
bool ir_is_slow_math(ir_expr *a);
/* Whether it converts a number to a type that holds all of that number's type. */
bool ir_is_widening(ir_expr *a);

/* Replaces each subexpression that is a key of `replacements` by its value, which is not searched again. */
ir_expr *ir_substitute(ir_expr *a, const ir_map *replacements);
/* Such a map, with one entry. */
ir_map *ir_replacing(ir_expr *from, ir_expr *to);
ir_expr *ir_replace(ir_expr *a, ir_expr *from, ir_expr *to);
bool ir_uses(ir_expr *a, ir_expr *part);
bool ir_uses_any(ir_expr *a, const ir_map *parts);
void ir_collect_vars(ir_expr *a, ir_map *set);
/* Whether it holds an integer division whose divisor is not a constant other than 0 and -1. Such an
 * expression may only be evaluated where the task would have evaluated it. */
bool ir_may_trap(ir_expr *a);

/* Applies the scalar operation of `a` to values. False for a division by zero, and for operations that need
 * a device or a pointer. */
bool ir_fold(ir_expr *a, const ir_value *operands, ir_value *result);
/* Likewise for a whole expression; variables[v->id] is the value of variable v. Of a select, only the chosen
 * value is evaluated. Allocates nothing. */
bool ir_evaluate(ir_expr *a, const ir_value *variables, ir_value *result);
/* The greatest common divisor of two numbers that are not negative. */
int64_t ir_gcd(int64_t a, int64_t b);
/* Greater than every id so far. */
int ir_id_limit(const ir_module *module);

#endif
