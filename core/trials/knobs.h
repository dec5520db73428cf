/* A jit_tuning as text, such as "tile=-1,group=2", and as a number. */
#ifndef TORNADO_CORE_KNOBS_H
#define TORNADO_CORE_KNOBS_H

#include <string.h>

#include "compiler/jit.h"
#include "core/base/environment.h"

static inline bool is_same_tuning(jit_tuning a, jit_tuning b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* It has a digit for each knob. Any number that isn't negative gives a tuning. */
int tuning_number(jit_tuning tuning);
jit_tuning tuning_of_number(int number);

typedef struct tuning_text {
    char text[16 * JIT_KNOB_COUNT];
} tuning_text;

/* "default" if no knob is turned. */
tuning_text tuning_spell(jit_tuning tuning);
/* Takes what tuning_spell gives, in any letter case and with spaces. */
tornado_status tuning_read(excerpt text, jit_tuning *tuning);

#endif
