/* Every kernel is KERNEL(name, T), with the parameters (T *data, T x, T y). A dialect of C is a prelude that
 * defines that, and an item's place in the grid. kernels_spirv.c has the same kernels. */
#include "tools/tornado-conformance/kernels.h"

#include <stdio.h>
#include <strings.h>

#include "tools/tornado-conformance/check.h"

static const char host_prelude[] =
    "typedef unsigned long word;\n"
    "#define KERNEL(name, T) static void name##_(T *, T, T, const word *, const word *); \\\n"
    "  void name(void *const *a, const word *id, const word *size, void *local) \\\n"
    "  { name##_(*(T **)a[0], *(T *)a[1], *(T *)a[2], id, size); } \\\n"
    "  static void name##_(T *data, T x, T y, const word *id, const word *size)\n"
    "#define ID(axis, letter) id[axis]\n"
    "#define SIZE(axis, letter) size[axis]\n"
    "#define sqrt __builtin_sqrtf\n";
static const char opencl_prelude[] = "#define KERNEL(name, T) kernel void name(global T *data, T x, T y)\n"
                                     "#define ID(axis, letter) get_global_id(axis)\n"
                                     "#define SIZE(axis, letter) get_global_size(axis)\n";
static const char cuda_prelude[] =
    "#define KERNEL(name, T) extern \"C\" __global__ void name(T *data, T x, T y)\n"
    "#define ID(axis, letter) (blockIdx.letter * blockDim.letter + threadIdx.letter)\n"
    "#define SIZE(axis, letter) (gridDim.letter * blockDim.letter)\n"
    "#define sqrt sqrtf\n";

static const char kernels[] = "#define I ((ID(2, z) * SIZE(1, y) + ID(1, y)) * SIZE(0, x) + ID(0, x))\n"
                              "KERNEL(scale, int) { data[I] = data[I] * x + y; }\n"
                              "KERNEL(locate, int) { data[I] += ID(0, x) + x * ID(1, y) + y * ID(2, z); }\n"
                              "KERNEL(address, int) { data[0] = (int)((unsigned long)data % 128); }\n"
                              "KERNEL(arithmetic, float) {\n"
                              "  float v = data[4 * I];\n"
                              "  data[4 * I] = v * x + y;\n"
                              "  data[4 * I + 1] = v / x;\n"
                              "  data[4 * I + 2] = sqrt(v);\n"
                              "  data[4 * I + 3] = v * 0.5f;\n"
                              "}\n";

static const struct {
    const char *name;
    uint32_t format;
    const char *prelude; /* NULL unless it is a dialect of C */
} known_formats[] = {
    {"cuda-c", TORNADO_PL_CUDA_C, cuda_prelude},
    {"opencl-c", TORNADO_PL_OPENCL_C, opencl_prelude},
    {"host-c", TORNADO_PL_HOST_C, host_prelude},
    {"spirv", TORNADO_PL_SPIRV, NULL},
    {"ptx", TORNADO_PL_PTX, NULL},
    {"binary", TORNADO_PL_BINARY, NULL},
};

uint32_t format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        if (strcasecmp(known_formats[i].name, name) == 0)
            return known_formats[i].format;
    return 0;
}

uint32_t c_dialect_among(uint32_t formats)
{
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        if (known_formats[i].prelude && known_formats[i].format & formats)
            return known_formats[i].format;
    return 0;
}

tornado_pl_source kernels_source(uint32_t formats)
{
    static char text[4096];
    tornado_pl_source source = {.size = sizeof source, .format = c_dialect_among(formats)};
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        if (known_formats[i].format == source.format) {
            source.byte_count = snprintf(text, sizeof text, "%s%s", known_formats[i].prelude, kernels);
            source.bytes = text;
        }
    if (!source.bytes && formats & TORNADO_PL_SPIRV) {
        source.format = TORNADO_PL_SPIRV;
        source.bytes = kernels_spirv(&source.byte_count);
        source.byte_count *= sizeof(uint32_t);
    }
    return source;
}
