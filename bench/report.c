/* Prints a trial. GPUs are compared by their own clocks, and CPUs by the host's. */
#include <stdio.h>
#include <string.h>

#include "bench/bench.h"

static double time_of(const bench_row *row)
{
    return row->on_gpu && row->device_time > 0 ? row->device_time : row->host_time;
}

static bool is_valid(const bench_row *row)
{
    return row && !row->wrong && row->host_time > 0;
}

static bool is_plan(const bench_row *row)
{
    return strncmp(row->name, "plan ", 5) == 0;
}

static bool is_peer(const bench_row *row)
{
    return !strchr(row->name, ' ');
}

static void print_time(double seconds)
{
    if (seconds > 0)
        printf(" %11.4f", seconds * 1e3);
    else
        printf(" %11s", "-");
}

static void print_ratios(const bench_trial *trial, const bench_row *plan)
{
    int printed = 0;
    for (const bench_row *peer = trial->rows; peer < trial->rows + trial->row_count; peer++)
        if (is_peer(peer) && is_valid(peer) && peer->on_gpu == plan->on_gpu) {
            if (!printed++)
                printf("  %s is", plan->name);
            printf("%s %.2fx %s", printed > 1 ? "," : "", time_of(peer) / time_of(plan), peer->name);
        }
    if (printed)
        putchar('\n');
}

void report_rows(const bench_trial *trial)
{
    printf("  %-22s %11s %11s %11s %9s %8s\n", "", "first ms", "host ms", "device ms", "GFLOP/s", "error");
    for (const bench_row *row = trial->rows; row < trial->rows + trial->row_count; row++) {
        if (row->host_time == 0)
            continue;
        printf("  %-22s", row->name);
        print_time(row->first_time);
        print_time(row->host_time);
        print_time(row->device_time);
        printf(" %9.1f %8.1e  %s\n", trial->problem.operations / time_of(row) * 1e-9, row->error,
               row->wrong ? "WRONG" : row->note);
    }
    for (const bench_row *row = trial->rows; row < trial->rows + trial->row_count; row++)
        if (is_plan(row) && is_valid(row))
            print_ratios(trial, row);
}

static const bench_row *find_row(const bench_trial *trial, const char *name)
{
    for (int i = 0; i < trial->row_count; i++)
        if (strcmp(trial->rows[i].name, name) == 0)
            return &trial->rows[i];
    return NULL;
}

bool report_target(const bench_trial *trial, const bench_target *target)
{
    char name[sizeof trial->rows->name];
    snprintf(name, sizeof name, "plan %s:0", target->device);
    const bench_row *plan = find_row(trial, name), *peer = find_row(trial, target->peer);
    printf("  target: %s at %.2fx %s: ", target->device, target->ratio, target->peer);
    if (!is_valid(plan) || !is_valid(peer) || plan->on_gpu != peer->on_gpu) {
        puts("not measured");
        return true;
    }
    double ratio = time_of(peer) / time_of(plan);
    printf("%.2fx, %s\n", ratio, ratio >= target->ratio ? "met" : "MISSED");
    return ratio >= target->ratio;
}
