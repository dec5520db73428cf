/* What the manual's fragments of C may use without declaring it. They are compiled, and never linked. */
#ifndef TORNADO_TESTS_MANUAL_CONTEXT_H
#define TORNADO_TESTS_MANUAL_CONTEXT_H

#include <stdio.h>
#include <tornado.h>

extern tornado_graph *graph;
extern tornado_plan *plan;
extern tornado_device *fpga;
extern float *a, *b, *c, *x, *y, *in, *out;
extern int n, steps;

void blur(float *to, const float *from, int count);
void do_other_work(void);

/* As in cuBLAS, which need not be installed. */
typedef struct cublasContext *cublasHandle_t;
typedef struct CUstream_st *cudaStream_t;
extern cublasHandle_t cublas;
int cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
int cublasSscal(cublasHandle_t handle, int count, const float *factor, float *array, int stride);

#endif
