/* How a split task's iterations are shared among its devices. Shares start equal, and then follow the
 * measured speeds. They change only for a clear gain, since each change moves data, and may change rounding.
 */
#ifndef TORNADO_CORE_BALANCE_H
#define TORNADO_CORE_BALANCE_H

#include "compiler/jit.h"
#include "core/devices/lane.h"

typedef struct balance {
    int count;
    double fractions[MAX_WORKERS];
    uint64_t ns[MAX_WORKERS], iterations[MAX_WORKERS]; /* since the last review */
    int reviews;                                       /* up to 2 */
    int straggler; /* the share that held up the others at the last review, or -1 */
} balance;

balance balance_new(int count);
/* Divides the loop, in order. A part is empty only if there are too few iterations to go round. */
void balance_deal(const balance *b, jit_part loop, jit_part parts[MAX_WORKERS]);
void balance_note(balance *b, int share, jit_part part, uint64_t ns);
/* Follows each run of the task, or each round of its time loop. */
void balance_review(balance *b);

#endif
