#include "compiler/reference/code.h"

#include <string.h>

typedef struct label {
    IR_VECTOR(int) jumps;
} label;

typedef struct flattener {
    ir_module *module;
    code *code;
    promises vouched;
    liberties allowed;
    ir_map labels;         /* of the blocks */
    const region *region;  /* the innermost */
    loop_clocks enclosing; /* the loops with promises */
    ir_map samples;        /* of the outermost loops that count */
} flattener;

static int number_in(ir_module *module, ir_map *numbers, const void *key, int next)
{
    if (!ir_get(numbers, key))
        ir_put(module, numbers, key, memcpy(IR_NEW(module, int), &next, sizeof next));
    return *(int *)ir_get(numbers, key);
}

/* Adds one if need be. */
static int register_of(code *c, ir_expr *a)
{
    int found = number_in(a->module, &c->register_numbers, a, c->registers.count);
    if (found == c->registers.count)
        IR_PUSH(a->module, &c->registers,
                a->op == IR_CONST ? (number){.value = a->value} : unsure((ir_value){0}));
    return found;
}

static int array_number(flattener *f, ir_array *array)
{
    int found = number_in(f->module, &f->code->array_numbers, array, f->code->arrays.count);
    if (found == f->code->arrays.count)
        IR_PUSH(f->module, &f->code->arrays, array);
    return found;
}

/* Returns its position. */
static int add(flattener *f, instruction in)
{
    IR_PUSH(f->module, &f->code->instructions, in);
    return f->code->instructions.count - 1;
}

static void jump_here(flattener *f, int jump)
{
    f->code->instructions.items[jump].target = f->code->instructions.count;
}

static action action_for(ir_expr *a)
{
    ir_type type = a->operands[0]->type;
    if (type != IR_I32 && type != IR_I64)
        return DO_COMPUTE;
    if (a->op == IR_CAST && a->type == IR_I64)
        return DO_MOVE;
    return a->op == IR_ADD ? DO_ADD : a->op == IR_MUL ? DO_MULTIPLY : a->op == IR_LT ? DO_LESS : DO_COMPUTE;
}

/* `done` has the parts that this statement has computed already. */
static int compute_once(flattener *f, ir_expr *a, ir_map *done)
{
    if (a->count && ir_insert(f->module, done, a)) {
        instruction in = {action_for(a), register_of(f->code, a), .type = a->type, .allowed = f->allowed,
                          .expr = a};
        for (int i = 0; i < a->count; i++)
            in.operands[i] = compute_once(f, a->operands[i], done);
        add(f, in);
    }
    return register_of(f->code, a);
}

static int compute(flattener *f, ir_expr *a)
{
    return compute_once(f, a, &(ir_map){0});
}

static void assign(flattener *f, ir_expr *var, ir_expr *value)
{
    int from = compute(f, value), to = register_of(f->code, var);
    if (value->count)
        f->code->instructions.items[f->code->instructions.count - 1].result = to;
    else
        add(f, (instruction){DO_MOVE, to, .operands = {from}});
}

static void doubt(flattener *f, ir_expr *var)
{
    add(f, (instruction){DO_DOUBT, .result = register_of(f->code, var)});
}

static int branch_unless(flattener *f, ir_expr *condition)
{
    return add(f, (instruction){DO_BRANCH, .operands = {compute(f, condition)}, .region = f->region});
}

static instruction access_of(flattener *f, action what, const ir_stmt *stmt)
{
    instruction in = {what, .operands = {compute(f, stmt->offset)}, .array = array_number(f, stmt->array),
                      .stmt = stmt};
    in.type = ir_access_type(stmt);
    in.bytes = ir_bytes(in.type);
    IR_EACH (loop, f->enclosing)
        if (has_promise(f->vouched, promise_of(loop->line, stmt)))
            IR_PUSH(f->module, &in.watchers, loop);
    return in;
}

static void load(flattener *f, const ir_stmt *stmt, ir_expr *var)
{
    instruction in = access_of(f, DO_LOAD, stmt);
    in.result = register_of(f->code, var);
    add(f, in);
}

static void store(flattener *f, ir_stmt *stmt, ir_expr *value)
{
    instruction in = access_of(f, DO_STORE, stmt);
    in.operands[1] = compute(f, value);
    in.writer = f->code->stores.count;
    ir_append(&f->code->stores, stmt);
    add(f, in);
}

