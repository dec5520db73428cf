/* Modules and their kernels. */
#include "plugins/ptx/prebuilt.h"
#include "plugins/ptx/ptx.h"
#include "support/log.h"

struct tornado_pl_program {
    tornado_pl_device *device;
    cuda_module module;
    ptx_image image; /* if we compiled it */
};

static tornado_pl_status load_module(tornado_pl_program *program, const void *image, tornado_pl_error *error)
{
    char cause[256], log[4096] = "";
    unsigned options[] = {LOAD_ERROR_LOG, LOAD_ERROR_LOG_BYTES};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size in the pointer's place */
    void *values[] = {log, (void *)(sizeof log - 1)};
    tornado_pl_error failure = {cause, sizeof cause};
    tornado_pl_status status = CALL_IN_CONTEXT(program->device, &failure, cuModuleLoadDataEx,
                                               &program->module, image, PL_COUNT(options), options, values);
    if (status == TORNADO_PL_OK)
        return status;
    pl_describe(error, "%s", cause);
    pl_describe_log(error, log);
    return status == TORNADO_PL_FAILED ? TORNADO_PL_COMPILE_FAILED : status;
}

tornado_pl_status ptx_program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                     tornado_pl_program **out, tornado_pl_error *error)
{
    if (!(source->format & (TORNADO_PL_CUDA_C | TORNADO_PL_PTX | TORNADO_PL_BINARY)))
        return pl_fail(error, TORNADO_PL_FAILED, "the ptx back end takes only CUDA C, PTX and its binaries");
    tornado_pl_program *program = malloc(sizeof *program);
    if (!program)
        return pl_out_of_memory(error);
    program->device = device;

    ptx_image image = {0};
    tornado_pl_status status = TORNADO_PL_OK;
    if (source->format == TORNADO_PL_CUDA_C)
        status = ptx_compile(device->gpu->compiler, source, device->gpu->architecture, &image, error);
    if (source->format == TORNADO_PL_BINARY)
        status = ptx_binary_check(source, error);
    if (status == TORNADO_PL_OK)
        status = load_module(program, image.bytes ? image.bytes : source->bytes, error);
    if (status == TORNADO_PL_OK)
        program->image = image;
    else
        free(image.bytes);
    *out = pl_keep_if_ok(program, status);
    return status;
}

void ptx_program_destroy(tornado_pl_program *program)
{
    CALL_IN_CONTEXT(program->device, NULL, cuModuleUnload, program->module);
    free(program->image.bytes);
    free(program);
}

tornado_pl_status ptx_compiler_identity(tornado_pl_device *device, const tornado_pl_source *source,
                                        const tornado_pl_sink *to, tornado_pl_error *error)
{
    (void)source, (void)error;
    ptx_compiler_identify(device->gpu->compiler, to);
    to->put(to->context, &device->gpu->architecture, sizeof device->gpu->architecture);
    return TORNADO_PL_OK;
}

tornado_pl_status ptx_program_save(tornado_pl_program *program, const tornado_pl_sink *to,
                                   tornado_pl_error *error)
{
    if (!program->image.bytes || program->image.is_ptx)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "NVRTC made no cubin of the program");
    to->put(to->context, program->image.bytes, program->image.byte_count);
    return TORNADO_PL_OK;
}

static tornado_pl_status find_function(tornado_pl_program *program, const char *name, cuda_function *function,
                                       tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    unsigned result = device->api->cuModuleGetFunction(function, program->module, name);
    const char *symbol =
        result && device->api->has_12_4 ? ptx_mangled_name(device->api, program->module, name) : NULL;
    if (symbol)
        result = device->api->cuModuleGetFunction(function, program->module, symbol);
    return ptx_check(device->api, result, "cuModuleGetFunction", error);
}

tornado_pl_status ptx_kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                 tornado_pl_error *error)
{
    char cause[256];
    tornado_pl_error failure = {cause, sizeof cause};
    cuda_function function = NULL;
    tornado_pl_status status =
        IN_CONTEXT(program->device, &failure, find_function(program, name, &function, &failure));
    if (status != TORNADO_PL_OK)
        return pl_fail(error, status, "can't get the kernel \"%s\": %s", name, cause);
    *kernel = (tornado_pl_kernel *)function;
    return TORNADO_PL_OK;
}

tornado_pl_status ptx_kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                  tornado_pl_kernel_info *info, tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    if (!device->api->has_12_4)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the driver is older than CUDA 12.4");
    return IN_CONTEXT(device, error,
                      (ptx_describe_kernel(device->api, (cuda_function)kernel, info), TORNADO_PL_OK));
}

tornado_pl_status ptx_kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel, uint32_t index,
                                       tornado_pl_parameter *parameter, tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    return IN_CONTEXT(
        device, error,
        (parameter->bytes = ptx_parameter_bytes(device->api, (cuda_function)kernel, index), TORNADO_PL_OK));
}
