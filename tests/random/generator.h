/* Writes a random task that is well defined for the arguments of each of its calls. Subscripts are free, and
 * each array is then made just large enough for their ranges. */
#ifndef TORNADO_TESTS_RANDOM_GENERATOR_H
#define TORNADO_TESTS_RANDOM_GENERATOR_H

#include <stdio.h>

#include "tests/random/value.h"

enum {
    MAX_ARRAYS = 12,
    MAX_DEPTH = 8,
    MAX_VARIABLES = 64,
    MAX_RUNS = 700000,
    MAX_SUBSCRIPT = 200000
};

typedef struct array {
    const char *name;
    type type;
    bool is_const;
    bool is_cells; /* of `struct cell`; `type` is that of the member in use */
    bool is_table; /* of pointers to rows; `reach` is each row's */
    wide rows[CALLS];
    bool is_permutation; /* of 0 to n - 1 */
    range holds;
    range reach[CALLS]; /* the subscripts used; it starts as {0, -1} */
    struct array *twin; /* the task may swap them */
    struct array *host; /* some calls put both in one allocation */
    bool is_overlapped;

    /* In the current nest */
    bool is_read, is_written;
    int rank;   /* how many counters pick the element that an iteration owns */
    int layout; /* and how */
} array;

typedef enum update {
    ADD,
    EXTREME,
    BEST, /* an extreme, and where it was */
    LAST,
    TRUTH,
    BITS,
    MULTIPLY,
    UPDATE_COUNT
} update;

typedef struct variable {
    value value;
    int length;      /* if it is a local array */
    int depth;       /* of loops around it */
    bool is_mutable; /* it may be given any storable value */
    bool is_total;   /* loops only apply `update` to it, unless they are wild */
    update update;
    int spelling;
    wide lives[CALLS]; /* `runs` at its declaration */
} variable;

typedef struct counter {
    value value;
    value extent; /* a pitch that keeps its rows apart */
} counter;

/* What a block may name, and what it knows. */
typedef struct scope {
    variable variables[MAX_VARIABLES];
    int variable_count;
    counter counters[MAX_DEPTH];
    int depth;
    bool may_break, may_continue;
    const array *row_of; /* `row` points `row_start` elements into it */
    const char *row;
    value row_start;
    const char *exit; /* a label after the nest */
    wide runs[CALLS];
} scope;

typedef struct program {
    FILE *body;
    int indent, names;
    array arrays[MAX_ARRAYS];
    int array_count;
    array *last_written;
    value sizes[3], offset, stride; /* parameters */
    int dimensions;
    bool is_tame;       /* short and affine, so that one dependence decides a loop */
    const char *global; /* a file-scope variable */
    const wide *lives;  /* of the variable being updated, if it is local */
    const char *helper;
    bool in_helper, has_result;
    int wildness;           /* the percentage of choices in this nest that invite a dependence */
    wide spent[TYPE_COUNT]; /* by all sums so far, of the room between stored() and held() */
    wide work[CALLS];       /* the most that `runs` has been */
    scope scope;
} program;

extern program p;

/* scope.c */

void line(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *fresh(const char *prefix);
scope enter(void);
void leave(const scope *outer);
/* The same, with braces. */
scope open_block(const char *head);
void close_block(const scope *outer);
bool is_wild(void);
variable *add_variable(value v);
/* Declares a variable that keeps this value. */
value define(const char *prefix, value v);
variable *declare_mutable(const char *prefix, type t, value first);

/* Whether any result may be stored, as it wraps or rounds. */
bool takes_anything(type t);
/* What an assignment may leave in memory, and what sums may then make of it. */
range stored(type t);
range held(type t);
value storable(type t, value v);

/* expression.c */

type random_type(void);
value expression(int depth);
value condition(void);
/* A test of a counter, whose range is narrowed to where the test gives `outcome`. */
value assume_of_counter(bool outcome);
value any_counter(void);
value any_subscript(void);
value own_subscript(const array *a);
void reach(array *a, value subscript);
value element(array *a, value subscript);
array *array_to_read(void);
array *array_to_write(void);

/* statement.c */

void statements(int count, int nesting);
void store(value v);
void apply_update(value place, update how, int spelling, value v);
void update_total(const variable *total, value v);

/* odd_loop.c */

typedef struct odd_loop {
    const char *clauses; /* of a `for` */
    value counter, trips;
} odd_loop;

bool find_odd_loop(const char *mark, odd_loop *found);

/* loop.c */

typedef struct bounds {
    value lower, upper, extent;
    int step;
} bounds;

/* A loop whose body is being written. */
typedef struct open_loop {
    scope outer;
    const char *advance, *end; /* the body's last statement, and what follows its brace */
    value after;               /* its counter, if that outlives it */
} open_loop;

bounds whole(value size);
bool is_affordable(const bounds *b);
const char *random_mark(void);
open_loop begin_loop(bounds b, const char *mark, bool is_plain);
void end_loop(const open_loop *l);
/* A loop with its totals, and up to `levels` - 1 more inside it. */
void loop(int levels);
void nest(void);

/* matrix.c */

void matrix_nest(void);

/* time_loop.c */

/* A task and its test. */
void write_time_loop(int seed);

#endif
