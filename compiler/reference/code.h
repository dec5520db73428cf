/* A task's normal form as a flat list of instructions over registers, so that a work-item can stop at a
 * barrier and go on later. */
#ifndef TORNADO_REFERENCE_CODE_H
#define TORNADO_REFERENCE_CODE_H

#include "compiler/analysis/analysis.h"
#include "compiler/reference/race.h"
#include "compiler/reference/sample.h"

typedef enum action {
    DO_COMPUTE, /* result = the operation of `expr` on the operands */
    DO_ADD,     /* these three are the same, for i32 and i64 */
    DO_MULTIPLY,
    DO_LESS,
    DO_MOVE,
    DO_DOUBT,   /* `result` becomes unsure */
    DO_LOAD,    /* result = `array` at the first operand */
    DO_STORE,   /* there, of the second */
    DO_DECLARE, /* `array` is new, and has the first operand's bytes */
    DO_JUMP,
    DO_BRANCH, /* jumps unless the first operand is true */
    DO_REJOIN, /* ends `region` */
    DO_ENTER_LOOP,
    DO_ITERATE,
    DO_BEGIN_SAMPLE,
    DO_SKIP,       /* may advance the counter `result` towards the limit in the first operand */
    DO_END_SAMPLE, /* of the loop that is `region` */
    DO_BARRIER,
    DO_SUBGROUP, /* as `stmt`; `expr` is a sum of its type */
    DO_END,
} action;

/* A statement that control only leaves at its end. Where a device might branch otherwise inside it, all that
 * it may assign or write is in doubt. */
typedef struct region {
    IR_VECTOR(int) registers, arrays;
} region;

typedef struct instruction {
    action action;
    int result, operands[3]; /* registers; an unused operand is a sure zero */
    int array;
    int target;
    ir_type type; /* of an access, or of the result */
    int bytes;
    int writer; /* of a store: its number among the code's */
    liberties allowed;
    ir_expr *expr;
    const ir_stmt *stmt;
    const region *region; /* of a branch: the least around it */
    loop_clock *loop;
    sample *sample;
    loop_clocks watchers; /* of an access: the loops that are only parallel if it meets no other */
} instruction;

typedef struct code {
    IR_VECTOR(instruction) instructions;
    IR_VECTOR(number) registers; /* as they start: constants are set, and variables unsure */
    ir_arrays arrays;
    ir_list stores;
    ir_array *result_array; /* gets what the task returns, or is NULL */
    int independent_line;   /* of a loop that is marked so, or 0 */
    ir_map register_numbers, array_numbers;
} code;

code *flatten_task(const normal_task *task, promises vouched, liberties allowed);

#endif
