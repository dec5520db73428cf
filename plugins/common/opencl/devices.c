/* Finds, describes and opens the devices of every OpenCL platform. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/common/opencl/opencl.h"

#include <CL/cl_ext.h>

/* From cl_nv_device_attribute_query, but not in every version of the headers. */
enum {
    NVIDIA_VENDOR_ID = 0x10DE,
    OCLGRIND_VENDOR_ID = 0x0042,
    NVIDIA_PCI_BUS = 0x4008,
    NVIDIA_PCI_SLOT = 0x4009,
    NVIDIA_PCI_DOMAIN = 0x400a,
};

enum {
    MAX_PLATFORMS = 32,
    MAX_DEVICES = 256,
};

struct tornado_pl_backend {
    opencl_api api;
    void *library;
    tornado_pl_format language; /* OpenCL C or SPIR-V */
    cl_device_id devices[MAX_DEVICES];
    uint32_t device_count;
};

/* Zero if the driver won't say. */
#define QUERY(api, id, type, what)                                                                           \
    ({                                                                                                       \
        type value_ = {0};                                                                                   \
        (api)->clGetDeviceInfo(id, what, sizeof value_, &value_, NULL);                                      \
        value_;                                                                                              \
    })

/* The caller frees it. NULL if the driver won't say. */
static char *query_text(const opencl_api *api, cl_device_id id, cl_device_info what)
{
    size_t size = 0;
    char *text = api->clGetDeviceInfo(id, what, 0, NULL, &size) == CL_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (text)
        api->clGetDeviceInfo(id, what, size, text, NULL);
    return text;
}

static void copy_text(const opencl_api *api, cl_device_id id, cl_device_info what, char *to, size_t capacity)
{
    char *text = query_text(api, id, what);
    snprintf(to, capacity, "%s", text ? text + strspn(text, " ") : "");
    for (size_t length = strlen(to); length && to[length - 1] == ' ';)
        to[--length] = '\0';
    free(text);
}

static bool is_at_least(const opencl_api *api, cl_device_id id, const char *wanted)
{
    char version[16];
    copy_text(api, id, CL_DEVICE_VERSION, version, sizeof version);
    return strverscmp(version, wanted) >= 0;
}

/* NULL unless the device takes SPIR-V with 64-bit addresses. Before OpenCL 2.1, that is an extension. */
static opencl_il_loader *spirv_loader(const tornado_pl_backend *backend, cl_device_id id)
{
    const opencl_api *api = &backend->api;
    char languages[256];
    copy_text(api, id, CL_DEVICE_IL_VERSION_KHR, languages, sizeof languages);
    if (!strstr(languages, "SPIR-V") || QUERY(api, id, cl_uint, CL_DEVICE_ADDRESS_BITS) != 64)
        return NULL;
    if (is_at_least(api, id, "OpenCL 2.1"))
        return dlsym(backend->library, "clCreateProgramWithIL");
    return api->clGetExtensionFunctionAddressForPlatform(QUERY(api, id, cl_platform_id, CL_DEVICE_PLATFORM),
                                                         "clCreateProgramWithILKHR");
}

static bool has_extension(const char *extensions, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = extensions; (at = strstr(at, name)); at += length)
        if ((at == extensions || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static bool has_64_bit_integers(const opencl_api *api, cl_device_id id)
{
    char profile[32];
    copy_text(api, id, CL_DEVICE_PROFILE, profile, sizeof profile);
    if (strcmp(profile, "EMBEDDED_PROFILE") != 0)
        return true;
    char *extensions = query_text(api, id, CL_DEVICE_EXTENSIONS);
    bool has_them = extensions && has_extension(extensions, "cles_khr_int64");
    free(extensions);
    return has_them;
}

/* What keeps us from using the device, or NULL. The embedded profile makes some of these optional. */
static const char *lack_of(const tornado_pl_backend *backend, cl_device_id id)
{
    const opencl_api *api = &backend->api;
    const cl_device_fp_config ieee = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    if (!is_at_least(api, id, "OpenCL 1.2") || !QUERY(api, id, cl_bool, CL_DEVICE_AVAILABLE) ||
        !QUERY(api, id, cl_bool, CL_DEVICE_COMPILER_AVAILABLE))
        return "with OpenCL 1.2 or later and a compiler";
    if (backend->language == TORNADO_PL_SPIRV && !spirv_loader(backend, id))
        return "that takes SPIR-V";
    if (!QUERY(api, id, cl_bool, CL_DEVICE_ENDIAN_LITTLE) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        return "with the host's byte order";
    if ((QUERY(api, id, cl_device_fp_config, CL_DEVICE_SINGLE_FP_CONFIG) & ieee) != ieee)
        return "whose floats round to nearest, and have infinity and NaN";
    return has_64_bit_integers(api, id) ? NULL : "with 64-bit integers";
}

static tornado_pl_status find_devices(tornado_pl_backend *backend, tornado_pl_error *error)
{
#define SYMBOL(name) PL_SYMBOL(opencl_api, name)
    static const pl_symbol symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};
    opencl_api *api = &backend->api;
    char cause[256];
    backend->library = pl_library_open("libOpenCL.so.1", symbols, PL_COUNT(symbols), api,
                                       &(tornado_pl_error){cause, sizeof cause});
    if (!backend->library)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no OpenCL loader: %s", cause);
    /* A preloaded implementation, as from Oclgrind's launcher, would get the other drivers' own calls. */
    opencl_api preloaded;
    if (!pl_library_fill(RTLD_DEFAULT, symbols, PL_COUNT(symbols), &preloaded))
        *api = preloaded;

    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (api->clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS || !platform_count)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "no OpenCL driver is registered in /etc/OpenCL/vendors or OCL_ICD_VENDORS");

    const char *lack = "at all";
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        /* One platform with no device, or a broken one, must not hide the others. */
        if (api->clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < count && d < MAX_DEVICES && backend->device_count < MAX_DEVICES; d++) {
            lack = lack_of(backend, ids[d]);
            if (!lack)
                backend->devices[backend->device_count++] = ids[d];
        }
    }
    if (!backend->device_count)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no OpenCL platform (of %u) has a device %s",
                       platform_count, lack);
    return TORNADO_PL_OK;
}

