/* Reads what needs no parser from the text: marks, directives, and what tornado/task.h says of the host. */
#include "compiler/front/source.h"

#include <string.h>

/* As in <tornado/task.h>. It isn't __annotate__, of which CUDA's headers make a macro. */
#define ANNOTATION(name) "__attribute__((__tornado_mark__(\"" name "\")))"

static const struct {
    const char *name, *expansion;
} mark_spellings[C_MARK_KIND_COUNT] = {
    [C_MARK_TASK] = {"TORNADO_TASK", ANNOTATION("task")},
    [C_MARK_PARALLEL] = {"TORNADO_PARALLEL", ANNOTATION("parallel")},
    [C_MARK_INDEPENDENT] = {"TORNADO_INDEPENDENT", ANNOTATION("independent")},
    [C_MARK_REDUCE] = {"TORNADO_REDUCE", ANNOTATION("reduce")},
    [C_MARK_LOCAL] = {"TORNADO_LOCAL", ANNOTATION("local")},
};

bool front_has_tasks(const char *text)
{
    return strstr(text, mark_spellings[C_MARK_TASK].expansion) != NULL;
}

const char *c_mark_name(c_mark_kind kind)
{
    return mark_spellings[kind].name;
}

static void take_marks(c_source *source)
{
    for (c_mark_kind kind = 0; kind < C_MARK_KIND_COUNT; kind++) {
        const char *expansion = mark_spellings[kind].expansion;
        for (char *found = source->text; (found = strstr(found, expansion));) {
            memset(found, ' ', strlen(expansion));
            c_mark *mark = IR_NEW(source->module, c_mark);
            *mark = (c_mark){.kind = kind, .next_token = (int)(found - source->text)};
            IR_PUSH(source->module, &source->marks, mark);
        }
    }
    IR_EACH (mark, source->marks)
        mark->next_token = c_token_at(source->text, mark->next_token).begin;
}

bool c_claim_mark(c_source *source, c_mark_kind kind, c_range range)
{
    bool found = false;
    IR_EACH (mark, source->marks)
        if (mark->kind == kind && c_contains(range, mark->next_token))
            found = mark->is_claimed = true;
    return found;
}

static void find_directives(c_source *source)
{
    const char *text = source->text;
    for (const char *found = text; (found = strstr(found, "#pragma ")); found++) {
        int at = (int)(found - text), end = at + (int)strcspn(found, "\n");
        c_range word = c_token_at(text, at + (int)strlen("#pragma"));
        bool starts_line = c_token_at(text, at).begin != at;
        if (!starts_line || word.begin > end ||
            !(c_token_is(text, word, "omp") || c_token_is(text, word, "acc")))
            continue;
        const char *words = ir_format(source->module, "%.*s", end - word.begin, text + word.begin);
        IR_PUSH(source->module, &source->directives, {words, c_token_at(text, end).begin});
    }
}

void c_read_source(c_source *source, const char *text)
{
    source->text = c_spell_names_in_utf8(source->module, text);
    take_marks(source);
    find_directives(source);
    source->host = (c_host){
        .is_clang = strstr(text, "tornado_host_is_clang_"),
        .is_c23 = strstr(text, "tornado_host_is_c23_"),
        .arguments_backwards = strstr(text, "tornado_host_arguments_backwards_"),
        .has_half_arithmetic = strstr(text, "tornado_host_has_half_arithmetic_"),
    };
}
