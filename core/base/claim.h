/* Tells who is using a plan or a graph, so that a second thread gets an error in place of a race. Nobody
 * waits for a claim, and it belongs to no thread between calls. */
#ifndef TORNADO_CORE_BASE_CLAIM_H
#define TORNADO_CORE_BASE_CLAIM_H

#include <stdatomic.h>
#include <stdbool.h>

#include "core/base/error.h"

/* Starts zeroed. */
typedef struct claim {
    atomic_int holders; /* the number of readers; or minus the fork_generation of its only user */
    atomic_int lent;    /* the fork_generation of a thread of ours that works on between calls, or 0 */
    atomic_flag has_refused;
    atomic_bool has_refusal;
    first_error refusal;
} claim;

typedef enum intent {
    TO_READ, /* others may read too */
    TO_USE,
    TO_SET_UP /* the caller may not look at the status, so a refusal is kept */
} intent;

/* One public call's hold on a claim. */
typedef struct visit {
    claim *claim; /* NULL on failure */
    tornado_status status;
} visit;

/* `what` names the object. */
visit claim_take(claim *c, intent why, const char *what, const char *where);
/* Gives a failed visit for the current failure, which is kept if the intent asks for that. */
visit claim_refuse(claim *c, intent why, tornado_status status, const char *where);
void visit_end(visit *v);

/* As first_error_raise, for the first call TO_SET_UP that was refused. */
tornado_status claim_raise_refusal(const claim *c);
/* Whether a thread of this process is doing more than reading. */
bool claim_is_at_work(const claim *c);
void claim_destroy(claim *c);

/* These hold a visit until the end of the block, or return if it failed: its status, or else `value`. */
#define ENTER(entering) ENTER_OR_RETURN(entered.status, entering)
#define ENTER_OR_RETURN(value, entering)                                                                     \
    __attribute__((cleanup(visit_end))) visit entered = (entering);                                          \
    if (!entered.claim)                                                                                      \
    return value

#endif
