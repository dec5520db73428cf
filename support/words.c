#include "support/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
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

/* Fast-math, and each of its parts that can be asked for alone. NVRTC also takes a value as the `next` word.
 */
static bool changes_results(const char *word, const char *next)
{
    static const char *const patterns[] = {
        "Ofast",
        "f@(fast|associative|reciprocal)-math",
        "f@(finite-math-only|unsafe-math-optimizations|approx-func|single-precision-constant)",
        "fno-@(signed-zeros|honor-nans|honor-infinities)",
        "ffp-model=@(fast|aggressive)",
        "fdenormal-fp-math=@(preserve-sign|positive-zero)*",
        "mdaz-ftz",
        "@(cl|ze)-@(denorms-are-zero|fast-relaxed-math|finite-math-only|unsafe-math-optimizations)",
        "@(cl|ze)-@(mad-enable|no-signed-zeros|single-precision-constant)",
        "use_fast_math",
        "ftz=true",
        "prec-@(div|sqrt)=false",
    };
    size_t dashes = strspn(word, "-");
    char with_value[64];
    snprintf(with_value, sizeof with_value, "%s=%s", word + dashes, next ?: "");
    for (size_t i = 0; dashes && i < PL_COUNT(patterns); i++)
        if (!fnmatch(patterns[i], word + dashes, FNM_EXTMATCH) ||
            !fnmatch(patterns[i], with_value, FNM_EXTMATCH))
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
        if (changes_results(words->items[i], words->items[i + 1]))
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
