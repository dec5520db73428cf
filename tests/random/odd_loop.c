/* Loop heads of any shape, near the ends of their types. Each is tried out here for each call, and kept only
 * if it ends soon and without overflow. */
#include <string.h>

#include "tests/random/generator.h"

enum {
    MAX_TRIPS = 700
};

/* for (T i = start; (View)(i + ahead) op bound; i += step), where each operand has one value in a call. */
typedef struct head {
    type counter, view;
    value start, bound, step;
    int ahead;
    const char *op;
} head;

/* Gives false for an overflow. */
static bool add(wide *a, type of_a, wide b, type of_b)
{
    type t = common_type(of_a, of_b);
    wide sum = wrap(*a, t) + wrap(b, t);
    *a = wrap(sum, t);
    return !is_signed(t) || *a == sum;
}

/* The number of trips, or -1. `seen` takes in the counter's values. */
static int try_out(const head *h, int c, range *seen)
{
    wide i = wrap(h->start.in[c].low, h->counter);
    type compared = common_type(h->view, h->bound.type);
    *seen = (range){i, i};
    for (int trips = 0; trips <= MAX_TRIPS; trips++) {
        wide x = i, y = wrap(h->bound.in[c].low, compared);
        if (!add(&x, h->counter, h->ahead, I32))
            return -1;
        x = wrap(wrap(x, h->view), compared);
        if (*h->op == '!' ? x == y : !strchr(h->op, x < y ? '<' : x > y ? '>' : '='))
            return trips;
        if (!add(&i, h->counter, h->step.in[c].low, h->step.type))
            return -1;
        i = wrap(i, h->counter);
        *seen = (range){least(seen->low, i), greatest(seen->high, i)};
    }
    return -1;
}

static value near(wide landmark, type t)
{
    value away =
        ONE_OF(value, p.sizes[0], p.sizes[p.dimensions - 1], p.offset, p.stride, number(between(0, 9)));
    if (landmark == 0 && chance(70))
        return chance(80) ? away : plus(away, -1);
    value mark = cast(t, number((int64_t)greatest(wrap(landmark, I64), -INT64_MAX)));
    return binary(mark, chance(50) ? "+" : "-", away);
}

static head random_head(void)
{
    head h = {.counter = between(I8, U64), .ahead = chance(75) ? 0 : between(-2, 3)};
    h.view = chance(75) ? common_type(h.counter, I32) : (type)between(I8, U64);
    range all = limits(chance(70) ? h.counter : h.view);
    wide landmark = ONE_OF(wide, 0, 0, all.low, all.high, all.high / 2);
    h.start = near(landmark, h.counter);
    h.bound = near(chance(85) ? landmark : 0, chance(70) ? h.counter : (type)between(I8, U64));
    h.step = chance(70) ? number(ONE_OF(int, 1, 1, -1, -1, 2, -2, 3, 4, -5, 100))
                        : plus(ONE_OF(value, p.stride, p.offset, p.sizes[0]), between(0, 1));
    h.op = ONE_OF(const char *, "<", "<", "<=", ">", ">=", "!=");
    return h;
}

static bool is_usable(const head *h, value *seen, value *trips)
{
    wide most = 0;
    EACH_CALL (c) {
        if (!runs[c])
            continue;
        const value *operands[] = {&h->start, &h->bound, &h->step};
        for (int i = 0; i < 3; i++)
            if (operands[i]->in[c].low != operands[i]->in[c].high)
                return false;
        int count = try_out(h, c, &seen->in[c]);
        if (count < 0 || runs[c] * count > MAX_RUNS)
            return false;
        trips->in[c] = (range){count, count};
        most = greatest(most, count);
    }
    return most > 2;
}

bool find_odd_loop(const char *mark, odd_loop *found)
{
    const char *i = fresh("x");
    for (int tries = 0; tries < 100; tries++) {
        head h = random_head();
        *found = (odd_loop){.counter = atom(i, h.counter, limits(h.counter)), .trips = number(0)};
        if (!is_usable(&h, &found->counter, &found->trips))
            continue;
        const char *tested = h.ahead ? text("(%s + %d)", i, h.ahead) : i;
        if (h.view != common_type(h.counter, I32))
            tested = text("(%s)%s", type_name(h.view), tested);
        found->clauses = text("%s%s %s = %s; %s %s %s; %s += %s", mark, type_name(h.counter), i, h.start.text,
                              tested, h.op, operand(h.bound), i, operand(h.step));
        return true;
    }
    return false;
}
