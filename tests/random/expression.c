/* Random values, conditions and subscripts. */
#include "tests/random/generator.h"

type random_type(void)
{
    return chance(50) ? ONE_OF(type, I32, I32, U32, F32, F64) : (type)between(I8, F64);
}

static value constant(void)
{
    if (chance(85))
        return number(between(-3, 12));
    if (chance(50))
        return number(
            ONE_OF(int64_t, 127, 128, 255, 256, -128, 32767, 65535, INT32_MAX, INT32_MIN, 1L << 32));
    if (has_strict_math)
        return atom(ONE_OF(const char *, "0.1f", "1.5f", "1e-3f", "1e30f"), F32, limits(F32));
    return atom("2654435761u", U32, (range){2654435761, 2654435761});
}

value any_counter(void)
{
    if (!p.scope.depth)
        return number(between(0, 5));
    return p.scope.counters[chance(50) ? p.scope.depth - 1 : between(0, p.scope.depth - 1)].value;
}

static value any_size(void)
{
    return p.sizes[between(0, p.dimensions - 1)];
}

static value any_variable(void)
{
    for (int tries = 0; tries < 4 && p.scope.variable_count; tries++) {
        int last = p.scope.variable_count - 1;
        const variable *v = &p.scope.variables[between(chance(60) && last > 2 ? last - 2 : 0, last)];
        if (v->is_total && !is_wild())
            continue;
        value read = v->value;
        if (v->length)
            read.text = text("%s[%s]", read.text, fit(any_counter(), (range){0, v->length - 1}).text);
        return read;
    }
    return any_counter();
}

void reach(array *a, value subscript)
{
    EACH_CALL (c)
        if (runs[c])
            a->reach[c] = (range){least(a->reach[c].low, subscript.in[c].low),
                                  greatest(a->reach[c].high, subscript.in[c].high)};
}

static const char *place_of(array *a, value subscript)
{
    if (a->is_table) {
        value row =
            fit(p.scope.depth && !is_wild() ? p.scope.counters[0].value : any_counter(), (range){0, 150});
        EACH_CALL (c)
            a->rows[c] = greatest(a->rows[c], runs[c] ? row.in[c].high + 1 : 0);
        subscript =
            fit(p.scope.depth > 1 && !is_wild() ? p.scope.counters[1].value : subscript, (range){-20, 150});
        reach(a, subscript);
        return text("%s[%s][%s]", a->name, row.text, subscript.text);
    }
    if (a == p.scope.row_of) {
        subscript =
            plus(cast(I32, p.scope.counters[p.scope.depth - 1].value), is_wild() ? between(-1, 1) : 0);
        reach(a, binary(cast(I64, p.scope.row_start), "+", subscript));
        return text("%s[%s]", p.scope.row, subscript.text);
    }
    reach(a, subscript);
    return chance(92) ? text("%s[%s]", a->name, subscript.text)
                      : text("(*(%s + %s))", a->name, operand(subscript));
}

value element(array *a, value subscript)
{
    subscript = as_integer(subscript);
    if (!is_within(subscript, (range){-MAX_SUBSCRIPT, MAX_SUBSCRIPT}))
        subscript = fit(subscript, (range){-100, ONE_OF(int, 7, 100, 255, 1000)});
    const char *place = place_of(a, subscript);
    if (!a->is_cells)
        return atom(place, a->type, a->holds);
    static const char *const members[] = {[I8] = "sign", [U8] = "tag", [I16] = "level", [U32] = "count"};
    type t = chance(50) ? a->type : ONE_OF(type, I8, U8, I16, U32);
    return atom(text("%s.%s", place, members[t]), t, limits(t));
}

array *array_to_read(void)
{
    array *a;
    do
        a = &p.arrays[between(0, p.array_count - 1)];
    while (a->is_permutation || (a->is_written && !is_wild()));
    a->is_read = true;
    return a;
}

