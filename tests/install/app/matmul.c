#include "matmul.h"

TORNADO_TASK void matmul(const float *a, const float *b, float *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += multiply(a[i * n + k], b[k * n + j]);
            c[i * n + j] = sum;
        }
}
