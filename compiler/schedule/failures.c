/* While schedules run, a failed guard is an exit to a block that stands nowhere, so that it moves with its
 * code. In the end, each becomes a report to the host, of which the first one wins. */
#include <stddef.h>

#include "compiler/schedule/scheduler.h"

ir_stmt *failure_of(const scheduler *s, const ir_stmt *stmt)
{
    bool is_guard = stmt->kind == IR_IF && stmt->body.count == 1 && !stmt->otherwise.count &&
                    stmt->body.items[0]->target == s->failure;
    return is_guard ? stmt->body.items[0] : NULL;
}

ir_list escapes_of(const scheduler *s, ir_list list)
{
    ir_list escapes = {0};
    IR_EACH (escape, ir_escapes(list))
        if (escape->target != s->failure)
            ir_append(&escapes, escape);
    return escapes;
}

bool has_guards(const scheduler *s, ir_list list)
{
    return escapes_of(s, list).count != ir_escapes(list).count;
}

typedef struct report {
    ir_stmt *block;
    ir_expr *site, *offset;
} report;

static bool only_fails(const scheduler *s, ir_list list)
{
    const ir_stmt *last = ir_last(list);
    return last && (last->target == s->failure || (last->kind == IR_BLOCK && only_fails(s, last->body)));
}

static void redirect_failures(scheduler *s, ir_list *list, const report *to)
{
    ir_list redirected = {0};
    IR_EACH (stmt, *list) {
        stmt->is_rare |= stmt->kind == IR_IF && only_fails(s, stmt->body);
        redirect_failures(s, &stmt->body, to);
        redirect_failures(s, &stmt->otherwise, to);
        if (stmt->kind == IR_EXIT && stmt->target == s->failure) {
            ir_assign(&redirected, to->site, stmt->other);
            ir_assign(&redirected, to->offset, stmt->value);
            ir_exit(&redirected, to->block);
        } else {
            ir_append(&redirected, stmt);
        }
    }
    *list = redirected;
}

static void emit_report(scheduler *s, ir_list *list, const report *failure)
{
    ir_stmt *claim = ir_emit(s->module, list, IR_ATOMIC);
    claim->atomic = IR_ATOMIC_COMPARE_EXCHANGE;
    claim->array = s->program.status;
    claim->offset = ir_i64(s->module, offsetof(guard_status, site));
    claim->value = failure->site;
    claim->other = ir_like(failure->site, 0);
    claim->var = ir_var(s->module, IR_U32, "earlier");
    ir_store(&ir_if(list, ir_eq(claim->var, claim->other))->body, s->program.status,
             ir_i64(s->module, offsetof(guard_status, offset)), failure->offset);
}

void catch_failures(scheduler *s, ir_list *list, ir_list guarded)
{
    if (!has_guards(s, guarded)) {
        ir_extend(list, guarded);
        return;
    }
    move_guards(s, &guarded);
    ir_stmt *done = ir_emit(s->module, list, IR_BLOCK);
    report failure = {ir_emit(s->module, &done->body, IR_BLOCK), ir_var(s->module, IR_U32, "site"),
                      ir_var(s->module, IR_I64, "offset")};
    failure.block->body = guarded;
    redirect_failures(s, &failure.block->body, &failure);
    ir_exit(&failure.block->body, done);
    emit_report(s, &done->body, &failure);
}

void lower_guards(scheduler *s, ir_function *kernel)
{
    ir_list body = {0}, *rest = &body;
    /* On what an earlier kernel left half done, a loop that doesn't count might never end. */
    if (s->program.status && s->program.kernels.count > 1 && ir_contains(kernel->body, IR_LOOP) &&
        (!ir_synchronises(kernel->body) || ir_get(&s->serial_kernels, kernel))) {
        ir_expr *site = ir_var(s->module, IR_U32, "failed");
        ir_load(&body, site, s->program.status, ir_i64(s->module, offsetof(guard_status, site)));
        rest = &ir_if(&body, ir_eq(site, ir_like(site, 0)))->body;
    }
    catch_failures(s, rest, kernel->body);
    kernel->body = body;
}
