/* A compiler's arguments, built with no shell. */
#ifndef TORNADO_SUPPORT_WORDS_H
#define TORNADO_SUPPORT_WORDS_H

#include "support/basics.h"

/* Starts zeroed. Adding needs no checks: pl_words_check reports what went wrong. */
typedef struct pl_words {
    char **items; /* ends with NULL */
    size_t count;
    bool out_of_memory;
    bool open_quote;
} pl_words;

void pl_words_add(pl_words *words, const char *word);
/* Splits at white space outside '' and "", and expands nothing. `text` may be NULL. */
void pl_words_split(pl_words *words, const char *text);
/* Also refuses the options that turn on fast-math in any of our compilers. */
tornado_pl_status pl_words_check(const pl_words *words, tornado_pl_error *error);
void pl_words_free(pl_words *words);

/* The same check, for a compiler that takes its flags as one string. */
tornado_pl_status pl_flags_check(const char *flags, tornado_pl_error *error);

#endif
