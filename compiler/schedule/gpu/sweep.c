#include "compiler/schedule/gpu/sweep.h"

#include "compiler/schedule/bins.h"

ir_expr *resident_items(const scheduler *s)
{
    return ir_i64(s->module, (int64_t)s->target->compute_units * RESIDENT_ITEMS_PER_UNIT);
}

sweep begin_sweep(scheduler *s, nest *n, ir_list *host, int group_items, int64_t local_bytes)
{
    sweep w = {.host = host};
    int64_t room = (int64_t)s->target->local_memory_bytes - local_bytes;
    share_bins_in_group(s, n, &(bin_group){group_items, room, host, &w.before, &w.after});
    w.partials = begin_partials(n, host);
    w.strides = w.partials.state.count || w.before.count;
    return w;
}

static ir_expr *most_groups(const scheduler *s, int group_items)
{
    return ir_div(resident_items(s), ir_i64(s->module, group_items));
}

ir_list *launch_sweep(scheduler *s, sweep *w, int group_items, ir_expr *wanted_groups)
{
    w->groups = wanted_groups;
    if (w->strides)
        w->groups = ir_min(wanted_groups, most_groups(s, group_items));
    w->kernel = new_kernel(s, w->host, w->groups, group_items);
    ir_extend(&w->kernel->body, w->before);
    return &w->kernel->body;
}

/* One group merges all the groups' results, and its leader goes on with the serial code that follows. */
static void gather_results(scheduler *s, const sweep *w, ir_arrays results)
{
    const partials *p = &w->partials;
    int group_items = fit_group(s, GROUP_ITEMS, exchange_bytes(p->reductions));
    ir_list *list = new_prelude(s, w->host, group_items);
    team all = form_one_team(s, list, group_items);
    clear_state(p, list, p->state);
    ir_stmt *each = ir_for(list, ir_var(s->module, IR_I32, "group"), all.item, w->groups);
    each->step = ir_like(each->var, group_items);
    merge_stored(p, &each->body, results, each->var);
    merge_in_team(s, &all, p, list);
    finish_state(p, list);
}

void end_sweep(scheduler *s, sweep *w)
{
    ir_list *body = &w->kernel->body;
    ir_extend(body, w->after);
    if (!w->partials.state.count)
        return;
    int group_items = w->kernel->local_size[0];
    team all = form_one_team(s, body, group_items);
    merge_in_team(s, &all, &w->partials, body);
    gather_results(s, w,
                   store_partials(s, &w->partials, only_if(body, is_leader(&all)),
                                  ir_position(s->module, IR_GROUP_ID, 0), most_groups(s, group_items)));
}
