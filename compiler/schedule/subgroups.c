/* Only CUDA C can name a sub-group's shuffles. Elsewhere, work-items exchange those values through local
 * memory, between barriers. */
#include "compiler/schedule/work_group.h"

static void emulate_subgroup(const work_group *g, const ir_stmt *stmt, ir_array *shared, ir_list *list)
{
    ir_type type = stmt->value->type;
    ir_store(list, shared, element_offset(g->item, type), stmt->value);
    ir_expr *first = ir_and(g->item, ir_like(g->item, -IR_SUBGROUP_ITEMS));
    ir_expr *lanes = ir_min(ir_sub(ir_like(first, g->size), first), ir_like(first, IR_SUBGROUP_ITEMS));
    ir_emit(stmt->module, list, IR_BARRIER);
    if (stmt->subgroup == IR_SUBGROUP_SUM) {
        ir_load(list, stmt->var, shared, element_offset(first, type));
        ir_stmt *others = ir_for(list, ir_var(stmt->module, IR_I32, "lane"), ir_like(first, 1), lanes);
        ir_expr *value = ir_var(stmt->module, type, "value");
        ir_load(&others->body, value, shared, element_offset(ir_add(first, others->var), type));
        ir_assign(&others->body, stmt->var, ir_add(stmt->var, value));
    } else {
        ir_expr *lane = ir_cast(IR_I64, stmt->other), *own = ir_cast(IR_I64, ir_sub(g->item, first));
        lane = stmt->subgroup == IR_SUBGROUP_SHUFFLE_DOWN ? ir_add(own, lane) : lane;
        ir_expr *exists =
            ir_and(ir_le(ir_like(stmt->other, 0), stmt->other), ir_lt(lane, ir_cast(IR_I64, lanes)));
        ir_load(list, stmt->var, shared,
                element_offset(ir_add(ir_cast(IR_I64, first), ir_select(exists, lane, own)), type));
    }
    ir_emit(stmt->module, list, IR_BARRIER);
}

static void emulate_within(const work_group *g, ir_list *list, ir_array **shared, ir_list *declarations)
{
    ir_list emulated = {0};
    IR_EACH (stmt, *list) {
        emulate_within(g, &stmt->body, shared, declarations);
        emulate_within(g, &stmt->otherwise, shared, declarations);
        if (stmt->kind != IR_SUBGROUP) {
            ir_append(&emulated, stmt);
            continue;
        }
        ir_array **array = &shared[stmt->var->type];
        if (!*array)
            *array =
                new_arrays_for((ir_exprs){.items = &stmt->var, .count = 1}, declarations, IR_LOCAL, g->size)
                    .items[0];
        emulate_subgroup(g, stmt, *array, &emulated);
    }
    *list = emulated;
}

void emulate_subgroups(scheduler *s, work_group *g)
{
    if (s->target->gpu_schedules && s->target->dialect == JIT_CUDA_C &&
        s->target->subgroup_size == IR_SUBGROUP_ITEMS)
        return;
    ir_list body = {0};
    emulate_within(g, &g->body, (ir_array *[IR_SCALAR_COUNT]){0}, &body);
    ir_extend(&body, g->body);
    g->body = body;
}
