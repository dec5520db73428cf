#include "tests/normalise/samples/sample.h"

SAMPLE(plain, COUNTED, "for i in 2 .. n", "a[i64(i) * 4] = i", "max(n, 2)")
{
    int i;
    for (i = 2; i < n; i++)
        a[i] = i;
    return i;
}

SAMPLE(inclusive, COUNTED, "for i in m .. n + 1")
{
    for (int i = m; i <= n; ++i)
        a[i + 2] += b[i + 2];
    return 0;
}

SAMPLE(downwards, COUNTED, "for i in 0 .. n")
{
    int i;
    for (i = n - 1; i >= 0; i--)
        a[i] = a[i + 1] + i;
    return i;
}

SAMPLE(strides, COUNTED)
{
    int i, j;
    for (i = m; i < n; i += 3)
        for (j = 20; j > i; j -= 4)
            a[j + 2] += i;
    for (long k = m; k <= n; k += 5)
        b[k + 2]++;
    return i;
}

SAMPLE(stride_is_an_argument, COUNTED)
{
    int i = 1;
    if (m > 0)
        for (; i < n; i += m)
            a[i] = i;
    return i;
}

SAMPLE(stride_is_a_quotient, COUNTED)
{
    int i = 0;
    if (m >= 0)
        for (; i < n * m; i += (n + m) / m)
            a[i] = i;
    return i;
}

SAMPLE(arithmetic_in_tests, COUNTED)
{
    int i, j = n;
    for (i = 0; i * 2 < n; i++)
        a[i]++;
    for (; i + 3 < n + m; i += 4)
        b[i] = i;
    for (i = 0; i < --j; i++)
        a[i] = b[j];
    return i * 100 + j;
}

SAMPLE(two_bounds, COUNTED, "for i in 0 .. min(n, m)")
{
    int i;
    for (i = 0; i < n && i < m; i++)
        a[i] = 1;
    return i;
}

SAMPLE(until_equal, COUNTED)
{
    for (int i = -2; i != n; i++)
        a[i + 2] = i;
    for (size_t i = 0; i != (size_t)m + 2; ++i)
        b[i] += 2;
    for (int i = 2 * n; i != -4; i -= 2)
        b[i + 4]--;
    return 0;
}

SAMPLE(counts_down_in_the_test, COUNTED)
{
    size_t left = m + 2;
    n += 2;
    while (n--)
        *a++ = *b++;
    while (left-- > 0)
        b[left] = 7;
    return n + (int)left;
}

SAMPLE(unsigned_counters, COUNTED)
{
    unsigned count = n + 2;
    for (unsigned i = 0; i < count; i++)
        a[i] += i;
    for (unsigned i = count - 1; i < count; i--)
        a[i + 1] = a[i];
    for (size_t i = 0; i < count; i++)
        for (size_t j = i - 1; j < i + 2; j++)
            b[j] += 1;
    for (size_t i = count; i > 0; i--)
        b[i - 1] *= 2;
    for (size_t i = 0; i < count; i += 3)
        b[i] -= 5;
    // NOLINTNEXTLINE(clang-diagnostic-sign-compare): that is the case
    for (int i = 0; i < sizeof(int[2]); i++)
        a[i]++;
    return 0;
}

SAMPLE(narrow_counters, "for ")
{
    int total = 0;
    for (unsigned char i = 250; i != (unsigned char)(n + 2); i++)
        total += i;
    // NOLINTNEXTLINE(bugprone-too-small-loop-variable): it is meant to wrap
    for (unsigned char i = 0; i < 243 + m; i += 7)
        total += a[i];
    for (signed char i = 100; i > -116 - n; i -= 5)
        total += i;
    for (unsigned i = -20; i < -3u - (m + 2); i += 3) {
        total += 1;
        if (total > 9000 || i < 30)
            break;
    }
    return total;
}

SAMPLE(far_bounds, "for ")
{
    int total = 0;
    for (int i = -2000000000; i < 1000000000 + n; i += 500000000)
        total += i > m;
    for (long i = -6000000000000000000 + m; i < 6000000000000000000 + n; i += 3000000000000000000)
        total += i > 0;
    for (size_t i = n; i < SIZE_MAX - 2; i++)
        if (a[i] + i > 20)
            return total + (int)i;
    for (int i = 0; i <= INT32_MAX; i++)
        if (i > m)
            return i;
    return total;
}

SAMPLE(tests_last, COUNTED)
{
    int i = 0, sum = 0;
    do {
        sum += a[i];
        b[i] = sum;
    } while (++i < n);
    for (;;) {
        for (int j = 0; j < n; j++)
            a[j] += i;
        if (++i >= m)
            break;
    }
    return sum * 100 + i;
}

SAMPLE(breaks, "!loop {", "for i in 0 .. n")
{
    int i, k = 5;
    for (i = 0; i < n; i++, k += 2)
        if (a[i] == m)
            break;
    int j = 0;
    while (j < n && b[j] > 3)
        j++;
    return (i * 100 + k) * 100 + j;
}

SAMPLE(counts_through_a_nest, COUNTED, "!k = k", "i * max(m, 0) + j")
{
    int k = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[k++] = i - j;
    return k;
}

SAMPLE(walks_through_a_nest, COUNTED, "!p = ", "!k = ")
{
    int *p = a, k = m + 2;
    for (int x = 0; x < n / 3; x++)
        for (int y = 0; y < 3; y++)
            for (int z = 0; z < m; z++)
                *p++ = b[k++];
    return (int)(p - a) + k;
}

SAMPLE(pointer_counters, COUNTED, "!address", "for p in 0 .. i64(n)")
{
    for (int *p = a; p < a + n; p++)
        *p += 1;
    for (int *p = b + m + 2; p != b;)
        *--p = 3;
    return 0;
}

SAMPLE(previous_counter, COUNTED, "!j = ")
{
    int i, j;
    for (i = 0, j = n - 1; i < n; j = i++)
        a[i] = b[j];
    return j;
}

SAMPLE(loaded_bound, COUNTED)
{
    for (int i = 0; i < n; i++)
        for (int k = b[i]; k < b[i + 1]; k++)
            a[k + 32] += i;
    return 0;
}

SAMPLE(bound_that_changes, "loop {")
{
    int i;
    for (i = 0; i < a[3]; i++)
        a[i] = m;
    return i;
}

SAMPLE(counter_that_skips, "loop {")
{
    int steps = 0;
    for (int i = 0; i < n; i++, steps++)
        if (a[i] & 1)
            i += 2;
    return steps;
}

SAMPLE(needless_loops, "!for ", "!loop {")
{
    int count = 0;
    for (int i = 0; i < n; i++)
        count += 3;
    for (int i = 5; i < 5; i++)
        a[i] = 0;
    return count;
}
