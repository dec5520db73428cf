/* What a kernel takes. */
#include <string.h>

#include "plugins/common/opencl/opencl.h"

void opencl_describe_kernel(const tornado_pl_device *device, cl_kernel kernel, tornado_pl_kernel_info *info)
{
    const opencl_api *api = device->api;
    size_t items = 0, required[3] = {0};
    api->clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, NULL);
    api->clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                  required, NULL);
    /* NVIDIA's driver says 256 of every kernel, and launches as many as fit. */
    info->max_group_items = device->understates_groups ? 0 : items;
    for (int axis = 0; axis < 3; axis++)
        info->local_size[axis] = required[axis];
    api->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof info->parameter_count, &info->parameter_count,
                         NULL);
}

/* Any other type is a vector, a struct or a typedef. */
static void describe_scalar(const char *type, tornado_pl_parameter *parameter)
{
    static const struct {
        const char *name;
        tornado_pl_parameter_kind kind;
        uint32_t bytes;
    } types[] = {
        {"char", TORNADO_PL_INTEGER, 1},      {"uchar", TORNADO_PL_INTEGER, 1},
        {"short", TORNADO_PL_INTEGER, 2},     {"ushort", TORNADO_PL_INTEGER, 2},
        {"int", TORNADO_PL_INTEGER, 4},       {"uint", TORNADO_PL_INTEGER, 4},
        {"long", TORNADO_PL_INTEGER, 8},      {"ulong", TORNADO_PL_INTEGER, 8},
        {"float", TORNADO_PL_FLOAT, 4},       {"double", TORNADO_PL_FLOAT, 8},
        {"sampler_t", TORNADO_PL_SPECIAL, 0},
    };
    parameter->kind = TORNADO_PL_SCALAR;
    for (size_t i = 0; i < PL_COUNT(types); i++)
        if (strcmp(type, types[i].name) == 0) {
            parameter->kind = types[i].kind;
            parameter->bytes = types[i].bytes;
        }
}

void opencl_describe_parameter(const opencl_api *api, cl_kernel kernel, cl_uint index,
                               tornado_pl_parameter *parameter)
{
    cl_kernel_arg_address_qualifier space;
    if (api->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL))
        return;
    char type[64] = "";
    api->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL);
    api->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof parameter->name - 1, parameter->name,
                            NULL);
    bool is_image = strncmp(type, "image", strlen("image")) == 0 && !strchr(type, '*');
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL || is_image)
        parameter->kind = TORNADO_PL_SPECIAL;
    else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        describe_scalar(type, parameter);
    else
        parameter->kind = TORNADO_PL_BUFFER;
}
