/* Just enough of a lexer to find brackets and words, in preprocessed text and in a line of the user's. */
#include <ctype.h>
#include <stdlib.h>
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

/* The length of the universal character name that starts the text, or 0. */
static int read_character_name(const char *text, unsigned *code)
{
    int digits = text[0] != '\\' ? 0 : text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
    if (!digits || (int)strspn(text + 2, "0123456789abcdefABCDEF") < digits)
        return 0;
    char number[sizeof "0010ffff"] = "";
    *code = strtoul(memcpy(number, text + 2, digits), NULL, 16);
    return *code >= 0x80 && *code <= 0x10ffff ? 2 + digits : 0;
}

/* `code` is beyond ASCII. Returns the end. */
static char *put_utf8(char *to, unsigned code)
{
    int followers = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *to++ = (char)(0xff80 >> followers | code >> 6 * followers);
    while (followers-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * followers & 0x3f));
    return to;
}

char *c_spell_names_in_utf8(ir_module *module, const char *text)
{
    char *copy = ir_alloc(module, strlen(text) + 1), *to = copy;
    for (int at = 0, length; text[at]; at += length) {
        unsigned code;
        length = read_character_name(text + at, &code);
        if (length) {
            to = put_utf8(to, code);
            continue;
        }
        bool is_whole = text[at] == '"' || text[at] == '\'' || is_word_character(text[at]);
        length = is_whole ? c_token_at(text, at).end - at : 1;
        to = mempcpy(to, text + at, length);
    }
    return copy;
}
