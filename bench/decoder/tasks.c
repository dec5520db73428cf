#include "bench/decoder/tasks.h"

#include <math.h>

TORNADO_TASK void embed(float *x, const float *table, int width, int token)
{
    for (TORNADO_PARALLEL int i = 0; i < width; i++)
        x[i] = table[token * width + i];
}

TORNADO_TASK void normalise(float *out, const float *x, const float *gain, int width)
{
    float squares = 0;
    for (TORNADO_PARALLEL int i = 0; i < width; i++)
        squares += x[i] * x[i];
    float scale = 1 / sqrtf(squares / (float)width + 1e-5F);
    for (TORNADO_PARALLEL int i = 0; i < width; i++)
        out[i] = gain[i] * scale * x[i];
}

TORNADO_TASK void project(float *out, const float *weights, const float *x, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float sum = 0;
        for (int j = 0; j < columns; j++)
            sum += weights[i * columns + j] * x[j];
        out[i] = sum;
    }
}

TORNADO_TASK void rotate(float *query, const float *key, const float *value, float *keys, float *values,
                         int width, int head_size, int position)
{
    for (TORNADO_PARALLEL int i = 0; i < width; i += 2) {
        float angle = (float)position * powf(10000, -(float)(i % head_size) / (float)head_size);
        float cosine = cosf(angle), sine = sinf(angle), first = query[i], second = query[i + 1];
        query[i] = first * cosine - second * sine;
        query[i + 1] = first * sine + second * cosine;
        keys[position * width + i] = key[i] * cosine - key[i + 1] * sine;
        keys[position * width + i + 1] = key[i] * sine + key[i + 1] * cosine;
        values[position * width + i] = value[i];
        values[position * width + i + 1] = value[i + 1];
    }
}

TORNADO_TASK void score(float *scores, const float *query, const float *keys, int heads, int head_size,
                        int context, int position)
{
    for (TORNADO_PARALLEL int h = 0; h < heads; h++)
        for (TORNADO_PARALLEL int t = 0; t <= position; t++) {
            float sum = 0;
            for (int i = 0; i < head_size; i++)
                sum += query[h * head_size + i] * keys[(t * heads + h) * head_size + i];
            scores[h * context + t] = sum / sqrtf((float)head_size);
        }
}

TORNADO_TASK void softmax(float *scores, int heads, int context, int position)
{
    for (TORNADO_PARALLEL int h = 0; h < heads; h++) {
        float *row = scores + h * context, largest = -INFINITY, sum = 0;
        for (int t = 0; t <= position; t++)
            largest = fmaxf(largest, row[t]);
        for (int t = 0; t <= position; t++) {
            row[t] = expf(row[t] - largest);
            sum += row[t];
        }
        for (int t = 0; t <= position; t++)
            row[t] /= sum;
    }
}

TORNADO_TASK void attend(float *out, const float *scores, const float *values, int heads, int head_size,
                         int context, int position)
{
    for (TORNADO_PARALLEL int h = 0; h < heads; h++)
        for (TORNADO_PARALLEL int i = 0; i < head_size; i++) {
            float sum = 0;
            for (int t = 0; t <= position; t++)
                sum += scores[h * context + t] * values[(t * heads + h) * head_size + i];
            out[h * head_size + i] = sum;
        }
}

TORNADO_TASK void add(float *x, const float *change, int width)
{
    for (TORNADO_PARALLEL int i = 0; i < width; i++)
        x[i] += change[i];
}

TORNADO_TASK void gate(float *gates, const float *ups, int hidden)
{
    for (TORNADO_PARALLEL int i = 0; i < hidden; i++)
        gates[i] = gates[i] / (1 + expf(-gates[i])) * ups[i];
}
