/* Baselines that call the CUDA driver themselves, on the first NVIDIA GPU, so that no cost of Tornado's is in
 * their times. For one thread. A failure ends the program. */
#ifndef TORNADO_BENCH_RAW_CUDA_H
#define TORNADO_BENCH_RAW_CUDA_H

#include "plugins/ptx/cuda_api.h"

/* First: opens the GPU, and compiles the kernels, which are `extern "C"`. */
void raw_open(const char *source);
cuda_function raw_kernel(const char *name);

/* A new buffer, with that content unless it is NULL. */
cuda_address raw_buffer(const void *content, size_t bytes);
void raw_free(cuda_address buffer);

/* These are queued in order. */
void raw_upload(cuda_address to, const void *from, size_t bytes);
void raw_download(void *to, cuda_address from, size_t bytes);
void raw_copy(cuda_address to, cuda_address from, size_t bytes);
/* At least `threads` along x, in blocks of `block`, and `rows` along y. The rest point to the arguments. */
#define raw_launch(kernel, rows, threads, block, ...)                                                        \
    raw_launch_list(kernel, rows, threads, block, (void *[]){__VA_ARGS__})
void raw_launch_list(cuda_function kernel, int rows, int threads, int block, void **arguments);
void raw_wait(void);

#endif
