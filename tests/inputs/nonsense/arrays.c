/* array.h and device.h */
#include "tests/inputs/nonsense/nonsense.h"

TEST(arrays_that_are_not_known)
{
    EACH_OF (bad, bad_arrays) {
        int *array = *bad;
        REFUSED(tornado_array_clear(array));
        REFUSED(tornado_array_fill(array, 1));
        GIVES_NOTHING(tornado_array_slice(array, 0, 1));
        GIVES_NOTHING(tornado_array_concat(data, array));
        HOLDS(tornado_array_length(array) == 0);
        HOLDS((tornado_array_free(array) == TORNADO_OK) == !array);
    }
    REFUSED(tornado_array_free(data + 1));
    GIVES_NOTHING(tornado_array_copy((int *)NULL, 1));
    GIVES_NOTHING(tornado_array_wrap((int *)NULL, 1));
    GIVES_NOTHING(tornado_array_wrap(data + 1, 1));
    GIVES_NOTHING(tornado_array_wrap_bytes(NULL, 0));
    GIVES_NOTHING(tornado_array_wrap_bytes(bad_arrays[4], 2));
    GIVES_NOTHING(tornado_array_concat_(NULL, 2, sizeof(int)));
    REFUSED(tornado_array_fill_(data, NULL, 1, sizeof(int)));
}

TEST(sizes_of_arrays)
{
    int own[1] = {0};
    EACH_OF (count, bad_counts) {
        GIVES_NOTHING(tornado_array_new(int, *count));
        GIVES_NOTHING(tornado_array_new_(sizeof(int), *count));
        GIVES_NOTHING(tornado_array_copy(data, *count));
        GIVES_NOTHING(tornado_array_wrap(own, *count));
        GIVES_NOTHING(tornado_array_slice(data, *count, 1));
        GIVES_NOTHING(tornado_array_slice(data, 1, *count));
        GIVES_NOTHING(tornado_array_slice(data, *count, -*count));
        GIVES_NOTHING(tornado_array_slice_(data, 0, 1, *count));
        REFUSED(tornado_array_fill_(data, own, *count, sizeof(int)));
        HOLDS(tornado_array_fill_(data, own, 1, *count) == TORNADO_OK);
    }
    GIVES_NOTHING(tornado_array_wrap_bytes(own, SIZE_MAX));
    GIVES_NOTHING(tornado_array_slice(data, N, 1));
    GIVES_NOTHING(tornado_array_slice_(data, 0, 1, 0));
    HOLDS(tornado_array_fill_(data, own, 1, 0) == TORNADO_OK);
    HOLDS(tornado_array_free(tornado_array_new_(SIZE_MAX, 0)) == TORNADO_OK);
    HOLDS(tornado_array_free(tornado_array_concat_(NULL, 0, 0)) == TORNADO_OK);
#ifndef __SANITIZE_ADDRESS__ /* which ends the process instead */
    GIVES_NOTHING(tornado_array_new(char, PTRDIFF_MAX));
    GIVES_NOTHING(tornado_array_new(char, PTRDIFF_MAX / 2));
#endif
}

TEST(devices)
{
    static const char *const names[] = {":",
                                        "cpu:",
                                        ":0",
                                        "cpu:-1",
                                        "cpu:1",
                                        "cpu:0:0",
                                        "cpu:4294967296",
                                        "cpu:18446744073709551616",
                                        "4294967296",
                                        "cpu:0x0",
                                        "cpu:0.0",
                                        "../cpu"};
    tornado_device *found[1];
    EACH_OF (name, names)
        GIVES_NOTHING(tornado_device_find(*name));
    EACH_OF (text, bad_texts) {
        GIVES_NOTHING(tornado_device_find(*text));
        SURVIVES(tornado_device_select_by_name(*text, found, 1));
    }
    EACH_OF (count, bad_counts) {
        HOLDS(!tornado_backend_name(*count) && !tornado_backend_absent(*count));
        HOLDS(tornado_device_count(*count) == 0);
        HOLDS(!tornado_device_get(*count, 0) && !tornado_device_get(0, *count));
        HOLDS(tornado_device_select(NULL, NULL, NULL, *count) >= tornado_backend_count());
    }
    EACH_OF (number, bad_numbers)
        HOLDS(tornado_device_select_by_kind(*number, found, 1) == 0);
    HOLDS(!tornado_device_get_info(NULL) && tornado_device_default());
}
