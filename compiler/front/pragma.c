/* Reads OpenMP and OpenACC directives as marks. A plain parallel loop vouches for its accesses. With anything
 * more, the author may have relied on something that we don't do, such as a critical section or a private
 * copy of an array, so the loop is only offered for proof. */
#include <stdlib.h>
#include <string.h>

#include "compiler/front/lower.h"

/* Where its clauses begin, or 0 if it is another directive. */
static int plain_loop_clauses(const char *words)
{
    c_range standard = c_token_at(words, 0), parallel = c_token_at(words, standard.end);
    c_range loop = c_token_at(words, parallel.end);
    bool is_plain = c_token_is(words, parallel, "parallel") &&
                    c_token_is(words, loop, c_token_is(words, standard, "omp") ? "for" : "loop");
    return is_plain ? loop.end : 0;
}

bool c_synchronises(c_function *f, c_range range)
{
    IR_EACH (directive, f->source->directives)
        if (c_contains(range, directive.next_token) && !plain_loop_clauses(directive.words))
            return true;
    return false;
}

/* Scalar variables need no promise: the analysis sees every use of them. */
static bool is_scalar_variable(c_function *f, const char *words, c_range name)
{
    bool found = false;
    IR_EACH (entry, f->locals.entries) {
        const c_place *place = entry.value;
        if (!place->text || !c_token_is(words, name, place->text))
            continue;
        if (!place->var)
            return false;
        found = true;
    }
    return found;
}

static bool lists_scalars(c_function *f, const char *words, c_range list)
{
    int colon = c_find_punctuator(words, list.begin, ':');
    for (c_range token = c_token_at(words, colon < list.end ? colon + 1 : list.begin); token.begin < list.end;
         token = c_token_at(words, token.end))
        if (words[token.begin] != ',' && !is_scalar_variable(f, words, token))
            return false;
    return true;
}

typedef struct reading {
    bool is_for_loop, is_plain;
    long depth;
} reading;

static void read_directive(c_function *f, const char *words, reading *result)
{
    static const char *const loop_words[] = {"for", "loop", "simd", "distribute", "taskloop", "kernels"};
    int clauses = plain_loop_clauses(words);
    result->is_plain &= clauses > 0;
    for (c_range word = c_token_at(words, 0); word.begin < word.end;) {
        c_range next = c_token_at(words, word.end), list = {next.begin, next.begin};
        if (words[next.begin] == '(') {
            list = (c_range){next.end, c_find_punctuator(words, next.end, ')')};
            next = c_token_at(words, c_token_at(words, list.end).end);
        }
        for (int i = 0; i < C_COUNT(loop_words); i++)
            result->is_for_loop |= c_token_is(words, word, loop_words[i]);
        if (c_token_is(words, word, "collapse"))
            result->depth = strtol(words + list.begin, NULL, 0);
        else if (c_token_is(words, word, "private") || c_token_is(words, word, "reduction"))
            result->is_plain &= lists_scalars(f, words, list);
        else if (word.begin >= clauses && words[word.begin] != ',')
            result->is_plain = false;
        word = next;
    }
}

/* The only for loop that stands directly in the body of this one, or a null cursor. */
static CXCursor inner_loop(c_function *f, CXCursor loop)
{
    c_cursors parts = c_children(f->source, loop);
    CXCursor inner = parts.items[parts.count - 1];
    while (inner.kind == CXCursor_CompoundStmt && (parts = c_children(f->source, inner)).count == 1)
        inner = parts.items[0];
    return inner.kind == CXCursor_ForStmt ? inner : clang_getNullCursor();
}

static c_loop_promise *new_promise(c_function *f, CXCursor loop)
{
    c_range extent = c_extent(loop);
    reading result = {.is_plain = true, .depth = 1};
    IR_EACH (directive, f->source->directives)
        if (directive.next_token == extent.begin)
            read_directive(f, directive.words, &result);
    if (!result.is_for_loop)
        return NULL;
    c_loop_promise *promise = IR_NEW(f->module, c_loop_promise);
    promise->mark = result.is_plain && !c_synchronises(f, extent) ? IR_MARK_INDEPENDENT : IR_MARK_PARALLEL;
    promise->threaded_calls_before = f->threaded_calls;
    for (; result.depth > 1 && !clang_Cursor_isNull(loop = inner_loop(f, loop)); result.depth--)
        ir_put(f->module, &f->collapsed, f->source->text + c_position(loop), promise);
    return promise;
}

c_loop_promise *c_open_directives(c_function *f, CXCursor cursor, ir_stmt *loop)
{
    c_loop_promise *promise = ir_get(&f->collapsed, f->source->text + c_position(cursor));
    if (!promise)
        promise = new_promise(f, cursor);
    if (promise && !loop->mark)
        IR_PUSH(f->module, &promise->loops, loop);
    return promise;
}

void c_close_directives(c_function *f, c_loop_promise *promise)
{
    if (!promise)
        return;
    IR_EACH (loop, promise->loops)
        loop->mark = f->threaded_calls == promise->threaded_calls_before ? promise->mark : IR_MARK_PARALLEL;
}
