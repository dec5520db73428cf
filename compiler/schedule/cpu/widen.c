/* Control flow in lanes: each branch, loop and exit that lanes disagree on becomes a change of masks. */
#include "compiler/schedule/cpu/widen.h"

enum {
    MOST_NODES = 3000,
    LARGEST_OWN_ARRAY = 1024
};

/* Code that one set of lanes runs. Those that leave it early are taken from its masks. */
typedef struct region {
    struct region *outer;
    int depth;
    ir_expr *masks[MAX_VECTORS]; /* variables; NULL if all lanes run */
    ir_stmt *end;                /* the BLOCK to leave when no lane is left */
    bool is_thinned;             /* lanes have left since the last test for that */
} region;

/* What has become of a BLOCK. */
typedef struct destination {
    ir_stmt *block;
    int depth; /* of the region that its body is in */
} destination;

typedef struct widener {
    scheduler *scheduler;
    const divergence *divergence;
    const bundle *bundle;
    slice slices[MAX_VECTORS];
    region *region;
    ir_map destinations;
} widener;

#define EACH_SLICE(w, v) for (slice * (v) = (w)->slices; (v) < (w)->slices + (w)->bundle->vectors; (v)++)

static bool has_half(ir_expr *a)
{
    for (int i = 0; i < a->count; i++)
        if (has_half(a->operands[i]))
            return true;
    return a->type == IR_F16;
}

static bool can_interleave(ir_list body, const ir_stmt *declaration)
{
    const ir_array *array = declaration->array;
    int bytes = 0;
    IR_EACH_NESTED (stmt, body) {
        if (stmt->array != array || !ir_is_access(stmt))
            continue;
        if (bytes && bytes != ir_bytes(ir_access_type(stmt)))
            return false;
        bytes = ir_bytes(ir_access_type(stmt));
    }
    return array->space == IR_PRIVATE && !declaration->value && array->bytes <= LARGEST_OWN_ARRAY;
}

bool can_widen_body(const scheduler *s, ir_list body)
{
    int64_t nodes = 0;
    IR_EACH_NESTED (stmt, body) {
        if (stmt->kind == IR_ATOMIC || stmt->kind > IR_DECLARE ||
            (stmt->kind == IR_DECLARE && !can_interleave(body, stmt)) ||
            (stmt->var && (stmt->var->type == IR_F16 || ir_lanes(stmt->var->type) > 1)))
            return false;
        IR_EACH_OPERAND (operand, stmt) {
            nodes += (*operand)->size;
            if (nodes > MOST_NODES || has_half(*operand))
                return false;
        }
    }
    return !escapes_of(s, body).count;
}

/* Masks */

static ir_expr *mask_or_all(const slice *v)
{
    return v->mask ? v->mask : ir_splat(ir_bool(v->scheduler->module, true), v->values.lanes);
}

static ir_expr *masked(const slice *v, ir_expr *condition)
{
    condition = in_all_lanes(&v->values, condition);
    return v->mask ? ir_and(v->mask, condition) : condition;
}

static ir_expr *has_lanes(const widener *w)
{
    ir_expr *all = w->region->masks[0];
    for (int i = 1; i < w->bundle->vectors; i++)
        all = ir_or(all, w->region->masks[i]);
    return ir_unary(IR_ANY, all);
}

static void leave_if_empty(widener *w, ir_list *list)
{
    ir_exit(&ir_if(list, ir_not(has_lanes(w)))->body, w->region->end);
    w->region->is_thinned = false;
}

static void set_region(widener *w, region *r)
{
    w->region = r;
    EACH_SLICE(w, v)
    v->mask = r->masks[v - w->slices];
}

/* A region for the lanes that run now. */
static region new_region(widener *w, ir_list *list)
{
    region r = {.outer = w->region, .depth = w->region->depth + 1};
    EACH_SLICE(w, v)
    r.masks[v - w->slices] = ir_let(list, "running", mask_or_all(v));
    return r;
}

/* Statements */

static void widen_list(widener *w, ir_list *list, ir_list body);

static void widen_setting(widener *w, ir_list *list, const ir_stmt *stmt)
{
    if (!varies(w->divergence, stmt->var)) {
        ir_clone(list, ir_only((ir_stmt *)stmt), NULL);
        return;
    }
    EACH_SLICE(w, v)
    {
        ir_expr *var = vectorise_expr(&v->values, stmt->var);
        ir_expr *value =
            in_all_lanes(&v->values, stmt->value ? widen_expr(v, stmt->value) : widen_load(v, list, stmt));
        bool blends = v->mask && ir_get(&w->divergence->blended, stmt);
        ir_assign(list, var, blends ? ir_select(v->mask, value, var) : value);
    }
}

