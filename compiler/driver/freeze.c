#include "compiler/driver/fused.h"
#include "compiler/emit/emit.h"
#include "compiler/ir/export.h"

typedef struct freezer {
    ir_module *module;  /* the variant's */
    ir_module *scratch; /* the compilation's, for these maps */
    const compiled *from;
    variant *to;
    ir_map copies; /* of expressions and blocks */
    ir_map listed; /* for formulas_add */
    ir_map slots;  /* an array to its number, as a constant */
} freezer;

/* Variables are copied before all else, so that their ids are their places among the values. */
static void add_variable(freezer *f, ir_expr *var)
{
    if (var && ir_get(&f->copies, var))
        return;
    ir_expr *copy = ir_var(f->module, var ? var->type : IR_I64, NULL);
    if (var)
        ir_put(f->scratch, &f->copies, var, copy);
}

static ir_expr *copy_expr(freezer *f, ir_expr *a)
{
    return ir_export(f->module, a, &f->copies);
}

static ir_expr *copy_formula(freezer *f, ir_expr *a)
{
    ir_expr *copy = copy_expr(f, a);
    formulas_add(&f->to->formulas, copy, f->scratch, &f->listed);
    return copy;
}

static span copy_footprint(freezer *f, span s)
{
    return (span){copy_formula(f, s.begin), copy_formula(f, s.end)};
}

static int slot_of(const freezer *f, const ir_array *array)
{
    ir_expr *number = ir_get(&f->slots, array);
    return number ? (int)number->value.i : -1;
}

static void add_slot(freezer *f, const ir_array *array, variant_slot slot)
{
    const array_use *use = ir_get(&f->from->uses, array);
    const array_facts *facts = array_facts_of(&f->from->facts, array);
    slot.guarded = ir_get(&f->from->guarded, array);
    slot.carried = array == f->from->task.carry_array;
    slot.accesses = "its accesses";
    if (use && slot.input >= 0) {
        slot.shared = !use->moves && !slot.guarded && is_untouched(facts->written);
        slot.accesses = use->named ? ir_format(f->module, "%s", use->accesses)
                                   : ir_format(f->module, "'%s'", array->name);
    }
    ir_put(f->scratch, &f->slots, array, ir_i64(f->scratch, f->to->slots.count));
    IR_PUSH(f->module, &f->to->slots, slot);
}

static void add_slots(freezer *f)
{
    const compiled *from = f->from;
    ir_map used = {0};
    IR_EACH (kernel, from->program.kernels)
        IR_EACH (parameter, kernel->parameters)
            if (parameter.role == IR_BUFFER)
                ir_insert(f->scratch, &used, parameter.array);
    for (int i = 0; i < from->task.inputs.count; i++) {
        const ir_array *array = from->task.inputs.items[i].array;
        const array_facts *facts = array_facts_of(&from->facts, array);
        if (ir_get(&used, array))
            add_slot(f, array,
                     (variant_slot){.input = i,
                                    .read = copy_footprint(f, facts->read),
                                    .written = copy_footprint(f, facts->written),
                                    .overwritten = copy_formula(f, facts->overwritten)});
    }
    IR_EACH (s, from->program.scratches)
        add_slot(f, s.array,
                 (variant_slot){.input = -1, .bytes = copy_formula(f, s.bytes), .zeroed = s.zeroed});
    f->to->status_slot = slot_of(f, from->program.status);
    f->to->frame_slot = slot_of(f, from->program.frame);
    f->to->result_slot = slot_of(f, from->task.result_array);
}

static void add_site(freezer *f, guard_site site)
{
    variant_site copy = {.place = ir_format(f->module, "%s:%d", site.at.file, site.at.line),
                         .bytes = site.bytes};
    if (site.array) {
        const array_facts *facts = array_facts_of(&f->from->facts, site.array);
        copy.text = ir_format(f->module, "%s", site.text ? site.text : "an access");
        copy.array = ir_format(f->module, "%s", name_at_site(f->from, site));
        copy.before = facts->row_pitch ? NULL : copy_expr(f, facts->before);
        copy.after = copy_expr(f, facts->after);
    }
    IR_PUSH(f->module, &f->to->sites, copy);
}

static void add_promises(freezer *f, const loop_facts *loop)
{
    IR_EACH (p, loop->promises) {
        if (!loop->is_parallel)
            continue;
        p.text = ir_format(f->module, "%s", p.text);
        p.array = ir_format(f->module, "%s", p.array);
        IR_PUSH(f->module, &f->to->promises, p);
    }
}

