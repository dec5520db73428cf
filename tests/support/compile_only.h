/* The test plugin "nvrtc" looks like an H100 and compiles CUDA C, but needs no GPU: every launch fails, with
 * this message. */
#ifndef TORNADO_TESTS_COMPILE_ONLY_H
#define TORNADO_TESTS_COMPILE_ONLY_H

#define COMPILE_ONLY_MESSAGE "the kernel compiled, but this device runs nothing"

/* A major version of CUDA that admits any NVRTC. */
enum {
    NEWEST_DRIVER = 16
};

#endif