static void widen_declaration(widener *w, ir_list *list, const ir_array *array)
{
    EACH_SLICE(w, v)
    {
        ir_array *wide = ir_array_new(w->scheduler->module, IR_PRIVATE, array->name,
                                      array->bytes * v->values.lanes, array->align);
        ir_put(w->scheduler->module, &v->values.values, array, wide);
        ir_declare(w->scheduler->module, list, wide);
    }
}

static void widen_failure(widener *w, ir_list *list, const ir_stmt *failure)
{
    EACH_SLICE(w, v)
    {
        bool is_last = !v->mask || v == w->slices + w->bundle->vectors - 1;
        ir_stmt *exit =
            ir_exit(is_last ? list : &ir_if(list, ir_unary(IR_ANY, v->mask))->body, failure->target);
        exit->other = failure->other;
        exit->value = in_first_lane(v, failure->value);
        if (is_last)
            return;
    }
}

static void widen_exit(widener *w, ir_list *list, const ir_stmt *exit)
{
    const destination *to = ir_get(&w->destinations, exit->target);
    if (w->region->depth == to->depth) {
        ir_exit(list, to->block);
        return;
    }
    for (region *r = w->region->outer; r->depth >= to->depth; r = r->outer) {
        for (int i = 0; i < w->bundle->vectors; i++)
            ir_assign(list, r->masks[i], ir_and(r->masks[i], ir_not(w->region->masks[i])));
        r->is_thinned = true;
    }
    ir_exit(list, w->region->end);
}

/* Such code costs less than a test of whether any lane needs it. */
static bool is_harmless(const widener *w, ir_list arm)
{
    enum {
        FEW_NODES = 24
    };
    int nodes = 0;
    IR_EACH (stmt, arm) {
        bool is_jump = stmt->kind == IR_EXIT && stmt->target != w->scheduler->failure;
        if (!is_jump && (stmt->kind != IR_ASSIGN || ir_may_trap(stmt->value)))
            return false;
        nodes += is_jump ? 0 : stmt->value->size;
    }
    return nodes <= FEW_NODES;
}

static void widen_arm(widener *w, ir_list *list, ir_list arm, region *r, bool is_rare)
{
    if (!arm.count)
        return;
    set_region(w, r);
    if (!is_harmless(w, arm)) {
        ir_stmt *test = ir_if(list, has_lanes(w));
        test->is_rare = is_rare;
        list = &test->body;
    }
    r->end = ir_emit(w->scheduler->module, list, IR_BLOCK);
    widen_list(w, &r->end->body, arm);
    set_region(w, r->outer);
}

static void widen_branch(widener *w, ir_list *list, const ir_stmt *branch)
{
    region taken = {.outer = w->region, .depth = w->region->depth + 1}, others = taken;
    EACH_SLICE(w, v)
    {
        ir_expr *mask = ir_let(list, "taken", masked(v, widen_expr(v, branch->condition)));
        taken.masks[v - w->slices] = mask;
        if (branch->otherwise.count)
            others.masks[v - w->slices] = ir_let(list, "others", masked(v, ir_not(mask)));
    }
    widen_arm(w, list, branch->body, &taken, branch->is_rare);
    widen_arm(w, list, branch->otherwise, &others, false);
}

/* It goes on while any lane does. */
static void widen_uneven_loop(widener *w, ir_list *list, const ir_stmt *loop)
{
    bool is_apart = varies(w->divergence, loop->var);
    ir_expr *uppers[MAX_VECTORS];
    EACH_SLICE(w, v)
    {
        uppers[v - w->slices] = ir_let(list, "upper", in_all_lanes(&v->values, widen_expr(v, loop->upper)));
        if (is_apart)
            ir_assign(list, vectorise_expr(&v->values, loop->var),
                      in_all_lanes(&v->values, widen_expr(v, loop->lower)));
    }
    region r = new_region(w, list);
    set_region(w, &r);
    r.end = ir_emit(loop->module, list, IR_BLOCK);
    ir_stmt *wide = is_apart ? ir_emit(loop->module, &r.end->body, IR_LOOP)
                             : ir_for(&r.end->body, loop->var, loop->lower,
                                      ir_const(loop->module, loop->var->type, ir_highest(loop->var->type)));
    wide->step = is_apart ? NULL : loop->step;
    EACH_SLICE(w, v)
    ir_assign(&wide->body, v->mask,
              masked(v, ir_lt(in_all_lanes(&v->values, widen_expr(v, loop->var)), uppers[v - w->slices])));
    leave_if_empty(w, &wide->body);
    widen_list(w, &wide->body, loop->body);
    EACH_SLICE(w, v)
    if (is_apart)
        ir_assign(&wide->body, vectorise_expr(&v->values, loop->var),
                  widen_expr(v, ir_add(loop->var, loop->step)));
    set_region(w, r.outer);
}

