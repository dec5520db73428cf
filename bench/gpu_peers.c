/* Direct CUDA and cuBLAS, on the first NVIDIA GPU. They call the driver themselves, so that no cost of
 * Tornado's is in their times. Direct CUDA is one thread for each iteration, with the sizes compiled in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "plugins/ptx/compiler.h"
#include "plugins/ptx/cuda_api.h"

static char message[4096];
static tornado_pl_error error = {message, sizeof message};
static cuda_api cuda;

/* Once the GPU is open, no call should fail. */
#define CUDA(function, ...) require(cuda.function(__VA_ARGS__), #function)

static void require(unsigned result, const char *call)
{
    if (result != 0)
        bench_die("%s failed with error %u", call, result);
}

typedef struct gpu_contender {
    bench_trial *trial;
    int device;
    cuda_address arrays[MAX_ARRAYS];
    cuda_event start, end;
    void (*enqueue)(struct gpu_contender *self);

    cuda_function kernel;
    const unsigned *block;
    bench_cublas cublas;
} gpu_contender;

static bool open_gpu(gpu_contender *self, const char *name)
{
#define SYMBOL(result, name, ...) {#name, offsetof(cuda_api, name)},
    static const pl_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    if (!pl_library_open("libcuda.so.1", symbols, PL_COUNT(symbols), &cuda, &error) || cuda.cuInit(0) != 0 ||
        cuda.cuDeviceGet(&self->device, 0) != 0) {
        trial_skip(name, "no NVIDIA GPU");
        return false;
    }
    return true;
}

static bench_row *begin(gpu_contender *self, const char *name)
{
    cuda_context context;
    CUDA(cuDevicePrimaryCtxRetain, &context, self->device);
    CUDA(cuCtxPushCurrent_v2, context);
    CUDA(cuEventCreate, &self->start, 0);
    CUDA(cuEventCreate, &self->end, 0);
    bench_row *row = trial_add_row(self->trial, name, true);
    const bench_problem *problem = &self->trial->problem;
    for (int i = 0; i < problem->array_count; i++) {
        CUDA(cuMemAlloc_v2, &self->arrays[i], problem->arrays[i].bytes);
        CUDA(cuMemcpyHtoDAsync_v2, self->arrays[i], problem->arrays[i].host, problem->arrays[i].bytes, NULL);
    }
    CUDA(cuStreamSynchronize, NULL);
    return row;
}

static void end(gpu_contender *self)
{
    for (int i = 0; i < self->trial->problem.array_count; i++)
        CUDA(cuMemFree_v2, self->arrays[i]);
    CUDA(cuEventDestroy_v2, self->start);
    CUDA(cuEventDestroy_v2, self->end);
    CUDA(cuCtxPopCurrent_v2, &(cuda_context){NULL});
    CUDA(cuDevicePrimaryCtxRelease_v2, self->device);
}

static double run(void *context)
{
    gpu_contender *self = context;
    float milliseconds;
    CUDA(cuEventRecord, self->start, NULL);
    self->enqueue(self);
    CUDA(cuEventRecord, self->end, NULL);
    CUDA(cuStreamSynchronize, NULL);
    CUDA(cuEventElapsedTime, &milliseconds, self->start, self->end);
    return milliseconds * 1e-3;
}

static bool fetch(void *context)
{
    gpu_contender *self = context;
    const bench_problem *problem = &self->trial->problem;
    for (int i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].host == problem->output)
            CUDA(cuMemcpyDtoHAsync_v2, problem->output, self->arrays[i], problem->arrays[i].bytes, NULL);
    CUDA(cuStreamSynchronize, NULL);
    return true;
}

/* Direct CUDA */

static bool compile_loops(const gpu_contender *self, ptx_image *image)
{
    int version, major, minor;
    CUDA(cuDriverGetVersion, &version);
    CUDA(cuDeviceGetAttribute, &major, ATTRIBUTE_MAJOR, self->device);
    CUDA(cuDeviceGetAttribute, &minor, ATTRIBUTE_MINOR, self->device);
    ptx_compiler *compiler;
    if (ptx_compiler_open(version / 1000, major * 10 + minor, &compiler, &error) != TORNADO_PL_OK) {
        trial_skip("cuda", message);
        return false;
    }
    char *text = trial_source(self->trial,
                              "#define PARALLEL(i, j) int i = blockIdx.y * blockDim.y + threadIdx.y, \\\n"
                              "    j = blockIdx.x * blockDim.x + threadIdx.x; if (i < OUTER && j < INNER)\n"
                              "extern \"C\" __global__",
                              "");
    tornado_pl_source source = {
        .size = sizeof source, .format = TORNADO_PL_CUDA_C, .bytes = text, .byte_count = strlen(text)};
    bool compiled = ptx_compile(compiler, &source, major * 10 + minor, image, &error) == TORNADO_PL_OK;
    if (!compiled)
        trial_fail(self->trial, "cuda", message);
    free(text);
    ptx_compiler_close(compiler);
    return compiled;
}