array *array_to_write(void)
{
    array *a;
    for (int tries = is_wild() ? 100 : 0;; tries++) {
        a = &p.arrays[between(0, p.array_count - 1)];
        bool is_free = a->is_written ? a->rank == p.scope.depth : !a->is_read;
        if (!a->is_const && (is_free || tries > 30))
            break;
    }
    if (!a->is_written) {
        a->rank = p.scope.depth;
        a->layout = between(0, 29);
    }
    a->is_written = true;
    return p.last_written = a;
}

/* Each point of the first `rank` loops gets an element of its own, unless the arguments or a cast forbid. */
static value laid_out(int rank, int layout)
{
    value flat = number(layout % 3);
    for (int i = 0; i < rank; i++) {
        const counter *c = &p.scope.counters[layout % 7 == 1 ? rank - 1 - i : i];
        value at = layout == 2 ? binary(plus(c->extent, -1), "-", c->value) : c->value;
        value pitch = layout == 3   ? plus(c->extent, 2)
                      : layout == 4 ? binary(c->extent, "+", p.offset)
                                    : c->extent;
        flat = i == 0 ? at : binary(binary(layout == 5 ? cast(U64, flat) : flat, "*", pitch), "+", at);
    }
    switch (layout) {
    case 6:
        return plus(binary(number(2), "*", flat), 1);
    case 7:
        return binary(flat, "*", p.stride);
    case 9:
        return binary(flat, "+", p.offset);
    case 10:
        return cast(between(I8, U64), flat);
    case 11:
        return unary('-', cast(I64, flat));
    case 12:
        return plus(flat, 3);
    default:
        return flat;
    }
}

value own_subscript(const array *a)
{
    value own = laid_out((int)least(a->rank, p.scope.depth), a->layout);
    if (!is_wild())
        return own;
    switch (between(0, 5)) {
    case 0:
        return binary(own, chance(50) ? "+" : "-", chance(50) ? p.offset : any_size());
    case 1:
        return plus(own, ONE_OF(int, -64, -17, 8, 32, 300));
    case 2:
        return any_subscript();
    default:
        return plus(own, between(-2, 2));
    }
}

value any_subscript(void)
{
    value i = any_counter();
    switch (p.is_tame && chance(90) ? ONE_OF(int, 0, 6, 7, 9, 10, 12, 12, 12) : between(0, 15)) {
    case 0:
        return plus(i, between(-3, 3));
    case 1:
        return extreme(false, extreme(true, plus(cast(I32, i), between(-3, 3)), number(0)),
                       plus(any_size(), -1));
    case 2:
        return binary(binary(i, "+", chance(50) ? p.offset : any_counter()), "%", any_size());
    case 3:
        return binary(i, ONE_OF(const char *, "&", "^", "|", ">>", "<<", "/", "%"), number(between(1, 7)));
    case 4:
        return fit(element(array_to_read(), i), (range){-20, ONE_OF(int, 15, 63, 200)});
    case 5:
        return cast(between(I8, U16), plus(i, ONE_OF(int, -2, 100, 120, 250)));
    case 6:
        return binary(binary(i, "*", number(between(-3, 4))), chance(50) ? "+" : "-", any_counter());
    case 7:
        return binary(binary(i, "*", chance(70) ? any_size() : p.stride), "+", any_counter());
    case 8:
        return chance(50) ? any_variable() : expression(1);
    case 9:
        return binary(plus(any_size(), -1), "-", i);
    case 10:
    case 11:
        return i;
    default:
        return plus(laid_out(p.scope.depth, between(0, 29)), chance(30) ? between(-2, 2) : 0);
    }
}

static value load(void)
{
    array *a = &p.arrays[between(0, p.array_count - 1)];
    if (p.is_tame && chance(30))
        a = p.last_written ?: a;
    if (a->is_written)
        return element(a, own_subscript(a));
    a = array_to_read();
    return element(a, any_subscript());
}

