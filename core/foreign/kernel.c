/* Builds a prebuilt kernel, and checks it against the step's arguments and grid. A driver would take most
 * such mistakes in silence, or crash. */
#include <inttypes.h>
#include <stdio.h>

#include "core/base/error.h"
#include "core/foreign/call.h"
#include "core/foreign/spirv.h"

enum {
    USUAL_GROUP_ITEMS = 256,
    USUAL_ROW_ITEMS = 32
};

/* Arguments */

static const char *kind_name(tornado_pl_parameter_kind kind)
{
    switch (kind) {
    case TORNADO_PL_BUFFER:
        return "an array";
    case TORNADO_PL_INTEGER:
        return "an integer";
    case TORNADO_PL_FLOAT:
        return "a floating-point number";
    case TORNADO_PL_SPECIAL:
        return "local memory, an image or the like, which no task can pass";
    default:
        return "a value";
    }
}

static tornado_pl_parameter_kind kind_of(const jit_parameter *given)
{
    if (given->kind == JIT_POINTER)
        return TORNADO_PL_BUFFER;
    if (given->kind == JIT_STRUCT)
        return TORNADO_PL_SCALAR;
    return given->kind == JIT_FLOAT ? TORNADO_PL_FLOAT : TORNADO_PL_INTEGER;
}

static bool kinds_agree(tornado_pl_parameter_kind wanted, tornado_pl_parameter_kind given)
{
    if (wanted == TORNADO_PL_UNKNOWN || wanted == given)
        return true;
    if (wanted == TORNADO_PL_BUFFER || wanted == TORNADO_PL_SPECIAL || given == TORNADO_PL_BUFFER)
        return false;
    return wanted == TORNADO_PL_SCALAR || given == TORNADO_PL_SCALAR;
}

typedef struct description {
    char text[96];
} description;

static description describe(tornado_pl_parameter_kind kind, size_t bytes)
{
    description d;
    bool has_size = bytes > 0 && kind != TORNADO_PL_BUFFER && kind != TORNADO_PL_SPECIAL;
    snprintf(d.text, sizeof d.text, has_size ? "%s of %zu bytes" : "%s", kind_name(kind), bytes);
    return d;
}

static tornado_status check_argument(const step *s, int index, const tornado_pl_parameter *wanted)
{
    int parameter = s->foreign->operands[index].parameter;
    const jit_parameter *given = &s->arguments.signature->parameters[parameter];
    bool sizes_agree = !wanted->bytes || wanted->kind == TORNADO_PL_BUFFER || wanted->bytes == given->bytes;
    if (kinds_agree(wanted->kind, kind_of(given)) && sizes_agree)
        return TORNADO_OK;
    return fail(TORNADO_ERROR_ARGUMENT, "argument %d is %s, but the kernel's parameter%s%.*s%s is %s",
                parameter, describe(kind_of(given), given->bytes).text, *wanted->name ? " '" : "",
                (int)sizeof wanted->name, wanted->name, *wanted->name ? "'" : "",
                describe(wanted->kind, wanted->bytes).text);
}

static tornado_status check_arguments(const step *s, const program *p, const tornado_pl_kernel_info *info)
{
    const foreign_call *call = s->foreign;
    const kernel_file *file = call->callee->file;
    if (info->parameter_count != (uint32_t)call->operand_count)
        return fail(TORNADO_ERROR_ARGUMENT, "the kernel takes %" PRIu32 " argument%s, but the task has %d",
                    info->parameter_count, info->parameter_count == 1 ? "" : "s", call->operand_count);
    for (int i = 0; i < call->operand_count; i++) {
        tornado_pl_parameter wanted = {.size = sizeof wanted};
        if (file->format == TORNADO_PL_SPIRV)
            spirv_kernel_parameter(&file->code, call->callee->name, i, &wanted);
        else
            TRY(device_check(p->device, p->device->plugin.kernel_parameter(p->handle, call->kernel, i,
                                                                           &wanted, plugin_error())));
        TRY(check_argument(s, i, &wanted));
    }
    return TORNADO_OK;
}

/* Fills in what the file or the driver can tell, and if either can, checks the arguments. */
static tornado_status inspect(const step *s, const program *p, tornado_pl_kernel_info *info)
{
    const foreign_call *call = s->foreign;
    const tornado_plugin *plugin = &p->device->plugin;
    tornado_pl_status status = TORNADO_PL_UNAVAILABLE;
    if (plugin->kernel_info && plugin->kernel_parameter)
        status = plugin->kernel_info(p->handle, call->kernel, info, plugin_error());
    if (call->callee->file->format == TORNADO_PL_SPIRV)
        status =
            spirv_kernel_info(p->code, call->callee->name, info) ? TORNADO_PL_OK : TORNADO_PL_UNAVAILABLE;
    if (status == TORNADO_PL_UNAVAILABLE)
        return TORNADO_OK;
    TRY(device_check(p->device, status));
    return check_arguments(s, p, info);
}

