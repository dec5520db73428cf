/* Linked into the suites that share one process and its default device. */
#include "tests/core/fixture.h"

SUITE_SETUP(needs_its_device)
{
    if (!tornado_device_default())
        suite_skip("%s", tornado_error());
    suite_share_process();
}
