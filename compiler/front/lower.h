/* Lowers a task and its helpers from libclang's tree to the IR's source form. The first error is reported,
 * and unwinds to the module's ir_try. */
#ifndef TORNADO_FRONT_LOWER_H
#define TORNADO_FRONT_LOWER_H

#include "compiler/front/source.h"

enum {
    /* Larger expressions go into variables, which bounds the recursion of all later passes. */
    C_MAX_TREE_SIZE = 256
};

/* Types of our own, because libclang's know nothing of a VLA's size and give arrays for pointer parameters.
 */

typedef enum c_kind {
    C_VOID,
    C_NUMBER,
    C_POINTER,
    C_ARRAY,
    C_VECTOR,
    C_STRUCT,
    C_UNION,
    C_OPAQUE, /* may be pointed to and copied within a struct, but has no values in a task */
} c_kind;

typedef const struct c_type c_type;
struct c_type {
    c_kind kind;
    ir_type scalar;  /* of a number or a pointer, else IR_VOID */
    ir_expr *bytes;  /* i64; NULL if incomplete */
    int align;       /* below a scalar's size within a packed struct */
    c_type *element; /* of a pointer, an array or a vector */
    int64_t count;   /* of an array or a vector; negative unless it is a constant */
    CXType clang;    /* canonical */
};

typedef struct c_field {
    const char *name; /* NULL for an anonymous struct or union */
    c_type *type;
    int64_t bit_offset;
    int bit_width; /* 0 unless it is a bit-field */
} c_field;
typedef IR_VECTOR(c_field) c_fields;

/* A scalar, the address of an aggregate, or for void, NULL. A _Float16 may still be held as an f32. */
typedef struct c_value {
    c_type *type;
    ir_expr *expr;
    const char *text; /* of an aggregate, as the user spelt it */
} c_value;
typedef IR_VECTOR(c_value) c_values;

/* An object: a variable, or memory. */
typedef struct c_place {
    c_type *type;
    ir_expr *var, *address;
    int bit_offset, bit_width;
    const char *text;
} c_place;

typedef struct c_external {
    const char *name;
    bool has_size;
} c_external;

/* What goes into one record. */
typedef struct c_task {
    c_source *source;
    CXCursor cursor;
    ir_function *entry;
    IR_VECTOR(c_external) externals;
    c_strings imports;
    ir_map functions; /* keys to c_function */
    ir_map statics;   /* keys to c_place */
    int depth;
} c_task;

/* The target of gotos, or a case. */
typedef struct c_label {
    int position;
    IR_VECTOR(int) jumps; /* their positions, in order */
    ir_stmt *block;       /* while there is an open one that ends at the statement that holds the label */
    ir_expr *is_sought;   /* bool: control is on its way here from outside the label's statement list */
    bool has_flag;        /* is_sought is a variable, which jumps set and the label clears */
} c_label;

typedef struct c_function c_function;
struct c_function {
    c_task *task;
    c_source *source;
    ir_module *module;
    ir_function *ir;
    c_function *caller; /* while it is being lowered */
    bool is_done;

    int position;   /* of what is being lowered */
    ir_list *list;  /* where statements go */
    ir_list *scope; /* where objects are declared. Statements that nest join it only once they are built. */
    ir_map locals;  /* keys to c_place; of a typedef, only the type counts */
    ir_map addressed;
    IR_VECTOR(c_label *) labels;
    c_place result;
    ir_stmt *return_block, *break_block, *continue_block;
    bool is_in_step; /* of a for loop */

    /* Loops that a collapse clause covers: keys to the outermost loop's c_loop_promise. */
    ir_map collapsed;
    /* Counts calls that may hide OpenMP synchronisation or thread numbers. */
    int threaded_calls;
};

/* Functions (function.c) */

void c_lower_task(c_task *task);
/* Between the parentheses. */
c_range c_parameter_list(const char *text, CXCursor function);
c_value c_call(c_function *f, CXCursor call);
/* In the host compiler's order. Aggregates are copies. */
c_values c_arguments(c_function *f, c_cursors arguments);

