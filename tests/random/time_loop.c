/* A whole task that is a time loop around stencil sweeps, with its boundaries and its buffers written in one
 * of the usual ways. Now and then a sweep departs from the others, to stand at the edge of what may be tiled.
 */
#include <stdlib.h>

#include "tests/random/generator.h"

enum {
    MAX_RANK = 3,
    WIDEST = 3 /* radius */
};

typedef enum boundary {
    BOUNDS,
    SKIPPED,
    COPIED,
    LOOPS, /* of their own, after the sweep */
    CLAMPED,
    WRAPPED,
    ABSENT, /* a neighbour beyond it is left out */
    BOUNDARIES
} boundary;

typedef struct grid {
    int rank, radius;
    boundary boundary;
    const char *type;
    bool is_float;
} grid;

static const char *const counters[] = {"i", "j", "k"}, *const sizes[] = {"n", "m", "l"};

static const char *flat(const grid *g, const char *const *subscripts)
{
    const char *index = subscripts[0];
    for (int d = 1; d < g->rank; d++)
        index = text("(%s) * (%s%s) + %s", index, sizes[d], d == g->rank - 1 ? " + pad" : "", subscripts[d]);
    return index;
}

static const char *moved(const grid *g, int d, int distance)
{
    const char *i = counters[d], *n = sizes[d], *to = text("%s + %d", i, distance);
    if (!distance)
        return i;
    if (g->boundary == CLAMPED)
        return distance < 0 ? text("MAX(%s, 0)", to) : text("(%s < %s ? %s : %s - 1)", to, n, to, n);
    if (g->boundary != WRAPPED)
        return to;
    if (abs(distance) > 1 || chance(50))
        return text("(%s + %s) %% %s", to, n, n);
    return distance < 0 ? text("(%s ? %s : %s - 1)", i, to, n) : text("(%s == %s - 1 ? 0 : %s)", i, n, to);
}

static const char *neighbour(const grid *g, const char *name)
{
    const char *subscripts[MAX_RANK] = {0}, *exists = "1";
    for (int d = 0; d < g->rank; d++) {
        int distance = chance(35) ? 0 : between(-g->radius, g->radius) + (g->boundary == BOUNDS && chance(2));
        subscripts[d] = moved(g, d, distance);
        if (distance)
            exists =
                text("%s && %s %s", exists, subscripts[d], distance < 0 ? ">= 0" : text("< %s", sizes[d]));
    }
    const char *element = text("%s[%s]", name, flat(g, subscripts));
    return g->boundary == ABSENT ? text("(%s ? %s : 0)", exists, element) : element;
}

/* Floats are only multiplied last, so that there is nothing to fuse within a sweep. */
static const char *formula(const grid *g, const char *from, const char *more)
{
    const char *sum = more;
    int terms = between(1, 4);
    for (int i = 0; i < terms; i++)
        sum = text("%s + %s%s", sum, g->is_float ? "" : text("%dU * ", 2 * between(0, 9) + 1),
                   neighbour(g, from));
    if (chance(25))
        sum = text("%s + %s", sum, ONE_OF(const char *, "t", "i", "w[t]", neighbour(g, "w")));
    if (chance(10))
        sum = text("w[%s] > 3 ? %s[%s] : %s", flat(g, counters), from, flat(g, counters), sum);
    return text("(%s)((%s)%s)", g->type, sum, g->is_float ? text(" * %.2ff", 0.9 / terms) : "");
}

static void loop_over(int d, int margin)
{
    line("for (int %s = %d; %s < %s - %d; %s++)", counters[d], margin, counters[d], sizes[d], margin,
         counters[d]);
}

static void boundary_loops(const grid *g, const char *to)
{
    for (int side = 0; side < g->rank; side++) {
        const char *at[MAX_RANK] = {"i", "j", "k"}, *n = sizes[side];
        for (int d = 0; d < g->rank; d++)
            if (d != side)
                loop_over(d, d > side);
        line("{");
        for (int end = 0; end < 2; end++) {
            at[side] = chance(15) ? (end ? "1" : text("%s - 2", n)) : end ? text("%s - 2", n) : "1";
            const char *source = chance(70) ? text("%s[%s]", to, flat(g, at)) : "w[t]";
            at[side] = end ? text("%s - 1", n) : "0";
            line("    %s[%s] = %s;", to, flat(g, at), source);
        }
        line("}");
    }
}

