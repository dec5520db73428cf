/* Puts each buffer where its argument is wired to, and runs the kernel.
 *
 * One buffer may be behind two arguments that need it in different places. The second then gets a twin, and
 * what the kernel changes there is copied back. A kernel can't tell: HLS assumes that no pointer reads what
 * another writes. */
#include <stdlib.h>
#include <string.h>

#include "plugins/fpga/fpga.h"

/* Vitis widens a kernel's ports to this, and assumes that its pointers are so aligned. */
enum {
    POINTER_ALIGNMENT = 64
};

typedef struct twin {
    struct twin *next;
    tornado_pl_buffer *original, *copy;
    char before[];
} twin;

typedef struct call {
    tornado_pl_device *device;
    tornado_pl_kernel *kernel;
    twin *twins;
    tornado_pl_error *error;
} call;

static tornado_pl_status make_twin(call *c, tornado_pl_buffer *original, tornado_pl_buffer **copy)
{
    twin *t = malloc(sizeof *t + original->bytes);
    *copy = t ? fpga_buffer_new(original->bytes) : NULL;
    if (!*copy) {
        free(t);
        return pl_out_of_memory(c->error);
    }
    *t = (twin){c->twins, original, *copy};
    c->twins = t;
    PL_TRY(fpga_read(c->device, t->before, original, 0, original->bytes, c->error));
    return fpga_write(c->device, *copy, 0, t->before, original->bytes, c->error);
}

static tornado_pl_status merge_twin(call *c, const twin *t)
{
    PL_TRY(fpga_park(c->device, t->copy, c->error));
    const char *after = t->copy->host;
    if (memcmp(after, t->before, t->copy->bytes) == 0)
        return TORNADO_PL_OK;
    PL_TRY(fpga_park(c->device, t->original, c->error));
    for (uint64_t i = 0; i < t->copy->bytes; i++)
        if (after[i] != t->before[i])
            t->original->host[i] = after[i];
    return TORNADO_PL_OK;
}

static tornado_pl_status provide(call *c, int index, const tornado_pl_argument *argument, uint64_t *address)
{
    const xrt_api *xrt = c->device->xrt;
    const xclbin_kernel *about = c->kernel->about;
    fpga_place place = {xrt->KernelArgGroupId(c->kernel->handle, index),
                        -argument->offset % POINTER_ALIGNMENT};
    if (place.bank < 0)
        return xrt_fail(c->error, TORNADO_PL_FAILED, "find the memory bank of argument '%s' of kernel '%s'",
                        about->arguments[index].name, about->name);
    tornado_pl_buffer *buffer = argument->buffer;
    if (buffer->is_pinned && !fpga_is_at(buffer, place))
        PL_TRY(make_twin(c, argument->buffer, &buffer));
    buffer->is_pinned = true;
    PL_TRY(fpga_place_buffer(c->device, buffer, place, c->error));
    *address = xrt->BOAddress(buffer->object) + place.padding + argument->offset;
    return TORNADO_PL_OK;
}

static tornado_pl_status set_argument(call *c, int index, const tornado_pl_argument *argument)
{
    const xclbin_argument *wanted = &c->kernel->about->arguments[index];
    /* XRT may copy whole registers, whatever size it is given. */
    uint64_t registers[XCLBIN_MAX_REGISTER_BYTES / sizeof(uint64_t) + 1];
    memset(registers, 0, wanted->register_bytes + sizeof *registers);
    if (argument->value)
        memcpy(registers, argument->value, argument->bytes);
    else if (argument->buffer)
        PL_TRY(provide(c, index, argument, registers));
    if (c->device->xrt->set_argument(c->kernel->run, index, registers, wanted->register_bytes) != 0)
        return xrt_fail(c->error, TORNADO_PL_FAILED, "set argument '%s' of kernel '%s'", wanted->name,
                        c->kernel->about->name);
    return TORNADO_PL_OK;
}

static const char *describe_state(enum ert_cmd_state state)
{
    switch (state) {
    case ERT_CMD_STATE_ABORT:
        return "was aborted";
    case ERT_CMD_STATE_TIMEOUT:
        return "timed out";
    case ERT_CMD_STATE_NORESPONSE:
        return "doesn't respond, so the device may need a reset";
    default:
        return "ended with an error";
    }
}

static tornado_pl_status run(call *c, const tornado_pl_launch *launch)
{
    const xrt_api *xrt = c->device->xrt;
    tornado_pl_kernel *kernel = c->kernel;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        PL_TRY(set_argument(c, (int)i, &launch->arguments[i]));
    if (xrt->RunStart(kernel->run) != 0) {
        fpga_kernel_close(kernel);
        return xrt_fail(c->error, TORNADO_PL_FAILED, "start kernel '%s'", kernel->about->name);
    }
    enum ert_cmd_state state = xrt->RunWait(kernel->run);
    if (state != ERT_CMD_STATE_COMPLETED) {
        fpga_kernel_close(kernel);
        return pl_fail(c->error, TORNADO_PL_FAILED, "kernel '%s' %s (XRT's command state %d)",
                       kernel->about->name, describe_state(state), state);
    }
    for (const twin *t = c->twins; t; t = t->next)
        PL_TRY(merge_twin(c, t));
    return TORNADO_PL_OK;
}

/* XRT checks none of this. */
static tornado_pl_status check(const xclbin_kernel *kernel, const tornado_pl_launch *launch,
                               tornado_pl_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        if (launch->groups[axis] != 1 || launch->local_size[axis] != 1)
            return pl_fail(error, TORNADO_PL_FAILED, "kernel '%s' runs as one work-item, so it takes no grid",
                           kernel->name);
    if (launch->argument_count != kernel->argument_count)
        return pl_fail(error, TORNADO_PL_FAILED, "kernel '%s' takes %u arguments, not %u", kernel->name,
                       kernel->argument_count, launch->argument_count);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const tornado_pl_argument *given = &launch->arguments[i];
        const xclbin_argument *wanted = &kernel->arguments[i];
        if (wanted->kind == TORNADO_PL_SPECIAL || (wanted->kind == TORNADO_PL_BUFFER) != !given->value ||
            (given->value && given->bytes != wanted->bytes))
            return pl_fail(error, TORNADO_PL_FAILED,
                           "argument '%s' of kernel '%s' has the wrong kind or size", wanted->name,
                           kernel->name);
    }
    return TORNADO_PL_OK;
}

tornado_pl_status fpga_launch(tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                              tornado_pl_error *error)
{
    PL_TRY(check(kernel->about, launch, error));
    PL_TRY(fpga_kernel_open(kernel, error));
    call c = {.device = kernel->program->device, .kernel = kernel, .error = error};
    tornado_pl_status status = run(&c, launch);
    for (uint32_t i = 0; i < launch->argument_count; i++)
        if (!launch->arguments[i].value && launch->arguments[i].buffer)
            launch->arguments[i].buffer->is_pinned = false;
    for (twin *t = c.twins, *next; t; t = next) {
        next = t->next;
        fpga_buffer_free(c.device, t->copy);
        free(t);
    }
    return status;
}
