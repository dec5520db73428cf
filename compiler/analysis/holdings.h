/* The isl objects that an analysis has in hand. They live outside the arena, and any step that allocates in
 * it may unwind, so each is listed here from when isl gives it until it goes back to isl. */
#ifndef TORNADO_ANALYSIS_HOLDINGS_H
#define TORNADO_ANALYSIS_HOLDINGS_H

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/set.h>

#include "compiler/ir/arena.h"

typedef enum holding_kind {
    HELD_SET,
    HELD_PIECES,
    HELD_CONSTRAINTS,
    HELD_AFF,
    HELD_PW_AFF
} holding_kind;

typedef struct holding {
    void *object;
    holding_kind kind;
} holding;

/* Starts zeroed, but for its module. */
typedef struct holdings {
    ir_module *module;
    IR_VECTOR(holding) listed;
    holding arriving; /* while the list grows for it */
} holdings;

/* Lists a reference, which may be NULL, and gives it. */
#define HOLD(all, object)                                                                                    \
    ((__typeof__(object))holdings_add(all, object,                                                           \
                                      _Generic(object,                                                       \
                                          isl_set *: HELD_SET,                                               \
                                          isl_basic_set_list *: HELD_PIECES,                                 \
                                          isl_constraint_list *: HELD_CONSTRAINTS,                           \
                                          isl_aff *: HELD_AFF,                                               \
                                          isl_pw_aff *: HELD_PW_AFF)))
void *holdings_add(holdings *all, void *object, holding_kind kind);

/* These take a listed reference, or NULL, off the list. The first gives it, for isl to consume before the
 * arena is used again. The second frees it. */
void *holdings_take(holdings *all, void *object);
void holdings_drop(holdings *all, void *object);

void holdings_drop_all(holdings *all);

#endif
