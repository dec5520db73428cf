#include <string.h>

#include "tests/normalise/samples/sample.h"

SAMPLE(product, COUNTED, "!= i32 a[", "!if ", "a = a + ")
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i * n + j] = 0;
            for (int k = 0; k < m; k++)
                a[i * n + j] += b[i * m + k] * b[k * n + j];
        }
    return 0;
}

SAMPLE(sum_in_memory, "a = a + ", "if 0 < n {")
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[n * m > 0 ? 0 : -1000] += b[i * m + j];
    return 0;
}

SAMPLE(maximum_in_memory, "a = max(")
{
    for (int i = 0; i < n; i++)
        if (b[i] > a[0])
            a[0] = b[i];
    return 0;
}

SAMPLE(conditional_count, "is_written")
{
    for (int i = 0; i < n; i++)
        if (b[i] > m)
            a[5]++;
    for (int i = 0; i < n; i++)
        if (b[i] > 100)
            a[1000]++;
    return 0;
}

SAMPLE(flag_stays_in_memory, "a[0] = 1")
{
    for (int i = 0; i < n; i++)
        if (!a[0] && b[i] == m)
            a[0] = 1;
    return 0;
}

SAMPLE(substitution, "a = a - ")
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            a[i] -= (b[i * n + j] & 1) * a[j];
    return 0;
}

SAMPLE(may_touch_the_sum, "!a = a")
{
    for (int j = 0; j < n; j++)
        a[m + 2] += a[j];
    return 0;
}

SAMPLE(minimum_with_index, "!if ", "select(")
{
    float least = 100;
    int at = -1;
    for (int i = 0; i < n; i++)
        if (a[i] * 0.5f < least) {
            least = a[i] * 0.5f;
            at = i;
        }
    return at * 100 + (int)least;
}

SAMPLE(index_of_the_maximum, "!i64(result)", "a = max(")
{
    int best = 0;
    for (int i = 1; i < n; i++)
        if (a[i] > a[best])
            best = i;
    return best;
}

SAMPLE(maximum_that_is_overwritten, "t.1 = i32 a[")
{
    int best = 0;
    for (int i = 1; i < n; i++) {
        best = a[i] <= a[best] ? best : i;
        a[i] = m;
    }
    return best;
}

SAMPLE(store_between_loads, "!if ")
{
    for (int i = 0; i < n; i++) {
        a[i] = b[i] + 1;
        a[i] += b[i];
    }
    return a[m + 2];
}

typedef struct pair {
    float x, y;
} pair;

static pair scaled(pair p, float by)
{
    p.x *= by;
    return (pair){p.y, p.x};
}

static void add_to(float *total, pair p)
{
    if (total)
        *total += p.x - p.y;
}

SAMPLE(small_structs, "!declare", "!if ")
{
    float total = 0;
    for (int i = 0; i < n; i++) {
        pair p = {a[i], b[i]};
        add_to(&total, scaled(p, m));
        add_to(NULL, p);
    }
    return (int)total;
}

SAMPLE(punning, "!declare")
{
    union {
        float real;
        uint32_t bits;
        unsigned char bytes[4];
        int16_t halves[2];
    } u = {.real = n + 0.25f};
    u.bytes[1] = m;
    u.halves[0] ^= -3;
    double wide = u.real;
    int words[2];
    memcpy(words, &wide, sizeof wide);
    return (int)(u.bits >> 3) ^ u.halves[1] ^ words[1];
}

SAMPLE(indexed_arrays_stay, "declare")
{
    int counts[4] = {0}, varying[n + 3];
    for (int i = 0; i < n; i++)
        counts[a[i] & 3] += varying[i] = b[i];
    return counts[m & 3] + (n > 0 ? varying[n - 1] : 0);
}

SAMPLE(constant_table, "!weights")
{
    static const float weights[] = {0.5f, 2, 4};
    return (int)(weights[0] * n + weights[2] * m);
}

SAMPLE(atomics_are_fences, "atomic")
{
    for (int i = 0; i < n; i++) {
        a[0] += 1;
        b[i + 1] = tornado_atomic_add(&a[b[i] & 1], 2) + a[0];
    }
    return 0;
}
