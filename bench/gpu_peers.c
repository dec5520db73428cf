/* Direct CUDA, cuBLAS and CUB, on the first NVIDIA GPU. They use the driver and the toolkit themselves, so
 * that no cost of Tornado's is in their times. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/contender.h"
#include "bench/embedded.h"
#include "plugins/common/support.h"
#include "plugins/ptx/cuda_api.h"

EMBED(direct_header, BENCH_FOLDER "/direct.cuh");

enum {
    BLOCK_SHAPES = 4 /* as in direct.cuh */
};

static cuda_api cuda;
static cuda_context context;

static bool open_driver(int *device)
{
#define SYMBOL(result, name, ...) {#name, offsetof(cuda_api, name)},
    static const pl_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    char message[256];
    return pl_library_open("libcuda.so.1", symbols, PL_COUNT(symbols), &cuda,
                           &(tornado_pl_error){message, sizeof message}) &&
           cuda.cuInit(0) == 0 && cuda.cuDeviceGet(device, 0) == 0;
}

int cuda_find_architecture(void)
{
    int device, major, minor;
    if (!open_driver(&device) || cuda.cuDeviceGetAttribute(&major, ATTRIBUTE_MAJOR, device) != 0 ||
        cuda.cuDeviceGetAttribute(&minor, ATTRIBUTE_MINOR, device) != 0)
        return 0;
    return major * 10 + minor;
}

const char *cuda_obstacle(const bench_machine *machine)
{
    return machine->cuda_architecture ? NULL : "there is no NVIDIA GPU";
}

/* Running */

typedef struct gpu_state {
    union {
        cuda_address addresses[MAX_ARRAYS];
        bench_pointer pointers[MAX_ARRAYS];
    };
    cuda_event start, end;
} gpu_state;

/* Does nothing once the contender is out. */
#define CUDA(self, function, ...)                                                                            \
    ((self)->is_out ? (void)0 : require(self, cuda.function(__VA_ARGS__), #function))

static void require(contender *self, unsigned result, const char *call)
{
    if (result == 0)
        return;
    char reason[64];
    snprintf(reason, sizeof reason, "%s failed with error %u", call, result);
    contender_fail(self, reason);
}

static void open_context(void)
{
    int device;
    if (!open_driver(&device) || cuda.cuDevicePrimaryCtxRetain(&context, device) != 0)
        bench_die("can't open the NVIDIA GPU for the peers");
}

/* Each call may come on another thread. */
static gpu_state *enter(const contender *self)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_context);
    cuda.cuCtxPushCurrent_v2(context);
    return self->state;
}

static void leave(void)
{
    cuda.cuCtxPopCurrent_v2(&(cuda_context){NULL});
}

static void open_peer(contender *self)
{
    const bench_problem *problem = self->problem;
    self->state = bench_allocate(1, sizeof(gpu_state));
    gpu_state *state = enter(self);
    CUDA(self, cuEventCreate, &state->start, 0);
    CUDA(self, cuEventCreate, &state->end, 0);
    for (int i = 0; i < problem->array_count; i++) {
        size_t bytes = problem->layout[i].bytes;
        CUDA(self, cuMemAlloc_v2, &state->addresses[i], bytes);
        if (problem->layout[i].is_output)
            CUDA(self, cuMemsetD8Async, state->addresses[i], 0xFF, bytes, NULL);
        else
            CUDA(self, cuMemcpyHtoDAsync_v2, state->addresses[i], problem->array[i], bytes, NULL);
    }
    leave();
}

static double run_peer(contender *self)
{
    gpu_state *state = enter(self);
    float milliseconds = 0;
    if (self->by_device_clock)
        CUDA(self, cuEventRecord, state->start, NULL);
    const char *failure = self->entry(state->pointers, self->problem->size, self->shape);
    if (failure)
        contender_fail(self, failure);
    if (self->by_device_clock)
        CUDA(self, cuEventRecord, state->end, NULL);
    CUDA(self, cuStreamSynchronize, NULL);
    if (self->by_device_clock)
        CUDA(self, cuEventElapsedTime, &milliseconds, state->start, state->end);
    leave();
    return milliseconds * 1e-3;
}

static void fetch_outputs(contender *self)
{
    const bench_problem *problem = self->problem;
    const gpu_state *state = enter(self);
    for (int i = 0; i < problem->array_count; i++)
        if (problem->layout[i].is_output)
            CUDA(self, cuMemcpyDtoHAsync_v2, problem->array[i], state->addresses[i], problem->layout[i].bytes,
                 NULL);
    CUDA(self, cuStreamSynchronize, NULL);
    leave();
}

static void close_peer(contender *self)
{
    if (!self->state)
        return;
    gpu_state *state = enter(self);
    for (int i = 0; i < self->problem->array_count; i++)
        cuda.cuMemFree_v2(state->addresses[i]);
    cuda.cuEventDestroy_v2(state->start);
    cuda.cuEventDestroy_v2(state->end);
    leave();
    free(state);
}

