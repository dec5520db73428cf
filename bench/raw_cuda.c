#include "bench/raw_cuda.h"

#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "plugins/ptx/compiler.h"

static cuda_api cuda;
static cuda_module module;
static cuda_stream stream;

#define CUDA(function, ...) require(cuda.function(__VA_ARGS__), #function)

static void require(unsigned result, const char *call)
{
    if (result != 0)
        bench_die("%s failed with error %u", call, result);
}

void raw_open(const char *source)
{
#define SYMBOL(result, name, ...) {#name, offsetof(cuda_api, name)},
    static const pl_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    char message[4096];
    tornado_pl_error error = {message, sizeof message};
    if (!pl_library_open("libcuda.so.1", symbols, PL_COUNT(symbols), &cuda, &error))
        bench_die("%s", message);
    int device, version, major, minor;
    cuda_context context;
    CUDA(cuInit, 0);
    CUDA(cuDriverGetVersion, &version);
    CUDA(cuDeviceGet, &device, 0);
    CUDA(cuDeviceGetAttribute, &major, ATTRIBUTE_MAJOR, device);
    CUDA(cuDeviceGetAttribute, &minor, ATTRIBUTE_MINOR, device);
    CUDA(cuDevicePrimaryCtxRetain, &context, device);
    CUDA(cuCtxPushCurrent_v2, context);
    CUDA(cuStreamCreate, &stream, STREAM_NON_BLOCKING);

    tornado_pl_source text = {.size = sizeof text, .bytes = source, .byte_count = strlen(source)};
    ptx_compiler *compiler;
    ptx_image image;
    if (ptx_compiler_open(version / 1000, major * 10 + minor, &compiler, &error) != TORNADO_PL_OK ||
        ptx_compile(compiler, &text, major * 10 + minor, &image, &error) != TORNADO_PL_OK)
        bench_die("%s", message);
    CUDA(cuModuleLoadDataEx, &module, image.bytes, 0, NULL, NULL);
    free(image.bytes);
    ptx_compiler_close(compiler);
}

cuda_function raw_kernel(const char *name)
{
    cuda_function kernel;
    CUDA(cuModuleGetFunction, &kernel, module, name);
    return kernel;
}

cuda_address raw_buffer(const void *content, size_t bytes)
{
    cuda_address buffer;
    CUDA(cuMemAlloc_v2, &buffer, bytes);
    if (content)
        raw_upload(buffer, content, bytes);
    raw_wait();
    return buffer;
}

void raw_free(cuda_address buffer)
{
    CUDA(cuMemFree_v2, buffer);
}

void raw_upload(cuda_address to, const void *from, size_t bytes)
{
    CUDA(cuMemcpyHtoDAsync_v2, to, from, bytes, stream);
}

void raw_download(void *to, cuda_address from, size_t bytes)
{
    CUDA(cuMemcpyDtoHAsync_v2, to, from, bytes, stream);
}

void raw_copy(cuda_address to, cuda_address from, size_t bytes)
{
    CUDA(cuMemcpyDtoDAsync_v2, to, from, bytes, stream);
}

void raw_launch_list(cuda_function kernel, int rows, int threads, int block, void **arguments)
{
    CUDA(cuLaunchKernel, kernel, (threads + block - 1) / block, rows, 1, block, 1, 1, 0, stream, arguments,
         NULL);
}

void raw_wait(void)
{
    CUDA(cuStreamSynchronize, stream);
}
