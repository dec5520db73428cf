/* tornado-cc --emit=, for the forms that are scheduled. */
#include <stdio.h>
#include <stdlib.h>

#include "plugins/ptx/compiler.h"
#include "tests/front/workshop.h"

static const char product[] =
    "#include <tornado.h>\n"
    "TORNADO_TASK void product(const float *a, const float *b, float *c, int n)\n"
    "{\n"
    "    for (TORNADO_PARALLEL int i = 0; i < n; i++)\n"
    "        for (TORNADO_PARALLEL int j = 0; j < n; j++) {\n"
    "            float sum = 0;\n"
    "            for (int k = 0; k < n; k++)\n"
    "                sum += a[i * n + k] * b[k * n + j];\n"
    "            c[i * n + j] = sum;\n"
    "        }\n"
    "}\n"
    "int main(void)\n"
    "{\n"
    "    int n = 512;\n"
    "    return tornado_run(product, tornado_array_new(float, n * n), tornado_array_new(float, n * n),\n"
    "                       tornado_array_new(float, n * n), n);\n"
    "}\n";

/* Each has inputs of another sort to make up. */
static const char others[] =
    "struct matrix { float *data; short rows; };\n"
    "TORNADO_TASK void member(struct matrix *m)\n"
    "{ for (TORNADO_PARALLEL int i = 0; i < m->rows; i++) m->data[i] = 1; }\n"
    "TORNADO_TASK void table(float **rows, int n)\n"
    "{ for (TORNADO_PARALLEL int i = 0; i < n; i++) rows[i][1] = 1; }\n"
    "TORNADO_TASK void measured(float *x)\n"
    "{ for (TORNADO_PARALLEL int i = 0; i < tornado_array_length(x); i++) x[i] = 1; }\n"
    "TORNADO_TASK void small_group(tornado_context *c, int *x)\n"
    "{\n"
    "    TORNADO_LOCAL int own[64];\n"
    "    own[c->local_id[0]] = x[c->global_id[0]];\n"
    "    tornado_barrier(c);\n"
    "    x[c->global_id[0]] = own[0];\n"
    "}\n"
    "TORNADO_TASK void \xc3\xa9(int *x) { for (int i = 0; i < 99; i++) x[i] = 1; }\n"
    "TORNADO_TASK void \xc3\xa8(int *x) { for (int i = 0; i < 99; i++) x[i] = 2; }\n";

static void put_files(void)
{
    put_file("product.c", product);
    put_file("others.c", others);
    put_file("all.c", "#include \"" TASKS_FILE "\"\n#include \"product.c\"\n#include \"others.c\"\n");
}

#define NEEDS(program)                                                                                       \
    if (!*succeeds("command -v " program " || true"))                                                        \
    SKIP("it needs " program)

TEST(opencl_is_accepted_and_says_what_it_assumes)
{
    put_files();
    assert_quiet("tornado-cc --emit=opencl all.c -o all.cl");
    const char *text = succeeds("cat all.cl");
    assert_contains(text, "// Tornado's kernels for a GPU with 132 compute units");
    assert_contains(text, "//   product: n is like 1024\n");
    assert_contains(text, "//   member: m->rows is like 1024\n");
    assert_contains(text, "rows are evenly spaced");
    assert_contains(text, "//   small_group: a grid of 64x1x1 in groups of 64x1x1\n");
    NEEDS("clang-19");
    succeeds("clang-19 -x cl -cl-std=CL1.2 -target spir64 -fsyntax-only all.cl");
}

TEST(spirv_is_valid_as_binary_and_as_text)
{
    NEEDS("spirv-val");
    put_files();
    assert_quiet("tornado-cc --emit=spirv all.c >all.spv; spirv-val all.spv\n"
                 "tornado-cc --emit=spirv product.c -o one.spvasm\n"
                 "spirv-as --target-env spv1.0 one.spvasm -o one.spv; spirv-val one.spv");
    assert_contains(succeeds("head -1 one.spvasm"), "; Tornado's kernels");
}

