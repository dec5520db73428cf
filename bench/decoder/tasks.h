/* One token of a transformer decoder, as plain C. direct.cu has the same loops with a thread for each marked
 * iteration. Each task's pointers come before its integers. */
#ifndef TORNADO_BENCH_DECODER_TASKS_H
#define TORNADO_BENCH_DECODER_TASKS_H

#include <tornado.h>

void embed(float *x, const float *table, int width, int token);
void normalise(float *out, const float *x, const float *gain, int width);
void project(float *out, const float *weights, const float *x, int rows, int columns);
/* Turns the query and the key by their position, and puts the key and the value in the cache. */
void rotate(float *query, const float *key, const float *value, float *keys, float *values, int width,
            int head_size, int position);
/* Each head has a row of `context` scores. */
void score(float *scores, const float *query, const float *keys, int heads, int head_size, int context,
           int position);
void softmax(float *scores, int heads, int context, int position);
void attend(float *out, const float *scores, const float *values, int heads, int head_size, int context,
            int position);
void add(float *x, const float *change, int width);
void gate(float *gates, const float *ups, int hidden);

#endif
