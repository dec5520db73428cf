/* Random loops, and the nests that a task is made of. */
#include "tests/random/generator.h"

enum {
    MAX_TOTALS = 3
};

static wide trips_of(const bounds *b, int c)
{
    return greatest(0, (b->upper.in[c].high - b->lower.in[c].low + b->step - 1) / b->step);
}

bool is_affordable(const bounds *b)
{
    EACH_CALL (c)
        if (runs[c] * trips_of(b, c) > MAX_RUNS)
            return false;
    return true;
}

bounds whole(value size)
{
    return (bounds){number(0), size, size, 1};
}

static value as_bound(value v)
{
    return fit(as_integer(v), (range){-1000, 30000});
}

static bounds random_bounds(void)
{
    bounds b = whole(p.sizes[chance(80) ? p.scope.depth % p.dimensions : between(0, p.dimensions - 1)]);
    switch (between(0, 23)) {
    case 0:
        b.lower = number(between(1, 2));
        b.upper = plus(b.upper, -between(0, 2));
        break;
    case 1:
        b.lower = plus(any_counter(), between(0, 1));
        break;
    case 2:
        b.upper = extreme(false, plus(any_counter(), between(0, 1)), b.upper);
        break;
    case 3:
        b.upper = plus(any_counter(), between(0, 1));
        break;
    case 4:
        b = whole(number(ONE_OF(int, 1, 2, 3, 4, 8, 16, 33)));
        break;
    case 5:
        b = (bounds){number(-2), number(3), number(5), 1};
        break;
    case 6:
        b.lower = p.offset;
        break;
    case 7:
        b.upper = binary(b.upper, ONE_OF(const char *, "/", ">>", "%", "-"), number(between(1, 5)));
        break;
    case 8:
        b.upper = cast(between(I8, U64), plus(b.upper, between(-1, 1)));
        break;
    case 9:
        /* As for the rows of a sparse matrix. */
        b.lower = define("from", fit(as_integer(element(array_to_read(), any_counter())), (range){0, 15}));
        b.upper = define("to", fit(as_integer(element(array_to_read(), any_counter())), (range){0, 31}));
        b.extent = number(32);
        break;
    case 10:
    case 11:
        b.step = ONE_OF(int, 2, 2, 3, 4, 7, 32);
        break;
    default:
        break;
    }
    b.lower = as_bound(b.lower);
    b.upper = as_bound(b.upper);
    if (!is_affordable(&b))
        b = whole(number(3));
    return is_affordable(&b) ? b : whole(number(1));
}

static void begin_body(open_loop *l, const char *head, value i, const bounds *b)
{
    l->outer = open_block(head);
    EACH_CALL (c) {
        runs[c] *= trips_of(b, c);
        p.work[c] = greatest(p.work[c], runs[c]);
        i.in[c] = (range){b->lower.in[c].low, greatest(b->lower.in[c].low, b->upper.in[c].high - 1)};
    }
    p.scope.counters[p.scope.depth++] = (counter){i, b->extent};
    p.scope.may_break = true;
    p.scope.may_continue = !l->advance;
}

static type counter_type(const bounds *b)
{
    type t = chance(55) ? I32 : (type)between(I8, U64);
    range room = {limits(t).low + (is_signed(t) ? b->step + 1 : 0), limits(t).high - b->step};
    return is_within(b->lower, room) && is_within(b->upper, room) ? t : I32;
}

