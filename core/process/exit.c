#include "core/process/exit.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/error.h"

/* A driver registers them as it first needs each part, and each handler of ours takes memory for good. */
enum {
    MAX_HANDLERS = 32
};

static atomic_bool has_begun;

static void begin(void)
{
    has_begun = true;
}

/* Later handlers run first. */
void exit_watch_driver(const tornado_device *device)
{
    static atomic_int handlers;
    if (!device_survives_fork(device) && handlers < MAX_HANDLERS && atexit(begin) == 0)
        handlers++;
}

tornado_status exit_check_driver(const tornado_device *device)
{
    if (!has_begun || device_survives_fork(device))
        return TORNADO_OK;
    return fail(TORNADO_ERROR_DEVICE_LOST,
                "%s: the program is exiting, and the driver's compiler has shut down", device->id);
}
