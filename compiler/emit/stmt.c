/* Statements, and the variables that they turn out to need. */
#include <inttypes.h>

#include "compiler/emit/emitter.h"

enum {
    MAX_UNROLL = 65534, /* gcc's limit */
};

#define line(e, depth, ...) ir_text_line(&(e)->kernel.body, depth, emit_format(e, __VA_ARGS__))

const char *emit_var(emitter *e, ir_expr *var)
{
    if (ir_get(&e->spellings, var))
        return ir_get(&e->spellings, var);
    if (!ir_get(&e->kernel.names, var)) {
        ir_put(e->module, &e->kernel.names, var, emit_name(e, var->name));
        emit_type(e, ir_element(var->type));
    }
    if (!ir_get(&e->kernel.bound, var))
        ir_insert(e->module, &e->kernel.locals, var);
    return ir_get(&e->kernel.names, var);
}

static void assign(emitter *e, ir_expr *var, ir_expr *value, int depth)
{
    const char *name = emit_var(e, var);
    line(e, depth, "%s = %s;", name, emit_expr(e, emit_held_value(e, var, value)));
}

static void load(emitter *e, ir_expr *var, const ir_stmt *access, int depth)
{
    const char *text = (ir_is_lane_access(access) ? emit_lane_access : emit_access)(e, access);
    ir_expr *bytes = emit_verbatim(e, emit_memory_type(var->type), text);
    if (bytes->type != var->type && ir_lanes(var->type) > 1) {
        /* They may be tested lane by lane, but are read once. */
        ir_expr *copy = ir_var(e->module, bytes->type, var->name);
        assign(e, copy, bytes, depth);
        bytes = copy;
    }
    assign(e, var, emit_from_memory(var->type, bytes), depth);
}

static void store(emitter *e, const ir_stmt *access, ir_expr *value, int depth)
{
    if (ir_is_lane_access(access)) {
        line(e, depth, "%s;", emit_lane_access(e, access));
        return;
    }
    const char *place = emit_access(e, access);
    line(e, depth, "%s = %s;", place, emit_expr(e, emit_to_memory(value)));
}

static void atomic(emitter *e, const ir_stmt *stmt, int depth)
{
    if (stmt->var)
        assign(e, stmt->var, emit_atomic(e, stmt), depth);
    else
        line(e, depth, "%s;", emit_expr(e, emit_atomic(e, stmt)));
}

static void conditional(emitter *e, const ir_stmt *stmt, int depth)
{
    const char *form = stmt->is_rare && e->dialect->rarely ? e->dialect->rarely : "$x";
    line(e, depth, "if (%s) {", emit_fill(e, form, IR_BOOL, emit_expr(e, stmt->condition)));
    emit_statements(e, stmt->body, depth + 1);
    while (stmt->otherwise.count == 1 && stmt->otherwise.items[0]->kind == IR_IF) {
        stmt = stmt->otherwise.items[0];
        line(e, depth, "} else if (%s) {", emit_expr(e, stmt->condition));
        emit_statements(e, stmt->body, depth + 1);
    }
    if (stmt->otherwise.count) {
        line(e, depth, "} else {");
        emit_statements(e, stmt->otherwise, depth + 1);
    }
    line(e, depth, "}");
}

/* Only for narrow elements does LLVM take 16 iterations at once; a wider load may turn out to be dead. To
 * name a width would let it reorder a sum of floats. */
static bool works_on_narrow_elements(const ir_stmt *loop)
{
    bool has_any = false;
    IR_EACH_NESTED (stmt, loop->body) {
        if (stmt->kind == IR_FOR || (stmt->kind == IR_STORE && ir_bytes(stmt->value->type) > 2))
            return false;
        has_any |= stmt->kind == IR_STORE || (stmt->kind == IR_LOAD && ir_bytes(stmt->var->type) <= 2);
    }
    ir_map assigned = ir_assigned_vars(loop->body);
    IR_EACH (entry, ir_exposed_vars(loop->body).entries)
        if (ir_get(&assigned, entry.key) && ir_is_float(((ir_expr *)entry.key)->type))
            return false;
    return has_any;
}

/* LLVM 15 follows vectors of 16 or more with a loop of shorter ones, in which a narrowed counter starts from
 * 0 again. */
static void limit_vectors(emitter *e, const ir_stmt *loop, int depth)
{
    bool may_be_llvm = e->target->dialect == JIT_OPENCL_C || e->target->dialect == JIT_HOST_C;
    if (!may_be_llvm || loop->hint == IR_UNROLL || !works_on_narrow_elements(loop))
        return;
    emit_directive(e, "#if __clang_major__ == 15\n"
                      "#define SHORT_VECTORS _Pragma(\"clang loop vectorize_width(8)\")\n"
                      "#else\n"
                      "#define SHORT_VECTORS\n"
                      "#endif");
    line(e, depth, "SHORT_VECTORS");
}

