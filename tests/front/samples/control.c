/* Loops, switches and jumps. */
#include <stdio.h>

#include "tests/front/samples/sample.h"

// NOLINTBEGIN: the point of these is C that a linter frowns on.

SAMPLE(loops)
{
    int i, k = 0, n = s->small[0];
    for (i = 0; i < n; i++) {
        if (i == s->small[1])
            continue;
        if (i == s->small[2])
            break;
        put(s, i);
    }
    for (k = 3;;)
        if (k++ > n)
            break;
    for (; k = k - 1;)
        put(s, k);
    for (;; k += 2)
        if (k > n)
            break;
    while (s->small[k & 7] && k < 20)
        k++;
    do {
        if (k & 1)
            continue;
        put(s, k);
    } while (--k > 0);
    do {
        if (n > 3)
            break;
        if (n > 1)
            continue;
        put(s, -1);
    } while (0);
    _Pragma("GCC unroll 2") for (int a = 0, b = n; a < b; a++, b--) put(s, a * b);
}

static int first_above(const int *values, int limit)
{
    for (int i = 0; i < INPUT_COUNT; i++)
        if (values[i] > limit)
            return i;
    return -1;
}

SAMPLE(returns)
{
    put(s, first_above(s->small, 6));
    if (s->small[0] > 4)
        return put(s, 1);
    put(s, ({
            if (s->small[1] > 4)
                return;
            2;
        }));
}

SAMPLE(switches)
{
    for (int i = 0; i < 8; i++) {
        switch (s->small[i]) {
            int shared[2];
        case 0:
            shared[0] = 5;
            put(s, shared[0]);
            __attribute__((fallthrough));
        case 1:
        case 2:
            put(s, 1);
            break;
        default:
            put(s, 2);
        case 4 ... 5: {
            shared[1] = i;
            switch (i & 1)
            case 1:
                continue;
            put(s, shared[1]);
            break;
        }
        case 6:;
        }
        put(s, 4);
    }
    switch ((unsigned char)s->bits[0] >> 6) {
    case 0:
        if (s->small[0] > 3) {
            put(s, 5);
        case 1:
            put(s, 6);
        } else {
        case 2:
            put(s, 7);
        }
    }
    switch (s->bits[1]) {
    }
}

SAMPLE(duffs_device)
{
    int count = s->small[0] + 1, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0:
        do {
            put(s, 0);
        case 2:
            put(s, 2);
        case 1:
            put(s, 1);
        } while (--rounds > 0);
    }
}

SAMPLE(gotos_outwards)
{
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            if (s->small[i + j] == 0)
                goto next;
            if (s->small[i + j] == 7)
                goto done;
            put(s, j);
        }
        put(s, -1);
    next:;
    }
    if (s->small[8] & 1)
        goto first;
    int table[2];
    if (s->small[9] & 1)
        goto done;
    put(s, -2);
first:
    table[0] = 3;
    put(s, table[0]);
done:
unused:
    put(s, -3);
}

SAMPLE(gotos_inwards)
{
    for (int round = 0; round < 3; round++) {
        const int *r = s->small + 4 * round;
        int i = 1;
        if (r[0] == 0)
            goto in_then;
        if (r[0] == 1)
            goto in_else;
        if (r[0] == 2)
            goto in_loop;
        if (r[0] == 3)
            goto in_switch;
        if (put(s, 0), r[1] & 1) {
            put(s, 1);
        in_then:
            if (r[2] & 1)
                goto in_else;
            if (r[2] & 2)
                goto across;
            put(s, 2);
        } else {
            put(s, 3);
            {
            in_else:
                put(s, 4);
            }
        across:
            put(s, 5);
        }
        for (i = 0; put(s, 6), i < 2; i++) {
            put(s, 7);
        in_loop:
            put(s, 8);
        }
        switch (r[3]) {
        case 0:
            put(s, 9);
            if (r[1] & 2)
                goto in_switch;
            break;
        case 1:
            put(s, 10);
        in_switch:
            put(s, 11);
        }
    }
}

SAMPLE(dead_debugging_code)
{
    enum {
        DEBUG = 0
    };
    if (DEBUG)
        printf("%d\n", s->small[0]);
    else
        put(s, DEBUG && puts("never"));
    put(s, DEBUG ? getchar() : 2);
}

// NOLINTEND
