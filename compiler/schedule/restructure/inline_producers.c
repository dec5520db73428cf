/* Computes the elements of a temporary array where they are read, so that it need not exist. That serves the
 * consumers that fuse_nests can't: those of another shape, and stencils. An element that is read several
 * times is computed as often, so then it must be cheap. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/restructure/perfect_nest.h"

/* What is cheap, and how often it may be repeated. */
enum {
    CHEAP_LOADS = 2,
    CHEAP_OPERATIONS = 8,
    MAX_REPEATS = 9
};

/* A nest that fills a stretch of an array, one element for each point. */
typedef struct producer {
    perfect_nest nest;
    ir_stmt *store; /* the last of its body */
    int bytes;      /* of an element */
    ir_expr *begin, *count;
    ir_map readers;  /* each load of the array, to the outermost loop around it */
    ir_expr *demand; /* how many elements those read in all, as an f64 */
} producer;

static bool only_computes(ir_list list, const ir_array *result)
{
    IR_EACH (stmt, list)
        if ((stmt->kind != IR_ASSIGN && stmt->kind != IR_LOAD) || stmt->array == result)
            return false;
    return true;
}

static bool find_stretch(restructurer *r, producer *p)
{
    ir_map lowest = {0};
    axis inner = {0};
    p->count = ir_i64(r->module, 1);
    for (int i = p->nest.loops.count - 1; i >= 0; i--) {
        axis own = axis_of(p->nest.loops.items[i]);
        if (!is_known(r->known, own.count) || (inner.loop && !lie_end_to_end(r, &own, &inner)))
            return false;
        bind_counter(&lowest, own.counter, own.lower);
        p->count = ir_mul(p->count, own.count);
        inner = own;
    }

    p->begin = poly_simplify(ir_substitute(p->store->offset, &lowest));
    return poly_has_stride(p->store->offset, ir_last(p->nest.loops)->var, p->bytes) &&
           is_known(r->known, p->begin);
}

static bool find_producer(restructurer *r, ir_stmt *stmt, producer *p)
{
    if (!is_plainly_parallel(r, stmt))
        return false;
    *p = (producer){.nest = nest_at(r, stmt), .demand = ir_float(r->module, IR_F64, 0)};
    p->store = ir_last(p->nest.body);
    if (!p->store || p->store->kind != IR_STORE || !ir_get(r->options->spent, p->store->array) ||
        p->nest.reduces || p->nest.effects.may_fail)
        return false;
    p->bytes = ir_bytes(ir_access_type(p->store));
    return only_computes(ir_slice(p->nest.body, 0, p->nest.body.count - 1), p->store->array) &&
           find_stretch(r, p);
}

/* Of the element that a load reads, counted from the first; NULL if it may straddle two. */
static ir_expr *number_of_element(const producer *p, const ir_stmt *load)
{
    return poly_divide_exactly(ir_sub(load->offset, p->begin), ir_like(p->begin, p->bytes));
}

static bool reads_an_element(restructurer *r, const producer *p, const ir_stmt *access)
{
    span read = span_of_access(r->model, access);
    return access->kind == IR_LOAD && ir_access_type(access) == ir_access_type(p->store) && read.begin &&
           number_of_element(p, access) &&
           holds(r->known, ir_and(ir_le(p->begin, read.begin),
                                  ir_le(read.end, ir_add(p->begin, ir_times(p->count, p->bytes)))));
}

/* `times` is how often the list runs, or NULL if the inputs don't tell. Fails for a use that must stay. */
static bool find_readers(restructurer *r, producer *p, ir_list list, ir_stmt *outermost, ir_expr *times)
{
    IR_EACH (stmt, list) {
        if (stmt->array == p->store->array) {
            if (!times || !reads_an_element(r, p, stmt))
                return false;
            ir_put(r->module, &p->readers, stmt, outermost);
            p->demand = ir_add(p->demand, times);
        }
        ir_expr *inner = stmt->kind == IR_LOOP ? NULL : times;
        if (stmt->kind == IR_FOR && times) {
            ir_expr *trips = most_trips(r->model, stmt);
            inner = trips ? ir_mul(times, ir_cast(IR_F64, trips)) : NULL;
        }
        if (!find_readers(r, p, stmt->body, outermost, inner) ||
            !find_readers(r, p, stmt->otherwise, outermost, inner))
            return false;
    }
    return true;
}

