/* Gives each public function null handles and senseless values. covers_the_api.sh fails for a function that
 * the files of this folder never name, and the suite prints how many calls it made. */
#ifndef TORNADO_TESTS_NONSENSE_H
#define TORNADO_TESTS_NONSENSE_H

#include <limits.h>
#include <math.h>

#include "tests/core/fixture.h"

/* Each of these is one call. The first two must fail, and leave a message of their own. */
#define REFUSED(call) JUDGE_((call) != TORNADO_OK, true, #call)
#define GIVES_NOTHING(call) JUDGE_(!(call), true, #call)
#define HOLDS(condition) JUDGE_(condition, false, #condition)
#define SURVIVES(call) JUDGE_(((void)(call), true), false, #call)

/* With a new `graph` of one task "g.t", which is bump(data, N). A plan of it must then fail, and change
 * nothing. */
#define SPOILS_GRAPH(call)                                                                                   \
    do {                                                                                                     \
        tornado_graph *graph = sound_graph();                                                                \
        REFUSED(call);                                                                                       \
        assert_spoilt(plan_of(graph), #call);                                                                \
    } while (0)
/* Likewise with a `plan` of that graph, before its first execution and after. The call itself may succeed. */
#define SPOILS_PLAN(call)                                                                                    \
    for (int runs_ = 0; runs_ < 2; runs_++) {                                                                \
        tornado_plan *plan = sound_plan(runs_);                                                              \
        SURVIVES(call);                                                                                      \
        assert_spoilt(plan, #call);                                                                          \
    }

#define EACH_OF(name, list)                                                                                  \
    for (__typeof__ (&*(list))(name) = (list); (name) < (list) + COUNT_OF(list); (name)++)

/* NULL, nothing, blanks, formats, invalid UTF-8, a megabyte: none is the name of anything, or a size. */
extern const char *bad_texts[10];
#define MEGABYTE (bad_texts[8])
/* NULL, a freed array, other memory, no memory. */
extern void *bad_arrays[5];
/* No array of ints is that long. */
extern const size_t bad_counts[6];
/* Of graphs, arguments and the members of enums. */
extern const int bad_numbers[4];
extern int *data;

tornado_graph *sound_graph(void);
tornado_plan *sound_plan(int executions);
/* Both free the plan. */
void assert_spoilt(tornado_plan *plan, const char *cause);
void assert_sound(tornado_plan *plan);

#define JUDGE_(verdict, explains, text) (forget_failure(), judge(verdict, explains, text, __FILE__, __LINE__))
void forget_failure(void);
void judge(bool is_right, bool explains, const char *call, const char *file, int line);

#endif
