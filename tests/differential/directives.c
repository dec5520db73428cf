/* OpenMP and OpenACC directives are marks, and the sequential result wins over their clauses. */
#include "tests/differential/one_thread.h"
#include "tests/support/differential.h"

/* The direct calls are built without OpenMP, which makes them the sequential program. */
#pragma GCC diagnostic ignored "-Wunknown-pragmas"

enum {
    N = 400
};

TORNADO_TASK static long plain(const int *place, const int *in, int *out, int *table, int n)
{
    int i, j, k, twice;
    long sum = 5, most = -99;
#pragma omp parallel for private(twice) reduction(+ : sum) reduction(max : most)
    for (i = 0; i < n; i++) {
        twice = 2 * in[i];
        out[place[i]] = twice;
        sum += twice;
        most = twice > most ? twice : most;
    }
#pragma omp parallel for collapse(2)
    for (j = 0; j < n / 20; j++)
        for (k = 0; k < 20; k++)
            table[place[j * 20 + k]] += j - k;
#pragma acc parallel loop reduction(+ : sum)
    for (int a = 0; a < n; a++)
        sum += out[place[a]]++;
    _Pragma("acc parallel loop collapse(2)") for (int b = 0; b < 20; b++)
    {
        for (int c = 0; c < n / 20; c++)
            table[place[c * 20 + b]] *= in[c] + table[place[c * 20 + b]];
    }
    return sum * 100 + most;
}

TEST(a_plain_directive_vouches_for_indirect_stores)
{
    int *place = random_permutation(N), *in = random_array(int, N), *out = random_array(int, N),
        *table = random_array(int, N);
    assert_task(plain, (place, in, out, table, N), .parallel = "i j k a b c");
}

TORNADO_TASK static void wrong_clauses(const int *in, int *out, int *results, int n)
{
    int forgotten = 3, shared = 0, misnamed = 1, last = 0, offset = 7, running = 0, carried = 0;
#pragma omp parallel for
    for (int a = 0; a < n; a++) {
        shared = in[a] + 1;
        forgotten += shared * shared;
    }
#pragma omp parallel for reduction(* : misnamed) private(last, offset)
    for (int b = 0; b < n; b++) {
        last = in[b] + offset;
        misnamed += last;
    }
#pragma omp parallel for reduction(+ : running)
    for (int c = 0; c < n; c++)
        out[c] = running += in[c];
#pragma acc parallel loop private(carried)
    for (int d = 0; d < n; d++) {
        out[d] += carried;
        carried = carried / 2 + in[d];
    }
#pragma omp parallel for collapse(2)
    for (int e = 1; e < n / 20; e++)
        for (int f = 0; f < 20; f++)
            out[e * 20 + f] += out[(e - 1) * 20 + f];
    results[0] = forgotten, results[1] = shared, results[2] = misnamed, results[3] = last;
}

TEST(the_code_outweighs_its_clauses)
{
    int *in = random_array(int, N), *out = random_array(int, N), *results = random_array(int, 4);
    assert_task(wrong_clauses, (in, out, results, N), .parallel = "a b f", .in_order = "c d e",
                .sequential = 3);
}

TORNADO_TASK static void more_than_plain(const int *key, int *owner, int *counts, int *out, int n)
{
    int scratch[2];
#pragma omp parallel for
    for (int a = 0; a < n; a++) {
#pragma omp critical
        owner[key[a]] = a;
    }
#pragma omp parallel for
    for (int b = 0; b < n; b++) {
#pragma omp atomic
        counts[key[b]]++;
    }
#pragma omp parallel for simd
    for (int c = 0; c < n; c++)
        out[c] += key[c];
#pragma omp parallel for schedule(dynamic, 4)
    for (int d = 0; d < n; d++)
        owner[10 + key[d]] = d;
#pragma omp parallel for private(scratch)
    for (int e = 0; e < n; e++) {
        scratch[0] = e, scratch[1] = key[e];
        out[e] += scratch[e % 2];
    }
}

TEST(other_directives_and_clauses_need_a_proof)
{
    int *key = random_between(int, N, 0, 9), *owner = random_array(int, 20), *counts = random_array(int, 10),
        *out = random_array(int, N);
    assert_task(more_than_plain, (key, owner, counts, out, N), .parallel = "b c e", .in_order = "a d",
                .sequential = 2);
}

TORNADO_TASK static void by_thread(const int *in, int *out, long *partial, int n)
{
#pragma omp parallel
    {
        int own = omp_get_thread_num(), threads = omp_get_num_threads();
        for (int i = own * n / threads; i < (own + 1) * n / threads; i++)
            out[i] = in[i] + own;
    }
#pragma omp parallel for
    for (int j = 0; j < n; j++)
        partial[omp_get_thread_num()] += in[j];
}

TEST(calls_have_their_one_thread_meaning)
{
    int *in = random_array(int, N), *out = random_array(int, N);
    long *partial = random_array(long, 4);
    assert_task(by_thread, (in, out, partial, N), .parallel = "i j");
}