/* Errors, and the bookkeeping around each node (context.c) */

_Noreturn void c_fail(c_function *f, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Fails if libclang found an error in the declaration, whose tree then has holes. */
void c_require_parsed(c_function *f, CXCursor declaration);

typedef struct c_visit {
    int outer_position, first_statement;
} c_visit;

/* Leaving gives the node's location to the new statements that have none. */
c_visit c_enter(c_function *f, CXCursor cursor);
void c_leave(c_function *f, c_visit visit);
/* Redirects new statements, and returns where they went before. */
ir_list *c_switch_list(c_function *f, ir_list *list);
/* A statement that is in no list yet. */
ir_stmt *c_new_stmt(c_function *f, ir_kind kind);
/* Keeps a value from being changed by the statements from number `since` onwards. */
ir_expr *c_keep(c_function *f, ir_expr *value, int since);
const char *c_text(c_function *f, CXCursor cursor);
CXCursor c_operand(c_function *f, CXCursor cursor, int index); /* from the end, if negative */

/* Types (types.c) */

/* The sizes of VLAs in it are unknown. */
c_type *c_type_from(c_function *f, CXType named);
c_type *c_type_of(c_function *f, CXCursor cursor);
/* The type that a declaration or a cast spells. Evaluates the sizes of its VLAs, which end `sizes`. */
c_type *c_spelt_type(c_function *f, CXType type, c_cursors sizes);
bool c_has_variable_size(CXType type);
c_type *c_number_type(c_function *f, ir_type scalar);
c_type *c_pointer_to(c_function *f, c_type *element);
/* With an alignment of at most `align`. */
c_type *c_loosened(c_function *f, c_type *type, int64_t align);
/* Past all the dimensions of an array. Any other type is its own. */
c_type *c_innermost(c_type *type);
bool c_is_aggregate(c_type *type);
bool c_is_record(c_type *type);
bool c_same_type(c_type *a, c_type *b);
bool c_holds_pointer(c_function *f, c_type *type);
void c_require_values(c_function *f, c_type *type);
ir_expr *c_size(c_function *f, c_type *type);
int64_t c_constant_size(c_function *f, c_type *type);
c_fields c_fields_of(c_function *f, c_type *record);
/* The number of the field that has this name or, being anonymous, holds it. -1 if there is none. */
int c_find_field(c_function *f, c_type *record, const char *name);

/* Memory (memory.c, copy.c) */

c_place c_place_at(c_value aggregate);
c_place c_member(c_function *f, c_place record, c_field field);
/* Of an array or a vector. */
c_place c_element(c_function *f, c_place array, ir_expr *index);
/* With no name, a temporary. It lives to the end of the scope. */
c_place c_new_object(c_function *f, c_type *type, ir_space space, const char *name);
/* An array gives a pointer to its first element. */
c_value c_load(c_function *f, c_place place);
/* Converts the value. Returns what the place then holds. */
c_value c_store(c_function *f, c_place place, c_value value);

void c_copy(c_function *f, c_place to, c_place from);
void c_clear(c_function *f, c_place place);
/* Each takes pointers, as they were before their conversion to void *. */
void c_memcpy(c_function *f, c_value to, c_value from, ir_expr *bytes, bool may_overlap);
void c_memset(c_function *f, c_value to, ir_expr *byte, ir_expr *bytes);

/* Expressions (expr.c, operators.c, selection.c) */

c_value c_rvalue(c_function *f, CXCursor cursor);
c_place c_lvalue(c_function *f, CXCursor cursor);
ir_expr *c_condition(c_function *f, CXCursor cursor);
void c_discard(c_function *f, CXCursor cursor);
/* Its type is all that counts: no statement is kept. */
c_type *c_unevaluated_type(c_function *f, CXCursor cursor);
int64_t c_integer_constant(c_function *f, CXCursor cursor);

c_value c_number(c_function *f, ir_expr *expr);
c_value c_void(c_function *f);
c_value c_convert(c_function *f, c_value value, c_type *type);
ir_expr *c_truth(c_function *f, c_value value);
c_value c_pointer_add(c_function *f, c_value pointer, ir_expr *index);
c_value c_unary(c_function *f, CXCursor cursor, bool is_used);
c_value c_binary(c_function *f, CXCursor cursor);

c_value c_logical(c_function *f, CXCursor left, CXCursor right, bool is_and);
/* With a null `then`, GNU's `a ?: b`. */
c_value c_conditional(c_function *f, CXCursor cursor, CXCursor condition, CXCursor then, CXCursor otherwise);
/* Looks through parentheses, __extension__, _Generic and __builtin_choose_expr. */
CXCursor c_selected(c_function *f, CXCursor cursor);

/* Library functions (library.c, maths.c). Each returns false if it doesn't know the name. */

bool c_library_call(c_function *f, CXCursor call, const char *name, c_value *result);
bool c_maths_call(c_function *f, CXCursor call, const char *name, c_value *result);
/* Why a task can't call this function, which has no body. */
const char *c_why_not_callable(c_function *f, const char *name);
c_cursors c_argument_cursors(c_function *f, CXCursor call);

/* Variables (variable.c, initialiser.c) */

/* For a parameter, `argument` is the variable that brings it. */
void c_bind_parameter(c_function *f, CXCursor parameter, ir_expr *argument);
void c_declare(c_function *f, CXCursor statement);
c_place c_variable(c_function *f, CXCursor declaration);
c_place c_string_literal(c_function *f, CXCursor literal);

/* One part of an initialiser. The address of its place is its offset from a null pointer. */
typedef struct c_initial {
    c_place place;
    c_value value;
} c_initial;
typedef IR_VECTOR(c_initial) c_initials;

/* Evaluates the parts. What they don't cover is zero. */
c_initials c_read_initialiser(c_function *f, c_type *type, CXCursor initialiser);
void c_initialise(c_function *f, c_place object, c_initials parts);
/* The object's bytes, or NULL unless all parts are constants. */
const unsigned char *c_constant_bytes(c_function *f, c_type *type, c_initials parts);

/* Statements (stmt.c, jump.c, pragma.c) */

void c_statement(c_function *f, CXCursor cursor);
/* Lowers a statement, compound or not, as a scope and as a list that jumps may enter. Returns the value of
 * its last expression if `is_used`. */
c_value c_sequence(c_function *f, CXCursor cursor, bool is_used);
/* The same, into another list. */
void c_sequence_into(c_function *f, ir_list *list, CXCursor cursor);
/* Finds the labels, and the variables whose address is taken. */
void c_scan_body(c_function *f, CXCursor function);
c_label *c_add_jump(c_function *f, int label_position, int jump_position);
void c_goto(c_function *f, CXCursor cursor);
/* Passes the labels of a statement, and returns what follows them. */
CXCursor c_pass_labels(c_function *f, CXCursor cursor);
/* Whether control is on its way to a label in `range`, from a jump before position `from`. */
ir_expr *c_is_entering(c_function *f, c_range range, int from);
/* Aims the jumps from `source` to labels in `range` at the end of the block. Returns whether there is any. */
bool c_route_jumps(c_function *f, c_range source, c_range range, ir_stmt *block);
/* Whether code that never runs can be left out, which it then counts as. */
bool c_skip_dead_code(c_function *f, CXCursor cursor);

/* What the directives of a loop say. */
typedef struct c_loop_promise {
    ir_mark mark;
    int threaded_calls_before;
    IR_VECTOR(ir_stmt *) loops;
} c_loop_promise;

/* Before and after a for loop's body is lowered. */
c_loop_promise *c_open_directives(c_function *f, CXCursor cursor, ir_stmt *loop);
void c_close_directives(c_function *f, c_loop_promise *promise);
bool c_synchronises(c_function *f, c_range range);

#endif
