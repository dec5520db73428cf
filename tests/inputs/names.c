/* A user's names never meet those of a device's language, or ours. */
#include "tests/inputs/named_tasks.h"
#include "tests/support/differential.h"

enum {
    N = 70
};

TEST(of_variables)
{
    unsigned *x = random_array(unsigned, N), *y = random_array(unsigned, N + 256);
    assert_task(kernel, (x, y, N, 3));
}

TEST(of_functions_fields_and_tables)
{
    unsigned *x = random_array(unsigned, N), *y = random_array(unsigned, N + 256);
    assert_task(class, (x, y, N));
}

TEST(of_parameters)
{
    float *x = random_array(float, N), *y = random_array(float, N);
    int *places = random_array(int, N);
    for (int i = 0; i < N; i++)
        places[i] = i * 7 % N;
    assert_task(größe, (x, y, 0.5F, N, 1, places, N - 3));
}
