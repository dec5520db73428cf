/* The devices that tests run on: all that are present, or those that TORNADO_TEST_DEVICES lists, as in
 * "cpu,opencl,ptx:0". The name of a back end stands for all of its devices. */
#ifndef TORNADO_TESTS_DEVICES_H
#define TORNADO_TESTS_DEVICES_H

#include <tornado/device.h>

enum {
    MAX_TEST_DEVICES = 16
};

typedef struct device_list {
    tornado_device *items[MAX_TEST_DEVICES];
    int count;
} device_list;

/* First call it in a SUITE_SETUP. It reports each absent back end as skipped, and skips the whole suite if no
 * device is left. Where OCLGRIND_LOG is set, anything that Oclgrind writes there fails the test that caused
 * it. Each SPIR-V module must pass spirv-val. */
const device_list *test_devices(void);

/* `usual`, or `small` where TORNADO_TEST_SMALL is set, as it is for simulators. */
int test_size(int usual, int small);

#endif
