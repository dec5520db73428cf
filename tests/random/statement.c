/* Random statements, other than loops. */
#include "tests/random/generator.h"

static void assign(value place, value v)
{
    line("%s = %s;", place.text, storable(place.type, v).text);
}

/* Small enough that all the sums of the task together stay within held(). */
static value term_for(type t, value v)
{
    v = is_float(t) ? v : as_integer(v);
    if (takes_anything(t))
        return t < I32 || (t == U32 && v.type == I64) ? fit(v, held(I32)) : v;
    wide most = 1;
    EACH_CALL (c)
        most = greatest(most, p.lives && runs[c] ? runs[c] / p.lives[c] : runs[c]);
    wide share = (held(t).high - stored(t).high - p.spent[t]) / 2 / most;
    v = fit(v, (range){-share, share});
    p.spent[t] += magnitude(v) * most;
    return v;
}

static void add(value place, int spelling, value v)
{
    const char *x = place.text, *term = operand(term_for(place.type, v));
    switch (spelling % 7) {
    case 0:
        return line("%s = %s + %s;", x, term, x);
    case 1:
        return line("%s -= %s;", x, term);
    case 2:
        return line("%s = %s ? %s + %s : %s;", x, operand(condition()), x, term, x);
    case 3:
        /* No reduction, though it looks like one. */
        if (is_wild())
            return line("%s = %s - %s;", x, term, x);
        /* fall through */
    default:
        return line("%s += %s;", x, term);
    }
}

static void keep_best(value place, int spelling, value v, const char *also)
{
    v = storable(place.type, v);
    const char *x = place.text, *y = define("y", is_wild() ? v : cast(place.type, v)).text;
    const char *op = (const char *[]){"<", ">", "<=", ">="}[(spelling + is_wild()) % 4];
    if (*also)
        line("if (%s %s %s) { %s = %s; %s }", y, op, x, x, y, also);
    else if (spelling / 4 % 4 == 0)
        line("if (%s %s %s) %s = %s;", y, op, x, x, y);
    else if (spelling / 4 % 4 == 1)
        line("%s = %s %s %s ? %s : %s;", x, x, op, y, x, y);
    else if (spelling / 4 % 4 == 2 && is_float(place.type))
        line("%s = %s%s(%s, %s);", x, spelling % 2 ? "fmax" : "fmin", place.type == F32 ? "f" : "", x, y);
    else
        line("%s = %s(%s, %s);", x, spelling % 2 ? "MAX" : "MIN", y, x);
}

void apply_update(value place, update how, int spelling, value v)
{
    const char *x = place.text;
    bool wraps = takes_anything(place.type) && !is_float(place.type);
    if (how == EXTREME || how == BEST)
        keep_best(place, spelling, v, "");
    else if (how == LAST)
        line("if (%s) %s = %s;", spelling % 3 ? condition().text : "true", x, storable(place.type, v).text);
    else if (how == TRUTH && spelling % 3 == 0)
        line("if (%s) %s = %d;", condition().text, x, spelling % 2);
    else if (how == TRUTH)
        line("%s = %s %s %s;", x, x, spelling % 2 ? "&&" : "||", operand(condition()));
    else if (how == BITS && wraps)
        line("%s %c= %s;", x, "&|^^"[spelling % 4], as_integer(v).text);
    else if (how == MULTIPLY && wraps && spelling % 3 == 0)
        line("%s = %s * 31u + %s;", x, x, operand(cast(U32, v)));
    else if (how == MULTIPLY && wraps)
        line("%s *= %s | 1;", x, operand(cast(U32, v)));
    else
        add(place, spelling, v);
}

void update_total(const variable *total, value v)
{
    p.lives = total->lives;
    if (is_wild())
        apply_update(total->value, between(0, UPDATE_COUNT - 1), between(0, 99), v);
    else if (total->update == BEST)
        keep_best(total->value, total->spelling, v,
                  text("%s_at = %s;", total->value.text, storable(I32, any_counter()).text));
    else
        apply_update(total->value, total->update, total->spelling, v);
    p.lives = NULL;
}

void store(value v)
{
    array *a = array_to_write();
    value place = element(a, own_subscript(a));
    if (chance(75))
        assign(place, v);
    else
        apply_update(place, chance(60) ? ADD : between(0, UPDATE_COUNT - 1), between(0, 99), v);
}

static void update_bins(void)
{
    value v = chance(30) ? number(1) : expression(1);
    value key = chance(60) ? fit(as_integer(expression(0)), (range){0, ONE_OF(int, 3, 15, 255, 5000)})
                           : any_subscript();
    value place = element(array_to_write(), chance(20) ? number(0) : key);
    apply_update(place, ONE_OF(update, ADD, ADD, ADD, EXTREME, BITS, LAST), between(0, 99), v);
}

static void declare(void)
{
    type t = random_type();
    value first = expression(between(0, 2));
    int kind = between(0, 9);
    if (kind < 4) {
        define("v", first);
    } else if (kind < 7) {
        declare_mutable("v", t, first);
    } else if (kind < 9) {
        variable *table = add_variable(atom(fresh("t"), t, held(t)));
        table->length = ONE_OF(int, 2, 3, 4, 8, 40);
        table->is_mutable = true;
        line("%s %s[%d] = {%s};", type_name(t), table->value.text, table->length, storable(t, first).text);
    } else {
        const char *name = fresh("cell");
        line("struct cell %s = make_cell(%s);", name, as_integer(first).text);
        add_variable(atom(text("%s.level", name), I16, limits(I16)))->is_mutable = true;
        add_variable(atom(text("%s.count", name), U32, limits(U32)))->is_mutable = true;
    }
}

