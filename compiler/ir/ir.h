/* The IR: structured statements over mutable scalar variables. Memory is touched by statements only.
 *
 * It passes through three forms:
 *   source    from the front end, and in bytecode: pointers, calls, and LOOP for every loop
 *   normal    one function, no pointers: each access is an array and a byte offset (normalise/normalise.h)
 *   program   a host function that launches kernels (schedule/schedule.h)
 *
 * Variables have no scope and no declaration. Reading one that was never assigned gives any value. */
#ifndef TORNADO_IR_H
#define TORNADO_IR_H

#include "compiler/ir/expr.h"

typedef struct ir_location {
    const char *file; /* NULL in code of our own */
    int line;
    int member; /* in a fused task: which of its tasks, from 0 */
} ir_location;

/* Arrays */

/* Bytecode stores the numbers of this and the following enums, so they only grow at the end. */
typedef enum ir_space {
    IR_PRIVATE,  /* a local array or struct, or a local whose address is taken */
    IR_LOCAL,    /* one for each work-group */
    IR_CONSTANT, /* `data` */
    IR_EXTERNAL, /* source form only: a file-scope variable, number `index` in the task's record */
    IR_GLOBAL,   /* device memory behind an argument, or scratch. Not in the source form. */
} ir_space;

struct ir_array {
    const char *name;
    ir_space space;
    int64_t bytes; /* 0 if unknown, or given by its DECLARE */
    int align;
    int index;
    const unsigned char *data;
    bool may_overlap; /* another IR_GLOBAL array reaches the same bytes, and one of the two is written */
    ir_array
        *port; /* for HLS: another array in the same buffer, through which this one is reached; or NULL */
};
typedef IR_VECTOR(ir_array *) ir_arrays;

ir_array *ir_array_new(ir_module *module, ir_space space, const char *name, int64_t bytes, int align);
ir_array *ir_array_copy(ir_module *module, const ir_array *array);

/* Statements */

typedef enum ir_kind {
    IR_ASSIGN, /* var = value */
    /* An access is `array` and an i64 byte `offset`; in the source form, no array and a ptr in `offset`. It
     * is aligned to its element. In a kernel for a GPU, a vector is aligned to its whole size.
     * In a host C kernel, a vector access may have a bool mask in `other`: its false lanes touch no memory,
     * and load zeros. Its `offset` may be a vector of i32 or i64, with a place for each lane. */
    IR_LOAD,   /* var = the access */
    IR_STORE,  /* the access = value */
    IR_ATOMIC, /* applies `atomic` with value to an access of 4 or 8 bytes; var, if any, gets the old one */
    IR_IF,     /* if (condition) body else otherwise */
    IR_BLOCK,  /* body */
    IR_EXIT,   /* jumps to the end of `target`, an enclosing BLOCK */
    IR_LOOP,   /* body, for ever */
    /* for (var = lower; var < upper; var += step) body. All four are i32 or all i64, and step is positive.
     * The body assigns none of their variables, and var means nothing outside. Not in the source form. */
    IR_FOR,
    IR_CALL,     /* var, if any, = callee(arguments) */
    IR_DECLARE,  /* from here to the end of its list, `array` lives with fresh content; a VLA has i64 `value`
                    bytes */
    IR_BARRIER,  /* for the work-group, over all memory */
    IR_SUBGROUP, /* var = `subgroup` of value over IR_SUBGROUP_ITEMS neighbours; `other` is an i32 lane */
    IR_LAUNCH,   /* host only: runs callee(arguments) on `groups` (i64), unless one of them is 0 or less */
    IR_KIND_COUNT,
} ir_kind;

typedef enum ir_atomic {
    IR_ATOMIC_ADD, /* also of f32 and f64, like MIN, MAX (as fmin and fmax) and EXCHANGE */
    IR_ATOMIC_MIN,
    IR_ATOMIC_MAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE, /* stores value if the old bits equal those of `other` */
} ir_atomic;

enum {
    IR_SUBGROUP_ITEMS = 32
};

typedef enum ir_subgroup {
    IR_SUBGROUP_SUM,
    IR_SUBGROUP_SHUFFLE,      /* the value of lane `other`, or one's own if there is no such lane */
    IR_SUBGROUP_SHUFFLE_DOWN, /* likewise, of the lane that is `other` above one's own */
} ir_subgroup;

