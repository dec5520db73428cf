#include "plugins/common/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void pl_words_add(pl_words *words, const char *word)
{
    char *copy = strdup(word);
    char **items = copy ? realloc(words->items, (words->count + 2) * sizeof *items) : NULL;
    if (!items) {
        free(copy);
        words->out_of_memory = true;
        return;
    }
    items[words->count++] = copy;
    items[words->count] = NULL;
    words->items = items;
}

void pl_words_split(pl_words *words, const char *text)
{
    if (!text)
        return;
    char *word = malloc(strlen(text) + 1);
    if (!word) {
        words->out_of_memory = true;
        return;
    }
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        size_t length = 0;
        char quote = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                word[length++] = *text;
        }
        word[length] = '\0';
        words->open_quote |= quote != 0;
        pl_words_add(words, word);
    }
    free(word);
}

static bool is_fast_math(const char *word)
{
    static const char *const options[] = {
        "Ofast",
        "ffast-math",
        "ffinite-math-only",
        "funsafe-math-optimizations",
        "cl-denorms-are-zero",
        "cl-fast-relaxed-math",
        "cl-finite-math-only",
        "cl-unsafe-math-optimizations",
        "ze-denorms-are-zero",
        "ze-fast-relaxed-math",
        "ze-finite-math-only",
        "ze-unsafe-math-optimizations",
        "use_fast_math",
        "ftz=true",
        "prec-div=false",
        "prec-sqrt=false",
    };
    size_t dashes = strspn(word, "-");
    for (size_t i = 0; dashes && i < PL_COUNT(options); i++)
        if (strcmp(word + dashes, options[i]) == 0)
            return true;
    return false;
}

tornado_pl_status pl_words_check(const pl_words *words, tornado_pl_error *error)
{
    if (words->out_of_memory)
        return pl_out_of_memory(error);
    if (words->open_quote)
        return pl_fail(error, TORNADO_PL_FAILED, "a quote is left open in the compiler's command or flags");
    for (size_t i = 0; i < words->count; i++)
        if (is_fast_math(words->items[i]))
            return pl_fail(error, TORNADO_PL_FAILED, "the flag %s is not allowed: it would change results",
                           words->items[i]);
    return TORNADO_PL_OK;
}

void pl_words_free(pl_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
}

tornado_pl_status pl_flags_check(const char *flags, tornado_pl_error *error)
{
    pl_words words = {0};
    pl_words_split(&words, flags);
    tornado_pl_status status = pl_words_check(&words, error);
    pl_words_free(&words);
    return status;
}
