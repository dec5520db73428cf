/* Tornado runs plain C loops on GPUs and CPU cores. Mark a function, and build with tornado-cc:
 *
 *     TORNADO_TASK void scale(float *x, float factor, int n)
 *     {
 *         for (TORNADO_PARALLEL int i = 0; i < n; i++)
 *             x[i] *= factor;
 *     }
 *     ...
 *     float *x = tornado_array_new(float, n);
 *     if (tornado_run(scale, x, 2, n) != TORNADO_OK)
 *         fprintf(stderr, "%s\n", tornado_error());
 *
 * Any number of threads may each use their own graphs and plans, and share snapshots and arrays that they
 * only read. */
#ifndef TORNADO_H
#define TORNADO_H

#include <tornado/array.h>
#include <tornado/device.h>
#include <tornado/foreign.h>
#include <tornado/graph.h>
#include <tornado/module.h>
#include <tornado/plan.h>
#include <tornado/profiler.h>
#include <tornado/result.h>
#include <tornado/status.h>
#include <tornado/task.h>

#endif
