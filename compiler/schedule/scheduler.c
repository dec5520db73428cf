#include "compiler/schedule/scheduler.h"

ir_array *new_scratch(scheduler *s, const char *name, ir_expr *bytes)
{
    ir_array *array = ir_array_new(s->module, IR_GLOBAL, name, 0, 16);
    IR_PUSH(s->module, &s->program.scratches, (scratch){.array = array, .bytes = bytes});
    return array;
}

ir_function *new_kernel(scheduler *s, ir_list *host, ir_expr *groups, int group_items)
{
    ir_stmt *launch = ir_emit(s->module, host, IR_LAUNCH);
    launch->callee = ir_function_new(s->module, NULL);
    launch->callee->local_size[0] = group_items;
    launch->groups[0] = groups;
    launch->groups[1] = launch->groups[2] = ir_i64(s->module, 1);
    return launch->callee;
}

void note_loop(scheduler *s, const ir_stmt *loop, const char *how)
{
    ir_put(s->module, &s->program.loop_notes, loop, how);
}

bool guess_typical(scheduler *s, ir_expr *condition, bool otherwise)
{
    return guess(s->known, ir_substitute(condition, &s->typical), otherwise);
}

int turn_of(scheduler *s, jit_knob knob)
{
    s->program.knobs |= 1U << knob;
    return s->options->tuning.turns[knob];
}

int turned(scheduler *s, jit_knob knob, int size)
{
    int turns = turn_of(s, knob);
    return turns >= 0 ? size << turns : size >> -turns ?: 1;
}
