#include "tests/random/value.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHOICE,
    LOGIC,
    BITWISE,
    COMPARISON,
    SHIFT,
    SUM,
    PRODUCT,
    PREFIX,
    ATOM
};

/* Products stop here, beyond every type. */
#define ENORMOUS ((wide)1 << 100)

bool has_strict_math;
wide runs[CALLS];

static uint64_t state;
static char **texts;
static size_t text_count;

void begin_program(uint64_t seed)
{
    while (text_count)
        free(texts[--text_count]);
    state = seed * 0xd1342543de82ef95;
}

const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char **longer = reallocarray(texts, text_count + 1, sizeof *texts);
    if (!longer || vasprintf(&longer[text_count], format, arguments) < 0)
        abort();
    va_end(arguments);
    texts = longer;
    return texts[text_count++];
}

int between(int low, int high)
{
    uint64_t x = state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return low + (int)((x >> 32) % (uint64_t)(high - low + 1));
}

bool chance(int percent)
{
    return between(0, 99) < percent;
}

const char *type_name(type t)
{
    static const char *const names[] = {"int8_t",   "uint8_t", "short",  "uint16_t", "int",
                                        "unsigned", "long",    "size_t", "float",    "double"};
    return names[t];
}

bool is_float(type t)
{
    return t >= F32;
}

bool is_signed(type t)
{
    return is_float(t) || t % 2 == 0;
}

static bool is_inexact(type t)
{
    return is_float(t) && has_strict_math;
}

range limits(type t)
{
    if (is_float(t)) {
        wide most = has_strict_math ? ENORMOUS : (wide)1 << (t == F32 ? 24 : 53);
        return (range){-most, most};
    }
    wide count = (wide)1 << (8 << t / 2);
    return is_signed(t) ? (range){-count / 2, count / 2 - 1} : (range){0, count - 1};
}

wide least(wide a, wide b)
{
    return a < b ? a : b;
}

wide greatest(wide a, wide b)
{
    return a > b ? a : b;
}

value atom(const char *text, type t, range always)
{
    value v = {.text = text, .precedence = ATOM, .type = t};
    EACH_CALL (c)
        v.in[c] = is_inexact(t) ? limits(t) : always;
    return v;
}

value number(int64_t n)
{
    value v = atom(text("%ld", n), n > INT32_MAX || n <= INT32_MIN ? I64 : I32, (range){n, n});
    v.precedence = n < 0 ? PREFIX : ATOM;
    return v;
}

bool is_within(value v, range r)
{
    EACH_CALL (c)
        if (runs[c] && (v.in[c].low < r.low || v.in[c].high > r.high))
            return false;
    return true;
}

static wide size_of(range r)
{
    return greatest(-r.low, r.high);
}

wide magnitude(value v)
{
    wide most = 0;
    EACH_CALL (c)
        most = runs[c] ? greatest(most, size_of(v.in[c])) : most;
    return most;
}

static const char *bound_at(value v, int precedence)
{
    return v.precedence < precedence ? text("(%s)", v.text) : v.text;
}

const char *operand(value v)
{
    return bound_at(v, PREFIX);
}

wide wrap(wide n, type t)
{
    range all = limits(t);
    return ((n - all.low) & (all.high - all.low)) + all.low;
}

static range wrapped(range r, type t)
{
    range all = limits(t);
    if (is_float(t) || size_of(r) >= ENORMOUS)
        return is_float(t) && !has_strict_math ? r : all;
    wide low = wrap(r.low, t);
    return low + (r.high - r.low) <= all.high ? (range){low, low + (r.high - r.low)} : all;
}

/* As C converts it, without a cast. */
static value converted(type t, value v)
{
    if (is_float(t) && !has_strict_math)
        v = fit(v, limits(t));
    if (!is_float(t))
        v = as_integer(v);
    v.type = t;
    EACH_CALL (c)
        v.in[c] = wrapped(v.in[c], t);
    return v;
}

value cast(type t, value v)
{
    v = converted(t, v);
    v.text = text("(%s)%s", type_name(t), operand(v));
    v.precedence = PREFIX;
    return v;
}

value as_integer(value v)
{
    if (!is_float(v.type))
        return v;
    if (has_strict_math)
        return atom(text("whole_part(%s)", v.text), I32, (range){-1000, 1000});
    v.type = is_within(v, limits(I32)) ? I32 : I64;
    return cast(v.type, v);
}

type common_type(type a, type b)
{
    return (type)greatest(I32, greatest(a, b));
}

static wide times(wide a, wide b)
{
    wide product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? ENORMOUS : -ENORMOUS;
    return greatest(-ENORMOUS, least(product, ENORMOUS));
}

static wide mask_over(wide n)
{
    wide mask = 0;
    while (mask < n)
        mask = 2 * mask + 1;
    return mask;
}

static wide apply(char op, wide a, wide b)
{
    switch (op) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return times(a, b);
    case '/':
        return a / b;
    case '<':
        return times(a, (wide)1 << b);
    default:
        return a >> b;
    }
}

