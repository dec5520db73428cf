/* generate FIRST COUNT
 * Prints a suite with one random task and its test for each of these seeds. */
#include <stdlib.h>

#include "tests/random/generator.h"

enum {
    SMALL_WORK = 2000,
    SEEDS_PER_TIME_LOOP = 10,
    ONLY_TIME_LOOPS = 1000000000 /* from this seed on */
};

static value parameter(const char *name, type t, const int values[CALLS])
{
    value v = atom(name, t, limits(t));
    EACH_CALL (c)
        v.in[c] = (range){values[c], values[c]};
    return add_variable(v)->value;
}

static int random_size(int most)
{
    if (chance(12))
        return between(0, 3);
    int power = 4 << between(0, 10);
    return power < most && chance(50) ? power + between(-1, 1) : between(4, chance(65) ? most : 24);
}

static void choose_scalars(void)
{
    p.dimensions = ONE_OF(int, 1, 1, 2, 2, 3);
    static const int shapes[][3] = {{9000, 4, 4}, {150, 150, 4}, {44, 44, 44}, {140, 140, 35}, {70, 36, 270}};
    const int *most = shapes[p.dimensions - 1 + (p.dimensions == 3 ? between(0, 2) : 0)];
    int values[CALLS];
    for (int i = 0; i < 3; i++) {
        EACH_CALL (c)
            values[c] = c && chance(20) ? values[c - 1] : random_size(most[i]);
        if (i < p.dimensions)
            p.sizes[i] =
                parameter((const char *[]){"n", "m", "l"}[i], chance(70) ? I32 : between(I16, U64), values);
    }
    EACH_CALL (c)
        values[c] = ONE_OF(int, 0, 0, 1, -1, 2, 5, -7, 64);
    p.offset = parameter("offset", ONE_OF(type, I32, I32, I64, I8), values);
    EACH_CALL (c)
        values[c] = ONE_OF(int, 0, 1, 1, 2, 3);
    p.stride = parameter("stride", ONE_OF(type, I32, I32, U32, U8), values);
}

static array *add_array(const char *name, type t, bool is_const)
{
    array *a = &p.arrays[p.array_count++];
    *a = (array){.name = name, .type = t, .is_const = is_const, .holds = held(t)};
    EACH_CALL (c)
        a->reach[c] = (range){0, -1};
    if (is_const && (is_float(t) || chance(70)))
        a->holds = (range){is_signed(t) ? -16 : 0, 16};
    return a;
}

static void choose_arrays(void)
{
    type usual = random_type();
    int inputs = between(2, 3), outputs = between(3, 5);
    for (int i = 0; i < inputs + outputs; i++)
        add_array(text("%c", 'a' + i), chance(55) ? usual : random_type(), i < inputs);
    if (chance(15))
        add_array("cells", U32, false)->is_cells = true;
    if (chance(15))
        add_array("table", usual, false)->is_table = true;
    for (array *a = p.arrays + inputs; a < p.arrays + inputs + outputs; a++) {
        array *other = &p.arrays[between(0, (int)(a - p.arrays) - 1)];
        if (other->type != a->type)
            continue;
        if (!other->is_overlapped && chance(25)) {
            a->host = other;
            a->is_overlapped = other->is_overlapped = true;
            other->holds = a->holds;
        } else if (!other->is_const && !other->twin) {
            a->twin = other;
            other->twin = a;
        }
    }
    if (chance(25))
        add_array("order", I32, true)->is_permutation = true;
}

static void write_helper(int seed)
{
    scope task = enter();
    p.scope.variable_count = 0;
    p.in_helper = true;
    p.helper = text("helper_%d", seed);
    line("static int %s(int v, unsigned w)\n{", p.helper);
    p.indent++;
    add_variable(atom("v", I32, stored(I32)));
    add_variable(atom("w", U32, limits(U32)))->is_mutable = true;
    statements(between(1, 3), 2);
    line("return %s;", storable(I32, expression(2)).text);
    close_block(&task);
    line("%s", "");
    p.in_helper = false;
}

static const char *element_type(const array *a)
{
    return a->is_cells ? "struct cell" : text("%s%s", type_name(a->type), a->is_table ? " *" : "");
}

static void write_task(int seed, int scalar_count)
{
    const char *parameters = "";
    for (const array *a = p.arrays; a < p.arrays + p.array_count; a++)
        parameters = text("%s%s%s *%s, ", parameters, a->is_const ? "const " : "", element_type(a), a->name);
    for (int i = 0; i < scalar_count; i++) {
        value v = p.scope.variables[i].value;
        parameters = text("%s%s%s %s", parameters, i ? ", " : "", type_name(v.type), v.text);
    }
    if (chance(12)) {
        type t = random_type();
        p.global = text("global_%d", seed);
        line("static %s %s;\n", type_name(t), p.global);
        add_variable(atom(p.global, t, held(t)))->is_mutable = true;
    }
    line("TORNADO_TASK static %s task_%d(%s)\n{", p.has_result ? "long" : "void", seed, parameters);
    scope outer = enter();
    p.indent++;
    for (int count = ONE_OF(int, 1, 1, 2, 2, 3); count--;)
        nest();
    if (p.has_result) {
        value result = as_integer(p.scope.variables[p.scope.variable_count - 1].length
                                      ? number(1)
                                      : p.scope.variables[p.scope.variable_count - 1].value);
        line("return %s;", result.text);
    }
    close_block(&outer);
}

