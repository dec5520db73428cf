/* Loops whose iterations each write elements of their own. */
#include "tests/support/differential.h"

/* Around the widths of vectors, warps and work-groups. */
static const int lengths[] = {1000, 0, 1, 3, 31, 64, 257, 1023, 4099};

TORNADO_TASK static void saxpy(float a, const float *x, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] += a * x[i];
}

TEST(any_length)
{
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        float *x = random_array(float, lengths[i]), *y = random_array(float, lengths[i] + 5);
        assert_task(saxpy, (1.5F, x, y, lengths[i]), .parallel = lengths[i] > 1 ? "i" : NULL);
    }
}

TEST(any_offset)
{
    float *x = random_array(float, 600), *y = random_array(float, 600);
    for (int i = 0; i < 5; i++)
        assert_task(saxpy, (-2, x + i, y + 2 * i % 5, 515), .parallel = "i");
    assert_task(saxpy, (2, x, y, -4));
}

TEST(many_work_groups)
{
    int n = test_size(3000017, 5003);
    float *x = random_array(float, n), *y = random_array(float, n);
    assert_task(saxpy, (0.5F, x, y, n), .parallel = "i");
}

TORNADO_TASK static void every_third_backwards(const int *in, int *out, long first, long last)
{
    for (TORNADO_PARALLEL long i = last; i >= first; i -= 3)
        out[i] = in[last - i] + (int)i;
}

TEST(stride_and_direction)
{
    int *in = random_array(int, 1000), *out = random_array(int, 1000);
    assert_task(every_third_backwards, (in, out, 5, 997), .parallel = "i");
}

TORNADO_TASK static void add_row(const float *in, const float *row, float *out, int rows, int columns,
                                 int pitch)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < columns; j++)
            out[i * pitch + j] = in[i * columns + j] + row[j] * (float)i;
}

TEST(two_dimensions_with_padding)
{
    static const int shapes[][3] = {{37, 53, 60}, {32, 64, 64}, {1, 700, 700},
                                    {700, 1, 2},  {129, 3, 3},  {0, 9, 9}};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        int rows = shapes[i][0], columns = shapes[i][1], pitch = shapes[i][2];
        float *in = random_array(float, (rows * columns)), *row = random_array(float, columns);
        float *out = random_array(float, (rows * pitch + 1));
        assert_task(add_row, (in, row, out + 1, rows, columns, pitch), .parallel = i < 2 ? "i j" : NULL);
    }
}

TORNADO_TASK static void transpose(const double *in, double *out, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < columns; j++)
            out[j * rows + i] = in[i * columns + j];
}

TEST(transposed_output)
{
    double *in = random_bits(double, 67 * 45), *out = random_array(double, 67 * 45);
    assert_task(transpose, (in, out, 67, 45), .parallel = "i j");
}

TORNADO_TASK static void blur(const float *in, float *out, int rows, int columns)
{
    for (TORNADO_PARALLEL int j = 1; j < columns - 1; j++)
        for (TORNADO_PARALLEL int i = 1; i < rows - 1; i++)
            out[i * columns + j] = (in[(i - 1) * columns + j] + in[(i + 1) * columns + j] +
                                    in[i * columns + j - 1] + in[i * columns + j + 1]) /
                                   4;
}

TEST(stencil_with_its_loops_swapped)
{
    float *in = random_array(float, 41 * 70), *out = random_array(float, 41 * 70);
    assert_task(blur, (in, out, 41, 70), .parallel = "i j");
}

TORNADO_TASK static void permute(const int *in, int *out, int a, int b, int c)
{
    for (TORNADO_PARALLEL int i = 0; i < a; i++)
        for (TORNADO_PARALLEL int j = 0; j < b; j++)
            for (TORNADO_PARALLEL int k = 0; k < c; k++)
                out[(i * b + j) * c + k] = in[(k * a + i) * b + j] + 100 * i - 10 * j + k;
}

TEST(three_dimensions)
{
    int *in = random_array(int, 4096), *out = random_array(int, 4096);
    assert_task(permute, (in, out, 7, 13, 35), .parallel = "i j k");
    assert_task(permute, (in + 1, out + 3, 300, 5, 2), .parallel = "i j k");
}

TORNADO_TASK static void number_pairs(unsigned char *out, int rows)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < 2; j++)
            out[2 * i + j] = (unsigned char)(i * 7 + j);
}

/* CUDA allows 65535 groups along y and z. */
TEST(more_rows_than_a_grid_has)
{
    int rows = test_size(9000001, 3001);
    unsigned char *out = filled_array(unsigned char, 2 * rows, 1);
    assert_task(number_pairs, (out, rows), .parallel = "i");
}

TORNADO_TASK static void unmarked(const float *in, float *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = 2 * in[i];
}

TEST(no_mark)
{
    int n = test_size(200003, 5003);
    float *in = random_array(float, n), *out = random_array(float, n);
    assert_task(unmarked, (in, out, n), .parallel = "i");
}

TORNADO_TASK static int two_sweeps(int *a, int *b, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        b[i] = a[i] * 3;
    for (TORNADO_PARALLEL int j = 0; j < n; j++)
        a[j] = b[n - 1 - j];
    return a[0] + n;
}

TEST(two_nests_and_a_result)
{
    int *a = random_array(int, 777), *b = random_array(int, 777);
    assert_task(two_sweeps, (a, b, 777), .parallel = "i j");
}

TORNADO_TASK static void clamped_bytes(unsigned char *out, const unsigned char *in, long n, short end,
                                       int rows)
{
    for (int row = 0; row < rows; row++)
        for (long i = 0; i < n; i++) {
            int next = (int)i + 1 > 0 ? (int)i + 1 : 0;
            out[row / 2 * n + i] = 7 - in[i + row] + in[next < end - 1 ? next : end - 1] - in[i];
        }
}

/* Each length leaves other work for the vector loops that a C compiler makes. */
TEST(a_narrowed_counter_among_bytes)
{
    unsigned char *out = random_bits(unsigned char, 2 * 255), *in = random_bits(unsigned char, 260);
    for (int n = 255; n > 60; n /= 2)
        assert_task(clamped_bytes, (out, in, n, (short)n, 4));
}

TORNADO_TASK static void follow_link(const int *nodes, int *x, int n)
{
    for (int i = 0; i < n; i++) {
        int node = x[i], value = 0;
        if (node > 0) {
            node = nodes[2 * (node & 15)];
            value = nodes[2 * (node & 15) + 1];
        }
        x[i] = node + value;
    }
}

TEST(loads_are_no_neighbours_if_the_first_moves_the_second)
{
    int *nodes = random_array(int, 32), *x = random_array(int, 1000);
    assert_task(follow_link, (nodes, x, 1000), .parallel = "i");
}
