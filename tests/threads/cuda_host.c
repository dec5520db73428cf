/* A host program that uses CUDA itself. */
#include <cuda.h>
#include <dlfcn.h>

#include "tests/threads/helpers.h"

/* The second step lets cuda.h give the name its version. */
#define CU(function, ...) ck_assert_int_eq(CU_FIND(function)(__VA_ARGS__), CUDA_SUCCESS)
#define CU_FIND(function) ((__typeof__(&(function)))find(#function))

static void *find(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    ck_assert_msg(function, "%s", name);
    return function;
}

static CUcontext current(void)
{
    CUcontext context;
    CU(cuCtxGetCurrent, &context);
    return context;
}

static CUcontext primary_context(void)
{
    CUcontext context;
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxSetCurrent, context);
    return context;
}

static CUcontext own_context(void)
{
    CUcontext context;
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = find("cuCtxCreate_v2");
    ck_assert_int_eq(create(&context, 0, 0), CUDA_SUCCESS);
    return context;
}

static CUcontext no_context(void)
{
    return NULL;
}

enum {
    PINNED_COUNT = 8 << 20
};

#define assert_stays(call) (assert_ok(call), ck_assert(current() == context))

TEST_LOOP(the_current_context_stays, 3)
{
    CUcontext (*const kinds[])(void) = {no_context, primary_context, own_context};
    CU(cuInit, 0);
    CUcontext context = kinds[_i]();
    CUdeviceptr own = 0;
    if (context) {
        CU(cuMemAlloc, &own, sizeof(int));
        CU(cuMemsetD32, own, 77, 1);
    }
    int *x = ints(PINNED_COUNT, 0), *kept = ints(N, 0), value = 77;
    tornado_plan *plan = TASK_PLAN(bump, x, PINNED_COUNT), *resident = plan_of(counter(kept));
    tornado_plan_with_profiler(resident, TORNADO_PROFILER_SILENT);
    for (int i = 0; i < 4; i++)
        assert_stays(tornado_plan_execute(plan));
    assert_stays(tornado_plan_execute(resident));
    assert_stays(ask(resident, kept));
    assert_stays(tornado_run(bump, kept, N));
    assert_stays(tornado_plan_free_device_memory(resident));
    assert_all(x, PINNED_COUNT, 4);
    assert_all(kept, N, 2);
    tornado_plan_free(resident);
    tornado_plan_free(plan);
    assert_stays(tornado_array_free(x));
    if (context)
        CU(cuMemcpyDtoH, &value, own, sizeof value);
    ck_assert_int_eq(value, 77);
}

TEST(a_child_is_told_that_its_parent_used_cuda)
{
    CU(cuInit, 0);
    pid_t child = child_new();
    if (child == 0)
        leave_child(!tornado_device_find("ptx") && strstr(tornado_error(), "fork") &&
                    new_plan_works(tornado_device_find("cpu"), 1));
    assert_exits(child, 0);
}

/* As cudaDeviceReset does. Afterwards the program may start the context again, and get our old addresses. */
TEST_LOOP(a_reset_of_the_device_gives_an_error, 2)
{
    int *x = ints(N, 0), value;
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    for (int i = 0; i < 3; i++)
        assert_ok(tornado_plan_execute(plan));
    CU(cuDevicePrimaryCtxReset, 0);
    CUdeviceptr own = 0;
    if (_i) {
        primary_context();
        CU(cuMemAlloc, &own, BYTES);
        CU(cuMemsetD32, own, 77, N);
    }
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DEVICE_LOST, "reset");
    assert_all(x, N, 3);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, N, 4);
    tornado_plan_free(plan);
    if (!new_plan_works(NULL, 1))
        assert_contains(tornado_error(), "reset");
    if (_i) {
        CU(cuMemcpyDtoH, &value, own, sizeof value);
        ck_assert_int_eq(value, 77);
    }
}