static void widen(range *r, range other, int shift)
{
    *r = (range){least(r->low, other.low + shift), greatest(r->high, other.high + shift)};
}

static void allocate(const array *a, range reached, int c)
{
    int spare = chance(25) ? between(1, 9) : 0, before = (int)-reached.low + (chance(50) ? spare : 0);
    int count = before + (int)reached.high + 1 + spare;
    int rows = (int)a->rows[c], pitch = chance(60) ? count : between(0, count);
    count += a->is_table ? rows * pitch : 0;
    const char *T = a->is_table ? type_name(a->type) : element_type(a), *made;
    bool is_full = a->holds.high == limits(a->type).high && !is_float(a->type);
    if (a->is_permutation)
        made = text("random_permutation(%d)", (int)p.sizes[0].in[c].low), before = 0;
    else if (a->is_cells || (is_full && chance(50)))
        made = text("random_bits(%s, %d)", T, count);
    else if (is_float(a->type))
        made = text("%s(%s, %d, -16, 16)", has_strict_math ? "random_between" : "random_whole", T, count);
    else
        made = text("random_array(%s, %d)", T, count);
    made = before ? text("%s + %d", made, before) : made;
    if (a->is_table)
        made = text("table_of(%s, %d, %d, %s)", made, rows, pitch, ONE_OF(const char *, "true", "false"));
    line("%s *%s = %s;", element_type(a), a->name, made);
    if (has_strict_math && is_float(a->type) && !a->is_table && reached.high >= 0 && chance(20))
        line("%s[%d] = %s;", a->name, chance(30) ? 0 : between(0, (int)reached.high),
             ONE_OF(const char *, "NAN", "NAN", "-INFINITY"));
}

static void write_call(int seed, int scalar_count, int c)
{
    scope outer = open_block(p.work[c] > SMALL_WORK ? "if (test_size(true, false))" : "");
    array *end = p.arrays + p.array_count;
    const char *arguments = "";
    bool is_guest[MAX_ARRAYS] = {false};
    int shifts[MAX_ARRAYS];
    for (array *a = p.arrays; a < end; a++)
        if (a->twin)
            widen(&a->reach[c], a->twin->reach[c], 0);
    for (array *a = end; a-- > p.arrays;) {
        if (!a->host || chance(40))
            continue;
        is_guest[a - p.arrays] = true;
        int apart = (int)(a->host->reach[c].high + 1 - a->reach[c].low);
        shifts[a - p.arrays] = ONE_OF(int, 0, 0, 1, -1, 3, -40, apart, apart - 1);
        widen(&a->host->reach[c], a->reach[c], shifts[a - p.arrays]);
    }
    for (const array *a = p.arrays; a < end; a++) {
        if (is_guest[a - p.arrays])
            line("%s *%s = %s + %d;", element_type(a), a->name, a->host->name, shifts[a - p.arrays]);
        else
            allocate(a, a->reach[c], c);
        arguments = text("%s%s, ", arguments, a->name);
    }
    for (int i = 0; i < scalar_count; i++)
        arguments = text("%s%s%d", arguments, i ? ", " : "", (int)p.scope.variables[i].value.in[c].low);
    if (p.global)
        line("%s = %d;", p.global, between(0, 9));
    line("assert_random_task(task_%d, (%s), %s);", seed, arguments, has_strict_math ? "true" : "false");
    close_block(&outer);
}

static void write_program(int seed)
{
    begin_program(seed);
    p = (program){.body = stdout, .has_result = chance(40)};
    if (seed % SEEDS_PER_TIME_LOOP == 0 || seed >= ONLY_TIME_LOOPS) {
        write_time_loop(seed);
        return;
    }
    p.is_tame = chance(50);
    has_strict_math = chance(20);
    EACH_CALL (c)
        runs[c] = 1;
    choose_scalars();
    int scalar_count = p.scope.variable_count;
    choose_arrays();
    line("%s", "");
    if (chance(25))
        write_helper(seed);
    write_task(seed, scalar_count);
    line("\nTEST(seed_%d)\n{", seed);
    p.indent++;
    if (p.global)
        line("watch(&%s, 1);", p.global);
    EACH_CALL (c)
        write_call(seed, scalar_count, c);
    p.indent--;
    line("}");
}

static int natural_number(const char *word)
{
    char *end;
    long n = strtol(word, &end, 10);
    return end == word || *end || n > INT32_MAX / 2 ? -1 : (int)greatest(n, -1);
}

int main(int argc, char **argv)
{
    int first = argc == 3 ? natural_number(argv[1]) : -1, count = argc == 3 ? natural_number(argv[2]) : -1;
    if (first < 0 || count < 1) {
        fputs("usage: generate FIRST_SEED COUNT\n", stderr);
        return EXIT_FAILURE;
    }
    puts("#include \"tests/random/prelude.h\"");
    for (int seed = first; seed < first + count; seed++)
        write_program(seed);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
