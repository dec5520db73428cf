/* The one driver and its one device. */
#include <string.h>
#include <sys/param.h>

#include "tests/level_zero/objects.h"

#define QUERY(type, what)                                                                                    \
    ({                                                                                                       \
        type value_;                                                                                         \
        CL(clGetDeviceInfo(device, what, sizeof value_, &value_, NULL));                                     \
        value_;                                                                                              \
    })

enum {
    MAX_PLATFORMS = 8
};

static cl_device_id device;
static char driver;
static atomic_ulong clock_step, stepped_clock;

cl_device_id opencl_device(void)
{
    return device;
}

void check_device(ze_device_handle_t handle)
{
    RULE((void *)handle == device, "%p is no device", (void *)handle);
}

static ze_result_t init(ze_init_flags_t flags)
{
    MAY_FAIL(zeInit);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS) && !device; i++) {
        cl_device_id first;
        char languages[256] = "";
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &first, NULL) == CL_SUCCESS)
            clGetDeviceInfo(first, CL_DEVICE_IL_VERSION, sizeof languages, languages, NULL);
        if (strstr(languages, "SPIR-V"))
            device = first;
    }
    return device ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

/* The protocol of every call that gives a list. Returns how many items to fill in. */
static uint32_t settle_count(uint32_t *count, const void *items, uint32_t available)
{
    bool asks_for_count = !*count || !items;
    *count = *count ? MIN(*count, available) : available;
    return asks_for_count ? 0 : *count;
}

