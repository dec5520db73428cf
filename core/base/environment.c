#include "core/base/environment.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "support/basics.h"

excerpt trim(const char *start, size_t length)
{
    static const char white_space[] = " \t\r\n";
    for (; length && strchr(white_space, *start); length--)
        start++;
    while (length && strchr(white_space, start[length - 1]))
        length--;
    return (excerpt){start, length};
}

bool is_word(excerpt text, const char *word)
{
    return pl_spells(text.start, text.length, word);
}

bool says(excerpt text, bool answer)
{
    static const char *const words[][2] = {{"0", "1"}, {"false", "true"}, {"off", "on"}, {"no", "yes"}};
    for (size_t i = 0; i < PL_COUNT(words); i++)
        if (is_word(text, words[i][answer]))
            return true;
    return false;
}

excerpt environment(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value ? trim(value, strlen(value)) : (excerpt){"", 0};
}

tornado_status environment_switch(const char *variable, bool *on)
{
    excerpt value = environment(variable);
    *on = says(value, true);
    if (*on || says(value, false) || !value.length)
        return TORNADO_OK;
    return fail(TORNADO_ERROR_ARGUMENT,
                "%s is \"%.*s\", but can only be 1, true, on, yes, 0, false, off or no", variable,
                (int)value.length, value.start);
}
