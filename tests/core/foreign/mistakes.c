/* Files as people save them, and all that can be wrong with a prebuilt task. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/foreign/kernels.h"
#include "tests/core/output.h"

/* Executes and frees. */
static tornado_status try_plan(tornado_plan *plan)
{
    tornado_status status = tornado_plan_execute(plan);
    tornado_plan_free(plan);
    return status;
}

static tornado_status try_file(const char *path)
{
    return try_plan(plan_to_add(path, "add", ints(N, 0), ints(N, 0)));
}

#define try_kernel(...)                                                                                      \
    ({                                                                                                       \
        tornado_graph *g = tornado_graph_new("g");                                                           \
        tornado_prebuilt_task(g, "t", kernel_path(), __VA_ARGS__);                                           \
        try_plan(plan_with_grid(g));                                                                         \
    })

TEST(reads_text_with_a_bom_and_crlf_under_any_name)
{
    for (const sample *s = samples(); s->name; s++) {
        if (!s->is_text)
            continue;
        char *text = malloc(2 * s->count + 4), *end = stpcpy(text, "\xEF\xBB\xBF");
        for (size_t i = 0; i < s->count; i++) {
            if (s->bytes[i] == '\n')
                *end++ = '\r';
            *end++ = s->bytes[i];
        }
        int *out = ints(N, 0);
        assert_ok(
            try_plan(plan_to_add(save("mon \"noyau\" é.txt", text, end - text), "add", out, ints(N, 4))));
        assert_all(out, N, 5);
        free(text);
    }
}

TEST(reads_a_file_again_once_it_has_changed)
{
    const char *path = save("changing", samples()->bytes, samples()->count);
    tornado_plan *earlier = plan_to_add(path, "add", ints(N, 0), ints(N, 0));
    save("changing", "\0\1\2\3", 4);
    ck_assert_int_ne(try_file(path), TORNADO_OK);
    assert_ok(try_plan(earlier));
}

TEST(refuses_what_is_no_kernel_file)
{
    assert_fails(try_file("/no/such.cl"), TORNADO_ERROR_ARGUMENT,
                 "\"/no/such.cl\": can't read it: No such file");
    assert_contains(tornado_error(), "kernels.c:");
    assert_fails(try_file(NULL), TORNADO_ERROR_ARGUMENT, "file's name");
    assert_fails(try_file("/"), TORNADO_ERROR_ARGUMENT, "it is a folder");
    assert_fails(try_file("/dev/null"), TORNADO_ERROR_ARGUMENT, "no regular file");
    assert_fails(try_file(save_text("e.xclbin", "")), TORNADO_ERROR_ARGUMENT, "it is empty");
    assert_fails(try_file(save_text("e.CU", "\xEF\xBB\xBF\r\n")), TORNADO_ERROR_ARGUMENT, "it is empty");
    assert_fails(try_file(save_text("notes", "Dear reader")), TORNADO_ERROR_ARGUMENT, "holds no kernel");
    assert_fails(try_file(save("w.cl", "\xFF\xFEk\0e\0", 6)), TORNADO_ERROR_ARGUMENT, "UTF-16");
    assert_fails(try_file(save("b.ptx", "a\0b", 3)), TORNADO_ERROR_ARGUMENT, "binary data");
    assert_fails(try_file(save("other.bin", "xclbin2\0\1\2\3\4", 12)), TORNADO_ERROR_COMPILE, "other.bin");
}

TEST(refuses_a_binary_that_is_cut_short)
{
    for (const sample *s = samples(); s->name; s++) {
        size_t lengths[] = {5, 24, 64, s->count / 8 * 4, s->count - 4};
        for (int i = 0; i < COUNT_OF(lengths) && !s->is_text; i++) {
            ck_assert_int_ne(try_file(save("short", s->bytes, lengths[i])), TORNADO_OK);
            assert_contains(tornado_error(), "short\"");
        }
    }
}

TEST(refuses_a_format_that_the_device_lacks)
{
    if (!is_on("opencl"))
        assert_fails(try_file(save_text("o.cl", opencl_kernels)), TORNADO_ERROR_UNSUPPORTED,
                     "is OpenCL C, which");
    if (!is_on("opencl"))
        assert_fails(try_file(save_text("o.txt", "__kernel\nvoid add() {}")), TORNADO_ERROR_UNSUPPORTED,
                     "is OpenCL C, which");
    if (!is_on("ptx"))
        assert_fails(try_file(CUDA_KERNELS), TORNADO_ERROR_UNSUPPORTED, "is CUDA C, which");
    if (!is_on("spirv"))
        assert_fails(try_file(SPIRV_KERNELS), TORNADO_ERROR_UNSUPPORTED, "is SPIR-V, which");
    if (!is_on("cpu") && !is_on("remote"))
        assert_fails(try_file(HOST_KERNELS), TORNADO_ERROR_COMPILE, "binary");
}

