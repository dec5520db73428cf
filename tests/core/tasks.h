/* The tasks that the core's tests share. There are few, because each costs a compilation on each device. */
#ifndef TORNADO_TESTS_CORE_TASKS_H
#define TORNADO_TESTS_CORE_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <tornado.h>

void fill(int *out, int value, int n);
/* out[i] = in[i] + step, in order. */
void add(int *out, const int *in, int step, int n);
void fold(int *out, const int *in, int step, int n);
void bump(int *x, int n);
void add_arrays(int *out, const int *a, const int *b, int n);
/* The even ones among the first 2n elements. */
void fill_evens(int *out, int value, int n);
/* out[i] += in[index[i]], which needs a guard. */
void gather(int *out, const int *in, const int *index, int n);
void divide(int *out, const int *by, int n);
long total(const int *in, int n);
void nothing(void);
/* A marked loop that isn't safe. */
void chain(int *x, int n);
void add_twice(int *d, const int *s, int n);
void multiply_add(float *out, const float *a, float b, float c, int n);
void store_scalars(int64_t *out, bool b, int8_t i8, uint16_t u16, int i32, uint64_t u64, float f);
void number_items(tornado_context *context, int *out);
void number_items_together(tornado_context *context, int *out);

/* out[i] = weights[i % 4] * scale, and counts its calls. */
extern int scale, weights[4], calls;
void weigh(int *out, int n);

typedef struct view {
    int *data;
    int length;
} view;

void bump_view(view v);
void bump_rows(int **rows, int row_count, int n);
void set_scale(int value);
/* Bumps as many elements as `scale` says. */
void bump_scale(int *x);
/* Bumps all of `target`. */
extern int *target;
void bump_target(void);

/* Each is kept for one test that counts compilations. */
void fill_counted(int *out, int value, int n);
void fill_precompiled(int *out, int value, int n);
void fill_uncompiled(int *out, int value, int n);

#endif