typedef enum ir_mark {
    IR_UNMARKED,
    IR_MARK_PARALLEL,
    IR_MARK_INDEPENDENT,
} ir_mark;

/* What an emitter may tell its compiler about a FOR. */
typedef enum ir_hint {
    IR_NO_HINT,
    IR_UNROLL, /* fully; its bounds are constants */
    IR_NO_UNROLL,
    IR_VECTORISE, /* no iteration depends on another through memory */
    IR_OVERLAP,   /* unroll a few times, so that the loads of several iterations are in flight */
} ir_hint;

typedef struct ir_stmt ir_stmt;
typedef struct ir_function ir_function;
typedef IR_VECTOR(ir_stmt *) ir_list;

/* For reports: what was done to a loop, latest first. Its copies share that. */
typedef struct ir_history {
    const struct ir_history *earlier;
    const char *words;
    const ir_stmt *absorbed; /* a loop that has become part of it, or NULL */
} ir_history;

struct ir_stmt {
    ir_module *module;
    ir_kind kind;
    ir_location at;
    const char *text; /* for messages: an access as the user spelt it, a loop's counter; or NULL */
    ir_expr *var;     /* what it assigns */
    union {           /* what it reads, beside `arguments`; unused ones are NULL */
        ir_expr *operands[3];
        struct {
            ir_expr *value, *offset, *other;
        };
        struct {
            ir_expr *lower, *upper, *step;
        };
        ir_expr *condition;
        ir_expr *groups[3];
    };
    ir_array *array;
    ir_list body, otherwise;
    ir_stmt *target;
    ir_function *callee;
    ir_exprs arguments; /* one for each parameter; for a LAUNCH, an array is given by its ADDRESS */
    ir_atomic atomic;
    ir_subgroup subgroup;
    ir_mark mark;
    const ir_history *history;
    ir_hint hint;
    bool is_rare; /* an IF whose body next to never runs */
    bool streams; /* a host C kernel's store of a whole vector that no cache should keep */
};

/* Functions */

typedef enum ir_role {
    IR_BY_VALUE,  /* `var` is a scalar or a pointer */
    IR_AGGREGATE, /* a struct or union of `bytes`: `var` points to a copy that the callee may change */
    IR_RESULT,    /* first, and unseen in C: `var` points to room for a returned struct of `bytes` */
    IR_CONTEXT,   /* `var` points to a tornado_context */
    IR_BUFFER,    /* of a kernel: `array`, passed as a buffer and an i64 byte offset into it */
} ir_role;

typedef struct ir_parameter {
    ir_role role;
    ir_expr *var;
    ir_array *array;
    int64_t bytes;
    int align;
} ir_parameter;

struct ir_function {
    ir_module *module;
    const char *name;
    ir_location at;
    IR_VECTOR(ir_parameter) parameters;
    ir_expr *result; /* the variable that holds the returned scalar at the end, or NULL */
    ir_list body;
    bool imported; /* has no body: it is number `import_index` among the record's imports */
    int import_index;
    int local_size[3];       /* of a kernel */
    int min_resident_groups; /* that a compute unit must have the registers for; 0 for no demand */
};
typedef IR_VECTOR(ir_function *) ir_functions;

ir_function *ir_function_new(ir_module *module, const char *name);

/* Building. Each appends a statement to `list` and returns it, for bodies and locations to be filled in. */

ir_stmt *ir_emit(ir_module *module, ir_list *list, ir_kind kind);
ir_stmt *ir_assign(ir_list *list, ir_expr *var, ir_expr *value);
ir_stmt *ir_load(ir_list *list, ir_expr *var, ir_array *array, ir_expr *offset);
ir_stmt *ir_store(ir_list *list, ir_array *array, ir_expr *offset, ir_expr *value);
ir_stmt *ir_if(ir_list *list, ir_expr *condition);
ir_stmt *ir_exit(ir_list *list, ir_stmt *block);
/* With a step of 1. The bounds are converted to the counter's type. */
ir_stmt *ir_for(ir_list *list, ir_expr *var, ir_expr *lower, ir_expr *upper);
ir_stmt *ir_declare(ir_module *module, ir_list *list, ir_array *array);
/* Assigns to a new variable, and returns it. A constant is returned as it is. */
ir_expr *ir_let(ir_list *list, const char *name, ir_expr *value);
void ir_append(ir_list *list, ir_stmt *stmt);
void ir_extend(ir_list *list, ir_list more);

