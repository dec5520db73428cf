/* Pointers can only be followed while their places are constant. These passes spell out a choice among a few
 * places, for `buffers[t % 2]` and for `current->data` where `current` is one of several structs. */
#include "compiler/normalise/pass.h"

enum {
    POINTER_BYTES = 8,
    MAX_STRUCTS = 8,
    MAX_UNROLLED = 256, /* statements */
};

static ir_stmt *copy_at(ir_list *out, ir_stmt *access, ir_array *array, ir_expr *offset)
{
    ir_clone(out, ir_only(access), NULL);
    ir_stmt *copy = ir_last(*out);
    copy->array = array;
    copy->offset = offset;
    return copy;
}

static bool indexes_table(const ir_stmt *stmt)
{
    return ir_is_access(stmt) && ir_access_type(stmt) == IR_PTR && stmt->array &&
           stmt->array->space == IR_PRIVATE && stmt->offset->op != IR_CONST && stmt->array->bytes &&
           stmt->array->bytes <= NORMALISE_MAX_POINTER_TABLE;
}

/* `counter` may be NULL, for any index. */
static bool fills_table(ir_list list, ir_expr *counter)
{
    IR_EACH_NESTED (stmt, list)
        if (stmt->kind == IR_STORE && indexes_table(stmt) && (!counter || ir_uses(stmt->offset, counter)))
            return true;
    return false;
}

static void unroll_filling(void *context, ir_stmt *stmt, ir_list *out)
{
    norm_edit *e = context;
    bool is_short = stmt->kind == IR_FOR && stmt->lower->op == IR_CONST && stmt->upper->op == IR_CONST &&
                    stmt->upper->value.u - stmt->lower->value.u <=
                        (uint64_t)MAX_UNROLLED / ir_flatten(ir_only(stmt)).count;
    if (!is_short || stmt->mark || !fills_table(stmt->body, stmt->var)) {
        ir_append(out, stmt);
        return;
    }
    for (int64_t i = stmt->lower->value.i; i < stmt->upper->value.i; i++) {
        ir_clone_apart(out, stmt->body, ir_replacing(stmt->var, ir_like(stmt->var, i)));
    }
    e->changed = true;
}

bool norm_unroll_table_loops(normaliser *n)
{
    if (!fills_table(n->function->body, NULL))
        return false;
    norm_edit e = {.n = n, .changed = norm_recognise_loops(n)};
    if (!e.changed)
        norm_expand(&n->function->body, unroll_filling, &e);
    return e.changed;
}

static void expand_table_access(void *context, ir_stmt *stmt, ir_list *out)
{
    norm_edit *e = context;
    normaliser *n = e->n;
    ir_array *table = stmt->array;
    if (!indexes_table(stmt)) {
        ir_append(out, stmt);
        return;
    }
    e->changed = true;
    norm_linear offset = {0};
    norm_add_linear(n, &offset, stmt->offset, 1);
    int64_t stride = norm_linear_stride(&offset);
    ir_list *rest = out;
    for (int64_t at = 0; at + POINTER_BYTES <= table->bytes; at += POINTER_BYTES) {
        if (stride > 1 && (at - offset.constant % stride) % stride)
            continue;
        ir_expr *place = ir_i64(n->module, at);
        ir_stmt *choice = ir_if(rest, ir_eq(stmt->offset, place));
        copy_at(&choice->body, stmt, table, place);
        rest = &choice->otherwise;
    }
    /* Past the table's end, a load gives a null pointer and a store fails its guard. */
    if (stmt->kind == IR_LOAD)
        ir_assign(rest, stmt->var, ir_like(stmt->var, 0));
    else
        copy_at(rest, stmt, norm_null_array(n), ir_i64(n->module, 0))->value = ir_int(n->module, IR_U8, 0);
}

bool norm_expand_pointer_tables(normaliser *n)
{
    norm_edit e = {.n = n};
    norm_expand(&n->function->body, expand_table_access, &e);
    return e.changed;
}

/* Pointer variables that are only copied among themselves, and the constant places that they start from. */
typedef struct family {
    normaliser *n;
    ir_map numbers; /* of a variable, the i32 variable that replaces it */
    ir_exprs places;
    bool changed;
} family;

static bool is_constant_place(ir_expr *a)
{
    return a->op == IR_CONST || a->op == IR_ADDRESS ||
           (a->op == IR_OFFSET && a->operands[0]->op == IR_ADDRESS && a->operands[1]->op == IR_CONST);
}

