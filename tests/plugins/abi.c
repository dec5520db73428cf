/* Plugins that are already built depend on every number here. Add lines; never change one. */
#include <tornado/plugin.h>

#include "tests/support/suite.h"

#define PIN(type, field, offset) ck_assert_uint_eq(offsetof(type, field), offset)

TEST(slots_stay_where_they_are)
{
    ck_assert_int_eq(TORNADO_PLUGIN_ABI_MAJOR, 1);
    PIN(tornado_plugin, size, 0);
    PIN(tornado_plugin, abi_major, 4);
    PIN(tornado_plugin, abi_minor, 6);
    PIN(tornado_plugin, name, 8);
    PIN(tornado_plugin, priority, 16);
    PIN(tornado_plugin, open, 24);
    PIN(tornado_plugin, close, 32);
    PIN(tornado_plugin, device_info, 40);
    PIN(tornado_plugin, device_open, 48);
    PIN(tornado_plugin, device_close, 56);
    PIN(tornado_plugin, buffer_alloc, 64);
    PIN(tornado_plugin, buffer_free, 72);
    PIN(tornado_plugin, program_create, 80);
    PIN(tornado_plugin, program_destroy, 88);
    PIN(tornado_plugin, kernel_get, 96);
    PIN(tornado_plugin, queue_create, 104);
    PIN(tornado_plugin, queue_destroy, 112);
    PIN(tornado_plugin, queue_finish, 120);
    PIN(tornado_plugin, write, 128);
    PIN(tornado_plugin, read, 136);
    PIN(tornado_plugin, launch, 144);
    PIN(tornado_plugin, event_record, 152);
    PIN(tornado_plugin, event_elapsed, 160);
    PIN(tornado_plugin, event_destroy, 168);
    PIN(tornado_plugin, copy, 176);
    PIN(tornado_plugin, fill, 184);
    PIN(tornado_plugin, buffer_import, 192);
    PIN(tornado_plugin, extension, 200);
    PIN(tornado_plugin, kernel_info, 208);
    PIN(tornado_plugin, kernel_parameter, 216);
    PIN(tornado_plugin, call_native, 224);
    PIN(tornado_plugin, compiler_identity, 232);
    PIN(tornado_plugin, program_save, 240);
    PIN(tornado_plugin, recording_create, 248);
    PIN(tornado_plugin, recording_destroy, 256);
    PIN(tornado_plugin, recording_set, 264);
    PIN(tornado_plugin, replay, 272);
    PIN(tornado_plugin, host_pin, 280);
    PIN(tornado_plugin, host_unpin, 288);
    PIN(tornado_plugin, queue_follow, 296);
    PIN(tornado_plugin, traits, 304);

    ck_assert_str_eq(TORNADO_PL_POWER, "power");
    PIN(tornado_pl_power, size, 0);
    PIN(tornado_pl_power, read, 8);
}