static ir_expr *updated(const ir_stmt *atomic, ir_expr *old)
{
    ir_expr *value = atomic->value;
    ir_type bits = ir_integer_type(ir_bytes(old->type), false);
    bool is_float = ir_is_float(old->type);
    const ir_op ops[] = {[IR_ATOMIC_ADD] = IR_ADD,
                         [IR_ATOMIC_MIN] = is_float ? IR_FMIN : IR_MIN,
                         [IR_ATOMIC_MAX] = is_float ? IR_FMAX : IR_MAX,
                         [IR_ATOMIC_AND] = IR_AND,
                         [IR_ATOMIC_OR] = IR_OR,
                         [IR_ATOMIC_XOR] = IR_XOR};
    if (atomic->atomic == IR_ATOMIC_COMPARE_EXCHANGE)
        return ir_select(ir_eq(ir_bitcast(bits, old), ir_bitcast(bits, atomic->other)), value, old);
    return atomic->atomic == IR_ATOMIC_EXCHANGE ? value : ir_binary(ops[atomic->atomic], old, value);
}

/* Atomics come in any order, which decides the old value, and what an exchange leaves. */
static void add_atomic(flattener *f, ir_stmt *stmt)
{
    ir_expr *old = ir_var(f->module, stmt->value->type, NULL), *next = ir_var(f->module, old->type, NULL);
    liberties usual = f->allowed;
    f->allowed.reorders = true;
    load(f, stmt, old);
    assign(f, next, updated(stmt, old));
    f->allowed = usual;
    if (stmt->atomic >= IR_ATOMIC_EXCHANGE)
        doubt(f, next);
    store(f, stmt, next);
    if (stmt->var) {
        assign(f, stmt->var, old);
        doubt(f, stmt->var);
    }
}

static void add_list(flattener *f, ir_list list);

static void add_for(flattener *f, const ir_stmt *stmt)
{
    ir_expr *limit = ir_var(f->module, stmt->var->type, NULL);
    assign(f, limit, stmt->upper);
    assign(f, stmt->var, stmt->lower);
    loop_clock *clock = NULL;
    if (stmt->mark == IR_MARK_INDEPENDENT) {
        f->code->independent_line = f->code->independent_line ?: stmt->at.line;
        clock = IR_NEW(f->module, loop_clock);
        clock->line = stmt->at.line;
        IR_PUSH(f->module, &f->enclosing, clock);
        add(f, (instruction){DO_ENTER_LOOP, .loop = clock});
    }
    sample *taken = ir_get(&f->samples, stmt);
    if (taken) {
        taken->first_writer = f->code->stores.count;
        add(f, (instruction){DO_BEGIN_SAMPLE, .sample = taken});
    }
    int top = f->code->instructions.count, leave = branch_unless(f, ir_lt(stmt->var, limit));
    if (clock)
        add(f, (instruction){DO_ITERATE, .loop = clock});
    add_list(f, stmt->body);
    assign(f, stmt->var, ir_add(stmt->var, stmt->step));
    if (taken)
        add(f, (instruction){
                   DO_SKIP, register_of(f->code, stmt->var), {register_of(f->code, limit)}, .sample = taken});
    add(f, (instruction){DO_JUMP, .target = top});
    jump_here(f, leave);
    if (taken)
        add(f, (instruction){DO_END_SAMPLE, .region = f->region, .sample = taken});
    f->enclosing.count -= clock != NULL;
}

static void add_if(flattener *f, const ir_stmt *stmt)
{
    int skip = branch_unless(f, stmt->condition);
    add_list(f, stmt->body);
    if (stmt->otherwise.count) {
        int past = add(f, (instruction){.action = DO_JUMP});
        jump_here(f, skip);
        add_list(f, stmt->otherwise);
        skip = past;
    }
    jump_here(f, skip);
}

static void add_block(flattener *f, const ir_stmt *stmt)
{
    label *end = IR_NEW(f->module, label);
    ir_put(f->module, &f->labels, stmt, end);
    add_list(f, stmt->body);
    IR_EACH (jump, end->jumps)
        jump_here(f, jump);
}

static void add_subgroup(flattener *f, const ir_stmt *stmt)
{
    instruction in = {DO_SUBGROUP, register_of(f->code, stmt->var), .stmt = stmt};
    in.operands[0] = compute(f, stmt->value);
    in.operands[1] = stmt->other ? compute(f, stmt->other) : 0;
    if (stmt->subgroup == IR_SUBGROUP_SUM)
        in.expr = ir_add(stmt->var, stmt->var);
    add(f, in);
}

