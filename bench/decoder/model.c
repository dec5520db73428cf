#include "bench/decoder/model.h"

#include "bench/duel.h"

enum {
    POSITION = -1 /* stands for it among the integers */
};

static int add_tensor(model *m, size_t count, float bound)
{
    if (m->tensor_count == MAX_TENSORS)
        bench_die("the model has too many layers");
    m->tensors[m->tensor_count] = (tensor){duel_floats(count, bound), count, bound > 0};
    return m->tensor_count++;
}

static int add_weights(model *m, size_t count, float bound)
{
    m->weight_count += count;
    return add_tensor(m, count, bound);
}

static void append(model *m, const char *what, operation o)
{
    if (m->operation_count == MAX_OPERATIONS)
        bench_die("the model has too many layers");
    o.takes_position = o.integers[o.integer_count - 1] == POSITION;
    snprintf(o.name, sizeof o.name, "decoder.%s@%d", what, m->operation_count);
    m->operations[m->operation_count++] = o;
}

#define LIST(...) {__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__}))
/* The last two are lists in brackets. */
#define APPEND(m, task, what, tensors, integers)                                                             \
    append(m, what, (operation){KIND_##task, LIST tensors, LIST integers, .name = ""})

static void append_normalise(model *m, int out, int x)
{
    int width = (int)m->tensors[x].count, gain = add_weights(m, width, 2);
    APPEND(m, normalise, "normalise", (out, x, gain), (width));
}

static void append_project(model *m, const char *what, int out, int x)
{
    int rows = (int)m->tensors[out].count, columns = (int)m->tensors[x].count;
    int weights = add_weights(m, (size_t)rows * columns, 1 / sqrtf((float)columns));
    APPEND(m, project, what, (out, weights, x), (rows, columns));
}

void model_build(model *m)
{
    model_shape s = m->shape;
    int width = s.heads * s.head_size;
    int x = add_tensor(m, width, 0), normal = add_tensor(m, width, 0), change = add_tensor(m, width, 0);
    int query = add_tensor(m, width, 0), key = add_tensor(m, width, 0), value = add_tensor(m, width, 0);
    int scores = add_tensor(m, (size_t)s.heads * s.context, 0), mixed = add_tensor(m, width, 0);
    int gates = add_tensor(m, s.hidden, 0), ups = add_tensor(m, s.hidden, 0);
    int table = add_weights(m, (size_t)s.vocabulary * width, 1 / sqrtf((float)width));
    m->logits = add_tensor(m, s.vocabulary, 0);
    m->tensors[scores].stays = true;

    APPEND(m, embed, "embed", (x, table), (width, POSITION));
    for (int layer = 0; layer < s.layers; layer++) {
        int keys = add_tensor(m, (size_t)s.context * width, 1),
            values = add_tensor(m, (size_t)s.context * width, 1);
        append_normalise(m, normal, x);
        append_project(m, "project_query", query, normal);
        append_project(m, "project_key", key, normal);
        append_project(m, "project_value", value, normal);
        APPEND(m, rotate, "rotate", (query, key, value, keys, values), (width, s.head_size, POSITION));
        APPEND(m, score, "score", (scores, query, keys), (s.heads, s.head_size, s.context, POSITION));
        APPEND(m, softmax, "softmax", (scores), (s.heads, s.context, POSITION));
        APPEND(m, attend, "attend", (mixed, scores, values), (s.heads, s.head_size, s.context, POSITION));
        append_project(m, "project_mixed", change, mixed);
        APPEND(m, add, "add", (x, change), (width));

        append_normalise(m, normal, x);
        append_project(m, "project_gates", gates, normal);
        append_project(m, "project_ups", ups, normal);
        APPEND(m, gate, "gate", (gates, ups), (s.hidden));
        append_project(m, "project_down", change, gates);
        APPEND(m, add, "add", (x, change), (width));
    }
    append_normalise(m, normal, x);
    APPEND(m, project, "project_logits", (m->logits, table, normal), (s.vocabulary, width));
}

void model_move_to(model *m, int position)
{
    for (operation *o = m->operations; o < m->operations + m->operation_count; o++)
        if (o->takes_position)
            o->integers[o->integer_count - 1] = position;
}

void model_arrays(const model *m, const operation *o, float *arrays[MAX_POINTERS])
{
    for (int i = 0; i < MAX_POINTERS; i++)
        arrays[i] = i < o->tensor_count ? m->tensors[o->tensors[i]].array : NULL;
}
