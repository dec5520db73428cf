/* For the programs that set a whole graph against one baseline, by the host's clock. Each exits with
 * duel_status(), and a failure or a wrong result ends it at once. */
#ifndef TORNADO_BENCH_DUEL_H
#define TORNADO_BENCH_DUEL_H

#include "bench/bench.h"

/* Takes `[tiny] [NAME...]`. A tiny run only checks results. */
void duel_read_arguments(int argc, char **argv);
bool duel_is_tiny(void);
/* Whether the row was named, or none was. */
bool duel_wants(const char *name);
/* Whether the default device is of that back end. */
bool duel_is_on(const char *backend);

void duel_require(tornado_status status);
/* Seeded random numbers between -`bound` and `bound`. */
float *duel_floats(size_t count, float bound);
void duel_check(const char *what, const float *found, const float *expected, size_t count, float tolerance);
/* Frees the graph. */
tornado_plan *duel_plan(tornado_graph *graph);

/* One run, which waits for its work. */
typedef void duel_run(void *context);
/* Its context is a plan. */
duel_run duel_execute;
/* The median of runs after the first few. */
double duel_seconds(duel_run *run, void *context);

/* Each prints a row. Tornado must be `ratio` times as fast as the baseline, or take at most `margin` seconds
 * more. With 0, the row has no target. */
void duel_print_ratio(const char *work, double seconds, const char *baseline, double its_seconds,
                      double ratio);
void duel_print_margin(const char *work, double seconds, const char *baseline, double its_seconds,
                       double margin);
/* 3 after a missed target, and otherwise 0. */
int duel_status(void);

#endif
