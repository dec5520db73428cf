/* What aggregates.c takes from a header, and from another file. */
#ifndef TORNADO_TESTS_AGGREGATES_H
#define TORNADO_TESTS_AGGREGATES_H

#include <tornado.h>

#define SQUARE(x) ((x) * (x))
#define EACH(i, n) for (TORNADO_PARALLEL int i = 0; i < (n); i++) /* NOLINT(bugprone-macro-parentheses) */

typedef struct point {
    float x, y;
} point;

static inline point point_between(point a, point b)
{
    return (point){.y = (a.y + b.y) / 2, .x = (a.x + b.x) / 2};
}

extern float gain;

TORNADO_TASK point amplified(point p);
TORNADO_TASK void add_ramp(float *x, int n);

#endif
