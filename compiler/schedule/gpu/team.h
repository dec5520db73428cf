/* The work-items of a group, divided into teams that each work on one thing. Every work-item of the group
 * must reach each exchange, whatever its team is doing. */
#ifndef TORNADO_SCHEDULE_TEAM_H
#define TORNADO_SCHEDULE_TEAM_H

#include "compiler/schedule/partials.h"

/* All are u32, and may be constants. */
typedef struct team {
    int group_items;
    ir_expr *size;    /* a power of two */
    ir_expr *spacing; /* between its members' local ids: 1, or the number of teams */
    ir_expr *item;    /* the local id */
    ir_expr *member;  /* from 0, who leads */
    ir_expr *number;  /* of the team in its group */
    ir_array *exchange;
} team;

/* `list` is the start of a kernel. */
team form_teams(ir_list *list, int group_items, ir_expr *size, bool is_interleaved);
/* One team of the whole group. */
team form_one_team(scheduler *s, ir_list *list, int group_items);
ir_expr *is_leader(const team *t);

/* Leaves the team's result in its leader's state, merged in an order that depends only on the sizes. */
void merge_in_team(const scheduler *s, const team *t, const partials *p, ir_list *list);
/* The same, in every member's state. Further exchanges may follow. */
void merge_for_all(const scheduler *s, const team *t, const partials *p, ir_list *list);
/* Gives all members the leader's values. */
void broadcast(const scheduler *s, const team *t, ir_exprs vars, ir_list *list);

/* An IR_SUBGROUP statement for a value of any type. */
void shuffle_value(ir_list *list, ir_subgroup how, ir_expr *value, ir_expr *to, ir_expr *lane);

/* The largest power of two up to `items` that a group may have, if each needs `bytes` of local memory. */
int fit_group(const scheduler *s, int items, int64_t bytes);
/* The local memory that each work-item needs to merge them. */
int64_t exchange_bytes(reductions all);

#endif
