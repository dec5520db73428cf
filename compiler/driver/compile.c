#include "compiler/driver/compile.h"

#include "compiler/driver/fused.h"
#include "compiler/driver/grid.h"
#include "compiler/driver/parts.h"
#include "compiler/ir/verify.h"
#include "compiler/schedule/restructure/restructure.h"

static void collect_factors(ir_expr *a, ir_map *shaping)
{
    bool scales = a->op == IR_MUL || a->op == IR_DIV || a->op == IR_REM || a->op == IR_SHL || a->op == IR_SHR;
    if (scales && a->operands[1]->op != IR_CONST)
        ir_collect_vars(a, shaping);
    for (int i = 0; i < a->count; i++)
        collect_factors(a->operands[i], shaping);
}

/* An outermost loop gains nothing from a constant bound, so a plain map is compiled once for all sizes. */
void collect_shaping(ir_list list, int depth, ir_map *shaping)
{
    IR_EACH (stmt, list) {
        if (stmt->kind == IR_FOR && (depth > 0 || ir_contains(stmt->body, IR_FOR))) {
            ir_collect_vars(stmt->lower, shaping);
            ir_collect_vars(stmt->upper, shaping);
        }
        if (ir_is_access(stmt))
            collect_factors(stmt->offset, shaping);
        collect_shaping(stmt->body, depth + (stmt->kind == IR_FOR), shaping);
        collect_shaping(stmt->otherwise, depth, shaping);
    }
}

static void learn_inputs(compiled *c, const request *r)
{
    ir_module *module = c->task.function->module;
    c->known = (precondition){.values = ir_alloc(module, ir_id_limit(module) * sizeof(ir_value)),
                              .is_last = r->is_last || r->options->in_parts};
    for (int i = 0; i < c->task.inputs.count; i++) {
        const input *in = &c->task.inputs.items[i];
        ir_expr *vars[VALUES_PER_INPUT] = {in->value, in->before, in->after};
        for (int k = 0; k < VALUES_PER_INPUT && vars[k]; k++) {
            ir_insert(module, &c->known.inputs, vars[k]);
            c->known.values[vars[k]->id] = r->values[i * VALUES_PER_INPUT + k];
        }
    }
}

static void fix_sizes(compiled *c, const request *r)
{
    ir_function *function = c->task.function;
    ir_map shaping = {0}, constants = {0};
    collect_shaping(function->body, c->task.context != NULL, &shaping);
    for (int i = 0; i < c->task.inputs.count; i++) {
        const input *in = &c->task.inputs.items[i];
        ir_expr *size = in->array ? in->after : in->value;
        if (r->may_fix[i] && in->source <= INPUT_MEMORY && ir_is_integer(size->type) &&
            ir_get(&shaping, size))
            ir_put(function->module, &constants, size, pin(&c->known, size));
    }
    if (constants.entries.count) {
        ir_rewrite(function->body, &constants);
        normalise_again(&c->task);
    }
}

/* The host reads such a value once, before the task runs. */
static void check_peeks_are_stable(compiled *c)
{
    ir_module *module = c->task.function->module;
    IR_EACH (in, c->task.inputs) {
        if (in.source != INPUT_MEMORY)
            continue;
        const array_facts *holder = array_facts_of(&c->facts, c->task.inputs.items[in.index].array);
        span place = {ir_i64(module, in.offset), ir_i64(module, in.offset + ir_bytes(in.value->type))};
        IR_EACH (entry, c->facts.arrays.entries) {
            const array_facts *other = entry.value;
            bool is_written = other->address && !is_untouched(other->written);
            if (other != holder && is_written &&
                !holds(&c->known, ir_not(spans_meet(holder, place, other, other->written))))
                ir_fail(module, IR_UNSUPPORTED,
                        "'%s' must not change while the task runs, but a write to '%s' may reach it; if they "
                        "only share an allocation, make each an array of its own",
                        in.name, other->array->name);
        }
    }
}

