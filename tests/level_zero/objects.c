/* The register of live handles and allocations, and the rules on their lifetimes. */
#include "tests/level_zero/objects.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const kind_names[] = {
    [CONTEXT] = "context",
    [DEVICE_MEMORY] = "device allocation",
    [HOST_MEMORY] = "host allocation",
    [MODULE] = "module",
    [BUILD_LOG] = "build log",
    [KERNEL] = "kernel",
    [COMMAND_LIST] = "command list",
    [EVENT_POOL] = "event pool",
    [EVENT] = "event",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static object *objects;

void broken(const char *format, ...)
{
    /* Not through `stderr`, which tests capture. */
    va_list arguments;
    va_start(arguments, format);
    dprintf(STDERR_FILENO, "Level Zero test driver: ");
    vdprintf(STDERR_FILENO, format, arguments);
    dprintf(STDERR_FILENO, "\n");
    va_end(arguments);
    _exit(RULE_BROKEN);
}

bool has_quirk(const char *name)
{
    const char *quirk = getenv("TEST_DRIVER_QUIRK");
    return quirk && strcmp(quirk, name) == 0;
}

ze_result_t injected_result(const char *function)
{
    const char *setting = getenv("TEST_DRIVER_FAIL");
    size_t length = strlen(function);
    if (!setting || strncmp(setting, function, length) != 0 || setting[length] != ':')
        return ZE_RESULT_SUCCESS;
    return strtoul(setting + length + 1, NULL, 0);
}

void *object_new(object_kind kind, size_t bytes, void *parent)
{
    object *o = calloc(1, bytes);
    RULE(o, "out of memory");
    o->kind = kind;
    o->parent = parent;
    pthread_mutex_lock(&lock);
    o->next = objects;
    objects = o;
    pthread_mutex_unlock(&lock);
    return o;
}

static object **link_to(object_kind kind, const void *handle)
{
    object **link = &objects;
    while (*link && *link != handle)
        link = &(*link)->next;
    RULE(*link && (*link)->kind == kind, "%p is no live %s", handle, kind_names[kind]);
    return link;
}

void *live(object_kind kind, void *handle)
{
    pthread_mutex_lock(&lock);
    link_to(kind, handle);
    pthread_mutex_unlock(&lock);
    return handle;
}

void object_retire(object_kind kind, void *handle)
{
    pthread_mutex_lock(&lock);
    object **link = link_to(kind, handle);
    RULE(!(*link)->commands, "the %s is destroyed while a command needs it", kind_names[kind]);
    for (const object *o = objects; o; o = o->next)
        RULE(o->parent != handle, "the %s is destroyed before its %s", kind_names[kind], kind_names[o->kind]);
    *link = (*link)->next;
    pthread_mutex_unlock(&lock);
}

object *context_of(object *o)
{
    while (o->parent)
        o = o->parent;
    return o;
}

allocation *allocation_at(const void *address)
{
    allocation *found = NULL;
    pthread_mutex_lock(&lock);
    for (object *o = objects; o && !found; o = o->next) {
        allocation *a = (allocation *)o;
        if ((o->kind == DEVICE_MEMORY || o->kind == HOST_MEMORY) && a->start &&
            (uintptr_t)address - (uintptr_t)a->start <= a->bytes)
            found = a;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

object *object_enter(object_kind kind, void *handle)
{
    object *o = live(kind, handle);
    RULE(!atomic_exchange(&o->is_entered, true), "two threads use one %s", kind_names[kind]);
    return o;
}

void object_leave(object **entered)
{
    (*entered)->is_entered = false;
}

int test_driver_live_objects(void)
{
    int count = 0;
    pthread_mutex_lock(&lock);
    for (const object *o = objects; o; o = o->next)
        count++;
    pthread_mutex_unlock(&lock);
    return count;
}

/* The library keeps devices and programs until the process ends. All else belongs to a plan, and
 * tornado_run keeps its plans. */
__attribute__((destructor)) static void check_for_leaks(void)
{
    if (!getenv("TEST_DRIVER_FREES_ALL"))
        return;
    for (const object *o = objects; o; o = o->next)
        RULE(o->kind == CONTEXT || o->kind == MODULE || o->kind == KERNEL || o->kind == HOST_MEMORY,
             "a leak: one %s is left at exit. Was a plan not freed, or tornado_run used?",
             kind_names[o->kind]);
}
