/* Runs the examples as a user would, on each test device. They check their own results. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/plugins/folder.h"
#include "tests/support/devices.h"
#include "tests/support/suite.h"

#define run_example(status, name, ...)                                                                       \
    run_built((const char *[]){("../../examples/" name), __VA_ARGS__, NULL}, status)

enum {
    SIDE = 24
};

SUITE_SETUP(find_devices)
{
    test_devices();
}

static void use_device(int index)
{
    setenv("TORNADO_DEVICE", tornado_device_get_info(test_devices()->items[index])->id, true);
}

static const struct {
    const char *program, *size, *says;
} sized[] = {
    {"../../examples/batches", "2", "2 MB went through 500 kB"},
    {"../../examples/cg", "33", "Converged"},
    {"../../examples/demo", "70", "The results agree"},
    {"../../examples/devices", "1001", "of a loop"},
    {"../../examples/matmul", "70", "c[0] = 140"},
    {"../../examples/nbody", "101", "direct calls"},
    {"../../examples/reduction", "1001", "the least is x[344]"},
    {"../../examples/tiled", "37", "plain loops"},
};

TEST_LOOP(an_example_is_right, COUNT_OF(sized))
{
    for (int i = 0; i < test_devices()->count; i++) {
        use_device(i);
        const char *output = run_built((const char *[]){sized[_i].program, sized[_i].size, NULL}, 0);
        assert_contains(output, sized[_i].says);
        assert_lacks(output, "in order");
    }
}

TEST(reconfiguration_chooses)
{
    if (test_devices()->items[0] != tornado_device_find("cpu"))
        SKIP("it tries every device by itself, in the run on cpu");
    assert_contains(run_example(0, "trials", "1001"), "For a count of 1001, the choice is ");
}

TEST(failures_are_told)
{
    setenv("TORNADO_DEVICE", "abacus", true);
    assert_contains(run_example(1, "matmul", "8"), "abacus");
    assert_contains(run_example(1, "reduction", "8"), "abacus");
    assert_contains(run_example(2, "nbody", "12x"), "not \"12x\"");
    assert_contains(run_example(1, "edges", "/dev/null", "out.png"), "/dev/null: ");
    assert_contains(run_example(1, "edges", "missing.png", "out.png"), "missing.png: No such file");
}

/* Reads a grey picture of SIDE by SIDE pixels. */
static void read_picture(const char *path, unsigned char pixels[SIDE][SIDE])
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    ck_assert(png_image_begin_read_from_file(&png, path));
    ck_assert(png.width == SIDE && png.height == SIDE && png.format == PNG_FORMAT_GRAY);
    ck_assert(png_image_finish_read(&png, NULL, pixels, 0, NULL));
}

TEST(mandelbrot_draws_the_set)
{
    ck_assert_int_eq(chdir(temporary_folder().text), 0);
    for (int i = 0; i < test_devices()->count; i++) {
        use_device(i);
        run_example(0, "mandelbrot", "set.png", "24");
        unsigned char pixels[SIDE][SIDE];
        read_picture("set.png", pixels);
        ck_assert(pixels[SIDE / 2][SIDE * 3 / 4] == 0 && pixels[0][0] > 0);
    }
}

/* Black on the left, and white on the right. */
static void write_halves(const char *path, unsigned format)
{
    static const unsigned char palette[] = {0, 0, 0, 255, 255, 255};
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = format, .colormap_entries = 2};
    _Alignas(2) unsigned char pixels[SIDE * SIDE * 8];
    int bytes = PNG_IMAGE_PIXEL_SIZE(format), white = format & PNG_FORMAT_FLAG_COLORMAP ? 1 : 255;
    for (int i = 0; i < SIDE * SIDE * bytes; i++)
        pixels[i] = i / bytes % SIDE < SIDE / 2 ? 0 : white;
    ck_assert_msg(png_image_write_to_file(&png, path, false, pixels, 0, palette), "%s", png.message);
}

TEST(edges_are_found_in_any_colour_type)
{
    static const unsigned formats[] = {PNG_FORMAT_GRAY,        PNG_FORMAT_GA,
                                       PNG_FORMAT_RGB,         PNG_FORMAT_RGBA,
                                       PNG_FORMAT_LINEAR_Y,    PNG_FORMAT_LINEAR_RGB_ALPHA,
                                       PNG_FORMAT_RGB_COLORMAP};
    ck_assert_int_eq(chdir(temporary_folder().text), 0);
    for (int i = 0; i < test_devices()->count * COUNT_OF(formats); i++) {
        use_device(i / COUNT_OF(formats));
        write_halves("in.png", formats[i % COUNT_OF(formats)]);
        run_example(0, "edges", "in.png", "out.png", "1");
        unsigned char pixels[SIDE][SIDE];
        read_picture("out.png", pixels);
        for (int x = 0; x < SIDE; x++)
            ck_assert_int_eq(pixels[5][x], x >= SIDE / 2 - 2 && x < SIDE / 2 + 2 ? 255 : 0);
    }
}
