/* Runs a task on an FPGA, from a bitstream that is built ahead of time:
 *
 *   tornado-cc --emit=hls fpga.c -o saxpy.c
 *   v++ --platform PLATFORM --compile --kernel saxpy saxpy.c -o saxpy.xo
 *   v++ --platform PLATFORM --link saxpy.xo -o saxpy.xclbin
 *   tornado-cc fpga.c -o fpga && ./fpga saxpy.xclbin
 *
 * Without the argument, the bitstream comes from the environment, or Tornado builds it: see docs/fpga.md. */
#include <stdio.h>
#include <tornado.h>

TORNADO_TASK static void saxpy(float *y, const float *x, float a, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] += a * x[i];
}

int main(int argc, char **argv)
{
    tornado_device *fpga = tornado_device_find("fpga");
    if (!fpga) {
        fprintf(stderr, "%s\n", tornado_error());
        return 1;
    }
    int n = 1000;
    float *x = tornado_array_new(float, n), *y = tornado_array_new(float, n);
    tornado_array_fill(x, 2.0F);
    tornado_array_fill(y, 1.0F);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", saxpy, y, x, 3.0F, n);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_plan_with_device(plan, fpga);
    if (argc > 1)
        tornado_plan_with_prebuilt(plan, "s0.t0", fpga, argv[1], NULL);

    tornado_status status = tornado_plan_execute(plan);
    if (status == TORNADO_OK)
        printf("y[%d] = %g\n", n - 1, y[n - 1]);
    else
        fprintf(stderr, "%s\n", tornado_error());

    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(x);
    tornado_array_free(y);
    return status != TORNADO_OK;
}
