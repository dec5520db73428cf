/* Runs workloads from their plain C source through Tornado, beside their peers, and checks every result. */
#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"

static const char usage[] =
    "Usage: tornado-bench [OPTION]... [WORKLOAD [SIZE]...]...\n"
    "Times Tornado beside its peers, and checks every result. A size is as 1000 or 300x500x100.\n"
    "A workload with no size runs those of its targets, on their devices. The default is every workload.\n"
    "\n"
    "  --device NAME   run on this device; may be repeated (default: all, or the targets' devices)\n"
    "  --without NAME  leave out cuda, cublas, openblas, openmp, tornado_run or peers; may be repeated\n"
    "  --sequence      run all sizes in one process, where later ones get general code\n"
    "                  (default: a process for each, so that each has its sizes compiled in)\n"
    "  --seconds S     time to spend on each measurement (default: 0.5)\n"
    "  --help          print this text\n"
    "\n"
    "The exit status is 1 for a failure or a wrong result, 2 for a wrong command line, 3 for a missed "
    "target.\n";

typedef enum outcome {
    PASSED = 0,
    FAILED = 1,
    MISSED = 3,
} outcome;

typedef struct bench_case {
    const bench_workload *workload;
    int size[MAX_DIMENSIONS];
    bool from_targets;
} bench_case;

typedef struct device_list {
    tornado_device *items[24];
    int count;
} device_list;

/* A peer is left out by its own name, or by "peers". */
static struct {
    const char *name;
    bool left_out;
} optional[] = {{"cuda", false},   {"cublas", false},      {"openblas", false},
                {"openmp", false}, {"tornado_run", false}, {"peers", false}};

static const bench_workload *workloads[64];
static int workload_count;
static bench_case cases[1024];
static int case_count;
static const char *device_names[16];
static int device_name_count;
static double seconds = 0.5;

void workload_register(const bench_workload *workload)
{
    if (workload_count == COUNT_OF(workloads))
        bench_die("too many workloads");
    workloads[workload_count++] = workload;
}

static bool *left_out(const char *name)
{
    for (int i = 0; i < COUNT_OF(optional); i++)
        if (strcasecmp(optional[i].name, name) == 0)
            return &optional[i].left_out;
    bench_die("--without: there is no contender \"%s\"; see --help", name);
}

static bool wants_peer(const char *name)
{
    return !*left_out(name) && !*left_out("peers");
}

/* Cases */

/* One number stands for all dimensions. */
static bench_case parse_case(const bench_workload *workload, const char *text)
{
    bench_case parsed = {.workload = workload};
    int wanted = (int)strlen(workload->dimensions), count = 0;
    char *rest = NULL;
    do {
        long value = strtol(count ? rest + 1 : text, &rest, 10);
        if (value < 1 || value > INT_MAX)
            bench_die("\"%s\" is no size: each number must be from 1 to %d", text, INT_MAX);
        parsed.size[count++] = (int)value;
    } while (count < wanted && tolower((unsigned char)*rest) == 'x');
    if (*rest || (count != 1 && count != wanted))
        bench_die("\"%s\" is no size for %s, whose dimensions are %s", text, workload->name,
                  workload->dimensions);
    for (; count < wanted; count++)
        parsed.size[count] = parsed.size[0];
    return parsed;
}

static bool applies(const bench_target *target, const bench_case *to)
{
    return memcmp(parse_case(to->workload, target->size).size, to->size, sizeof to->size) == 0;
}

static void add_case(bench_case new_case)
{
    if (case_count == COUNT_OF(cases))
        bench_die("too many sizes");
    cases[case_count++] = new_case;
}

static void add_target_cases(const bench_workload *workload)
{
    int first = case_count;
    for (const bench_target *target = workload->targets; target->size; target++) {
        int i = first;
        while (i < case_count && !applies(target, &cases[i]))
            i++;
        if (i == case_count) {
            add_case(parse_case(workload, target->size));
            cases[i].from_targets = true;
        }
    }
}

static const bench_workload *find_workload(const char *name)
{
    for (int i = 0; i < workload_count; i++)
        if (strcasecmp(workloads[i]->name, name) == 0)
            return workloads[i];
    bench_die("there is no workload \"%s\"; see --help", name);
}

static void read_cases(char **words)
{
    for (int i = 0; !*words && i < workload_count; i++)
        add_target_cases(workloads[i]);
    while (*words) {
        const bench_workload *workload = find_workload(*words++);
        int first = case_count;
        while (*words && isdigit((unsigned char)**words))
            add_case(parse_case(workload, *words++));
        if (case_count == first)
            add_target_cases(workload);
    }
}

/* Devices */

static void add_device(device_list *list, tornado_device *device)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == device)
            return;
    if (list->count < COUNT_OF(list->items))
        list->items[list->count++] = device;
}

static bool is_gpu(const tornado_device *device)
{
    return tornado_device_get_info(device)->kind == TORNADO_DEVICE_GPU;
}

