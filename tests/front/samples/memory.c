/* Pointers, arrays, structs, initialisers and blocks of memory. */
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "tests/front/samples/sample.h"

// NOLINTBEGIN: the point of these is C that a linter frowns on.

static void put_bytes(sample *s, const void *object, size_t count)
{
    for (const unsigned char *byte = object; count--;)
        put(s, *byte++);
}

static void swap(int *a, int *b)
{
    int t = *a;
    *a = *b;
    *b = t;
}

static int doubled(int x)
{
    int *p = &x;
    return *p += x;
}

SAMPLE(pointers)
{
    int a = s->small[0], b = s->small[1], *p = s->small + a, *q = &s->small[b], **pp = &p;
    swap(&a, &b);
    put(s, a - b), put(s, doubled(a)), put(s, p - q), put(s, (p < q) + 2 * (p >= q) + 4 * (p != NULL));
    put(s, *p++), put(s, *++*pp), put(s, 2 [q]), put(s, *(p - 1u)), put(s, (p -= 2)[1]), put(s, *(1 + q));
    int *chosen = a > 3 ? p : 0;
    put(s, chosen ? *chosen : !chosen);
    put(s, *(int *)((void *)q + 4) + (uintptr_t)q % 4);
    int *rows[2] = {p, q}, grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid;
    put(s, rows[a & 1][1] + (*++row)[b % 3] + sizeof *row);
}

static double corner(int n, int m, double a[n][m], const float unused[static 1], double (*next)[m + 0])
{
    m = 100;
    a += n - 1;
    return (*a)[sizeof *a / sizeof **a - 1] + next[1][0] + sizeof unused + (a - next);
}

SAMPLE(variable_length_arrays)
{
    int n = s->small[0] + 2, m = s->small[1] + 1;
    typedef double row[m];
    row a[n];
    double b[n][2][m];
    int width = m;
    m = 50;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < width; j++)
            b[i][1][j] = a[i][j] = 10 * i + j;
    put_real(s, corner(n, width, a, (float[]){1}, a));
    put(s, sizeof a), put(s, sizeof(row)), put(s, sizeof b[0]), put(s, sizeof(short[n][3][width]));
    put(s, sizeof(row[2]));
    double(*view)[width] = (double(*)[width])b;
    __typeof__(a) c;
    __auto_type same = n > 3 ? view : a;
    memcpy(c, a, sizeof a);
    put_real(s, view[3][0] + c[1][0] + same[1][0]);
}

typedef struct point {
    float x, y;
} point;

typedef struct shape {
    char tag;
    point corners[2];
    union {
        int whole;
        struct {
            short low, high;
        };
    };
    const int *source;
    long double unused;
    int (*callback)(void);
} shape;

static point flipped(point p)
{
    float x = p.x;
    p.x = p.y;
    p.y = x;
    return p;
}

SAMPLE(structs)
{
    point a = {s->small[0], s->small[1]}, b = flipped(a), c;
    c = b = s->small[2] & 1 ? a : flipped(flipped(b));
    a = (point){a.y, a.x};
    put_real(s, a.x + 10 * b.y + 100 * c.x + flipped(c).x);
    shape first = {'a', {a, {1, 2}}, .high = 7, s->small}, second = first, *p = &second;
    p->low = 3;
    p->corners[1] = p->corners[0];
    put(s, p->whole + first.whole + p->source[3] + offsetof(shape, corners[1].y));
    put_real(s, (*p).corners[1].y);
    struct {
        int values[100];
    } big = {{[99] = s->small[0]}}, other;
    other = big;
    put(s, other.values[99] + other.values[s->small[1]]);
    union {
        float f;
        unsigned u;
        unsigned char bytes[4];
    } pun = {s->real[0]}, copy = pun;
    put(s, copy.u + copy.bytes[3]);
}

struct bits {
    char before;
    unsigned a : 3;
    int b : 11, : 2;
    bool c : 1;
    unsigned : 0;
    unsigned long wide : 40;
    unsigned full : 32;
};

struct __attribute__((packed)) packed {
    char c;
    double d;
    short list[3];
    unsigned odd : 3;
    long straddling : 64;
    point p;
};

static const struct bits constant_bits = {1, 5, -300, true, 1L << 39, 7};

SAMPLE(bit_fields_and_packing)
{
    struct bits v = {1, s->bits[0], s->bits[1], s->bits[2] & 2, s->bits[3], s->bits[4]}, w = v;
    put(s, w.a), put(s, w.b), put(s, w.c), put(s, w.wide), put(s, w.full), put(s, w.a - 8 < 0);
    put(s, v.a += 5), put(s, v.b++), put(s, --v.a), put(s, v.a /= -1), put(s, v.b = 5000), put(s, v.b >>= 1);
    put(s, v.before + v.c + v.a + v.b);
    v = constant_bits;
    put(s, v.a), put(s, v.b), put(s, v.c), put(s, v.wide);
    struct packed p[2] = {[1] = {1, s->real[0], {1, -2, 3}, 5, s->bits[5], {1, 2}}};
    p[0] = p[1];
    p[0].d *= 2;
    point inner = p[0].p;
    put_real(s, p[0].d + inner.y), put(s, p[0].list[s->small[0] % 3]), put(s, p[0].straddling);
    typedef unsigned loose __attribute__((aligned(1), may_alias));
    put(s, *(loose *)((char *)s->bits + s->small[1]));
}

