/* Runs workloads from their plain C source through Tornado, beside their peers, and checks every result.
 *
 * This process never opens a driver. Each round runs in a child, which starts as a new program would, so that
 * its tasks have their sizes compiled in; and a crash costs one case. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/contender.h"

enum {
    FAILED = 1,
    MISUSED = 2,
    MISSED = 3,
};

/* A large case has up to 1 GB of data, and four contenders with a copy each. */
static const uint64_t bytes_for_a_job = 4ULL << 30;

/* Waits, and returns NULL or the signal that ended it. */
static const char *wait_for(pid_t child)
{
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        bench_die("can't run a child process: %s", strerror(errno));
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
        exit(WEXITSTATUS(status) == MISUSED ? MISUSED : FAILED);
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : NULL;
}

static void survey(bench_session *session)
{
    pid_t child = fork();
    if (child == 0) {
        machine_survey(&session->machine, &session->options);
        _exit(0);
    }
    const char *crash = wait_for(child);
    if (crash)
        bench_die("looking for devices ended in: %s", crash);
}

static int core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static void warn_if_busy(void)
{
    double load;
    if (getloadavg(&load, 1) == 1 && load > 1 + core_count() / 2.0)
        printf(
            "The machine has been busy (a load of %.1f). That slows OpenMP most, which flatters Tornado.\n",
            load);
}

static int job_count(const bench_session *session)
{
    if (session->options.in_sequence)
        return 1;
    if (session->options.jobs)
        return session->options.jobs;
    uint64_t fitting = session->machine.least_memory_bytes / bytes_for_a_job;
    return (int)fmax(1, fmin(core_count(), (double)fitting));
}

static void run_in_children(const bench_session *session, bench_case *cases, const bench_case *end)
{
    int jobs = job_count(session);
    while (cases < end) {
        pid_t child = fork();
        if (child == 0) {
            run_round(session, cases, (int)(end - cases), jobs);
            _exit(0);
        }
        const char *crash = wait_for(child);
        while (cases < end && cases->done)
            cases++;
        if (!crash || cases == end)
            return;
        /* One at a time, the case to blame shows itself. */
        result_fail(&cases->results[0], cases, jobs == 1 ? "its process" : "or a case beside it", crash);
        cases += jobs == 1;
        jobs = 1;
    }
}

/* Drops the cases of a side with no device, and keeps each round's together. */
static void arrange_cases(bench_session *session)
{
    bench_case *cases = session->cases;
    int count = 0;
    for (int i = 0; i < session->case_count; i++) {
        bench_case next = cases[i];
        if (!session->column_count[next.side])
            continue;
        if (session->options.in_sequence)
            next.round = 0;
        int place = count++;
        for (; place > 0 && (cases[place - 1].side != next.side ? cases[place - 1].side > next.side
                                                                : cases[place - 1].round > next.round);
             place--)
            cases[place] = cases[place - 1];
        cases[place] = next;
    }
    if (!count)
        bench_die("those workloads have no such size on these devices");
    session->case_count = count;
}

static bool starts_table(const bench_session *session, const bench_case *row)
{
    return row == session->cases || row[-1].side != row->side;
}

static void run_all(bench_session *session)
{
    const bench_case *end = session->cases + session->case_count;
    for (bench_case *first = session->cases, *next; first < end; first = next) {
        for (next = first; next < end && next->side == first->side && next->round == first->round;)
            next++;
        if (starts_table(session, first))
            table_print_head(stdout, session, first->side);
        run_in_children(session, first, next);
    }
}

static void print_markdown(FILE *file, const bench_session *session)
{
    for (const bench_case *row = session->cases; row < session->cases + session->case_count; row++) {
        if (starts_table(session, row))
            table_print_head(file, session, row->side);
        table_print_row(file, session, row);
    }
    summary_print(file, session);
}

/* With nothing to print, only finds out that it could, and keeps what the file holds. */
static void write_file(const char *path, void (*print)(FILE *, const bench_session *),
                       const bench_session *session)
{
    if (!path)
        return;
    FILE *file = fopen(path, print ? "w" : "a");
    if (file && print)
        print(file, session);
    if (!file || ferror(file) || fclose(file) != 0)
        bench_die("can't write %s: %s", path, strerror(errno));
}

static bool any_failed(const bench_session *session)
{
    for (int i = 0; i < session->case_count; i++)
        for (int column = 0; column < MAX_COLUMNS; column++)
            if (session->cases[i].results[column].failed)
                return true;
    return false;
}

int main(int argc, char **argv)
{
    bench_session *session =
        mmap(NULL, sizeof *session, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (session == MAP_FAILED)
        bench_die("out of memory");
    setvbuf(stdout, NULL, _IOLBF, 0);
    options_read(session, argc, argv);
    const bench_options *options = &session->options;
    write_file(options->markdown, NULL, session);
    write_file(options->chart, NULL, session);
    survey(session);
    if (options->shown) {
        for (int i = 0; i < session->case_count; i++)
            library_show(session, options->shown, &session->cases[i]);
        return 0;
    }

    columns_choose(session);
    arrange_cases(session);
    if (session->column_count[CPU] && options->seconds[CPU] > 0)
        warn_if_busy();
    libraries_build(session, core_count());
    run_all(session);
    bool met = summary_print(stdout, session);
    write_file(options->markdown, print_markdown, session);
    write_file(options->chart, chart_print, session);
    return any_failed(session) ? FAILED : met ? 0 : MISSED;
}
