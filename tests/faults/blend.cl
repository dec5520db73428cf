kernel void blend(global int *middle, global const int *held, global const int *input, int n)
{
    int i = get_global_id(0);
    if (i < n)
        middle[i] = held[i] + input[i];
}
