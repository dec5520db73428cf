/* cuBLAS between two compiled tasks: one makes the matrices, cublasSgemm multiplies them, and one applies a
 * ReLU. Only the answer leaves the GPU.
 *
 *     tornado-cc -O2 -I/usr/local/cuda/include cublas.c -L/usr/local/cuda/lib64 -lcublas -o cublas */
#include <cublas_v2.h>
#include <stdio.h>
#include <tornado.h>

enum {
    SIZE = 256,
    EXIT_SKIPPED = 77
};

/* Small integers, so that the product is exact in any order. */
TORNADO_TASK static void make_matrices(float *a, float *b, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n * n; i++) {
        a[i] = (float)(i % 7 - 3);
        b[i] = (float)(i % 11 - 5);
    }
}

TORNADO_TASK static void relu(float *out, const float *in, int count)
{
    for (TORNADO_PARALLEL int i = 0; i < count; i++)
        out[i] = in[i] > 0 ? in[i] : 0;
}

/* Takes (c, a, b, n). Its data is the handle, which it makes while the task's GPU is the current one. */
static int multiply(const tornado_library_call *call)
{
    cublasHandle_t *handle = call->data;
    float *c = call->arguments[0], one = 1, zero = 0;
    const float *a = call->arguments[1], *b = call->arguments[2];
    int n = *(int *)call->arguments[3];
    cublasStatus_t status = *handle ? CUBLAS_STATUS_SUCCESS : cublasCreate(handle);
    if (status == CUBLAS_STATUS_SUCCESS)
        status = cublasSetStream(*handle, call->queue);
    /* cuBLAS stores columns, so it sees each matrix transposed. */
    if (status == CUBLAS_STATUS_SUCCESS)
        status = cublasSgemm(*handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
    return (int)status;
}

static int count_errors(const float *out, float *a, float *b)
{
    int errors = 0;
    make_matrices(a, b, SIZE);
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++) {
            float sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum += a[i * SIZE + k] * b[k * SIZE + j];
            errors += out[i * SIZE + j] != (sum > 0 ? sum : 0);
        }
    return errors;
}

int main(void)
{
    tornado_device *gpu = tornado_device_find("ptx");
    if (!gpu) {
        puts(tornado_error());
        return EXIT_SKIPPED;
    }
    int count = SIZE * SIZE;
    float *a = tornado_array_new(float, count), *b = tornado_array_new(float, count);
    float *c = tornado_array_new(float, count), *out = tornado_array_new(float, count);
    cublasHandle_t handle = NULL;

    tornado_graph *graph = tornado_graph_new("layer");
    tornado_task(graph, "make", make_matrices, a, b, SIZE);
    tornado_library_task(graph, "multiply", "ptx", multiply, &handle, TORNADO_OVERWRITE(c), TORNADO_IN(a),
                         TORNADO_IN(b), SIZE);
    tornado_task(graph, "relu", relu, out, c, count);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, out);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_plan_with_device(plan, gpu);

    int errors = -1;
    if (tornado_plan_execute(plan) == TORNADO_OK) {
        tornado_result *result = tornado_plan_result(plan);
        errors = count_errors(out, a, b);
        printf("%d wrong of %d; %llu bytes went to the GPU, and %llu came back\n", errors, count,
               (unsigned long long)tornado_result_metric(result, TORNADO_COPY_IN_BYTES),
               (unsigned long long)tornado_result_metric(result, TORNADO_COPY_OUT_BYTES));
    } else {
        fprintf(stderr, "%s\n", tornado_error());
    }

    /* The handle refers to the plan's stream, so it goes first. */
    if (handle)
        cublasDestroy(handle);
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(a);
    tornado_array_free(b);
    tornado_array_free(c);
    tornado_array_free(out);
    return errors != 0;
}
