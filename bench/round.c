/* Checks and times every contender in the same way. Filling arrays, compiling, copying and checking take far
 * longer than the runs that count, so several cases do all that at once; then they are timed one by one. */
#include <stdlib.h>
#include <time.h>

#include "bench/contender.h"

enum {
    MAX_SAMPLES = 2001,
};

typedef struct trial {
    const bench_session *session;
    bench_case *of;
    bench_problem problem;
    contender contenders[MAX_COLUMNS];
    int count;
} trial;

void result_fail(bench_result *result, const bench_case *of, const char *name, const char *reason)
{
    printf("FAILED %s, %s: %s\n", case_label(of).text, name, reason);
    result->failed = true;
}

void contender_fail(contender *self, const char *reason)
{
    result_fail(self->result, self->of, self->column->name, reason);
    self->is_out = true;
}

void contender_skip(contender *self, const char *reason)
{
    printf("Skipped %s, %s: %s\n", case_label(self->of).text, self->column->name, reason);
    self->is_out = true;
}

static double run_once(contender *self)
{
    double start = bench_clock(), by_device = self->column->kind->run(self);
    return self->by_device_clock ? by_device : bench_clock() - start;
}

static void check(contender *self)
{
    if (!self->is_out)
        run_once(self);
    if (!self->is_out && self->column->kind->fetch)
        self->column->kind->fetch(self);
    char *wrong = self->is_out ? NULL : problem_check(self->problem);
    if (wrong)
        contender_fail(self, wrong);
    free(wrong);
}

static void open_contender(trial *t, int column_index)
{
    const bench_column *column = &t->session->columns[t->of->side][column_index];
    int library = t->of->libraries[column_index];
    if (!column_takes_part(t->session, column, t->of) || (column->kind->write && !library))
        return;
    contender *self = &t->contenders[t->count++];
    *self = (contender){
        .session = t->session,
        .of = t->of,
        .column = column,
        .problem = &t->problem,
        .result = &t->of->results[column_index],
        .by_device_clock = t->of->side == GPU && !column->kind->copies &&
                           !t->of->workload->needs_host_clock && !t->session->options.host_clock,
    };
    problem_clear_outputs(&t->problem);
    if (library)
        library_load(self, library);
    if (!self->is_out && column->kind->open)
        column->kind->open(self);
    /* On the CPU, a run needs the cores that the other cases are using. */
    if (t->of->side == GPU)
        check(self);
}

static void begin_trial(void *trials, int index)
{
    trial *t = (trial *)trials + index;
    problem_begin(&t->problem, t->of);
    t->of->operations = t->problem.operations;
    t->of->data_bytes = 0;
    for (int i = 0; i < t->problem.array_count; i++)
        t->of->data_bytes += t->problem.layout[i].is_scratch ? 0 : (double)t->problem.layout[i].bytes;
    for (int i = 0; i < t->session->column_count[t->of->side]; i++)
        open_contender(t, i);
}

static void end_trial(void *trials, int index)
{
    trial *t = (trial *)trials + index;
    for (contender *c = t->contenders; c < t->contenders + t->count; c++)
        if (c->column->kind->close)
            c->column->kind->close(c);
    problem_end(&t->problem);
}

/* The last contender's threads spin for a while before they sleep. */
static void wait_for_quiet(void)
{
    const long nap_ms = 10;
    for (int naps = 0; naps < 30; naps++) {
        clock_t before = clock();
        nanosleep(&(struct timespec){.tv_nsec = nap_ms * 1000000}, NULL);
        if (clock() - before < CLOCKS_PER_SEC / 1000 * nap_ms / 4)
            return;
    }
}

/* Of three samples at least, unless they would take very long. */
static double median_time(contender *self, double seconds)
{
    double times[MAX_SAMPLES], start = bench_clock();
    int count = 0;
    do
        times[count++] = run_once(self);
    while (!self->is_out && count < MAX_SAMPLES && bench_clock() - start < seconds * (count < 3 ? 3 : 1));
    return bench_median(times, count);
}

static void choose_shape(contender *self, double seconds)
{
    int best = 0;
    double least = INFINITY;
    for (self->shape = 0; self->shape < self->column->kind->shape_count && !self->is_out; self->shape++) {
        double time = median_time(self, seconds / 10);
        if (time < least) {
            least = time;
            best = self->shape;
        }
    }
    self->shape = best;
}

static void measure(contender *self)
{
    double seconds = self->session->options.seconds[self->of->side];
    if (self->of->side == CPU && !self->is_out) {
        problem_clear_outputs(self->problem);
        check(self);
    }
    choose_shape(self, seconds);
    double median = self->is_out ? 0 : median_time(self, seconds);
    self->result->seconds = self->is_out ? 0 : median;
    if (self->of->side == CPU && seconds > 0)
        wait_for_quiet();
}

void run_round(const bench_session *session, bench_case *cases, int count, int jobs)
{
    /* tornado_run takes no device. */
    setenv("TORNADO_DEVICE", session->columns[cases->side][0].name, true);
    for (int first = 0; first < count; first += jobs) {
        int at_once = count - first < jobs ? count - first : jobs;
        trial *trials = bench_allocate(at_once, sizeof *trials);
        for (int i = 0; i < at_once; i++)
            trials[i] = (trial){.session = session, .of = &cases[first + i]};
        bench_in_parallel(jobs, at_once, begin_trial, trials);
        for (trial *t = trials; t < trials + at_once; t++) {
            for (int i = 0; i < t->count; i++)
                measure(&t->contenders[i]);
            table_print_row(stdout, session, t->of);
            t->of->done = true;
        }
        bench_in_parallel(jobs, at_once, end_trial, trials);
        free(trials);
    }
}
