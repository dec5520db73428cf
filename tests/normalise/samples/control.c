#include "tests/normalise/samples/sample.h"

SAMPLE(continues, COUNTED, "if ")
{
    for (int i = 0; i < n; i++) {
        if (i == m)
            continue;
        if (b[i] > 9) {
            a[i] = 1;
            continue;
        }
        a[i] = 2;
    }
    return 0;
}

static int clamped(int x, int low, int high)
{
    if (x < low)
        return low;
    if (x > high)
        return high;
    return x;
}

SAMPLE(early_returns, COUNTED, "!if ", "b[i64(select(")
{
    for (int i = 0; i < n; i++)
        a[i] = b[clamped(i + m, 0, n - 1)];
    return 0;
}

SAMPLE(switches, "!loop {")
{
    int total = 0;
    for (int i = 0; i < n; i++)
        switch (a[i]) {
        case 1:
            total += 3;
        case 2:
            b[i] = total;
            break;
        case 3 ... 6:
            continue;
        default:
            total -= m;
        }
    return total;
}

SAMPLE(jumps_out_of_a_nest, "!loop {")
{
    int i = -1, j = -1;
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            if (a[i * m + j] == 13)
                goto found;
    b[0] = 0;
found:
    return i * 100 + j;
}

SAMPLE(guarded_division, "if ")
{
    int total = 0;
    for (int i = 0; i < n; i++) {
        int q = a[i] ? 100 / a[i] : -1;
        total += q + (m && 7 % m > 1);
    }
    return total;
}

SAMPLE(earlier_division, "!if ")
{
    for (int i = 0; i < n * m; i++) {
        int row = i / m, up = 0;
        if (row > 0)
            up = row - 1;
        a[i] = b[up];
    }
    return 0;
}

SAMPLE(short_circuit, "if (0 < i) & ")
{
    for (int i = 0; i < n; i++)
        if (i > 0 && b[i - 1] > 4)
            a[i - 1] = 0;
    return 0;
}

SAMPLE(reused_temporary, "!t = t")
{
    int i, t;
    for (i = 0; i < n; i++) {
        t = a[i];
        a[i] = t * t;
    }
    for (i = 0; i < n; i++) {
        t = b[i] + 1;
        b[i] = t * t;
    }
    return 0;
}

SAMPLE(sum_through_a_nest, "sum = sum + f32(", "!sum.1")
{
    float sum = 1;
    for (int i = 0; i < n; i++) {
        sum *= 0.5f;
        for (int j = 0; j < m; j++) {
            float term = (float)a[i * m + j];
            sum += term;
        }
    }
    return (int)sum;
}

SAMPLE(reset_after_use, "{\n        sum = 0\n")
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            sum += b[i * m + j];
        a[i] = sum;
        sum = 0;
    }
    return 0;
}

SAMPLE(declared_in_the_body, "!select(", "t = 0\n        if ")
{
    for (int i = 0; i < n; i++) {
        int t;
        if (i < m)
            t = b[i];
        if (i + 1 < m)
            a[i] = t;
    }
    return 0;
}

SAMPLE(rotates_values, COUNTED)
{
    int x = 0, y = 1, z = m;
    for (int i = 0; i < n; i++) {
        int next = x + y;
        x = y;
        y = z;
        z = next;
        a[i] = x;
    }
    return x * 3 + y * 5 + z;
}

SAMPLE(long_hash, "t = ")
{
    unsigned t = n * 977 + a[0];
#define MIX t ^= t << 13, t ^= t >> 17, t ^= t << 5
    MIX, MIX, MIX, MIX, MIX, MIX, MIX, MIX, MIX, MIX, MIX, MIX;
    return (int)(t >> 1);
}
