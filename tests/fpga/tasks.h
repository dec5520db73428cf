/* The build makes bitstreams of these with --emit=hls; see meson.build. */
#ifndef TORNADO_TESTS_FPGA_TASKS_H
#define TORNADO_TESTS_FPGA_TASKS_H

#include <stdbool.h>
#include <tornado.h>

TORNADO_TASK void sum_of(int *c, const int *a, const int *b, int n);
TORNADO_TASK void times(int *x, int factor, int n);
TORNADO_TASK void negate(int *x, int n);
TORNADO_TASK void halves(int *low, int *high, int n);
TORNADO_TASK void look_up(int *out, const int *table, const int *index, int n);
TORNADO_TASK void quotients(int *x, const int *by, int n);
TORNADO_TASK void mix(double *out, signed char a, unsigned short b, long c, float d, double e, bool f);
TORNADO_TASK void convert(float *wide, _Float16 *narrow, const _Float16 *from_narrow, const float *from_wide,
                          int n);
TORNADO_TASK void tally(int *bins, const unsigned *keys, int n);

#endif
