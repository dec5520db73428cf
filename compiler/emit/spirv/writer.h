/* The SPIR-V writer: version 1.0, with the Kernel capability, which OpenCL and Level Zero both take.
 *
 * Each IR variable is an OpVariable, which drivers put in a register. An f16 is held as its bits, and a bool
 * is a byte in memory. */
#ifndef TORNADO_EMIT_SPIRV_WRITER_H
#define TORNADO_EMIT_SPIRV_WRITER_H

#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>

#include "compiler/emit/emit.h"
#include "compiler/emit/lower.h"
#include "compiler/emit/view.h"

typedef IR_VECTOR(uint32_t) spirv_words;
#define WORDS(...) ((spirv_words){(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4, 0})
#define NO_WORDS ((spirv_words){0})

/* In the order that a module has them. */
typedef enum spirv_section {
    CAPABILITIES,
    PREAMBLE,
    ENTRY_POINTS,
    EXECUTION_MODES,
    NAMES,
    DECORATIONS,
    DECLARATIONS,
    FUNCTIONS,
    /* These two join FUNCTIONS at the end of each kernel. */
    VARIABLES,
    CODE,
    SECTION_COUNT,
} spirv_section;

typedef struct spirv_declared_type {
    SpvOp op;
    spirv_words operands;
    SpvId id;
} spirv_declared_type;

typedef struct spirv_writer {
    ir_module *module;
    const jit_target *target;
    bool strict_math;
    spirv_words sections[SECTION_COUNT];
    SpvId last_id;
    SpvId maths;        /* the OpenCL.std instructions */
    SpvId positions[3]; /* the built-in variables, from IR_GROUP_ID on */
    IR_VECTOR(spirv_declared_type) types;
    ir_map constants;

    struct spirv_kernel_state {
        ir_function *function;
        ir_location at;
        bool in_block; /* false after a branch, until the next label */
        ir_map values; /* of expressions, until the next assignment or label */
        ir_map variables;
        ir_map views;
        ir_map starts; /* from an array to a pointer to its first element */
        ir_map ends;   /* from a BLOCK that is exited to the label after it */
        SpvId half;    /* a variable through which halves are converted */
    } kernel;
} spirv_writer;

/* module.c */

void spirv_begin(spirv_writer *w);
emit_output spirv_finish(spirv_writer *w);
_Noreturn void spirv_unsupported(const spirv_writer *w, const char *lack);

SpvId spirv_new_id(spirv_writer *w);
/* For maps to ids. 0 if absent. */
SpvId spirv_get(const ir_map *map, const void *key);
SpvId spirv_put(spirv_writer *w, ir_map *map, const void *key, SpvId id);

spirv_words spirv_join(spirv_writer *w, spirv_words first, spirv_words second);
spirv_words spirv_string(spirv_writer *w, const char *text);
void spirv_add(spirv_writer *w, spirv_section section, SpvOp op, spirv_words operands);
/* Likewise, for an instruction with a result. */
SpvId spirv_define(spirv_writer *w, spirv_section section, SpvOp op, SpvId type, spirv_words operands);
/* Likewise, in the current block. */
SpvId spirv_compute(spirv_writer *w, SpvOp op, ir_type type, spirv_words operands);
/* Moves all of `from` to the end of `to`. */
void spirv_move(spirv_writer *w, spirv_section to, spirv_section from);
void spirv_require(spirv_writer *w, SpvCapability capability);
SpvId spirv_name(spirv_writer *w, SpvId id, const char *wanted);

/* Each of these declares a thing only once. */
SpvId spirv_declare_type(spirv_writer *w, SpvOp op, spirv_words operands);
SpvId spirv_type(spirv_writer *w, ir_type type);
SpvId spirv_pointer_type(spirv_writer *w, SpvStorageClass storage, SpvId pointee);
/* Of a constant, or a splat of one. */
SpvId spirv_constant(spirv_writer *w, ir_expr *a);
SpvId spirv_u32(spirv_writer *w, uint32_t value);

/* expr.c */

SpvId spirv_value(spirv_writer *w, ir_expr *a);
/* Stands for `id` until the next assignment or label, so that the IR's constructors can build on it. */
ir_expr *spirv_stand_in(spirv_writer *w, ir_type type, SpvId id);

/* memory.c */

/* A pointer to where an IR variable is kept. */
SpvId spirv_variable(spirv_writer *w, ir_expr *var);
SpvId spirv_new_variable(spirv_writer *w, SpvStorageClass storage, SpvId type, const char *name);
SpvId spirv_buffer_type(spirv_writer *w);
void spirv_open_buffer(spirv_writer *w, const array_view *view, SpvId buffer, SpvId offset);
/* One that isn't global. */
void spirv_declare_array(spirv_writer *w, const array_view *view);
/* Carries out a load, store or atomic. Returns what it read, or NULL. */
ir_expr *spirv_access(spirv_writer *w, const ir_stmt *access);

/* stmt.c */

void spirv_assign(spirv_writer *w, ir_expr *var, ir_expr *value);
void spirv_statements(spirv_writer *w, ir_list list);

#endif
