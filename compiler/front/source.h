/* One preprocessed file: its text, libclang's tree of it, and diagnostics. A position is an offset in the
 * text. */
#ifndef TORNADO_FRONT_SOURCE_H
#define TORNADO_FRONT_SOURCE_H

#include <clang-c/Index.h>

#include "compiler/front/front.h"
#include "compiler/ir/ir.h"

#define C_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Tokens (token.c). libclang's tree omits some facts, which are then read from the text. */

typedef struct c_range {
    int begin, end;
} c_range;

/* The first token at or after `at`, past comments and directives; empty at the end. Punctuation comes one
 * character at a time. */
c_range c_token_at(const char *text, int at);
bool c_token_is(const char *text, c_range token, const char *spelling);
/* A copy with UTF-8 for the universal character names outside literals, which is how gcc -E spells
 * identifiers. */
char *c_spell_names_in_utf8(ir_module *module, const char *text);
/* The first `wanted` character at or after `at` outside brackets, or else the bracket that closes them. */
int c_find_punctuator(const char *text, int at, char wanted);
/* The tokens in the range, on one line. Those that begin after `limit` characters become "...". */
const char *c_spell(ir_module *module, const char *text, c_range range, int limit);
bool c_contains(c_range range, int position);

/* The file (source.c) */

typedef enum c_mark_kind {
    C_MARK_TASK,
    C_MARK_PARALLEL,
    C_MARK_INDEPENDENT,
    C_MARK_REDUCE,
    C_MARK_LOCAL,
    C_MARK_KIND_COUNT,
} c_mark_kind;

/* Marks are taken out of the text, and then belong to whatever holds the token after them. */
typedef struct c_mark {
    c_mark_kind kind;
    int next_token;
    bool is_claimed;
} c_mark;

/* A #pragma of OpenMP or OpenACC. */
typedef struct c_directive {
    const char *words; /* from "omp" or "acc" onwards */
    int next_token;
} c_directive;

typedef struct c_parse_error {
    int position;
    const char *message;
} c_parse_error;

/* Where C leaves a choice, tasks follow the host compiler. */
typedef struct c_host {
    bool is_clang;
    bool is_c23;
    bool arguments_backwards;
    bool has_half_arithmetic;
    bool wraps_signed;
} c_host;

typedef IR_VECTOR(const char *) c_strings;
typedef IR_VECTOR(CXCursor) c_cursors;

/* As the user wrote it. */
typedef struct c_user_file {
    const char *path;
    c_strings lines;
} c_user_file;

typedef struct c_source {
    ir_module *module;
    const front_options *options;
    char *text;
    IR_VECTOR(c_mark *) marks;
    IR_VECTOR(c_directive) directives;
    c_host host;

    const char *parsed_text; /* `text` as libclang can read it; positions are the same */
    c_strings flags;
    CXIndex index;
    CXTranslationUnit unit;
    IR_VECTOR(c_parse_error) errors; /* gcc's headers cause many, which matter only where a task looks */

    /* By the key of a first declaration: */
    ir_map marked;       /* the set of functions marked TORNADO_TASK */
    ir_map declared;     /* the last CXCursor that declares it at file scope */
    ir_map fields;       /* of records */
    ir_map type_extents; /* likewise */
    c_cursors tasks;
    c_strings layout_facts; /* C conditions that the host compiler must find true */

    const char *last_file;
    IR_VECTOR(c_user_file) user_files; /* those that have been looked at */
    int error_count;
} c_source;

void c_read_source(c_source *source, const char *text);
/* Whether such a mark stands before a token in the range. */
bool c_claim_mark(c_source *source, c_mark_kind kind, c_range range);
const char *c_mark_name(c_mark_kind kind);

/* The tree (parse.c) */

#define C_PARSED_FILE "unit.c"

void c_parse(c_source *source);
void c_dispose(c_source *source);
/* Evaluates the integer constant `question` as if it stood in place of the expression at `range`. */
bool c_probe(c_source *source, c_range range, const char *question, int64_t *answer);

const char *c_string(c_source *source, CXString string);
const char *c_name(c_source *source, CXCursor cursor);
int c_position(CXCursor cursor);
c_range c_extent(CXCursor cursor);
/* From the start of a declaration to its name, which is where its marks are. */
c_range c_head(CXCursor declaration);
/* For maps: the same for all declarations of one thing. */
const void *c_key(const c_source *source, CXCursor declaration);
c_cursors c_children(c_source *source, CXCursor cursor);
/* The children that are expressions. */
c_cursors c_operands(c_source *source, CXCursor cursor);
bool c_is_implicit_cast(c_source *source, CXCursor cursor);
/* Without parentheses and implicit casts. */
CXCursor c_bare(c_source *source, CXCursor cursor);
bool c_starts_with(const c_source *source, CXCursor cursor, const char *token);
/* libclang's value of an integer constant expression. It ignores side effects. */
bool c_evaluate_integer(CXCursor cursor, int64_t *value);
bool c_evaluate_float(CXCursor cursor, double *value);

/* Diagnostics (diagnose.c) */

ir_location c_location(c_source *source, int position);
/* Prints the user's own line, with a caret. */
void c_report(c_source *source, int position, const char *severity, const char *message);
/* Like c_spell, but with the macros between its brackets as the user wrote them, where that can be told. */
const char *c_quote(c_source *source, c_range range, int limit);

#endif
