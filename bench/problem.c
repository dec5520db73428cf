/* A problem's arrays: making them, and checking what a contender left in them. */
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

/* An output is checked in full if that takes few operations. Otherwise, a sample is. */
enum {
    CHECKED_OPERATIONS = 4000000,
    LEAST_SAMPLES = 256,
    MOST_SAMPLES = 65536,
    SAMPLES_AT_EACH_END = 16,
};

static void *add_array(bench_problem *problem, bench_type type, size_t count, bool is_output)
{
    if (count > INT32_MAX)
        bench_die("that size is too large for %s, which indexes with int", problem->workload->name);
    if (problem->array_count == MAX_ARRAYS)
        bench_die("%s has too many arrays", problem->workload->name);
    void *array = type == DOUBLES ? (void *)tornado_array_new(double, count)
                                  : (void *)tornado_array_new(uint32_t, count);
    if (!array)
        bench_die("%s", tornado_error());
    problem->layout[problem->array_count] =
        (bench_layout){type, count, tornado_array_bytes(array), .is_output = is_output};
    return problem->array[problem->array_count++] = array;
}

void *add_input(bench_problem *problem, bench_type type, size_t count, double low, double high)
{
    void *array = add_array(problem, type, count, false);
    uint32_t seed = bench_random(problem->array_count);
    for (size_t i = 0; i < count; i++) {
        /* No more bits than a float has, or it could round up to `high`. */
        double value = low + (high - low) * (bench_random(seed + i) >> 8) / (1 << 24);
        if (type == FLOATS)
            ((float *)array)[i] = (float)value;
        else if (type == DOUBLES)
            ((double *)array)[i] = value;
        else
            ((int *)array)[i] = (int)value;
    }
    return array;
}

void *add_output(bench_problem *problem, bench_type type, size_t count)
{
    return add_array(problem, type, count, true);
}

void add_scratch(bench_problem *problem, bench_type type, size_t count)
{
    add_array(problem, type, count, false);
    problem->layout[problem->array_count - 1].is_scratch = true;
}

void problem_begin(bench_problem *problem, const bench_case *from)
{
    *problem = (bench_problem){.workload = from->workload};
    memcpy(problem->size, from->size, sizeof problem->size);
    from->workload->prepare(problem);
}

void problem_end(bench_problem *problem)
{
    for (int i = 0; i < problem->array_count; i++)
        tornado_array_free(problem->array[i]);
    free(problem->answers);
}

void problem_clear_outputs(const bench_problem *problem)
{
    for (int i = 0; i < problem->array_count; i++)
        if (problem->layout[i].is_output)
            memset(problem->array[i], 0xFF, problem->layout[i].bytes);
}

/* The check of one output. */
typedef struct check {
    const bench_problem *problem;
    int array;
    int first; /* the index of its first element, among all outputs */
    int wrong_count;
    char *first_wrong;
} check;

static double element(const check *c, int i)
{
    const void *array = c->problem->array[c->array];
    bench_type type = c->problem->layout[c->array].type;
    if (type == INTS)
        return ((const int *)array)[i] == -1 ? NAN : (double)((const int *)array)[i];
    return type == FLOATS ? ((const float *)array)[i] : ((const double *)array)[i];
}

static bool check_element(check *c, int i)
{
    const bench_problem *problem = c->problem;
    int index = c->first + i;
    double expected =
        problem->answers ? problem->answers[index] : problem->workload->expected(problem, index);
    double found = element(c, i),
           tolerance = problem->tolerance + problem->relative_tolerance * fabs(expected);
    if (isnan(expected) ? isnan(found) : fabs(found - expected) <= tolerance)
        return true;
    if (c->wrong_count++ == 0)
        c->first_wrong = bench_format("%s[%d] is %.9g, not %.9g",
                                      word_at(problem->workload->arrays, c->array).text, i, found, expected);
    return false;
}

static bool is_right(check *c)
{
    const bench_problem *problem = c->problem;
    int count = (int)problem->layout[c->array].count;
    for (int i = 0; i < count; i++)
        if (isnan(element(c, i)) && !check_element(c, i))
            return false;

    double affordable = (double)CHECKED_OPERATIONS * count / problem->operations;
    int samples = (int)fmin(count, fmax(LEAST_SAMPLES, fmin(affordable, MOST_SAMPLES)));
    for (int i = 0; i < samples; i++)
        check_element(c, samples == count || i < SAMPLES_AT_EACH_END ? i
                         : samples - i <= SAMPLES_AT_EACH_END        ? count - (samples - i)
                                                                     : (int)(bench_random(i) % count));
    return c->wrong_count <= problem->chaotic_share * samples;
}

char *problem_check(const bench_problem *problem)
{
    for (int array = 0, first = 0; array < problem->array_count; array++) {
        if (!problem->layout[array].is_output)
            continue;
        check c = {.problem = problem, .array = array, .first = first};
        if (!is_right(&c))
            return c.first_wrong;
        free(c.first_wrong);
        first += (int)problem->layout[array].count;
    }
    return NULL;
}
