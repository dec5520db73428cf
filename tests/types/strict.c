/* Must compile without a warning as strict C11. */
#include <tornado/types.h>

float use(tornado_matrix2d_float m, int i);

float use(tornado_matrix2d_float m, int i)
{
    tornado_float2 v = {.x = tornado_sqrt(tornado_matrix2d_float_get(m, i, tornado_clamp(i, 0, 3))), .y = 1};
    return tornado_sinpi(tornado_float2_length(v));
}