static tornado_pl_status open_for(tornado_pl_format language, tornado_pl_backend **out,
                                  uint32_t *device_count, tornado_pl_error *error)
{
    tornado_pl_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    backend->language = language;
    tornado_pl_status status = find_devices(backend, error);
    if (status != TORNADO_PL_OK) {
        opencl_close(backend);
        return status;
    }
    *out = backend;
    *device_count = backend->device_count;
    return TORNADO_PL_OK;
}

tornado_pl_status opencl_open(tornado_pl_backend **out, uint32_t *device_count, tornado_pl_error *error)
{
    return open_for(TORNADO_PL_OPENCL_C, out, device_count, error);
}

tornado_pl_status opencl_open_for_spirv(tornado_pl_backend **out, uint32_t *device_count,
                                        tornado_pl_error *error)
{
    return open_for(TORNADO_PL_SPIRV, out, device_count, error);
}

void opencl_close(tornado_pl_backend *backend)
{
    if (backend->library)
        dlclose(backend->library);
    free(backend);
}

static tornado_pl_device_kind kind_of(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU)
        return TORNADO_PL_GPU;
    return type & CL_DEVICE_TYPE_CPU ? TORNADO_PL_CPU : TORNADO_PL_ACCELERATOR;
}

static uint32_t features_of(const opencl_api *api, cl_device_id id, const char *extensions)
{
    bool is_cpu = QUERY(api, id, cl_device_type, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    /* A CPU's instructions round correctly, though Intel's runtime and Oclgrind don't say so. */
    cl_device_fp_config exact = CL_FP_DENORM | (is_cpu ? 0 : CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    uint32_t features = 0;
    if (has_extension(extensions, "cl_khr_fp64"))
        features |= TORNADO_PL_FP64;
    if (has_extension(extensions, "cl_khr_int64_base_atomics"))
        features |= TORNADO_PL_ATOMICS_64;
    cl_device_fp_config floats = QUERY(api, id, cl_device_fp_config, CL_DEVICE_SINGLE_FP_CONFIG);
    if ((floats & exact) == exact)
        features |= TORNADO_PL_EXACT_FP32;
    if (!(floats & CL_FP_DENORM))
        features |= TORNADO_PL_FLUSHES_DENORMALS;
    /* Intel's runtime for CPUs, 2026.2 at least, reorders sums of floats, misses dependences, and crashes.
     * The extension, which steers that vectoriser, is its own. */
    if (has_extension(extensions, "cl_intel_vec_len_hint") && is_cpu)
        features |= TORNADO_PL_FAULTY_VECTORISER;
    return features;
}

static void describe_pci(const opencl_api *api, cl_device_id id, const char *extensions,
                         tornado_pl_device_info *info)
{
    cl_device_pci_bus_info_khr pci;
    if (has_extension(extensions, "cl_khr_pci_bus_info")) {
        pci = QUERY(api, id, cl_device_pci_bus_info_khr, CL_DEVICE_PCI_BUS_INFO_KHR);
    } else if (has_extension(extensions, "cl_nv_device_attribute_query")) {
        cl_uint slot = QUERY(api, id, cl_uint, NVIDIA_PCI_SLOT);
        pci = (cl_device_pci_bus_info_khr){QUERY(api, id, cl_uint, NVIDIA_PCI_DOMAIN),
                                           QUERY(api, id, cl_uint, NVIDIA_PCI_BUS), slot >> 3, slot & 7};
    } else {
        return;
    }
    pl_set_pci_address(info, pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
}

static void describe_grid(const opencl_api *api, cl_device_id id, const char *extensions,
                          tornado_pl_device_info *info)
{
    size_t sizes[16] = {1, 1, 1};
    api->clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    info->max_group_items = QUERY(api, id, size_t, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    for (int axis = 0; axis < 3; axis++) {
        info->max_local_size[axis] = sizes[axis];
        /* OpenCL has no query for this. NVIDIA's limits are CUDA's. */
        if (has_extension(extensions, "cl_nv_device_attribute_query"))
            info->max_groups[axis] = axis == 0 ? INT32_MAX : UINT16_MAX;
        else
            info->max_groups[axis] = INT32_MAX;
    }
}

tornado_pl_status opencl_device_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *out,
                                     tornado_pl_error *error)
{
    const opencl_api *api = &backend->api;
    cl_device_id id = backend->devices[index];
    char *extensions = query_text(api, id, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return pl_fail(error, TORNADO_PL_FAILED, "can't read the extensions of OpenCL device %u", index);

    tornado_pl_device_info info = {
        .kind = kind_of(QUERY(api, id, cl_device_type, CL_DEVICE_TYPE)),
        .formats = backend->language | TORNADO_PL_BINARY,
        .features = features_of(api, id, extensions),
        .global_memory_bytes = QUERY(api, id, cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = QUERY(api, id, cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory_bytes = QUERY(api, id, cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE),
        .compute_units = QUERY(api, id, cl_uint, CL_DEVICE_MAX_COMPUTE_UNITS),
        .argument_alignment = QUERY(api, id, cl_uint, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
    };
    if (info.kind == TORNADO_PL_CPU)
        info.vector_bytes = QUERY(api, id, cl_uint, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof(cl_float);
    copy_text(api, id, CL_DEVICE_NAME, info.name, sizeof info.name);
    copy_text(api, id, CL_DRIVER_VERSION, info.driver_version, sizeof info.driver_version);
    copy_text(api, id, CL_DEVICE_OPENCL_C_VERSION, info.language_version, sizeof info.language_version);
    api->clGetPlatformInfo(QUERY(api, id, cl_platform_id, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME,
                           sizeof info.platform - 1, info.platform, NULL);
    describe_pci(api, id, extensions, &info);
    describe_grid(api, id, extensions, &info);
    free(extensions);
    pl_return_info(out, &info);
    return TORNADO_PL_OK;
}

/* It reports the CPU's vendor as its own. */
static bool is_pocl_on_cpu(const opencl_api *api, cl_device_id id)
{
    char version[256] = "";
    copy_text(api, id, CL_DEVICE_VERSION, version, sizeof version);
    return strstr(version, "PoCL") && QUERY(api, id, cl_device_type, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

tornado_pl_status opencl_device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **out,
                                     tornado_pl_error *error)
{
    const opencl_api *api = &backend->api;
    cl_device_id id = backend->devices[index];
    if (is_pocl_on_cpu(api, id) && !getenv("PATH"))
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "PATH is not set, so PoCL would abort for want of \"ld\"");
    tornado_pl_device *device = malloc(sizeof *device);
    if (!device)
        return pl_out_of_memory(error);
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)QUERY(api, id, cl_platform_id, CL_DEVICE_PLATFORM), 0};
    bool is_cpu = QUERY(api, id, cl_device_type, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    bool is_nvidias = QUERY(api, id, cl_uint, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID;
    cl_int result;
    *device = (tornado_pl_device){
        .base = {&opencl_table},
        .api = api,
        .id = id,
        .context = api->clCreateContext(properties, 1, &id, NULL, NULL, &result),
        .load_spirv = backend->language == TORNADO_PL_SPIRV ? spirv_loader(backend, id) : NULL,
        .max_buffer_bytes = QUERY(api, id, cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .takes_any_binary =
            !(QUERY(api, id, cl_device_type, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)),
        .understates_groups = is_nvidias,
        .finish_tells_failures = is_nvidias,
        .counts_in_32_bits =
            (!is_cpu && !is_nvidias) || QUERY(api, id, cl_uint, CL_DEVICE_ADDRESS_BITS) == 32,
        .builds_one_at_a_time = QUERY(api, id, cl_uint, CL_DEVICE_VENDOR_ID) == OCLGRIND_VENDOR_ID,
        .rounds_correctly = QUERY(api, id, cl_device_fp_config, CL_DEVICE_SINGLE_FP_CONFIG) &
                            CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    };
    tornado_pl_status status = opencl_check(result, "clCreateContext", error);
    if (status == TORNADO_PL_OK && !is_cpu) {
        device->first_use = api->clCreateCommandQueue(device->context, id, 0, &result);
        status = opencl_check(result, "clCreateCommandQueue", error);
    }
    if (status == TORNADO_PL_OK)
        *out = device;
    else
        opencl_device_close(device);
    return status;
}

void opencl_device_close(tornado_pl_device *device)
{
    if (device->first_use)
        device->api->clReleaseCommandQueue(device->first_use);
    if (device->context)
        device->api->clReleaseContext(device->context);
    free(device);
}
