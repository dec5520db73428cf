/* Random chains of maps, reductions, stencils, rows and products, on arrays that may be scratch or overlap.
 * Each runs several times with new arguments, against direct calls. TORNADO_TEST_SEEDS sets their number, and
 * TORNADO_TEST_FIRST_SEED where they start. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/support/devices.h"

/* All have one signature, and work on matrices of `rows` by `columns`, or vectors. */
typedef void chain_task(unsigned *out, const unsigned *a, const unsigned *b, int rows, int columns);
#define CHAIN_TASK(name)                                                                                     \
    TORNADO_TASK static void name(unsigned *out, const unsigned *a, const unsigned *b, int rows, int columns)
#define EACH_INDEX(i, first, end) for (int(i) = first; (i) < (end); (i)++)
#define AT(i, j) ((i) * columns + (j))

CHAIN_TASK(flat_map)
{
    EACH_INDEX (i, 0, rows * columns)
        out[i] = a[i] * 3 + b[i];
}

CHAIN_TASK(map_by_rows)
{
    EACH_INDEX (i, 0, rows)
        EACH_INDEX (j, 0, columns)
            out[AT(i, j)] = a[AT(i, j)] ^ b[j];
}

CHAIN_TASK(short_map)
{
    EACH_INDEX (i, 0, rows)
        out[i] = a[i] * b[i] + columns;
}

CHAIN_TASK(reverse)
{
    EACH_INDEX (i, 0, rows * columns)
        out[i] = a[rows * columns - 1 - i] + b[0];
}

CHAIN_TASK(transpose)
{
    EACH_INDEX (i, 0, rows)
        EACH_INDEX (j, 0, columns)
            out[j * rows + i] = a[AT(i, j)] - b[AT(i, j)];
}

CHAIN_TASK(stencil)
{
    EACH_INDEX (i, 1, rows - 1)
        EACH_INDEX (j, 1, columns - 1)
            out[AT(i, j)] = a[AT(i - 1, j)] + a[AT(i, j + 1)] + b[AT(i, j)];
}

CHAIN_TASK(dot)
{
    unsigned sum = 0;
    EACH_INDEX (i, 0, rows * columns)
        sum += a[i] * b[i];
    *out = sum;
}

CHAIN_TASK(histogram)
{
    EACH_INDEX (i, 0, rows * columns)
        out[a[i] % 4] += b[i];
}

CHAIN_TASK(matrix_vector)
{
    EACH_INDEX (i, 0, rows) {
        unsigned sum = 0;
        EACH_INDEX (j, 0, columns)
            sum += a[AT(i, j)] * b[j];
        out[i] = sum;
    }
}

CHAIN_TASK(two_passes)
{
    EACH_INDEX (i, 0, rows) {
        unsigned sum = 0;
        EACH_INDEX (j, 0, columns)
            sum += a[AT(i, j)];
        EACH_INDEX (j, 0, columns)
            out[AT(i, j)] = b[AT(i, j)] * sum;
    }
}

CHAIN_TASK(product)
{
    EACH_INDEX (i, 0, rows) {
        EACH_INDEX (j, 0, columns) {
            unsigned sum = 0;
            EACH_INDEX (k, 0, 4)
                sum += a[AT(i, k)] * b[AT(k, j)];
            out[AT(i, j)] = sum;
        }
    }
}

static chain_task *const tasks[] = {flat_map,  flat_map,      flat_map,      map_by_rows, map_by_rows,
                                    short_map, reverse,       transpose,     stencil,     dot,
                                    histogram, matrix_vector, matrix_vector, two_passes,  product};

enum {
    ARRAYS = 7,
    NAMED = 3, /* the first ones; the others may be scratch */
    LONGEST_SIDE = 24,
    LENGTH = LONGEST_SIDE * LONGEST_SIDE + 2,
    MAX_CALLS = 6,
    POINTERS = 3,
    EXECUTIONS = 3
};

typedef struct call {
    chain_task *task;
    int places[POINTERS]; /* among the elements of all arrays */
    int rows, columns;
} call;

typedef struct trial {
    unsigned seed;
    unsigned *real[ARRAYS], expected[ARRAYS * LENGTH];
    call calls[MAX_CALLS];
    int call_count;
} trial;

SUITE_SETUP(finds_the_devices)
{
    test_devices();
}

static int pick(trial *t, int count)
{
    return rand_r(&t->seed) % count;
}

static int place_in(trial *t, int array)
{
    return array * LENGTH + (pick(t, 16) ? 0 : 1 + pick(t, 2));
}

static unsigned *real_at(const trial *t, int place)
{
    return t->real[place / LENGTH] + place % LENGTH;
}

