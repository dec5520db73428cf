/* A host program with an OpenMP pool, which Meson starts with OMP_PROC_BIND set. */
#include <sched.h>

#include "tests/threads/helpers.h"

/* Only the compiler that builds this is sure to have an omp.h, and the linter is another. */
int omp_get_num_places(void);
int omp_get_num_procs(void);

TEST(a_bound_main_thread_leaves_us_all_the_cores)
{
    if (omp_get_num_places() < 2)
        SKIP("OpenMP has fewer than two places");
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    ck_assert_int_lt(CPU_COUNT(&before), omp_get_num_procs());
    tornado_device *cpu = tornado_device_find("cpu");
    ck_assert_uint_gt(tornado_device_get_info(cpu)->compute_units, 1);
    ck_assert_uint_le(tornado_device_get_info(cpu)->compute_units, omp_get_num_procs());
    ck_assert(new_plan_works(cpu, 1));
    sched_getaffinity(0, sizeof after, &after);
    ck_assert(CPU_EQUAL(&before, &after));
}

TEST(tasks_run_inside_a_parallel_region)
{
    enum {
        ROWS = 32,
        LENGTH = 1 << 15
    };
    int *rows[ROWS], failures = 0;
    for (int i = 0; i < ROWS; i++)
        rows[i] = ints(LENGTH, -1);
#pragma omp parallel for num_threads(4) reduction(+ : failures)
    for (int i = 0; i < ROWS; i++)
        failures += tornado_run(fill, rows[i], i, LENGTH) != TORNADO_OK;
    ck_assert_int_eq(failures, 0);
    for (int i = 0; i < ROWS; i++)
        assert_all(rows[i], LENGTH, i);
}
