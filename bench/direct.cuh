/* What direct CUDA starts with: launch() runs a nest's body with a thread for each iteration, and the
 * innermost loop along x. */
#include <math.h>
#include <stdint.h>

struct bench_pointer {
    void *address;
    template <typename T> operator T *() const
    {
        return (T *)address;
    }
};

struct range {
    int first, end;
};

/* The benchmark tries each, and keeps the fastest. */
static const dim3 line_blocks[] = {{256}, {128}, {64}, {32}};
static const dim3 nest_blocks[] = {{32, 8}, {16, 16}, {128, 1}, {8, 32}};
static int block_shape;

template <typename Body> __global__ void each_iteration(range z, range y, range x, Body body)
{
    int i = z.first + blockIdx.z;
    int j = y.first + blockIdx.y * blockDim.y + threadIdx.y;
    int k = x.first + blockIdx.x * blockDim.x + threadIdx.x;
    if (j < y.end && k < x.end)
        body(i, j, k);
}

template <typename Body> __global__ void each_iteration(range y, range x, Body body)
{
    int i = y.first + blockIdx.y * blockDim.y + threadIdx.y;
    int j = x.first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < y.end && j < x.end)
        body(i, j);
}

template <typename Body> __global__ void each_iteration(range x, Body body)
{
    int i = x.first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < x.end)
        body(i);
}

template <typename... Arguments>
static void launch_blocks(dim3 block, range z, range y, range x, Arguments... arguments)
{
    if (z.first >= z.end || y.first >= y.end || x.first >= x.end)
        return;
    dim3 grid((x.end - x.first - 1) / block.x + 1, (y.end - y.first - 1) / block.y + 1, z.end - z.first);
    each_iteration<<<grid, block>>>(arguments...);
}

template <typename Body> static void launch(range z, range y, range x, Body body)
{
    launch_blocks(nest_blocks[block_shape], z, y, x, z, y, x, body);
}

template <typename Body> static void launch(range y, range x, Body body)
{
    launch_blocks(nest_blocks[block_shape], {0, 1}, y, x, y, x, body);
}

template <typename Body> static void launch(range x, Body body)
{
    launch_blocks(line_blocks[block_shape], {0, 1}, {0, 1}, x, x, body);
}

/* For as long as the process lives. */
static void *allocate(size_t bytes)
{
    void *memory = nullptr;
    cudaMalloc(&memory, bytes);
    return memory;
}
