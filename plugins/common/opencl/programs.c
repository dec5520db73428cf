/* Programs, their build logs, and kernels. */
#include <stdio.h>
#include <stdlib.h>

#include "plugins/common/opencl/opencl.h"
#include "support/log.h"
#include "support/words.h"

struct tornado_pl_program {
    pl_handle base;
    tornado_pl_device *device;
    cl_program handle;
    pl_kernel_list kernels;
};

static tornado_pl_status load(tornado_pl_program *program, const tornado_pl_source *source,
                              tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    cl_int result;
    if (source->format == TORNADO_PL_BINARY && PL_FIELD(source, path) && !device->takes_any_binary)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED,
                       "it is a binary, and this device takes a kernel only as %s",
                       device->load_spirv ? "SPIR-V" : "OpenCL C");
    if (source->format == TORNADO_PL_BINARY) {
        const unsigned char *bytes = source->bytes;
        program->handle = device->api->clCreateProgramWithBinary(device->context, 1, &device->id,
                                                                 &source->byte_count, &bytes, NULL, &result);
        return opencl_check(result, "clCreateProgramWithBinary", error);
    }
    if (source->format == TORNADO_PL_SPIRV && device->load_spirv) {
        program->handle = device->load_spirv(device->context, source->bytes, source->byte_count, &result);
        return opencl_check(result, "clCreateProgramWithIL", error);
    }
    if (source->format != TORNADO_PL_OPENCL_C)
        return pl_fail(error, TORNADO_PL_FAILED,
                       "the opencl back end takes only OpenCL C and device binaries");
    const char *parts[] = {source->strict_math ? "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" : "#line 1\n",
                           source->bytes};
    program->handle = device->api->clCreateProgramWithSource(device->context, 2, parts, NULL, &result);
    return opencl_check(result, "clCreateProgramWithSource", error);
}

static tornado_pl_status build_failure(tornado_pl_program *program, cl_int result, tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    char cause[128];
    tornado_pl_status status =
        opencl_check(result, "clBuildProgram", &(tornado_pl_error){cause, sizeof cause});
    size_t size = 0;
    device->api->clGetProgramBuildInfo(program->handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        device->api->clGetProgramBuildInfo(program->handle, device->id, CL_PROGRAM_BUILD_LOG, size, log,
                                           NULL);
    pl_describe(error, "%s", cause);
    pl_describe_log(error, log);
    free(log);
    return status == TORNADO_PL_FAILED ? TORNADO_PL_COMPILE_FAILED : status;
}

static tornado_pl_status build(tornado_pl_program *program, const tornado_pl_source *source,
                               tornado_pl_error *error)
{
    const char *flags = source->flags;
    PL_TRY(pl_flags_check(flags, error));

    const tornado_pl_device *device = program->device;
    char *options;
    /* With no -w, some drivers count their warnings on the program's stderr. */
    if (asprintf(&options, "-w%s%s%s%s",
                 PL_FIELD(source, path) && source->format == TORNADO_PL_OPENCL_C ? " -cl-kernel-arg-info"
                                                                                 : "",
                 device->rounds_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "", flags ? " " : "",
                 flags ? flags : "") < 0)
        return pl_out_of_memory(error);
    cl_int result = device->api->clBuildProgram(program->handle, 1, &device->id, options, NULL, NULL);
    free(options);
    return result == CL_SUCCESS ? TORNADO_PL_OK : build_failure(program, result, error);
}

void opencl_program_destroy(tornado_pl_program *program)
{
    const opencl_api *api = program->device->api;
    for (const tornado_pl_kernel *kernel = program->kernels.first; kernel; kernel = kernel->next)
        api->clReleaseKernel(kernel->handle);
    pl_kernel_list_free(&program->kernels);
    if (program->handle)
        api->clReleaseProgram(program->handle);
    free(program);
}

tornado_pl_status opencl_program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **out, tornado_pl_error *error)
{
    tornado_pl_program *program = malloc(sizeof *program);
    if (!program)
        return pl_out_of_memory(error);
    *program = (tornado_pl_program){.base = device->base, .device = device, .kernels = PL_KERNEL_LIST_INIT};
    /* Oclgrind's programs share one LLVM context, which it doesn't guard. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    if (device->builds_one_at_a_time)
        pthread_mutex_lock(&turn);
    tornado_pl_status status = load(program, source, error);
    if (status == TORNADO_PL_OK)
        status = build(program, source, error);
    if (device->builds_one_at_a_time)
        pthread_mutex_unlock(&turn);
    if (status == TORNADO_PL_OK)
        *out = program;
    else
        opencl_program_destroy(program);
    return status;
}

static tornado_pl_status make_kernel(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_error *error)
{
    cl_int result;
    kernel->handle = program->device->api->clCreateKernel(program->handle, kernel->name, &result);
    if (result == CL_INVALID_KERNEL_NAME)
        return pl_fail(error, TORNADO_PL_FAILED, "the program has no kernel \"%s\"", kernel->name);
    PL_TRY(opencl_check(result, "clCreateKernel", error));
    opencl_describe_kernel(program->device, kernel->handle, &kernel->info);
    return TORNADO_PL_OK;
}

tornado_pl_status opencl_kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    return pl_kernel_list_get(&program->kernels, program, make_kernel, name, kernel, error);
}

tornado_pl_status opencl_kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error)
{
    (void)error;
    opencl_describe_parameter(program->device->api, kernel->handle, index, parameter);
    return TORNADO_PL_OK;
}
