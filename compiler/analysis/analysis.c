#include "compiler/analysis/model.h"

static void analyse_with(solver *isl, void *context)
{
    model *m = context;
    m->world.solver = isl;
    build_model(m);
    check_bounds(m);
    find_overwrites(m);
    if (!m->task->context)
        find_parallel_loops(m);
}

task_facts analyse(const normal_task *task, precondition *known, bool strict_math)
{
    model m = {.world = {.module = task->function->module, .known = known},
               .task = task,
               .strict_math = strict_math};
    solver_run(m.world.module, known, analyse_with, &m);
    return m.facts;
}
