#include "tests/faults/usage.h"

#include <dlfcn.h>
#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers', for which gcc has no header */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static long heap_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return (long)__sanitizer_get_current_allocated_bytes();
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

static long resident_bytes(void)
{
    char text[256] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    strtol(text, &rest, 10);
    return strtol(rest, NULL, 10) * getpagesize();
}

static long count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    long count = 0;
    for (int c; (c = fgetc(file)) != EOF;)
        count += c == '\n';
    fclose(file);
    return count;
}

static long count_files(const char *pattern)
{
    glob_t found;
    ck_assert_int_eq(glob(pattern, GLOB_NOSORT, NULL, &found), 0);
    long count = (long)found.gl_pathc;
    globfree(&found);
    return count;
}

#define CUDA(name, ...) ((int (*)(__VA_ARGS__))dlsym(cuda, name))

/* All that is in use on the GPU, through whichever API. */
static long nvidia_bytes(const char *pci_address)
{
    static void *cuda, *context;
    int device;
    size_t vacant, all;
    cuda = cuda ?: dlopen("libcuda.so.1", RTLD_NOW);
    if (!cuda || CUDA("cuInit", unsigned)(0) ||
        CUDA("cuDeviceGetByPCIBusId", int *, const char *)(&device, pci_address) ||
        (!context && CUDA("cuDevicePrimaryCtxRetain", void **, int)(&context, device)) ||
        CUDA("cuCtxPushCurrent_v2", void *)(context))
        return -1;
    int failure = CUDA("cuMemGetInfo_v2", size_t *, size_t *)(&vacant, &all);
    CUDA("cuCtxPopCurrent_v2", void **)(&context);
    return failure ? -1 : (long)(all - vacant);
}

static long device_bytes(const tornado_device_info *info)
{
    if (strcmp(info->backend, "remote") == 0)
        return remote_counters()->live_bytes[0] + remote_counters()->live_bytes[1];
    return strstr(info->name, "NVIDIA") ? nvidia_bytes(info->pci_address) : -1;
}

usage usage_now(const tornado_device *device)
{
    /* A sanitizer holds on to what is freed, and maps more to do so. */
    bool is_sanitized = __sanitizer_get_current_allocated_bytes;
    usage now;
    now.of[DEVICE_BYTES] = device_bytes(tornado_device_get_info(device));
    now.of[HEAP_BYTES] = heap_bytes();
    now.of[RESIDENT_BYTES] = is_sanitized ? -1 : resident_bytes();
    now.of[MAPPINGS] = is_sanitized ? -1 : count_lines("/proc/self/maps");
    now.of[THREADS] = count_files("/proc/self/task/*");
    now.of[DESCRIPTORS] = count_files("/proc/self/fd/*");
    return now;
}
