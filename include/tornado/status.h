/* How calls fail. The library never aborts or exits: a call returns a status or NULL, and leaves a message.
 */
#ifndef TORNADO_STATUS_H
#define TORNADO_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

#define TORNADO_API __attribute__((visibility("default")))

/* Values are only ever appended. */
typedef enum tornado_status {
    TORNADO_OK,
    TORNADO_ERROR_ARGUMENT,         /* a null handle, a bad value, or a name that matches nothing */
    TORNADO_ERROR_OUT_OF_MEMORY,    /* on the host or on a device */
    TORNADO_ERROR_NO_DEVICE,        /* the device asked for isn't there */
    TORNADO_ERROR_NOT_A_TASK,       /* the function has no TORNADO_TASK mark, or tornado-cc didn't build it */
    TORNADO_ERROR_UNSUPPORTED,      /* the task needs what the device, or this version, lacks */
    TORNADO_ERROR_COMPILE,          /* the device's compiler failed; the message holds its log */
    TORNADO_ERROR_ARRAY,            /* a pointer into no known array, or a freed or read-only array */
    TORNADO_ERROR_BOUNDS,           /* an access would leave its array */
    TORNADO_ERROR_DIVISION_BY_ZERO, /* of integers, in a task */
    TORNADO_ERROR_DEVICE,           /* the driver reported a failure */
    TORNADO_ERROR_DEVICE_LOST,      /* and the device can no longer be used */
    TORNADO_ERROR_NO_DATA,          /* what was asked for was never computed, or a failure spoilt it */
    TORNADO_ERROR_BUSY,             /* another call is using the plan or the graph */
    TORNADO_ERROR_CHECK             /* TORNADO_CHECK found that a task differs from its sequential run */
} tornado_status;

/* This thread's last failure, or "" if it has had none. Success doesn't clear it. The text is valid until
 * the thread's next call into the library. */
TORNADO_API const char *tornado_error(void);

#ifdef __cplusplus
}
#endif

#endif
