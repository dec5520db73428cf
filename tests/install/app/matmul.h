#ifndef MATMUL_H
#define MATMUL_H

#include <tornado.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The attributes are for libraries that are built with -fvisibility=hidden. */
__attribute__((visibility("default"))) void matmul(const float *a, const float *b, float *c, int n);
TORNADO_TASK __attribute__((visibility("default"))) float multiply(float x, float y);

#ifdef __cplusplus
}
#endif

#endif
