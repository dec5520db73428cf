/* One core runs a whole work-group: each stretch between barriers becomes a loop over the work-items. What a
 * work-item keeps from one stretch to another lives in an array with a place for each. */
#include "compiler/schedule/work_group.h"

typedef struct splitter {
    scheduler *scheduler;
    const work_group *group;
    ir_list stretches; /* BLOCKs, inside their loops over the work-items */
    ir_map steering;   /* the variables that control flow around barriers reads */
    ir_map homes;      /* a variable to its array */
    ir_list declarations;
} splitter;

static void end_stretch(splitter *p, ir_list *list, ir_list *run)
{
    if (!run->count)
        return;
    ir_list *inner = list, choice = {0};
    for (int i = 0; i < p->group->axis_count; i++) {
        const axis *a = &p->group->axes[i];
        inner = &ir_for(inner, a->counter, a->lower, a->count)->body;
    }
    ir_stmt *stretch = ir_emit(p->scheduler->module, inner, IR_BLOCK);
    stretch->body = *run;
    ir_append(&p->stretches, stretch);
    ir_expr *taken = relay_exits(p->scheduler, &stretch->body, &choice);
    if (taken) {
        ir_insert(taken->module, &p->steering, taken);
        ir_extend(list, choice);
    }
    *run = (ir_list){0};
}

static void split(splitter *p, ir_list *list)
{
    ir_list control = {0}, run = {0};
    IR_EACH (stmt, *list) {
        if (!ir_contains(ir_only(stmt), IR_BARRIER)) {
            ir_append(&run, stmt);
            continue;
        }
        end_stretch(p, &control, &run);
        if (stmt->kind == IR_BARRIER)
            continue;
        ir_collect_reads(stmt, &p->steering);
        split(p, &stmt->body);
        split(p, &stmt->otherwise);
        ir_append(&control, stmt);
    }
    end_stretch(p, &control, &run);
    *list = control;
}

static void find_homes(splitter *p)
{
    ir_module *module = p->scheduler->module;
    ir_map needed = ir_map_copy(module, &p->steering);
    IR_EACH (stretch, p->stretches)
        IR_EACH (entry, ir_exposed_vars(stretch->body).entries)
            ir_insert(module, &needed, entry.key);
    IR_EACH (entry, ir_assigned_vars(p->stretches).entries) {
        ir_exprs var = {.items = (ir_expr *[]){entry.key}, .count = 1};
        if (ir_get(&needed, entry.key))
            ir_put(module, &p->homes, entry.key,
                   new_arrays_for(var, &p->declarations, IR_LOCAL, p->group->size).items[0]);
    }
}

static void load_from_homes(const splitter *p, ir_list *list, const ir_map *vars, ir_expr *item)
{
    IR_EACH (entry, vars->entries) {
        ir_expr *var = entry.key;
        if (ir_get(&p->homes, var))
            ir_load(list, var, ir_get(&p->homes, var), element_offset(item, var->type));
    }
}

static void keep_variables(const splitter *p, ir_stmt *stretch)
{
    IR_EACH (entry, ir_assigned_vars(stretch->body).entries) {
        ir_expr *var = entry.key;
        if (ir_get(&p->homes, var))
            ir_store(&stretch->body, ir_get(&p->homes, var), element_offset(p->group->item, var->type), var);
    }
    ir_list body = {0};
    ir_map exposed = ir_exposed_vars(stretch->body);
    load_from_homes(p, &body, &exposed, p->group->item);
    ir_extend(&body, stretch->body);
    stretch->body = body;
}

/* All work-items agree on control flow around barriers, so the first speaks for them. */
static void steer(const splitter *p, ir_list *list)
{
    ir_list steered = {0};
    IR_EACH (stmt, *list) {
        if (stmt->kind != IR_FOR || stmt->var != p->group->axes[0].counter) {
            ir_map vars = {0};
            ir_collect_reads(stmt, &vars);
            ir_map copies = {0};
            int first = steered.count;
            load_from_homes(p, &steered, &vars, ir_like(p->group->item, 0));
            /* A loop's bounds must not change under it. */
            IR_EACH (load, ir_slice(steered, first, steered.count)) {
                ir_expr *copy = ir_fresh(load->var);
                ir_put(load->module, &copies, load->var, copy);
                load->var = copy;
            }
            IR_EACH_OPERAND (operand, stmt)
                *operand = ir_substitute(*operand, &copies);
            steer(p, &stmt->body);
            steer(p, &stmt->otherwise);
        }
        ir_append(&steered, stmt);
    }
    *list = steered;
}

static void keep_private_arrays(splitter *p)
{
    ir_module *module = p->scheduler->module;
    ir_map strides = {0};
    IR_EACH (stretch, p->stretches) {
        ir_map declared = {0};
        IR_EACH_NESTED (stmt, stretch->body) {
            if (stmt->kind == IR_DECLARE)
                ir_insert(module, &declared, stmt->array);
            else if (stmt->array && stmt->array->space == IR_PRIVATE && !ir_get(&declared, stmt->array))
                ir_put(module, &strides, stmt->array, ir_i64(module, (stmt->array->bytes + 15) & -16));
        }
    }
    IR_EACH_NESTED (stmt, p->stretches)
        if (ir_is_access(stmt) && ir_get(&strides, stmt->array))
            stmt->offset =
                ir_add(ir_mul(ir_cast(IR_I64, p->group->item), ir_get(&strides, stmt->array)), stmt->offset);
    IR_EACH (entry, strides.entries) {
        ir_array *array = entry.key;
        array->space = IR_LOCAL;
        array->bytes = ((ir_expr *)entry.value)->value.i * p->group->size;
    }
}

ir_list split_at_barriers(scheduler *s, const work_group *g)
{
    splitter p = {.scheduler = s, .group = g};
    ir_list body = g->body;
    split(&p, &body);
    find_homes(&p);
    keep_private_arrays(&p);
    IR_EACH (stretch, p.stretches)
        keep_variables(&p, stretch);
    steer(&p, &body);
    ir_extend(&p.declarations, body);
    return p.declarations;
}
