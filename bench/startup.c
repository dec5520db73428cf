/* Times a plan's first execution in a new process: with an empty cache directory, and with the one that this
 * left. The device is open beforehand. */
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/duel.h"

enum {
    ELEMENTS = 1 << 16,
    FILLED_TARGET_MS = 10
};

TORNADO_TASK static void saxpy(const float *x, const float *y, float *z, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        z[i] = 2 * x[i] + y[i];
}

TORNADO_TASK static void multiply(const float *a, const float *b, float *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

typedef enum copies {
    EACH_TIME,
    FIRST_TIME, /* of the inputs; the output stays on the device */
    BEFOREHAND, /* likewise, but before the clock starts */
} copies;

typedef struct row {
    const char *name;
    void (*task)(const float *a, const float *b, float *c, int n);
    int n, length;
    float result; /* of each element, from ones */
    copies copies;
    double empty_target_ms;
} row;

typedef struct timing {
    double first_ms, second_ms, driver_ms;
} timing;

static float *ones(int length)
{
    float *array = tornado_array_new(float, length);
    if (!array)
        bench_die("%s", tornado_error());
    for (int i = 0; i < length; i++)
        array[i] = 1;
    return array;
}

static void open_device(void)
{
    float *array = ones(1);
    tornado_graph *graph = tornado_graph_new("opening");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, array);
    tornado_plan *plan = duel_plan(graph);
    duel_execute(plan);
    tornado_plan_free(plan);
    tornado_array_free(array);
}

static double execution_ms(tornado_plan *plan)
{
    double start = bench_clock();
    duel_execute(plan);
    return (bench_clock() - start) * 1e3;
}

static timing time_here(const row *r)
{
    float *a = ones(r->length), *b = ones(r->length), *c = ones(r->length);
    open_device();
    double start = bench_clock();
    tornado_graph *graph = tornado_graph_new("g");
    if (r->copies != EACH_TIME) {
        tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, a, b);
        tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, a, b, c);
    }
    tornado_task(graph, "t", r->task, a, b, c, r->n);
    tornado_graph *uploads = tornado_graph_new("uploads");
    tornado_transfer_to_device(uploads, TORNADO_FIRST_EXECUTION, a, b);
    tornado_snapshot *snapshots[] = {tornado_graph_snapshot(graph), tornado_graph_snapshot(uploads)};
    tornado_plan *plan = tornado_plan_new(snapshots[0], snapshots[1]);
    timing t = {.first_ms = (bench_clock() - start) * 1e3};
    if (r->copies == BEFOREHAND) {
        tornado_plan_with_graph(plan, 1);
        duel_execute(plan);
    }
    tornado_plan_with_graph(plan, 0);
    t.first_ms += execution_ms(plan);
    t.driver_ms = (double)tornado_result_metric(tornado_plan_result(plan), TORNADO_DRIVER_COMPILE_NS) / 1e6;
    t.second_ms = execution_ms(plan);
    if (r->copies != EACH_TIME)
        duel_require(tornado_result_transfer_to_host(tornado_plan_result(plan), c));
    for (int i = 0; i < r->length; i++)
        duel_check(r->name, &c[i], &r->result, 1, 0);
    tornado_plan_free(plan);
    for (int i = 0; i < 2; i++)
        tornado_snapshot_free(snapshots[i]);
    tornado_graph_free(graph);
    tornado_graph_free(uploads);
    return t;
}

static timing time_in_child(const row *r)
{
    timing *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        *shared = time_here(r);
        _exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        bench_die("%s: the measurement failed", r->name);
    timing t = *shared;
    munmap(shared, sizeof *shared);
    return t;
}

/* Returns whether it meets the target, which may be 0 for none. */
static bool time_and_print(const row *r, const char *cache, double target_ms)
{
    timing t = time_in_child(r);
    printf("%-24s %-7s %8.1f %9.1f %8.1f", r->name, cache, t.first_ms, t.driver_ms, t.second_ms);
    bool is_met = target_ms == 0 || t.first_ms <= target_ms;
    if (target_ms > 0)
        printf("  needs at most %g: %s", target_ms, is_met ? "met" : "MISSED");
    putchar('\n');
    return is_met;
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    bool is_tiny = argc == 2 && strcmp(argv[1], "tiny") == 0;
    if (argc > 1 && !is_tiny) {
        fprintf(stderr, "usage: %s [tiny]\n", argv[0]);
        return 2;
    }
    char folder[] = P_tmpdir "/tornado-startup-XXXXXX", cache[sizeof folder + 16];
    if (!mkdtemp(folder))
        bench_die("can't make a folder in " P_tmpdir);

    int side = is_tiny ? 64 : 4096;
    const row rows[] = {
        /* The first may have to read the compiler from the disk. */
        {"a map, to warm the files", saxpy, ELEMENTS, ELEMENTS, 3, EACH_TIME, 0},
        {"a map", saxpy, ELEMENTS, ELEMENTS, 3, EACH_TIME, 100},
        {"the product, resident", multiply, side, side * side, (float)side, BEFOREHAND, 400},
        {"the product, sent once", multiply, side, side * side, (float)side, FIRST_TIME, 400},
        {"the product, copied", multiply, side, side * side, (float)side, EACH_TIME, 400},
    };
    printf("%-24s %-7s %8s %9s %8s\n", "Milliseconds", "Cache", "First", "Compiler", "Second");
    bool is_met = true;
    for (int i = 0; i < COUNT_OF(rows); i++) {
        snprintf(cache, sizeof cache, "%s/%d", folder, i);
        setenv("TORNADO_CACHE_DIR", cache, true);
        /* The drivers have caches too. */
        setenv("CUDA_CACHE_PATH", cache, true);
        setenv("POCL_CACHE_DIR", cache, true);
        double target_ms = is_tiny ? 0 : rows[i].empty_target_ms;
        is_met &= time_and_print(&rows[i], "empty", target_ms);
        /* Sending the product's matrices takes longer than that target by itself. */
        bool has_target = !is_tiny && (rows[i].length == ELEMENTS || rows[i].copies == BEFOREHAND);
        if (i > 0)
            is_met &= time_and_print(&rows[i], "filled", has_target ? FILLED_TARGET_MS : 0);
    }
    nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS);
    return is_met ? 0 : 3;
}
