/* Any device with OpenCL 1.2 or later, through the ICD loader. The spirv plugin shares the slots. */
#include "plugins/common/opencl/table.h"

const tornado_plugin *tornado_plugin_entry(void)
{
    return &opencl_table;
}