static void add_statement(flattener *f, ir_stmt *stmt)
{
    int top = f->code->instructions.count;
    switch (stmt->kind) {
    case IR_ASSIGN:
        assign(f, stmt->var, stmt->value);
        break;
    case IR_LOAD:
        load(f, stmt, stmt->var);
        break;
    case IR_STORE:
        store(f, stmt, stmt->value);
        break;
    case IR_ATOMIC:
        add_atomic(f, stmt);
        break;
    case IR_IF:
        add_if(f, stmt);
        break;
    case IR_BLOCK:
        add_block(f, stmt);
        break;
    case IR_EXIT:
        IR_PUSH(f->module, &((label *)ir_get(&f->labels, stmt->target))->jumps,
                add(f, (instruction){.action = DO_JUMP}));
        break;
    case IR_LOOP:
        add_list(f, stmt->body);
        add(f, (instruction){DO_JUMP, .target = top});
        break;
    case IR_FOR:
        add_for(f, stmt);
        break;
    case IR_DECLARE:
        if (stmt->array->space == IR_PRIVATE)
            add(f,
                (instruction){DO_DECLARE,
                              .operands = {compute(f, stmt->value ?: ir_i64(f->module, stmt->array->bytes))},
                              .array = array_number(f, stmt->array)});
        break;
    case IR_BARRIER:
        add(f, (instruction){.action = DO_BARRIER});
        break;
    case IR_SUBGROUP:
        add_subgroup(f, stmt);
        break;
    default:
        ir_fail(f->module, IR_INVALID, "the normal form holds a call");
    }
}

static void add_region(flattener *f, ir_stmt *stmt)
{
    region *own = IR_NEW(f->module, region);
    IR_EACH (entry, ir_assigned_vars(ir_only(stmt)).entries)
        IR_PUSH(f->module, &own->registers, register_of(f->code, entry.key));
    IR_EACH (entry, ir_written_arrays(ir_only(stmt)).entries)
        IR_PUSH(f->module, &own->arrays, array_number(f, entry.key));
    const region *outer = f->region;
    f->region = own;
    add_statement(f, stmt);
    add(f, (instruction){DO_REJOIN, .region = own});
    f->region = outer;
}

static void add_list(flattener *f, ir_list list)
{
    IR_EACH (stmt, list)
        if ((stmt->body.count || stmt->otherwise.count || !f->region) && !ir_escapes(ir_only(stmt)).count)
            add_region(f, stmt);
        else
            add_statement(f, stmt);
}

/* Of a loop that only reduces, a sample would leave nothing to compare. */
static bool writes_outputs(const ir_stmt *loop)
{
    IR_EACH (entry, ir_written_arrays(loop->body).entries)
        if (((const ir_array *)entry.key)->space == IR_GLOBAL)
            return true;
    return false;
}

static void find_samples(flattener *f, ir_list body)
{
    ir_list all = ir_flatten(body);
    for (int i = 0; i < all.count; i++) {
        ir_stmt *stmt = all.items[i];
        if (stmt->kind == IR_FOR && writes_outputs(stmt)) {
            sample *taken = IR_NEW(f->module, sample);
            *taken = (sample){stmt, .position = i};
            ir_put(f->module, &f->samples, stmt, taken);
        }
        if (ir_is_loop(stmt))
            i += ir_flatten(stmt->body).count;
    }
}

code *flatten_task(const normal_task *task, promises vouched, liberties allowed)
{
    ir_function *function = task->function;
    ir_module *module = function->module;
    flattener f = {module, IR_NEW(module, code), .vouched = vouched, .allowed = allowed};
    register_of(f.code, ir_i64(module, 0));
    f.code->result_array = task->result_array;
    if (function->result) {
        int bytes = ir_bytes(function->result->type);
        f.code->result_array = ir_array_new(module, IR_GLOBAL, NULL, bytes, bytes);
        ir_store(&function->body, f.code->result_array, ir_i64(module, 0), function->result)->at =
            function->at;
    }
    if (!task->context && !vouched.count)
        find_samples(&f, function->body);
    add_list(&f, function->body);
    add(&f, (instruction){.action = DO_END});
    return f.code;
}
