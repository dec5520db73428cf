/* Where the analysis knows what a table's entry holds, the load of it becomes that value. The next analysis
 * then sees rows[i][j] as an affine subscript. */
#include "compiler/schedule/restructure/restructurer.h"

bool compute_entries(ir_list list, const task_facts *facts)
{
    IR_EACH_NESTED (stmt, list)
        if (ir_get(&facts->entries, stmt))
            ir_become_assignment(stmt, stmt->var, ir_get(&facts->entries, stmt));
    return facts->entries.entries.count > 0;
}