open_loop begin_loop(bounds b, const char *mark, bool is_plain)
{
    type t = counter_type(&b);
    static const range natural = {0, INT32_MAX};
    bool is_natural = is_within(b.lower, natural) && is_within(b.upper, natural);
    if (!is_natural && !is_signed(b.lower.type))
        b.lower = cast(I32, b.lower);
    if (!is_natural && !is_signed(b.upper.type))
        b.upper = cast(I32, b.upper);
    bool is_ordered = is_within(binary(cast(I32, b.upper), "-", cast(I32, b.lower)), natural);

    open_loop l = {0};
    const char *i = fresh((const char *[]){"i", "j", "k"}[p.scope.depth % 3]);
    const char *lower = b.lower.text, *upper = operand(b.upper), *T = type_name(t);
    const char *up = b.step == 1 ? text("%s++", i) : text("%s += %d", i, b.step), *head;
    int form = is_plain && chance(70) ? -1 : between(0, 19);
    if (form == 0 && is_signed(t)) {
        head = text("for (%s%s %s = %s; %s <= (long)%s - 1; %s)", mark, T, i, lower, i, upper, up);
    } else if (form == 1 && is_ordered && b.step == 1) {
        head = text("for (%s%s %s = %s; %s != %s; ++%s)", mark, T, i, lower, i, upper, i);
    } else if ((form == 2 || form == 3) && is_signed(t) && is_signed(b.lower.type)) {
        head = text("for (%s%s %s = %s - 1; %s >= %s; %s -= %d)", mark, T, i, upper, i, operand(b.lower), i,
                    b.step);
    } else if (form == 4 && b.step == 1) {
        head = text("for (%s%s %s = %s; %s-- > %s;)", mark, T, i, upper, i, operand(b.lower));
    } else if (form == 5) {
        line("%s %s = %s;", T, i, lower);
        head = text("while (%s > %s)", upper, i);
        l.advance = text("%s;", up);
    } else if (form == 6) {
        line("%s %s = %s;", T, i, lower);
        head = text("if (%s < %s) do", i, upper);
        l.end = text("while ((%s += %d) < %s);", i, b.step, upper);
    } else if (form == 7) {
        line("%s %s;", T, i);
        head = text("for (%s = %s; %s < %s; %s)", i, lower, i, upper, up);
        l.after = atom(i, t, (range){-1000, 30100});
    } else if (form == 8 && is_natural && t >= I32 && b.step == 1) {
        head = text("for (%s%s %s = %s; %s < %s; %s = 2 * %s + 1)", mark, T, i, lower, i, upper, i, i);
    } else if (form == 9 && !is_plain) {
        /* The counter wraps on its way. */
        bounds all = whole(number(256));
        if (!is_affordable(&all))
            return begin_loop(b, mark, true);
        head =
            text("for (%suint8_t %s = %d; %s != (uint8_t)%s; %s++)", mark, i, between(200, 255), i, upper, i);
        t = U8;
        b = all;
    } else if (form == 10) {
        line("%s %s = %s;", T, i, lower);
        begin_body(&l, text("for (;; %s)", up), atom(i, t, limits(t)), &b);
        line("if (%s >= %s) break;", i, upper);
        return l;
    } else if (form == 11 && !is_plain && t >= I32 && chance(50)) {
        /* The body moves the counter, or the bound. */
        line("long %s_end = %s;", i, upper);
        begin_body(&l, text("for (%s%s %s = %s; (long)%s < %s_end; %s)", mark, T, i, lower, i, i, up),
                   atom(i, t, limits(t)), &b);
        l.advance = text("if (%s) %s%s;", condition().text, i, chance(50) ? "++" : "_end--");
        return l;
    } else if (form == 12 && b.step == 1) {
        array *a = &p.arrays[0];
        reach(a, b.lower);
        reach(a, b.upper);
        head = text("for (%sconst %s *%s_at = %s + %s; %s_at %s %s + %s; %s_at++)", mark, type_name(a->type),
                    i, a->name, operand(b.lower), i, is_ordered ? "!=" : "<", a->name, upper, i);
        begin_body(&l, head, atom(i, t, limits(t)), &b);
        line("%s %s = %s_at - %s;", T, i, i, a->name);
        return l;
    } else {
        head = text("for (%s%s %s = %s; %s < %s; %s)", mark, T, i, lower, i, upper, up);
    }
    begin_body(&l, head, atom(i, t, limits(t)), &b);
    return l;
}

/* Its subscripts come from a second counter. */
static open_loop begin_odd_loop(bounds otherwise, const char *mark)
{
    odd_loop odd;
    if (!find_odd_loop(mark, &odd))
        return begin_loop(otherwise, mark, false);
    open_loop l = {.after = atom(fresh("trip"), I32, (range){0, 1000})};
    line("int %s = 0;", l.after.text);
    bounds b = whole(odd.trips);
    b.extent = number((int64_t)magnitude(odd.trips));
    begin_body(&l, text("for (%s, %s++)", odd.clauses, l.after.text), l.after, &b);
    add_variable(odd.counter);
    if (chance(60))
        store(odd.counter);
    return l;
}

void end_loop(const open_loop *l)
{
    if (l->advance)
        line("%s", l->advance);
    close_block(&l->outer);
    if (l->end)
        line("%s", l->end);
    if (l->after.text)
        add_variable(l->after);
}

const char *random_mark(void)
{
    return chance(50) ? "TORNADO_PARALLEL " : "";
}