TEST(fields_stay_where_they_are)
{
    PIN(tornado_pl_error, message, 0);
    PIN(tornado_pl_error, capacity, 8);

    PIN(tornado_pl_device_info, size, 0);
    PIN(tornado_pl_device_info, kind, 4);
    PIN(tornado_pl_device_info, formats, 8);
    PIN(tornado_pl_device_info, features, 12);
    PIN(tornado_pl_device_info, name, 16);
    PIN(tornado_pl_device_info, platform, 144);
    PIN(tornado_pl_device_info, driver_version, 272);
    PIN(tornado_pl_device_info, language_version, 400);
    PIN(tornado_pl_device_info, pci_address, 464);
    PIN(tornado_pl_device_info, global_memory_bytes, 480);
    PIN(tornado_pl_device_info, max_buffer_bytes, 488);
    PIN(tornado_pl_device_info, local_memory_bytes, 496);
    PIN(tornado_pl_device_info, cache_bytes, 504);
    PIN(tornado_pl_device_info, max_groups, 512);
    PIN(tornado_pl_device_info, max_local_size, 536);
    PIN(tornado_pl_device_info, max_group_items, 548);
    PIN(tornado_pl_device_info, compute_units, 552);
    PIN(tornado_pl_device_info, subgroup_size, 556);
    PIN(tornado_pl_device_info, vector_bytes, 560);
    PIN(tornado_pl_device_info, vector_registers, 564);
    PIN(tornado_pl_device_info, argument_alignment, 568);
    PIN(tornado_pl_device_info, efficient_copy_bytes, 576);

    PIN(tornado_pl_source, size, 0);
    PIN(tornado_pl_source, format, 4);
    PIN(tornado_pl_source, bytes, 8);
    PIN(tornado_pl_source, byte_count, 16);
    PIN(tornado_pl_source, strict_math, 24);
    PIN(tornado_pl_source, flags, 32);
    PIN(tornado_pl_source, path, 40);
    PIN(tornado_pl_source, kernel_names, 48);
    PIN(tornado_pl_source, kernel_count, 56);
    PIN(tornado_pl_source, progress, 64);

    PIN(tornado_pl_sink, put, 0);
    PIN(tornado_pl_sink, context, 8);

    PIN(tornado_pl_kernel_info, size, 0);
    PIN(tornado_pl_kernel_info, parameter_count, 4);
    PIN(tornado_pl_kernel_info, local_size, 8);
    PIN(tornado_pl_kernel_info, max_group_items, 20);
    PIN(tornado_pl_kernel_info, is_serial, 24);

    PIN(tornado_pl_parameter, size, 0);
    PIN(tornado_pl_parameter, kind, 4);
    PIN(tornado_pl_parameter, bytes, 8);
    PIN(tornado_pl_parameter, name, 12);

    PIN(tornado_pl_launch, size, 0);
    PIN(tornado_pl_launch, argument_count, 4);
    PIN(tornado_pl_launch, arguments, 8);
    PIN(tornado_pl_launch, groups, 16);
    PIN(tornado_pl_launch, local_size, 40);
    PIN(tornado_pl_launch, local_bytes, 56);

    PIN(tornado_pl_argument, buffer, 0);
    PIN(tornado_pl_argument, offset, 8);
    PIN(tornado_pl_argument, value, 16);
    PIN(tornado_pl_argument, bytes, 24);
    ck_assert_uint_eq(sizeof(tornado_pl_argument), 32); /* passed in arrays, so it can't even grow */
}

TEST(constants_keep_their_values)
{
    ck_assert_int_eq(TORNADO_PL_OK, 0);
    ck_assert_int_eq(TORNADO_PL_UNAVAILABLE, 1);
    ck_assert_int_eq(TORNADO_PL_OUT_OF_MEMORY, 2);
    ck_assert_int_eq(TORNADO_PL_COMPILE_FAILED, 3);
    ck_assert_int_eq(TORNADO_PL_DEVICE_LOST, 4);
    ck_assert_int_eq(TORNADO_PL_FAILED, 5);
    ck_assert_int_eq(TORNADO_PL_CPU, 0);
    ck_assert_int_eq(TORNADO_PL_GPU, 1);
    ck_assert_int_eq(TORNADO_PL_FPGA, 2);
    ck_assert_int_eq(TORNADO_PL_ACCELERATOR, 3);
    ck_assert_int_eq(TORNADO_PL_HOST_C, 1);
    ck_assert_int_eq(TORNADO_PL_OPENCL_C, 2);
    ck_assert_int_eq(TORNADO_PL_CUDA_C, 4);
    ck_assert_int_eq(TORNADO_PL_PTX, 8);
    ck_assert_int_eq(TORNADO_PL_SPIRV, 16);
    ck_assert_int_eq(TORNADO_PL_BINARY, 32);
    ck_assert_int_eq(TORNADO_PL_HLS_C, 64);
    ck_assert_int_eq(TORNADO_PL_FP64, 1);
    ck_assert_int_eq(TORNADO_PL_ATOMICS_64, 2);
    ck_assert_int_eq(TORNADO_PL_EXACT_FP32, 4);
    ck_assert_int_eq(TORNADO_PL_FAULTY_VECTORISER, 16);
    ck_assert_int_eq(TORNADO_PL_FLUSHES_DENORMALS, 32);
    ck_assert_int_eq(TORNADO_PL_HOST_MEMORY, 8);
    ck_assert_int_eq(TORNADO_PL_UNKNOWN, 0);
    ck_assert_int_eq(TORNADO_PL_BUFFER, 1);
    ck_assert_int_eq(TORNADO_PL_SCALAR, 2);
    ck_assert_int_eq(TORNADO_PL_INTEGER, 3);
    ck_assert_int_eq(TORNADO_PL_FLOAT, 4);
    ck_assert_int_eq(TORNADO_PL_SPECIAL, 5);
}
