/* The kernels of kernels.h, as a shared object for the cpu device. */
#include <tornado/plugin.h>

tornado_pl_host_kernel add, marked;

static void add_with(void *const *arguments, uint64_t item, int mark)
{
    int *out = *(int **)arguments[0];
    const int *in = *(const int **)arguments[1];
    if ((int)item < *(int *)arguments[3])
        out[item] = in[item] + *(int *)arguments[2] + mark;
}

void add(void *const *arguments, const uint64_t group_id[3], const uint64_t groups[3], void *local_memory)
{
    (void)groups, (void)local_memory;
    add_with(arguments, group_id[0], 0);
}

void marked(void *const *arguments, const uint64_t group_id[3], const uint64_t groups[3], void *local_memory)
{
    (void)groups, (void)local_memory;
    add_with(arguments, group_id[0], 1000);
}
