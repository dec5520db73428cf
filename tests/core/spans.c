#include "core/arrays/spans.h"

#include <stdlib.h>

#include "tests/support/suite.h"

enum {
    SIZE = 40
};

static jit_range random_range(unsigned *seed)
{
    uint64_t begin = rand_r(seed) % SIZE;
    return (jit_range){begin, begin + 1 + rand_r(seed) % (SIZE - begin)};
}

static bool agrees(const spans *s, const uint64_t *marks, jit_range range, uint64_t mask)
{
    uint64_t end = range.begin;
    while (end < range.end && (marks[end] & mask) == (marks[range.begin] & mask))
        end++;
    size_t runs = 1;
    for (int i = 1; i < SIZE; i++)
        runs += marks[i] != marks[i - 1];
    span run = spans_run(s, range, mask);
    return run.end == end && run.marks == (marks[range.begin] & mask) && s->count == runs;
}

TEST(spans_agree_with_a_word_for_each_byte)
{
    unsigned seed = 1;
    uint64_t marks[SIZE] = {0};
    spans s;
    ck_assert_int_eq(spans_init(&s, SIZE), TORNADO_OK);
    for (int round = 0; round < 20000; round++) {
        uint64_t clear = rand_r(&seed) % 8, set = rand_r(&seed) % 8;
        jit_range range = random_range(&seed);
        if (round % 50 == 0) {
            range = (jit_range){0, SIZE};
            set = 0;
            spans_clear(&s, clear);
        } else {
            spans_mark(&s, range, clear, set);
        }
        for (uint64_t i = range.begin; i < range.end; i++)
            marks[i] = (marks[i] & ~clear) | set;
        range = random_range(&seed);
        if (!agrees(&s, marks, range, rand_r(&seed) % 8))
            ck_abort_msg("round %d", round);
    }
    spans_destroy(&s);
}