/* Compiling */

/* `before`, the toolkit's folder, and `after`. The caller frees it. */
static char *in_toolkit(const char *before, const char *after)
{
    const char *home = getenv("CUDA_HOME");
    return bench_format("%s%s%s", before, home && *home ? home : NVIDIA_TOOLKIT, after);
}

static void add_owned(pl_words *command, char *word)
{
    pl_words_add(command, word);
    free(word);
}

static bool toolkit_has(const char *file)
{
    char *path = in_toolkit("", file);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

static const char *nvcc_obstacle(const bench_machine *machine)
{
    return cuda_obstacle(machine) ?: toolkit_has("/bin/nvcc") ? NULL : "found no nvcc; set CUDA_HOME";
}

static const char *cublas_obstacle(const bench_machine *machine)
{
    return cuda_obstacle(machine)
               ?: toolkit_has("/lib64/libcublas.so") ? NULL
                                                     : "found no cuBLAS; set CUDA_HOME";
}

static void start_nvcc(pl_words *command, const bench_machine *machine)
{
    add_owned(command, in_toolkit("", "/bin/nvcc"));
    pl_words_split(command, "-x cu -O3 --extended-lambda -w -Xcompiler -fPIC");
    if (machine->cuda_architecture)
        add_owned(command, bench_format("-gencode=arch=compute_%d,code=sm_%d", machine->cuda_architecture,
                                        machine->cuda_architecture));
}

static void write_direct(FILE *source, pl_words *command, const bench_machine *machine, const bench_case *of)
{
    start_nvcc(command, machine);
    fputs(direct_header, source);
    translate_to_cuda(source, of);
    library_write_entry(source, of->workload,
                        "    block_shape = shape;\n"
                        "    call(0, (const bench_pointer *)array, size);\n"
                        "    cudaError_t error = cudaGetLastError();\n"
                        "    return error ? cudaGetErrorString(error) : 0;\n");
}

/* Its default mode uses no TF32, whose results the check would refuse. */
static void write_cublas(FILE *source, pl_words *command, const bench_machine *machine, const bench_case *of)
{
    (void)machine;
    pl_words_split(command, "gcc -O2 -fPIC -Wl,--no-as-needed -lcublas");
    add_owned(command, in_toolkit("-I", "/include"));
    add_owned(command, in_toolkit("-L", "/lib64"));
    add_owned(command, in_toolkit("-Wl,-rpath,", "/lib64"));
    fputs("#include <cublas_v2.h>\nstatic cublasHandle_t handle;\nstatic const float one[] = {1}, zero[] = "
          "{0};\n",
          source);
    char *statements = bench_format("    cublasStatus_t status = handle ? 0 : cublasCreate(&handle);\n"
                                    "    status = status ? status : %s;\n"
                                    "    return status ? cublasGetStatusString(status) : 0;\n",
                                    of->workload->cublas);
    library_write_entry(source, of->workload, statements);
    free(statements);
}

static void write_cub(FILE *source, pl_words *command, const bench_machine *machine, const bench_case *of)
{
    start_nvcc(command, machine);
    fprintf(source, "#include <cub/device/%s>\nstatic void *scratch;\n", of->workload->cub_header);
    char *statements =
        bench_format("    size_t scratch_bytes = 32 << 20;\n"
                     "    cudaError_t error = scratch ? cudaSuccess : cudaMalloc(&scratch, scratch_bytes);\n"
                     "    error = error ? error : %s;\n"
                     "    return error ? cudaGetErrorString(error) : 0;\n",
                     of->workload->cub);
    library_write_entry(source, of->workload, statements);
    free(statements);
}

static bool has_direct(const bench_workload *workload)
{
    return has_loops(workload) || workload->cuda;
}

static bool has_cublas(const bench_workload *workload)
{
    return workload->cublas;
}

static bool has_cub(const bench_workload *workload)
{
    return workload->cub;
}

#define ON_THE_GPU                                                                                           \
    .on[GPU] = true, .open = open_peer, .run = run_peer, .fetch = fetch_outputs, .close = close_peer

const contender_kind cuda_kind = {
    .name = "cuda",
    .shape_count = BLOCK_SHAPES,
    .suits = has_direct,
    .obstacle = nvcc_obstacle,
    .write = write_direct,
    ON_THE_GPU,
};

const contender_kind cublas_kind = {
    .name = "cublas",
    .suits = has_cublas,
    .obstacle = cublas_obstacle,
    .write = write_cublas,
    ON_THE_GPU,
};

const contender_kind cub_kind = {
    .name = "cub",
    .suits = has_cub,
    .obstacle = nvcc_obstacle,
    .write = write_cub,
    ON_THE_GPU,
};
