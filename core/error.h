/* The calling thread's last failure, as tornado_error returns it. Nothing here allocates. */
#ifndef TORNADO_CORE_ERROR_H
#define TORNADO_CORE_ERROR_H

#include <tornado/plugin.h>
#include <tornado/status.h>

enum {
    ERROR_CAPACITY = 4096 /* longer messages are cut */
};

/* Records a message and returns `status`. An argument may be tornado_error() itself. */
tornado_status fail(tornado_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "context: " before the current message, and returns `status`. */
tornado_status fail_within(tornado_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a failure, with the caller's place if there is one. Passes TORNADO_OK through. */
static inline tornado_status fail_at(tornado_status status, const char *where)
{
    if (status != TORNADO_OK && where)
        fail_within(status, "%s", where);
    return status;
}

static inline tornado_status fail_out_of_memory(void)
{
    fail(TORNADO_ERROR_OUT_OF_MEMORY, "out of host memory");
    return TORNADO_ERROR_OUT_OF_MEMORY;
}

/* For a plugin's slot to describe its failure in. Pass what the slot returns to plugin_check, or if it
 * concerns a device, to device_check. */
tornado_pl_error *plugin_error(void);
/* What the latest slot to get it wrote there. */
const char *plugin_error_text(void);

/* Translates a slot's status. On failure, records "`who`: what the slot wrote to plugin_error()". */
tornado_status plugin_check(tornado_pl_status status, const char *who);

/* Returns from the calling function unless `call` gives TORNADO_OK. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        tornado_status try_status = (call);                                                                  \
        if (try_status != TORNADO_OK)                                                                        \
            return try_status;                                                                               \
    } while (0)

#endif