static variable declare_total(void)
{
    variable *total = declare_mutable("s", random_type(), chance(60) ? number(between(0, 1)) : expression(0));
    total->is_total = true;
    total->update = chance(35) ? ADD : between(0, UPDATE_COUNT - 1);
    total->spelling = between(0, 99);
    if (total->update == BEST)
        line("int %s_at = -1;", total->value.text);
    return *total;
}

static void use_total(const variable *total)
{
    for (int i = 0; i < p.scope.variable_count; i++)
        if (p.scope.variables[i].value.text == total->value.text)
            p.scope.variables[i].is_total = false;
    store(total->value);
    if (total->update == BEST)
        store(add_variable(atom(text("%s_at", total->value.text), I32, stored(I32)))->value);
}

/* A subscript or a pointer that moves along with the counter, or only when a condition holds. */
static void walk(const bounds *b, int levels)
{
    array *a = chance(60) ? array_to_write() : array_to_read();
    if (a->is_table)
        return;
    int step = ONE_OF(int, 1, 1, 1, 2, -1, 3);
    value start = p.scope.depth ? binary(binary(any_counter(), "*", b->extent), "*", number(step)) : p.offset;
    start = fit(cast(I64, start), (range){-MAX_SUBSCRIPT, MAX_SUBSCRIPT});
    value all = start;
    EACH_CALL (c)
        *(step > 0 ? &all.in[c].high : &all.in[c].low) += trips_of(b, c) * step;
    /* A pointer may rest just past the end. */
    value used = all;
    EACH_CALL (c)
        used.in[c].high -= step > 0;
    reach(a, used);

    bool is_pointer = chance(50);
    const char *k = fresh(is_pointer ? "q" : "at");
    if (is_pointer)
        line("__auto_type %s = %s + %s;", k, a->name, operand(start));
    else
        line("%s %s = %s;", chance(50) ? "int" : "long", k, start.text);
    if (step < 0)
        reach(a, start);
    open_loop l = begin_loop(*b, random_mark(), true);
    bool is_conditional = is_wild();
    scope body = open_block(is_conditional ? text("if (%s)", condition().text) : "");
    const char *moved = step == 1 ? text("%s++", k) : k;
    const char *place = is_pointer ? text("(*%s)", moved) : text("%s[%s]", a->name, moved);
    value walked = atom(place, a->type, a->holds);
    if (a->is_cells)
        walked = atom(text("%s.count", place), U32, limits(U32));
    if (a->is_written)
        line("%s = %s;", walked.text, storable(walked.type, expression(2)).text);
    else
        store(binary(define("v", walked), "+", expression(1)));
    if (step != 1)
        line("%s += %d;", k, step);
    close_block(&body);
    if (levels > 1)
        loop(levels - 1);
    end_loop(&l);
    if (chance(40))
        store(atom(is_pointer ? text("(%s - %s)", k, a->name) : text("(long)%s", k), I64, stored(I32)));
}

static void point_at_row(void)
{
    array *a = &p.arrays[between(0, p.array_count - 1)];
    if (a->is_table || a->is_permutation)
        return;
    value start = binary(cast(I64, any_counter()), "*", cast(I64, p.sizes[p.scope.depth % p.dimensions]));
    p.scope.row_start = fit(start, (range){-1000, MAX_SUBSCRIPT});
    reach(a, p.scope.row_start);
    p.scope.row_of = a;
    p.scope.row = fresh("row");
    line("__auto_type %s = %s + %s;", p.scope.row, a->name, operand(p.scope.row_start));
}

void loop(int levels)
{
    bounds b = random_bounds();
    if (chance(10))
        return walk(&b, levels);
    variable totals[MAX_TOTALS];
    int total_count = chance(levels > 1 ? 20 : 40) ? ONE_OF(int, 1, 1, 2, MAX_TOTALS) : 0;
    for (int i = 0; i < total_count; i++)
        totals[i] = declare_total();
    open_loop l = chance(20) ? begin_odd_loop(b, random_mark()) : begin_loop(b, random_mark(), false);
    bool is_perfect = levels > 1 && chance(50);
    if (levels > 1 && chance(25))
        point_at_row();
    statements(is_perfect ? 0 : between(0, 2), 2);
    if (levels > 1)
        loop(levels - 1);
    if (levels > 1 && chance(12))
        loop(1);
    for (int i = 0; i < total_count; i++)
        update_total(&totals[i], expression(between(0, 2)));
    if (levels == 1 && !total_count)
        store(expression(2));
    statements(is_perfect ? 0 : between(0, 1), 1);
    end_loop(&l);
    for (int i = 0; i < total_count; i++)
        use_total(&totals[i]);
}

