/* A decoder with random weights, as a list of calls that each contender carries out in its own way. */
#ifndef TORNADO_BENCH_DECODER_MODEL_H
#define TORNADO_BENCH_DECODER_MODEL_H

#include <stdbool.h>
#include <stddef.h>

/* X(task, its arguments), for an operation's pointers `p` and integers `n`. */
#define DECODER_TASKS(X)                                                                                     \
    X(embed, p[0], p[1], n[0], n[1])                                                                         \
    X(normalise, p[0], p[1], p[2], n[0])                                                                     \
    X(project, p[0], p[1], p[2], n[0], n[1])                                                                 \
    X(rotate, p[0], p[1], p[2], p[3], p[4], n[0], n[1], n[2])                                                \
    X(score, p[0], p[1], p[2], n[0], n[1], n[2], n[3])                                                       \
    X(softmax, p[0], n[0], n[1], n[2])                                                                       \
    X(attend, p[0], p[1], p[2], n[0], n[1], n[2], n[3])                                                      \
    X(add, p[0], p[1], n[0])                                                                                 \
    X(gate, p[0], p[1], n[0])

#define AS_KIND(task, ...) KIND_##task,
typedef enum kind {
    DECODER_TASKS(AS_KIND) KINDS
} kind;

enum {
    MAX_POINTERS = 5,
    MAX_INTEGERS = 4,
    MAX_OPERATIONS = 512,
    MAX_TENSORS = 256
};

typedef struct operation {
    kind kind;
    int tensors[MAX_POINTERS], tensor_count;
    int integers[MAX_INTEGERS], integer_count;
    bool takes_position; /* as its last integer */
    char name[64];       /* "decoder.WHAT@NUMBER" */
} operation;

typedef struct tensor {
    float *array;
    size_t count;
    bool stays; /* weights and caches; the others carry values from task to task */
} tensor;

typedef struct model_shape {
    int layers, heads, head_size, hidden, vocabulary, context;
} model_shape;

typedef struct model {
    model_shape shape;
    operation operations[MAX_OPERATIONS];
    tensor tensors[MAX_TENSORS];
    int operation_count, tensor_count;
    int logits;
    size_t weight_count;
} model;

/* `m` starts zeroed, but for its shape. The caches start random too. */
void model_build(model *m);
/* The position also serves as the token. */
void model_move_to(model *m, int position);
void model_arrays(const model *m, const operation *o, float *arrays[MAX_POINTERS]);

#endif
