/* Bitstreams, and which of them the device holds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/fpga/fpga.h"

static void destroy(tornado_pl_program *program)
{
    xclbin_free(&program->file);
    free(program->kernels);
    free(program->bytes);
    free(program);
}

static tornado_pl_status fill(tornado_pl_program *program, const void *bytes, tornado_pl_error *error)
{
    const xclbin *file = &program->file;
    PL_TRY(xclbin_read(bytes, program->byte_count, &program->file, error));
    xclbin_target wanted = program->device->xrt->target;
    if (file->target != wanted)
        return pl_fail(
            error, TORNADO_PL_COMPILE_FAILED,
            "the xclbin was built with \"v++ --target %s\", but XRT runs %s: see XCL_EMULATION_MODE",
            xclbin_target_name(file->target), xclbin_target_name(wanted));
    program->bytes = malloc(program->byte_count);
    program->kernels = calloc(file->kernel_count, sizeof *program->kernels);
    if (!program->bytes || !program->kernels)
        return pl_out_of_memory(error);
    memcpy(program->bytes, bytes, program->byte_count);
    for (uint32_t i = 0; i < file->kernel_count; i++)
        program->kernels[i] = (tornado_pl_kernel){.program = program, .about = &file->kernels[i]};
    return TORNADO_PL_OK;
}

tornado_pl_status fpga_program_get(tornado_pl_device *device, const void *bytes, size_t count,
                                   tornado_pl_program **program, tornado_pl_error *error)
{
    for (tornado_pl_program *known = LIST_FIRST(&device->programs); known; known = LIST_NEXT(known, link))
        if (known->byte_count == count && memcmp(known->bytes, bytes, count) == 0) {
            known->users++;
            *program = known;
            return TORNADO_PL_OK;
        }
    tornado_pl_program *created = malloc(sizeof *created);
    if (!created)
        return pl_out_of_memory(error);
    *created = (tornado_pl_program){.device = device, .users = 1, .byte_count = count};
    tornado_pl_status status = fill(created, bytes, error);
    if (status != TORNADO_PL_OK) {
        destroy(created);
        return status;
    }
    LIST_INSERT_HEAD(&device->programs, created, link);
    *program = created;
    return TORNADO_PL_OK;
}

void fpga_program_release(tornado_pl_program *program)
{
    if (--program->users > 0)
        return;
    LIST_REMOVE(program, link);
    destroy(program);
}

void fpga_kernel_close(tornado_pl_kernel *kernel)
{
    const xrt_api *xrt = kernel->program->device->xrt;
    if (kernel->run)
        xrt->RunClose(kernel->run);
    if (kernel->handle)
        xrt->KernelClose(kernel->handle);
    kernel->run = kernel->handle = NULL;
}

void fpga_unload(tornado_pl_device *device)
{
    tornado_pl_program *program = device->loaded;
    if (!program)
        return;
    for (uint32_t i = 0; i < program->file.kernel_count; i++)
        fpga_kernel_close(&program->kernels[i]);
    device->loaded = NULL;
    fpga_program_release(program);
}

static tornado_pl_status load(tornado_pl_program *program, tornado_pl_error *error)
{
    tornado_pl_device *device = program->device;
    const xclbin *file = &program->file;
    if (device->loaded && memcmp(device->loaded->file.uuid, file->uuid, sizeof file->uuid) == 0)
        return pl_fail(
            error, TORNADO_PL_FAILED,
            "the xclbin has the UUID of the loaded one but other content, so XRT would not load it");
    while (!LIST_EMPTY(&device->placed))
        PL_TRY(fpga_park(device, LIST_FIRST(&device->placed), error));
    fpga_unload(device);
    if (device->xrt->DeviceLoadXclbin(device->handle, program->bytes) != 0)
        return xrt_fail(
            error, TORNADO_PL_FAILED,
            "load the xclbin (is the device's platform \"%s\", and is no other process using it?)",
            file->platform);
    program->users++;
    device->loaded = program;
    return TORNADO_PL_OK;
}

tornado_pl_status fpga_kernel_open(tornado_pl_kernel *kernel, tornado_pl_error *error)
{
    if (kernel->run)
        return TORNADO_PL_OK;
    tornado_pl_program *program = kernel->program;
    tornado_pl_device *device = program->device;
    if (device->loaded != program)
        PL_TRY(load(program, error));
    /* Given several units, XRT would start any, though each may be wired to banks of its own. */
    char name[2 * XCLBIN_NAME_BYTES + 4];
    snprintf(name, sizeof name, "%s:{%s}", kernel->about->name, kernel->about->unit);
    kernel->handle = device->xrt->PLKernelOpen(device->handle, program->file.uuid, name);
    kernel->run = kernel->handle ? device->xrt->RunOpen(kernel->handle) : NULL;
    if (kernel->run)
        return TORNADO_PL_OK;
    fpga_kernel_close(kernel);
    return xrt_fail(error, TORNADO_PL_FAILED, "open kernel '%s'", kernel->about->name);
}
