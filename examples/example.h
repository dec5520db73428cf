/* What the examples share: a size from the command line, ways to fail, and a clock. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tornado.h>

/* `text` is an argument of the program, or NULL for the usual size. */
static inline int size_from(const char *text, int usual, int most)
{
    if (!text)
        return usual;
    char *end;
    long size = strtol(text, &end, 10);
    if (*end || size < 1 || size > most) {
        fprintf(stderr, "The size must be a whole number from 1 to %d, not \"%s\"\n", most, text);
        exit(2);
    }
    return (int)size;
}

static inline void require(bool condition, const char *otherwise)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", otherwise);
    exit(EXIT_FAILURE);
}

static inline void require_of_file(bool condition, const char *path, const char *otherwise)
{
    if (!condition)
        fprintf(stderr, "%s: ", path);
    require(condition, otherwise);
}

/* For calls of Tornado, which leave the cause of a failure in tornado_error(). */
static inline void must(bool succeeded)
{
    if (!succeeded)
        require(false, tornado_error());
}

/* Frees the graph, which its plan doesn't need. Any error so far comes from the first execution. */
static inline tornado_plan *plan_of(tornado_graph *graph)
{
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return plan;
}

static inline double milliseconds(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

/* Runs a statement, and prints how long it took. */
#define TIMED(label, ...)                                                                                    \
    do {                                                                                                     \
        double start_ms = milliseconds();                                                                    \
        __VA_ARGS__;                                                                                         \
        printf("%-24s %10.3f ms\n", label, milliseconds() - start_ms);                                       \
    } while (0)

/* For a plan that gives the same result each time. */
static inline void execute_twice(tornado_plan *plan)
{
    TIMED("compiling and executing", must(tornado_plan_execute(plan) == TORNADO_OK));
    TIMED("executing again", must(tornado_plan_execute(plan) == TORNADO_OK));
}

#endif
