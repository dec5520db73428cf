/* Takes a call through its sweeps, and binds it to their parts. */
#include <string.h>

#include "compiler/driver/call.h"
#include "compiler/driver/parts.h"

static int64_t *part_value(const jit_call *parts, int which)
{
    return &parts->inputs[part_input(&parts->task->inputs, which) * VALUES_PER_INPUT + INPUT_VALUE].i;
}

jit_status jit_call_bind_part(jit_call *parts, jit_part part, jit_error *error)
{
    bool changed = false;
    *part_value(parts, PART_BEGIN) = part.begin;
    *part_value(parts, PART_END) = part.end;
    return follow_inputs(parts, &changed, error);
}

jit_status jit_call_copy_parts(const jit_call *call, const jit_target *target, jit_call **copy,
                               jit_error *error)
{
    jit_options options = call->options;
    options.in_parts = true;
    options.target = target;
    jit_status status = *copy ? JIT_OK : jit_call_new(call->task, &options, copy, error);
    if (status || !*copy)
        return status;
    if (memcmp((*copy)->grid, call->grid, sizeof call->grid) != 0)
        return jit_fail(error, JIT_UNSUPPORTED, "%s takes work-groups of another size", target->name);
    size_t count = call->task->inputs.count;
    memcpy((*copy)->inputs, call->inputs, count * VALUES_PER_INPUT * sizeof *call->inputs);
    memcpy((*copy)->arrays, call->arrays, count * sizeof *call->arrays);
    return JIT_OK;
}

static ir_value value_of(const jit_call *parts, ir_expr *a)
{
    ir_value value = {0};
    ir_evaluate(a, parts->sheet.values, &value);
    return value;
}

static bool has_another_round(const jit_call *parts)
{
    ir_expr *rounds = parts->variant->sweep.rounds;
    return rounds && *part_value(parts, PART_ROUND) + 1 < value_of(parts, rounds).i;
}

static jit_status enter_sweep(jit_call *parts, int64_t number, int64_t round, jit_sweep *sweep,
                              jit_error *error)
{
    *part_value(parts, PART_SWEEP) = number;
    *part_value(parts, PART_ROUND) = round;
    /* Wide enough for any loop that ends, but not so wide that the proofs' arithmetic overflows. */
    const int64_t far = (int64_t)1 << 52;
    jit_status status = jit_call_bind_part(parts, (jit_part){-far, far}, error);
    if (status)
        return status;
    *part_value(parts, PART_ASSUMES) = parts->variant->assumes;
    const sweep_facts *facts = &parts->variant->sweep;
    jit_part loop = {value_of(parts, facts->loop.begin).i, value_of(parts, facts->loop.end).i};
    *sweep = (jit_sweep){
        .loop = loop,
        .all = {loop.begin - facts->pieces_before, loop.end + facts->pieces_after},
        .round = round,
        .ends_round = facts->rounds || facts->is_final,
        .is_last = facts->is_final && !has_another_round(parts),
    };
    return JIT_OK;
}

jit_status jit_call_split(const jit_call *call, jit_cut cut, jit_call **parts, jit_sweep *first,
                          jit_error *error)
{
    jit_status status = jit_call_copy_parts(call, call->options.target, parts, error);
    if (status || !*parts)
        return status;
    *part_value(*parts, PART_ASSUMES) = call->variant->assumes ? PART_MAY_CHOOSE : false;
    *part_value(*parts, PART_CUT) = cut;
    return enter_sweep(*parts, 0, 0, first, error);
}

jit_status jit_call_next_sweep(jit_call *parts, jit_sweep *next, jit_error *error)
{
    const sweep_facts *facts = &parts->variant->sweep;
    int64_t round = *part_value(parts, PART_ROUND);
    if (has_another_round(parts))
        return enter_sweep(parts, facts->round_start, round + 1, next, error);
    return enter_sweep(parts, *part_value(parts, PART_SWEEP) + 1, facts->rounds ? 0 : round, next, error);
}

bool jit_call_skips_loop(const jit_call *parts, const jit_carried *carried)
{
    int offset = parts->variant->sweep.condition_offset;
    return offset >= 0 && !carried->bytes[offset];
}

const char *jit_call_loop_place(const jit_call *parts)
{
    return parts->variant->sweep.place;
}

const char *jit_call_merge_obstacle(const jit_call *parts)
{
    return parts->variant->sweep.obstacle;
}

static void set_from(jit_call *parts, ir_expr *var, const jit_carried *carried, int offset)
{
    parts->sheet.values[var->id] = ir_value_read(var->type, carried->bytes + offset);
}

void jit_call_seed(jit_call *parts, jit_carried *carried)
{
    IR_EACH (m, parts->variant->sweep.merges) {
        set_from(parts, m.start, carried, m.offset);
        ir_value_write(m.start->type, value_of(parts, m.seed), carried->bytes + m.offset);
    }
}

void jit_call_merge(jit_call *parts, const jit_carried *start, jit_carried *earlier, const jit_carried *later)
{
    IR_EACH (m, parts->variant->sweep.merges) {
        set_from(parts, m.start, start, m.offset);
        set_from(parts, m.earlier, earlier, m.offset);
        set_from(parts, m.later, later, m.offset);
    }
    IR_EACH (m, parts->variant->sweep.merges)
        ir_value_write(m.start->type, value_of(parts, m.merged), earlier->bytes + m.offset);
}
