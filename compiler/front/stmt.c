/* Statements. Every loop takes one shape, for normalisation to recognise:
 *
 *   init;  BLOCK break { LOOP { IF (!condition) { EXIT break }  BLOCK continue { body }  step } } */
#include "compiler/front/lower.h"
#include "compiler/limits.h"

typedef struct loop_parts {
    CXCursor init, condition, step, body; /* null cursors where absent */
    bool tests_last;
} loop_parts;

/* Evaluates the expression, or takes `instead` while a jump passes. */
static ir_expr *value_unless(c_function *f, CXCursor cursor, ir_expr *is_entering, ir_expr *instead)
{
    ir_list evaluation = {0},
            *outer = c_switch_list(f, ir_equals(is_entering, false) ? f->list : &evaluation);
    ir_expr *value = instead->type == IR_BOOL ? c_condition(f, cursor) : c_rvalue(f, cursor).expr;
    c_switch_list(f, outer);
    if (ir_equals(is_entering, false))
        return value;
    ir_expr *result = ir_var(f->module, value->type, "tested");
    ir_stmt *choice = ir_if(f->list, is_entering);
    ir_assign(&choice->body, result, instead);
    ir_assign(&evaluation, result, value);
    choice->otherwise = evaluation;
    return result;
}

static void if_statement(c_function *f, CXCursor cursor)
{
    c_cursors parts = c_children(f->source, cursor);
    bool has_else = parts.count > 2;
    c_range whole = c_extent(cursor), then = c_extent(parts.items[1]);
    ir_expr *holds = value_unless(f, parts.items[0], c_is_entering(f, whole, whole.begin),
                                  c_is_entering(f, then, whole.begin));
    /* Debugging code that a constant turns off may do what a task can't. */
    int dead = holds->value.u ? 2 : 1;
    if (holds->op == IR_CONST && (dead == parts.count || c_skip_dead_code(f, parts.items[dead]))) {
        if (3 - dead < parts.count)
            c_sequence(f, parts.items[3 - dead], false);
        return;
    }
    ir_stmt *choice = c_new_stmt(f, IR_IF), *crossing = c_new_stmt(f, IR_BLOCK);
    bool crosses = has_else && c_route_jumps(f, then, c_extent(parts.items[2]), crossing);
    choice->condition = crosses ? ir_let(f->list, "holds", holds) : holds;
    c_sequence_into(f, &choice->body, parts.items[1]);
    ir_append(crosses ? &crossing->body : f->list, choice);
    ir_list *otherwise = &choice->otherwise;
    if (crosses) {
        ir_append(f->list, crossing);
        ir_expr *is_entering = c_is_entering(f, c_extent(parts.items[2]), then.end);
        otherwise = &ir_if(f->list, ir_or(ir_not(choice->condition), is_entering))->body;
    }
    if (has_else)
        c_sequence_into(f, otherwise, parts.items[2]);
}

static void exit_unless(c_function *f, CXCursor condition, ir_expr *is_entering, ir_stmt *block)
{
    if (clang_Cursor_isNull(condition))
        return;
    ir_expr *holds = value_unless(f, condition, is_entering, ir_bool(f->module, true));
    if (!ir_equals(holds, true))
        ir_exit(&ir_if(f->list, ir_not(holds))->body, block);
}

static void loop_statement(c_function *f, CXCursor cursor, loop_parts parts, ir_stmt *loop)
{
    c_range whole = c_extent(cursor);
    ir_expr *is_entering = c_is_entering(f, whole, whole.begin);
    if (!clang_Cursor_isNull(parts.init)) {
        ir_list init = {0}, *outer = c_switch_list(f, ir_equals(is_entering, false) ? f->list : &init);
        c_statement(f, parts.init);
        c_switch_list(f, outer);
        if (init.count)
            ir_if(f->list, ir_not(is_entering))->body = init;
    }
    ir_stmt *done = ir_emit(f->module, f->list, IR_BLOCK), *next = c_new_stmt(f, IR_BLOCK);
    ir_append(&done->body, loop);
    ir_list *outer = c_switch_list(f, &loop->body), *outer_scope = f->scope;
    ir_stmt *outer_break = f->break_block, *outer_continue = f->continue_block;
    f->scope = f->list;
    if (!parts.tests_last)
        exit_unless(f, parts.condition, is_entering, done);

    f->break_block = done;
    f->continue_block = next;
    c_sequence_into(f, &next->body, parts.body);
    ir_append(f->list, next);
    f->break_block = outer_break;
    f->continue_block = outer_continue;

    if (parts.tests_last)
        exit_unless(f, parts.condition, ir_bool(f->module, false), done);
    if (!clang_Cursor_isNull(parts.step)) {
        f->is_in_step = true;
        c_discard(f, parts.step);
        f->is_in_step = false;
    }
    f->scope = outer_scope;
    c_switch_list(f, outer);
}

