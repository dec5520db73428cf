/* Turns forward jumps, of goto and of switch, into blocks and exits.
 *
 * In a list of statements, a block ends before each statement that holds a label, and covers the jumps to it.
 * If the label lies deeper inside that statement, the jump also sets a flag. Each statement on the way tests
 * the flag and goes straight to the part that holds the label, which clears it. */
#include "compiler/front/lower.h"

static c_label *find_label(c_function *f, int position)
{
    IR_EACH (label, f->labels)
        if (label->position == position)
            return label;
    return NULL;
}

c_label *c_add_jump(c_function *f, int label_position, int jump_position)
{
    c_label *label = find_label(f, label_position);
    if (!label) {
        label = IR_NEW(f->module, c_label);
        label->position = label_position;
        IR_PUSH(f->module, &f->labels, label);
    }
    IR_PUSH(f->module, &label->jumps, jump_position);
    return label;
}

static int target_of(CXCursor jump)
{
    return c_extent(clang_getCursorReferenced(jump)).begin;
}

static void note_addressed(c_function *f, CXCursor operand)
{
    operand = c_bare(f->source, operand);
    if (operand.kind == CXCursor_DeclRefExpr)
        ir_insert(f->module, &f->addressed, c_key(f->source, clang_getCursorReferenced(operand)));
    else if (operand.kind == CXCursor_GenericSelectionExpr || operand.kind == CXCursor_UnexposedExpr ||
             (operand.kind == CXCursor_UnaryOperator &&
              clang_getCursorUnaryOperatorKind(operand) == CXUnaryOperator_Extension))
        IR_EACH (choice, c_operands(f->source, operand))
            note_addressed(f, choice);
}

static enum CXChildVisitResult scan(CXCursor cursor, CXCursor parent, CXClientData data)
{
    c_function *f = data;
    if (cursor.kind == CXCursor_GotoStmt)
        c_add_jump(f, target_of(cursor), c_position(cursor));
    if (parent.kind == CXCursor_UnaryOperator &&
        clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_AddrOf)
        note_addressed(f, cursor);
    return CXChildVisit_Recurse;
}

void c_scan_body(c_function *f, CXCursor function)
{
    clang_visitChildren(function, scan, f);
}

void c_goto(c_function *f, CXCursor cursor)
{
    c_label *label = find_label(f, target_of(cursor));
    if (label->position < f->position)
        c_fail(f, "a task can't jump backwards with goto; write a loop");
    if (!label->block)
        c_fail(f, "a task can't jump from an expression into the statement that holds it");
    if (label->has_flag)
        ir_assign(f->list, label->is_sought, ir_bool(f->module, true));
    ir_exit(f->list, label->block);
}

static bool is_label(CXCursor cursor)
{
    return cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CaseStmt ||
           cursor.kind == CXCursor_DefaultStmt;
}

static CXCursor last_child(c_function *f, CXCursor cursor)
{
    c_cursors children = c_children(f->source, cursor);
    return children.items[children.count - 1];
}

static CXCursor without_labels(c_function *f, CXCursor cursor)
{
    while (is_label(cursor))
        cursor = last_child(f, cursor);
    return cursor;
}

CXCursor c_pass_labels(c_function *f, CXCursor cursor)
{
    for (; is_label(cursor); cursor = last_child(f, cursor)) {
        c_label *label = find_label(f, c_extent(cursor).begin);
        if (label && label->has_flag)
            ir_assign(f->list, label->is_sought, ir_bool(f->module, false));
    }
    return cursor;
}

static bool arrives(const c_label *label, c_range range, int from)
{
    return c_contains(range, label->position) && label->jumps.items[0] < from;
}

ir_expr *c_is_entering(c_function *f, c_range range, int from)
{
    ir_expr *any = ir_bool(f->module, false);
    IR_EACH (label, f->labels)
        if (arrives(label, range, from) && label->is_sought)
            any = ir_or(any, label->is_sought);
    return any;
}

static void give_flag(c_function *f, c_label *label)
{
    if (label->has_flag)
        return;
    ir_expr *initial = label->is_sought ? label->is_sought : ir_bool(f->module, false);
    label->is_sought = ir_assign(f->list, ir_var(f->module, IR_BOOL, "jumping"), initial)->var;
    label->has_flag = true;
}

bool c_route_jumps(c_function *f, c_range source, c_range range, ir_stmt *block)
{
    bool found = false;
    IR_EACH (label, f->labels)
        IR_EACH (jump, label->jumps)
            if (c_contains(source, jump) && c_contains(range, label->position)) {
                give_flag(f, label);
                label->block = block;
                found = true;
            }
    return found;
}

