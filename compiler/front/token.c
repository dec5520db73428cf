/* Just enough of a lexer to find brackets and words, in preprocessed text and in a line of the user's. */
#include <ctype.h>
#include <string.h>

#include "compiler/front/source.h"

static bool is_word_character(unsigned char c)
{
    return isalnum(c) || c == '_' || c == '$' || c >= 0x80;
}

static bool starts_directive(const char *text, int at)
{
    if (text[at] != '#')
        return false;
    while (at > 0 && text[at - 1] == ' ')
        at--;
    return at == 0 || text[at - 1] == '\n';
}

static int skip_space(const char *text, int at)
{
    for (;;) {
        if (isspace((unsigned char)text[at])) {
            at++;
        } else if (starts_directive(text, at) || !strncmp(text + at, "//", 2)) {
            at += (int)strcspn(text + at, "\n");
        } else if (!strncmp(text + at, "/*", 2)) {
            const char *end = strstr(text + at + 2, "*/");
            at = end ? (int)(end + 2 - text) : (int)strlen(text);
        } else {
            return at;
        }
    }
}

c_range c_token_at(const char *text, int at)
{
    int begin = skip_space(text, at), end = begin;
    char first = text[begin];
    if (first == '"' || first == '\'') {
        for (end++; text[end] && text[end] != first && text[end] != '\n'; end++)
            end += text[end] == '\\' && text[end + 1];
        end += text[end] == first;
    } else if (is_word_character(first)) {
        bool is_number = isdigit((unsigned char)first);
        while (is_word_character(text[end]) || (is_number && (text[end] == '.' || text[end] == '\'')))
            end++;
    } else if (first) {
        end++;
    }
    return (c_range){begin, end};
}

bool c_token_is(const char *text, c_range token, const char *spelling)
{
    size_t length = token.end - token.begin;
    return length == strlen(spelling) && !strncmp(text + token.begin, spelling, length);
}

int c_find_punctuator(const char *text, int at, char wanted)
{
    int depth = 0;
    for (c_range token = c_token_at(text, at);; token = c_token_at(text, token.end)) {
        char c = text[token.begin];
        if (!c || (c == wanted && depth == 0))
            return token.begin;
        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
        if (depth < 0)
            return token.begin;
    }
}

const char *c_spell(ir_module *module, const char *text, c_range range, int limit)
{
    IR_VECTOR(char) spelling = {0};
    int last_end = range.begin;
    for (c_range token = c_token_at(text, range.begin); token.begin < range.end && token.begin < token.end;
         token = c_token_at(text, token.end)) {
        if (spelling.count > limit)
            return ir_format(module, "%.*s...", spelling.count, spelling.items);
        if (spelling.count && token.begin > last_end)
            IR_PUSH(module, &spelling, ' ');
        for (int i = token.begin; i < token.end; i++)
            IR_PUSH(module, &spelling, text[i]);
        last_end = token.end;
    }
    IR_PUSH(module, &spelling, '\0');
    return spelling.items;
}

bool c_contains(c_range range, int position)
{
    return range.begin <= position && position < range.end;
}
