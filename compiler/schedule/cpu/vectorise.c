#include "compiler/schedule/cpu/vectorise.h"

ir_expr *in_all_lanes(const vectoriser *v, ir_expr *a)
{
    return ir_lanes(a->type) == 1 ? ir_splat(a, v->lanes) : a;
}

ir_expr *vectorise_expr(const vectoriser *v, ir_expr *a)
{
    ir_expr *value = ir_get(&v->values, a);
    if (value)
        return value;
    ir_expr *operands[3];
    bool varies = false;
    for (int i = 0; i < a->count; i++) {
        operands[i] = vectorise_expr(v, a->operands[i]);
        varies |= ir_lanes(operands[i]->type) > 1;
    }
    for (int i = 0; i < a->count && varies; i++)
        operands[i] = in_all_lanes(v, operands[i]);
    return ir_rebuild(a, operands);
}

static ir_expr *gather(const vectoriser *v, ir_list *list, const ir_stmt *load)
{
    ir_expr *offset = vectorise_expr(v, load->offset), *values[IR_MAX_LANES] = {0};
    int lanes = ir_lanes(offset->type);
    for (int lane = 0; lane < lanes; lane++) {
        values[lane] = ir_fresh(load->var);
        ir_load(list, values[lane], load->array, ir_lane(offset, lane));
    }
    return ir_pack(values, lanes);
}

void vectorise_stmt(vectoriser *v, ir_list *list, const ir_stmt *stmt)
{
    ir_expr *value = stmt->kind == IR_LOAD ? gather(v, list, stmt) : vectorise_expr(v, stmt->value);
    ir_put(stmt->module, &v->values, stmt->var, ir_let(list, stmt->var->name, value));
}
