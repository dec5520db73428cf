/* Nests as the fusion passes see them, and which of them gain from running as one. */
#ifndef TORNADO_SCHEDULE_PERFECT_NEST_H
#define TORNADO_SCHEDULE_PERFECT_NEST_H

#include "compiler/schedule/restructure/effects.h"
#include "compiler/schedule/restructure/restructurer.h"

/* By what a point does. Each kind has schedules of its own, which fusion must leave it. */
typedef enum nest_kind {
    NEST_LIGHT,   /* no further loops */
    NEST_ROWS,    /* parallel reductions along a row, and perhaps other passes over it */
    NEST_PRODUCT, /* a contraction */
    NEST_HEAVY,   /* any other loops */
} nest_kind;

/* Parallel loops, each the whole body of the one before. */
typedef struct perfect_nest {
    ir_list loops; /* none if the statement is no parallel loop */
    ir_list body;
    nest_kind kind;
    ir_stmt *row; /* for NEST_ROWS, the first reduction's loop */
    bool reduces; /* its own loops have reductions or bins */
    effects effects;
} perfect_nest;
typedef IR_VECTOR(perfect_nest) perfect_nests;

perfect_nest nest_at(const restructurer *r, ir_stmt *stmt);
/* From the counters of one nest to those of another, as deep as both go. */
ir_map counters_between(const perfect_nest *from, const perfect_nest *to);

/* Whether their loops have the same bounds, as deep as both go, and one nest would keep the schedule of each.
 */
bool suit_each_other(const restructurer *r, const perfect_nest *a, const perfect_nest *b);
/* Whether both are NEST_ROWS, from different loops of the source, with rows of one length and direction. */
bool have_like_rows(const restructurer *r, const perfect_nest *a, const perfect_nest *b);
/* Whether one nest would touch less memory than the two do. */
bool share_data(const perfect_nest *a, const perfect_nest *b);

#endif
