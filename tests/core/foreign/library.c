/* Library tasks. The "library" copies an array, through the vendor's own API. */
#include <dlfcn.h>
#include <stdint.h>

#include "tests/core/foreign/kernels.h"

static void *vendors(const char *library, const char *function)
{
    return dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), function);
}

static int copy_with_cuda(const tornado_library_call *call, size_t bytes)
{
    int (*get_context)(void **) = vendors("libcuda.so.1", "cuCtxGetCurrent");
    int (*copy)(void *, void *, size_t, void *) = vendors("libcuda.so.1", "cuMemcpyDtoDAsync_v2");
    void *current = NULL;
    if (get_context(&current) != 0 || current != call->context)
        return -1;
    return copy(call->arguments[0], call->arguments[1], bytes, call->queue);
}

static int copy_with_opencl(const tornado_library_call *call, size_t bytes)
{
    int (*copy)(void *, void *, void *, size_t, size_t, size_t, uint32_t, void *, void *) =
        vendors("libOpenCL.so.1", "clEnqueueCopyBuffer");
    return copy(call->queue, call->arguments[1], call->arguments[0], 0, 0, bytes, 0, NULL, NULL);
}

static int copy_with_level_zero(const tornado_library_call *call, size_t bytes)
{
    int (*copy)(void *, void *, void *, size_t, void *, uint32_t, void *) =
        vendors("libze_loader.so.1", "zeCommandListAppendMemoryCopy");
    return copy(call->queue, call->arguments[0], call->arguments[1], bytes, NULL, 0, NULL);
}

/* (to, from, size_t bytes). It counts its calls in `data`. */
static int copy_array(const tornado_library_call *call)
{
    ++*(int *)call->data;
    size_t bytes = *(size_t *)call->arguments[call->argument_count - 1];
    if (call->device != tornado_device_default())
        return -1;
    if (is_on("ptx"))
        return copy_with_cuda(call, bytes);
    if (strcmp(tornado_device_get_info(call->device)->platform, "Level Zero") == 0)
        return copy_with_level_zero(call, bytes);
    if (is_on("opencl") || is_on("spirv"))
        return copy_with_opencl(call, bytes);
    memcpy(call->arguments[0], call->arguments[1], bytes);
    return 0;
}

static int give_up(const tornado_library_call *call)
{
    return 7 + (int)call->argument_count;
}

static bool runs_libraries(void)
{
    return is_on("cpu") || is_on("ptx") || is_on("opencl") || is_on("spirv");
}

TEST(calls_a_library_between_tasks_with_no_copies)
{
    if (!runs_libraries())
        SKIP("the device has no library tasks");
    int *a = ints(N, 0), *b = ints(N, 0), *out = ints(N, 0), call_count = 0;
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "before", fill, a, 7, N);
    tornado_library_task(g, "t", NULL, copy_array, &call_count, TORNADO_OVERWRITE(b), TORNADO_IN(a),
                         (size_t)BYTES);
    tornado_task(g, "after", add, out, b, 1, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_with_pre_compilation(plan));
    for (int round = 0; round < 3; round++) {
        if (round == 1)
            tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
        if (round == 2)
            tornado_plan_with_concurrent_devices(plan);
        tornado_plan_set_arg(plan, "g.before", 1, round);
        assert_ok(tornado_plan_execute(plan));
        assert_all(out, N, round + 1);
        assert_copied(plan, 0, BYTES);
        assert_metric(plan, TORNADO_LAUNCHES, 3);
    }
    ck_assert_int_eq(call_count, 3);
    tornado_plan_free(plan);
}

TEST(gives_a_library_pointers_inside_arrays)
{
    if (!runs_libraries())
        SKIP("the device has no library tasks");
    int *from = ints(2048, 1), *to = ints(N + 4, 0), call_count = 0;
    from[1024] = 2;
    tornado_graph *g = tornado_graph_new("g");
    tornado_library_task(g, "t", tornado_device_get_info(tornado_device_default())->backend, copy_array,
                         &call_count, TORNADO_OUT(to + 3), TORNADO_IN(from + 1024), (size_t)BYTES);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(to, 3, 0);
    assert_all(to + 3, 1, 2);
    assert_all(to + 4, N - 1, 1);
    assert_all(to + 3 + N, 1, 0);
    tornado_plan_free(plan);
}

TEST(reports_a_library_that_fails_or_is_on_the_wrong_device)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_library_task(g, "t", " CPU", give_up, NULL);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DEVICE, "g.t: 'give_up' returned 7 on cpu:0");
    tornado_plan_with_device(plan, other_device());
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "is for the back end \"CPU\"");
    tornado_plan_free(plan);

    tornado_library_task(g = tornado_graph_new("g"), "t", NULL, give_up, NULL);
    plan = plan_of(g);
    tornado_plan_with_device(plan, other_device());
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "doesn't run library tasks");
    tornado_plan_free(plan);
    assert_fails(tornado_library_task(NULL, "t", NULL, NULL, NULL), TORNADO_ERROR_ARGUMENT, "function");
}
