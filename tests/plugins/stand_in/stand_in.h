/* A libcuda.so.1 with two GPUs that compute nothing. It holds its callers to the rules on contexts, and
 * records what it was given. */
#ifndef TORNADO_TESTS_PLUGINS_STAND_IN_H
#define TORNADO_TESTS_PLUGINS_STAND_IN_H

#include <cuda.h>
#include <stdbool.h>

typedef struct stand_in_state {
    int live_objects; /* contexts, buffers, modules, streams, events and graphs */
    CUresult init_result, next_wait_result;
    int first_major;   /* of the first GPU's compute capability */
    int resets;        /* of the primary contexts */
    bool is_capturing; /* another thread, in the global mode */
    char image[5];     /* how the last module began */
    unsigned grid[3], block[3];
    const char *pointer; /* every kernel takes a pointer and an int */
    int scalar;
} stand_in_state;

extern stand_in_state stand_in;

#endif
