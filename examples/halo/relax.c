#include "relax.h"

#include <tornado.h>

TORNADO_TASK void relax(float *next, const float *now, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 1; i <= rows; i++)
        for (TORNADO_PARALLEL int j = 1; j < columns - 1; j++)
            next[i * columns + j] = (now[(i - 1) * columns + j] + now[(i + 1) * columns + j] +
                                     now[i * columns + j - 1] + now[i * columns + j + 1]) /
                                    4;
}
