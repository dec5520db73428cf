/* A Level Zero driver for tests, which the real loader opens through ZE_ENABLE_ALT_DRIVERS. It shows the
 * first OpenCL device that takes SPIR-V as a GPU.
 *
 * It is as awkward as the specification allows: commands wait until the host does, and the clock wraps. It
 * checks what the validation layer doesn't: stypes, lifetimes, leaks, order and threads. A call that breaks a
 * rule ends the process with RULE_BROKEN, since a plugin can't report the failure of a call that frees.
 *
 *   TEST_DRIVER_FAIL=zeMemAllocDevice:0x70000003   that function gives that result
 *   TEST_DRIVER_QUIRK=api-1.1                      or no-spirv, no-compute, huge-buffers or rounds
 *   TEST_DRIVER_FREES_ALL=1                        at exit, only what the library keeps may be left
 *
 * They are read at each call. */
#ifndef TORNADO_TESTS_LEVEL_ZERO_DRIVER_H
#define TORNADO_TESTS_LEVEL_ZERO_DRIVER_H

enum {
    RULE_BROKEN = 70,
    CLOCK_HERTZ = 19200000, /* a tick is no whole number of nanoseconds */
    CLOCK_BITS = 36,
    COMPUTE_GROUP = 1, /* of queues; not the first, so that one has to look */
};

/* Exported for tests, which find them with dlsym. */

/* Handles and allocations, in all contexts. */
int test_driver_live_objects(void);
/* Those of the last zeModuleCreate. */
const char *test_driver_build_flags(void);
/* From now on, timestamps are one tick short of wrapping, and then `ticks` later each time. */
void test_driver_step_clock(unsigned long ticks);

#endif
