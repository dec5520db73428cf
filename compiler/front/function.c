/* Functions and calls. Each task gets its own copy of its helpers, since a record numbers the variables and
 * imports that they use. */
#include <string.h>

#include "compiler/front/lower.h"
#include "compiler/ir/extent.h"

static bool is_context(c_function *f, c_type *type)
{
    return (type->kind == C_POINTER || type->kind == C_ARRAY) && type->element->kind == C_STRUCT &&
           !strcmp(c_name(f->source, clang_getTypeDeclaration(type->element->clang)), "tornado_context");
}

static ir_parameter parameter_for(c_function *f, c_type *type, const char *name)
{
    c_require_values(f, type);
    if (type->scalar || type->kind == C_ARRAY)
        return (ir_parameter){.var = ir_var(f->module, type->scalar ? type->scalar : IR_PTR, name)};
    int64_t bytes = c_constant_size(f, type);
    if (!bytes)
        c_fail(f, "a task can't pass or return an empty struct");
    return (ir_parameter){
        .role = IR_AGGREGATE, .var = ir_var(f->module, IR_PTR, name), .bytes = bytes, .align = type->align};
}

static void read_signature(c_function *f, CXCursor declaration)
{
    if (clang_Cursor_isVariadic(declaration) &&
        clang_getCursorType(declaration).kind != CXType_FunctionNoProto)
        c_fail(f, "a task can't use a function with variable arguments");
    f->result.type = c_type_from(f, clang_getCursorResultType(declaration));
    if (f->result.type->kind != C_VOID) {
        ir_parameter result = parameter_for(f, f->result.type, "result");
        if (result.role == IR_AGGREGATE) {
            result.role = IR_RESULT;
            IR_PUSH(f->module, &f->ir->parameters, result);
            f->result.address = result.var;
        } else {
            f->result.var = f->ir->result = result.var;
        }
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(declaration); i++) {
        CXCursor cursor = clang_Cursor_getArgument(declaration, i);
        c_visit visit = c_enter(f, cursor);
        c_type *type = c_type_of(f, cursor);
        ir_parameter parameter = parameter_for(f, type, c_name(f->source, cursor));
        if (i == 0 && is_context(f, type))
            parameter.role = IR_CONTEXT;
        IR_PUSH(f->module, &f->ir->parameters, parameter);
        c_leave(f, visit);
    }
}

static void require_marks_claimed(c_function *f, c_range extent)
{
    IR_EACH (mark, f->source->marks) {
        if (mark->is_claimed || mark->kind == C_MARK_REDUCE || !c_contains(extent, mark->next_token))
            continue;
        f->position = mark->next_token;
        c_fail(f, "%s belongs %s", c_mark_name(mark->kind),
               mark->kind == C_MARK_LOCAL  ? "before the declaration of a variable in the body"
               : mark->kind == C_MARK_TASK ? "before a function"
                                           : "in the first clause of a for loop");
    }
}

static void lower_body(c_function *f, CXCursor definition)
{
    c_scan_body(f, definition);
    int first = f->result.address != NULL;
    for (int i = first; i < f->ir->parameters.count; i++)
        c_bind_parameter(f, clang_Cursor_getArgument(definition, i - first), f->ir->parameters.items[i].var);

    ir_stmt *block = f->return_block = c_new_stmt(f, IR_BLOCK);
    IR_EACH (child, c_children(f->source, definition))
        if (child.kind == CXCursor_CompoundStmt)
            c_sequence_into(f, &block->body, child);
    if (block->body.count && ir_last(block->body)->target == block)
        block->body.count--;
    ir_extend(f->list, ir_exits_to(block->body, block) ? ir_only(block) : block->body);
    require_marks_claimed(f, c_extent(definition));
    f->threaded_calls += c_synchronises(f, c_extent(definition));
}

static c_function *lower_function(c_task *task, c_function *caller, CXCursor declaration)
{
    c_source *source = task->source;
    c_function *f = IR_NEW(source->module, c_function);
    *f = (c_function){.task = task, .source = source, .module = source->module, .caller = caller};
    f->ir = ir_function_new(f->module, c_name(source, declaration));
    f->ir->at = c_location(source, c_position(declaration));
    f->list = f->scope = &f->ir->body;
    ir_put(f->module, &task->functions, c_key(source, declaration), f);

    c_visit visit = c_enter(f, declaration);
    c_require_parsed(f, declaration);
    read_signature(f, declaration);
    if (clang_isCursorDefinition(declaration)) {
        lower_body(f, declaration);
    } else {
        f->ir->imported = true;
        f->ir->import_index = task->imports.count;
        IR_PUSH(f->module, &task->imports, f->ir->name);
        f->threaded_calls++;
    }
    c_leave(f, visit);
    f->is_done = true;
    return f;
}

/* The record repeats the parameter list, and takes the parameters' addresses. */
static void require_prototype(c_function *f, CXCursor definition)
{
    const char *text = f->source->text;
    for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
        CXCursor parameter = clang_Cursor_getArgument(definition, i);
        f->position = c_position(parameter);
        if (!*c_name(f->source, parameter))
            c_fail(f, "each parameter of a task needs a name");
        if (f->position > c_parameter_list(text, definition).end)
            c_fail(f, "a task needs its parameters' types inside the parentheses");
    }
}

