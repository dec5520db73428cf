#include "tests/differential/aggregates.h"

float gain = 2;

static float with_gain(float x)
{
    return gain * x;
}

TORNADO_TASK point amplified(point p)
{
    return (point){with_gain(p.x), with_gain(p.y)};
}

TORNADO_TASK void add_ramp(float *x, int n)
{
    EACH(step, n)
    x[step] += (float)step;
}