bool c_skip_dead_code(c_function *f, CXCursor cursor)
{
    c_range extent = c_extent(cursor);
    IR_EACH (label, f->labels)
        if (c_contains(extent, label->position))
            return false;
    for (c_mark_kind kind = 0; kind < C_MARK_KIND_COUNT; kind++)
        c_claim_mark(f->source, kind, extent);
    return true;
}

typedef struct item {
    CXCursor cursor;
    c_range extent;
    ir_stmt *block; /* that ends before it, or NULL */
    int start;      /* the first item in that block; -1 if it also holds the jumps from outside */
    ir_list *outer; /* the list that the block joins */
} item;
typedef IR_VECTOR(item) items;

/* An invalid statement vanishes from libclang's tree, sometimes without an error of its own. */
static void require_no_gap(c_function *f, int from, int to)
{
    const char *text = f->source->text;
    for (c_range token = c_token_at(text, from); token.begin < to; token = c_token_at(text, token.end))
        if (text[token.begin] != ';' && !c_token_is(text, token, "__extension__")) {
            f->position = token.begin;
            c_fail(f, "this statement uses a declaration that libclang can't read");
        }
}

static items items_of(c_function *f, CXCursor cursor)
{
    items all = {0};
    c_range whole = c_extent(cursor);
    if (cursor.kind != CXCursor_CompoundStmt) {
        IR_PUSH(f->module, &all, {.cursor = cursor, .extent = whole});
        return all;
    }
    int done = whole.begin + 1;
    IR_EACH (child, c_children(f->source, cursor)) {
        c_range extent = c_extent(child);
        IR_PUSH(f->module, &all, {.cursor = child, .extent = extent});
        if (f->source->errors.count && extent.end > done)
            require_no_gap(f, done, extent.begin);
        done = extent.end;
    }
    if (f->source->errors.count)
        require_no_gap(f, done, whole.end - 1);
    return all;
}

static void plan_block(c_function *f, items all, int index, int begin)
{
    item *target = &all.items[index];
    target->start = index;
    int statement_begin =
        is_label(target->cursor) ? c_extent(without_labels(f, target->cursor)).begin : target->extent.begin;
    IR_EACH (label, f->labels) {
        if (!arrives(label, target->extent, target->extent.begin))
            continue;
        if (!target->block)
            target->block = c_new_stmt(f, IR_BLOCK);
        label->block = target->block;
        if (label->position >= statement_begin)
            give_flag(f, label);
        int first_jump = label->jumps.items[0];
        while (target->start > 0 && first_jump < all.items[target->start].extent.begin)
            target->start--;
        if (first_jump < begin)
            target->start = -1;
    }
    /* Blocks must nest. */
    for (int i = index - 1; i > target->start; i--)
        if (all.items[i].block && all.items[i].start < target->start)
            target->start = all.items[i].start;
}

static void open_blocks(c_function *f, items all, int start)
{
    for (int i = all.count - 1; i > start && f->labels.count; i--)
        if (all.items[i].block && all.items[i].start == start)
            all.items[i].outer = c_switch_list(f, &all.items[i].block->body);
}

static void close_block(c_function *f, const item *before)
{
    c_switch_list(f, before->outer);
    ir_append(f->list, before->block);
    IR_EACH (label, f->labels)
        if (label->block == before->block)
            label->block = NULL;
}

c_value c_sequence(c_function *f, CXCursor cursor, bool is_used)
{
    ir_list *outer_scope = f->scope;
    f->scope = f->list;
    items all = items_of(f, cursor);
    int begin = c_extent(cursor).begin;
    for (int i = 0; i < all.count; i++)
        plan_block(f, all, i, begin);
    open_blocks(f, all, -1);
    IR_EACH (target, all) {
        ir_expr *is_sought = c_is_entering(f, target.extent, begin);
        if (!ir_equals(is_sought, false))
            ir_exit(&ir_if(f->list, is_sought)->body, target.block);
    }

    c_value value = c_void(f);
    for (int i = 0; i < all.count; i++) {
        if (all.items[i].block)
            close_block(f, &all.items[i]);
        open_blocks(f, all, i);
        CXCursor statement = c_pass_labels(f, all.items[i].cursor);
        if (is_used && i == all.count - 1 && clang_isExpression(statement.kind))
            value = c_rvalue(f, statement);
        else
            c_statement(f, statement);
    }
    f->scope = outer_scope;
    return value;
}

void c_sequence_into(c_function *f, ir_list *list, CXCursor cursor)
{
    ir_list *outer = c_switch_list(f, list);
    c_visit visit = c_enter(f, cursor);
    c_sequence(f, cursor, false);
    c_leave(f, visit);
    c_switch_list(f, outer);
}
