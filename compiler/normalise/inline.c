/* Copies the task and all that it calls into one function, so that no later pass needs to look across calls.
 */
#include "compiler/ir/extent.h"
#include "compiler/normalise/pass.h"

typedef struct inliner {
    normaliser *n;
    ir_functions active;
} inliner;

static void map_leaves(inliner *in, ir_expr *a, ir_map *renamed)
{
    if (a->op == IR_VAR && !ir_get(renamed, a))
        ir_put(a->module, renamed, a, ir_fresh(a));
    if (a->op == IR_ADDRESS && a->array->space == IR_EXTERNAL)
        ir_put(a->module, renamed, a->array, norm_file_variable(in->n, a->array));
    for (int i = 0; i < a->count; i++)
        map_leaves(in, a->operands[i], renamed);
}

static void expand_call(void *context, ir_stmt *stmt, ir_list *out);

/* Returns the variable that holds the result, if there is one. */
static ir_expr *instantiate(inliner *in, ir_function *function, ir_exprs arguments, ir_list *out)
{
    ir_module *module = in->n->module;
    ir_map renamed = {0}, unset = ir_exposed_vars(function->body);
    IR_EACH_NESTED (stmt, function->body) {
        IR_EACH_OPERAND (operand, stmt)
            map_leaves(in, *operand, &renamed);
        if (stmt->var)
            map_leaves(in, stmt->var, &renamed);
    }
    if (function->result)
        ir_insert(module, &unset, function->result);
    for (int i = 0; i < arguments.count; i++) {
        ir_expr *parameter = function->parameters.items[i].var;
        map_leaves(in, parameter, &renamed);
        ir_assign(out, ir_get(&renamed, parameter), arguments.items[i]);
        ir_put(module, &unset, parameter, NULL);
    }
    /* Otherwise they would seem to keep their values from the last call. */
    IR_EACH (entry, unset.entries)
        if (entry.value) {
            map_leaves(in, entry.key, &renamed);
            ir_assign(out, ir_get(&renamed, entry.key), ir_like(entry.key, 0));
        }

    ir_list body = {0};
    ir_clone_apart(&body, function->body, &renamed);
    IR_PUSH(module, &in->active, function);
    norm_expand(&body, expand_call, in);
    in->active.count--;
    ir_extend(out, body);
    return function->result ? ir_get(&renamed, function->result) : NULL;
}

static void refuse_recursion(const inliner *in, const ir_stmt *call)
{
    ir_module *module = in->n->module;
    const char *chain = NULL;
    IR_EACH (caller, in->active)
        if (chain || caller == call->callee)
            chain = ir_format(module, "%s%s -> ", chain ? chain : "", caller->name);
    if (chain)
        norm_unsupported(in->n, call,
                         ir_format(module, "a task can't use recursion: %s%s", chain, call->callee->name));
}

static void expand_call(void *context, ir_stmt *stmt, ir_list *out)
{
    if (stmt->kind != IR_CALL) {
        ir_append(out, stmt);
        return;
    }
    refuse_recursion(context, stmt);
    ir_expr *result = instantiate(context, stmt->callee, stmt->arguments, out);
    if (stmt->var)
        ir_assign(out, stmt->var, result);
}

void norm_inline(normaliser *n, ir_function *source)
{
    const char *excess = ir_exceeded_limit(source);
    if (excess)
        norm_unsupported(n, &(ir_stmt){0}, excess);
    ir_list *body = &n->function->body;
    ir_exprs arguments = {0};
    int index = 0;
    IR_EACH (parameter, source->parameters) {
        IR_PUSH(n->module, &arguments, norm_parameter(n, parameter, index, body));
        index += parameter.role != IR_RESULT;
    }
    ir_expr *result = instantiate(&(inliner){.n = n}, source, arguments, body);
    if (result && result->type == IR_PTR)
        norm_unsupported(n, &(ir_stmt){0}, "a task can't return a pointer");
    n->function->result = result;
}
