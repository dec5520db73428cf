/* What is left around the launches runs in order. The host keeps the control flow around them and arithmetic
 * on values that it has; each run of other statements becomes a kernel of one work-item. */
#include "compiler/schedule/scheduler.h"

ir_list *new_prelude(scheduler *s, ir_list *host, int group_items)
{
    ir_stmt *prelude = ir_emit(s->module, host, IR_BLOCK);
    ir_put(s->module, &s->preludes, prelude, ir_i64(s->module, group_items));
    return &prelude->body;
}

static bool launches(const scheduler *s, ir_stmt *stmt)
{
    IR_EACH_NESTED (inner, ir_only(stmt))
        if (inner->kind == IR_LAUNCH || (inner != stmt && ir_get(&s->preludes, inner)))
            return true;
    return false;
}

static bool meets(const ir_map *a, const ir_map *b)
{
    IR_EACH (entry, a->entries)
        if (ir_get(b, entry.key))
            return true;
    return false;
}

static bool needs_device(const scheduler *s, ir_stmt *stmt)
{
    ir_list list = ir_only(stmt);
    IR_EACH_NESTED (inner, list)
        if (ir_is_access(inner) || inner->kind == IR_DECLARE || ir_is_loop(inner))
            return true;
    ir_map read = ir_read_vars(list), assigned = ir_assigned_vars(list);
    return has_guards(s, list) || meets(&read, &s->device_vars) || meets(&assigned, &s->device_vars);
}

/* Returns whether it found any more. */
static bool find_device_vars(scheduler *s, ir_list list)
{
    bool found = false;
    IR_EACH (stmt, list) {
        if (launches(s, stmt)) {
            found |= find_device_vars(s, stmt->body);
            found |= find_device_vars(s, stmt->otherwise);
        } else if (needs_device(s, stmt)) {
            IR_EACH (entry, ir_assigned_vars(ir_only(stmt)).entries)
                found |= ir_insert(s->module, &s->device_vars, entry.key);
        }
    }
    return found;
}

/* The statements that a whole group runs: a prelude, and the loads that waited for it. */
static int prelude_end(const scheduler *s, ir_list run)
{
    for (int i = 0; i < run.count; i++)
        if (ir_get(&s->preludes, run.items[i]))
            return i + 1;
    return 0;
}

ir_list *in_first_item(const ir_function *kernel, ir_list *list)
{
    ir_expr *item = ir_position(kernel->module, IR_LOCAL_ID, 0);
    return kernel->local_size[0] > 1 ? &ir_if(list, ir_eq(item, ir_like(item, 0)))->body : list;
}

static void flush(scheduler *s, ir_list *run, ir_list *host)
{
    bool does_anything = false;
    IR_EACH (stmt, *run)
        does_anything |= stmt->kind != IR_DECLARE;
    if (does_anything) {
        ir_function *kernel = new_kernel(s, host, ir_i64(s->module, 1), 1);
        ir_list *serial = &kernel->body;
        int shared = prelude_end(s, *run);
        if (shared) {
            kernel->local_size[0] = (int)((ir_expr *)ir_get(&s->preludes, run->items[shared - 1]))->value.i;
            ir_extend(serial, ir_slice(*run, 0, shared));
            serial = in_first_item(kernel, serial);
        }
        ir_extend(serial, ir_slice(*run, shared, run->count));
        ir_expr *taken = relay_exits(s, serial, host);
        if (taken)
            ir_insert(s->module, &s->device_vars, taken);
        ir_insert(s->module, &s->serial_kernels, kernel);
    }
    *run = (ir_list){0};
}

/* Whether the host can run it ahead of the statements that wait for their kernel. */
static bool may_overtake(const scheduler *s, ir_stmt *stmt, ir_list run)
{
    ir_map assigned = ir_assigned_vars(ir_only(stmt)), read = ir_read_vars(run);
    bool may_trap = false;
    IR_EACH_NESTED (inner, ir_only(stmt))
        IR_EACH_OPERAND (operand, inner)
            may_trap |= ir_may_trap(*operand);
    return !may_trap && !meets(&assigned, &read) && !ir_escapes(ir_only(stmt)).count &&
           !escapes_of(s, run).count;
}

/* Then all of a group may run it. */
static bool only_loads(ir_list run, const ir_map *written)
{
    IR_EACH (stmt, run)
        if (stmt->kind != IR_ASSIGN && !ir_is_steady_load(stmt, written))
            return false;
    return true;
}

/* Loads that a launch neither needs nor affects save a kernel by joining the code after it. */
static bool may_wait(ir_stmt *launch, ir_list run)
{
    if (launch->kind != IR_LAUNCH)
        return false;
    ir_map written = ir_written_arrays(launch->callee->body), assigned = ir_assigned_vars(run);
    ir_map in_kernel = ir_exposed_vars(launch->callee->body), on_host = ir_read_vars(ir_only(launch));
    return only_loads(run, &written) && !meets(&assigned, &in_kernel) && !meets(&assigned, &on_host);
}

static void outline(scheduler *s, ir_list *list)
{
    ir_list host = {0}, run = {0};
    IR_EACH (stmt, *list) {
        bool is_control = launches(s, stmt);
        if (ir_get(&s->preludes, stmt)) {
            ir_map written = ir_written_arrays(stmt->body);
            if (!only_loads(run, &written))
                flush(s, &run, &host);
        }
        if (!is_control && needs_device(s, stmt)) {
            ir_append(&run, stmt);
            continue;
        }
        if (is_control ? !may_wait(stmt, run) : !may_overtake(s, stmt, run))
            flush(s, &run, &host);
        if (is_control) {
            outline(s, &stmt->body);
            outline(s, &stmt->otherwise);
        }
        ir_append(&host, stmt);
    }
    flush(s, &run, &host);
    *list = host;
}

void launch_serial_code(scheduler *s)
{
    ir_list *body = &s->program.host->body;
    if (!ir_contains(*body, IR_LAUNCH) && !s->preludes.entries.count && body->count) {
        /* With nothing to launch in between, there is no reason to come back to the host. */
        ir_list whole = {0};
        ir_emit(s->module, &whole, IR_BLOCK)->body = *body;
        *body = whole;
    }
    while (find_device_vars(s, *body))
        continue;
    outline(s, body);
}
