/* NVIDIA GPUs, through the CUDA Driver API. */
#include "plugins/ptx/ptx.h"

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "ptx",
        .priority = 300,
        .open = ptx_open,
        .close = ptx_close,
        .device_info = ptx_device_info,
        .device_open = ptx_device_open,
        .device_close = ptx_device_close,
        .buffer_alloc = ptx_buffer_alloc,
        .buffer_free = ptx_buffer_free,
        .program_create = ptx_program_create,
        .program_destroy = ptx_program_destroy,
        .kernel_get = ptx_kernel_get,
        .queue_create = ptx_queue_create,
        .queue_destroy = ptx_queue_destroy,
        .queue_finish = ptx_queue_finish,
        .write = ptx_write,
        .read = ptx_read,
        .launch = ptx_launch,
        .event_record = ptx_event_record,
        .event_elapsed = ptx_event_elapsed,
        .event_destroy = ptx_event_destroy,
        .copy = ptx_copy,
        .fill = ptx_fill,
        .extension = ptx_extension,
        .kernel_info = ptx_kernel_info,
        .kernel_parameter = ptx_kernel_parameter,
        .call_native = ptx_call_native,
        .compiler_identity = ptx_compiler_identity,
        .program_save = ptx_program_save,
        .recording_create = ptx_recording_create,
        .recording_destroy = ptx_recording_destroy,
        .recording_set = ptx_recording_set,
        .replay = ptx_replay,
        .host_pin = ptx_host_pin,
        .host_unpin = ptx_host_unpin,
        .queue_follow = ptx_queue_follow,
    };
    return &plugin;
}
