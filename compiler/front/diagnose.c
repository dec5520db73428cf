/* Leads from the preprocessed text back to the user's own lines, for carets and for quotations. Preprocessing
 * keeps lines but not columns, so both come from matching the tokens of the two lines. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/front/source.h"

enum {
    MAX_COMPARISONS = 1 << 22,
    MAX_QUOTED_LINE = 4096 /* bytes; each access in it takes a pass over it */
};

typedef struct line {
    const char *text;
    IR_VECTOR(c_range) tokens;
} line;

ir_location c_location(c_source *source, int position)
{
    CXFile file = clang_getFile(source->unit, C_PARSED_FILE);
    CXString name;
    unsigned number;
    clang_getPresumedLocation(clang_getLocationForOffset(source->unit, file, position), &name, &number, NULL);
    if (source->last_file && !strcmp(source->last_file, clang_getCString(name)))
        clang_disposeString(name);
    else
        source->last_file = c_string(source, name);
    return (ir_location){.file = source->last_file, .line = (int)number};
}

static line split(ir_module *module, const char *start, size_t length)
{
    line result = {.text = ir_format(module, "%.*s", (int)length, start)};
    for (c_range token = c_token_at(result.text, 0); token.begin < token.end;
         token = c_token_at(result.text, token.end))
        IR_PUSH(module, &result.tokens, token);
    return result;
}

/* None if it can't be read again, as a pipe can't. */
static c_strings read_lines(ir_module *module, const char *path)
{
    c_strings lines = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return lines;
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *buffer = NULL;
    size_t capacity = 0;
    while (getline(&buffer, &capacity, file) >= 0) {
        const char *start = buffer + (strncmp(buffer, byte_order_mark, 3) ? 0 : 3);
        IR_PUSH(module, &lines, ir_format(module, "%.*s", (int)strcspn(start, "\r\n"), start));
    }
    free(buffer);
    fclose(file);
    return lines;
}

static c_strings lines_of(c_source *source, const char *path)
{
    IR_EACH (file, source->user_files)
        if (strcmp(file.path, path) == 0)
            return file.lines;
    c_strings lines = read_lines(source->module, path);
    IR_PUSH(source->module, &source->user_files, {path, lines});
    return lines;
}

/* NULL if there is no such line to read. */
static const char *written_line(c_source *source, ir_location at)
{
    c_strings lines = lines_of(source, at.file);
    return at.line > 0 && at.line <= lines.count ? lines.items[at.line - 1] : NULL;
}

static bool same_spelling(const char *a, c_range x, const char *b, c_range y)
{
    return x.end - x.begin == y.end - y.begin && !memcmp(a + x.begin, b + y.begin, x.end - x.begin);
}

static bool same_token(const line *a, int i, const line *b, int j)
{
    return same_spelling(a->text, a->tokens.items[i], b->text, b->tokens.items[j]);
}

static void drop_marks(line *original)
{
    int kept = 0;
    IR_EACH (token, original->tokens) {
        bool is_mark = false;
        for (c_mark_kind kind = 0; kind < C_MARK_KIND_COUNT; kind++)
            is_mark |= c_token_is(original->text, token, c_mark_name(kind));
        if (!is_mark)
            original->tokens.items[kept++] = token;
    }
    original->tokens.count = kept;
}

/* The token of `original` that became token `wanted` of `expanded`, or else the macro that made it. The lines
 * are aligned by their longest common subsequence. */
static int matching_token(ir_module *module, const line *original, const line *expanded, int wanted)
{
    int rows = original->tokens.count, columns = expanded->tokens.count;
    int(*common)[columns + 1] = ir_alloc(module, (rows + 1) * sizeof *common);
    for (int i = rows - 1; i >= 0; i--)
        for (int j = columns - 1; j >= 0; j--)
            common[i][j] = same_token(original, i, expanded, j)  ? common[i + 1][j + 1] + 1
                           : common[i + 1][j] > common[i][j + 1] ? common[i + 1][j]
                                                                 : common[i][j + 1];
    int macro = 0;
    for (int i = 0, j = 0; i < rows && j <= wanted;) {
        if (same_token(original, i, expanded, j)) {
            if (j++ == wanted)
                return i;
            i++;
        } else if (common[i + 1][j] >= common[i][j + 1]) {
            macro = isalpha((unsigned char)original->text[original->tokens.items[i].begin]) ? i : macro;
            i++;
        } else {
            j++;
        }
    }
    return macro;
}

