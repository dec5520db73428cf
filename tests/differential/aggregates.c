/* Pointers, arrays, structs, file-scope variables and helpers. Stands for TornadoVM's arrays, fields,
 * instances, tasks, parameters, bitsets and flatmap. */
#include "tests/differential/aggregates.h"

#include <stdio.h>

#include "tests/support/differential.h"

enum {
    N = 150
};

static void order(int *low, int *high)
{
    if (*low > *high) {
        int swap = *low;
        *low = *high;
        *high = swap;
    }
}

TORNADO_TASK static void pointers(const int *begin, const int *end, int *out, int fixed[static N][3],
                                  int width)
{
    ptrdiff_t rows = (end - begin) / width;
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        const int *row = begin + i * width, *best = row;
        int *to = out + (i + 1) * width, (*triple)[3] = fixed + i;
        for (const int *p = row; p != row + width; p++) {
            *--to = *p;
            best = *p > *best ? p : best;
        }
        int low = row[0], high = *(row + 1), *chosen = i % 2 ? &low : &high;
        order(&low, &high);
        *chosen += 100;
        (*triple)[0] = low, (*triple)[1] = high, fixed[i][2] = (int)(best - row);
    }
}

TEST(pointers_to_rows_and_locals)
{
    int *in = random_array(int, N * 7), *out = random_array(int, N * 7);
    void *fixed = random_array(int, N * 3);
    assert_task(pointers, (in, in + N * 7, out, fixed, 7), .parallel = "i");
}

static const float weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

