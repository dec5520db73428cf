/* Modules, their build logs, and kernels. */
#include <stdio.h>
#include <stdlib.h>

#include "plugins/spirv/level_zero/level_zero.h"
#include "support/elf.h"
#include "support/log.h"
#include "support/words.h"

struct tornado_pl_program {
    pl_handle base;
    const level_zero_api *api;
    ze_module_handle_t module;
    pl_kernel_list kernels;
};

/* The caller frees it. NULL if memory ran out. */
static char *build_flags(const level_zero_found *device, const char *users)
{
    /* Intel's compiler otherwise rounds loosely, and keeps offsets within a buffer in 32 bits. */
    const char *exact = device->rounds_correctly ? "-ze-fp32-correctly-rounded-divide-sqrt " : "";
    const char *wide =
        device->info.max_buffer_bytes > UINT32_MAX ? "-ze-opt-greater-than-4GB-buffer-required " : "";
    char *flags;
    return asprintf(&flags, "%s%s%s", exact, wide, users ? users : "") < 0 ? NULL : flags;
}

/* `log` may be NULL. */
static tornado_pl_status build_failure(const level_zero_api *api, ze_result_t result,
                                       ze_module_build_log_handle_t log, tornado_pl_error *error)
{
    char cause[128];
    tornado_pl_status status =
        level_zero_check(result, "zeModuleCreate", &(tornado_pl_error){cause, sizeof cause});
    size_t size = 0;
    if (log)
        api->zeModuleBuildLogGetString(log, &size, NULL);
    char *text = size ? calloc(size + 1, 1) : NULL;
    if (text)
        api->zeModuleBuildLogGetString(log, &size, text);
    const char *meaning =
        result == ZE_RESULT_ERROR_INVALID_NATIVE_BINARY ? "it is no binary for this device: " : "";
    pl_describe(error, "%s%s", meaning, cause);
    pl_describe_log(error, text);
    free(text);
    return status;
}

static tornado_pl_status build(const tornado_pl_device *device, const tornado_pl_source *source,
                               ze_module_handle_t *module, tornado_pl_error *error)
{
    PL_TRY(pl_flags_check(source->flags, error));
    if (pl_elf_machine(source))
        PL_TRY(pl_elf_check(source, error));
    char *flags = build_flags(device->found, source->flags);
    if (!flags)
        return pl_out_of_memory(error);
    ze_module_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = source->format == TORNADO_PL_SPIRV ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE,
        .inputSize = source->byte_count,
        .pInputModule = source->bytes,
        .pBuildFlags = flags,
    };
    const level_zero_api *api = device->api;
    ze_module_build_log_handle_t log = NULL;
    ze_result_t result =
        api->zeModuleCreate(device->context, device->found->handle, &description, module, &log);
    tornado_pl_status status =
        result == ZE_RESULT_SUCCESS ? TORNADO_PL_OK : build_failure(api, result, log, error);
    if (log)
        api->zeModuleBuildLogDestroy(log);
    free(flags);
    return status;
}

tornado_pl_status level_zero_program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                            tornado_pl_program **out, tornado_pl_error *error)
{
    tornado_pl_program *program = malloc(sizeof *program);
    if (!program)
        return pl_out_of_memory(error);
    *program = (tornado_pl_program){.base = device->base, .api = device->api, .kernels = PL_KERNEL_LIST_INIT};
    tornado_pl_status status = build(device, source, &program->module, error);
    *out = pl_keep_if_ok(program, status);
    return status;
}

void level_zero_program_destroy(tornado_pl_program *program)
{
    for (const tornado_pl_kernel *kernel = program->kernels.first; kernel; kernel = kernel->next)
        program->api->zeKernelDestroy(kernel->handle);
    pl_kernel_list_free(&program->kernels);
    program->api->zeModuleDestroy(program->module);
    free(program);
}

static tornado_pl_status make_kernel(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_error *error)
{
    const level_zero_api *api = program->api;
    ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = kernel->name};
    ze_kernel_handle_t handle;
    ze_result_t result = api->zeKernelCreate(program->module, &description, &handle);
    if (result == ZE_RESULT_ERROR_INVALID_KERNEL_NAME)
        return pl_fail(error, TORNADO_PL_FAILED, "the program has no kernel \"%s\"", kernel->name);
    PL_TRY(level_zero_check(result, "zeKernelCreate", error));

    ze_kernel_properties_t about = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    tornado_pl_status status = ZE_CALL(api, error, zeKernelGetProperties, handle, &about);
    if (status != TORNADO_PL_OK) {
        api->zeKernelDestroy(handle);
        return status;
    }
    kernel->handle = handle;
    kernel->info = (tornado_pl_kernel_info){
        .parameter_count = about.numKernelArgs,
        .local_size = {about.requiredGroupSizeX, about.requiredGroupSizeY, about.requiredGroupSizeZ},
    };
    return TORNADO_PL_OK;
}

tornado_pl_status level_zero_kernel_get(tornado_pl_program *program, const char *name,
                                        tornado_pl_kernel **kernel, tornado_pl_error *error)
{
    return pl_kernel_list_get(&program->kernels, program, make_kernel, name, kernel, error);
}

/* The API tells only how many there are. */
tornado_pl_status level_zero_kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                              uint32_t index, tornado_pl_parameter *parameter,
                                              tornado_pl_error *error)
{
    (void)program, (void)kernel, (void)index, (void)parameter, (void)error;
    return TORNADO_PL_OK;
}