static ze_result_t driver_get(uint32_t *count, ze_driver_handle_t *drivers)
{
    MAY_FAIL(zeDriverGet);
    if (settle_count(count, drivers, 1))
        drivers[0] = (ze_driver_handle_t)&driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t driver_api_version(ze_driver_handle_t handle, ze_api_version_t *version)
{
    MAY_FAIL(zeDriverGetApiVersion);
    *version = has_quirk("api-1.1") ? ZE_API_VERSION_1_1 : ZE_API_VERSION_1_3;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t driver_properties(ze_driver_handle_t handle, ze_driver_properties_t *properties)
{
    MAY_FAIL(zeDriverGetProperties);
    RULE_STYPE(properties, DRIVER_PROPERTIES);
    properties->driverVersion = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get(ze_driver_handle_t handle, uint32_t *count, ze_device_handle_t *devices)
{
    MAY_FAIL(zeDeviceGet);
    RULE((void *)handle == &driver, "%p is no driver", (void *)handle);
    if (settle_count(count, devices, 1))
        devices[0] = (ze_device_handle_t)device;
    return ZE_RESULT_SUCCESS;
}

uint64_t max_allocation_bytes(void)
{
    return (has_quirk("huge-buffers") ? UINT64_C(8) : UINT64_C(1)) << 30;
}

static ze_result_t device_properties(ze_device_handle_t handle, ze_device_properties_t *properties)
{
    MAY_FAIL(zeDeviceGetProperties);
    check_device(handle);
    bool in_hertz = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 && !has_quirk("api-1.1");
    if (!in_hertz)
        RULE_STYPE(properties, DEVICE_PROPERTIES);
    *properties = (ze_device_properties_t){
        .stype = properties->stype,
        .type = ZE_DEVICE_TYPE_GPU,
        .maxMemAllocSize = max_allocation_bytes(),
        .numSlices = 1,
        .numSubslicesPerSlice = QUERY(cl_uint, CL_DEVICE_MAX_COMPUTE_UNITS),
        .timerResolution = in_hertz ? CLOCK_HERTZ : 1000000000 / CLOCK_HERTZ,
        .timestampValidBits = CLOCK_BITS,
        .kernelTimestampValidBits = 32,
        .name = "Test driver",
    };
    return ZE_RESULT_SUCCESS;
}

/* An Intel GPU's, where OpenCL's are larger. */
ze_device_compute_properties_t device_limits(void)
{
    uint32_t items = MIN(QUERY(size_t, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024);
    return (ze_device_compute_properties_t){
        .stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES,
        .maxTotalGroupSize = items,
        .maxGroupSizeX = items,
        .maxGroupSizeY = items,
        .maxGroupSizeZ = items,
        .maxGroupCountX = UINT32_MAX,
        .maxGroupCountY = UINT32_MAX,
        .maxGroupCountZ = UINT32_MAX,
        .maxSharedLocalMemory = MIN(QUERY(cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE), 64 << 10),
    };
}

static ze_result_t compute_properties(ze_device_handle_t handle, ze_device_compute_properties_t *properties)
{
    MAY_FAIL(zeDeviceGetComputeProperties);
    check_device(handle);
    RULE_STYPE(properties, DEVICE_COMPUTE_PROPERTIES);
    *properties = device_limits();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t module_properties(ze_device_handle_t handle, ze_device_module_properties_t *properties)
{
    MAY_FAIL(zeDeviceGetModuleProperties);
    check_device(handle);
    RULE_STYPE(properties, DEVICE_MODULE_PROPERTIES);
    cl_device_fp_config fp32 = QUERY(cl_device_fp_config, CL_DEVICE_SINGLE_FP_CONFIG);
    properties->spirvVersionSupported = has_quirk("no-spirv") ? 0 : ZE_MAKE_VERSION(1, 2);
    properties->flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    properties->fp32flags = (fp32 & CL_FP_DENORM ? ZE_DEVICE_FP_FLAG_DENORM : 0) |
                            (fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT || has_quirk("rounds")
                                 ? ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT
                                 : 0);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t memory_properties(ze_device_handle_t handle, uint32_t *count,
                                     ze_device_memory_properties_t *memories)
{
    MAY_FAIL(zeDeviceGetMemoryProperties);
    check_device(handle);
    if (settle_count(count, memories, 1)) {
        RULE_STYPE(memories, DEVICE_MEMORY_PROPERTIES);
        memories->totalSize = UINT64_C(16) << 30;
    }
    return ZE_RESULT_SUCCESS;
}

bool group_computes(uint32_t ordinal)
{
    return ordinal == COMPUTE_GROUP && !has_quirk("no-compute");
}

static ze_result_t queue_groups(ze_device_handle_t handle, uint32_t *count,
                                ze_command_queue_group_properties_t *groups)
{
    MAY_FAIL(zeDeviceGetCommandQueueGroupProperties);
    check_device(handle);
    for (uint32_t i = settle_count(count, groups, COMPUTE_GROUP + 1); i--;) {
        RULE_STYPE(&groups[i], COMMAND_QUEUE_GROUP_PROPERTIES);
        groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                          (group_computes(i) ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
        groups[i].maxMemoryFillPatternSize = 1;
        groups[i].numQueues = 1;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t pci_properties(ze_device_handle_t handle, ze_pci_ext_properties_t *properties)
{
    MAY_FAIL(zeDevicePciGetPropertiesExt);
    check_device(handle);
    RULE_STYPE(properties, PCI_EXT_PROPERTIES);
    properties->address = (ze_pci_address_ext_t){.domain = 0xabc, .bus = 0x3b, .device = 2, .function = 1};
    return ZE_RESULT_SUCCESS;
}

void test_driver_step_clock(unsigned long ticks)
{
    clock_step = ticks;
    stepped_clock = (UINT64_C(1) << CLOCK_BITS) - 1;
}

uint64_t clock_ticks(cl_ulong nanoseconds)
{
    uint64_t ticks = clock_step ? atomic_fetch_add(&stepped_clock, clock_step)
                                : (uint64_t)((long double)nanoseconds * CLOCK_HERTZ / 1e9);
    return ticks & ((UINT64_C(1) << CLOCK_BITS) - 1);
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *pDdiTable)
{
    pDdiTable->pfnInit = init;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *pDdiTable)
{
    pDdiTable->pfnGet = driver_get;
    pDdiTable->pfnGetApiVersion = driver_api_version;
    pDdiTable->pfnGetProperties = driver_properties;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *pDdiTable)
{
    pDdiTable->pfnGet = device_get;
    pDdiTable->pfnGetProperties = device_properties;
    pDdiTable->pfnGetComputeProperties = compute_properties;
    pDdiTable->pfnGetModuleProperties = module_properties;
    pDdiTable->pfnGetMemoryProperties = memory_properties;
    pDdiTable->pfnGetCommandQueueGroupProperties = queue_groups;
    pDdiTable->pfnPciGetPropertiesExt = pci_properties;
    return ZE_RESULT_SUCCESS;
}
