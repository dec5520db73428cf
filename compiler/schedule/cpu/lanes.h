/* Vectorises parallel loops for a core: whichever loop of a nest gains most, be it an outer one. */
#ifndef TORNADO_SCHEDULE_LANES_H
#define TORNADO_SCHEDULE_LANES_H

#include "compiler/schedule/cpu/interior.h"
#include "compiler/schedule/cpu/schedules.h"
#include "compiler/schedule/cpu/widen.h"
#include "compiler/schedule/partials.h"

enum {
    LINE_BYTES = 64
};

/* A parallel FOR with a step of 1, and what its scheduler knows of it. */
typedef struct lane_loop {
    ir_stmt *loop;
    double trips;             /* as they usually are */
    const partials *partials; /* its reductions, whose whole state its body keeps; or NULL */
    const nest *nest;         /* whose last axis it runs along, or NULL */
    ir_list streams;          /* the stores that should bypass the caches */
} lane_loop;

typedef struct lane_plan {
    int lanes, vectors; /* no lanes: it stays a scalar loop */
    ir_list body;       /* for any of its iterations */
    interior interior;
    bool is_uneven; /* lanes may leave an inner loop at different times */
    double cost;    /* of all its iterations, in simple instructions */
    double gain;    /* their estimate_work, over that */
} lane_plan;

/* lane_plan.c */

/* Only host C has masks. An OpenCL compiler is left to vectorise for itself. */
bool has_masks(const scheduler *s);
/* The trips of a FOR, or of a loop of this i64 length. */
double usual_trips(const scheduler *s, const ir_stmt *loop);
double usual_count(const scheduler *s, ir_expr *count);
lane_plan plan_lanes(scheduler *s, const lane_loop *l);
/* Likewise for a loop of the task, inside a nest with these reductions (or NULL). */
lane_plan plan_inner_lanes(scheduler *s, ir_stmt *loop, const partials *outer);
/* Whether a C compiler can be told to vectorise a parallel loop with this body. */
bool is_plain_body(ir_list body);

/* screen_guards.c */

/* Puts wide guards inside a rare IF with a narrow condition. */
void screen_guards(scheduler *s, ir_list *list);

/* streams.c */

/* Whether it is a store whose address is known ahead of a body that assigns these variables, and consecutive
 * along the counter. */
bool is_alignable(const scheduler *s, const ir_map *assigned, const ir_stmt *stmt, ir_expr *counter);
/* The first i64 value of the counter, from `from` on, at which such a store starts a cache line; or
 * `limit`, if that comes first. */
ir_expr *start_of_line(const scheduler *s, const ir_stmt *store, ir_expr *counter, ir_expr *from,
                       ir_expr *limit);
/* Such stores along the nest's last axis, to arrays that it only writes, and that no cache can hold. */
ir_list find_streams(scheduler *s, const nest *n);

/* lanes.c */

/* Appends the loop as planned; if that is scalar, with its inner loops vectorised. Returns words for how it
 * uses vectors, or NULL if it doesn't. */
const char *emit_lanes(scheduler *s, ir_list *list, const lane_loop *l, const lane_plan *plan);

#endif
