/* Finds all that comes from outside. Besides parameters, that is the memory that describes other memory: the
 * pointers in structs and file-scope variables, and the sizes beside them. Plain data is left to the device,
 * as the host would have to fetch it. */
#include <string.h>

#include "compiler/normalise/pass.h"

enum {
    /* A larger file-scope variable is data, even if only a few elements are used. */
    MAX_SETTINGS_BYTES = 256,
    /* Of a struct in a table. A larger step more likely goes over rows of pointers. */
    MAX_TABLE_STRIDE = 1024
};

static input *add_input(normaliser *n, input in, ir_type type, int align)
{
    inputs *all = &n->task->inputs;
    for (int i = 0; i < all->count; i++) {
        input *old = &all->items[i];
        if (old->source == in.source && old->index == in.index && old->offset == in.offset &&
            old->stride == in.stride && (old->array ? IR_PTR : old->value->type) == type)
            return old;
    }
    in.value = ir_var(n->module, type == IR_PTR ? IR_I64 : type, in.name);
    if (type == IR_PTR) {
        in.array = ir_array_new(n->module, IR_GLOBAL, in.name, 0, align);
        in.before = ir_var(n->module, IR_I64, ir_format(n->module, "%s_before", in.name));
        in.after = ir_var(n->module, IR_I64, ir_format(n->module, "%s_after", in.name));
    }
    IR_PUSH(n->module, all, in);
    return &all->items[all->count - 1];
}

static ir_expr *value_of(normaliser *n, const input *in)
{
    return in->array ? ir_address(n->module, in->array) : in->value;
}

const input *norm_input_of(const normaliser *n, const ir_array *array)
{
    for (int i = 0; i < n->task->inputs.count && array; i++)
        if (n->task->inputs.items[i].array == array)
            return &n->task->inputs.items[i];
    return NULL;
}

ir_array *norm_null_array(normaliser *n)
{
    if (!n->task->null_array)
        n->task->null_array = ir_array_new(n->module, IR_GLOBAL, "NULL", 0, 1);
    return n->task->null_array;
}

static void fill_context(normaliser *n, ir_array *array, ir_list *setup)
{
    static const char *const names[] = {"global_id", "local_id", "group_id", "global_size", "local_size"};
    context_vars *vars = n->task->context = IR_NEW(n->module, context_vars);
    ir_expr **fields[] = {vars->global_id, vars->local_id, vars->group_id, vars->global_size,
                          vars->local_size};
    array->bytes = sizeof(int32_t[5][3]);
    array->align = sizeof(int32_t);
    for (int i = 0; i < 15; i++) {
        ir_expr *var = ir_var(n->module, IR_I32, ir_format(n->module, "%s%d", names[i / 3], i % 3));
        fields[i / 3][i % 3] = var;
        ir_store(setup, array, ir_i64(n->module, (int64_t)sizeof(int32_t) * i), var);
    }
}

ir_expr *norm_parameter(normaliser *n, ir_parameter parameter, int index, ir_list *setup)
{
    input in = {.name = parameter.var->name, .source = INPUT_PARAMETER, .index = index};
    if (parameter.role == IR_BY_VALUE)
        return value_of(n, add_input(n, in, parameter.var->type, 1));
    ir_array *array = ir_array_new(n->module, IR_PRIVATE, in.name, parameter.bytes, parameter.align);
    if (parameter.role == IR_RESULT) {
        array->space = IR_GLOBAL;
        n->task->result_array = array;
        return ir_address(n->module, array);
    }
    ir_declare(n->module, setup, array);
    if (parameter.role == IR_CONTEXT) {
        fill_context(n, array, setup);
    } else {
        input *whole = IR_NEW(n->module, input);
        *whole = in;
        ir_put(n->module, &n->aggregates, array, whole);
    }
    return ir_address(n->module, array);
}

ir_array *norm_file_variable(normaliser *n, ir_array *external)
{
    input in = {.name = external->name, .source = INPUT_VARIABLE, .index = external->index};
    ir_array *array = add_input(n, in, IR_PTR, external->align)->array;
    array->bytes = external->bytes;
    return array;
}

/* `text` is some access to it, perhaps through a helper's parameter or a copy. */
static const char *field_name(normaliser *n, const ir_array *array, int64_t offset, const char *text,
                              bool is_object)
{
    const char *member = text ? strrchr(text, '>') : NULL;
    if (text && !member)
        member = strchr(text, '.');
    if (member)
        return ir_format(n->module, "%s%s%s", array->name, is_object ? "." : "->", member + 1);
    if (offset)
        return ir_format(n->module, "byte %lld of %s", (long long)offset, array->name);
    return is_object ? array->name : ir_format(n->module, "*%s", array->name);
}

