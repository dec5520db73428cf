/* The loops of tasks.c as direct CUDA: a thread for each marked iteration, and a tree for the reduction. */
#define KERNEL extern "C" __global__ void
#define THREAD(name, end)                                                                                    \
    int name = blockIdx.x * blockDim.x + threadIdx.x;                                                        \
    if (name >= (end))                                                                                       \
    return

KERNEL embed(float *x, const float *table, int width, int token)
{
    THREAD(i, width);
    x[i] = table[token * width + i];
}

/* Each block finds the sum for itself. */
KERNEL normalise(float *out, const float *x, const float *gain, int width)
{
    __shared__ float sums[1024];
    float squares = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        squares += x[i] * x[i];
    sums[threadIdx.x] = squares;
    for (int half = blockDim.x / 2; __syncthreads(), half > 0; half /= 2)
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    THREAD(i, width);
    out[i] = gain[i] / sqrtf(sums[0] / width + 1e-5f) * x[i];
}

KERNEL project(float *out, const float *weights, const float *x, int rows, int columns)
{
    THREAD(i, rows);
    float sum = 0;
    for (int j = 0; j < columns; j++)
        sum += weights[i * columns + j] * x[j];
    out[i] = sum;
}

KERNEL rotate(float *query, const float *key, const float *value, float *keys, float *values, int width,
              int head_size, int position)
{
    THREAD(pair, width / 2);
    int i = 2 * pair;
    float angle = position * powf(10000, -(float)(i % head_size) / head_size);
    float cosine = cosf(angle), sine = sinf(angle), first = query[i], second = query[i + 1];
    query[i] = first * cosine - second * sine;
    query[i + 1] = first * sine + second * cosine;
    keys[position * width + i] = key[i] * cosine - key[i + 1] * sine;
    keys[position * width + i + 1] = key[i] * sine + key[i + 1] * cosine;
    values[position * width + i] = value[i];
    values[position * width + i + 1] = value[i + 1];
}

KERNEL score(float *scores, const float *query, const float *keys, int heads, int head_size, int context,
             int position)
{
    THREAD(t, position + 1);
    int h = blockIdx.y;
    float sum = 0;
    for (int i = 0; i < head_size; i++)
        sum += query[h * head_size + i] * keys[(t * heads + h) * head_size + i];
    scores[h * context + t] = sum / sqrtf(head_size);
}

KERNEL softmax(float *scores, int heads, int context, int position)
{
    THREAD(h, heads);
    float *row = scores + h * context, largest = row[0], sum = 0;
    for (int t = 0; t <= position; t++)
        largest = fmaxf(largest, row[t]);
    for (int t = 0; t <= position; t++) {
        row[t] = expf(row[t] - largest);
        sum += row[t];
    }
    for (int t = 0; t <= position; t++)
        row[t] /= sum;
}

KERNEL attend(float *out, const float *scores, const float *values, int heads, int head_size, int context,
              int position)
{
    THREAD(i, head_size);
    int h = blockIdx.y;
    float sum = 0;
    for (int t = 0; t <= position; t++)
        sum += scores[h * context + t] * values[(t * heads + h) * head_size + i];
    out[h * head_size + i] = sum;
}

KERNEL add(float *x, const float *change, int width)
{
    THREAD(i, width);
    x[i] += change[i];
}

KERNEL gate(float *gates, const float *ups, int hidden)
{
    THREAD(i, hidden);
    gates[i] = gates[i] / (1 + expf(-gates[i])) * ups[i];
}
