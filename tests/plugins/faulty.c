/* The template plugin, with the fault that the variable FAULT names. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tornado/plugin.h>
#include <unistd.h>

const tornado_plugin *template_entry(void);

static bool has(const char *fault)
{
    const char *setting = getenv("FAULT");
    return setting && strcmp(setting, fault) == 0;
}

static tornado_pl_status backend_open(tornado_pl_backend **backend, uint32_t *count, tornado_pl_error *error)
{
    if (has("no driver")) {
        snprintf(error->message, error->capacity, "the cable is loose");
        return TORNADO_PL_UNAVAILABLE;
    }
    template_entry()->open(backend, count, error);
    *count = has("second device") ? 2 : 1;
    return TORNADO_PL_OK;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error)
{
    template_entry()->device_info(backend, index, info, error);
    if (has("long info"))
        info->vector_registers = 16;
    if (has("no name"))
        info->name[0] = '\0';
    if (has("binaries only"))
        info->formats = TORNADO_PL_BINARY;
    return index ? TORNADO_PL_FAILED : TORNADO_PL_OK;
}

static void device_close(tornado_pl_device *device)
{
    (void)device;
    if (has("crash at exit"))
        atexit(abort);
}

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    tornado_pl_error own = {error->message, has("silence") ? 0 : has("long message") ? 100 : error->capacity};
    tornado_pl_status status = template_entry()->buffer_alloc(device, bytes, bank, buffer, &own);
    return status != TORNADO_PL_OK && has("wrong status") ? TORNADO_PL_FAILED : status;
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    tornado_pl_source own = *source;
    if (has("drops flags"))
        own.flags = NULL;
    return template_entry()->program_create(device, &own, program, error);
}

static tornado_pl_status queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                     const void *from, uint64_t bytes, tornado_pl_error *error)
{
    if (has("crash") && !bytes)
        abort();
    if (has("exit") && !bytes)
        exit(EXIT_SUCCESS);
    if (has("hang") && !bytes)
        pause();
    return template_entry()->write(queue, to, has("write offset") ? 0 : offset, from, bytes, error);
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    tornado_pl_argument arguments[3];
    memcpy(arguments, launch->arguments, sizeof arguments);
    tornado_pl_launch own = *launch;
    own.arguments = arguments;
    if (has("argument offset"))
        arguments[0].offset = 0;
    if (has("flat grid"))
        own.groups[2] = 1;
    return template_entry()->launch(queue, kernel, &own, error);
}

static tornado_pl_status short_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                    uint8_t byte, uint64_t bytes, tornado_pl_error *error)
{
    (void)queue, (void)error;
    memset((char *)to + offset, byte, bytes / 4 * 4);
    return TORNADO_PL_OK;
}

static void lone_event_destroy(tornado_pl_event *event)
{
    (void)event;
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static tornado_plugin plugin;
    plugin = *template_entry();
    plugin.abi_major += has("major");
    plugin.size = has("short table") ? offsetof(tornado_plugin, event_record) : sizeof plugin;
    plugin.open = backend_open;
    plugin.device_info = device_info;
    plugin.device_close = device_close;
    plugin.buffer_alloc = buffer_alloc;
    plugin.program_create = program_create;
    plugin.write = queue_write;
    plugin.launch = has("no launch") ? NULL : queue_launch;
    plugin.fill = has("short fill") || has("short table") ? short_fill : NULL;
    plugin.event_destroy = has("lone event slot") ? lone_event_destroy : NULL;
    return &plugin;
}
