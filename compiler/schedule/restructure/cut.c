/* Cuts a loop into several. A value that a later piece needs is computed again if that gives the same value.
 * Otherwise it gets an element for each iteration in a temporary array, as does a local array. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/restructure/restructurer.h"

enum {
    TEMPORARY_ALIGN = 16
};

typedef struct piece {
    ir_list own, whole;
    int repeats; /* how many of the repeatable statements stand before it */
    ir_map lost; /* the variables that those don't restore */
} piece;

typedef struct cutter {
    restructurer *r;
    ir_stmt *loop;
    IR_VECTOR(piece) pieces;
    ir_list repeatable;
    ir_map outliving;
    span values;  /* of the counter, once a temporary needs them */
    ir_map homes; /* a variable or a local array to its temporary */
    ir_list declarations;
    ir_expr *bytes;
} cutter;

ir_list *core_of(restructurer *r, ir_stmt *loop)
{
    ir_list *list = &loop->body;
    for (ir_stmt *test; (test = ir_last(*list)) && test->kind == IR_IF && !test->otherwise.count;
         list = &test->body) {
        ir_map later = ir_assigned_vars(test->body);
        if (ir_uses_any(test->condition, &later) ||
            !may_repeat(r, loop, ir_slice(*list, 0, list->count - 1), test->body))
            break;
    }
    return list;
}

static void find_pieces(cutter *c, ir_list core, positions cuts)
{
    ir_module *module = c->r->module;
    ir_map lost = {0};
    for (int i = 0, begin = 0; i <= cuts.count; i++) {
        int end = i < cuts.count ? cuts.items[i] : core.count;
        ir_list own = ir_slice(core, begin, end);
        IR_PUSH(module, &c->pieces,
                (piece){.own = own, .repeats = c->repeatable.count, .lost = ir_map_copy(module, &lost)});
        for (int k = 0; k < own.count && i < cuts.count; k++) {
            ir_stmt *stmt = own.items[k];
            bool repeats = !ir_get(&c->outliving, stmt->var) && !stmt->body.count;
            IR_EACH_OPERAND (operand, stmt)
                repeats = repeats && !ir_uses_any(*operand, &lost) && !ir_uses_any(*operand, &c->outliving);
            repeats = repeats && is_repeatable(c->r, c->loop, stmt);
            if (repeats)
                ir_append(&c->repeatable, stmt);
            IR_EACH (entry, ir_assigned_vars(ir_only(stmt)).entries)
                ir_put(module, &lost, entry.key, repeats ? NULL : entry.key);
        }
        begin = end;
    }
}

/* A variable that outlives an iteration stays with one piece. */
static bool divides_outliving(const cutter *c)
{
    ir_map users = {0};
    IR_EACH (p, c->pieces) {
        ir_map read = ir_read_vars(p.own), assigned = ir_assigned_vars(p.own);
        IR_EACH (entry, c->outliving.entries)
            if ((ir_get(&read, entry.key) || ir_get(&assigned, entry.key)) &&
                !ir_insert(c->r->module, &users, entry.key))
                return true;
    }
    return false;
}

/* Where this iteration's share of a temporary starts. Declares that, if it is new. */
static ir_expr *share_of(cutter *c, const void *key, const char *name, ir_expr *bytes)
{
    if (!c->values.begin)
        c->values = span_of_counter(c->r->model, c->loop);
    if (!c->values.begin || !is_known(c->r->known, bytes))
        return NULL;
    if (!ir_get(&c->homes, key)) {
        ir_expr *all = ir_mul(ir_max(ir_sub(c->values.end, c->values.begin), ir_like(bytes, 0)), bytes);
        ir_put(c->r->module, &c->homes, key,
               declare_temporary(&c->declarations, name ?: "values", all, TEMPORARY_ALIGN));
        c->bytes = ir_add(c->bytes, all);
    }
    return ir_mul(ir_sub(ir_cast(IR_I64, c->loop->var), c->values.begin), bytes);
}

static ir_expr *place_of(cutter *c, ir_expr *var)
{
    return share_of(c, var, var->name, ir_i64(var->module, ir_bytes(var->type)));
}