static void widen_block(widener *w, ir_list *list, const ir_stmt *block)
{
    region *outer = w->region, own = {0};
    if (ir_get(&w->divergence->divergent, block)) {
        own = new_region(w, list);
        set_region(w, &own);
    }
    own.end = ir_emit(block->module, list, IR_BLOCK);
    destination to = {own.end, w->region->depth};
    ir_put(block->module, &w->destinations, block, &to);
    widen_list(w, &own.end->body, block->body);
    set_region(w, outer);
}

/* An IF, FOR or LOOP on which all lanes agree. */
static void widen_inside(widener *w, ir_list *list, const ir_stmt *stmt)
{
    ir_stmt *copy = ir_emit(stmt->module, list, stmt->kind);
    *copy = *stmt;
    copy->body = copy->otherwise = (ir_list){0};
    copy->hint = stmt->hint == IR_VECTORISE ? IR_NO_HINT : stmt->hint;
    widen_list(w, &copy->body, stmt->body);
    widen_list(w, &copy->otherwise, stmt->otherwise);
}

static void widen_stmt(widener *w, ir_list *list, const ir_stmt *stmt)
{
    switch (stmt->kind) {
    case IR_ASSIGN:
    case IR_LOAD:
        widen_setting(w, list, stmt);
        break;
    case IR_STORE:
        EACH_SLICE(w, v)
        widen_store(v, list, stmt, w->bundle->stream && ir_get(w->bundle->stream, stmt->array));
        break;
    case IR_DECLARE:
        widen_declaration(w, list, stmt->array);
        break;
    case IR_EXIT:
        (stmt->target == w->scheduler->failure ? widen_failure : widen_exit)(w, list, stmt);
        break;
    case IR_BLOCK:
        widen_block(w, list, stmt);
        break;
    default:
        if (ir_get(&w->divergence->divergent, stmt))
            (stmt->kind == IR_IF ? widen_branch : widen_uneven_loop)(w, list, stmt);
        else
            widen_inside(w, list, stmt);
    }
}

static void widen_list(widener *w, ir_list *list, ir_list body)
{
    IR_EACH (stmt, body) {
        widen_stmt(w, list, stmt);
        if (w->region->is_thinned)
            leave_if_empty(w, list);
    }
}

/* Bundles */

static void begin_slice(widener *w, ir_list *list, ir_list body, int number)
{
    ir_module *module = w->scheduler->module;
    const bundle *b = w->bundle;
    ir_expr *counter = w->divergence->counter;
    slice *v = &w->slices[number];
    *v = (slice){w->scheduler,
                 w->divergence,
                 {b->lanes, ir_map_copy(module, &b->state[number])},
                 ir_plus(b->first, number * b->lanes),
                 NULL};
    ir_expr *counters = ir_add(ir_splat(ir_cast(counter->type, v->first), b->lanes),
                               lane_numbers(module, counter->type, b->lanes));
    ir_put(module, &v->values.values, counter, counters);
    IR_EACH (entry, ir_assigned_vars(body).entries) {
        ir_expr *var = entry.key;
        if (varies(w->divergence, var) && !ir_get(&v->values.values, var))
            ir_put(module, &v->values.values, var,
                   ir_var(module, ir_vector_of(var->type, b->lanes), var->name));
    }
    if (b->count)
        w->region->masks[number] = ir_let(
            list, "inside",
            ir_lt(lane_numbers(module, IR_I32, b->lanes), ir_splat(ir_cast(IR_I32, b->count), b->lanes)));
}

void widen(scheduler *s, ir_list *list, ir_list body, const divergence *d, const bundle *b)
{
    region whole = {0};
    widener w = {.scheduler = s, .divergence = d, .bundle = b, .region = &whole};
    ir_list wide = {0};
    for (int i = 0; i < b->vectors; i++)
        begin_slice(&w, &wide, body, i);
    set_region(&w, &whole);
    widen_list(&w, &wide, body);

    /* A blend may read a variable that has no value yet, which must not look like one from outside. */
    ir_map exposed = ir_exposed_vars(wide);
    IR_EACH (entry, ir_assigned_vars(body).entries)
        EACH_SLICE(&w, v)
        {
            ir_expr *var = vectorise_expr(&v->values, entry.key);
            if (var != entry.key && ir_get(&exposed, var) && !ir_get(&b->state[0], entry.key))
                ir_assign(list, var, ir_like(var, 0));
        }
    ir_extend(list, wide);
}
