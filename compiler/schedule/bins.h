/* Makes a nest's updates of shared bins safe. An update starts from the operation's neutral value in place of
 * the bin's, and its result is merged in atomically. cpu/copy_bins.c and gpu/group_bins.c spare most of those
 * atomics. */
#ifndef TORNADO_SCHEDULE_BINS_H
#define TORNADO_SCHEDULE_BINS_H

#include "compiler/schedule/nest.h"

void update_bins_atomically(scheduler *s, nest *n);

/* What an update starts from, in place of the bin's value. */
ir_expr *neutral_update(const bins *b);
ir_expr *is_changed_bin(const bins *b, ir_expr *value);
void merge_atomically(scheduler *s, ir_list *list, const bins *b, ir_expr *offset, ir_expr *value);
/* Whether the bins that `body` updates are whole elements of one stretch of memory. */
bool are_bins_regular(scheduler *s, ir_list body, const bins *b);
/* The offset of the first of them, and how many there are. */
void locate_bins(const scheduler *s, const bins *b, ir_expr **first, ir_expr **count);

#endif
