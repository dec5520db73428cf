/* On an FPGA nothing is launched in parallel. The whole task becomes one kernel, whose innermost loops HLS
 * turns into pipelines. It can't see that iterations are independent, or that arguments overlap: we tell it.
 */
#include "compiler/schedule/scheduler.h"

static ir_expr *start_of_known_array(const array_facts *facts)
{
    return ir_sub(facts->address, facts->before);
}

/* HLS orders the accesses through one port, and assumes that two ports never meet. */
static void share_ports(scheduler *s, ir_list body)
{
    ir_map seen = {0};
    ir_arrays ports = {0};
    IR_EACH_NESTED (stmt, body) {
        ir_array *array = stmt->array;
        if (!ir_is_access(stmt) || !array->may_overlap || !ir_insert(s->module, &seen, array))
            continue;
        const array_facts *facts = array_facts_of(s->facts, array);
        IR_EACH (port, ports) {
            const array_facts *other = array_facts_of(s->facts, port);
            if (!array->port &&
                holds(s->known, ir_eq(start_of_known_array(facts), start_of_known_array(other))))
                array->port = port;
        }
        if (!array->port)
            IR_PUSH(s->module, &ports, array);
    }
}

void pipeline_loops(scheduler *s, ir_list body)
{
    share_ports(s, body);
    IR_EACH_NESTED (loop, body) {
        const loop_facts *facts = parallel_facts(s->facts, loop);
        if (!facts)
            continue;
        bool is_innermost = !ir_has_loops(loop->body);
        bool is_independent = !facts->bins.count && !ir_contains(loop->body, IR_ATOMIC);
        if (is_innermost && is_independent)
            loop->hint = IR_VECTORISE;
        note_loop(s, loop,
                  !is_innermost    ? "its iterations feed a pipeline in turn"
                  : is_independent ? "as a pipeline, with no dependence through memory"
                                   : "as a pipeline that waits for its updates");
    }
}
