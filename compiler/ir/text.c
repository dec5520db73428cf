#include "compiler/ir/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ir_text_add(ir_text *text, const char *string)
{
    for (; *string; string++)
        IR_PUSH(text->module, &text->bytes, *string);
    IR_PUSH(text->module, &text->bytes, '\0');
    text->bytes.count--;
}

void ir_text_line(ir_text *text, int depth, const char *line)
{
    const int deepest = 64; /* or the text would grow as the square of the nesting */
    ir_text_format(text, "%*s%s\n", 4 * (depth < deepest ? depth : deepest), "", line);
}

const char *ir_text_string(const ir_text *text)
{
    return text->bytes.items ? text->bytes.items : "";
}

static bool reads_back(const char *digits, ir_type type, double value)
{
    if (type == IR_F64)
        return strtod(digits, NULL) == value;
    /* Some compilers go through double. */
    return strtof(digits, NULL) == value && (float)strtod(digits, NULL) == value;
}

const char *ir_float_text(ir_module *module, ir_type type, double value)
{
    if (fabs(value) < 1e7 && value == trunc(value))
        return ir_format(module, "%.0f.0", value);
    char digits[64];
    for (int precision = 1; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (reads_back(digits, type, value))
            break;
    }
    /* What follows the whole part is the locale's decimal point, which may take several bytes. */
    int whole = (int)strspn(digits, "-0123456789");
    const char *rest = digits + whole;
    if (*rest == 'e')
        return ir_format(module, "%s", digits);
    rest += strcspn(rest, "0123456789");
    return ir_format(module, "%.*s.%s", whole, digits, *rest ? rest : "0");
}

int ir_count_name(ir_module *module, ir_name_uses *uses, const char *name)
{
    for (int i = 0; i < uses->count; i++)
        if (strcmp(uses->items[i].name, name) == 0)
            return uses->items[i].count++;
    IR_PUSH(module, uses, (ir_name_use){name, 1});
    return 0;
}

int ir_precedence(ir_op op)
{
    static const char levels[IR_OP_COUNT] = {
        [IR_OR] = 1,  [IR_XOR] = 2, [IR_AND] = 3, [IR_EQ] = 4,  [IR_NE] = 4,  [IR_LT] = 5,  [IR_LE] = 5,
        [IR_SHL] = 6, [IR_SHR] = 6, [IR_ADD] = 7, [IR_SUB] = 7, [IR_MUL] = 8, [IR_DIV] = 8, [IR_REM] = 8,
    };
    return levels[op];
}

bool ir_needs_parentheses(ir_op outer, ir_op inner, bool on_the_right)
{
    int outside = ir_precedence(outer), inside = ir_precedence(inner);
    if (ir_ops[outer].form == IR_COMPARISON)
        return inside < ir_precedence(IR_ADD);
    if (outside < ir_precedence(IR_ADD))
        return inner != outer || on_the_right;
    return inside < outside || (inside == outside && on_the_right);
}
