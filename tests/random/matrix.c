/* Imperfect and triangular nests in the manner of linear algebra. Few arrays and like subscripts put most of
 * them at the edge of what may be exchanged, distributed or fused. */
#include "tests/random/generator.h"

/* So that three loops are affordable. */
enum {
    LONGEST_SIDE = 88
};

typedef enum role {
    ROW,
    COLUMN,
    DEPTH,
    ROLES
} role;

/* An array, and the roles of the counters that pick its element. ROLES stands for none. */
typedef struct shaped {
    array *array;
    role major, minor;
} shaped;

typedef struct matrices {
    value sizes[ROLES], pitch;
    shaped results[2];
    value counters[ROLES]; /* without a text, outside a loop of that role */
    value scalar;          /* likewise, the last one defined */
} matrices;

static value counter_for(const matrices *m, role wanted)
{
    value i = m->counters[wanted].text && !(is_wild() && chance(50)) ? m->counters[wanted] : any_counter();
    return is_wild() && chance(50) ? plus(cast(I32, i), between(-1, 1)) : i;
}

static value element_of(const matrices *m, shaped s)
{
    value minor = counter_for(m, s.minor);
    return element(s.array, s.major == ROLES
                                ? minor
                                : binary(binary(counter_for(m, s.major), "*", m->pitch), "+", minor));
}

static bool is_open(const matrices *m, role r)
{
    return r == ROLES || m->counters[r].text;
}

/* Mostly one that the loops around pick an element of. */
static value result_of(const matrices *m)
{
    int which = between(0, 1);
    bool fits = is_open(m, m->results[which].major) && is_open(m, m->results[which].minor);
    return element_of(m, m->results[fits ? which : !which]);
}

static value operand_along(const matrices *m, role side)
{
    role other = is_open(m, DEPTH) ? DEPTH : chance(50) ? ROLES : ROW + COLUMN - side;
    shaped s = {chance(12) ? m->results[between(0, 1)].array : array_to_read(), other, side};
    return element_of(m,
                      other != ROLES && chance(side == ROW ? 75 : 25) ? (shaped){s.array, side, other} : s);
}

static value term(const matrices *m)
{
    value left = m->scalar.text && chance(50) ? m->scalar : operand_along(m, ROW);
    return binary(left, ONE_OF(const char *, "*", "*", "+", "-"), operand_along(m, COLUMN));
}

static void simple_statement(matrices *m, bool is_innermost)
{
    int kind = between(0, 9);
    if (!is_innermost && kind < 4) {
        m->scalar = define("v", chance(50) ? result_of(m) : operand_along(m, between(ROW, COLUMN)));
        return;
    }
    value place = result_of(m);
    if (kind < (is_open(m, DEPTH) ? 9 : 4)) {
        apply_update(place, chance(80) ? ADD : EXTREME, 4, term(m));
        return;
    }
    value v = kind % 3 == 0 ? number(between(0, 1)) : kind % 3 == 1 ? plus(result_of(m), 1) : term(m);
    line("%s = %s;", place.text, storable(place.type, v).text);
}

static bounds bounds_for(const matrices *m, role r)
{
    bounds b = whole(m->sizes[r]);
    int kind = p.scope.depth ? between(0, 11) : between(4, 15);
    if (kind < 4)
        *(kind < 2 ? &b.lower : &b.upper) = plus(cast(I32, any_counter()), kind % 2);
    else if (kind == 4)
        b.lower = number(1);
    return is_affordable(&b) ? b : whole(number(1));
}

static void nest_within(matrices *outer, int levels)
{
    role r;
    do
        r = chance(50) ? (role)(p.scope.depth % ROLES)
                       : (role)between(ROW, p.dimensions > 2 || chance(40) ? DEPTH : COLUMN);
    while (outer->counters[r].text);
    variable *total = levels == 1 && chance(25) ? declare_mutable("s", random_type(), number(0)) : NULL;
    variable sum = total ? *total : (variable){0};
    open_loop l = begin_loop(bounds_for(outer, r), chance(50) ? random_mark() : "", true);
    matrices m = *outer;
    m.counters[r] = p.scope.counters[p.scope.depth - 1].value;
    bool is_tested = p.scope.depth > 1 && chance(10);
    scope body = open_block(
        is_tested ? text("if (%s)", binary(cast(I32, m.counters[r]), ONE_OF(const char *, "<=", ">", "!="),
                                           cast(I32, p.scope.counters[0].value))
                                        .text)
                  : "");
    int items = levels > 1 ? ONE_OF(int, 1, 1, 2, 2, 3)
                : total    ? chance(30)
                           : ONE_OF(int, 1, 1, 1, 2),
        deepest = between(0, items ? items - 1 : 0);
    for (int i = 0; i < items; i++) {
        if (levels > 1 && (i == deepest || chance(50)))
            nest_within(&m, i == deepest ? levels - 1 : 1);
        else
            simple_statement(&m, levels == 1);
    }
    if (total)
        update_total(&sum, term(&m));
    close_block(&body);
    end_loop(&l);
    if (!total)
        return;
    outer->scalar = sum.value;
    value place = result_of(outer);
    line("%s = %s;", place.text, storable(place.type, sum.value).text);
}

void matrix_nest(void)
{
    matrices m = {0};
    bool is_square = chance(50);
    for (int r = 0; r < ROLES; r++)
        m.sizes[r] = fit(cast(I32, p.sizes[is_square ? 0 : r % p.dimensions]), (range){0, LONGEST_SIDE});
    m.pitch =
        is_square ? m.sizes[ROW] : binary(binary(m.sizes[ROW], "+", m.sizes[COLUMN]), "+", m.sizes[DEPTH]);
    m.results[0] = (shaped){array_to_write(), ROW, COLUMN};
    m.results[1] = chance(40) ? m.results[0] : (shaped){array_to_write(), ROLES, between(ROW, COLUMN)};
    for (int count = ONE_OF(int, 1, 1, 1, 2); count--;)
        nest_within(&m, chance(70) ? p.dimensions : between(2, 3));
}
