/* Buffers that outlive bitstreams, and move between memory banks. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugins/fpga/fpga.h"

tornado_pl_buffer *fpga_buffer_new(uint64_t bytes)
{
    tornado_pl_buffer *buffer = malloc(sizeof *buffer);
    char *host = buffer && bytes <= PTRDIFF_MAX ? calloc(1, bytes) : NULL;
    if (!host) {
        free(buffer);
        return NULL;
    }
    *buffer = (tornado_pl_buffer){.bytes = bytes, .host = host, .is_blank = true};
    return buffer;
}

void fpga_abandon(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    device->xrt->BOFree(buffer->object);
    LIST_REMOVE(buffer, link);
    buffer->object = NULL;
    buffer->host = NULL;
}

void fpga_buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    if (buffer->object)
        fpga_abandon(device, buffer);
    free(buffer->host);
    free(buffer);
}

static tornado_pl_status synchronise(tornado_pl_device *device, const tornado_pl_buffer *buffer,
                                     enum xclBOSyncDirection direction, uint64_t offset, uint64_t bytes,
                                     tornado_pl_error *error)
{
    if (!buffer->object || !bytes ||
        device->xrt->BOSync(buffer->object, direction, bytes, buffer->place.padding + offset) == 0)
        return TORNADO_PL_OK;
    return xrt_fail(error, TORNADO_PL_FAILED, "copy %" PRIu64 " bytes %s the device", bytes,
                    direction == XCL_BO_SYNC_BO_TO_DEVICE ? "to" : "from");
}

tornado_pl_status fpga_write(tornado_pl_device *device, tornado_pl_buffer *to, uint64_t offset,
                             const void *from, uint64_t bytes, tornado_pl_error *error)
{
    memcpy(to->host + offset, from, bytes);
    to->is_blank = false;
    return synchronise(device, to, XCL_BO_SYNC_BO_TO_DEVICE, offset, bytes, error);
}

tornado_pl_status fpga_read(tornado_pl_device *device, void *to, tornado_pl_buffer *from, uint64_t offset,
                            uint64_t bytes, tornado_pl_error *error)
{
    PL_TRY(synchronise(device, from, XCL_BO_SYNC_BO_FROM_DEVICE, offset, bytes, error));
    memcpy(to, from->host + offset, bytes);
    return TORNADO_PL_OK;
}

tornado_pl_status fpga_park(tornado_pl_device *device, tornado_pl_buffer *buffer, tornado_pl_error *error)
{
    if (!buffer->object)
        return TORNADO_PL_OK;
    char *content = malloc(buffer->bytes);
    if (!content)
        return pl_out_of_memory(error);
    tornado_pl_status status = fpga_read(device, content, buffer, 0, buffer->bytes, error);
    if (status != TORNADO_PL_OK) {
        free(content);
        return status;
    }
    fpga_abandon(device, buffer);
    buffer->host = content;
    return TORNADO_PL_OK;
}

bool fpga_is_at(const tornado_pl_buffer *buffer, fpga_place place)
{
    return buffer->object && buffer->place.bank == place.bank && buffer->place.padding == place.padding;
}

static tornado_pl_status allocate(tornado_pl_device *device, uint64_t bytes, int bank,
                                  xrtBufferHandle *object, tornado_pl_error *error)
{
    /* XRT hands the size to aligned_alloc, which a host built with a sanitizer holds to whole pages. */
    uint64_t page = sysconf(_SC_PAGESIZE), pages = bytes / page + (bytes % page != 0);
    *object = device->xrt->BOAlloc(device->handle, pages * page, XRT_BO_FLAGS_NONE, bank);
    if (*object)
        return TORNADO_PL_OK;
    bool made_room = false;
    for (tornado_pl_buffer *other = LIST_FIRST(&device->placed), *next; other; other = next) {
        next = LIST_NEXT(other, link);
        if (other->is_pinned || other->place.bank != bank)
            continue;
        PL_TRY(fpga_park(device, other, error));
        made_room = true;
    }
    if (made_room)
        return allocate(device, bytes, bank, object, error);
    return pl_fail(error, TORNADO_PL_OUT_OF_MEMORY, "memory bank %d has no room for %" PRIu64 " bytes",
                   (uint16_t)bank /* later XRTs keep more above it */, bytes);
}

tornado_pl_status fpga_place_buffer(tornado_pl_device *device, tornado_pl_buffer *buffer, fpga_place place,
                                    tornado_pl_error *error)
{
    if (fpga_is_at(buffer, place))
        return TORNADO_PL_OK;
    PL_TRY(fpga_park(device, buffer, error));
    tornado_pl_buffer placed = *buffer;
    placed.place = place;
    PL_TRY(allocate(device, place.padding + buffer->bytes, place.bank, &placed.object, error));
    char *staging = device->xrt->BOMap(placed.object);
    tornado_pl_status status =
        staging ? TORNADO_PL_OK : xrt_fail(error, TORNADO_PL_FAILED, "map %" PRIu64 " bytes", buffer->bytes);
    placed.host = staging ? staging + place.padding : NULL;
    if (staging && !buffer->is_blank)
        status = fpga_write(device, &placed, 0, buffer->host, buffer->bytes, error);
    if (status != TORNADO_PL_OK) {
        device->xrt->BOFree(placed.object);
        return status;
    }
    free(buffer->host);
    *buffer = placed;
    buffer->is_blank = false; /* a kernel is about to have it */
    LIST_INSERT_HEAD(&device->placed, buffer, link);
    return TORNADO_PL_OK;
}
