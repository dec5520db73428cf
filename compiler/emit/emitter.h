/* What the files of this folder share. */
#ifndef TORNADO_EMIT_EMITTER_H
#define TORNADO_EMIT_EMITTER_H

#include "compiler/emit/dialect.h"
#include "compiler/emit/emit.h"
#include "compiler/emit/lower.h"
#include "compiler/emit/view.h"
#include "compiler/ir/text.h"

typedef struct emitter {
    ir_module *module;
    const jit_target *target;
    const dialect *dialect;
    bool strict_math, plain_pointers;
    ir_text directives, prelude;
    ir_name_uses defined; /* in those two */
    ir_map spellings;     /* of the stand-ins from emit_verbatim */
    array_views tables;   /* the constant arrays in the prelude */

    struct kernel_state {
        ir_function *function;
        ir_location at;
        ir_text body;
        ir_name_uses uses;
        ir_map names;      /* of variables */
        ir_map bound;      /* the variables that a parameter list or an enclosing `for` declares */
        ir_map locals;     /* the others */
        ir_map mask_types; /* from a bool vector variable to a stand-in of the type that holds it */
        ir_map labels;
        ir_map views;
        bool streams; /* it has stores that bypass the caches */
    } kernel;
} emitter;

/* A C expression. One of a type narrower than int has the right value, but may be an int. */
typedef struct fragment {
    const char *text;
    /* Its outermost operator: a binary one, IR_NEG for any prefix, IR_SELECT, or IR_VAR for none. */
    ir_op op;
} fragment;

#define emit_format(e, ...) ir_format((e)->module, __VA_ARGS__)

/* prelude.c */

_Noreturn void emit_unsupported(const emitter *e, const char *lack);
/* A new name in the kernel. */
const char *emit_name(emitter *e, const char *wanted);
const char *emit_type(emitter *e, ir_type type);
/* As in "f32x4". */
const char *emit_type_tag(emitter *e, ir_type type);
/* See dialect.h. */
const char *emit_fill(emitter *e, const char *template, ir_type type, const char *argument);
/* True once for each name. */
bool emit_is_new(emitter *e, const char *name);
/* Adds lines to the top of the source, once. Takes NULL. */
void emit_directive(emitter *e, const char *lines);
/* Adds a function to the prelude. */
void emit_define(emitter *e, ir_type result, const char *name, const char *parameters, const char *body);
/* Likewise, with parameters a, b and c that take these arguments. */
void emit_define_for(emitter *e, ir_type result, const char *name, ir_expr *const *arguments, int count,
                     const char *body);
/* A stand-in for C text that has no outermost operator, so that the IR's constructors can build on it. */
ir_expr *emit_verbatim(emitter *e, ir_type type, const char *text);
/* A stand-in for the parameter a, b or c. */
ir_expr *emit_formal(emitter *e, ir_type type, int position);

/* expr.c */

fragment emit_fragment(emitter *e, ir_expr *a);
const char *emit_expr(emitter *e, ir_expr *a);
/* For an index or a bound, whose type C converts for us. */
const char *emit_integer(emitter *e, ir_expr *a);
const char *emit_list(emitter *e, ir_expr *const *items, int count);
fragment emit_call(emitter *e, const char *name, ir_expr *const *arguments, int count);
/* The operation by its C operator, with no regard to promotions. */
fragment emit_operator(emitter *e, ir_expr *a);
/* The name of our function for an operation. */
const char *emit_helper_name(emitter *e, ir_expr *a);
bool emit_division_may_trap(const emitter *e, ir_expr *a);

/* vector.c */

/* Any vector but one of bools. */
fragment emit_vector(emitter *e, ir_expr *a);
fragment emit_lane(emitter *e, ir_expr *a);
/* The type of the C variable. */
ir_type emit_held_type(emitter *e, ir_expr *var);
/* The value to assign to that C variable. */
ir_expr *emit_held_value(emitter *e, ir_expr *var, ir_expr *value);
/* A bool vector as lanes of this signed integer type, with all bits set or none. IR_VOID takes any type. */
ir_expr *emit_mask(emitter *e, ir_expr *a, ir_type element);
/* Bools as the bytes 0 and 1, and back. Other types pass. */
ir_expr *emit_to_memory(ir_expr *value);
ir_expr *emit_from_memory(ir_type type, ir_expr *bytes);

/* host_vector.c */

/* IR_ANY or IR_PICK. */
fragment emit_across_lanes(emitter *e, ir_expr *a);
/* A call that makes an access for which ir_is_lane_access holds. A load's value has its memory type. */
const char *emit_lane_access(emitter *e, const ir_stmt *access);
/* Lines that make streamed stores visible to other threads. */
const char *emit_stream_fence(void);
/* False if the target can only do the operation lane by lane. */
bool emit_host_maths(emitter *e, ir_expr *a, fragment *call);

/* memory.c */

/* Ends with the `*`. */
const char *emit_pointer_type(emitter *e, const array_view *view);
/* Of an array that isn't global. A constant one has its data. */
const char *emit_array_definition(emitter *e, const array_view *view);
/* An lvalue of the access's memory type. */
const char *emit_access(emitter *e, const ir_stmt *access);
/* A pointer to `type` at the access. */
const char *emit_address(emitter *e, const ir_stmt *access, ir_type type);

/* collective.c */

/* These give the statement's result. */
ir_expr *emit_atomic(emitter *e, const ir_stmt *stmt);
ir_expr *emit_subgroup(emitter *e, const ir_stmt *stmt);

/* stmt.c */

void emit_statements(emitter *e, ir_list list, int depth);
const char *emit_var(emitter *e, ir_expr *var);

/* hls.c */

/* The parameters for a buffer. */
const char *emit_hls_port(emitter *e, const array_view *view);
/* Without `plain_pointers`: the declaration of the array's start, from those. */
const char *emit_hls_pointer(emitter *e, const array_view *view);
/* The lines that open the kernel's body. */
const char *emit_hls_interface(emitter *e);
/* Adds those that open a loop's. */
void emit_hls_loop_pragmas(emitter *e, const ir_stmt *loop);

/* nvidia.c: for a dialect with an `nvidia_macro`. */

/* An integer minimum or maximum of up to 32 bits. */
fragment emit_hidden_extreme(emitter *e, ir_expr *a);
/* A conversion from 64 bits to 32, or to a signed type of fewer. */
fragment emit_hidden_narrowing(emitter *e, ir_expr *a);
/* The value of an unsigned variable. */
fragment emit_hidden_value(emitter *e, ir_expr *var);

#endif