static value matrix_element(const counter *across, const counter *deep)
{
    const counter *row = chance(60) ? across : deep, *column = row == across ? deep : across;
    value pitch = chance(85) ? column->extent : plus(column->extent, 3);
    return element(array_to_read(), binary(binary(row->value, "*", pitch), "+", column->value));
}

/* The shape of a matrix product, whatever it computes. */
static void product(void)
{
    open_loop loops[3];
    int count = 0;
    if (chance(15))
        loops[count++] = begin_loop(whole(number(between(2, 3))), random_mark(), true);
    for (int side = 0; side < 2; side++)
        loops[count++] = begin_loop(chance(85) ? whole(p.sizes[side]) : random_bounds(), random_mark(), true);
    array *out = array_to_write();
    statements(chance(25), 1);
    bool is_in_place = chance(25);
    variable total = {.value = element(out, own_subscript(out)), .spelling = 4};
    if (!is_in_place)
        total = declare_total();
    open_loop inner = begin_loop(chance(85) ? whole(p.sizes[2]) : random_bounds(), "", true);
    const counter *k = &p.scope.counters[p.scope.depth - 1];
    value term = binary(matrix_element(k - 2, k), ONE_OF(const char *, "*", "*", "*", "+", "-", "^"),
                        matrix_element(k - 1, k));
    term = chance(15) ? binary(term, "+", expression(0)) : term;
    total.update = chance(70) ? ADD : EXTREME;
    if (is_in_place)
        apply_update(total.value, total.update, total.spelling, term);
    else
        update_total(&total, term);
    end_loop(&inner);
    if (!is_in_place) {
        value place = element(out, own_subscript(out));
        value result = chance(50) ? total.value : binary(total.value, "+", expression(1));
        line("%s = %s;", place.text, storable(place.type, result).text);
    }
    statements(chance(15), 1);
    while (count)
        end_loop(&loops[--count]);
}

/* Only here is TORNADO_INDEPENDENT true by construction. */
static bool scatter(void)
{
    array *order = &p.arrays[p.array_count - 1], *out = array_to_write();
    if (!order->is_permutation || out->is_table || out->is_overlapped ||
        (out->twin && out->twin->is_overlapped))
        return false;
    p.wildness = 0;
    open_loop l = {0};
    bounds b = whole(p.sizes[0]);
    const char *i = fresh("i");
    begin_body(&l, text("for (TORNADO_INDEPENDENT int %s = 0; %s < n; %s++)", i, i, i),
               atom(i, I32, limits(I32)), &b);
    value at = p.scope.counters[0].value, in = element(&p.arrays[0], at);
    at.text = text("%s[%s]", order->name, i);
    value place = element(out, at);
    apply_update(place, chance(50) ? ADD : BITS, 4, in);
    end_loop(&l);
    return true;
}

static void start_nest(void)
{
    p.wildness = p.is_tame ? ONE_OF(int, 0, 10, 25) : ONE_OF(int, 0, 0, 0, 0, 5, 15, 40);
    p.last_written = NULL;
    for (int i = 0; i < p.array_count; i++)
        p.arrays[i].is_read = p.arrays[i].is_written = false;
}

static void single_nest(void)
{
    start_nest();
    if (p.dimensions > 1 && chance(p.is_tame ? 60 : 15))
        return matrix_nest();
    if (p.dimensions == 3 && chance(55))
        return product();
    if (!p.arrays[0].is_overlapped && chance(15) && scatter())
        return;
    if (!p.wildness || chance(70))
        return loop(chance(75) ? p.dimensions : between(1, 3));
    scope outer = open_block("");
    const char *label = p.scope.exit = fresh("done");
    loop(p.dimensions);
    close_block(&outer);
    line("%s:;", label);
}

/* Nests in a loop that runs in order, with scalars and pointers that pass between its steps. */
static void time_steps(void)
{
    declare_mutable("carried", random_type(), number(between(0, 3)));
    bounds b = whole(chance(50) ? number(between(2, 4)) : p.stride);
    open_loop l = begin_loop(b, "", true);
    add_variable(p.scope.counters[--p.scope.depth].value);
    for (int count = between(1, 2); count--;)
        single_nest();
    statements(between(0, 2), 1);
    for (array *a = p.arrays; a < p.arrays + p.array_count; a++)
        if (a->twin > a)
            line("SWAP(%s, %s);", a->name, a->twin->name);
    end_loop(&l);
}

void nest(void)
{
    if (chance(18))
        return time_steps();
    single_nest();
    statements(chance(25), 1);
}
