/* A variant's precondition and footprints are worked out again whenever an argument changes. They share most
 * of their operations, and few of those depend on any one argument. So each operation is listed once, after
 * its operands, and a call keeps its value until an input of its own changes. */
#ifndef TORNADO_DRIVER_FORMULAS_H
#define TORNADO_DRIVER_FORMULAS_H

#include "compiler/ir/expr.h"

typedef struct formula {
    ir_expr *node;
    uint64_t reach; /* bit (id % 64) of each variable in it */
} formula;
typedef IR_VECTOR(formula) formulas;

/* `listed` starts empty, and is kept between calls in the `scratch` module. */
void formulas_add(formulas *list, ir_expr *a, ir_module *scratch, ir_map *listed);

/* Both are indexed by the id of an expression. The inputs' ids come first. */
typedef struct worksheet {
    ir_value *values;
    bool *is_inexact; /* where evaluate_exactly would fail */
} worksheet;

void formulas_evaluate(formulas list, const ir_value *inputs, int input_count, worksheet sheet);
/* The same, for a sheet that either has filled before. */
void formulas_update(formulas list, const ir_value *inputs, int input_count, worksheet sheet);

/* As evaluate_exactly, for an expression that was added. */
static inline bool worksheet_read(worksheet sheet, ir_expr *a, ir_value *value)
{
    *value = sheet.values[a->id];
    return !sheet.is_inexact[a->id];
}

#endif