static void add_target_devices(device_list *list, const bench_case *run)
{
    for (const bench_target *target = run->workload->targets; target->size; target++) {
        if (!applies(target, run))
            continue;
        tornado_device *device = tornado_device_find(target->device);
        if (device && (is_gpu(device) || strcmp(target->device, "cpu") == 0))
            add_device(list, device);
        else
            trial_skip(target->device, device ? "it has no GPU" : tornado_error());
    }
}

static device_list choose_devices(const bench_case *run)
{
    device_list list = {0};
    for (int i = 0; i < device_name_count; i++) {
        tornado_device *device = tornado_device_find(device_names[i]);
        if (!device)
            bench_die("%s", tornado_error());
        add_device(&list, device);
    }
    if (list.count)
        return list;
    if (run->from_targets)
        add_target_devices(&list, run);
    else
        for (size_t backend = 0; backend < tornado_backend_count(); backend++)
            for (size_t i = 0; i < tornado_device_count(backend); i++)
                add_device(&list, tornado_device_get(backend, i));
    return list;
}

/* Running */

static void measure_all(bench_trial *trial, const device_list *devices)
{
    /* tornado_run takes no device, and a process keeps its first default. */
    setenv("TORNADO_DEVICE", tornado_device_get_info(devices->items[0])->id, 0);
    const bench_workload *workload = trial->problem.workload;
    bool any_gpu = false;
    int threads = 0;
    for (int i = 0; i < devices->count; i++) {
        tornado_device *device = devices->items[i];
        measure_plan(trial, device);
        if (device == tornado_device_default() && !*left_out("tornado_run") && !workload->is_work_item)
            measure_tornado_run(trial, device);
        any_gpu |= is_gpu(device);
        if (!is_gpu(device) && !threads)
            threads = (int)tornado_device_get_info(device)->compute_units;
    }
    if (workload->has_guards && !*left_out("peers"))
        measure_unguarded(trial, devices->items[0]);
    if (any_gpu && wants_peer("cuda") && workload->loops)
        measure_direct_cuda(trial);
    if (any_gpu && wants_peer("cublas"))
        measure_cublas(trial);
    if (!any_gpu && wants_peer("cuda"))
        trial_skip("cuda and cublas", "no GPU takes part");
    if (threads && wants_peer("openblas"))
        measure_openblas(trial, threads);
    if (threads && wants_peer("openmp") && workload->loops && !workload->is_work_item)
        measure_openmp(trial, threads);
}

static outcome run_case(const bench_case *run)
{
    printf("%s", run->workload->name);
    for (int i = 0; run->workload->dimensions[i]; i++)
        printf("%c%d", i ? 'x' : ' ', run->size[i]);
    putchar('\n');

    static bench_trial trial;
    trial = (bench_trial){0};
    device_list devices = choose_devices(run);
    if (devices.count) {
        trial_begin(&trial, run->workload, run->size, seconds);
        measure_all(&trial, &devices);
        report_rows(&trial);
        trial_end(&trial);
    } else if (!run->from_targets) {
        trial_fail(&trial, run->workload->name, "there is no device");
    }
    bool met = true;
    for (const bench_target *target = run->workload->targets; target->size; target++)
        if (applies(target, run))
            met &= report_target(&trial, target);
    putchar('\n');
    return trial.failed ? FAILED : met ? PASSED : MISSED;
}

/* The parent never opens a driver, so each child starts as a new program would. */
static outcome run_in_child(const bench_case *run)
{
    pid_t child = fork();
    if (child == 0)
        exit(run_case(run));
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        bench_die("can't run a child process");
    if (WIFSIGNALED(status)) {
        printf("  FAILED: %s\n\n", strsignal(WTERMSIG(status)));
        return FAILED;
    }
    if (WEXITSTATUS(status) == 2)
        exit(2);
    return WEXITSTATUS(status);
}

static void print_help(void)
{
    printf("%s\nWorkloads, with their dimensions:\n", usage);
    for (int i = 0; i < workload_count; i++)
        printf("  %-16s%s\n", workloads[i]->name, workloads[i]->dimensions);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"without", required_argument, NULL, 'w'},
        {"sequence", no_argument, NULL, 'q'},     {"seconds", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    bool in_sequence = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *rest;
        switch (option) {
        case 'd':
            if (device_name_count == COUNT_OF(device_names))
                bench_die("too many devices");
            device_names[device_name_count++] = optarg;
            break;
        case 'w':
            *left_out(optarg) = true;
            break;
        case 'q':
            in_sequence = true;
            break;
        case 's':
            seconds = strtod(optarg, &rest);
            if (rest == optarg || *rest || !(seconds >= 0))
                bench_die("--seconds: \"%s\" is no number of seconds", optarg);
            break;
        case 'h':
            print_help();
            return 0;
        default:
            bench_die("see --help");
        }
    }
    read_cases(argv + optind);

    setvbuf(stdout, NULL, _IOLBF, 0);
    outcome worst = PASSED;
    for (int i = 0; i < case_count; i++) {
        outcome result = in_sequence ? run_case(&cases[i]) : run_in_child(&cases[i]);
        if (result != PASSED && worst != FAILED)
            worst = result;
    }
    return worst;
}
