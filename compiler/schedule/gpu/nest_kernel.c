#include "compiler/schedule/gpu/nest_kernel.h"

ir_expr *resident_items(const scheduler *s)
{
    return ir_i64(s->module, (int64_t)s->target->compute_units * RESIDENT_ITEMS_PER_UNIT);
}

nest_kernel begin_nest_kernel(scheduler *s, nest *n, ir_list *host, int group_items, int64_t local_bytes)
{
    nest_kernel k = {.host = host};
    int64_t room = (int64_t)s->target->local_memory_bytes - local_bytes;
    share_bins_in_group(s, n, &(bin_group){group_items, room, host, &k.before, &k.after});
    k.partials = begin_partials(n, host);
    k.strides = k.partials.state.count || k.before.count;
    return k;
}

static ir_expr *most_groups(const scheduler *s, int group_items)
{
    return ir_div(resident_items(s), ir_i64(s->module, group_items));
}

ir_list *launch_nest_kernel(scheduler *s, nest_kernel *k, int group_items, ir_expr *wanted_groups)
{
    k->groups = wanted_groups;
    if (k->strides)
        k->groups = ir_min(wanted_groups, most_groups(s, group_items));
    k->kernel = new_kernel(s, k->host, k->groups, group_items);
    ir_extend(&k->kernel->body, k->before);
    return &k->kernel->body;
}

/* One group merges all the groups' results, and its leader goes on with the serial code that follows. */
static void gather_results(scheduler *s, const nest_kernel *k, ir_arrays results)
{
    const partials *p = &k->partials;
    int group_items = fit_group(s, GROUP_ITEMS, exchange_bytes(p->reductions));
    ir_list *list = new_prelude(s, k->host, group_items);
    team all = form_one_team(s, list, group_items);
    clear_state(p, list, p->state);
    ir_stmt *each = ir_for(list, ir_var(s->module, IR_I32, "group"), all.item, k->groups);
    each->step = ir_like(each->var, group_items);
    merge_stored(p, &each->body, results, each->var);
    merge_in_team(s, &all, p, list);
    finish_state(p, list);
}

void end_nest_kernel(scheduler *s, nest_kernel *k)
{
    ir_list *body = &k->kernel->body;
    ir_extend(body, k->after);
    if (!k->partials.state.count)
        return;
    int group_items = k->kernel->local_size[0];
    team all = form_one_team(s, body, group_items);
    merge_in_team(s, &all, &k->partials, body);
    gather_results(s, k,
                   store_partials(s, &k->partials, only_if(body, is_leader(&all)),
                                  ir_position(s->module, IR_GROUP_ID, 0), most_groups(s, group_items)));
}
