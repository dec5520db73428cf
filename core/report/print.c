#include "core/report/print.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/report/listing.h"
#include "core/steps/step.h"

void print_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    fflush(stdout);
}

tornado_status print_to_text(void (*print)(FILE *out, void *context), void *context, char **text)
{
    size_t bytes;
    FILE *out = open_memstream(text, &bytes);
    if (!out)
        return fail_out_of_memory();
    print(out, context);
    bool failed = ferror(out);
    return fclose(out) == 0 && !failed && *text ? TORNADO_OK : fail_out_of_memory();
}

backend_label label_of(const tornado_device *device)
{
    backend_label label;
    snprintf(label.text, sizeof label.text, "%s", device->plugin.name);
    for (char *letter = label.text; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter += 'A' - 'a';
    return label;
}

/* `status` follows the line. */
static void print_memory_step(const char *opcode, const subject *about, const resident *r, const lane *l,
                              uint64_t bytes, const char *status)
{
    char address[32] = "workspace";
    if (r)
        snprintf(address, sizeof address, "[%p]", (void *)r->array->start);
    print_text("bc: %s %s%s%s%s%s on %s, size=%" PRIu64 "%s\n", opcode, address, about->name ? " " : "",
               about->name ? about->name : "", about->step ? " of " : "",
               about->step ? about->step->node->name : "", l->device->id, bytes, status);
}

void print_step(const activity *a, const resident *r)
{
    const subject *about = &a->subject;
    switch (a->kind) {
    case ACTIVITY_ALLOCATE:
        print_memory_step("ALLOC", about, r, a->lane, a->bytes, "");
        break;
    case ACTIVITY_COPY_IN:
        print_memory_step(r && r->now.take_first ? "TRANSFER_HOST_TO_DEVICE_ONCE"
                                                 : "TRANSFER_HOST_TO_DEVICE_ALWAYS",
                          about, r, a->lane, a->bytes, " [Status: Transferred]");
        break;
    case ACTIVITY_COPY_OUT:
        print_memory_step("TRANSFER_DEVICE_TO_HOST_ALWAYS", about, r, a->lane, a->bytes, "");
        break;
    case ACTIVITY_LAUNCH:
        print_text("bc: LAUNCH task %s - %s on %s\n", about->step->node->name, about->name,
                   a->lane->device->id);
        break;
    default:
        break;
    }
}

void print_release(const lane *l, uint64_t bytes)
{
    print_text("bc: DEALLOC on %s, size=%" PRIu64 "\n", l->device->id, bytes);
}

void print_presence(const subject *about, const resident *r)
{
    bool is_once = r->held && !r->now.take_first;
    print_memory_step(is_once ? "TRANSFER_HOST_TO_DEVICE_ONCE" : "ON_DEVICE", about, r, about->step->lane,
                      r->array->bytes, " [Status: Present]");
}

static void print_sizes(const char *label, const uint64_t sizes[3], int dimensions)
{
    printf("\t%s: [", label);
    for (int axis = 0; axis < dimensions; axis++)
        printf("%s%" PRIu64, axis ? ", " : "", sizes[axis]);
    puts("]");
}

void print_threads(const subject *about, const jit_launch *launch)
{
    const step *s = about->step;
    const tornado_device *device = s->lane->device;
    uint64_t global[3], local[3];
    int dimensions = 1;
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = launch->local_size[axis];
        global[axis] = launch->groups[axis] * local[axis];
        if (global[axis] > 1)
            dimensions = axis + 1;
    }
    flockfile(stdout);
    printf("Task info: %s\n"
           "\tBackend           : %s\n"
           "\tDevice            : %s (%s)\n"
           "\tKernel            : %s\n"
           "\tDims              : %d\n",
           s->node->name, label_of(device).text, device->info.name, device->id, about->name, dimensions);
    print_sizes("Global work offset", s->grid.offset, dimensions);
    print_sizes("Global work size  ", global, dimensions);
    print_sizes("Local  work size  ", local, dimensions);
    print_sizes("Number of workgroups  ", launch->groups, dimensions);
    print_text("\n");
    funlockfile(stdout);
}

tornado_status print_kernel(kernel_printer *printer, const step *s, const jit_code *code)
{
    if (!printer->on || code->kernel_count == 0)
        return TORNADO_OK;
    for (size_t i = 0; i < printer->count; i++)
        if (printer->printed[i] == code)
            return TORNADO_OK;
    TRY(RESERVE(printer->printed, printer->capacity, printer->count + 1));
    char *listing = listing_of(code, s->lane->device->target.dialect);
    if (!listing)
        return fail_out_of_memory();
    printer->printed[printer->count++] = code;
    /* The name of the function can't end a comment, as a task's could. */
    print_text("// %s on %s\n%s\n", node_function_name(s->node), s->lane->device->id, listing);
    free(listing);
    return TORNADO_OK;
}
