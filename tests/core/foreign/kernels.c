#include "tests/core/foreign/kernels.h"

#include <stdio.h>
#include <stdlib.h>

#include "plugins/ptx/compiler.h"
#include "support/process.h"
#include "tests/core/output.h"

const char opencl_kernels[] =
    "#define ADD(mark) int i = get_global_id(0); \\\n"
    "    if (i < n) out[i] = in[i] + step + mark\n"
    "kernel void add(global int *out, global const int *in, int step, int n) { ADD(0); }\n"
    "kernel void marked(global int *out, global const int *in, int step, int n) { ADD(1000); }\n"
    "typedef struct { int a; float b; } pair;\n"
    "kernel void mixed(global float *out, global int *none, char c, long l, float f, pair p) {\n"
    "    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = !none + c + l + f + p.a + p.b;\n"
    "}\n"
    "kernel void shared(local int *tile) {}\n"
    "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void eights(global int *out) {\n"
    "    out[get_global_id(0)] = get_local_size(0);\n"
    "}\n";

bool is_on(const char *backend)
{
    return strcmp(tornado_device_get_info(tornado_device_default())->backend, backend) == 0;
}

/* Its bytes last, and a NUL follows them. */
static sample built(const char *name, const char *path)
{
    char message[PATH_MAX];
    pl_bytes content;
    ck_assert_msg(!pl_file_read(path, &content, &(tornado_pl_error){message, sizeof message}), "%s", message);
    return (sample){name, content.start, content.count, false};
}

static sample compiled(const char *name, const char *text, int architecture)
{
    char message[1024];
    tornado_pl_error error = {message, sizeof message};
    const char *driver = tornado_device_get_info(tornado_device_default())->driver_version;
    int major = (int)strtol(driver + strlen("CUDA "), NULL, 10);
    ptx_compiler *compiler;
    ptx_image image;
    ck_assert_msg(!ptx_compiler_open(major, architecture, &compiler, &error), "%s", message);
    ck_assert_msg(!ptx_compile(compiler, &(tornado_pl_source){.bytes = text}, architecture, &image, &error),
                  "%s", message);
    ptx_compiler_close(compiler);
    return (sample){name, image.bytes, image.byte_count, image.is_ptx};
}

const sample *samples(void)
{
    static sample list[5];
    if (list->name)
        return list;
    if (is_on("opencl")) {
        list[0] = (sample){"k.cl", opencl_kernels, strlen(opencl_kernels), true};
    } else if (is_on("spirv")) {
        list[0] = built("k.spv", SPIRV_KERNELS);
    } else if (is_on("ptx")) {
        const char *driver = tornado_device_get_info(tornado_device_default())->driver_version;
        int architecture = (int)strtol(strrchr(driver, '_') + 1, NULL, 10);
        list[0] = built("k.cu", CUDA_KERNELS);
        list[0].is_text = true;
        list[1] = compiled("k.cubin", list->bytes, architecture);
        /* NVRTC gives PTX for an architecture that it doesn't know. */
        list[2] = compiled("k.ptx", list->bytes, architecture / 10 * 10 + 4);
        ck_assert(list[2].is_text);
#ifdef FATBIN_KERNELS
        list[3] = built("k.fatbin", FATBIN_KERNELS);
#endif
    } else {
        list[0] = built("k.so", HOST_KERNELS);
    }
    return list;
}

const char *save(const char *name, const void *bytes, size_t count)
{
    static char *volatile paths[256]; /* so that they are no leaks */
    static int saved;
    ck_assert_int_lt(saved, COUNT_OF(paths));
    char *path = paths[saved++] = temporary_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "can't create %s", path);
    ck_assert_uint_eq(fwrite(bytes, 1, count, file), count);
    fclose(file);
    return path;
}

const char *save_text(const char *name, const char *text)
{
    return save(name, text, strlen(text));
}

const char *save_sample(const sample *s)
{
    return save(s->name, s->bytes, s->count);
}

const char *kernel_path(void)
{
    static const char *path;
    if (!path) {
        path = save_sample(samples());
        /* Keeps the file in use, so that it is built only once. */
        static tornado_graph *volatile keeper;
        keeper = tornado_graph_new("keeper");
        assert_ok(tornado_prebuilt_task(keeper, "t", path, "add"));
    }
    return path;
}

tornado_plan *plan_with_grid(tornado_graph *graph)
{
    tornado_plan *plan = plan_of(graph);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {ITEMS}});
    return plan;
}

tornado_plan *plan_to_add(const char *path, const char *entry, int *out, const int *in)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", path, entry, TORNADO_OUT(out), TORNADO_IN(in), 1, N);
    return plan_with_grid(g);
}
