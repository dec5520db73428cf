#include "plugins/ptx/power.h"

#include <dlfcn.h>

#define NVML_LIBRARY "libnvidia-ml.so.1"

static void start_nvml(ptx_meter *meter, tornado_pl_error *error)
{
#define SYMBOL(result, name, ...) PL_SYMBOL(nvml_api, name)
    static const pl_symbol symbols[] = {NVML_FUNCTIONS(SYMBOL)};
    void *library = pl_library_open(NVML_LIBRARY, symbols, PL_COUNT(symbols), &meter->api, error);
    if (library && meter->api.nvmlInit_v2() != 0)
        dlclose(library);
    else
        meter->library = library;
}

tornado_pl_status ptx_meter_read(ptx_meter *meter, const char *pci_address, uint32_t *milliwatts,
                                 tornado_pl_error *error)
{
    pthread_mutex_lock(&meter->lock);
    if (!meter->tried)
        start_nvml(meter, error);
    meter->tried = true;
    pthread_mutex_unlock(&meter->lock);
    if (!meter->library)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, NVML_LIBRARY " is missing, or doesn't start");

    nvml_device device;
    unsigned result = meter->api.nvmlDeviceGetHandleByPciBusId_v2(pci_address, &device);
    if (result == 0)
        result = meter->api.nvmlDeviceGetPowerUsage(device, milliwatts);
    if (result != 0)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "NVML has no reading for %s (error %u)", pci_address,
                       result);
    return TORNADO_PL_OK;
}

void ptx_meter_close(ptx_meter *meter)
{
    if (meter->library) {
        meter->api.nvmlShutdown();
        dlclose(meter->library);
    }
    pthread_mutex_destroy(&meter->lock);
}