SAMPLE(initialisers)
{
    int x = s->small[0] + 1;
    int elided[2][3] = {1, x, 3, 4}, mixed[3][2] = {[1] = {x}, 5, [0][1] = 6, 7}, scalar = {x};
    int ranges[6] = {[0 ... 4] = x, [2] = 9, 8}, sized[] = {[3] = 1, 2};
    short pairs[3][2] = {[1][0] = 1, [0 ... 1] = {[1] = 4}, 3};
    struct {
        short a[2];
        char name[4];
        struct {
            short p, q;
        } in[2];
    } nested = {1, 2, "ab", .in[0].q = 3, 4, .in[1].q = x, .in[0] = {5}};
    union {
        short s;
        char c[2];
    } u = {.s = -1, .c[1] = x};
    char text[] = "a\0\377\n\"\\é"
                  "z",
         exact[2] = {"xy"}, words[2][3] = {"a", "bc"};
    put_bytes(s, elided, sizeof elided), put_bytes(s, mixed, sizeof mixed), put(s, scalar);
    put_bytes(s, ranges, sizeof ranges), put_bytes(s, sized, sizeof sized), put_bytes(s, pairs, sizeof pairs);
    put_bytes(s, &nested, sizeof nested), put_bytes(s, &u, sizeof u), put_bytes(s, text, sizeof text);
    put_bytes(s, exact, sizeof exact), put_bytes(s, words, sizeof words), put(s, "hello, world"[x]);
    put_bytes(s, __func__, sizeof __func__);
    for (int i = 0; i < 2; i++) {
        int fresh[3] = {0};
        put(s, fresh[1]++);
    }
}

static const float weights[2][4] = {{1, 2.5, -3}, [1][3] = 1.0 / 3};
static const point origin = {.y = 2};
static const int limit = 3 * 7;
static const int large[5000] = {[7] = 1, [4999] = 2};
static const char *const names[] = {"ab", "cd"};
int front_counter = 5, front_values[8] = {1, 2, 3};
extern int front_unsized[];
TORNADO_TASK point front_elsewhere(point p, int by);

SAMPLE(static_storage)
{
    static const unsigned char primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
    const double fixed[] = {0.5, 1.5}, varying[] = {s->small[0], 2};
    extern int front_counter;
    int i = s->small[1];
    put_real(s, weights[i & 1][i >> 1] + origin.y + fixed[i & 1] + varying[i & 1]);
    put(s, primes[i] + limit + large[i] + names[i & 1][1] + front_counter + front_values[i] +
               front_unsized[i & 1]);
    put_real(s, front_elsewhere(origin, i).y);
}

SAMPLE(blocks_of_memory)
{
    float f = s->real[0];
    uint32_t u;
    memcpy(&u, &f, sizeof u);
    put(s, u);
    int n = s->small[0], a[12], b[12];
    size_t bytes = s->small[1] * 3;
    memset(a, 0, sizeof a);
    memset((void *)b, s->small[2], sizeof b);
    memcpy(a + 1, s->small, n * sizeof(int));
    memcpy(b, a, bytes);
    memmove(a + s->small[3] % 3, a + s->small[4] % 3, bytes);
    put(s, *(int *)memset(b + 10, 255, 5));
    put_bytes(s, a, sizeof a), put_bytes(s, b, sizeof b);
    unsigned char buffer[24] = {0};
    double d;
    memcpy(buffer + n, &s->real[1], sizeof d);
    memcpy(&d, buffer + n, sizeof d);
    memmove(buffer + 1, buffer, 20);
    put_real(s, d), put_bytes(s, buffer, sizeof buffer);
    struct {
        char c;
        double d;
        bool flag;
    } padded[2];
    memset(padded, 1, sizeof padded);
    padded[0].c = n;
    memcpy(&padded[1], &padded[0], sizeof *padded);
    put_bytes(s, padded, sizeof padded);
    point p;
    memcpy(&p, &s->bits[0], sizeof p);
    memcpy(&u, &p, sizeof u);
    put(s, u);
}

typedef float float4 __attribute__((vector_size(16)));
typedef int int4 __attribute__((vector_size(16)));

static float4 scaled(float4 v, float by)
{
    return v * by + 1;
}

SAMPLE(vectors)
{
    float4 a = {s->small[0], s->small[1], 3}, b = scaled(a, 2);
    b[s->small[2] & 3] = 9;
    b += -a / (float4){1, 2, 4, 8};
    int4 mask = a < b, bits = (int4)b >> 3 & ~mask | 1;
    for (int i = 0; i < 4; i++)
        put_real(s, b[i]), put(s, mask[i]), put(s, bits[i]);
}

// NOLINTEND
