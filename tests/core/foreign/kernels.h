/* The same two kernels in every format. `add` is the task of that name, with a work-item for each element,
 * and `marked` adds MARK more, to show that it ran. */
#ifndef TORNADO_TESTS_CORE_FOREIGN_KERNELS_H
#define TORNADO_TESTS_CORE_FOREIGN_KERNELS_H

#include "tests/core/fixture.h"

enum {
    MARK = 1000,
    ITEMS = 128 /* more than N */
};

typedef struct sample {
    const char *name; /* for a file */
    const char *bytes;
    size_t count;
    bool is_text;
} sample;

extern const char opencl_kernels[];

/* One for each format that the default device takes. The list ends with no name. */
const sample *samples(void);

/* These give a path, which lasts. The last is the first sample's. */
const char *save(const char *name, const void *bytes, size_t count);
const char *save_text(const char *name, const char *text);
const char *save_sample(const sample *s);
const char *kernel_path(void);

/* Whether the default device is of this back end. */
bool is_on(const char *backend);
/* The plan of a graph "g" with a task "t", which gets a grid of ITEMS. */
tornado_plan *plan_with_grid(tornado_graph *graph);
/* Of one task that calls the entry with a step of 1. */
tornado_plan *plan_to_add(const char *path, const char *entry, int *out, const int *in);

#endif
