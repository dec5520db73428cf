/* The test driver and the validation layer do catch a caller that breaks a rule. */
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/level_zero/driver.h"
#include "tests/plugins/folder.h"
#include "tests/support/suite.h"

static ze_driver_handle_t driver;
static ze_device_handle_t device;
static ze_context_handle_t context;
static ze_command_list_handle_t list;
static void *memory;
static char host[8];

static void wrong_stype(void)
{
    zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC}, &context);
}

static void free_twice(void)
{
    zeMemFree(context, memory);
    zeMemFree(context, memory);
}

static void copy_in(void)
{
    zeCommandListAppendMemoryCopy(list, memory, host, sizeof host, NULL, 0, NULL);
}

static void free_in_use(void)
{
    copy_in();
    zeMemFree(context, memory);
}

static void omit_barrier(void)
{
    copy_in();
    copy_in();
}

static void overrun(void)
{
    memory = (char *)memory + 1;
    copy_in();
}

static void destroy_busy_list(void)
{
    copy_in();
    zeCommandListDestroy(list);
}

static void destroy_context_first(void)
{
    zeContextDestroy(context);
}

static void leak_memory(void)
{
    zeCommandListDestroy(list);
}

/* Without the layer, the driver would crash. */
static void pass_null(void)
{
    _Exit(zeContextCreate(driver, NULL, &context) == ZE_RESULT_ERROR_INVALID_NULL_POINTER ? RULE_BROKEN : 0);
}

static const struct mistake {
    void (*make)(void);
    const char *message;
} mistakes[] = {
    {wrong_stype, "stype or pNext of a CONTEXT_DESC"},
    {free_twice, "is no allocation"},
    {free_in_use, "destroyed while a command needs it"},
    {omit_barrier, "no barrier between them"},
    {overrun, "leaves its allocation"},
    {destroy_busy_list, "before its commands have ended"},
    {destroy_context_first, "the context is destroyed before its"},
    {leak_memory, "one device allocation is left at exit"},
    {pass_null, ""},
};

static void make_mistake(const void *mistake)
{
    uint32_t one = 1;
    zeInit(0);
    zeDriverGet(&one, &driver);
    zeDeviceGet(driver, &one, &device);
    zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context);
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = COMPUTE_GROUP};
    zeCommandListCreateImmediate(context, device, &queue, &list);
    ze_device_mem_alloc_desc_t allocation = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    zeMemAllocDevice(context, &allocation, sizeof host, sizeof host, device, &memory);
    ((const struct mistake *)mistake)->make();
}

static void initialise(const void *unused)
{
    (void)unused;
    if (getenv("ZE_ENABLE_ALT_DRIVERS") && zeInit(0) == ZE_RESULT_SUCCESS)
        puts("ready");
}

TEST(catches_each_mistake)
{
    if (!strstr(run_child(initialise, NULL, 0), "ready"))
        SKIP("it needs the test driver, and an OpenCL runtime that takes SPIR-V");
    for (int i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(run_child(make_mistake, &mistakes[i], RULE_BROKEN), mistakes[i].message);
}