/* `more` names an array whose own cell is added, or is NULL. */
static void sweep(grid g, const char *from, const char *to, const char *more)
{
    if (chance(8))
        g.boundary = (boundary)between(0, BOUNDARIES - 1);
    const char *own = flat(&g, counters), *is_edge = "0";
    int margin = g.radius + chance(5);
    for (int d = 0; d < g.rank; d++) {
        const char *i = counters[d], *n = sizes[d];
        loop_over(d, g.boundary == BOUNDS || g.boundary == LOOPS ? margin : 0);
        is_edge = margin == 1 ? text("%s || %s == 0 || %s == %s - 1", is_edge, i, i, n)
                              : text("%s || %s < %d || %s >= %s - %d", is_edge, i, margin, i, n, margin);
    }
    if (g.boundary == COPIED)
        line("    if (%s) %s[%s] = %s[%s]; else", is_edge, to, own, from, own);
    else if (g.boundary == SKIPPED)
        line("    if (!(%s))", is_edge);
    if (chance(4))
        line("    if (w[%s] > 1)", own);
    line("    %s[%s] = %s;", to, own, formula(&g, from, more ? text("%s[%s]", more, own) : "0"));
    if (g.boundary == LOOPS)
        boundary_loops(&g, to);
}

static void copy_back(const grid *g)
{
    if (chance(25)) {
        line("for (int i = 0; i < %s; i++) a[i] = b[i];", flat(g, (const char *[]){"n", "0", "0"}));
        return;
    }
    bool has_margin = g->boundary == BOUNDS || g->boundary == SKIPPED ? chance(85) : chance(15);
    for (int d = 0; d < g->rank; d++)
        loop_over(d, has_margin ? g->radius : 0);
    line("    a[%s] = b[%s];", flat(g, counters), flat(g, counters));
}

static void time_step(const grid *g)
{
    switch (between(0, 11)) {
    case 0 ... 2:
        sweep(*g, "a", "b", NULL);
        sweep(*g, "b", "a", chance(15) ? "a" : NULL);
        break;
    case 3 ... 5:
        sweep(*g, "a", "b", NULL);
        line("SWAP(a, b);");
        break;
    case 6:
        line("%s *from = t & 1 ? b : a, *to = (t + 1) %% 2 ? b : a;", g->type);
        sweep(*g, "from", "to", NULL);
        break;
    case 7 ... 8:
        sweep(*g, "a", "b", NULL);
        copy_back(g);
        break;
    case 9:
        sweep(*g, "b", "c", chance(70) ? "a" : NULL);
        line("SWAP(a, b);");
        line("SWAP(b, c);");
        break;
    case 10:
        line("%s *from = a + t %% 2 * half, *to = a + (t + 1) %% 2 * half;", g->type);
        sweep(*g, "from", "to", NULL);
        break;
    default:
        sweep(*g, "a", "b", chance(50) ? "b" : NULL);
        sweep(*g, "b", "c", chance(50) ? "c" : NULL);
        sweep(*g, "c", "a", chance(50) ? "a" : NULL);
    }
}

static void call_time_loop(const grid *g, int seed)
{
    static const int longest[][MAX_RANK] = {{5000, 1, 1}, {90, 330, 1}, {30, 26, 80}};
    int size[MAX_RANK] = {1, 1, 1}, pad = g->rank > 1 && chance(30) ? between(1, 5) : 0, cells = 1;
    for (int d = 0; d < g->rank; d++) {
        size[d] = between(WIDEST + 1, chance(90) ? longest[g->rank - 1][d] : 12);
        cells *= size[d] + (d == g->rank - 1 ? pad : 0);
    }
    int first = between(0, 2), last = first + (chance(20) ? between(0, 4) : between(5, 40));
    /* For the neighbours that stray from the last cell. */
    int count = cells + cells / size[0] * 2 + last;
    scope outer = open_block(cells > 1500 ? "if (test_size(true, false))" : "");
    for (const char *name = "abcw"; *name; name++)
        line("%s *%c = random_between(%s, %d, 0, 9);", g->type, *name, g->type,
             count * (*name == 'a' ? 2 : 1));
    line("assert_random_task(task_%d, (a, %s, c, w, %d, %d, %d, %d, %d, %d, %d), false);", seed,
         chance(4) ? text("a + %d", between(0, count)) : "b", size[0], size[1], size[2], pad, count, first,
         last);
    close_block(&outer);
}

void write_time_loop(int seed)
{
    grid g = {.rank = ONE_OF(int, 1, 2, 2, 2, 2, 3), .is_float = chance(35)};
    g.radius = ONE_OF(int, 1, 1, 1, 2, WIDEST);
    g.boundary = (boundary)between(0, BOUNDARIES - 1);
    g.type = g.is_float ? ONE_OF(const char *, "float", "double")
                        : ONE_OF(const char *, "unsigned", "uint8_t", "uint16_t", "uint64_t");
    line("\nTORNADO_TASK static void task_%d(%s *a, %s *b, %s *c, const %s *w, int n, int m, int l, int pad,",
         seed, g.type, g.type, g.type, g.type);
    line("    int half, int first, int last)\n{");
    p.indent++;
    if (chance(15))
        line("for (int round = 0; round < 3; round++)");
    scope outer = open_block("for (int t = first; t < last; t++)");
    time_step(&g);
    close_block(&outer);
    line("a[0] = b[1];");
    p.indent--;
    line("}\n\nTEST(seed_%d)\n{", seed);
    p.indent++;
    EACH_CALL (c)
        call_time_loop(&g, seed);
    p.indent--;
    line("}");
}
