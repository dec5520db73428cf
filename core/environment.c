#include "core/environment.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"

excerpt trim(const char *start, size_t length)
{
    static const char white_space[] = " \t\r\n";
    for (; length && strchr(white_space, *start); length--)
        start++;
    while (length && strchr(white_space, start[length - 1]))
        length--;
    return (excerpt){start, length};
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool is_word(excerpt text, const char *word)
{
    if (text.length != strlen(word))
        return false;
    for (size_t i = 0; i < text.length; i++)
        if (lower_case(text.start[i]) != lower_case(word[i]))
            return false;
    return true;
}

excerpt environment(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value ? trim(value, strlen(value)) : (excerpt){"", 0};
}

tornado_status environment_switch(const char *variable, bool *on)
{
    static const char *const words[][2] = {{"0", "1"}, {"false", "true"}, {"off", "on"}, {"no", "yes"}};
    excerpt value = environment(variable);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        *on = is_word(value, words[i][true]);
        if (*on || is_word(value, words[i][false]) || !value.length)
            return TORNADO_OK;
    }
    return fail(TORNADO_ERROR_ARGUMENT,
                "%s is \"%.*s\", but can only be 1, true, on, yes, 0, false, off or no", variable,
                (int)value.length, value.start);
}
