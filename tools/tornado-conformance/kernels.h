/* The test kernels, in each format that has them. */
#ifndef TORNADO_CONFORMANCE_KERNELS_H
#define TORNADO_CONFORMANCE_KERNELS_H

#include <tornado/plugin.h>

/* As on the command line, in any letter case. 0 if there is no such format. */
uint32_t format_named(const char *name);
/* The first of the formats that is a dialect of C, or 0. */
uint32_t c_dialect_among(uint32_t formats);

/* In the first of the formats that has them, or else with no bytes. They are valid until the next call. */
tornado_pl_source kernels_source(uint32_t formats);
const uint32_t *kernels_spirv(size_t *word_count);

#endif
