/* Uses every macro of <tornado/types.h>, and must compile without a warning as strict C11. */
#include <tornado/types.h>

float use(tornado_matrix2d_float m, int i);
double use_maths(float x, double y, int i);

float use(tornado_matrix2d_float m, int i)
{
    tornado_float2 v = {.x = tornado_sqrt(tornado_matrix2d_float_get(m, i, tornado_clamp(i, 0, 3))), .y = 1};
    return tornado_sinpi(tornado_float2_length(v));
}

double use_maths(float x, double y, int i)
{
#ifdef TORNADO_HAS_HALF
    x += (float)tornado_abs((tornado_half)x);
#endif
    x += tornado_exp(x) + tornado_log(x) + tornado_log2(x) + tornado_floor(x) + tornado_ceil(x);
    x += tornado_sin(x) + tornado_cos(x) + tornado_tan(x) + tornado_tanh(x) + tornado_cospi(x);
    y += tornado_asin(y) + tornado_acos(y) + tornado_atan(y) + tornado_asinh(y) + tornado_acosh(y);
    y += tornado_pow(y, i) + tornado_atan2(y, x) + tornado_fract(y) + tornado_signum(y) +
         tornado_to_radians(y);
    i += tornado_min(i, 1) + tornado_max(i, 1) + tornado_abs(i);
    i += tornado_is_equal_ulp(x, TORNADO_FLOAT_PI, 2) + tornado_is_equal_tol(y, TORNADO_PI, 0.5);
    return y + i + (double)tornado_ulp_distance(x, 1.0F);
}