ir_expr *norm_field(normaliser *n, ir_array *array, int64_t offset, ir_type type, const char *name)
{
    const input *whole = ir_get(&n->aggregates, array);
    input in =
        whole ? *whole
              : (input){.source = INPUT_MEMORY, .index = norm_input_of(n, array) - n->task->inputs.items};
    in.offset = offset;
    in.name = field_name(n, array, offset, name, whole || norm_input_of(n, array)->source == INPUT_VARIABLE);
    return value_of(n, add_input(n, in, type, 1));
}

static bool is_fixed_load(const ir_stmt *stmt)
{
    return stmt->kind == IR_LOAD && stmt->array && stmt->offset->op == IR_CONST;
}

static void read_on_host(normaliser *n, ir_stmt *load)
{
    ir_expr *value = norm_field(n, load->array, load->offset->value.i, load->var->type, load->text);
    ir_become_assignment(load, load->var, value);
}

static bool is_in_known_array(const input *in)
{
    return in && in->source != INPUT_ENTRIES && in->source != INPUT_ROWS;
}

static void read_row(void *context, ir_stmt *stmt, ir_list *out)
{
    norm_edit *e = context;
    normaliser *n = e->n;
    ir_append(out, stmt);
    const input *table =
        stmt->kind == IR_LOAD && stmt->var->type == IR_PTR ? norm_input_of(n, stmt->array) : NULL;
    if (!is_in_known_array(table))
        return;
    norm_linear place = {0};
    norm_add_linear(n, &place, stmt->offset, 1);
    int64_t stride = place.failed ? 0 : norm_linear_stride(&place), bytes = ir_bytes(IR_PTR);
    input in = {.name = table->name,
                .source = INPUT_ENTRIES,
                .index = table - n->task->inputs.items,
                .stride = bytes};
    if (stride > 0 && stride % bytes == 0 && stride <= MAX_TABLE_STRIDE) {
        in.stride = stride;
        in.offset = (place.constant % stride + stride) % stride;
    }
    ir_expr *pointer = stmt->var;
    stmt->var = ir_var(n->module, IR_I64, "row");
    stmt->array = add_input(n, in, IR_PTR, (int)bytes)->array;
    stmt->offset = ir_plus(stmt->offset, -in.offset);
    in.source = INPUT_ROWS;
    in.name = ir_format(n->module, "%s[]", in.name);
    ir_assign(out, pointer, ir_binary(IR_OFFSET, value_of(n, add_input(n, in, IR_PTR, 1)), stmt->var));
    e->changed = true;
}

bool norm_read_rows(normaliser *n)
{
    norm_edit e = {.n = n};
    norm_expand(&n->function->body, read_row, &e);
    return e.changed;
}

bool norm_read_pointers(normaliser *n)
{
    bool changed = false;
    IR_EACH_NESTED (stmt, n->function->body)
        if (is_fixed_load(stmt) && stmt->var->type == IR_PTR &&
            is_in_known_array(norm_input_of(n, stmt->array))) {
            read_on_host(n, stmt);
            changed = true;
        }
    return changed;
}

/* The arrays whose constant places are worth reading on the host. */
static ir_map descriptions(normaliser *n, ir_list all)
{
    ir_map arrays = ir_map_copy(n->module, &n->aggregates), indexed = {0};
    IR_EACH (stmt, all)
        if (ir_is_access(stmt) && stmt->array && stmt->offset->op != IR_CONST)
            ir_insert(n->module, &indexed, stmt->array);
    IR_EACH (in, n->task->inputs) {
        if (in.source == INPUT_MEMORY && in.array)
            ir_insert(n->module, &arrays, n->task->inputs.items[in.index].array);
        if (in.source == INPUT_VARIABLE && in.array->bytes && in.array->bytes <= MAX_SETTINGS_BYTES &&
            !ir_get(&indexed, in.array))
            ir_insert(n->module, &arrays, in.array);
    }
    return arrays;
}

