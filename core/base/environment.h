/* Reads settings from the environment as people type them: in any letter case, and with spaces around. */
#ifndef TORNADO_CORE_BASE_ENVIRONMENT_H
#define TORNADO_CORE_BASE_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <tornado/status.h>

/* Part of a longer string. */
typedef struct excerpt {
    const char *start;
    size_t length;
} excerpt;

excerpt trim(const char *start, size_t length);
/* Whether the text is `word`, in any letter case. The locale has no say. */
bool is_word(excerpt text, const char *word);
/* Whether it is one of the words for that answer, such as "1", "true", "on" and "yes". */
bool says(excerpt text, bool answer);

/* Trimmed. Empty if the variable isn't set, or the program runs with raised privileges. */
excerpt environment(const char *variable);

/* Unset is off. A value that means neither is an error that names it. */
tornado_status environment_switch(const char *variable, bool *on);

#endif
