/* What the files of the test driver share. */
#ifndef TORNADO_TESTS_LEVEL_ZERO_OBJECTS_H
#define TORNADO_TESTS_LEVEL_ZERO_OBJECTS_H

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "tests/level_zero/driver.h"

typedef enum object_kind {
    CONTEXT,
    DEVICE_MEMORY,
    HOST_MEMORY,
    MODULE,
    BUILD_LOG,
    KERNEL,
    COMMAND_LIST,
    EVENT_POOL,
    EVENT,
} object_kind;

/* Opens every handle. */
typedef struct object {
    struct object *next;
    struct object *parent; /* must outlive it */
    object_kind kind;
    atomic_int commands;    /* that need it, and that the host hasn't waited for */
    atomic_bool is_entered; /* by a function that takes one thread at a time */
} object;

struct _ze_context_handle_t { /* NOLINT(bugprone-reserved-identifier): Level Zero's name */
    object base;
    cl_context handle;
};

typedef struct allocation {
    object base;
    char *start;
    size_t bytes;
} allocation;

_Noreturn void broken(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define RULE(condition, ...) ((condition) ? (void)0 : broken(__VA_ARGS__))
#define RULE_STYPE(pointer, name)                                                                            \
    RULE((pointer)->stype == ZE_STRUCTURE_TYPE_##name && !(pointer)->pNext,                                  \
         "the stype or pNext of a " #name " is wrong")
/* For calls that fail only if this driver is wrong. */
#define CL(call) RULE((call) == CL_SUCCESS, "OpenCL failed in %s", #call)

bool has_quirk(const char *name);
ze_result_t injected_result(const char *function);
#define MAY_FAIL(function)                                                                                   \
    do {                                                                                                     \
        if (injected_result(#function))                                                                      \
            return injected_result(#function);                                                               \
    } while (0)

/* Zeroed but for its base. */
void *object_new(object_kind kind, size_t bytes, void *parent);
/* Returns the handle, which must be a live one of that kind. */
void *live(object_kind kind, void *handle);
/* Nothing may need it any more. The caller then releases its parts, and frees it. */
void object_retire(object_kind kind, void *handle);
object *context_of(object *o);
/* The one that holds the address or ends there, or NULL. */
allocation *allocation_at(const void *address);

/* Checks that no other thread is in such a call with the handle, until the enclosing block ends. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define EXCLUSIVE(kind, handle)                                                                              \
    __attribute__((cleanup(object_leave), unused)) object *entered_ = object_enter(kind, handle)
/* NOLINTEND(bugprone-macro-parentheses) */
object *object_enter(object_kind kind, void *handle);
void object_leave(object **entered);

cl_device_id opencl_device(void);
ze_device_compute_properties_t device_limits(void);
uint64_t max_allocation_bytes(void);
void check_device(ze_device_handle_t handle);
/* Whether commands can be appended to lists of this queue group. */
bool group_computes(uint32_t ordinal);
uint64_t clock_ticks(cl_ulong nanoseconds);

/* Makes the list hold what a command needs until the host has waited for it. */
void list_hold(ze_command_list_handle_t list, object *needed);
ze_result_t kernel_enqueue(ze_kernel_handle_t handle, const ze_group_count_t *groups,
                           ze_command_list_handle_t list, cl_command_queue queue);

#endif
