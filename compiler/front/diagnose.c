/* Shows a position of the preprocessed text in the user's own line. Preprocessing keeps lines but not
 * columns, so the column comes from matching the tokens of the two lines. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/front/source.h"

enum {
    MAX_COMPARISONS = 1 << 22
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

/* Its text is NULL if the file can't be read. */
static line read_line(ir_module *module, ir_location at)
{
    line result = {0};
    FILE *file = fopen(at.file, "r");
    if (!file)
        return result;
    char *buffer = NULL;
    size_t capacity = 0;
    int number = 0;
    while (number < at.line && getline(&buffer, &capacity, file) >= 0)
        number++;
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (buffer && number == at.line) {
        const char *start = buffer + (strncmp(buffer, byte_order_mark, 3) ? 0 : 3);
        result = split(module, start, strcspn(start, "\r\n"));
    }
    free(buffer);
    fclose(file);
    return result;
}

static bool same_token(const line *a, int i, const line *b, int j)
{
    c_range x = a->tokens.items[i], y = b->tokens.items[j];
    return x.end - x.begin == y.end - y.begin &&
           !memcmp(a->text + x.begin, b->text + y.begin, x.end - x.begin);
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
    c_range range = {position, position + (int)strcspn(text + position, "\n")};
    while (range.begin > 0 && text[range.begin - 1] != '\n')
        range.begin--;
    return range;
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
    line shown = read_line(source->module, at);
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
