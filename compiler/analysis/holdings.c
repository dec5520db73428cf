#include "compiler/analysis/holdings.h"

void *holdings_add(holdings *all, void *object, holding_kind kind)
{
    all->arriving = (holding){object, kind};
    if (object)
        IR_PUSH(all->module, &all->listed, all->arriving);
    all->arriving.object = NULL;
    return object;
}

/* Most objects are short-lived, and so near the end. */
static holding unlist(holdings *all, const void *object)
{
    for (int i = all->listed.count; object && i-- > 0;) {
        holding found = all->listed.items[i];
        if (found.object == object) {
            all->listed.items[i] = all->listed.items[--all->listed.count];
            return found;
        }
    }
    return (holding){0};
}

static void release(holding h)
{
    switch (h.kind) {
    case HELD_SET:
        isl_set_free(h.object);
        break;
    case HELD_PIECES:
        isl_basic_set_list_free(h.object);
        break;
    case HELD_CONSTRAINTS:
        isl_constraint_list_free(h.object);
        break;
    case HELD_AFF:
        isl_aff_free(h.object);
        break;
    case HELD_PW_AFF:
        isl_pw_aff_free(h.object);
        break;
    }
}

void *holdings_take(holdings *all, void *object)
{
    return unlist(all, object).object;
}

void holdings_drop(holdings *all, void *object)
{
    release(unlist(all, object));
}

void holdings_drop_all(holdings *all)
{
    release(all->arriving);
    IR_EACH (h, all->listed)
        release(h);
}
