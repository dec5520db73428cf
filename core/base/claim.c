#include "core/base/claim.h"

#include <stdlib.h>

#include "core/process/fork.h"

visit claim_refuse(claim *c, intent why, tornado_status status, const char *where)
{
    fail_at(status, where);
    if (why == TO_SET_UP && !atomic_flag_test_and_set(&c->has_refused)) {
        first_error_keep(&c->refusal, status, NULL);
        c->has_refusal = true;
    }
    return (visit){NULL, status};
}

visit claim_take(claim *c, intent why, const char *what, const char *where)
{
    int holders = 0;
    while (why == TO_READ ? holders >= 0 : holders == 0)
        if (atomic_compare_exchange_weak(&c->holders, &holders,
                                         why == TO_READ ? holders + 1 : -fork_generation))
            return (visit){c, TORNADO_OK};

    if (holders < 0 && holders != -fork_generation)
        fail(TORNADO_ERROR_BUSY, "another thread was using the %s at the fork that made this process", what);
    else
        fail(TORNADO_ERROR_BUSY, "another thread is using the %s; a %s serves one thread at a time", what,
             what);
    return claim_refuse(c, why, TORNADO_ERROR_BUSY, where);
}

void visit_end(visit *v)
{
    if (!v->claim)
        return;
    if (atomic_load_explicit(&v->claim->holders, memory_order_relaxed) < 0)
        atomic_store_explicit(&v->claim->holders, 0, memory_order_release);
    else
        v->claim->holders--;
    v->claim = NULL;
}

tornado_status claim_raise_refusal(const claim *c)
{
    return c->has_refusal ? first_error_raise(&c->refusal) : TORNADO_OK;
}

bool claim_is_at_work(const claim *c)
{
    /* In this order, as it is lent before the lender leaves. */
    return c->holders == -fork_generation || c->lent == fork_generation;
}

void claim_destroy(claim *c)
{
    free(c->refusal.message);
}
