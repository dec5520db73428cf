#include "compiler/analysis/solver.h"

#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>
#include <pthread.h>
#include <time.h>

#include "compiler/analysis/isl_to_ir.h"
#include "compiler/analysis/polynomial.h"
#include "compiler/limits.h"

/* The quota makes a hard question fail alone and repeatably; only the deadline bounds the time. A
 * formula for all arguments gets less, as operations on those are slow, and an answer for the real arguments
 * will do. After a few such failures, more are not worth the wait. */
enum {
    OPERATIONS_PER_QUESTION = 200000,
    OPERATIONS_PER_FORMULA = 20000,
    MAX_FAILED_FORMULAS = 4,
};

struct solver {
    ir_module *module;
    precondition *known;
    isl_ctx *isl;
    holdings held;
    int failed_formulas;
    void (*work)(solver *s, void *context);
    void *context;

    clockid_t clock;
    double deadline;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    bool is_finished;
};

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Only the analysing thread's own time counts, so that a busy machine or a debugger doesn't cost a proof. */
static void *watch_deadline(void *argument)
{
    solver *s = argument;
    pthread_mutex_lock(&s->lock);
    while (!s->is_finished && seconds_of(s->clock) < s->deadline) {
        struct timespec soon;
        clock_gettime(CLOCK_MONOTONIC, &soon);
        soon.tv_sec++;
        pthread_cond_clockwait(&s->finished, &s->lock, CLOCK_MONOTONIC, &soon);
    }
    if (!s->is_finished)
        isl_ctx_abort(s->isl);
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

/* Or the question would count as too hard, and slow the variant for good. isl keeps only its last error. */
static void check_memory(const solver *s)
{
    if (isl_ctx_last_error(s->isl) == isl_error_alloc)
        ir_fail(s->module, IR_OUT_OF_MEMORY, "out of memory while analysing");
}

static void do_work(void *argument)
{
    solver *s = argument;
    s->work(s, s->context);
    check_memory(s);
}

void solver_run(ir_module *module, precondition *known, void (*work)(solver *s, void *context), void *context)
{
    solver s = {.module = module,
                .known = known,
                .isl = isl_ctx_alloc(),
                .held.module = module,
                .work = work,
                .context = context,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .finished = PTHREAD_COND_INITIALIZER};
    pthread_getcpuclockid(pthread_self(), &s.clock);
    s.deadline = seconds_of(s.clock) + LIMIT_ANALYSIS_SECONDS;
    pthread_t watchdog;
    if (!s.isl || pthread_create(&watchdog, NULL, watch_deadline, &s) != 0) {
        isl_ctx_free(s.isl);
        ir_fail(module, IR_OUT_OF_MEMORY, "out of memory or threads while analysing");
    }
    isl_options_set_on_error(s.isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(s.isl, OPERATIONS_PER_QUESTION);

    ir_failure failure = ir_try(module, do_work, &s);

    pthread_mutex_lock(&s.lock);
    s.is_finished = true;
    pthread_cond_signal(&s.finished);
    pthread_mutex_unlock(&s.lock);
    pthread_join(watchdog, NULL);
    holdings_drop_all(&s.held);
    isl_ctx_free(s.isl);
    if (failure)
        ir_fail(module, failure, "%s", ir_failure_message(module));
}

isl_set *solver_keep(solver *s, isl_set *set)
{
    isl_ctx_reset_operations(s->isl);
    return set;
}

static isl_set *own(solver *s, isl_set *set)
{
    HOLD(&s->held, set);
    check_memory(s);
    return set;
}

static isl_set *take(solver *s, isl_set *set)
{
    return holdings_take(&s->held, set);
}

isl_set *set_copy(solver *s, isl_set *set)
{
    return own(s, isl_set_copy(set));
}

void set_drop(solver *s, isl_set *set)
{
    holdings_drop(&s->held, set);
}

isl_set *set_and(solver *s, isl_set *a, isl_set *b)
{
    return own(s, isl_set_intersect(take(s, a), take(s, b)));
}

isl_set *set_or(solver *s, isl_set *a, isl_set *b)
{
    return own(s, isl_set_union(take(s, a), take(s, b)));
}

isl_set *set_not(solver *s, isl_set *set)
{
    isl_set *everything = set_everything(s);
    return own(s, isl_set_subtract(take(s, everything), take(s, set)));
}

isl_set *set_coalesce(solver *s, isl_set *set)
{
    return own(s, isl_set_coalesce(take(s, set)));
}

isl_set *set_everything(solver *s)
{
    return own(s, isl_set_universe(isl_space_params_alloc(s->isl, 0)));
}

isl_set *set_nothing(solver *s)
{
    return own(s, isl_set_empty(isl_space_params_alloc(s->isl, 0)));
}

static isl_id *id_of(solver *s, ir_expr *leaf)
{
    return isl_id_alloc(s->isl, "leaf", (void *)leaf);
}

/* NULL if isl has failed. */
static ir_expr *leaf_at(isl_set *set, int position)
{
    isl_id *id = isl_set_get_dim_id(set, isl_dim_param, position);
    ir_expr *leaf = isl_id_get_user(id);
    isl_id_free(id);
    return leaf;
}

/* a - b, compared with 0. The two are expanded apart, as their difference could wrap. */
static isl_set *compared(solver *s, ir_expr *a, ir_expr *b, bool is_equality)
{
    ir_map leaves = {0};
    IR_VECTOR(term) terms = {0};
    for (int side = 0; side < 2; side++) {
        IR_EACH (t, poly_of(side ? b : a).terms) {
            if (t.coefficient == INT64_MIN)
                return NULL;
            t.coefficient *= side ? -1 : 1;
            t.leaves[0] = poly_monomial(s->module, t);
            IR_PUSH(s->module, &terms, t);
            if (t.degree)
                ir_insert(s->module, &leaves, t.leaves[0]);
        }
    }
    isl_space *space = isl_space_params_alloc(s->isl, leaves.entries.count);
    for (int i = 0; i < leaves.entries.count; i++)
        space = isl_space_set_dim_id(space, isl_dim_param, i, id_of(s, leaves.entries.items[i].key));
    isl_aff *sum = isl_aff_zero_on_domain_space(space);
    IR_EACH (t, terms) {
        isl_val *value = isl_val_int_from_si(s->isl, t.coefficient);
        int position = 0;
        while (position < leaves.entries.count && leaves.entries.items[position].key != t.leaves[0])
            position++;
        sum = t.degree ? isl_aff_add_coefficient_val(sum, isl_dim_param, position, value)
                       : isl_aff_add_constant_val(sum, value);
    }
    isl_constraint *constraint = is_equality ? isl_equality_from_aff(sum) : isl_inequality_from_aff(sum);
    return own(s, isl_set_from_basic_set(isl_basic_set_from_constraint(constraint)));
}

isl_set *set_le(solver *s, ir_expr *a, ir_expr *b)
{
    return compared(s, b, a, false);
}

isl_set *set_eq(solver *s, ir_expr *a, ir_expr *b)
{
    return compared(s, a, b, true);
}

isl_set *set_between(solver *s, ir_expr *lowest, ir_expr *a, ir_expr *highest)
{
    return set_and(s, set_le(s, lowest, a), set_le(s, a, highest));
}

isl_set *set_forget(solver *s, isl_set *set, ir_expr *leaf)
{
    return own(s, isl_set_project_out_param_id(take(s, set), id_of(s, leaf)));
}

isl_set *set_rename(solver *s, isl_set *set, const ir_map *replacements)
{
    for (int i = 0; set && i < isl_set_dim(set, isl_dim_param); i++) {
        ir_expr *leaf = leaf_at(set, i);
        if (!leaf || !ir_uses_any(leaf, replacements))
            continue;
        ir_expr *renamed = ir_substitute(leaf, replacements);
        set = own(s, isl_set_set_dim_id(take(s, set), isl_dim_param, i, id_of(s, renamed)));
    }
    return set;
}

isl_set *set_pin(solver *s, isl_set *set)
{
    for (int i = isl_set_dim(set, isl_dim_param) - 1; set && i >= 0; i--) {
        ir_expr *leaf = leaf_at(set, i);
        if (!leaf || !is_known(s->known, leaf))
            continue;
        isl_val *value = isl_val_int_from_si(s->isl, pin(s->known, leaf)->value.i);
        set = isl_set_fix_val(take(s, set), isl_dim_param, i, value);
        set = own(s, isl_set_project_out(set, isl_dim_param, i, 1));
    }
    return set;
}

/* Starts a question: the known leaves stay parameters, and the others become the set's dimensions, with
 * `first` at position 0. */
static isl_set *with_unknowns_as_dimensions(solver *s, isl_set *set, ir_expr *first)
{
    isl_ctx_reset_operations(s->isl);
    set = own(s, isl_set_from_params(take(s, set)));
    for (int i = isl_set_dim(set, isl_dim_param) - 1; set && i >= 0; i--) {
        ir_expr *leaf = leaf_at(set, i);
        if (!leaf)
            return isl_set_free(take(s, set));
        int end = isl_set_dim(set, isl_dim_set);
        if (!is_known(s->known, leaf))
            set = own(s, isl_set_move_dims(take(s, set), isl_dim_set, leaf == first ? 0 : end, isl_dim_param,
                                           i, 1));
    }
    return set;
}

/* These two enclose the work on a formula. The first says whether to try, the second whether it was too hard.
 */
static bool begin_formula(solver *s)
{
    check_memory(s);
    isl_ctx_reset_error(s->isl);
    isl_ctx_reset_operations(s->isl);
    isl_ctx_set_max_operations(s->isl, OPERATIONS_PER_FORMULA);
    return s->failed_formulas < MAX_FAILED_FORMULAS;
}

static bool end_formula(solver *s, const ir_expr *formula)
{
    bool ran_out = !formula && isl_ctx_last_error(s->isl) == isl_error_quota;
    s->failed_formulas += ran_out;
    isl_ctx_reset_operations(s->isl);
    isl_ctx_set_max_operations(s->isl, OPERATIONS_PER_QUESTION);
    return ran_out || (!formula && s->failed_formulas >= MAX_FAILED_FORMULAS);
}

static ir_expr *occupancy(solver *s, isl_set *set)
{
    set = with_unknowns_as_dimensions(s, set, NULL);
    isl_bool is_empty = isl_set_is_empty(set);
    ir_expr *result = NULL;
    if (is_empty == isl_bool_false && isl_set_dim(set, isl_dim_param) > 0) {
        if (begin_formula(s)) {
            set = own(s, isl_set_coalesce(isl_set_params(take(s, set))));
            result = isl_set_to_ir(&s->held, isl_set_copy(set));
        }
        end_formula(s, result);
    } else if (is_empty != isl_bool_error) {
        result = ir_bool(s->module, is_empty == isl_bool_false);
    }
    set_drop(s, set);
    isl_ctx_reset_operations(s->isl);
    return result && is_known(s->known, result) ? ir_cast(IR_BOOL, result) : NULL;
}

ir_expr *set_occupancy(solver *s, isl_set *set)
{
    /* What is too hard for all arguments may be easy for these. */
    ir_expr *occupied = occupancy(s, set_copy(s, set)) ?: occupancy(s, set_pin(s, set_copy(s, set)));
    set_drop(s, set);
    return occupied;
}

answer set_is_occupied(solver *s, isl_set *set)
{
    ir_expr *occupied = set_occupancy(s, set);
    if (!occupied)
        return UNKNOWN;
    return holds(s->known, occupied) ? YES : NO;
}

static ir_expr *extreme(solver *s, isl_set *set, bool greatest)
{
    if (isl_set_dim(set, isl_dim_param) == 0)
        return isl_val_to_ir(s->module, greatest ? isl_set_dim_max_val(set, 0) : isl_set_dim_min_val(set, 0));
    return isl_pw_aff_to_ir(
        &s->held, isl_pw_aff_coalesce(greatest ? isl_set_dim_max(set, 0) : isl_set_dim_min(set, 0)));
}

/* Of the set's first dimension. */
static void find_extremes(solver *s, isl_set *set, ir_expr **lowest, ir_expr **highest)
{
    *lowest = set ? extreme(s, isl_set_copy(set), false) : NULL;
    isl_ctx_reset_operations(s->isl);
    *highest = *lowest ? extreme(s, isl_set_copy(set), true) : NULL;
}

bool set_extremes(solver *s, isl_set *set, ir_expr *a, ir_expr **lowest, ir_expr **highest)
{
    ir_expr *value = ir_var(s->module, IR_I64, "value");
    set = with_unknowns_as_dimensions(s, set_and(s, set, set_eq(s, value, a)), value);
    bool wants_numbers = isl_set_dim(set, isl_dim_param) == 0;
    *lowest = *highest = NULL;
    if (set && !wants_numbers) {
        if (begin_formula(s))
            find_extremes(s, set, lowest, highest);
        wants_numbers = end_formula(s, *highest);
    }
    if (wants_numbers) {
        set = set_pin(s, set);
        find_extremes(s, set, lowest, highest);
    }
    set_drop(s, set);
    isl_ctx_reset_operations(s->isl);
    return *highest != NULL;
}
