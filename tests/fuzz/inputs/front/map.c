TORNADO_TASK void f(float *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] *= 2;
}
