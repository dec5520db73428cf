/* The grids of a plan's tasks. */
#include <string.h>

#include "core/base/error.h"
#include "core/foreign/stand_in.h"
#include "core/plans/plan.h"

static tornado_status set_grid(step *s, const void *setting)
{
    const tornado_grid *grid = setting;
    jit_grid wanted;
    memcpy(wanted.global, grid->global, sizeof wanted.global);
    memcpy(wanted.local, grid->local, sizeof wanted.local);
    memcpy(wanted.offset, grid->offset, sizeof wanted.offset);
    if (memcmp(&wanted, &s->grid, sizeof wanted) != 0)
        step_reset(s);
    s->grid = wanted;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_grid_(tornado_plan *plan, const char *name, tornado_grid grid,
                                       const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return plan_change_steps(plan, name, set_grid, &grid, where);
}

tornado_status tornado_plan_set_grid(tornado_plan *plan, const char *name, const tornado_grid *grid)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    if (!grid)
        return plan_keep_error(plan, fail_null("grid", NULL), __func__);
    return plan_change_steps(plan, name, set_grid, grid, __func__);
}

tornado_status tornado_plan_with_default_scheduler(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++) {
        const jit_signature *signature = s->arguments.signature;
        bool has_context = signature->parameter_count > 0 && signature->parameters[0].kind == JIT_CONTEXT;
        if (!has_context && !s->node->foreign && !stand_in_exists(plan->context.stand_ins, s->node))
            set_grid(s, &(tornado_grid){0});
    }
    return TORNADO_OK;
}

bool tornado_plan_get_grid(tornado_plan *plan, const char *name, tornado_grid *grid)
{
    ENTER_OR_RETURN(false, plan_enter(plan, TO_READ, __func__));
    step **found, **end;
    if (plan_find_steps(plan, name, &found, &end) != TORNADO_OK || !step_has_grid(*found))
        return false;
    if (grid) {
        memcpy(grid->global, (*found)->grid.global, sizeof grid->global);
        memcpy(grid->local, (*found)->grid.local, sizeof grid->local);
        memcpy(grid->offset, (*found)->grid.offset, sizeof grid->offset);
    }
    return true;
}

const char *tornado_plan_get_grid_task(tornado_plan *plan, size_t index)
{
    ENTER_OR_RETURN(NULL, plan_enter(plan, TO_READ, __func__));
    for (const step *s = plan->steps; s < plan->steps + plan->step_count; s++)
        if (step_has_grid(s) && index-- == 0)
            return s->node->name;
    return NULL;
}

bool tornado_plan_is_grid_registered(tornado_plan *plan, int graph)
{
    ENTER_OR_RETURN(false, plan_enter(plan, TO_READ, __func__));
    if (plan_check_graph(plan, graph) != TORNADO_OK)
        return false;
    for (const step *s = plan->graphs[graph].steps; s < plan->graphs[graph].steps_end; s++)
        if (step_has_grid(s))
            return true;
    return false;
}
