#include "core/trials/knobs.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"

enum {
    SETTINGS_PER_KNOB = 2 * JIT_MAX_TURNS + 1
};

int tuning_number(jit_tuning tuning)
{
    int number = 0;
    for (int knob = JIT_KNOB_COUNT; knob-- > 0;)
        number = number * SETTINGS_PER_KNOB + tuning.turns[knob] + JIT_MAX_TURNS;
    return number;
}

jit_tuning tuning_of_number(int number)
{
    jit_tuning tuning;
    for (int knob = 0; knob < JIT_KNOB_COUNT; knob++, number /= SETTINGS_PER_KNOB)
        tuning.turns[knob] = (int8_t)(number % SETTINGS_PER_KNOB - JIT_MAX_TURNS);
    return tuning;
}

tuning_text tuning_spell(jit_tuning tuning)
{
    tuning_text spelled = {"default"};
    int length = 0;
    for (int knob = 0; knob < JIT_KNOB_COUNT; knob++)
        if (tuning.turns[knob])
            length += snprintf(spelled.text + length, sizeof spelled.text - length, "%s%s=%d",
                               length ? "," : "", jit_knob_name(knob), tuning.turns[knob]);
    return spelled;
}

static tornado_status read_knob(excerpt item, jit_tuning *tuning)
{
    const char *equals = memchr(item.start, '=', item.length);
    char *end = NULL;
    long turns = equals ? strtol(equals + 1, &end, 10) : 0;
    if (!equals || end == equals + 1 || end != item.start + item.length || turns < -JIT_MAX_TURNS ||
        turns > JIT_MAX_TURNS)
        return fail(TORNADO_ERROR_ARGUMENT, "write \"%.*s\" as KNOB=TURNS, with turns from -%d to %d",
                    (int)item.length, item.start, JIT_MAX_TURNS, JIT_MAX_TURNS);
    excerpt name = trim(item.start, equals - item.start);
    for (int knob = 0; knob < JIT_KNOB_COUNT; knob++)
        if (is_word(name, jit_knob_name(knob))) {
            tuning->turns[knob] = (int8_t)turns;
            return TORNADO_OK;
        }
    fail(TORNADO_ERROR_ARGUMENT, "there is no knob \"%.*s\", only", (int)name.length, name.start);
    for (int knob = 0; knob < JIT_KNOB_COUNT; knob++)
        fail(TORNADO_ERROR_ARGUMENT, "%s%s %s", tornado_error(), knob ? "," : "", jit_knob_name(knob));
    return TORNADO_ERROR_ARGUMENT;
}

tornado_status tuning_read(excerpt text, jit_tuning *tuning)
{
    *tuning = (jit_tuning){0};
    for (const char *at = text.start, *end = at + text.length; at < end;) {
        const char *comma = memchr(at, ',', end - at) ?: end;
        excerpt item = trim(at, comma - at);
        if (item.length && !is_word(item, "default"))
            TRY(read_knob(item, tuning));
        at = comma + 1;
    }
    return TORNADO_OK;
}
