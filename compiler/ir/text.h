/* What every printer needs: growing text, literals and distinct names. Nothing here depends on the locale. */
#ifndef TORNADO_IR_TEXT_H
#define TORNADO_IR_TEXT_H

#include "compiler/ir/expr.h"

/* Starts as {.module = module}. */
typedef struct ir_text {
    ir_module *module;
    IR_VECTOR(char) bytes;
} ir_text;

void ir_text_add(ir_text *text, const char *string);
#define ir_text_format(text, ...) ir_text_add(text, ir_format((text)->module, __VA_ARGS__))
/* Adds a whole line, `depth` levels deep. */
void ir_text_line(ir_text *text, int depth, const char *line);
/* Valid until the next addition. */
const char *ir_text_string(const ir_text *text);

/* The shortest C literal, with no suffix, that reads back as this finite f64, or else f32. */
const char *ir_float_text(ir_module *module, ir_type type, double value);

typedef struct ir_name_use {
    const char *name;
    int count;
} ir_name_use;
typedef IR_VECTOR(ir_name_use) ir_name_uses;

/* Counts one more use of `name`, and returns how many there were before. */
int ir_count_name(ir_module *module, ir_name_uses *uses, const char *name);

/* How tightly C binds a binary operator: from 1, for `|`, to IR_TIGHTEST_OPERATOR. 0 for other operations. */
int ir_precedence(ir_op op);
enum {
    IR_TIGHTEST_OPERATOR = 8
};
/* Whether an operand that is itself a binary operator needs parentheses, for C or for its readers. */
bool ir_needs_parentheses(ir_op outer, ir_op inner, bool on_the_right);

#endif