static void launch_loops(gpu_contender *self)
{
    const int *extent = self->trial->problem.parallel;
    const unsigned *block = self->block;
    void *arguments[MAX_ARRAYS];
    for (int i = 0; i < MAX_ARRAYS; i++)
        arguments[i] = &self->arrays[i];
    CUDA(cuLaunchKernel, self->kernel, (extent[1] + block[0] - 1) / block[0],
         (extent[0] + block[1] - 1) / block[1], 1, block[0], block[1], 1, 0, NULL, arguments, NULL);
}

void measure_direct_cuda(bench_trial *trial)
{
    /* The peer gets the best of the usual shapes. */
    unsigned blocks[][2] = {{32, 8}, {16, 16}, {256, 1}};
    const bench_problem *problem = &trial->problem;
    int shapes = problem->workload->is_work_item ? 1 : COUNT_OF(blocks);
    for (int axis = 0; axis < 2 && problem->workload->is_work_item; axis++)
        blocks[0][axis] = problem->grid.local[axis];
    gpu_contender self = {.trial = trial, .enqueue = launch_loops, .block = blocks[0]};
    ptx_image image;
    if (!open_gpu(&self, "cuda") || !compile_loops(&self, &image))
        return;
    bench_row *row = begin(&self, "cuda");
    cuda_module module;
    CUDA(cuModuleLoadDataEx, &module, image.bytes, 0, NULL, NULL);
    CUDA(cuModuleGetFunction, &self.kernel, module, "loops");
    free(image.bytes);

    bench_contender contender = {&self, run, fetch};
    trial_measure(trial, row, &contender);
    int best = 0;
    for (int i = 1; i < shapes && problem->parallel[0] <= UINT16_MAX * (int)blocks[i][1]; i++) {
        double host_time, device_time;
        self.block = blocks[i];
        if (trial_time(trial, &contender, &host_time, &device_time) && device_time < row->device_time) {
            row->host_time = host_time;
            row->device_time = device_time;
            best = i;
        }
    }
    snprintf(row->note, sizeof row->note, "a thread for each iteration, %ux%u blocks", blocks[best][0],
             blocks[best][1]);
    CUDA(cuModuleUnload, module);
    end(&self);
}

/* cuBLAS */

static bool load_cublas(bench_cublas *cublas)
{
    static const pl_symbol symbols[] = {
        {"cublasCreate_v2", offsetof(bench_cublas, create)},
        {"cublasDestroy_v2", offsetof(bench_cublas, destroy)},
        {"cublasSgemm_v2", offsetof(bench_cublas, sgemm)},
    };
    int version;
    CUDA(cuDriverGetVersion, &version);
    const char *folders[] = {"", NVIDIA_TOOLKIT "/lib64/"};
    for (int major = version / 1000; major >= 11; major--)
        for (int i = 0; i < COUNT_OF(folders); i++) {
            char path[4096];
            snprintf(path, sizeof path, "%slibcublas.so.%d", folders[i], major);
            if (pl_library_open(path, symbols, PL_COUNT(symbols), cublas, &error))
                return true;
        }
    trial_skip("cublas", "found no libcublas.so that suits the driver");
    return false;
}

static void call_cublas(gpu_contender *self)
{
    const bench_problem *problem = &self->trial->problem;
    void *arrays[MAX_ARRAYS];
    memcpy(arrays, self->arrays, sizeof arrays);
    require(problem->workload->cublas(problem, &self->cublas, arrays), "cuBLAS");
}

void measure_cublas(bench_trial *trial)
{
    gpu_contender self = {.trial = trial, .enqueue = call_cublas};
    if (!trial->problem.workload->cublas || !open_gpu(&self, "cublas") || !load_cublas(&self.cublas))
        return;
    bench_row *row = begin(&self, "cublas");
    /* Its default mode uses no TF32, whose results the check would refuse. */
    require(self.cublas.create(&self.cublas.handle), "cublasCreate");
    snprintf(row->note, sizeof row->note, "no TF32");
    trial_measure(trial, row, &(bench_contender){&self, run, fetch});
    self.cublas.destroy(self.cublas.handle);
    end(&self);
}