/* Changing in place */

void ir_become_assignment(ir_stmt *stmt, ir_expr *var, ir_expr *value);
/* With an empty body, that removes it. */
void ir_become_block(ir_stmt *stmt, ir_list body);
/* Adds to a loop's history, and returns the new entry. */
ir_history *ir_note_change(ir_stmt *loop, const char *words);

/* Walking */

/* A view of the statements from `begin` up to `end`. */
ir_list ir_slice(ir_list list, int begin, int end);
/* A list of one. */
ir_list ir_only(ir_stmt *stmt);
/* NULL if it is empty. */
ir_stmt *ir_last(ir_list list);
/* Where it stands in the list itself, or -1. */
int ir_index_of(ir_list list, const ir_stmt *stmt);
/* All statements at any depth, in the order of the text. */
ir_list ir_flatten(ir_list list);
#define IR_EACH_NESTED(name, list) IR_EACH (name, ir_flatten(list))

/* The first place at or after `slot` (NULL: the start) where the statement holds an expression that it reads,
 * or NULL. */
ir_expr **ir_next_operand(ir_stmt *stmt, ir_expr **slot);
#define IR_EACH_OPERAND(name, stmt)                                                                          \
    for (ir_expr * *(name) = ir_next_operand(stmt, NULL); name; (name) = ir_next_operand(stmt, (name) + 1))

/* Adds the variables in those expressions. */
void ir_collect_reads(ir_stmt *stmt, ir_map *set);

/* A FOR or a LOOP. */
bool ir_is_loop(const ir_stmt *stmt);
/* Whether they stem from one loop of the source. */
bool ir_are_copies(const ir_stmt *a, const ir_stmt *b);
/* Of a FOR with a step of 1, as an i64. Negative if its bounds are inverted. */
ir_expr *ir_trips(const ir_stmt *loop);

bool ir_is_access(const ir_stmt *stmt);
bool ir_writes_memory(const ir_stmt *stmt);
/* Whether an access is masked, scattered or streaming. */
bool ir_is_lane_access(const ir_stmt *access);
ir_type ir_access_type(const ir_stmt *stmt);
/* Whether both are accesses, with one array, offset and type. */
bool ir_same_place(const ir_stmt *a, const ir_stmt *b);

/* At any depth. */
bool ir_contains(ir_list list, ir_kind kind);
bool ir_has_loops(ir_list list);
/* Whether work-items meet in it, at a barrier or in a sub-group. */
bool ir_synchronises(ir_list list);
/* Sets of variables, at any depth. Counters of FOR loops count as assigned. */
ir_map ir_assigned_vars(ir_list list);
ir_map ir_read_vars(ir_list list);
/* The variables that `list` may read before it assigns them. */
ir_map ir_exposed_vars(ir_list list);
/* The set of arrays that it writes, at any depth. */
ir_map ir_written_arrays(ir_list list);
/* Whether it is a load that no write to one of the `written` arrays can affect. */
bool ir_is_steady_load(const ir_stmt *stmt, const ir_map *written);
/* Whether an EXIT at any depth has this target. */
bool ir_exits_to(ir_list list, const ir_stmt *block);
/* The EXIT statements whose targets are outside `list`. */
ir_list ir_escapes(ir_list list);

/* A deep copy, appended to `into`. `replacements` maps expressions, variables and arrays to others; an
 * assigned variable must map to a variable. Exits within the copy follow it. */
void ir_clone(ir_list *into, ir_list list, const ir_map *replacements);
/* Likewise, with arrays of its own for those that it declares. They are added to `replacements`. */
void ir_clone_apart(ir_list *into, ir_list list, ir_map *replacements);
/* Replacements that give each FOR of a copy a counter of its own. */
ir_map ir_fresh_counters(ir_list list);
/* Makes replacements in place. */
void ir_rewrite(ir_list list, const ir_map *replacements);

#endif
