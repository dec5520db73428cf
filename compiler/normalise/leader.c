/* A search such as `if (a[i] > a[best]) best = i` reads its best value so far from memory. Carrying that
 * value beside its index makes it the usual reduction of an extreme with its place. */
#include "compiler/normalise/pass.h"

static bool is_only_read(normaliser *n, const ir_stmt *loop, const ir_stmt *load)
{
    ir_list writes = {0};
    IR_EACH_NESTED (stmt, loop->body) {
        if (norm_is_fence(stmt) || (stmt->array == load->array && stmt->kind != IR_LOAD))
            return false;
        if (stmt->kind == IR_STORE)
            ir_append(&writes, stmt);
    }
    return !ir_escapes(loop->body).count && norm_keep_apart(n, loop, load, writes);
}

/* The value that each iteration loads from where `load` would with `index` in place of `best`; or NULL. */
static ir_expr *challenger(const ir_stmt *loop, const ir_stmt *load, ir_expr *best, ir_expr *index)
{
    ir_stmt place = *load;
    place.offset = ir_replace(load->offset, best, index);
    IR_EACH (stmt, loop->body)
        if (stmt->kind == IR_LOAD && ir_same_place(stmt, &place))
            return stmt->var;
    return NULL;
}

/* Statement `at` of the body is `best = select(...)`. */
static bool carry_value(normaliser *n, ir_stmt *loop, int at, ir_list *out)
{
    ir_expr *best = loop->body.items[at]->var, *const *choice = loop->body.items[at]->value->operands;
    bool keeps_first = choice[1] == best;
    if (!keeps_first && choice[2] != best)
        return false;
    ir_map others = ir_assigned_vars(ir_only(loop));
    ir_put(n->module, &others, best, NULL);
    IR_EACH (load, loop->body) {
        if (load->kind != IR_LOAD || !ir_uses(load->offset, best) || ir_uses_any(load->offset, &others))
            continue;
        ir_expr *rival = challenger(loop, load, best, choice[keeps_first ? 2 : 1]);
        if (!rival || !is_only_read(n, loop, load))
            continue;
        ir_expr *value = ir_var(n->module, rival->type, load->array->name);
        ir_list *guarded = &ir_if(out, ir_lt(loop->lower, loop->upper))->body, body = {0};
        ir_clone(guarded, ir_only(load), NULL);
        guarded->items[0]->var = value;
        ir_become_assignment(load, load->var, value);
        ir_extend(&body, ir_slice(loop->body, 0, at));
        ir_assign(&body, value,
                  ir_select(choice[0], keeps_first ? value : rival, keeps_first ? rival : value));
        ir_extend(&body, ir_slice(loop->body, at, loop->body.count));
        loop->body = body;
        ir_append(guarded, loop);
        return true;
    }
    return false;
}

/* One change at a time, as that leaves the value form. */
static void carry_in_loop(void *context, ir_stmt *stmt, ir_list *out)
{
    norm_edit *edit = context;
    for (int i = 0; stmt->kind == IR_FOR && !edit->changed && i < stmt->body.count; i++) {
        const ir_stmt *update = stmt->body.items[i];
        if (update->kind == IR_ASSIGN && update->value->op == IR_SELECT && ir_is_integer(update->var->type) &&
            carry_value(edit->n, stmt, i, out)) {
            edit->changed = true;
            return;
        }
    }
    ir_append(out, stmt);
}

bool norm_carry_leaders(normaliser *n)
{
    norm_edit edit = {.n = n};
    norm_expand(&n->function->body, carry_in_loop, &edit);
    return edit.changed;
}