static bool is_used_in(const producer *p, ir_list list)
{
    IR_EACH_NESTED (stmt, list)
        if (stmt->array == p->store->array)
            return true;
    return false;
}

/* Whether all uses of the array are in parallel loops of `later`, which find its sources as they were. */
static bool survey_later(restructurer *r, producer *p, ir_list later)
{
    effects sources = {.read_vars = ir_exposed_vars(ir_only(p->nest.loops.items[0])),
                       .read_arrays = p->nest.effects.read_arrays};
    bool are_intact = true;
    IR_EACH (stmt, later) {
        effects own = effects_of(r->facts, ir_only(stmt));
        are_intact = are_intact && may_change_places(&own, &sources);
        if (!is_used_in(p, ir_only(stmt)))
            continue;
        if (!are_intact || !parallel_facts(r->facts, stmt) ||
            !find_readers(r, p, ir_only(stmt), stmt, ir_float(r->module, IR_F64, 1)))
            return false;
    }
    return p->readers.entries.count > 0;
}

/* One that is slow counts as too many. */
static int count_operations(ir_expr *a)
{
    bool is_slow = a->op == IR_DIV || a->op == IR_REM || ir_is_slow_math(a);
    int count = is_slow ? CHEAP_OPERATIONS + 1 : a->count > 1;
    for (int i = 0; i < a->count; i++)
        count += count_operations(a->operands[i]);
    return count;
}

static bool pays(restructurer *r, const producer *p)
{
    int loads = 0, operations = 0;
    IR_EACH (stmt, p->nest.body) {
        loads += stmt->kind == IR_LOAD;
        operations += stmt->value ? count_operations(stmt->value) : 0;
    }
    int repeats = loads <= CHEAP_LOADS && operations <= CHEAP_OPERATIONS ? MAX_REPEATS : 1;
    return p->readers.entries.count <= repeats &&
           guess(r->known, ir_le(p->demand, ir_cast(IR_F64, ir_times(p->count, repeats))), false);
}

static void compute_in_place_of(const producer *p, ir_stmt *load)
{
    ir_module *module = load->module;
    ir_map renamed = {0};
    IR_EACH (loop, p->nest.loops) {
        ir_expr *lower = ir_cast(IR_I64, loop->lower);
        bind_counter(&renamed, loop->var,
                     loop == ir_last(p->nest.loops) ? ir_add(lower, number_of_element(p, load)) : lower);
    }
    IR_EACH (entry, ir_assigned_vars(p->nest.body).entries) {
        ir_expr *var = entry.key;
        ir_put(module, &renamed, var, ir_fresh(var));
    }
    ir_list body = {0};
    ir_clone(&body, ir_slice(p->nest.body, 0, p->nest.body.count - 1), &renamed);
    ir_assign(&body, load->var, ir_substitute(p->store->value, &renamed));
    ir_become_block(load, body);
}

static void inline_producer(const producer *p)
{
    ir_map hosts = {0};
    IR_EACH (reader, p->readers.entries) {
        compute_in_place_of(p, reader.key);
        ir_stmt *host = reader.value, *absorbed = IR_NEW(host->module, ir_stmt);
        if (!ir_insert(host->module, &hosts, host))
            continue;
        /* Its mark is about its own iterations. */
        *absorbed = *p->nest.loops.items[0];
        absorbed->mark = IR_UNMARKED;
        absorb(host, absorbed, "fused, element by element, with");
    }
}

bool inline_producers(restructurer *r, ir_list *list)
{
    if (list != &r->task->function->body)
        return false;
    for (int i = 0; i < list->count; i++) {
        producer p;
        ir_list later = ir_slice(*list, i + 1, list->count), out = {0};
        if (!find_producer(r, list->items[i], &p) || is_used_in(&p, ir_slice(*list, 0, i)) ||
            !survey_later(r, &p, later) || !pays(r, &p))
            continue;
        inline_producer(&p);
        ir_extend(&out, ir_slice(*list, 0, i));
        ir_extend(&out, later);
        *list = out;
        return true;
    }
    return false;
}