static bool change_variable(void)
{
    for (int tries = 0; tries < 8 && p.scope.variable_count; tries++) {
        variable v = p.scope.variables[between(0, p.scope.variable_count - 1)];
        if (v.is_total) {
            update_total(&v, expression(1));
            return true;
        }
        if (!v.is_mutable || (v.depth == 0 && p.scope.depth > 0 && !p.in_helper && !is_wild()))
            continue;
        if (v.length)
            v.value.text =
                text("%s[%s]", v.value.text, fit(as_integer(expression(0)), (range){0, v.length - 1}).text);
        if (chance(50))
            assign(v.value, expression(2));
        else
            apply_update(v.value, between(0, UPDATE_COUNT - 1), between(0, 99), expression(1));
        return true;
    }
    return false;
}

static void branch(int nesting)
{
    scope before = enter();
    value test = chance(40) ? assume_of_counter(true) : condition();
    open_block(text("if (%s)", test.text));
    statements(between(1, 2), nesting - 1);
    close_block(&before);
    if (chance(35)) {
        open_block("else");
        statements(1, nesting - 1);
        close_block(&before);
    }
}

static void selection(int nesting)
{
    scope outer = open_block(text("switch (%s)", fit(as_integer(expression(1)), (range){-5, 5}).text));
    int count = between(2, 4), fallback = between(0, count);
    for (int i = 0; i < count; i++) {
        scope start = open_block(i == fallback ? "default:" : text("case %d:", i));
        statements(1, nesting - 1);
        if (chance(70))
            line("break;");
        close_block(&start);
    }
    close_block(&outer);
}

static void jump(int nesting)
{
    bool leaves = is_wild() || (p.scope.depth != 1 && chance(20));
    if (leaves && p.scope.may_break && chance(60)) {
        line("if (%s) break;", (chance(40) ? assume_of_counter(false) : condition()).text);
    } else if (leaves && p.scope.exit && chance(50)) {
        line("if (%s) goto %s;", condition().text, p.scope.exit);
    } else if (leaves && (p.in_helper || is_wild() || !p.scope.depth)) {
        value result = storable(I32, expression(0));
        line("if (%s) return%s;", condition().text,
             p.has_result || p.in_helper ? text(" %s", result.text) : "");
    } else if (p.scope.may_continue && chance(70)) {
        line("if (%s) continue;", (chance(50) ? assume_of_counter(false) : condition()).text);
    } else {
        const char *label = fresh("skip");
        line("if (%s) goto %s;", condition().text, label);
        scope outer = open_block("");
        statements(1, nesting - 1);
        close_block(&outer);
        line("%s:;", label);
    }
}

/* A loop that no formula counts. */
static void shrink_until_done(void)
{
    const char *rest = fresh("rest");
    line("unsigned %s = %s;", rest, as_integer(expression(1)).text);
    const char *steps = fresh("steps");
    line("int %s = 0;", steps);
    line("for (; %s; %s++) %s %s;", rest, steps, rest, chance(50) ? "/= 3" : text("&= %s - 1", rest));
    add_variable(atom(steps, I32, (range){0, 32}));
}

static void copy_elements(void)
{
    array *to = array_to_write(), *from = array_to_read();
    if (to->is_table || from->is_table)
        return;
    value count =
        chance(60) ? number(between(1, 4)) : fit(p.scope.depth ? p.stride : p.sizes[0], (range){0, 9000});
    value places[] = {own_subscript(to), any_subscript()};
    const char *pointers[2];
    bool copies = from->type == to->type && from->is_cells == to->is_cells;
    for (int i = 0; i <= copies; i++) {
        array *a = i ? from : to;
        value first = fit(cast(I64, places[i]), (range){-100, 9000});
        reach(a, first);
        reach(a, plus(binary(first, "+", cast(I64, count)), -1));
        pointers[i] = text("%s + %s", a->name, operand(first));
    }
    line("%s(%s, %s, %s * sizeof *%s);", copies ? "memmove" : "memset", pointers[0],
         copies ? pointers[1] : "0", operand(count), to->name);
}

static void statement(int nesting)
{
    int kind = between(nesting > 0 ? 0 : 7, 19);
    if (kind < 3)
        branch(nesting);
    else if (kind < 4)
        selection(nesting);
    else if (kind < 7)
        jump(nesting);
    else if (kind < 10)
        declare();
    else if (kind < 11 && chance(40))
        shrink_until_done();
    else if ((kind < 14 || p.in_helper) && change_variable())
        return;
    else if (p.in_helper)
        line("w ^= %s;", as_integer(expression(1)).text);
    else if (kind == 14)
        update_bins();
    else if (kind == 15 && chance(30))
        copy_elements();
    else
        store(expression(between(0, 3)));
}

void statements(int count, int nesting)
{
    while (count--)
        if (!p.is_tame || chance(35))
            statement(nesting);
}
