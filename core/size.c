#include "core/size.h"

#include <stdbool.h>
#include <string.h>

#include "core/error.h"
#include "core/util.h"

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Takes a lower-case letter, in either case. tolower would depend on the locale. */
static bool take(const char **text, char letter)
{
    bool found = **text == letter || **text == letter - 'a' + 'A';
    *text += found;
    return found;
}

static void take_digits(const char **text, long double *number, long double *scale)
{
    for (; **text >= '0' && **text <= '9'; ++*text) {
        *number = *number * 10 + (**text - '0');
        *scale *= 10;
    }
}

static uint64_t take_unit(const char **text)
{
    static const char prefixes[] = "kmgt";
    uint64_t unit = 1;
    for (int i = 0; prefixes[i] && unit == 1; i++) {
        if (!take(text, prefixes[i]))
            continue;
        uint64_t base = take(text, 'i') ? 1024 : 1000;
        for (int power = 0; power <= i; power++)
            unit *= base;
    }
    take(text, 'b');
    return unit;
}

tornado_status size_parse(const char *text, uint64_t *bytes)
{
    if (!text)
        return fail_null("size", NULL);
    const char *next = skip_spaces(text);
    long double number = 0, whole_scale = 1, divisor = 1;
    take_digits(&next, &number, &whole_scale);
    if (*next == '.') {
        next++;
        take_digits(&next, &number, &divisor);
    }
    next = skip_spaces(next);
    number = number * take_unit(&next) / divisor;
    if (*skip_spaces(next) || whole_scale * divisor == 1)
        return fail(TORNADO_ERROR_ARGUMENT,
                    "\"%s\" is not a size, such as \"512MB\", \"1.5 GB\" or \"64KiB\"", text);
    if (!(number >= 1 && number < INT64_MAX))
        return fail(TORNADO_ERROR_ARGUMENT, "the size \"%s\" is too %s", text,
                    number < 1 ? "small" : "large");
    *bytes = (uint64_t)number;
    return TORNADO_OK;
}
