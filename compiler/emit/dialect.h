/* All that differs between the dialects of C.
 *
 * Templates stand for any type:
 *   $T  the type            $U  the unsigned type of its size     $t  its name in the IR
 *   $w  its bits            $p  the bits that it lacks of an int  $b  its bytes
 *   $f  "f" for an f32      $l  "ll" for 64 bits                  $n  its lanes
 *   $x  an argument; see each field */
#ifndef TORNADO_EMIT_DIALECT_H
#define TORNADO_EMIT_DIALECT_H

#include "compiler/ir/ir.h"
#include "compiler/target.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by topic, and there are only a few */
typedef struct dialect {
    const char *includes;
    const char *strict_math; /* a line that forbids fused multiply-add, or NULL */
    const char *enable_fp64, *enable_atomics_64;
    const char *helper;                  /* what precedes a function of ours */
    const char *spaces[IR_GLOBAL + 1];   /* what precedes an array's declaration */
    const char *pointers[IR_GLOBAL + 1]; /* and a pointer's into it */
    const char *no_alias;
    const char *scalars[IR_SCALAR_COUNT];
    const char *long_suffix;
    const char *positions[3]; /* from IR_GROUP_ID on; $x is the axis */
    const char *axes[3];
    const char *hints[IR_OVERLAP + 1]; /* $x is the number of iterations */
    const char *hint_macros;           /* what the one for IR_VECTORISE needs, or NULL */
    const char *rarely;                /* the condition $x, which is seldom true; or NULL */
    const char *barrier;

    /* Scalar operations without an operator. */
    const char *math; /* the name of a function of math.h; $x is that for doubles */
    bool has_min_max; /* for 32 and 64 bits */
    /* Defined if the compiler is NVIDIA's: "" if it always is, and NULL if it never is. */
    const char *nvidia_macro;
    bool division_traps;                 /* the lowest integer over -1 ends the process */
    const char *operations[IR_OP_COUNT]; /* the body of a function of a, b and c */
    /* Likewise. An f16 is held as its bits. Without `f64_to_half`, a double goes through an odd float. */
    const char *from_half, *f32_to_half, *f64_to_half;

    /* Vectors. $x is the operand, or the list of lanes. */
    int max_lanes;
    const char *vector_definition; /* of $t with lanes of type $x, or NULL if they are built in */
    bool vectors_may_alias;        /* by that definition */
    const char *pack, *splat;      /* without `splat`, a function packs its argument */
    const char *lane;              /* follows a vector; $x is the number */
    bool hex_lanes;
    const char *convert, *reinterpret; /* NULL without vector operators */
    bool has_vector_math;

    /* Calls on the pointer `p`, the value `v` and the `expected` one, for 4 and then 8 bytes; NULL where a
     * loop of compare-and-swap must do. Without even that, a kernel is the only work-item. All but MIN and
     * MAX need only take unsigned integers. */
    const char *atomics[IR_ATOMIC_COMPARE_EXCHANGE + 1][2];
    const char *atomic_read[2];
    const char *enable_f64_add; /* for IR_ATOMIC_ADD */
    bool adds_floats; /* IR_ATOMIC_ADD takes them too, but flushes denormal f32 values in global memory */
    bool has_subgroups;
} dialect;

extern const dialect *const emit_dialects[];

#endif
