/* Five element-wise tasks and a sum, with scratch arrays between them. */
#include "bench/workload.h"

TORNADO_TASK static void weigh_and_add(const float *x, const float *y, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = 2 * x[i] + y[i];
}

TORNADO_TASK static void clamp(const float *x, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = x[i] < -4 ? -4 : x[i] > 4 ? 4 : x[i];
}

TORNADO_TASK static void square(const float *x, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = x[i] * x[i];
}

TORNADO_TASK static void multiply(const float *x, const float *y, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = x[i] * y[i];
}

TORNADO_TASK static void subtract(const float *x, const float *y, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = x[i] - y[i];
}

TORNADO_TASK static void sum(const float *x, float *result, int n)
{
    float total = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        total += x[i];
    result[0] = total;
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, weigh_and_add, array[0], array[1], array[3], size[0]);
    TASK(run, clamp, array[3], array[4], size[0]);
    TASK(run, square, array[1], array[3], size[0]);
    TASK(run, multiply, array[3], array[4], array[5], size[0]);
    TASK(run, subtract, array[5], array[0], array[3], size[0]);
    TASK(run, sum, array[3], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    float *x = add_input(problem, FLOATS, n, -4, 4), *y = add_input(problem, FLOATS, n, -4, 4);
    add_output(problem, FLOATS, 1);
    for (int i = 0; i < 3; i++)
        add_scratch(problem, FLOATS, n);
    /* Whole numbers with a mean of 0 add up exactly in any order. */
    problem->answers = bench_allocate(1, sizeof(double));
    for (int i = 0; i < n; i++) {
        x[i] = (float)(int)x[i];
        y[i] = (float)(int)y[i];
        double weighed = 2 * x[i] + y[i];
        problem->answers[0] += (weighed < -4 ? -4 : weighed > 4 ? 4 : weighed) * y[i] * y[i] - x[i];
    }
    problem->operations = 8.0 * n;
}

WORKLOAD = {
    .name = "chain",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "n",
    .arrays = "x y result a b c",
    .gpu = {"65536", "67108864", "67108859"},
    .cpu = {"4096", "16777216", "16777213"},
    .tiny = "99",
    .targets = {{"ptx", "cuda", 4}, {"ptx", "torch", 1 / 1.05}, {"cpu", "openmp", 2}},
    .prepare = prepare,
    .call = call,
    .openmp_clauses = "reduction(+: total)",
    /* One tuned kernel for each task: 16 bytes an access, and shuffles for the sum. */
    .cuda = "template <typename F> __global__ void map(const float *x, const float *y, float *out, F f) {\n"
            "    int i = blockIdx.x * 256 + threadIdx.x;\n"
            "    if (i < n / 4) {\n"
            "        float4 a = ((const float4 *)x)[i], b = ((const float4 *)y)[i];\n"
            "        ((float4 *)out)[i] = {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w)};\n"
            "    }\n"
            "    if (i < n % 4) out[n - 1 - i] = f(x[n - 1 - i], y[n - 1 - i]);\n"
            "}\n"
            "__global__ void add_all(const float *x, float *result) {\n"
            "    int first = blockIdx.x * 256 + threadIdx.x;\n"
            "    float total = first < n % 4 ? x[n - 1 - first] : 0;\n"
            "    _Pragma(\"unroll 4\")\n"
            "    for (int i = first; i < n / 4; i += 1024 * 256) {\n"
            "        float4 a = ((const float4 *)x)[i];\n"
            "        total += a.x + a.y + a.z + a.w;\n"
            "    }\n"
            "    for (int half = 16; half > 0; half /= 2) total += __shfl_down_sync(~0u, total, half);\n"
            "    if (threadIdx.x % 32 == 0) atomicAdd(result, total);\n"
            "}\n"
            "#define MAP(x, y, out, value) map<<<n / 1024 + 1, 256>>>(array[x], array[y], array[out], \\\n"
            "    [] __device__ (float a, float b) -> float { return value; })\n"
            "static void call(bench_run *, const bench_pointer *array, const int *) {\n"
            "    cudaMemsetAsync((float *)array[2], 0, sizeof(float));\n"
            "    MAP(0, 1, 3, 2 * a + b);\n"
            "    MAP(3, 3, 4, a < -4 ? -4 : a > 4 ? 4 : a);\n"
            "    MAP(1, 1, 3, a * a);\n"
            "    MAP(3, 4, 5, a * b);\n"
            "    MAP(5, 0, 3, a - b);\n"
            "    add_all<<<1024, 256>>>(array[3], array[2]);\n"
            "}\n",
    .torch = "result = (y * y * (2 * x + y).clamp(-4, 4) - x).sum()",
};