static void copy_launch(freezer *f, const ir_stmt *stmt, host_step *step)
{
    const ir_function *kernel = stmt->callee;
    while (f->from->program.kernels.items[step->launch.kernel] != kernel)
        step->launch.kernel++;
    for (int axis = 0; axis < 3; axis++)
        step->launch.local_size[axis] = kernel->local_size[axis];
    step->launch.local_bytes = emit_local_bytes(kernel);
    step->launch.argument_count = stmt->arguments.count;
    IR_EACH (argument, stmt->arguments) {
        host_argument copy = {.slot = argument->op == IR_ADDRESS ? slot_of(f, argument->array) : -1};
        copy.value = argument->op == IR_ADDRESS ? NULL : copy_expr(f, argument);
        IR_PUSH(f->module, &step->arguments, copy);
    }
    if (stmt->arguments.count > f->to->max_arguments)
        f->to->max_arguments = stmt->arguments.count;
}

static host_steps copy_steps(freezer *f, ir_list list)
{
    host_steps steps = {0};
    IR_EACH (stmt, list) {
        host_step *step = IR_NEW(f->module, host_step);
        step->kind = stmt->kind;
        step->var = copy_expr(f, stmt->var);
        for (int i = 0; i < 3; i++)
            step->operands[i] = copy_expr(f, stmt->operands[i]);
        if (stmt->kind == IR_BLOCK)
            ir_put(f->scratch, &f->copies, stmt, step);
        if (stmt->kind == IR_LAUNCH)
            copy_launch(f, stmt, step);
        step->target = ir_get(&f->copies, stmt->target);
        step->body = copy_steps(f, stmt->body);
        step->otherwise = copy_steps(f, stmt->otherwise);
        IR_PUSH(f->module, &steps, step);
    }
    return steps;
}

static sweep_facts copy_sweep(freezer *f, const sweep_facts *from)
{
    sweep_facts to = *from;
    to.loop = (span){copy_expr(f, from->loop.begin), copy_expr(f, from->loop.end)};
    to.rounds = copy_expr(f, from->rounds);
    to.place = from->place ? ir_format(f->module, "%s", from->place) : NULL;
    to.obstacle = from->obstacle ? ir_format(f->module, "%s", from->obstacle) : NULL;
    to.merges = (__typeof__(to.merges)){0};
    IR_EACH (m, from->merges)
        IR_PUSH(f->module, &to.merges,
                (merge){m.offset, copy_expr(f, m.start), copy_expr(f, m.earlier), copy_expr(f, m.later),
                        copy_expr(f, m.seed), copy_expr(f, m.merged)});
    return to;
}

variant *freeze(ir_module *module, const compiled *from)
{
    const ir_function *host = from->program.host;
    freezer f = {.module = module, .scratch = host->module, .from = from, .to = IR_NEW(module, variant)};
    IR_EACH (in, from->task.inputs) {
        add_variable(&f, in.value);
        add_variable(&f, in.before);
        add_variable(&f, in.after);
    }
    IR_EACH (entry, ir_assigned_vars(host->body).entries)
        add_variable(&f, entry.key);
    if (host->result)
        add_variable(&f, host->result);
    IR_EACH (m, from->sweep.merges) {
        add_variable(&f, m.start);
        add_variable(&f, m.earlier);
        add_variable(&f, m.later);
    }

    variant *v = f.to;
    v->module = module;
    v->sequential_loops = from->sequential_loops;
    IR_EACH (entry, from->known.terms.entries)
        IR_PUSH(module, &v->precondition, copy_formula(&f, entry.key));
    add_slots(&f);
    v->value_count = ir_id_limit(module);
    v->sweep = copy_sweep(&f, &from->sweep);
    v->knobs = from->program.knobs;
    v->outline = from->outline;
    v->assumes = from->task.may_assume;
    IR_EACH (site, from->program.sites)
        add_site(&f, site);
    IR_EACH (entry, from->facts.loops.entries)
        if (entry.value)
            add_promises(&f, entry.value);
    v->steps = copy_steps(&f, host->body);
    v->final_steps = copy_steps(&f, from->program.final_loads);
    v->result = copy_expr(&f, host->result);
    v->work = copy_expr(&f, from->program.work);
    return v;
}
