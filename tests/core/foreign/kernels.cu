/* Only `add` has C's linkage. */
#define ADD(mark)                                  \
    int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i < n)                                     \
        out[i] = in[i] + step + mark

extern "C" __global__ void add(int *out, const int *in, int step, int n)
{
    ADD(0);
}

__global__ void marked(int *out, const int *in, int step, int n)
{
    ADD(1000);
}

struct pair {
    int a;
    float b;
};

__global__ void mixed(float *out, int *none, signed char c, long l, float f, pair p)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * gridDim.x * blockDim.x + x] = !none + c + l + f + p.a + p.b;
}
