/* Gathered rows are analysed as if each array lay far from the next. An access that isn't known to stay in
 * its row finds its array in the directory, and is made to fail its guard if it leaves that. */
#include <stddef.h>

#include "compiler/schedule/scheduler.h"

static void look_up(scheduler *s, ir_list *list, ir_stmt *access, ir_array *directory)
{
    const array_facts *rows = array_facts_of(s->facts, access->array);
    const array_facts *entries = array_facts_of(s->facts, directory);
    ir_expr *far = ir_let(list, "far", ir_add(access->offset, ir_plus(rows->address, -GATHERED_ADDRESS)));
    ir_expr *number = ir_binary(IR_SHR, ir_plus(far, GATHERED_SPACING / 2),
                                ir_like(far, __builtin_ctzll(GATHERED_SPACING)));
    ir_expr *last = ir_plus(ir_div(entries->after, ir_like(far, sizeof(directory_entry))), -1);
    number = ir_let(list, "array", ir_max(ir_min(number, last), ir_like(far, 0)));

    ir_expr *fields[3];
    const size_t offsets[] = {offsetof(directory_entry, base), offsetof(directory_entry, begin),
                              offsetof(directory_entry, end)};
    for (int i = 0; i < 3; i++) {
        fields[i] = ir_var(s->module, IR_I64, "entry");
        ir_load(list, fields[i], directory,
                ir_plus(ir_times(number, sizeof(directory_entry)), (int64_t)offsets[i]));
    }
    ir_expr *near = ir_sub(far, ir_times(number, GATHERED_SPACING));
    ir_expr *is_inside =
        ir_and(ir_le(fields[1], near), ir_le(near, ir_plus(fields[2], -ir_bytes(ir_access_type(access)))));
    access->offset = ir_let(list, "offset",
                            ir_select(is_inside, ir_sub(ir_add(fields[0], near), rows->before), rows->after));
}

void locate_rows(scheduler *s, ir_list *list, ir_array *directory)
{
    ir_list located = {0};
    IR_EACH (stmt, *list) {
        const array_facts *facts = ir_is_access(stmt) ? array_facts_of(s->facts, stmt->array) : NULL;
        if (facts && facts->row_pitch && ir_get(&s->facts->unproven, stmt)) {
            look_up(s, &located, stmt, directory);
        } else if (facts && facts->row_pitch) {
            ir_expr *number, *place;
            split_row_offset(stmt->offset, &number, &place);
            stmt->offset = ir_add(ir_mul(number, facts->row_pitch), place);
        }
        locate_rows(s, &stmt->body, directory);
        locate_rows(s, &stmt->otherwise, directory);
        ir_append(&located, stmt);
    }
    *list = located;
}
