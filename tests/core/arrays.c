#include <stdlib.h>
#include <sys/mman.h>

#include "tests/core/fixture.h"

TEST(new_arrays_are_zeroed_and_aligned)
{
    int *a = tornado_array_new(int, 1000);
    assert_all(a, 1000, 0);
    ck_assert_uint_eq((uintptr_t)a % 128, 0);
    ck_assert_uint_eq(tornado_array_length(a), 1000);
    ck_assert_uint_eq(tornado_array_bytes(a + 10), 3960);
    ck_assert_uint_eq(tornado_array_length(a + 1000), 0);
    assert_ok(tornado_array_free(a));
    assert_ok(tornado_array_free(NULL));
}

TEST(an_array_may_be_empty)
{
    int *a = tornado_array_new(int, 0), *b = tornado_array_copy((int *)NULL, 0);
    ck_assert(a && b && a != b);
    ck_assert_uint_eq(tornado_array_length(a), 0);
    assert_ok(tornado_array_fill(a, 1));
    assert_ok(tornado_array_free(a));
    assert_ok(tornado_array_free(b));
}

TEST(impossible_sizes_are_refused)
{
    char memory[8];
    ck_assert_ptr_null(tornado_array_new(char, -1));
    assert_contains(tornado_error(), "-1 elements");
    ck_assert_ptr_null(tornado_array_new(double, SIZE_MAX / 8 + 2));
    ck_assert_ptr_null(tornado_array_wrap(memory, -5));
    ck_assert_ptr_null(tornado_array_wrap((int *)NULL, 4));
    ck_assert_ptr_null(tornado_array_copy((int *)NULL, 4));
    assert_contains(tornado_error(), "null");
}

TEST(arrays_are_made_from_values_and_other_arrays)
{
    int next = 1;
    const double *a = tornado_array_of(double, next++, 2.5, 4);
    double *b = tornado_array_copy(a, 2), *joined = tornado_array_concat(a + 1, b, a + 3);
    ck_assert_int_eq(next, 2);
    ck_assert_uint_eq(tornado_array_length(joined), 4);
    ck_assert_mem_eq(joined, ((double[]){2.5, 4, 1, 2.5}), 4 * sizeof(double));

    double *middle = tornado_array_slice(joined, 1, 2);
    joined[1] = 0;
    ck_assert_uint_eq(tornado_array_length(middle), 2);
    ck_assert_mem_eq(middle, ((double[]){4, 1}), 2 * sizeof(double));
    ck_assert_ptr_nonnull(tornado_array_slice(joined, 4, 0));
    ck_assert_ptr_null(tornado_array_slice(joined, 3, 2));
    ck_assert_ptr_null(tornado_array_slice(joined, -1, 2));
    ck_assert_ptr_null(tornado_array_concat(a, (double *)&next));
}

TEST(fill_and_clear_reach_the_end_and_no_further)
{
    typedef struct {
        char letters[3];
    } word;
    static word memory[50003];
    word *words = tornado_array_wrap(memory, 50002);
    assert_ok(tornado_array_fill(words + 1, (word){{'a', 'b', 'c'}}));
    for (int i = 0; i < COUNT_OF(memory); i++)
        if (memcmp(&memory[i], i == 0 || i == 50002 ? "\0\0" : "abc", 3) != 0)
            ck_abort_msg("element %d", i);

    int *a = ints(10, 7);
    assert_ok(tornado_array_clear(a + 4));
    assert_all(a, 4, 7);
    assert_all(a + 4, 6, 0);
    assert_fails(tornado_array_clear(&a), TORNADO_ERROR_ARRAY, "tornado_array_wrap");
}

TEST(wraps_may_touch_but_not_overlap)
{
    int memory[30] = {[10] = 5};
    ck_assert_ptr_eq(tornado_array_wrap(memory + 10, 10), memory + 10);
    ck_assert_ptr_null(tornado_array_wrap(memory, 11));
    assert_contains(tornado_error(), "overlap");
    ck_assert_ptr_null(tornado_array_wrap(memory + 19, 2));
    ck_assert_ptr_null(tornado_array_wrap(memory, 30));
    ck_assert_ptr_nonnull(tornado_array_wrap(memory, 10));
    ck_assert_ptr_nonnull(tornado_array_wrap_bytes(memory + 20, 7));
    ck_assert_uint_eq(tornado_array_length(memory + 10), 10);
    ck_assert_uint_eq(tornado_array_bytes(memory + 20), 7);

    assert_fails(tornado_array_free(memory + 11), TORNADO_ERROR_ARRAY, "not at its start");
    assert_ok(tornado_array_free(memory + 10));
    ck_assert_int_eq(memory[10], 5);
    ck_assert_uint_eq(tornado_array_length(memory + 11), 0);
    assert_fails(tornado_array_free(memory + 10), TORNADO_ERROR_ARRAY, "freed already");
}

TEST(read_only_memory_is_not_filled)
{
    int *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_nonnull(tornado_array_wrap(page, 1024));
    assert_fails(tornado_array_fill(page, 1), TORNADO_ERROR_ARRAY, "read-only");
    assert_fails(tornado_array_clear(page), TORNADO_ERROR_ARRAY, "read-only");
}

TEST(many_arrays_are_told_apart)
{
    static short *arrays[100000];
    for (int i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = tornado_array_new(short, 2 + i % 7);
    for (int i = 0; i < COUNT_OF(arrays); i++)
        if (tornado_array_length(arrays[i] + 1) != 1u + i % 7 || tornado_array_free(arrays[i]) != TORNADO_OK)
            ck_abort_msg("array %d", i);
}
