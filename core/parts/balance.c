#include "core/parts/balance.h"

#include <math.h>
#include <string.h>

static const double LEAST_GAIN = 0.1, LEAST_GAIN_NS = 20000;
/* A device that had nothing to do could never show that it has become faster. */
static const double LEAST_FRACTION = 1.0 / 1024;

balance balance_new(int count)
{
    balance b = {.count = count, .straggler = -1};
    for (int i = 0; i < count; i++)
        b.fractions[i] = 1.0 / count;
    return b;
}

void balance_deal(const balance *b, jit_part loop, jit_part parts[MAX_WORKERS])
{
    int64_t length = (int64_t)jit_part_length(loop), dealt = 0;
    double fraction = 0;
    for (int i = 0; i < b->count; i++) {
        fraction += b->fractions[i];
        int64_t others = b->count - 1 - i, end = others ? llround(fraction * (double)length) : length;
        end = end < length - others ? end : length - others;
        end = end > dealt ? end : dealt + (dealt < length);
        parts[i] = (jit_part){loop.begin + dealt, loop.begin + end};
        dealt = end;
    }
}

void balance_note(balance *b, int share, jit_part part, uint64_t ns)
{
    b->iterations[share] += jit_part_length(part);
    b->ns[share] += ns ?: 1;
}

static double speed_of(const balance *b, int share)
{
    return (double)b->iterations[share] / (double)b->ns[share];
}

static void follow_speeds(balance *b, double total_speed)
{
    double sum = 0;
    for (int i = 0; i < b->count; i++) {
        b->fractions[i] = fmax(speed_of(b, i) / total_speed, LEAST_FRACTION);
        sum += b->fractions[i];
    }
    for (int i = 0; i < b->count; i++)
        b->fractions[i] /= sum;
}

/* The first warm run sets the shares. After that, one slow run may only have been interrupted. */
static void judge(balance *b)
{
    double total_speed = 0, iterations = 0;
    int slowest = 0;
    for (int i = 0; i < b->count; i++) {
        total_speed += speed_of(b, i);
        iterations += (double)b->iterations[i];
        slowest = b->ns[i] > b->ns[slowest] ? i : slowest;
    }
    double ns = (double)b->ns[slowest], gain_ns = ns - iterations / total_speed;
    bool is_uneven = gain_ns > LEAST_GAIN * ns && gain_ns > LEAST_GAIN_NS;
    bool changes = is_uneven && (b->reviews == 1 || b->straggler == slowest);
    b->straggler = is_uneven && !changes ? slowest : -1;
    if (changes)
        follow_speeds(b, total_speed);
}

void balance_review(balance *b)
{
    for (int i = 0; i < b->count; i++)
        if (!b->iterations[i])
            return;
    /* The first run pays for allocations, and for drivers that compile at the first launch. */
    if (b->reviews > 0)
        judge(b);
    b->reviews += b->reviews < 2;
    memset(b->ns, 0, sizeof b->ns);
    memset(b->iterations, 0, sizeof b->iterations);
}
