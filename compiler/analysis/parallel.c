/* Decides for each loop whether its iterations may run at once: by its exits, its variables, then memory. */
#include "compiler/analysis/model.h"

/* Each variable to the number of statements that read it. */
static ir_map count_readers(ir_module *module, ir_list list)
{
    ir_map counts = {0};
    IR_EACH_NESTED (stmt, list) {
        ir_map vars = {0};
        ir_collect_reads(stmt, &vars);
        IR_EACH (entry, vars.entries) {
            if (!ir_get(&counts, entry.key))
                ir_put(module, &counts, entry.key, IR_NEW(module, int));
            ++*(int *)ir_get(&counts, entry.key);
        }
    }
    return counts;
}

static int readers_of(const ir_map *counts, ir_expr *var)
{
    const int *count = ir_get(counts, var);
    return count ? *count : 0;
}

static const char *name_of(ir_expr *var)
{
    return var->name ? ir_format(var->module, "'%s'", var->name) : "a temporary";
}

/* The variables that an iteration assigns for a later one, or for the code after the loop. */
static ir_exprs outliving_vars(const model *m, ir_stmt *loop, const ir_map *all_readers)
{
    ir_module *module = loop->module;
    ir_map readers = count_readers(module, loop->body), carried = ir_exposed_vars(loop->body), counters = {0};
    IR_EACH_NESTED (stmt, loop->body)
        if (stmt->kind == IR_FOR)
            ir_insert(module, &counters, stmt->var);
    ir_exprs vars = {0};
    IR_EACH (entry, ir_assigned_vars(loop->body).entries) {
        ir_expr *var = entry.key;
        bool is_read_later =
            var == m->task->function->result || readers_of(all_readers, var) > readers_of(&readers, var);
        if (ir_get(&carried, var) || (is_read_later && !ir_get(&counters, var)))
            IR_PUSH(module, &vars, var);
    }
    return vars;
}

static const char *variable_obstacle(const model *m, ir_stmt *loop, const ir_map *all_readers,
                                     const ir_map *risky, loop_facts *facts)
{
    ir_expr *culprit =
        find_reductions(loop->body, outliving_vars(m, loop, all_readers), risky, &facts->reductions);
    if (culprit)
        return ir_format(loop->module, "%s carries a value from one iteration to the next", name_of(culprit));
    IR_EACH (r, facts->reductions)
        if (m->strict_math && ir_is_float(r.var->type) && r.kind != REDUCE_FOLLOWER)
            return ir_format(loop->module, "strict math keeps the order of the reduction into %s",
                             name_of(r.var));
    return NULL;
}

static const char *exit_obstacle(ir_stmt *loop)
{
    ir_list escapes = ir_escapes(loop->body);
    return escapes.count ? ir_format(loop->module, "line %d may leave it early", escapes.items[0]->at.line)
                         : NULL;
}

void find_parallel_loops(model *m)
{
    ir_module *module = m->world.module;
    ir_map readers = count_readers(module, m->task->function->body);
    ir_map risky = ir_map_copy(module, &m->facts.unproven);
    IR_EACH (entry, m->facts.divisions.entries)
        ir_insert(module, &risky, entry.key);
    for (const model_loop *loop = m->loops.items; loop < m->loops.items + m->loops.count; loop++) {
        loop_facts *facts = IR_NEW(module, loop_facts);
        facts->obstacle = exit_obstacle(loop->stmt);
        if (!facts->obstacle)
            facts->obstacle = variable_obstacle(m, loop->stmt, &readers, &risky, facts);
        if (!facts->obstacle) {
            facts->obstacle = memory_obstacle(m, loop, facts);
            facts->is_blocked_by_memory = facts->obstacle != NULL;
        }
        facts->is_parallel = !facts->obstacle;
        ir_put(module, &m->facts.loops, loop->stmt, facts);
    }
}
