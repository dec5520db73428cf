/* An image pipeline: turns any PNG grey, blurs it, and draws its edges. Only the first and the last picture
 * cross to and from the device.
 *
 *   tornado-cc -O2 edges.c -o edges -lpng && ./edges in.png out.png [BLUR_RADIUS] */
#include <limits.h>
#include <png.h>
#include <stdint.h>
#include <string.h>

#include "example.h"

typedef struct colour {
    uint8_t red, green, blue, alpha;
} colour;

static int clamp(int value, int most)
{
    return value < 0 ? 0 : value > most ? most : value;
}

/* Beyond its borders, a picture repeats its outermost pixels. */
static int pixel(const uint8_t *picture, int width, int height, int x, int y)
{
    return picture[clamp(y, height - 1) * width + clamp(x, width - 1)];
}

/* What is transparent becomes black. */
TORNADO_TASK static void to_grey(uint8_t *out, const colour *in, int count)
{
    for (TORNADO_PARALLEL int i = 0; i < count; i++)
        out[i] = (54 * in[i].red + 183 * in[i].green + 19 * in[i].blue) * in[i].alpha / (256 * 255);
}

TORNADO_TASK static void blur(uint8_t *out, const uint8_t *in, int width, int height, int radius)
{
    for (TORNADO_PARALLEL int y = 0; y < height; y++)
        for (TORNADO_PARALLEL int x = 0; x < width; x++) {
            int sum = 0;
            for (int dy = -radius; dy <= radius; dy++)
                for (int dx = -radius; dx <= radius; dx++)
                    sum += pixel(in, width, height, x + dx, y + dy);
            out[y * width + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
        }
}

TORNADO_TASK static void sobel(uint8_t *out, const uint8_t *in, int width, int height)
{
    for (TORNADO_PARALLEL int y = 0; y < height; y++)
        for (TORNADO_PARALLEL int x = 0; x < width; x++) {
            int across = 0, down = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) {
                    int value = pixel(in, width, height, x + dx, y + dy);
                    across += dx * (2 - abs(dy)) * value;
                    down += dy * (2 - abs(dx)) * value;
                }
            out[y * width + x] = clamp(abs(across) + abs(down), 255);
        }
}

/* libpng converts every colour type and depth. */
static colour *read_png(const char *path, png_image *png)
{
    require_of_file(png_image_begin_read_from_file(png, path), path, png->message);
    require((uint64_t)png->width * png->height <= INT_MAX / sizeof(colour), "The picture is too large");
    png->format = PNG_FORMAT_RGBA;
    png->flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* as viewers take a file that doesn't say */
    colour *picture = tornado_array_new(colour, png->width * png->height);
    must(picture);
    require_of_file(png_image_finish_read(png, NULL, picture, 0, NULL), path, png->message);
    return picture;
}

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "Usage: edges IN.png OUT.png [BLUR_RADIUS]");
    int radius = size_from(argv[3], 2, 100);
    png_image png = {.version = PNG_IMAGE_VERSION};
    colour *picture = read_png(argv[1], &png);
    int width = png.width, height = png.height, count = width * height;
    uint8_t *grey = tornado_array_new(uint8_t, count), *blurred = tornado_array_new(uint8_t, count);
    uint8_t *edges = tornado_array_new(uint8_t, count), *expected = tornado_array_new(uint8_t, count);
    must(grey && blurred && edges && expected);

    tornado_graph *graph = tornado_graph_new("edges");
    tornado_task(graph, "grey", to_grey, grey, picture, count);
    tornado_task(graph, "blur", blur, blurred, grey, width, height, radius);
    tornado_task(graph, "sobel", sobel, edges, blurred, width, height);
    /* Naming the output makes scratch of the pictures in between. */
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, edges);
    tornado_plan *plan = plan_of(graph);
    execute_twice(plan);

    TIMED("direct calls", {
        to_grey(grey, picture, count);
        blur(blurred, grey, width, height, radius);
        sobel(expected, blurred, width, height);
    });
    require(memcmp(edges, expected, count) == 0, "The edges are wrong");

    png = (png_image){
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_GRAY};
    require_of_file(png_image_write_to_file(&png, argv[2], false, edges, 0, NULL), argv[2], png.message);

    tornado_plan_free(plan);
    tornado_array_free(picture);
    tornado_array_free(grey);
    tornado_array_free(blurred);
    tornado_array_free(edges);
    tornado_array_free(expected);
}