c_range c_parameter_list(const char *text, CXCursor function)
{
    c_range token = c_token_at(text, c_position(function));
    while (token.begin < token.end && text[token.begin] != '(')
        token = c_token_at(text, token.end);
    return (c_range){token.end, c_find_punctuator(text, token.end, ')')};
}

void c_lower_task(c_task *task)
{
    c_function *f = lower_function(task, NULL, task->cursor);
    require_prototype(f, task->cursor);
    const char *excess = ir_exceeded_limit(f->ir);
    f->position = c_position(task->cursor);
    if (excess)
        c_fail(f, "%s", excess);
    task->entry = f->ir;
}

c_cursors c_argument_cursors(c_function *f, CXCursor call)
{
    c_cursors arguments = {0};
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++)
        IR_PUSH(f->module, &arguments, clang_Cursor_getArgument(call, i));
    return arguments;
}

c_values c_arguments(c_function *f, c_cursors arguments)
{
    int count = arguments.count, *ends = ir_alloc(f->module, (count + 1) * sizeof *ends);
    c_values values = {ir_alloc(f->module, (count + 1) * sizeof(c_value)), count, count};
    bool is_backwards = f->source->host.arguments_backwards;
    for (int step = 0; step < count; step++) {
        int i = is_backwards ? count - 1 - step : step;
        c_value value = c_rvalue(f, arguments.items[i]);
        if (c_is_aggregate(value.type))
            value = c_store(f, c_new_object(f, c_type_of(f, arguments.items[i]), IR_PRIVATE, NULL), value);
        values.items[i] = value;
        ends[step] = f->list->count;
    }
    for (int step = count - 1; step >= 0; step--) {
        c_value *value = &values.items[is_backwards ? count - 1 - step : step];
        value->expr = c_keep(f, value->expr, ends[step]);
    }
    return values;
}

static CXCursor called_function(c_function *f, CXCursor call)
{
    CXCursor callee = c_selected(f, c_operand(f, call, 0));
    while (c_is_implicit_cast(f->source, callee) ||
           (callee.kind == CXCursor_UnaryOperator &&
            (clang_getCursorUnaryOperatorKind(callee) == CXUnaryOperator_Deref ||
             clang_getCursorUnaryOperatorKind(callee) == CXUnaryOperator_AddrOf)))
        callee = c_selected(f, c_operand(f, callee, 0));
    CXCursor function = clang_getCursorReferenced(callee);
    if (callee.kind != CXCursor_DeclRefExpr || function.kind != CXCursor_FunctionDecl)
        c_fail(f, "a task can't call through a function pointer");
    return function;
}

static c_function *helper(c_function *f, CXCursor declaration)
{
    c_function *callee = ir_get(&f->task->functions, c_key(f->source, declaration));
    if (callee && !callee->is_done)
        c_fail(f, "a task can't use recursion, and this calls '%s' again", callee->ir->name);
    return callee ? callee : lower_function(f->task, f, declaration);
}

static c_value call_helper(c_function *f, CXCursor call, c_function *callee)
{
    c_values values = c_arguments(f, c_argument_cursors(f, call));
    int first = callee->result.address != NULL;
    if (values.count != callee->ir->parameters.count - first)
        c_fail(f, "'%s' takes %d arguments", callee->ir->name, callee->ir->parameters.count - first);
    ir_stmt *stmt = c_new_stmt(f, IR_CALL);
    stmt->callee = callee->ir;
    c_place result = {.type = callee->result.type};
    if (first) {
        result = c_new_object(f, result.type, IR_PRIVATE, NULL);
        IR_PUSH(f->module, &stmt->arguments, result.address);
    } else if (result.type->scalar) {
        stmt->var = result.var = ir_var(f->module, result.type->scalar, callee->ir->name);
    }
    for (int i = 0; i < values.count; i++) {
        ir_type type = callee->ir->parameters.items[first + i].var->type;
        c_value value = values.items[i];
        if (value.type->scalar)
            value = c_convert(f, value,
                              type == IR_PTR ? c_pointer_to(f, c_void(f).type) : c_number_type(f, type));
        IR_PUSH(f->module, &stmt->arguments, value.expr);
    }
    ir_append(f->list, stmt);
    f->threaded_calls += callee->threaded_calls > 0;
    return c_load(f, result);
}

c_value c_call(c_function *f, CXCursor call)
{
    CXCursor function = called_function(f, call), definition = clang_getCursorDefinition(function);
    const void *key = c_key(f->source, function);
    const char *name = c_name(f->source, function);
    bool has_body = !clang_Cursor_isNull(definition), is_marked = ir_get(&f->source->marked, key);
    /* The bodies in libc's headers and in ours are for the host. */
    bool is_system = has_body && clang_Location_isInSystemHeader(clang_getCursorLocation(definition));
    c_value result;
    if (!is_marked && (!has_body || is_system || !strncmp(name, "tornado_", strlen("tornado_"))) &&
        c_library_call(f, call, name, &result))
        return result;
    /* An `extern inline` body stands in for a function of the library. */
    if (!is_marked && (!has_body || (is_system && clang_Cursor_getStorageClass(definition) == CX_SC_Extern)))
        c_fail(f, "%s", c_why_not_callable(f, name));
    if (!has_body && !ir_get(&f->source->declared, key))
        c_fail(f, "declare '%s' at file scope", name);
    return call_helper(f, call, helper(f, has_body ? definition : function));
}
