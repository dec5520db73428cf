#include "compiler/driver/formulas.h"

#include <string.h>

#include "compiler/analysis/precondition.h"

static uint64_t bit_of(int id)
{
    return (uint64_t)1 << id % 64;
}

static uint64_t add(formulas *list, ir_expr *a, ir_module *scratch, ir_map *listed)
{
    if (a->op == IR_VAR)
        return bit_of(a->id);
    uint64_t *reach = ir_get(listed, a);
    if (reach)
        return *reach;
    reach = IR_NEW(scratch, uint64_t);
    for (int i = 0; i < a->count; i++)
        *reach |= add(list, a->operands[i], scratch, listed);
    ir_put(scratch, listed, a, reach);
    IR_PUSH(a->module, list, (formula){a, *reach});
    return *reach;
}

void formulas_add(formulas *list, ir_expr *a, ir_module *scratch, ir_map *listed)
{
    add(list, a, scratch, listed);
}

static bool evaluate(ir_expr *a, worksheet sheet, ir_value *value)
{
    ir_value operands[3] = {0};
    if (a->op == IR_SELECT)
        return worksheet_read(sheet, a->operands[0], operands) &&
               worksheet_read(sheet, a->operands[operands[0].u ? 1 : 2], value);
    for (int i = 0; i < a->count; i++)
        if (!worksheet_read(sheet, a->operands[i], &operands[i]))
            return false;
    return fold_exactly(a, operands, value);
}

static void refresh(ir_expr *a, worksheet sheet)
{
    sheet.is_inexact[a->id] = !evaluate(a, sheet, &sheet.values[a->id]);
}

void formulas_evaluate(formulas list, const ir_value *inputs, int input_count, worksheet sheet)
{
    memcpy(sheet.values, inputs, input_count * sizeof *inputs);
    IR_EACH (f, list)
        refresh(f.node, sheet);
}

void formulas_update(formulas list, const ir_value *inputs, int input_count, worksheet sheet)
{
    uint64_t changed = 0;
    for (int id = 0; id < input_count; id++) {
        changed |= sheet.values[id].u != inputs[id].u ? bit_of(id) : 0;
        sheet.values[id] = inputs[id];
    }
    IR_EACH (f, list)
        if (f.reach & changed)
            refresh(f.node, sheet);
}
