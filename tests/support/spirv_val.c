#include "tests/support/spirv_val.h"

#include "support/process.h"
#include "tests/support/suite.h"

tornado_pl_status spirv_validate(const void *bytes, size_t byte_count, tornado_pl_error *error)
{
    pl_path directory;
    tornado_pl_status status = pl_directory_create(&directory, error);
    if (status != TORNADO_PL_OK)
        return status;
    pl_path file = pl_path_in(&directory, "module.spv");
    status = pl_file_write(&file, bytes, byte_count, error);
    if (status == TORNADO_PL_OK)
        status =
            pl_run_compiler((char *[]){(char[]){"spirv-val"}, file.text, NULL}, &directory, &file, error);
    pl_directory_remove(directory.text);
    return status;
}

bool has_spirv_val(void)
{
    char reason[256];
    if (spirv_validate("", 0, &(tornado_pl_error){reason, sizeof reason}) != TORNADO_PL_UNAVAILABLE)
        return true;
    suite_note_skip("spirv-val", reason);
    return false;
}

static tornado_plugin unchecked;

static tornado_pl_status create_valid_program(tornado_pl_device *device, const tornado_pl_source *source,
                                              tornado_pl_program **program, tornado_pl_error *error)
{
    tornado_pl_status status = unchecked.program_create(device, source, program, error);
    if (status != TORNADO_PL_OK || source->format != TORNADO_PL_SPIRV)
        return status;
    status = spirv_validate(source->bytes, source->byte_count, error);
    if (status != TORNADO_PL_OK)
        unchecked.program_destroy(*program);
    return status;
}

void spirv_validate_modules_of(tornado_device *device)
{
    if (!unchecked.size)
        unchecked = device->plugin;
    if (device->plugin.program_create == unchecked.program_create)
        device->plugin.program_create = create_valid_program;
}
