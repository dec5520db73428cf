/* Runs statements as they stand, on the host's memory and as one work-item. It checks nothing, allocates
 * nothing, and changes nothing in the IR. */
#ifndef TORNADO_IR_INTERPRET_H
#define TORNADO_IR_INTERPRET_H

#include "compiler/ir/ir.h"

/* Its user may make it the first member of a struct of its own. */
typedef struct ir_machine ir_machine;
struct ir_machine {
    ir_value *values; /* lane l of variable v is at l * id_limit + v->id */
    int id_limit;
    uint64_t group[3], groups[3];
    bool divided_by_zero; /* which gave 0 */
    char *(*start_of)(ir_machine *m, const ir_array *array);
    /* Both or neither. A DECLARE and a CALL do only what the first does for them. */
    void (*before)(ir_machine *m, const ir_stmt *stmt);
    void (*after)(ir_machine *m, ir_list list);
};

/* A scalar is the same in each lane. */
ir_value ir_machine_evaluate(ir_machine *m, ir_expr *a, int lane);
/* The list holds no barrier, sub-group operation or launch. Atomics are atomic only among its statements. */
void ir_machine_run(ir_machine *m, ir_list list);

#endif