value assume_of_counter(bool outcome)
{
    if (!p.scope.depth || p.in_helper)
        return condition();
    counter *k = &p.scope.counters[between(0, p.scope.depth - 1)];
    value bound = chance(40)   ? number(between(1, 4))
                  : chance(60) ? plus(k->extent, between(-3, -1))
                               : ONE_OF(value, any_counter(), any_size(), p.offset);
    /* Both sides must be compared as the numbers that they are. */
    value i = k->value;
    if (!is_signed(i.type) || !is_signed(bound.type))
        bound = cast(I64, bound), i = i.type == U64 ? cast(I64, i) : i;
    bool is_below = chance(50);
    value test = binary(i, is_below == outcome ? "<" : ">=", bound);
    EACH_CALL (c) {
        range r = k->value.in[c];
        r = is_below ? (range){r.low, least(r.high, bound.in[c].high - 1)}
                     : (range){greatest(r.low, bound.in[c].low), r.high};
        if (r.low > r.high)
            runs[c] = 0;
        else
            k->value.in[c] = r;
    }
    return test;
}

value condition(void)
{
    if (p.is_tame && p.scope.depth && chance(50)) {
        value i = any_counter(), other = chance(50) ? any_counter() : any_size();
        return binary(plus(i, between(-2, 2)), ONE_OF(const char *, "<", ">=", "==", "!="),
                      chance(70) ? other : constant());
    }
    if (chance(20))
        return binary(condition(), chance(50) ? "&&" : "||", condition());
    if (chance(20))
        return binary(binary(any_counter(), "%", number(between(2, 5))), chance(50) ? "==" : "!=", number(0));
    value a = expression(between(0, 1));
    if (chance(10))
        return unary('!', a);
    return binary(a, ONE_OF(const char *, "<", "<=", ">", ">=", "==", "!="),
                  chance(50) ? constant() : expression(0));
}

/* A load that is in bounds only because of the test. */
static value guarded_load(void)
{
    scope outer = enter();
    value test = assume_of_counter(true), loaded = load();
    leave(&outer);
    return choice(test, loaded, constant());
}

static value call(value a)
{
    if (p.helper && !p.in_helper && chance(70))
        return atom(text("%s(%s, %s)", p.helper, storable(I32, a).text, as_integer(expression(0)).text), I32,
                    held(I32));
    if (is_float(a.type) && has_strict_math)
        return atom(text("%s(%s)", ONE_OF(const char *, "fabs", "floor", "sqrt", "rint"), a.text), F64,
                    limits(F64));
    if (chance(30))
        return atom(text("__builtin_popcount(%s)", as_integer(a).text), I32, (range){0, 32});
    a = fit(as_integer(a), held(I32));
    return atom(text("abs(%s)", a.text), I32, (range){0, magnitude(a)});
}

value expression(int depth)
{
    if (depth <= 0) {
        int kind = between(p.in_helper ? 5 : 0, 9);
        return kind < 5 ? load() : kind < 8 ? any_variable() : kind < 9 ? any_counter() : constant();
    }
    int kind = p.is_tame && chance(70) ? 19 : between(0, 19);
    if (kind == 0 && !p.in_helper)
        return guarded_load();
    value a = expression(depth - 1);
    switch (kind) {
    case 1:
        return cast(random_type(), a);
    case 2:
        return unary(ONE_OF(char, '-', '~', '!'), a);
    case 3:
        return extreme(chance(50), a, expression(0));
    case 4:
        return choice(condition(), a, expression(depth - 1));
    case 5:
    case 6:
        return call(a);
    case 7:
    case 8:
        return binary(a, ONE_OF(const char *, "/", "%", "<<", ">>"), chance(70) ? constant() : expression(0));
    case 9:
    case 10:
        return binary(a, ONE_OF(const char *, "&", "|", "^", "<", "=="), expression(depth - 1));
    default:
        return binary(a, ONE_OF(const char *, "+", "+", "-", "*"), expression(between(0, depth - 1)));
    }
}
