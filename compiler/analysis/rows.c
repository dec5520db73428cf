/* Where a table's rows are evenly spaced, or each has an array of its own, an entry follows from its number.
 * Then rows[i][j] is as affine as a flat subscript. */
#include "compiler/analysis/model.h"
#include "compiler/analysis/polynomial.h"

static row_layout layout_of(const model *m, const row_table *table)
{
    return (row_layout)pin(m->world.known, table->layout)->value.i;
}

ir_expr *entry_value(const model *m, const ir_stmt *load)
{
    IR_EACH (table, m->task->tables.all) {
        if (load->array != table.entries || layout_of(m, &table) == ROWS_SCATTERED)
            continue;
        ir_expr *number = poly_divide_exactly(load->offset, ir_like(load->offset, table.stride));
        if (!number)
            continue;
        return layout_of(m, &table) == ROWS_IN_PLACE ? ir_mul(number, table.pitch)
                                                     : ir_times(number, GATHERED_SPACING);
    }
    return NULL;
}

void split_row_offset(ir_expr *offset, ir_expr **number, ir_expr **place)
{
    int64_t constant = poly_constant(poly_of(offset));
    int64_t near =
        (int64_t)(((uint64_t)constant + GATHERED_SPACING / 2) % GATHERED_SPACING) - GATHERED_SPACING / 2;
    polynomial whole, rest;
    poly_divide(poly_of(ir_plus(offset, -near)), poly_of(ir_like(offset, GATHERED_SPACING)), &whole, &rest);
    *number = poly_expr(whole);
    *place = ir_plus(poly_expr(rest), near);
}

static bool stays_in_row(const model *m, const row_table *table, const model_access *access)
{
    ir_expr *number, *place;
    split_row_offset(access->offset, &number, &place);
    ir_expr *entries_end = array_facts_of(&m->facts, table->entries)->after;
    ir_expr *last = ir_plus(table->after, -ir_bytes(ir_access_type(access->stmt)));
    return layout_of(m, table) == ROWS_ALIKE &&
           scope_is_within(access->scope, ir_times(number, table->stride), ir_like(number, 0),
                           ir_plus(entries_end, -1), &(range){0}) &&
           scope_is_within(access->scope, place, ir_unary(IR_NEG, table->before), last, &(range){0});
}

bool check_gathered_access(model *m, const model_access *access)
{
    ir_stmt *stmt = access->stmt;
    IR_EACH (table, m->task->tables.all) {
        if (stmt->array != table.rows || layout_of(m, &table) == ROWS_IN_PLACE)
            continue;
        array_facts *facts = facts_of_array(m, stmt->array);
        facts->row_pitch = table.pitch;
        span all = {ir_like(table.arrays, -GATHERED_SPACING / 2),
                    ir_plus(ir_times(table.arrays, GATHERED_SPACING), -GATHERED_SPACING / 2)};
        facts->read = all;
        facts->written = stmt->kind == IR_LOAD ? facts->written : all;
        if (!stays_in_row(m, &table, access))
            ir_insert(stmt->module, &m->facts.unproven, stmt);
        return true;
    }
    return false;
}