static void choose_calls(trial *t)
{
    t->call_count = 2 + pick(t, MAX_CALLS - 1);
    for (int i = 0; i < t->call_count; i++) {
        call *c = &t->calls[i];
        c->task = tasks[pick(t, COUNT_OF(tasks))];
        c->places[0] = place_in(t, i == t->call_count - 1 || !pick(t, 5) ? pick(t, NAMED)
                                                                         : NAMED + pick(t, ARRAYS - NAMED));
        for (int k = 1; k < POINTERS; k++) {
            const call *earlier = i && pick(t, k + 2) < 2 ? &t->calls[pick(t, 3) ? i - 1 : pick(t, i)] : NULL;
            c->places[k] = place_in(t, earlier ? earlier->places[0] / LENGTH : pick(t, NAMED));
        }
    }
}

static void set_arguments(trial *t, tornado_plan *plan, bool moves_pointers)
{
    int rows = 4 + pick(t, LONGEST_SIDE - 3), columns = 4 + pick(t, LONGEST_SIDE - 3);
    for (int i = 0; i < t->call_count; i++) {
        call *c = &t->calls[i];
        const char name[] = {'g', '.', '0' + i, 0};
        c->rows = pick(t, 10) ? rows : 4 + pick(t, rows - 3);
        c->columns = columns;
        if (moves_pointers && !pick(t, 3))
            c->places[pick(t, POINTERS)] = place_in(t, pick(t, ARRAYS));
        for (int k = 0; k < POINTERS; k++)
            tornado_plan_set_arg(plan, name, k, real_at(t, c->places[k]));
        tornado_plan_set_arg(plan, name, POINTERS, c->rows);
        tornado_plan_set_arg(plan, name, POINTERS + 1, c->columns);
    }
}

static tornado_plan *build_plan(trial *t)
{
    tornado_graph *graph = tornado_graph_new("g");
    for (int i = 0; i < t->call_count; i++)
        tornado_task(graph, ((char[]){'0' + i, 0}), t->calls[i].task, t->real[0], t->real[0], t->real[0], 0,
                     0);
    for (int a = 0; a < NAMED; a++)
        tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, t->real[a]);
    tornado_plan *plan = plan_of(graph);
    tornado_plan_with_device(plan, test_devices()->items[pick(t, test_devices()->count)]);
    return plan;
}

/* Each array has its values or, if it was fused away, an error. */
static void check_arrays(trial *t, tornado_plan *plan, unsigned seed)
{
    for (int a = 0; a < ARRAYS; a++) {
        unsigned *expected = &t->expected[a * LENGTH];
        bool is_gone =
            a >= NAMED && ask(plan, t->real[a]) != TORNADO_OK && strstr(tornado_error(), "fused tasks");
        for (int i = 0; i < LENGTH && !is_gone; i++)
            if (t->real[a][i] != expected[i])
                ck_abort_msg("seed %u: element %d of array %d is %u, not %u", seed, i, a, t->real[a][i],
                             expected[i]);
    }
}

static void fill_arrays(trial *t, tornado_plan *plan)
{
    for (int place = 0; place < ARRAYS * LENGTH; place++)
        *real_at(t, place) = t->expected[place] = rand_r(&t->seed);
    for (int a = 0; a < ARRAYS; a++)
        assert_ok(tornado_plan_transfer_range_to_device(plan, t->real[a], 0, LENGTH));
}

static void try_seed(unsigned seed)
{
    trial t = {.seed = seed};
    for (int a = 0; a < ARRAYS; a++)
        t.real[a] = tornado_array_new(unsigned, LENGTH);
    choose_calls(&t);
    tornado_plan *plan = build_plan(&t);
    for (int execution = 0; execution < EXECUTIONS; execution++) {
        fill_arrays(&t, plan);
        set_arguments(&t, plan, execution == EXECUTIONS - 1);
        for (const call *c = t.calls; c < t.calls + t.call_count; c++)
            c->task(t.expected + c->places[0], t.expected + c->places[1], t.expected + c->places[2], c->rows,
                    c->columns);
        if (tornado_plan_execute(plan) != TORNADO_OK)
            ck_abort_msg("seed %u: %s", seed, tornado_error());
        check_arrays(&t, plan, seed);
    }
    tornado_plan_free(plan);
    for (int a = 0; a < ARRAYS; a++)
        tornado_array_free(t.real[a]);
}

static unsigned setting(const char *variable, unsigned otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : otherwise;
}

TEST(random_chains_agree_with_direct_calls)
{
    unsigned first = setting("TORNADO_TEST_FIRST_SEED", 1), count = setting("TORNADO_TEST_SEEDS", 5);
    for (unsigned seed = first; seed < first + count; seed++)
        try_seed(seed);
}
