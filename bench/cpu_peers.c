/* OpenBLAS, and the workload's own loops under OpenMP. Those are compiled here and now, so that
 * -march=native means the machine that is being measured. */
#include <cblas.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "plugins/common/process.h"
#include "plugins/common/words.h"

static double run_openblas(void *context)
{
    const bench_problem *problem = context;
    problem->workload->openblas(problem);
    return 0;
}

void measure_openblas(bench_trial *trial, int threads)
{
    if (!trial->problem.workload->openblas)
        return;
    openblas_set_num_threads(threads);
    bench_row *row = trial_add_row(trial, "openblas", false);
    snprintf(row->note, sizeof row->note, "%d threads, %s kernels", openblas_get_num_threads(),
             openblas_get_corename());
    trial_measure(trial, row, &(bench_contender){&trial->problem, run_openblas, NULL});
}

static char *openmp_source(const bench_trial *trial, int threads)
{
    char before[256], after[256];
    snprintf(before, sizeof before,
             "#include <math.h>\n"
             "#define PARALLEL(i, j) _Pragma(\"omp parallel for num_threads(%d) collapse(%d)\") \\\n"
             "    for (int i = 0; i < OUTER; i++) for (int j = 0; j < INNER; j++)\n"
             "static",
             threads, trial->problem.parallel[0] == 1 ? 2 : 1);
    int length = snprintf(after, sizeof after, "void run(void **arrays) { loops(arrays[0]");
    for (int i = 1; i < trial->problem.array_count; i++)
        length += snprintf(after + length, sizeof after - length, ", arrays[%d]", i);
    snprintf(after + length, sizeof after - length, "); }");
    return trial_source(trial, before, after);
}

/* The library stays loaded, as OpenMP's threads outlive the measurement. */
static void *compile_openmp(const char *text, tornado_pl_error *error)
{
    pl_path directory;
    if (pl_directory_create(&directory, error) != TORNADO_PL_OK)
        return NULL;
    pl_path source = pl_path_in(&directory, "loops.c"), object = pl_path_in(&directory, "loops.so");
    pl_words command = {0};
    pl_words_split(&command, "cc -O3 -march=native -fopenmp -fPIC -shared");
    pl_words_add(&command, source.text);
    pl_words_split(&command, "-lm -o");
    pl_words_add(&command, object.text);
    void *library = NULL;
    if (pl_words_check(&command, error) == TORNADO_PL_OK &&
        pl_file_write(&source, text, strlen(text), error) == TORNADO_PL_OK &&
        pl_run_compiler(command.items, &directory, &object, error) == TORNADO_PL_OK) {
        library = dlopen(object.text, RTLD_NOW);
        if (!library)
            pl_describe(error, "%s", dlerror());
    }
    pl_words_free(&command);
    pl_directory_remove(&directory);
    return library ? dlsym(library, "run") : NULL;
}

typedef struct openmp_contender {
    void (*run)(void **arrays);
    void *arrays[MAX_ARRAYS];
} openmp_contender;

static double run_openmp(void *context)
{
    openmp_contender *self = context;
    self->run(self->arrays);
    return 0;
}

void measure_openmp(bench_trial *trial, int threads)
{
    char message[4096] = "", *text = openmp_source(trial, threads);
    openmp_contender self = {.run = compile_openmp(text, &(tornado_pl_error){message, sizeof message})};
    free(text);
    if (!self.run) {
        trial_skip("openmp", message);
        return;
    }
    for (int i = 0; i < trial->problem.array_count; i++)
        self.arrays[i] = trial->problem.arrays[i].host;
    bench_row *row = trial_add_row(trial, "openmp", false);
    snprintf(row->note, sizeof row->note, "%d threads, -O3 -march=native", threads);
    trial_measure(trial, row, &(bench_contender){&self, run_openmp, NULL});
}