/* The variable that the step changes first, or NULL. */
static const char *counter_name(c_function *f, CXCursor step)
{
    while (!clang_Cursor_isNull(step)) {
        step = c_bare(f->source, step);
        if (step.kind == CXCursor_DeclRefExpr)
            return c_name(f->source, step);
        if (step.kind != CXCursor_UnaryOperator && step.kind != CXCursor_BinaryOperator &&
            step.kind != CXCursor_CompoundAssignOperator)
            break;
        step = c_operand(f, step, 0);
    }
    return NULL;
}

static void for_statement(c_function *f, CXCursor cursor)
{
    /* libclang omits absent clauses, so the semicolons tell which is which. */
    const char *text = f->source->text;
    int begin = c_extent(cursor).begin, open = c_token_at(text, c_token_at(text, begin).end).end;
    int first = c_find_punctuator(text, open, ';'), second = c_find_punctuator(text, first + 1, ';');
    int close = c_find_punctuator(text, second + 1, ')');
    CXCursor none = clang_getNullCursor();
    loop_parts parts = {none, none, none, none, false};
    IR_EACH (child, c_children(f->source, cursor)) {
        int at = c_extent(child).begin;
        *(at < first    ? &parts.init
          : at < second ? &parts.condition
          : at < close  ? &parts.step
                        : &parts.body) = child;
    }

    ir_stmt *loop = c_new_stmt(f, IR_LOOP);
    loop->text = counter_name(f, parts.step);
    c_range head = {begin, first + 1};
    if (c_claim_mark(f->source, C_MARK_PARALLEL, head))
        loop->mark = IR_MARK_PARALLEL;
    if (c_claim_mark(f->source, C_MARK_INDEPENDENT, head))
        loop->mark = IR_MARK_INDEPENDENT;
    c_loop_promise *promise = c_open_directives(f, cursor, loop);
    loop_statement(f, cursor, parts, loop);
    c_close_directives(f, promise);
}

static void while_statement(c_function *f, CXCursor cursor)
{
    c_cursors children = c_children(f->source, cursor);
    bool is_do = cursor.kind == CXCursor_DoStmt;
    CXCursor none = clang_getNullCursor(), condition = children.items[is_do], body = children.items[!is_do];
    CXCursor bare = c_bare(f->source, condition);
    if (!is_do || bare.kind != CXCursor_IntegerLiteral || c_integer_constant(f, bare)) {
        loop_statement(f, cursor, (loop_parts){none, condition, none, body, is_do}, c_new_stmt(f, IR_LOOP));
        return;
    }
    /* The do { } while (0) of a macro is no loop. */
    ir_stmt *outer_break = f->break_block, *outer_continue = f->continue_block;
    f->break_block = f->continue_block = ir_emit(f->module, f->list, IR_BLOCK);
    c_sequence_into(f, &f->break_block->body, body);
    f->break_block = outer_break;
    f->continue_block = outer_continue;
}

typedef struct case_finder {
    ir_module *module;
    c_cursors cases;
} case_finder;

