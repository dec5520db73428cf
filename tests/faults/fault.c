#include "tests/faults/fault.h"

#include <string.h>

call_counts flaky_counts;
const tornado_pl_device *_Atomic flaky_lost_device;

static _Atomic fault_kind armed_kind = FAULT_KIND_COUNT;
static _Atomic fault_length length;
static _Atomic tornado_pl_status status;
static atomic_long places_left;
static const char *_Atomic first_place;

void fault_arm(fault f)
{
    first_place = NULL;
    places_left = f.position;
    length = f.length;
    status = f.status;
    armed_kind = f.kind;
}

void fault_disarm(void)
{
    armed_kind = FAULT_KIND_COUNT;
}

bool fault_strikes(fault_kind kind, const char *place)
{
    if (kind != armed_kind)
        return false;
    if (places_left-- == 0) {
        first_place = place;
        return true;
    }
    const char *first = first_place;
    return first && (length == FAULT_EVERYWHERE || (length == FAULT_AT_THAT_PLACE && !strcmp(first, place)));
}

const char *fault_place(void)
{
    return first_place;
}

tornado_pl_status fault_status(void)
{
    return status;
}
