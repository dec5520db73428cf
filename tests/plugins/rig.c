#include "tests/plugins/rig.h"

tornado_pl_error *rig_error(void)
{
    static _Thread_local char message[4096];
    static _Thread_local tornado_pl_error error;
    error = (tornado_pl_error){message, sizeof message};
    return &error;
}

test_rig rig_open(const tornado_device *device)
{
    ck_assert_msg(device, "%s", tornado_error());
    test_rig rig = {.id = device->id, .plugin = &device->plugin, .info = &device->info};
    MUST(&rig, device_open, device->backend, device->plugin_index, &rig.device);
    MUST(&rig, queue_create, rig.device, &rig.queue);
    return rig;
}

void rig_close(test_rig *rig)
{
    rig->plugin->queue_destroy(rig->queue);
    rig->plugin->device_close(rig->device);
}

tornado_pl_source rig_source(const test_rig *rig, const char *text)
{
    return (tornado_pl_source){
        .size = sizeof(tornado_pl_source),
        .format = rig->info->formats &
                  (TORNADO_PL_HOST_C | TORNADO_PL_OPENCL_C | TORNADO_PL_CUDA_C | TORNADO_PL_SPIRV),
        .bytes = text,
        .byte_count = strlen(text),
    };
}

tornado_pl_program *rig_compile(const test_rig *rig, const char *text)
{
    tornado_pl_source source = rig_source(rig, text);
    tornado_pl_program *program;
    MUST(rig, program_create, rig->device, &source, &program);
    return program;
}

tornado_pl_kernel *rig_kernel(const test_rig *rig, tornado_pl_program *program, const char *name)
{
    tornado_pl_kernel *kernel;
    MUST(rig, kernel_get, program, name, &kernel);
    return kernel;
}

tornado_pl_buffer *rig_buffer(const test_rig *rig, const void *content, uint64_t bytes)
{
    tornado_pl_buffer *buffer;
    MUST(rig, buffer_alloc, rig->device, bytes, 0, &buffer);
    if (content)
        MUST(rig, write, rig->queue, buffer, 0, content, bytes);
    MUST(rig, queue_finish, rig->queue);
    return buffer;
}

void rig_read(const test_rig *rig, void *to, tornado_pl_buffer *from, uint64_t bytes)
{
    MUST(rig, read, rig->queue, to, from, 0, bytes);
    MUST(rig, queue_finish, rig->queue);
}
