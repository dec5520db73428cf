/* What marks, directives and declarations become in the IR. */
#include <stdio.h>

#include "tests/front/workshop.h"

#define LOOP "\nfor (i = 0; i < n; i++)"
#define NEST LOOP " { for (j = 0; j < n; j++) for (int k = 0; k < n; k++) a[k] = 0; }"

/* `marks` has a letter for each loop: parallel, independent or unmarked. */
static const struct {
    const char *body, *marks;
} loops[] = {
    {"for (TORNADO_PARALLEL int k = 0, m = 0; k < n; k++) for (TORNADO_INDEPENDENT int l = 0;;);", "pi"},
    {"for (TORNADO_PARALLEL i = 0; i < n; i++); TORNADO_INDEPENDENT for (;;); while (n);", "piu"},
    {"#pragma omp parallel for" NEST, "iuu"},
    {"#pragma acc parallel loop collapse(2), private(j) reduction(+ : n, i)" NEST, "iiu"},
    {"_Pragma(\"omp parallel for collapse(3)\")" NEST, "iii"},
    {"#pragma omp parallel for simd" NEST, "puu"},
    {"#pragma omp parallel for collapse(2) schedule(static)" NEST, "ppu"},
    {"#pragma omp parallel\n#pragma omp for" NEST, "puu"},
    {"#pragma omp critical" NEST, "uuu"},
    {"#pragma omp parallel for" LOOP " {\n#pragma omp atomic\na[a[i]]++; }", "p"},
    {"#pragma omp parallel for" LOOP " locked(a);", "p"},
    {"#pragma omp parallel for" LOOP " elsewhere(a);", "p"},
    {"#pragma omp parallel for" LOOP " a[omp_get_thread_num() + a[i]] = i;", "p"},
    {"int t[4];\n#pragma omp parallel for private(t)" LOOP " t[a[i]] = i;", "p"},
    {"#pragma omp parallel for reduction(+ : a[:4])" LOOP " a[a[i]]++;", "p"},
    {"#pragma omp simd\nfor (TORNADO_INDEPENDENT int k = 0; k < n; k++);", "i"},
};

static const char *ir_of(const char *code)
{
    put_file("code.h", code);
    put_file("task.c", "#include <tornado/task.h>\n#include \"code.h\"\n");
    return succeeds("tornado-cc --emit=ir task.c");
}

TEST_LOOP(loops_get_their_marks, COUNT_OF(loops))
{
    char code[1024], marks[8] = "";
    snprintf(code, sizeof code,
             "int omp_get_thread_num(void);\nTORNADO_TASK void elsewhere(int *a);\n"
             "static void locked(int *a) {\n#pragma omp critical\na[*a] = 1; }\n"
             "TORNADO_TASK void f(TORNADO_REDUCE int *a, int n) { int i, j;\n%s\n}\n",
             loops[_i].body);
    const char *ir = ir_of(code);
    for (int count = 0; count < COUNT_OF(marks) - 1 && (ir = strstr(ir, " loop ")); count++) {
        ir += strlen(" loop ");
        marks[count] = *ir == '{' ? 'u' : *ir;
    }
    ck_assert_str_eq(marks, loops[_i].marks);
}

TEST(kernel_tasks_use_the_kernel_statements)
{
    const char *ir = ir_of("TORNADO_TASK void f(tornado_context *ctx, float *a, long *count) {\n"
                           "    TORNADO_LOCAL float tile[4][8], total;\n"
                           "    tile[0][ctx->local_id[0]] = tornado_subgroup_shuffle_down(ctx, *a, 1);\n"
                           "    tornado_barrier(ctx);\n"
                           "    total = tornado_subgroup_sum(ctx, tile[1][1]);\n"
                           "    tornado_atomic_add(count, tornado_array_length(a));\n"
                           "}\n");
    static const char *const parts[] = {"context", "local tile", "local total", "shuffle_down",
                                        "barrier", "sum",        "atomic",      "bytes_left(a)"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        assert_contains(ir, parts[i]);
    assert_lacks(ir, "tornado_");
}

TEST(simple_code_stays_simple)
{
    const char *ir = ir_of("static const int two = 2;\n"
                           "TORNADO_TASK void f(float *a, const float *b, int n) {\n"
                           "    __builtin_memcpy(a, b, n * sizeof *a);\n"
                           "    a[0] = n > 0 && n < 9 ? two : n;\n"
                           "}\n");
    assert_contains(ir, "if i64(n) <= element");
    assert_contains(ir, "select(");
    assert_lacks(ir, "u8");
    assert_lacks(ir, "two");
}
