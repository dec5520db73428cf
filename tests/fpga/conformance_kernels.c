/* The kernels of tornado-conformance that need no grid, as Vitis HLS takes them. */
/* clang-format off */

void scale(int *data, int x, int y)
{
#pragma HLS interface m_axi port=data
#pragma HLS interface s_axilite port=x
#pragma HLS interface s_axilite port=y
    data[0] = data[0] * x + y;
}

void address(int *data, int x, int y)
{
#pragma HLS interface m_axi port=data
#pragma HLS interface s_axilite port=x
#pragma HLS interface s_axilite port=y
    (void)x, (void)y;
    data[0] = (int)((unsigned long)data % 128);
}