typedef struct attempt {
    compiled *compiled;
    const request *request;
    ir_module *module;
    bool may_assume;
    bool is_right;
    grid_loops grid;
} attempt;

static task_facts restructure_task(compiled *c, const jit_options *options)
{
    return restructure(&c->task, &c->known,
                       &(restructure_options){.target = options->target,
                                              .strict_math = options->strict_math,
                                              .may_use_scratch = !options->in_parts,
                                              .spent = &c->spent,
                                              .print_ir = options->print_ir});
}

/* The normal form, for the part or the grid that is asked for and with the sizes that may be compiled in. */
static void specialise(attempt *a)
{
    compiled *c = a->compiled;
    *c = (compiled){.task = normalise(link_task(a->request->task, a->module), a->may_assume)};
    add_driver_inputs(a->request->task, &c->task);
    learn_inputs(c, a->request);
    if (a->request->task->members.count)
        unite_members(c, a->request->options->strict_math);
    if (a->request->options->in_parts) {
        settle_loop_tests(&c->task, &c->known);
        /* It is the fused loop that is cut. */
        if (a->request->task->members.count)
            restructure_task(c, a->request->options);
        cut_into_parts(c, a->request->options->strict_math);
    }
    bool has_groups = c->task.context && set_grid_sizes(&c->task, &c->known);
    fix_sizes(c, a->request);
    settle_loop_tests(&c->task, &c->known);
    /* The loops over a grid are not the task's, so normalisation must never see them. */
    if (c->task.context)
        a->grid = loop_over_grid(&c->task, &c->known, has_groups);
    if (c->task.context && a->request->options->in_parts)
        cut_grid(c, &a->grid);
}

static void analyse_task(void *context)
{
    attempt *a = context;
    compiled *c = a->compiled;
    const jit_options *options = a->request->options;
    specialise(a);
    c->facts = restructure_task(c, options);
    a->is_right = are_assumptions_true(&c->task, &c->facts, &c->known);
}

static void ask_nothing(model *m, const task_facts *facts, void *context)
{
    (void)m, (void)facts, (void)context;
}

const loop_facts *analyse_as_written(ir_module *module, const request *r, int position)
{
    compiled c = {.task = normalise(link_task(r->task, module), false)};
    const ir_stmt *stmt = ir_flatten(c.task.function->body).items[position];
    add_driver_inputs(r->task, &c.task);
    learn_inputs(&c, r);
    c.facts = analyse(&c.task, &c.known, false, ask_nothing, NULL);
    return parallel_facts(&c.facts, stmt);
}

compiled compile(ir_module *module, const request *r)
{
    compiled c = {0};
    attempt a = {.compiled = &c, .request = r, .module = module, .may_assume = true};
    /* Even a refusal may rest on a false assumption. */
    ir_failure failure = ir_try(module, analyse_task, &a);
    if (failure == IR_OUT_OF_MEMORY)
        ir_fail(module, failure, "%s", ir_failure_message(module));
    if (failure || !a.is_right) {
        a.may_assume = false;
        analyse_task(&a);
    }
    check_peeks_are_stable(&c);
    IR_EACH (entry, c.facts.unproven.entries)
        ir_insert(module, &c.guarded, ((const ir_stmt *)entry.key)->array);
    if (r->options->in_parts)
        describe_uses(&c);

    ir_list loops = {0};
    IR_EACH_NESTED (stmt, c.task.function->body)
        if (ir_is_loop(stmt) && stmt->at.file)
            ir_append(&loops, stmt);
    c.outline = outline_of(&c);
    schedule_options options = {r->options->target, r->options->strict_math, r->options->no_guards, a.grid,
                                r->options->tuning};
    c.program = schedule(&c.task, &c.facts, &c.known, &options);
    ir_verify(c.program.host, IR_PROGRAM_FORM);
    c.sequential_loops = report_loops(r, &c, loops);
    return c;
}
