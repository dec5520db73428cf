#include "core/base/size.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"

/* Takes a word in any case. */
static bool take(const char **text, const char *word)
{
    size_t length = strnlen(*text, strlen(word));
    bool found = is_word((excerpt){*text, length}, word);
    *text += found ? length : 0;
    return found;
}

/* Documents and web pages put a no-break space, or a narrow one, before a unit. */
static const char *skip_spaces(const char *text)
{
    do
        text += strspn(text, " \t\r\n");
    while (take(&text, "\xC2\xA0") || take(&text, "\xE2\x80\xAF"));
    return text;
}

static void take_digits(const char **text, long double *number, long double *scale)
{
    for (; **text >= '0' && **text <= '9'; ++*text) {
        *number = *number * 10 + (**text - '0');
        *scale *= 10;
    }
}

static uint64_t take_prefix(const char **text)
{
    static const struct {
        const char *decimal_word, *binary_word, *binary_symbol, *decimal_symbol;
    } prefixes[] = {
        {"kilo", "kibi", "ki", "k"},
        {"mega", "mebi", "mi", "m"},
        {"giga", "gibi", "gi", "g"},
        {"tera", "tebi", "ti", "t"},
    };
    uint64_t decimal = 1, binary = 1;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        decimal *= 1000;
        binary *= 1024;
        if (take(text, prefixes[i].decimal_word))
            return decimal;
        if (take(text, prefixes[i].binary_word) || take(text, prefixes[i].binary_symbol))
            return binary;
        if (take(text, prefixes[i].decimal_symbol))
            return decimal;
    }
    return 1;
}

static uint64_t take_unit(const char **text)
{
    uint64_t unit = take_prefix(text);
    if (!take(text, "bytes") && !take(text, "byte"))
        take(text, "b");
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

tornado_status size_from_environment(const char *variable, uint64_t *bytes)
{
    excerpt setting = environment(variable);
    if (says(setting, false))
        *bytes = 0;
    else if (setting.length)
        return size_parse(setting.start, bytes);
    return TORNADO_OK;
}
