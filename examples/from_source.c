/* A matrix product that is compiled at run time, in a program that tornado-cc never sees:
 *
 *     cc from_source.c $(pkg-config --cflags --libs tornado) -o from_source */
#include <stdio.h>
#include <tornado.h>

static const char source[] = "TORNADO_TASK void matmul(const REAL *a, const REAL *b, REAL *c, int n)\n"
                             "{\n"
                             "    for (TORNADO_PARALLEL int i = 0; i < n; i++)\n"
                             "        for (TORNADO_PARALLEL int j = 0; j < n; j++) {\n"
                             "            REAL sum = 0;\n"
                             "            for (int k = 0; k < n; k++)\n"
                             "                sum += a[i * n + k] * b[k * n + j];\n"
                             "            c[i * n + j] = sum;\n"
                             "        }\n"
                             "}\n";

enum {
    N = 256
};

static float a[N * N], b[N * N], c[N * N];

int main(void)
{
    const char *options[] = {"-DREAL=float"};
    tornado_module *module = tornado_module_compile(source, "matmul.c", options, 1);
    if (!module) {
        fprintf(stderr, "%s\n", tornado_error());
        return 1;
    }
    for (int i = 0; i < N * N; i++) {
        a[i] = 1;
        b[i] = 2;
    }
    tornado_value arguments[] = {
        {.kind = TORNADO_KIND_POINTER, .as.pointer = tornado_array_wrap_bytes(a, sizeof a)},
        {.kind = TORNADO_KIND_POINTER, .as.pointer = tornado_array_wrap_bytes(b, sizeof b)},
        {.kind = TORNADO_KIND_POINTER, .as.pointer = tornado_array_wrap_bytes(c, sizeof c)},
        {.kind = TORNADO_KIND_SIGNED, .as.integer = N},
    };
    tornado_status status = tornado_module_run(module, "matmul", arguments, 4);
    if (status == TORNADO_OK)
        printf("c[0] = %g\n", c[0]);
    else
        fprintf(stderr, "%s\n", tornado_error());
    tornado_module_free(module);
    return status != TORNADO_OK;
}
