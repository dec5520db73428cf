/* Whole numerical functions, nearly all without marks. Stands for TornadoVM's compute, neurocom and
 * temporary.values. */
#include <math.h>

#include "tests/support/differential.h"

typedef struct body {
    float position[3], velocity[3], mass;
} body;

TORNADO_TASK static void n_body(body *bodies, float dt, int n)
{
    for (int i = 0; i < n; i++) {
        float force[3] = {0}, apart[3];
        for (int j = 0; j < n; j++) {
            float squared = 1;
            for (int d = 0; d < 3; d++) {
                apart[d] = bodies[j].position[d] - bodies[i].position[d];
                squared += apart[d] * apart[d];
            }
            for (int d = 0; d < 3; d++)
                force[d] += bodies[j].mass * apart[d] / (squared * sqrtf(squared));
        }
        for (int d = 0; d < 3; d++)
            bodies[i].velocity[d] += dt * force[d];
    }
    for (body *b = bodies; b < bodies + n; b++)
        for (int d = 0; d < 3; d++)
            b->position[d] += dt * b->velocity[d];
}

TEST(bodies_that_attract_each_other)
{
    int n = test_size(100, 20);
    body *bodies = (body *)random_array(float, 7 * n);
    assert_task(n_body, (bodies, 0.1F, n), .parallel = "i b", .tolerance = 1e-5);
}

static void softmax(float *x, int n)
{
    float largest = x[0], sum = 0;
    for (int k = 1; k < n; k++)
        if (x[k] > largest)
            largest = x[k];
    for (int k = 0; k < n; k++) {
        x[k] = expf(x[k] - largest);
        sum += x[k];
    }
    for (int k = 0; k < n; k++)
        x[k] /= sum;
}

TORNADO_TASK static void attention(float *q, const float *keys, const float *values, float *scores,
                                   float *out, int heads, int size, int position, int longest)
{
    int width = heads * size;
    float squares = 0;
    for (int i = 0; i < width; i++)
        squares += q[i] * q[i];
    float scale = 1 / sqrtf(squares / (float)width + 1e-5F);
    for (int pair = 0; pair < width; pair += 2) {
        float angle = (float)position / powf(10000, (float)(pair % size) / (float)size);
        float x = scale * q[pair], y = scale * q[pair + 1];
        q[pair] = x * cosf(angle) - y * sinf(angle);
        q[pair + 1] = x * sinf(angle) + y * cosf(angle);
    }
    for (int head = 0; head < heads; head++) {
        float *own = scores + head * longest, *result = out + head * size;
        for (int t = 0; t <= position; t++) {
            own[t] = 0;
            for (int k = 0; k < size; k++)
                own[t] += q[head * size + k] * keys[t * width + head * size + k];
        }
        softmax(own, position + 1);
        memset(result, 0, size * sizeof *result);
        for (int t = 0; t <= position; t++)
            for (int k = 0; k < size; k++)
                result[k] += own[t] * values[t * width + head * size + k];
    }
}

TEST(a_transformer_layer)
{
    float *q = random_array(float, 96), *keys = random_between(float, 960, -1, 1),
          *values = random_array(float, 960), *scores = random_array(float, 120),
          *out = random_array(float, 96);
    assert_task(attention, (q, keys, values, scores, out, 12, 8, 6, 10), .parallel = "i pair head",
                .tolerance = 1e-4);
}

TORNADO_TASK static void life(unsigned char *cells, unsigned char *next, unsigned width, unsigned height,
                              int steps)
{
    while (steps-- > 0) {
        for (unsigned y = 0; y < height; y++)
            for (unsigned x = 0; x < width; x++) {
                int alive = 0;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        alive += cells[(y + height + dy) % height * width + (x + width + dx) % width];
                next[y * width + x] = alive == 3 || (alive == 4 && cells[y * width + x]);
            }
        memcpy(cells, next, width * height);
    }
}

TEST(a_cellular_automaton_with_unsigned_sizes)
{
    unsigned char *cells = random_between(unsigned char, 64 * 50, 0, 1),
                  *next = random_array(unsigned char, 64 * 50);
    assert_task(life, (cells, next, 64, 50, 3), .parallel = "y");
}

