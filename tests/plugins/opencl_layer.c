/* A layer for the OpenCL loader that makes a real device behave as others may. LAYER_QUIRK, which is read at
 * each call, names how. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *below;

static bool has_quirk(const char *name)
{
    return strcmp(getenv("LAYER_QUIRK") ?: "", name) == 0;
}

static cl_int answer(const void *value, size_t bytes, size_t capacity, void *to, size_t *needed)
{
    if (to && capacity < bytes)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, bytes);
    if (needed)
        *needed = bytes;
    return CL_SUCCESS;
}

#define ANSWER(type, ...) answer(&(type){__VA_ARGS__}, sizeof(type), capacity, to, needed)

static cl_int device_info(cl_device_id device, cl_device_info what, size_t capacity, void *to, size_t *needed)
{
    if (what == CL_DEVICE_TYPE)
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (what == CL_DEVICE_ENDIAN_LITTLE && has_quirk("other byte order"))
        return ANSWER(cl_bool, __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__);
    if (what == CL_DEVICE_PROFILE && has_quirk("embedded"))
        return ANSWER(__typeof__(char[32]), "EMBEDDED_PROFILE");
    if (what == CL_DEVICE_SINGLE_FP_CONFIG && has_quirk("rounds to zero"))
        return ANSWER(cl_device_fp_config, CL_FP_INF_NAN | CL_FP_ROUND_TO_ZERO);
    if (what == CL_DEVICE_SINGLE_FP_CONFIG && has_quirk("no denormals"))
        return ANSWER(cl_device_fp_config, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
    if (what == CL_DEVICE_MAX_WORK_ITEM_SIZES && has_quirk("narrow groups"))
        return ANSWER(__typeof__(size_t[3]), 8, 8, 8);
    return below->clGetDeviceInfo(device, what, capacity, to, needed);
}

/* A command fails as it runs, and clFinish says nothing of it. */
static cl_int event_info(cl_event event, cl_event_info what, size_t capacity, void *to, size_t *needed)
{
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && has_quirk("full at first use"))
        return ANSWER(cl_int, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && has_quirk("faults"))
        return ANSWER(cl_int, CL_OUT_OF_RESOURCES);
    return below->clGetEventInfo(event, what, capacity, to, needed);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION
               ? answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret)
               : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch own = {.clGetDeviceInfo = device_info, .clGetEventInfo = event_info};
    below = target_dispatch;
    *layer_dispatch_ret = &own;
    *num_entries_ret = num_entries < sizeof own / sizeof(void *) ? num_entries : sizeof own / sizeof(void *);
    return CL_SUCCESS;
}
