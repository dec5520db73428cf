#include "support/basics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void pl_describe(tornado_pl_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, error->capacity, format, arguments);
    va_end(arguments);
}

void pl_describe_more(tornado_pl_error *error, const char *format, ...)
{
    size_t length = strnlen(error->message, error->capacity);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, error->capacity - length, format, arguments);
    va_end(arguments);
}

const char *pl_environment(const char *name)
{
    const char *value = secure_getenv(name);
    return value ? value : "";
}

void pl_put_text(const tornado_pl_sink *to, const char *text)
{
    to->put(to->context, text, strlen(text));
}

void pl_put_file_version(const struct stat *about, const tornado_pl_sink *to)
{
    int64_t version[] = {about->st_size, about->st_mtim.tv_sec, about->st_mtim.tv_nsec};
    to->put(to->context, version, sizeof version);
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool pl_spells(const char *text, size_t length, const char *word)
{
    if (length != strlen(word))
        return false;
    for (size_t i = 0; i < length; i++)
        if (lower_case(text[i]) != lower_case(word[i]))
            return false;
    return true;
}

bool pl_is_word(const char *text, const char *word)
{
    return pl_spells(text, strlen(text), word);
}
