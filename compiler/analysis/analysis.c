/* The steps of the analysis, in order, and how to look up what they found. */
#include "compiler/analysis/model.h"

typedef struct analysis {
    model model;
    inquiry *inquire;
    void *context;
} analysis;

static void analyse_with(solver *isl, void *context)
{
    analysis *a = context;
    model *m = &a->model;
    m->world.solver = isl;
    build_model(m);
    check_bounds(m);
    find_overwrites(m);
    if (!m->task->context)
        find_parallel_loops(m);
    a->inquire(m, &m->facts, a->context);
}

task_facts analyse(const normal_task *task, precondition *known, bool strict_math, inquiry *inquire,
                   void *context)
{
    ir_module *module = task->function->module;
    analysis a = {{.world = {.module = module, .known = known}, .task = task, .strict_math = strict_math},
                  inquire,
                  context};
    solver_run(module, known, analyse_with, &a);
    return a.model.facts;
}

array_facts *array_facts_of(const task_facts *facts, const ir_array *array)
{
    return ir_get(&facts->arrays, array);
}

const loop_facts *parallel_facts(const task_facts *facts, const ir_stmt *stmt)
{
    const loop_facts *own = ir_get(&facts->loops, stmt);
    return own && own->is_parallel ? own : NULL;
}

bool may_fail(const task_facts *facts, const ir_stmt *stmt)
{
    return ir_get(&facts->unproven, stmt) || ir_get(&facts->divisions, stmt);
}

bool are_assumptions_true(const normal_task *task, const task_facts *facts, precondition *known)
{
    IR_EACH (pair, task->assumed_apart)
        if (arrays_collide(known, array_facts_of(facts, pair.a), array_facts_of(facts, pair.b)))
            return false;
    return true;
}