/* From the last piece to the first, as each tells those before it what to save. */
static bool pass_variables(cutter *c)
{
    ir_map wanted = {0};
    for (int i = c->pieces.count - 1; i >= 0; i--) {
        piece *p = &c->pieces.items[i];
        ir_list body = {0};
        ir_clone(&body, p->own, NULL);
        IR_EACH (entry, ir_assigned_vars(p->own).entries) {
            ir_expr *var = ir_get(&wanted, entry.key);
            if (!var)
                continue;
            ir_store(&body, ir_get(&c->homes, var), place_of(c, var), var);
            ir_put(var->module, &wanted, var, NULL);
        }
        ir_clone(&p->whole, ir_slice(c->repeatable, 0, p->repeats), NULL);
        IR_EACH (entry, ir_exposed_vars(body).entries) {
            ir_expr *var = ir_get(&p->lost, entry.key);
            if (!var)
                continue;
            ir_expr *place = place_of(c, var);
            if (!place)
                return false;
            ir_load(&p->whole, var, ir_get(&c->homes, var), place);
            ir_insert(var->module, &wanted, var);
        }
        ir_extend(&p->whole, body);
    }
    return true;
}

static bool is_accessed_after(const cutter *c, int first, const ir_array *array)
{
    for (int i = first + 1; i < c->pieces.count; i++)
        IR_EACH_NESTED (stmt, c->pieces.items[i].own)
            if (stmt->array == array)
                return true;
    return false;
}

/* A guard would no longer keep an access to its own share, and each share must be aligned. */
static bool may_expand(const cutter *c, const ir_array *array, ir_expr *bytes)
{
    IR_EACH_NESTED (stmt, c->loop->body)
        if (stmt->array == array && ir_is_access(stmt) &&
            (ir_get(&c->r->facts->unproven, stmt) ||
             !holds(c->r->known, poly_is_multiple(c->r->known, bytes, ir_bytes(ir_access_type(stmt))))))
            return false;
    return true;
}

static bool expand_array(cutter *c, ir_stmt *declaration)
{
    ir_array *array = declaration->array;
    ir_expr *bytes = declaration->value ?: ir_i64(c->r->module, array->bytes);
    ir_expr *share = may_expand(c, array, bytes) ? share_of(c, array, array->name, bytes) : NULL;
    if (!share)
        return false;
    ir_become_block(declaration, (ir_list){0});
    IR_EACH (p, c->pieces) {
        IR_EACH_NESTED (stmt, p.whole) {
            if (stmt->array != array)
                continue;
            stmt->array = ir_get(&c->homes, array);
            stmt->offset = ir_add(share, stmt->offset);
        }
    }
    return true;
}

static bool pass_arrays(cutter *c)
{
    for (int i = 0; i < c->pieces.count; i++)
        IR_EACH (stmt, c->pieces.items[i].whole)
            if (stmt->kind == IR_DECLARE && is_accessed_after(c, i, stmt->array) && !expand_array(c, stmt))
                return false;
    return true;
}

bool cut_loop(restructurer *r, ir_stmt *loop, positions cuts, int percent, ir_list *out)
{
    cutter c = {.r = r, .loop = loop, .bytes = ir_i64(r->module, 0)};
    IR_EACH (outliving, facts_of(r, loop)->reductions)
        ir_insert(r->module, &c.outliving, outliving.var);
    ir_list *core = core_of(r, loop);
    if (c.outliving.entries.count && core != &loop->body)
        return false;
    find_pieces(&c, *core, cuts);
    if (divides_outliving(&c) || !pass_variables(&c) || !pass_arrays(&c) ||
        (c.declarations.count && !can_afford(r, c.bytes, percent)))
        return false;

    ir_note_change(loop, "distributed");
    IR_EACH (declaration, c.declarations) {
        declaration->at = loop->at;
        ir_note_change(loop, ir_format(r->module, "'%s' passes through scratch", declaration->array->name));
    }
    ir_extend(out, c.declarations);
    IR_EACH (p, c.pieces) {
        *core = p.whole;
        copy_loop(out, loop);
    }
    return true;
}
