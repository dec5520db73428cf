/* Runs a task on an FPGA, from a bitstream that is built ahead of time:
 *
 *   tornado-cc --emit=hls fpga.c -o saxpy.c
 *   v++ --platform PLATFORM --compile --kernel saxpy saxpy.c -o saxpy.xo
 *   v++ --platform PLATFORM --link saxpy.xo -o saxpy.xclbin
 *   tornado-cc fpga.c -o fpga && ./fpga saxpy.xclbin [COUNT]
 *
 * Without arguments, the bitstream comes from the environment, or Tornado builds it: see docs/fpga.md. */
#include "example.h"

TORNADO_TASK static void saxpy(float *y, const float *x, float a, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] += a * x[i];
}

int main(int argc, char **argv)
{
    int n = size_from(argc > 2 ? argv[2] : NULL, 1000, 1 << 30);
    tornado_device *fpga = tornado_device_find("fpga");
    float *x = tornado_array_new(float, n), *y = tornado_array_new(float, n);
    must(fpga && x && y);
    tornado_array_fill(x, 2.0F);
    tornado_array_fill(y, 1.0F);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", saxpy, y, x, 3.0F, n);
    tornado_plan *plan = plan_of(graph);
    tornado_plan_with_device(plan, fpga);
    if (argc > 1)
        tornado_plan_with_prebuilt(plan, "s0.t0", fpga, argv[1], NULL);
    must(tornado_plan_execute(plan) == TORNADO_OK);

    for (int i = 0; i < n; i++)
        require(y[i] == 7, "An element is wrong");
    printf("y[%d] = %g\n", n - 1, y[n - 1]);

    tornado_plan_free(plan);
    tornado_array_free(x);
    tornado_array_free(y);
}