static range range_of(char op, range a, range b)
{
    if (op == '%') {
        wide most = size_of(b) - 1;
        return (range){greatest(least(a.low, 0), -most), least(greatest(a.high, 0), most)};
    }
    if (op == '&' && (a.low >= 0 || b.low >= 0))
        return (range){0, least(a.low >= 0 ? a.high : ENORMOUS, b.low >= 0 ? b.high : ENORMOUS)};
    if (strchr("&|^", op)) {
        wide mask = mask_over(greatest(greatest(a.high, -a.low - 1), greatest(b.high, -b.low - 1)));
        return (range){a.low < 0 || b.low < 0 ? -mask - 1 : 0, mask};
    }
    range r = {ENORMOUS, -ENORMOUS};
    for (int corner = 0; corner < 4; corner++) {
        wide x = apply(op, corner & 1 ? a.low : a.high, corner & 2 ? b.low : b.high);
        r = (range){least(r.low, x), greatest(r.high, x)};
    }
    return r;
}

static int precedence_of(const char *op)
{
    if (op[1] == op[0] && *op != '=')
        return strchr("<>", *op) ? SHIFT : LOGIC;
    return strchr("*/%", *op) ? PRODUCT : strchr("+-", *op) ? SUM : strchr("&|^", *op) ? BITWISE : COMPARISON;
}

static value joined(value a, const char *op, value b, type t)
{
    int precedence = precedence_of(op);
    int left = precedence == BITWISE || precedence == SHIFT ? PRODUCT : precedence + (precedence < SUM);
    const char *right = bound_at(b, left > precedence ? left : precedence + 1);
    value v = atom(text("%s %s %s", bound_at(a, left), op, right), t, (range){0, 1});
    v.precedence = precedence;
    return v;
}

value binary(value a, const char *op, value b)
{
    static const range small = {-1000, 1000};
    int precedence = precedence_of(op);
    if (precedence == LOGIC || precedence == COMPARISON)
        return joined(a, op, b, I32);
    if (!strchr("+-*", *op)) {
        a = as_integer(a);
        b = as_integer(b);
    }
    if (precedence == SHIFT)
        b = fit(b, (range){0, 31});
    if (strchr("/%", *op) && !is_within(b, (range){1, ENORMOUS}) && !is_within(b, (range){-ENORMOUS, -2}))
        b = plus(fit(b, (range){0, 100}), 1);

    type t = common_type(a.type, precedence == SHIFT ? I32 : b.type);
    value x = converted(t, a), y = converted(t, b), v = joined(x, op, y, t);
    if (is_inexact(t))
        return v;
    EACH_CALL (c)
        v.in[c] = runs[c] ? range_of(*op, x.in[c], y.in[c]) : (range){0, 0};
    if (!is_signed(t) || (is_within(v, limits(t)) && (*op != '<' || is_within(x, (range){0, ENORMOUS}))))
        return converted(t, v);
    if (!is_float(t) && (*op == '<' || chance(50)))
        return binary(cast(t + 1, a), op, b);
    return magnitude(a) > magnitude(b) ? binary(fit(a, small), op, b) : binary(a, op, fit(b, small));
}

value plus(value v, int n)
{
    return n == 0 ? v : binary(v, n < 0 ? "-" : "+", number(abs(n)));
}

value unary(char op, value v)
{
    if (op == '!')
        return atom(text("(!%s)", operand(v)), I32, (range){0, 1});
    v = op == '~' ? as_integer(v) : v;
    type t = common_type(v.type, I32);
    if (!is_float(t) && is_signed(t))
        v = fit(v, (range){-limits(t).high, limits(t).high});
    v.text = text("%c%s", op, bound_at(v, ATOM));
    v.precedence = PREFIX;
    EACH_CALL (c)
        v.in[c] = (range){-v.in[c].high - (op == '~'), -v.in[c].low - (op == '~')};
    return converted(t, v);
}

value extreme(bool is_max, value a, value b)
{
    type t = common_type(a.type, b.type);
    value x = converted(t, a), y = converted(t, b);
    value v = atom(text("%s(%s, %s)", is_max ? "MAX" : "MIN", x.text, y.text), t, limits(t));
    wide (*pick)(wide, wide) = is_max ? greatest : least;
    EACH_CALL (c)
        v.in[c] = (range){pick(x.in[c].low, y.in[c].low), pick(x.in[c].high, y.in[c].high)};
    return v;
}

value choice(value condition, value a, value b)
{
    type t = common_type(a.type, b.type);
    value x = converted(t, a), y = converted(t, b);
    value v =
        atom(text("%s ? %s : %s", bound_at(condition, LOGIC), bound_at(x, LOGIC), y.text), t, limits(t));
    v.precedence = CHOICE;
    EACH_CALL (c)
        v.in[c] = (range){least(x.in[c].low, y.in[c].low), greatest(x.in[c].high, y.in[c].high)};
    return v;
}

value fit(value v, range r)
{
    if (is_within(v, r))
        return v;
    if (is_float(v.type))
        return fit(as_integer(v), r);
    if (!is_signed(v.type) && is_within(converted(I32, v), r))
        return cast(I32, v);
    type narrow = between(I8, U16);
    if (limits(narrow).low >= r.low && limits(narrow).high <= r.high && chance(50))
        return cast(narrow, v);
    int64_t high = (int64_t)least(r.high, 1 << 30);
    if (is_signed(v.type) && chance(25))
        return extreme(false, extreme(true, v, number((int64_t)greatest(r.low, -high))), number(high));
    if (chance(50))
        return binary(v, "&", number((int64_t)mask_over(high + 1) / 2));
    if (!is_within(v, (range){0, ENORMOUS}) && r.low > -high)
        v = cast(U32, v);
    return binary(v, "%", number(high + 1));
}