TEST(gives_the_compilers_log)
{
    for (const sample *s = samples(); s->name; s++) {
        if (!s->is_text)
            continue;
        char name[32], *text;
        snprintf(name, sizeof name, "wrong-%s", s->name);
        ck_assert_int_gt(asprintf(&text, "%.*s\nmisspelt word;\n", (int)s->count, s->bytes), 0);
        assert_fails(try_file(save_text(name, text)), TORNADO_ERROR_COMPILE, "misspelt");
        free(text);
    }
}

TEST(refuses_a_missing_entry)
{
    assert_fails(try_kernel("ad"), TORNADO_ERROR_ARGUMENT, "kernel \"ad\"");
    assert_fails(try_kernel(NULL), TORNADO_ERROR_ARGUMENT, "kernel's name");
}

TEST(refuses_arguments_that_no_kernel_could_take)
{
    int *x = ints(N, 0), unknown[N];
    assert_fails(try_kernel("add", TORNADO_OUT(x), x, 1, N), TORNADO_ERROR_ARGUMENT,
                 "argument 1 is a pointer");
    assert_fails(try_kernel("add", 1.0L), TORNADO_ERROR_UNSUPPORTED, "more than 64 bits");
    assert_fails(try_kernel("add", TORNADO_OUT(unknown), TORNADO_IN(x), 1, N), TORNADO_ERROR_ARRAY,
                 "'unknown' points into no known array");
#define EIGHT 1, 2, 3, 4, 5, 6, 7, 8
    tornado_graph *many = tornado_graph_new("g");
    assert_ok(tornado_prebuilt_task(many, "t", kernel_path(), "add", EIGHT, EIGHT, EIGHT, EIGHT));
    assert_fails(tornado_prebuilt_task(many, "u", kernel_path(), "add", EIGHT, EIGHT, EIGHT, EIGHT, EIGHT),
                 TORNADO_ERROR_ARGUMENT, "more than 32 arguments");
    assert_fails(tornado_prebuilt_task(many, "t", kernel_path(), "add"), TORNADO_ERROR_ARGUMENT,
                 "already a task");
    assert_fails(tornado_prebuilt_task(NULL, "t", kernel_path(), "add"), TORNADO_ERROR_ARGUMENT, "graph");
    tornado_graph_free(many);

    tornado_plan *plan = plan_to_add(kernel_path(), "add", x, x);
    assert_ok(tornado_plan_execute(plan));
    tornado_array_free(x);
    assert_fails(try_plan(plan), TORNADO_ERROR_ARRAY, "was freed");
}

TEST(refuses_arguments_that_the_kernel_doesnt_take)
{
    if (is_on("cpu") || is_on("remote"))
        SKIP("a shared object doesn't tell its parameters");
    int *x = ints(N, 0);
    assert_fails(try_kernel("add", TORNADO_OUT(x), TORNADO_IN(x), 1), TORNADO_ERROR_ARGUMENT,
                 "takes 4 arguments, but the task has 3");
    assert_fails(try_kernel("add", TORNADO_OUT(x), TORNADO_IN(x), 1, (size_t)N), TORNADO_ERROR_ARGUMENT,
                 "argument 3 is an integer of 8 bytes, but");
    assert_fails(try_kernel("add", TORNADO_OUT(x), 1, 1, N), TORNADO_ERROR_ARGUMENT,
                 "argument 1 is an integer");
    if (is_on("ptx"))
        return;
    assert_fails(try_kernel("add", TORNADO_OUT(x), 1L, 1, N), TORNADO_ERROR_ARGUMENT, "is an array");
    assert_fails(try_kernel("add", TORNADO_OUT(x), TORNADO_IN(x), 1.0f, N), TORNADO_ERROR_ARGUMENT,
                 "is an integer of 4 bytes");
    if (is_on("opencl"))
        assert_fails(try_kernel("shared", TORNADO_OUT(x)), TORNADO_ERROR_ARGUMENT, "'tile' is local memory");
}

TEST(refuses_a_grid_that_wont_do)
{
    static const struct {
        tornado_grid grid;
        const char *message;
    } cases[] = {
        {{.local = {4}}, "needs a grid"},
        {{.global = {100}, .local = {16}}, "doesn't divide"},
        {{.global = {1 << 20}, .local = {1 << 20}}, "work-groups are larger"},
        {{.global = {100}, .offset = {1}}, "offset"},
    };
    tornado_plan *plan = plan_to_add(kernel_path(), "add", ints(N, 0), ints(N, 0));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tornado_plan_with_grid(plan, "g.t", cases[i].grid);
        ck_assert_int_ne(tornado_plan_execute(plan), TORNADO_OK);
        assert_contains(tornado_error(), cases[i].message);
    }
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {101}});
    assert_ok(try_plan(plan));
}

TEST(keeps_to_a_required_local_size)
{
    if (!is_on("opencl"))
        SKIP("only the OpenCL C has this kernel");
    int *sizes = ints(ITEMS, 0);
    assert_ok(try_kernel("eights", TORNADO_OUT(sizes)));
    assert_all(sizes, ITEMS, 8);
}
