/* Times a plan's first execution in a new process: with an empty cache directory, and with the one that it
 * left. The device is open beforehand. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <tornado.h>
#include <unistd.h>

enum {
    ELEMENTS = 1 << 16,
    KEPT_MS = 10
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

typedef struct row {
    const char *name;
    void (*task)(const float *a, const float *b, float *c, int n);
    int n, length;
    float result; /* of each element, from ones */
    double cold_target_ms;
} row;

typedef struct timing {
    double first_ms, again_ms, own_ms, driver_ms;
} timing;

static void check(bool is_right, const char *problem)
{
    if (is_right)
        return;
    fprintf(stderr, "%s\n", problem ?: tornado_error());
    exit(EXIT_FAILURE);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static float *ones(int length)
{
    float *array = tornado_array_new(float, length);
    check(array, NULL);
    for (int i = 0; i < length; i++)
        array[i] = 1;
    return array;
}

static tornado_plan *execute(tornado_graph *graph)
{
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    check(tornado_plan_execute(plan) == TORNADO_OK, NULL);
    return plan;
}

static void open_device(void)
{
    float *array = ones(1);
    tornado_graph *graph = tornado_graph_new("opening");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, array);
    tornado_plan_free(execute(graph));
    tornado_array_free(array);
}

static timing time_here(const row *r)
{
    float *a = ones(r->length), *b = ones(r->length), *c = ones(r->length);
    open_device();
    double start = now_ms();
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "t", r->task, a, b, c, r->n);
    tornado_plan *plan = execute(graph);
    const tornado_result *result = tornado_plan_result(plan);
    timing t = {.first_ms = now_ms() - start,
                .own_ms = (double)tornado_result_metric(result, TORNADO_OWN_COMPILE_NS) / 1e6,
                .driver_ms = (double)tornado_result_metric(result, TORNADO_DRIVER_COMPILE_NS) / 1e6};
    for (int i = 0; i < r->length; i++)
        check(c[i] == r->result, "an element is wrong");
    start = now_ms();
    check(tornado_plan_execute(plan) == TORNADO_OK, NULL);
    t.again_ms = now_ms() - start;
    tornado_plan_free(plan);
    return t;
}

static timing time_in_child(const row *r)
{
    timing *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    check(shared != MAP_FAILED, "out of memory");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        *shared = time_here(r);
        _exit(EXIT_SUCCESS);
    }
    int status;
    check(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a measurement failed");
    timing t = *shared;
    munmap(shared, sizeof *shared);
    return t;
}

/* A later execution copies and computes just as much, so the rest is start-up. */
static void print_row(const row *r, const char *cache, timing t, double target_ms)
{
    double start_up_ms = t.first_ms - t.again_ms;
    printf("| %-8s | %-6s | %7.1f | %7.1f | %8.1f | %8.1f | %8.1f | %4.0f, %-6s |\n", r->name, cache,
           t.first_ms, t.again_ms, start_up_ms, t.own_ms, t.driver_ms, target_ms,
           start_up_ms <= target_ms ? "met" : "MISSED");
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long side = argc > 1 ? strtol(argv[1], &end, 10) : 4096;
    if (argc > 2 || (end && *end) || side < 1 || side > 16384) {
        fprintf(stderr, "usage: %s [SIDE]\nThe product's side is from 1 to 16384, and 4096 by default.\n", argv[0]);
        return 2;
    }
    char folder[] = P_tmpdir "/tornado-startup-XXXXXX";
    check(mkdtemp(folder), "can't make a temporary folder");
    setenv("TORNADO_CACHE_DIR", folder, true);
    /* The drivers have caches too. */
    setenv("CUDA_CACHE_PATH", folder, true);
    setenv("POCL_CACHE_DIR", folder, true);

    const row rows[] = {
        {"map", saxpy, ELEMENTS, ELEMENTS, 3, 100},
        {"product", multiply, (int)side, (int)(side * side), (float)side, 400},
    };
    puts("Milliseconds, with copies in and out.\n\n"
         "| Task     | Cache  |   First |  Second | Start-up | Our part | Driver's | Target       |\n"
         "|----------|--------|--------:|--------:|---------:|---------:|---------:|--------------|");
    for (const row *r = rows; r < rows + sizeof rows / sizeof *rows; r++) {
        print_row(r, "empty", time_in_child(r), r->cold_target_ms);
        print_row(r, "filled", time_in_child(r), KEPT_MS);
    }
    return nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS) != 0;
}
