/* The loader refuses a driver that lacks any of these. */
#include <level_zero/ze_api.h>

#define EMPTY(prefix, name)                                                                                  \
    ze_result_t prefix##Get##name##ProcAddrTable(ze_api_version_t version, void *table);                     \
    ze_result_t prefix##Get##name##ProcAddrTable(ze_api_version_t version, void *table)                      \
    {                                                                                                        \
        return ZE_RESULT_SUCCESS;                                                                            \
    }

EMPTY(ze, CommandQueue)
EMPTY(ze, Fence)
EMPTY(ze, Image)
EMPTY(ze, PhysicalMem)
EMPTY(ze, Sampler)
EMPTY(ze, VirtualMem)

EMPTY(zet, CommandList)
EMPTY(zet, Context)
EMPTY(zet, Debug)
EMPTY(zet, Device)
EMPTY(zet, Kernel)
EMPTY(zet, Metric)
EMPTY(zet, MetricGroup)
EMPTY(zet, MetricQuery)
EMPTY(zet, MetricQueryPool)
EMPTY(zet, MetricStreamer)
EMPTY(zet, Module)
EMPTY(zet, TracerExp)

EMPTY(zes, Device)
EMPTY(zes, Diagnostics)
EMPTY(zes, Driver)
EMPTY(zes, Engine)
EMPTY(zes, FabricPort)
EMPTY(zes, Fan)
EMPTY(zes, Firmware)
EMPTY(zes, Frequency)
EMPTY(zes, Led)
EMPTY(zes, Memory)
EMPTY(zes, PerformanceFactor)
EMPTY(zes, Power)
EMPTY(zes, Psu)
EMPTY(zes, Ras)
EMPTY(zes, Scheduler)
EMPTY(zes, Standby)
EMPTY(zes, Temperature)