static enum CXChildVisitResult find_case(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    case_finder *finder = data;
    if (cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt)
        IR_PUSH(finder->module, &finder->cases, cursor);
    return cursor.kind == CXCursor_SwitchStmt ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static ir_expr *case_matches(c_function *f, CXCursor label, ir_expr *value)
{
    c_cursors parts = c_children(f->source, label);
    ir_expr *low = ir_like(value, c_integer_constant(f, parts.items[0]));
    if (parts.count < 3)
        return ir_eq(value, low);
    return ir_and(ir_le(low, value), ir_le(value, ir_like(value, c_integer_constant(f, parts.items[1]))));
}

static void switch_statement(c_function *f, CXCursor cursor)
{
    c_cursors parts = c_children(f->source, cursor);
    c_range whole = c_extent(cursor);
    ir_expr *is_entering = c_is_entering(f, whole, whole.begin);
    c_type *type = c_type_of(f, parts.items[0]);
    c_require_values(f, type);
    ir_expr *value = value_unless(f, parts.items[0], is_entering, ir_int(f->module, type->scalar, 0));
    value = ir_let(f->list, "switched", value);

    case_finder finder = {.module = f->module};
    clang_visitChildren(cursor, find_case, &finder);
    if (finder.cases.count > LIMIT_CASES)
        c_fail(f, "a switch has over %d cases", LIMIT_CASES);
    ir_expr *is_matched = is_entering;
    c_label *fallback = NULL;
    IR_EACH (label_cursor, finder.cases) {
        c_label *label = c_add_jump(f, c_extent(label_cursor).begin, whole.begin);
        if (label_cursor.kind == CXCursor_DefaultStmt) {
            fallback = label;
            continue;
        }
        label->is_sought = ir_and(ir_not(is_entering), case_matches(f, label_cursor, value));
        is_matched = ir_or(is_matched, label->is_sought);
        if (is_matched->size > C_MAX_TREE_SIZE)
            is_matched = ir_let(f->list, "matched", is_matched);
    }
    ir_stmt *done = ir_emit(f->module, f->list, IR_BLOCK), *outer_break = f->break_block;
    if (fallback)
        fallback->is_sought = ir_not(is_matched);
    else
        ir_exit(&ir_if(&done->body, ir_not(is_matched))->body, done);
    f->break_block = done;
    c_sequence_into(f, &done->body, parts.items[1]);
    f->break_block = outer_break;
}

static void return_statement(c_function *f, CXCursor cursor)
{
    IR_EACH (operand, c_operands(f->source, cursor))
        if (f->result.type->kind == C_VOID)
            c_discard(f, operand);
        else
            c_store(f, f->result, c_rvalue(f, operand));
    ir_exit(f->list, f->return_block);
}

static void leave_block(c_function *f, ir_stmt *block)
{
    if (!block)
        c_fail(f, "a task can't use break or continue in the head of a loop");
    ir_exit(f->list, block);
}

/* A statement with attributes or a loop hint. */
static void attributed_statement(c_function *f, CXCursor cursor)
{
    c_cursors children = c_children(f->source, cursor);
    if (children.count != 1)
        c_fail(f, "a task can't use this kind of statement");
    c_sequence(f, children.items[0], false);
}

static void lower_statement(c_function *f, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_NullStmt:
        if (f->source->errors.count && !c_starts_with(f->source, cursor, ";"))
            c_fail(f, "this statement uses a declaration that libclang can't read");
        break;
    case CXCursor_CompoundStmt:
        c_sequence(f, cursor, false);
        break;
    case CXCursor_DeclStmt:
        c_declare(f, cursor);
        break;
    case CXCursor_IfStmt:
        if_statement(f, cursor);
        break;
    case CXCursor_ForStmt:
        for_statement(f, cursor);
        break;
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        while_statement(f, cursor);
        break;
    case CXCursor_SwitchStmt:
        switch_statement(f, cursor);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        leave_block(f, cursor.kind == CXCursor_BreakStmt ? f->break_block : f->continue_block);
        break;
    case CXCursor_ReturnStmt:
        return_statement(f, cursor);
        break;
    case CXCursor_GotoStmt:
        c_goto(f, cursor);
        break;
    case CXCursor_UnexposedStmt:
        attributed_statement(f, cursor);
        break;
    case CXCursor_GCCAsmStmt:
    case CXCursor_MSAsmStmt:
        c_fail(f, "a task can't use inline assembly");
    case CXCursor_IndirectGotoStmt:
        c_fail(f, "a task can't use a computed goto");
    default:
        if (!clang_isExpression(cursor.kind))
            c_fail(f, "a task can't use this kind of statement");
        c_discard(f, cursor);
    }
}

void c_statement(c_function *f, CXCursor cursor)
{
    c_visit visit = c_enter(f, cursor);
    lower_statement(f, cursor);
    c_leave(f, visit);
}