static void hint(emitter *e, const ir_stmt *loop, int depth)
{
    if (emit_stays_scalar(e->target, loop))
        line(e, depth, "#pragma clang loop vectorize(disable)");
    else
        limit_vectors(e, loop, depth);
    const char *template = e->dialect->hints[loop->hint];
    if (!template || loop->kind != IR_FOR)
        return;
    if (loop->hint == IR_VECTORISE)
        emit_directive(e, e->dialect->hint_macros);
    uint64_t count = 1;
    if (loop->hint == IR_UNROLL && loop->lower->value.i < loop->upper->value.i)
        count += (loop->upper->value.u - loop->lower->value.u - 1) /
                 (loop->step->op == IR_CONST ? loop->step->value.u : 1);
    line(e, depth, "%s",
         emit_fill(e, template, IR_I32, emit_format(e, "%" PRIu64, count < MAX_UNROLL ? count : MAX_UNROLL)));
}

static bool is_compared_unsigned(ir_expr *a, ir_expr *var)
{
    if (ir_ops[a->op].form == IR_COMPARISON && ir_is_integer(a->operands[0]->type))
        return !ir_is_signed(a->operands[0]->type) && ir_uses(a, var);
    for (int i = 0; i < a->count; i++)
        if (is_compared_unsigned(a->operands[i], var))
            return true;
    return false;
}

/* A signed counter wraps too, as it passes zero, for a test that takes it as unsigned. */
static bool may_wrap(const ir_stmt *loop, ir_expr *var)
{
    IR_EACH_NESTED (stmt, loop->body)
        if (stmt->kind == IR_IF && is_compared_unsigned(stmt->condition, var))
            return true;
    return !ir_is_signed(var->type);
}

static void hide_wrapping_counters(emitter *e, const ir_stmt *loop, int depth)
{
    if (!e->dialect->nvidia_macro)
        return;
    ir_map assigned = ir_assigned_vars(loop->body);
    IR_EACH (entry, ir_exposed_vars(loop->body).entries) {
        ir_expr *var = entry.key;
        if (ir_get(&assigned, var) && ir_is_integer(var->type) && ir_lanes(var->type) == 1 &&
            may_wrap(loop, var))
            line(e, depth, "%s = %s;", emit_var(e, var), emit_hidden_value(e, var).text);
    }
}

static void loop_body(emitter *e, const ir_stmt *loop, int depth)
{
    if (e->target->dialect == JIT_HLS_C)
        emit_hls_loop_pragmas(e, loop);
    emit_statements(e, loop->body, depth);
}

static void counted_loop(emitter *e, const ir_stmt *loop, int depth)
{
    ir_put(e->module, &e->kernel.bound, loop->var, loop->var);
    const char *counter = emit_var(e, loop->var), *lower = emit_integer(e, loop->lower);
    const char *upper = emit_integer(e, loop->upper);
    /* gcc drops the hint of a loop whose condition branches. */
    if (loop->upper->count) {
        lower = emit_format(e, "%s, %s_end = %s", lower, counter, upper);
        upper = emit_format(e, "%s_end", counter);
    }
    const char *advance =
        ir_equals(loop->step, 1) ? "++" : emit_format(e, " += %s", emit_integer(e, loop->step));
    hint(e, loop, depth);
    line(e, depth, "for (%s %s = %s; %s < %s; %s%s) {", emit_type(e, loop->var->type), counter, lower,
         counter, upper, counter, advance);
    loop_body(e, loop, depth + 1);
    line(e, depth, "}");
    ir_put(e->module, &e->kernel.bound, loop->var, NULL);
}

static void jump(emitter *e, const ir_stmt *block, int depth)
{
    ir_map *labels = &e->kernel.labels;
    if (!ir_get(labels, block))
        ir_put(e->module, labels, block, emit_format(e, "end%d", labels->entries.count + 1));
    line(e, depth, "goto %s;", (char *)ir_get(labels, block));
}

static void statement(emitter *e, const ir_stmt *stmt, int depth)
{
    if (stmt->at.file)
        e->kernel.at = stmt->at;
    switch (stmt->kind) {
    case IR_ASSIGN:
        assign(e, stmt->var, stmt->value, depth);
        break;
    case IR_LOAD:
        load(e, stmt->var, stmt, depth);
        break;
    case IR_STORE:
        store(e, stmt, stmt->value, depth);
        break;
    case IR_ATOMIC:
        atomic(e, stmt, depth);
        break;
    case IR_IF:
        conditional(e, stmt, depth);
        break;
    case IR_BLOCK:
        emit_statements(e, stmt->body, depth);
        if (ir_get(&e->kernel.labels, stmt))
            line(e, depth - 1, "%s:;", (char *)ir_get(&e->kernel.labels, stmt));
        break;
    case IR_EXIT:
        jump(e, stmt->target, depth);
        break;
    case IR_LOOP:
        hint(e, stmt, depth);
        line(e, depth, "for (;;) {");
        hide_wrapping_counters(e, stmt, depth + 1);
        loop_body(e, stmt, depth + 1);
        line(e, depth, "}");
        break;
    case IR_FOR:
        counted_loop(e, stmt, depth);
        break;
    case IR_BARRIER:
        if (!e->dialect->barrier)
            emit_unsupported(e, "barriers");
        line(e, depth, "%s", e->dialect->barrier);
        break;
    case IR_SUBGROUP:
        assign(e, stmt->var, emit_subgroup(e, stmt), depth);
        break;
    default: /* IR_DECLARE: arrays stand at the top */
        break;
    }
}

void emit_statements(emitter *e, ir_list list, int depth)
{
    IR_EACH (stmt, list)
        statement(e, stmt, depth);
}
