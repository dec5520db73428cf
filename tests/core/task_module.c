/* A task in a shared object that records.c opens and closes. */
#include <tornado.h>

void negate(int *x, int n);

TORNADO_TASK void negate(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = -x[i];
}