static int column_in(ir_module *module, line *original, const line *expanded, int column)
{
    drop_marks(original);
    int wanted = 0;
    while (wanted < expanded->tokens.count && expanded->tokens.items[wanted].end <= column)
        wanted++;
    int64_t cells = (int64_t)original->tokens.count * expanded->tokens.count;
    if (!cells || cells > MAX_COMPARISONS)
        return 0;
    return original->tokens.items[matching_token(module, original, expanded, wanted)].begin;
}

static c_range line_around(const char *text, int position)
{
    const char *before = memrchr(text, '\n', position);
    return (c_range){before ? (int)(before + 1 - text) : 0, position + (int)strcspn(text + position, "\n")};
}

static bool continues(c_source *source, int position, ir_location at)
{
    c_range range = line_around(source->text, position);
    if (range.begin == range.end || source->text[range.begin] == '#')
        return true;
    ir_location other = c_location(source, position);
    return other.line == at.line && !strcmp(other.file, at.file);
}

/* gcc breaks a line, with markers, around each macro of a system header. */
static c_range whole_line(c_source *source, int position, ir_location at)
{
    c_range range = line_around(source->text, position);
    while (range.begin > 0 && continues(source, range.begin - 1, at))
        range.begin = line_around(source->text, range.begin - 1).begin;
    while (source->text[range.end] && continues(source, range.end + 1, at))
        range.end = line_around(source->text, range.end + 1).end;
    return range;
}

void c_report(c_source *source, int position, const char *severity, const char *message)
{
    ir_location at = c_location(source, position);
    const char *written = written_line(source, at);
    line shown = written ? split(source->module, written, strlen(written)) : (line){0};
    c_range range = shown.text ? whole_line(source, position, at) : line_around(source->text, position);
    line expanded = split(source->module, source->text + range.begin, range.end - range.begin);
    int column = position - range.begin;
    if (shown.text)
        column = column_in(source->module, &shown, &expanded, column);
    else
        shown = expanded;

    FILE *out = source->options->diagnostics;
    fprintf(out, "%s:%d:%d: %s: %s\n%5d | %s\n      | ", at.file, at.line, column + 1, severity, message,
            at.line, shown.text);
    for (int i = 0; i < column && shown.text[i]; i++)
        if ((shown.text[i] & 0xc0) != 0x80) /* one column for each UTF-8 character */
            fputc(shown.text[i] == '\t' ? '\t' : ' ', out);
    fputs("^\n", out);
    source->error_count += !strcmp(severity, "error");
}

/* Quotations */

/* The token of `written` that became `token`, of the line at `whole` in `text`. Empty unless macros have left
 * as many of its spelling as there were. */
static c_range counterpart(const char *text, c_range whole, c_range token, const char *written)
{
    int earlier = 0, surplus = 0;
    for (c_range x = c_token_at(text, whole.begin); x.begin < whole.end; x = c_token_at(text, x.end)) {
        bool is_alike = same_spelling(text, x, text, token);
        surplus += is_alike;
        earlier += is_alike && x.begin < token.begin;
    }
    c_range found = {0};
    for (c_range y = c_token_at(written, 0); y.begin < y.end; y = c_token_at(written, y.end)) {
        if (!same_spelling(written, y, text, token))
            continue;
        surplus--;
        found = earlier-- == 0 ? y : found;
    }
    return surplus ? (c_range){0} : found;
}

/* Extends `found`, a token of `written`, to all of `range`. False if the two differ outside brackets. */
static bool follow(const char *text, c_range range, const char *written, c_range *found)
{
    c_range x = c_token_at(text, range.begin), y = *found;
    while (x.begin < range.end) {
        if (y.begin == y.end || !same_spelling(text, x, written, y))
            return false;
        found->end = y.end;
        bool opens = text[x.begin] == '[' || text[x.begin] == '(';
        x = c_token_at(text, opens ? c_find_punctuator(text, x.end, ']') : x.end);
        y = c_token_at(written, opens ? c_find_punctuator(written, y.end, ']') : y.end);
    }
    return true;
}

const char *c_quote(c_source *source, c_range range, int limit)
{
    const char *text = source->text, *expanded = c_spell(source->module, text, range, limit);
    ir_location at = c_location(source, range.begin);
    const char *written = written_line(source, at);
    if (!written || strnlen(written, MAX_QUOTED_LINE) == MAX_QUOTED_LINE || strstr(written, expanded))
        return expanded;
    c_range whole = whole_line(source, range.begin, at);
    if (whole.end - whole.begin >= MAX_QUOTED_LINE)
        return expanded;
    c_range found = counterpart(text, whole, c_token_at(text, range.begin), written);
    return follow(text, range, written, &found) ? c_spell(source->module, written, found, limit) : expanded;
}
