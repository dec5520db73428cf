/* Users' text as JSON, for the library and the tools. */
#ifndef TORNADO_SUPPORT_JSON_H
#define TORNADO_SUPPORT_JSON_H

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* JSON holds only UTF-8, and a name or a path may not be that: then its other bytes become '?'. */
static inline json_t *json_text(const char *bytes)
{
    json_t *string = json_string(bytes);
    char *ascii = string ? NULL : strdup(bytes);
    if (ascii) {
        for (char *byte = ascii; *byte; byte++)
            *byte = isascii(*byte) ? *byte : '?';
        string = json_string(ascii);
        free(ascii);
    }
    return string;
}

#endif