/* Grids */

static uint64_t choose_local_size(const jit_grid *grid, int axis, uint64_t most)
{
    uint64_t size = axis == 0 && grid->global[1] > 1 ? least(most, USUAL_ROW_ITEMS) : most;
    while (size > 1 && (grid->global[axis] ?: 1) % size != 0)
        size--;
    return size ?: 1;
}

static tornado_status fit_grid(const jit_grid *grid, const tornado_device *device,
                               const tornado_pl_kernel_info *info, jit_launch *shape)
{
    bool has_local = grid->local[0] || grid->local[1] || grid->local[2];
    uint64_t most = info->max_group_items ?: device->info.max_group_items, items = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t global = grid->global[axis] ?: 1, required = info->local_size[axis];
        uint64_t widest = least(most / items, device->info.max_local_size[axis]);
        uint64_t local = has_local ? grid->local[axis] ?: 1 : required;
        local = local ?: choose_local_size(grid, axis, least(widest, USUAL_GROUP_ITEMS / items));
        if (required && local != required)
            return fail(TORNADO_ERROR_ARGUMENT, "the kernel requires a local size of %" PRIu64 " on axis %d",
                        required, axis);
        if (global % local != 0)
            return fail(TORNADO_ERROR_ARGUMENT,
                        "the local size %" PRIu64 " doesn't divide the global size %" PRIu64 " on axis %d",
                        local, global, axis);
        if (local > widest)
            return fail(TORNADO_ERROR_ARGUMENT,
                        "the grid's work-groups are larger than %s allows for the kernel", device->id);
        items *= local;
        /* A host kernel is called once for each group, so there each work-item is one. */
        shape->local_size[axis] = device->info.formats & TORNADO_PL_HOST_C ? 1 : local;
        shape->groups[axis] = global / shape->local_size[axis];
        if (shape->groups[axis] > device->info.max_groups[axis])
            return fail(TORNADO_ERROR_ARGUMENT, "the grid has more work-groups on axis %d than %s allows",
                        axis, device->id);
    }
    return TORNADO_OK;
}

static tornado_status shape_launch(const step *s, const tornado_pl_kernel_info *info)
{
    const jit_grid *grid = &s->grid;
    if (info->is_serial)
        return TORNADO_OK;
    if (!step_has_grid(s))
        return fail(TORNADO_ERROR_ARGUMENT, "it needs a grid: see tornado_plan_with_grid");
    if (grid->offset[0] || grid->offset[1] || grid->offset[2])
        return fail(TORNADO_ERROR_UNSUPPORTED, "a prebuilt kernel's grid can't have an offset");
    return fit_grid(grid, s->lane->device, info, &s->foreign->shape);
}

static tornado_status take_kernel(step *s, const program *p)
{
    foreign_call *call = s->foreign;
    tornado_pl_status status =
        p->device->plugin.kernel_get(p->handle, call->callee->name, &call->kernel, plugin_error());
    tornado_status failure = device_check(p->device, status);
    /* The name is the user's. */
    if (failure != TORNADO_OK)
        return status == TORNADO_PL_FAILED ? TORNADO_ERROR_ARGUMENT : failure;
    tornado_pl_kernel_info info = {.size = sizeof info};
    TRY(inspect(s, p, &info));
    TRY(shape_launch(s, &info));
    s->program = p;
    return TORNADO_OK;
}

tornado_status foreign_build(step *s, build_options options, bool *built)
{
    const callee *c = s->foreign->callee;
    s->foreign->shape = (jit_launch){.groups = {1, 1, 1}, .local_size = {1, 1, 1}};
    *built = false;
    if (!c->file)
        return TORNADO_OK;
    options.path = c->file->path;
    options.format = c->file->format;
    const program *p;
    tornado_status status =
        program_get(&c->file->programs, s->lane->device, &c->file->code, options, &p, built);
    if (status != TORNADO_OK)
        return fail_within(status, "\"%s\"", c->file->path);
    status = take_kernel(s, p);
    return status == TORNADO_OK ? status : fail_within(status, "'%s' of \"%s\"", c->name, c->file->path);
}
