#include "tests/plugins/stand_in/nvml.h"

#include <string.h>

#include "plugins/ptx/cuda_api.h"

#define PROTOTYPE(result, name, ...) result name(__VA_ARGS__);
NVML_FUNCTIONS(PROTOTYPE)

nvml_stand_in_state nvml_stand_in;

unsigned nvmlInit_v2(void)
{
    nvml_stand_in.users += nvml_stand_in.init_result == 0;
    return nvml_stand_in.init_result;
}

unsigned nvmlShutdown(void)
{
    nvml_stand_in.users--;
    return 0;
}

unsigned nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvml_device *device)
{
    *device = (nvml_device)&nvml_stand_in;
    return nvml_stand_in.users == 0 || strcmp(address, "0000:3b:00.0") != 0;
}

unsigned nvmlDeviceGetPowerUsage(nvml_device device, unsigned *milliwatts)
{
    if (nvml_stand_in.power_result || device != (nvml_device)&nvml_stand_in)
        return 1;
    *milliwatts = STAND_IN_MILLIWATTS;
    return 0;
}
