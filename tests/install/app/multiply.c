/* A helper in a file of its own. Tests set SCALE to see which flags and headers have reached the device. */
#include "matmul.h"

#ifndef SCALE
#define SCALE 1
#endif

TORNADO_TASK float multiply(float x, float y)
{
    return SCALE * x * y;
}