/* The position in `places` of a pointer's value, or NULL if it is no choice among a few. */
static ir_expr *number_of(family *f, ir_expr *pointer, ir_list all)
{
    ir_module *module = f->n->module;
    if (is_constant_place(pointer)) {
        int at = 0;
        while (at < f->places.count && f->places.items[at] != pointer)
            at++;
        if (at == f->places.count)
            IR_PUSH(module, &f->places, pointer);
        return at < MAX_STRUCTS ? ir_int(module, IR_I32, at) : NULL;
    }
    if (pointer->op == IR_SELECT) {
        ir_expr *a = number_of(f, pointer->operands[1], all), *b = number_of(f, pointer->operands[2], all);
        return a && b ? ir_select(pointer->operands[0], a, b) : NULL;
    }
    if (pointer->op != IR_VAR || ir_get(&f->numbers, pointer))
        return ir_get(&f->numbers, pointer);
    ir_put(module, &f->numbers, pointer, ir_var(module, IR_I32, pointer->name));
    IR_EACH (stmt, all)
        if (stmt->var == pointer && (stmt->kind != IR_ASSIGN || !number_of(f, stmt->value, all)))
            return NULL;
    return ir_get(&f->numbers, pointer);
}

static ir_expr *root_of(ir_expr *pointer)
{
    return pointer->op == IR_OFFSET ? pointer->operands[0] : pointer;
}

/* The pointer that the number stands for. */
static ir_expr *place_numbered(const family *f, ir_expr *number)
{
    ir_expr *place = f->places.items[f->places.count - 1];
    for (int i = f->places.count - 2; i >= 0; i--)
        place = ir_select(ir_eq(number, ir_like(number, i)), f->places.items[i], place);
    return place;
}

static void number_assignment(void *context, ir_stmt *stmt, ir_list *out)
{
    family *f = context;
    if (stmt->var && ir_get(&f->numbers, stmt->var)) {
        stmt->value = number_of(f, stmt->value, (ir_list){0});
        stmt->var = ir_get(&f->numbers, stmt->var);
    }
    ir_append(out, stmt);
}

static bool is_choice(ir_expr *a)
{
    return a->op == IR_SELECT ? is_choice(a->operands[1]) && is_choice(a->operands[2]) : is_constant_place(a);
}

static void branch_on_choice(void *context, ir_stmt *stmt, ir_list *out)
{
    family *f = context;
    ir_expr *root = ir_is_access(stmt) && !stmt->array ? root_of(stmt->offset) : NULL;
    ir_expr *rest = root && root != stmt->offset ? stmt->offset->operands[1] : ir_i64(f->n->module, 0);
    if (root && root->op == IR_CONST && stmt->kind == IR_LOAD && stmt->var->type == IR_PTR) {
        ir_become_assignment(stmt, stmt->var, root);
        f->changed = true;
    }
    if (!root || root->op != IR_SELECT || rest->op != IR_CONST || !is_choice(root)) {
        ir_append(out, stmt);
        return;
    }
    ir_stmt *choice = ir_if(out, root->operands[0]);
    for (int i = 1; i <= 2; i++) {
        ir_list copy = {0};
        branch_on_choice(f, copy_at(&copy, stmt, NULL, ir_binary(IR_OFFSET, root->operands[i], rest)),
                         i == 1 ? &choice->body : &choice->otherwise);
    }
    f->changed = true;
}

static void replace_family(family *f)
{
    ir_list *body = &f->n->function->body;
    ir_map places = {0};
    IR_EACH (entry, f->numbers.entries)
        ir_put(f->n->module, &places, entry.key, place_numbered(f, entry.value));
    norm_expand(body, number_assignment, f);
    ir_rewrite(*body, &places);
    f->changed = places.entries.count > 0;
    norm_expand(body, branch_on_choice, f);
}

bool norm_choose_structs(normaliser *n)
{
    ir_list all = ir_flatten(n->function->body);
    IR_EACH (stmt, all) {
        family f = {.n = n};
        if (!ir_is_access(stmt) || stmt->array || ir_access_type(stmt) != IR_PTR ||
            !number_of(&f, root_of(stmt->offset), all))
            continue;
        replace_family(&f);
        if (f.changed)
            return true;
    }
    return false;
}
