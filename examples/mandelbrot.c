/* Draws the Mandelbrot set. Each pixel's loop ends when it will, and the loops over pixels run in parallel.
 *
 *   tornado-cc -O2 -ffp-contract=off mandelbrot.c -o mandelbrot -lpng && ./mandelbrot out.png [SIDE] */
#include <png.h>
#include <string.h>

#include "example.h"

enum {
    MOST_STEPS = 255
};

TORNADO_TASK static void draw(unsigned char *pixels, int side)
{
    for (TORNADO_PARALLEL int y = 0; y < side; y++)
        for (TORNADO_PARALLEL int x = 0; x < side; x++) {
            float c_re = 2.6F * x / side - 2.05F, c_im = 2.6F * y / side - 1.3F, re = 0, im = 0;
            int steps = 0;
            for (; steps < MOST_STEPS && re * re + im * im <= 4; steps++) {
                float next_re = re * re - im * im + c_re;
                im = 2 * re * im + c_im;
                re = next_re;
            }
            pixels[y * side + x] = steps == MOST_STEPS ? 0 : 255 * steps / (steps + 12);
        }
}

int main(int argc, char **argv)
{
    require(argc == 2 || argc == 3, "Usage: mandelbrot OUT.png [SIDE]");
    int side = size_from(argv[2], 2048, 40000), count = side * side;
    unsigned char *pixels = tornado_array_new(unsigned char, count);
    unsigned char *expected = tornado_array_new(unsigned char, count);
    must(pixels && expected);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", draw, pixels, side);
    tornado_plan *plan = plan_of(graph);
    /* At the set's edge, the rounding of one fused multiply-add would change a pixel. */
    tornado_plan_with_strict_math(plan);
    execute_twice(plan);

    TIMED("direct call", draw(expected, side));
    require(memcmp(pixels, expected, count) == 0, "The picture is wrong");

    png_image png = {.version = PNG_IMAGE_VERSION, .width = side, .height = side, .format = PNG_FORMAT_GRAY};
    require_of_file(png_image_write_to_file(&png, argv[1], false, pixels, 0, NULL), argv[1], png.message);

    tornado_plan_free(plan);
    tornado_array_free(pixels);
    tornado_array_free(expected);
}
