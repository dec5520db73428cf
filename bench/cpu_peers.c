/* The workload's own loops under OpenMP, and OpenBLAS. They get as many threads as Tornado has. */
#include <cblas.h>

#include "bench/contender.h"

static void write_openmp(FILE *source, pl_words *command, const bench_machine *machine, const bench_case *of)
{
    pl_words_split(command, "gcc -O3 -march=native -fopenmp -fPIC");
    fputs("#include <math.h>\n#include <stdint.h>\ntypedef void *bench_pointer;\n", source);
    translate_to_openmp(source, of, machine->threads);
    library_write_entry(source, of->workload, "    call(0, array, size);\n    return 0;\n");
}

static void write_fast_math(FILE *source, pl_words *command, const bench_machine *machine,
                            const bench_case *of)
{
    write_openmp(source, command, machine, of);
    pl_words_add(command, "-ffast-math");
}

static double run_entry(contender *self)
{
    self->entry(self->problem->array, self->problem->size, 0);
    return 0;
}

const contender_kind openmp_kind = {
    .name = "openmp",
    .on[CPU] = true,
    .suits = has_loops,
    .write = write_openmp,
    .run = run_entry,
};

const contender_kind fast_math_kind = {
    .name = "fast-math",
    .on[CPU] = true,
    .suits = has_loops,
    .write = write_fast_math,
    .run = run_entry,
};

static bool has_openblas(const bench_workload *workload)
{
    return workload->openblas;
}

static double run_openblas(contender *self)
{
    if (openblas_get_num_threads() != self->session->machine.threads)
        openblas_set_num_threads(self->session->machine.threads);
    self->problem->workload->openblas(self->problem->array, self->problem->size);
    return 0;
}

const contender_kind openblas_kind = {
    .name = "openblas",
    .on[CPU] = true,
    .suits = has_openblas,
    .run = run_openblas,
};
