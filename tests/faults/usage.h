/* What the process has of the system's resources, as the system and the drivers count them. */
#ifndef TORNADO_TESTS_FAULTS_USAGE_H
#define TORNADO_TESTS_FAULTS_USAGE_H

#include <tornado.h>

typedef enum resource {
    HEAP_BYTES,
    RESIDENT_BYTES,
    MAPPINGS,
    THREADS,
    DESCRIPTORS,
    DEVICE_BYTES,
    RESOURCE_COUNT
} resource;

/* -1 where there is no telling. */
typedef struct usage {
    long of[RESOURCE_COUNT];
} usage;

usage usage_now(const tornado_device *device);

#endif