TORNADO_TASK static void tables(int n, int m, const double in[n][m], double out[n][m], char *text)
{
    static const struct {
        int dy, dx;
    } around[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
        for (TORNADO_PARALLEL int j = 1; j < m - 1; j++) {
            double near[COUNT_OF(around) + 1] = {[4] = 0.5};
            for (int k = 0; k < COUNT_OF(around); k++)
                near[k] = in[i + around[k].dy][j + around[k].dx] * weights[1 + around[k].dy][j % 3];
            out[i][j] = near[(i + j) % 5];
            text[i * m + j] = "0123456789abcdef"[(i ^ j) & 15];
        }
}

TEST(constant_tables_and_local_arrays)
{
    void *in = random_array(double, 11 * 19), *out = random_array(double, 11 * 19);
    char *text = random_array(char, 11 * 19);
    assert_task(tables, (11, 19, in, out, text), .parallel = "i j");
}

typedef struct particle {
    point at;
    double mass;
    short history[3];
    unsigned kind : 3, is_alive : 1;
    union {
        float charge;
        uint32_t bits;
        uint8_t bytes[4];
    };
    char tag[4];
} particle;

typedef struct box {
    point low, high;
} box;

TORNADO_TASK static box advance(particle *all, point *trail, particle model, int n)
{
    box bounds = {.low = {99, 99}, .high.x = -99};
    EACH(i, n)
    {
        particle p = all[i];
        trail[i] = p.at;
        p.at = point_between(p.at, model.at);
        p.history[i % 3] = model.history[(i + 1) % 3];
        p.kind += 5;
        p.is_alive = SQUARE(p.at.x) < 2;
        p.charge = (float)i;
        p.bits ^= 1U << 31;
        p.tag[1] = (char)p.bytes[2];
        all[i] = p;
        all[i].mass += model.mass;
        if (p.at.x < bounds.low.x)
            bounds.low.x = p.at.x;
        if (p.at.y > bounds.high.y)
            bounds.high.y = p.at.y;
    }
    return bounds;
}

TEST(structs_and_unions_by_value_in_arrays_and_returned)
{
    particle *all = random_array(particle, N), model = {{1, -2}, 0.5, {7, 8, 9}, .kind = 2};
    point *trail = random_array(point, N);
    assert_task(advance, (all, trail, model, N), .parallel = "i");
}

typedef struct field {
    const char *name;
    FILE *log;
    float *values;
    int size;
    long double unused;
    void (*on_change)(struct field *);
} field;

typedef struct simulation {
    struct simulation *next;
    field now, *before;
    float *layers[2];
    float rate, energy;
    int steps;
} simulation;

TORNADO_TASK static void by_value(field from, field to)
{
    EACH(i, to.size)
    to.values[i] += from.values[from.size - 1 - i];
}

TORNADO_TASK static void by_pointer(simulation *s)
{
    s->energy = 0;
    EACH(i, s->now.size)
    {
        s->now.values[i] += s->rate * s->before->values[i];
        s->layers[1][i] = s->layers[0][i];
        s->energy += s->now.values[i];
    }
    s->steps++;
}

static field new_field(void)
{
    return (field){"no array", stderr, random_array(float, N), N, 1, NULL};
}

TEST(structs_that_hold_pointers)
{
    field *before = random_array(field, 1);
    simulation *s = random_array(simulation, 1);
    *before = s->now = new_field();
    s->now.values = random_array(float, N);
    s->before = before, s->rate = 0.5F;
    s->layers[0] = random_array(float, N), s->layers[1] = random_array(float, N);
    assert_task(by_value, (*before, s->now), .parallel = "i");
    assert_task(by_pointer, (s), .parallel = "i");
    s->now.size = N / 2, s->layers[1] = random_array(float, N / 2);
    assert_task(by_pointer, (s), .parallel = "i");
    assert_task(by_value, (*before, *before), .sequential = 1);
}

static struct {
    int length;
    float offset;
} settings;
static float grid[N][4], *source, grand_total;
static int calls;

TORNADO_TASK static void from_globals(void)
{
    EACH(i, settings.length)
    {
        grid[i][calls % 4] = source[i] * gain + settings.offset;
        grand_total += source[i];
    }
    calls++;
}

TEST(file_scope_variables_are_read_and_written)
{
    settings.length = N, source = random_array(float, N);
    watch(&grid[0][0], N * 4), watch(&grand_total, 1), watch(&calls, 1);
    assert_task(from_globals, (), .parallel = "i");
}

static void change_between_executions(tornado_plan *plan)
{
    calls = 0;
    for (int round = 0; round < 3; round++) {
        settings.length = N - round, settings.offset = gain = (float)round;
        source = filled_array(float, N, 10 + round), grand_total = 0;
        assert_executes(plan);
        ck_assert_float_eq(grid[5][round], (float)((10 + round) * round + round));
        ck_assert_float_eq(grand_total, (float)((N - round) * (10 + round)));
        ck_assert_int_eq(calls, round + 1);
    }
}

TEST(file_scope_variables_are_read_at_each_execution)
{
    tornado_graph *graph = tornado_graph_new("globals");
    tornado_task(graph, "task", from_globals);
    use_on_each_device(graph, change_between_executions);
}

TORNADO_TASK static void blocks(const float *in, float *out, float *copy, uint32_t *bits, int n, int width)
{
    memset(bits, 0, (n + 1) * sizeof *bits);
    memcpy(copy, in, sizeof(float) * n * width);
    EACH(i, n)
    {
        float row[8];
        memset(row, 0, sizeof row);
        memcpy(row + 1, &in[i * width], width * sizeof *in);
        memcpy(out + i * width, row, width * sizeof *in);
        memcpy(&bits[i], &row[2], sizeof *bits);
    }
}

TEST(memcpy_and_memset)
{
    float *in = random_array(float, N * 5), *out = random_array(float, N * 5),
          *copy = random_array(float, N * 5);
    uint32_t *bits = random_array(uint32_t, N + 2);
    assert_task(blocks, (in, out, copy, bits, N, 5), .parallel = "i");
}

TORNADO_TASK static void across_files(point *points, float *x, int n)
{
    EACH(i, n)
    points[i] = amplified(points[i]);
    add_ramp(x, n);
}

TEST(marked_helpers_in_another_file)
{
    point *points = (point *)random_array(float, 2 * N);
    float *x = random_array(float, N);
    gain = 3;
    assert_task(across_files, (points, x, N), .parallel = "i step");
}

TORNADO_TASK static int bit_sets(const uint64_t *a, const int *members, uint64_t *b, int (*expanded)[4])
{
    int common = 0;
    for (TORNADO_PARALLEL size_t i = 0; i < tornado_array_length(a); i++) {
        common += __builtin_popcountll(a[i] & b[i]);
        for (int k = 0; k < 4 && a[i] >> k & 1; k++)
            expanded[i][k] = __builtin_ctzll(a[i] >> 8 | 1ULL << 63) + k;
    }
    EACH(j, N)
    b[members[j] / 64] |= 1ULL << members[j] % 64;
    return common;
}

TEST(sets_of_bits)
{
    uint64_t *a = random_bits(uint64_t, N), *b = random_bits(uint64_t, N);
    int *members = random_between(int, N, 0, 999);
    void *expanded = random_array(int, 4 * N);
    assert_task(bit_sets, (a, members, b, expanded), .parallel = "i j");
}
