/* A GPU's power draw, through NVML, which is opened at the first reading. */
#ifndef TORNADO_PTX_POWER_H
#define TORNADO_PTX_POWER_H

#include <pthread.h>

#include "plugins/common/support.h"
#include "plugins/ptx/cuda_api.h"

typedef struct ptx_meter {
    pthread_mutex_t lock;
    bool tried;
    void *library; /* NULL unless NVML has been initialised */
    nvml_api api;
} ptx_meter;

#define PTX_METER_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}

/* NVML numbers the GPUs in its own way, so the address names the one. */
tornado_pl_status ptx_meter_read(ptx_meter *meter, const char *pci_address, uint32_t *milliwatts,
                                 tornado_pl_error *error);
void ptx_meter_close(ptx_meter *meter);

#endif
