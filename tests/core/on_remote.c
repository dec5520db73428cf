/* Linked into the suites that steer and watch the "remote" back end, whichever device is the default. */
#include <stdlib.h>

#include "tests/core/fixture.h"

SUITE_SETUP(needs_the_remote_back_end)
{
    setenv("TORNADO_DEVICE", "remote", 1);
    if (!tornado_device_default())
        suite_skip("%s", tornado_error());
    suite_share_process();
}
