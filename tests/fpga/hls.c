/* tornado-cc --emit=hls. graphs.c runs what it writes. */
#include <stdio.h>

#include "tests/plugins/folder.h"
#include "tests/support/suite.h"

static const char *emit(const char *text, const char *option, int status)
{
    pl_path folder = temporary_folder(), path = pl_path_in(&folder, "tasks.c");
    FILE *file = fopen(path.text, "w");
    ck_assert(file && fprintf(file, "#include <tornado.h>\n%s\n", text) > 0 && fclose(file) == 0);
    return run_built((const char *[]){"../tools/tornado-cc", "--emit=hls", path.text, option, NULL}, status);
}

TEST(writes_ports_and_pipelines)
{
    const char *kernel =
        emit("TORNADO_TASK void rows(float *y, const float *a, int unused, int n, void *spare) {"
             "  for (TORNADO_PARALLEL int i = 0; i < n; i++)"
             "    for (int k = 0; k < n; k++) y[i] += a[i * n + k]; }",
             NULL, 0);
    assert_contains(kernel, "void rows(\n    float *y,\n    const float *a,\n    int unused_1,\n    int n,\n "
                            "   const unsigned char *spare_1)\n{\n"
                            "#pragma HLS interface m_axi port=y offset=slave bundle=gmem0\n");
    assert_contains(kernel, "#pragma HLS interface m_axi port=a offset=slave bundle=gmem1\n");
    assert_contains(kernel, "#pragma HLS interface s_axilite port=return\n");
    assert_contains(kernel, "k++) {\n#pragma HLS pipeline II=1\n");
    assert_lacks(kernel, "i++) {\n#pragma");
    assert_lacks(kernel, "dependence"); /* nothing is proven without the arguments */
}

TEST(writes_only_the_task_that_is_named)
{
    static const char text[] = "TORNADO_TASK int twice(int a) { return 2 * a; }\n"
                               "TORNADO_TASK void set(int *x) { *x = twice(4); }";
    assert_contains(emit(text, NULL, 1), "--task=NAME");
    assert_contains(emit(text, "--task=set", 0), "x[0] = 8;");
    assert_contains(emit(text, "--task", 1), "after an '='");
    assert_contains(emit(text, "--task=absent", 1), "the file defines no task 'absent'");
}

static const struct {
    const char *text, *reason;
} refusals[] = {
    {"TORNADO_TASK int f(int *x) { return *x; }",
     "tasks.c:2: task 'f' can't be a kernel with plain arguments, as it returns a value"},
    {"TORNADO_TASK void f(tornado_context *c, int *x) { x[c->global_id[0]] = 1; }",
     "takes a tornado_context"},
    {"struct s { int a; }; TORNADO_TASK void f(int *x, struct s v) { *x = v.a; }", "the struct 'v' by value"},
    {"int g; TORNADO_TASK void f(int *x) { *x = g; }", "the file-scope variable 'g'"},
    {"TORNADO_TASK void f(int **x, int n) { for (int i = 0; i < n; i++) x[i][0] = 1; }",
     "a pointer that is in memory"},
    {"TORNADO_TASK void f(int *x) { *x = (int)tornado_array_length(x); }", "the length of 'x'"},
    {"TORNADO_TASK void f(int *x, int *y) { if (y) *x = *y; }", "the pointer 'y'"},
    {"TORNADO_TASK void f(int *x, int n) { int t[n]; t[*x] = 1; *x = t[x[1]]; }",
     "'t' with a length that varies"},
    {"TORNADO_TASK int g(int); TORNADO_TASK void f(int *x) { *x = g(1); }",
     "'g', which is defined in another file"},
    {"int f(void);", "the file defines no task"},
};

TEST_LOOP(refuses_what_plain_arguments_cannot_do, COUNT_OF(refusals))
{
    assert_contains(emit(refusals[_i].text, NULL, 1), refusals[_i].reason);
}
