/* C expressions as text, each with the range of its value in each call of the task. Whatever would be
 * undefined, or for floats inexact, is first made harmless, so any operation may be asked of any values. */
#ifndef TORNADO_TESTS_RANDOM_VALUE_H
#define TORNADO_TESTS_RANDOM_VALUE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CALLS = 3
};

#define EACH_CALL(c) for (int c = 0; (c) < CALLS; (c)++) /* NOLINT(bugprone-macro-parentheses): a name */

typedef __int128 wide;

typedef struct range {
    wide low, high; /* both included */
} range;

typedef enum type {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    TYPE_COUNT
} type;

typedef struct value {
    const char *text;
    int precedence;
    type type;
    range in[CALLS];
} value;

/* With strict math, floats may be anything. Without, they are whole numbers, and so exact in any order. */
extern bool has_strict_math;
/* How often the code being written runs in each call, at most. Where that is 0, ranges mean nothing. */
extern wide runs[CALLS];

/* Starts a program, and frees the texts of the last. */
void begin_program(uint64_t seed);
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
int between(int low, int high);
bool chance(int percent);
#define ONE_OF(T, ...) ((T[]){__VA_ARGS__})[between(0, (int)(sizeof((T[]){__VA_ARGS__}) / sizeof(T)) - 1)]

const char *type_name(type t);
bool is_float(type t);
bool is_signed(type t);
range limits(type t);
type common_type(type a, type b);
/* As C converts an integer. */
wide wrap(wide n, type t);
wide least(wide a, wide b);
wide greatest(wide a, wide b);

value atom(const char *text, type t, range always);
value number(int64_t n);
bool is_within(value v, range r);
wide magnitude(value v);

value cast(type t, value v);
value unary(char op, value v);
value binary(value a, const char *op, value b);
value plus(value v, int n);
value extreme(bool is_max, value a, value b);
value choice(value condition, value a, value b);
value as_integer(value v);
/* `v` itself if it lies in `r`, and otherwise something made of it that does. `r` holds 0. */
value fit(value v, range r);
/* The text, as the operand of any binary operator. */
const char *operand(value v);

#endif