TORNADO_TASK static int cluster(size_t n, size_t dimensions, const double points[n][dimensions], size_t count,
                                double centres[count][dimensions], int *labels, int *sizes)
{
    int moved = 0;
    for (size_t i = 0; i < n; i++) {
        double nearest = INFINITY;
        int label = 0;
        for (size_t c = 0; c < count; c++) {
            double distance = 0;
            for (size_t d = 0; d < dimensions; d++)
                distance += pow(points[i][d] - centres[c][d], 2);
            if (distance < nearest)
                nearest = distance, label = (int)c;
        }
        moved += labels[i] != label;
        labels[i] = label;
    }
    memset(centres, 0, count * sizeof *centres);
    for (size_t j = 0; j < n; j++) {
        sizes[labels[j]]++;
        for (size_t d = 0; d < dimensions; d++)
            centres[labels[j]][d] += points[j][d];
    }
    return moved;
}

TEST(a_step_of_k_means)
{
    void *points = random_array(double, 300 * 3), *centres = random_between(double, 5 * 3, -4, 4);
    int *labels = random_between(int, 300, 0, 4), *sizes = filled_array(int, 5, 0);
    assert_task(cluster, (300, 3, points, 5, centres, labels, sizes), .parallel = "i j");
}

TORNADO_TASK static int jacobi(int n, double *u, double *next, double limit)
{
    int i, j, sweeps;
    double change, *swap;
    for (sweeps = 1;; sweeps++) {
        change = 0;
        for (i = 1; i < n - 1; i++)
            for (j = 1; j < n - 1; j++) {
                next[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                   u[i * n + j + 1] + 4 * u[i * n + j]) /
                                  8;
                change = fmax(change, fabs(next[i * n + j] - u[i * n + j]));
            }
        swap = u, u = next, next = swap;
        if (change < limit || sweeps == 9)
            return sweeps;
    }
}

TEST(relaxation_until_it_converges)
{
    int n = test_size(100, 14);
    double *u = random_array(double, (n * n)), *next = random_array(double, (n * n));
    assert_task(jacobi, (n, u, next, 0.75), .parallel = "i");
}

TORNADO_TASK static void walsh_hadamard(int *x, int n)
{
    for (int half = 1; half < n; half *= 2)
        for (TORNADO_INDEPENDENT int block = 0; block < n; block += 2 * half)
            for (TORNADO_INDEPENDENT int k = block; k < block + half; k++) {
                int a = x[k], b = x[k + half];
                x[k] = a + b;
                x[k + half] = a - b;
            }
}

TEST(butterflies_that_the_user_vouches_for)
{
    int *x = random_array(int, 256);
    assert_task(walsh_hadamard, (x, 256), .parallel = "block");
}

TORNADO_TASK static void butterflies(int *x, int n)
{
    for (int half = 1; half < n; half *= 2)
        for (TORNADO_PARALLEL int block = 0; block < n; block += 2 * half)
            for (TORNADO_PARALLEL int k = 0; k < half; k++) {
                int a = x[block + k], b = x[block + k + half];
                x[block + k] = a + b;
                x[block + k + half] = a - b;
            }
}

TEST(butterflies_whose_stride_doubles)
{
    int *x = random_array(int, 256);
    assert_task(butterflies, (x, 256), .parallel = "block k");
}

TORNADO_TASK static void convolve(const float *in, const float *filters, float *out, int channels, int height,
                                  int width, int size)
{
    int rows = height - size + 1, columns = width - size + 1;
    for (int c = 0; c < channels; c++)
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < columns; x++) {
                float sum = 0;
                for (int v = 0; v < size; v++)
                    for (int u = 0; u < size; u++)
                        sum += in[(y + v) * width + x + u] * filters[(c * size + v) * size + u];
                *out++ = sum > 0 ? sum : 0;
            }
}

TEST(a_convolution_through_a_moving_pointer)
{
    float *in = random_array(float, 12 * 17), *filters = random_array(float, 4 * 9),
          *out = random_array(float, 600);
    assert_task(convolve, (in, filters, out, 4, 12, 17, 3), .parallel = "c y x");
}