TEST(host_c_compiles)
{
    put_files();
    assert_quiet("tornado-cc --emit=cpu all.c -o kernels.c; cc -w -fsyntax-only kernels.c");
    assert_contains(succeeds("cat kernels.c"), "vector_size(32)");
}

TEST(cuda_is_accepted_and_is_what_a_run_compiles)
{
    tornado_pl_error error = {(char[4096]){0}, 4096};
    ptx_compiler *nvrtc;
    if (ptx_compiler_open(99, 90, &nvrtc, &error) != TORNADO_PL_OK)
        SKIP("it needs NVRTC");
    put_files();
    const char *text = succeeds("tornado-cc --emit=cuda all.c");
    tornado_pl_source source = {.size = sizeof source,
                                .format = TORNADO_PL_CUDA_C,
                                .bytes = text,
                                .byte_count = strlen(text),
                                .flags = ""};
    ptx_image image;
    ck_assert_msg(ptx_compile(nvrtc, &source, 90, &image, &error) == TORNADO_PL_OK, "%s", error.message);
    free(image.bytes);
    ptx_compiler_close(nvrtc);

    char *shown = strdup(succeeds("tornado-cc --emit=cuda --arg=n=512 product.c | sed '1,/n = 512/d'"));
    assert_contains(shown, "__shared__");
    assert_contains(
        succeeds("tornado-cc " SANITIZERS " product.c -o product\n"
                 "ASAN_OPTIONS=detect_leaks=0 TORNADO_DEVICE=nvrtc TORNADO_PRINT_KERNEL=1 ./product || true"),
        shown);
    free(shown);
}

TEST(options_choose_the_task_and_its_call)
{
    put_files();
    const char *text = succeeds("tornado-cc --emit=scheduled-ir --task=product all.c");
    assert_contains(text, "launch task_product_0");
    assert_contains(text, "barrier");
    assert_lacks(text, "member");
    assert_lacks(succeeds("tornado-cc --emit=ir --task=member all.c"), "product");
    assert_contains(succeeds("tornado-cc --emit=opencl --task=small_group --grid=96X2/32 all.c"),
                    "reqd_work_group_size(32, 1, 1)");
    assert_contains(succeeds("tornado-cc --emit=cpu --task=member '--arg=m->rows=7' all.c"), "m->rows = 7");
}

static const struct {
    const char *options, *message;
} refusals[] = {
    {"--emit=cuda --task=absent", "defines no task 'absent'"},
    {"--emit=cuda --task=product --arg=m=3", "--arg names 'm'"},
    {"--emit=cuda --task=product --arg=n=4294967296", "doesn't fit 'n'"},
    {"--emit=cuda --arg=n=4k", "as in --arg=n=4096"},
    {"--emit=cuda --arg=n", "as in --arg=n=4096"},
    {"--emit=cuda --grid=8x", "as in --grid="},
    {"--emit=cuda --grid=1x2x3x4", "as in --grid="},
    {"--emit=cuda --task=small_group --grid=100/64", "doesn't divide"},
    {"--emit=cuda --task=small_group --grid=128/128", "task 'small_group': others.c:11: own["},
    {"--emit=hls --arg=n=1", "--arg and --grid go with"},
    {"-c --task=product", "--task goes with"},
};

TEST_LOOP(refuses_and_writes_nothing, COUNT_OF(refusals))
{
    put_files();
    char command[256];
    snprintf(command, sizeof command, "tornado-cc %s all.c -o output", refusals[_i].options);
    assert_contains(fails(command), refusals[_i].message);
    fails("test -e output");
}

TEST(names_a_helper_that_it_cannot_see)
{
    put_file(
        "far.c",
        "#include <tornado.h>\nTORNADO_TASK int far(int);\nTORNADO_TASK void f(int *x) { *x = far(1); }\n");
    assert_contains(fails("tornado-cc --emit=opencl far.c"), "'far', which is defined in another file");
}