static void read_unwritten_fields(normaliser *n)
{
    ir_list all = ir_flatten(n->function->body), writes = {0};
    ir_map wanted = descriptions(n, all);
    if (!wanted.entries.count)
        return;
    ir_map escaped = norm_escaped_arrays(n);
    IR_EACH (stmt, all)
        if (ir_writes_memory(stmt) && (!stmt->array || ir_get(&wanted, stmt->array)))
            ir_append(&writes, stmt);
    IR_EACH (load, all) {
        if (!is_fixed_load(load) || !ir_get(&wanted, load->array) || load->var->type == IR_PTR)
            continue;
        int64_t offset = load->offset->value.i, bytes = load->array->bytes;
        bool is_fit = !bytes || (offset >= 0 && offset <= bytes - ir_bytes(load->var->type));
        IR_EACH (write, writes)
            if (write->array ? write->array == load->array && norm_may_overlap(n, load, write)
                             : ir_get(&escaped, load->array) != NULL)
                is_fit = false;
        if (is_fit)
            read_on_host(n, load);
    }
}

/* A struct parameter that is still in memory gets all of its bytes as inputs. */
static void fill_aggregate(void *context, ir_stmt *stmt, ir_list *out)
{
    normaliser *n = context;
    ir_array *array = stmt->array;
    ir_append(out, stmt);
    if (stmt->kind != IR_DECLARE || !ir_get(&n->aggregates, array))
        return;
    ir_map escaped = norm_escaped_arrays(n);
    ir_type untyped = ir_integer_type(array->align < 8 ? array->align : 8, false);
    ir_type unit = ir_get(&escaped, array) ? untyped : IR_VOID;
    IR_EACH_NESTED (access, n->function->body)
        if (ir_is_access(access) && access->array == array)
            unit = !unit || unit == ir_access_type(access) ? ir_access_type(access) : untyped;
    if (!unit)
        return;
    if (array->bytes > NORMALISE_MAX_INDEXED_STRUCT)
        norm_unsupported(n, &(ir_stmt){.text = array->name},
                         ir_format(n->module,
                                   "a struct of over %d bytes with a member whose index varies "
                                   "must be passed by pointer",
                                   NORMALISE_MAX_INDEXED_STRUCT));
    for (int64_t at = 0; at + ir_bytes(unit) <= array->bytes; at += ir_bytes(unit))
        ir_store(out, array, ir_i64(n->module, at), norm_field(n, array, at, unit, NULL));
}

static void collect_leaves(ir_expr *a, ir_map *used)
{
    if (a->op == IR_VAR || a->op == IR_ADDRESS)
        ir_insert(a->module, used, a->array ? (const void *)a->array : a);
    for (int i = 0; i < a->count; i++)
        collect_leaves(a->operands[i], used);
}

static bool has_parent(const input *in)
{
    return in->source == INPUT_MEMORY || in->source == INPUT_ENTRIES || in->source == INPUT_ROWS;
}

static void drop_unused(normaliser *n)
{
    ir_map used = {0};
    IR_EACH_NESTED (stmt, n->function->body) {
        IR_EACH_OPERAND (operand, stmt)
            collect_leaves(*operand, &used);
        if (stmt->array)
            ir_insert(n->module, &used, stmt->array);
    }
    inputs *all = &n->task->inputs;
    int *places = ir_alloc(n->module, (all->count + 1) * sizeof *places), kept = 0;
    for (int i = all->count - 1; i >= 0; i--) {
        const input *in = &all->items[i];
        places[i] |= ir_get(&used, in->array ? (const void *)in->array : in->value) != NULL;
        if (places[i] && has_parent(in))
            places[in->index] = true;
        if (places[i] && in->source == INPUT_ROWS)
            places[i - 1] = true;
    }
    ir_map is_field = {0};
    IR_EACH (entry, n->aggregates.entries)
        for (int i = 0; i < all->count; i++)
            if (all->items[i].index == ((const input *)entry.value)->index)
                ir_insert(n->module, &is_field, all->items[i].value);
    for (int i = 0; i < all->count; i++) {
        input in = all->items[i];
        if (!places[i] && !(in.source == INPUT_PARAMETER && in.array && !ir_get(&is_field, in.value)))
            continue;
        if (has_parent(&in))
            in.index = places[in.index];
        places[i] = kept;
        all->items[kept++] = in;
    }
    all->count = kept;
}

void norm_finish_inputs(normaliser *n)
{
    read_unwritten_fields(n);
    if (n->aggregates.entries.count)
        norm_expand(&n->function->body, fill_aggregate, n);
    drop_unused(n);
    n->aggregates = (ir_map){0};
}
