/* Variables, arrays, and the statements that reach into arrays. SPIR-V has no rules of aliasing by type. */
#include "compiler/emit/spirv/writer.h"

enum {
    MAX_ROW = 1 << 15 /* elements of a constant, as an instruction has fewer than 65536 words */
};

static const SpvStorageClass storage_of[] = {
    [IR_PRIVATE] = SpvStorageClassFunction,
    [IR_LOCAL] = SpvStorageClassWorkgroup,
    [IR_CONSTANT] = SpvStorageClassUniformConstant,
    [IR_GLOBAL] = SpvStorageClassCrossWorkgroup,
};

/* Variables */

static SpvId define_variable(spirv_writer *w, SpvId type, const char *name, spirv_words storage_and_value)
{
    SpvStorageClass storage = storage_and_value.items[0];
    SpvId id = spirv_define(w, storage == SpvStorageClassFunction ? VARIABLES : DECLARATIONS, SpvOpVariable,
                            spirv_pointer_type(w, storage, type), storage_and_value);
    return spirv_name(w, id, name);
}

SpvId spirv_new_variable(spirv_writer *w, SpvStorageClass storage, SpvId type, const char *name)
{
    return define_variable(w, type, name, WORDS(storage));
}

SpvId spirv_variable(spirv_writer *w, ir_expr *var)
{
    SpvId id = spirv_get(&w->kernel.variables, var);
    if (id)
        return id;
    id = spirv_new_variable(w, SpvStorageClassFunction, spirv_type(w, var->type),
                            emit_identifier(w->module, var->name));
    return spirv_put(w, &w->kernel.variables, var, id);
}

/* Pointers */

typedef struct pointer {
    SpvId id;
    ir_space space;
    ir_type pointee;
} pointer;

static SpvId pointer_type(spirv_writer *w, ir_space space, ir_type pointee)
{
    return spirv_pointer_type(w, storage_of[space], spirv_type(w, pointee));
}

static pointer cast(spirv_writer *w, pointer p, ir_type pointee)
{
    SpvId type = pointer_type(w, p.space, pointee);
    if (type != pointer_type(w, p.space, p.pointee))
        p.id = spirv_define(w, CODE, SpvOpBitcast, type, WORDS(p.id));
    p.pointee = pointee;
    return p;
}

static pointer advance(spirv_writer *w, pointer p, SpvId elements)
{
    p.id = spirv_define(w, CODE, SpvOpInBoundsPtrAccessChain, pointer_type(w, p.space, p.pointee),
                        WORDS(p.id, elements));
    return p;
}

static SpvId address(spirv_writer *w, const ir_stmt *access, ir_type type)
{
    const array_view *view = ir_get(&w->kernel.views, access->array);
    pointer p = {spirv_get(&w->kernel.starts, access->array), access->array->space, view->type};
    ir_expr *index = emit_index(access->offset, view->type);
    if (!index)
        p = cast(w, p, IR_U8);
    return cast(w, advance(w, p, spirv_value(w, index ? index : access->offset)), type).id;
}

/* Arrays */

SpvId spirv_buffer_type(spirv_writer *w)
{
    return pointer_type(w, IR_GLOBAL, IR_U8);
}

void spirv_open_buffer(spirv_writer *w, const array_view *view, SpvId buffer, SpvId offset)
{
    pointer start = cast(w, advance(w, (pointer){buffer, IR_GLOBAL, IR_U8}, offset), view->type);
    spirv_put(w, &w->kernel.starts, view->array, spirv_name(w, start.id, view->name));
}

static SpvId array_type(spirv_writer *w, SpvId element, int64_t count)
{
    SpvId length = spirv_constant(w, ir_i64(w->module, count));
    return spirv_declare_type(w, SpvOpTypeArray, WORDS(element, length));
}

/* Zeros follow the data. */
static SpvId constant_row(spirv_writer *w, const array_view *view, SpvId type, int64_t first, int64_t count)
{
    spirv_words elements = {0};
    for (int64_t i = first; i < first + count; i++) {
        int64_t at = i * ir_bytes(view->type);
        ir_value value =
            at < view->array->bytes ? ir_value_read(view->type, view->array->data + at) : (ir_value){0};
        IR_PUSH(w->module, &elements, spirv_constant(w, ir_const(w->module, view->type, value)));
    }
    return spirv_define(w, DECLARATIONS, SpvOpConstantComposite, type, elements);
}

static SpvId constant_table(spirv_writer *w, const array_view *view, int64_t count, const char *name)
{
    int64_t row_count = (count + MAX_ROW - 1) / MAX_ROW, width = (count + row_count - 1) / row_count;
    SpvId row_type = array_type(w, spirv_type(w, view->type), width),
          type = array_type(w, row_type, row_count);
    spirv_words rows = {0};
    for (int64_t row = 0; row < row_count; row++)
        IR_PUSH(w->module, &rows, constant_row(w, view, row_type, row * width, width));
    SpvId content = spirv_define(w, DECLARATIONS, SpvOpConstantComposite, type, rows);
    SpvId table = define_variable(w, type, name, WORDS(storage_of[IR_CONSTANT], content));
    spirv_add(w, DECORATIONS, SpvOpDecorate, WORDS(table, SpvDecorationConstant));
    return table;
}

void spirv_declare_array(spirv_writer *w, const array_view *view)
{
    const ir_array *array = view->array;
    int size = ir_bytes(view->type);
    int64_t count = (array->bytes + size - 1) / size;
    /* Drivers take variables of the module that have one name for the same. */
    const char *name = ir_format(w->module, "%s.%s.%d", w->kernel.function->name, view->name,
                                 w->kernel.starts.entries.count);
    SpvId whole = array->space == IR_CONSTANT
                      ? constant_table(w, view, count, name)
                      : spirv_new_variable(w, storage_of[array->space],
                                           array_type(w, spirv_type(w, view->type), count), name);
    spirv_add(w, DECORATIONS, SpvOpDecorate, WORDS(whole, SpvDecorationAlignment, view->align));
    SpvId start =
        spirv_define(w, CODE, SpvOpBitcast, pointer_type(w, array->space, view->type), WORDS(whole));
    spirv_put(w, &w->kernel.starts, array, spirv_name(w, start, view->name));
}

/* Accesses */

static ir_expr *atomic(spirv_writer *w, const ir_stmt *stmt)
{
    static const SpvOp instructions[][2] = {
        [IR_ATOMIC_ADD] = {SpvOpAtomicIAdd},
        [IR_ATOMIC_MIN] = {SpvOpAtomicUMin, SpvOpAtomicSMin},
        [IR_ATOMIC_MAX] = {SpvOpAtomicUMax, SpvOpAtomicSMax},
        [IR_ATOMIC_AND] = {SpvOpAtomicAnd},
        [IR_ATOMIC_OR] = {SpvOpAtomicOr},
        [IR_ATOMIC_XOR] = {SpvOpAtomicXor},
        [IR_ATOMIC_EXCHANGE] = {SpvOpAtomicExchange},
        [IR_ATOMIC_COMPARE_EXCHANGE] = {SpvOpAtomicCompareExchange},
    };
    ir_type type = atomic_working_type(stmt);
    if (ir_bytes(type) == 8) {
        if (!w->target->has_atomics_64)
            spirv_unsupported(w, "64-bit atomics");
        spirv_require(w, SpvCapabilityInt64Atomics);
    }
    SpvId place = address(w, stmt, type);
    SpvId scope = spirv_u32(w, stmt->array->space == IR_LOCAL ? SpvScopeWorkgroup : SpvScopeDevice);
    SpvId relaxed = spirv_u32(w, SpvMemorySemanticsMaskNone);
    SpvId value = spirv_value(w, ir_bitcast(type, stmt->value));
    SpvId expected = stmt->other ? spirv_value(w, ir_bitcast(type, stmt->other)) : 0;
    SpvId old = spirv_compute(w, instructions[stmt->atomic][ir_is_signed(type)], type,
                              expected ? WORDS(place, scope, relaxed, relaxed, value, expected)
                                       : WORDS(place, scope, relaxed, value));
    return ir_bitcast(stmt->value->type, spirv_stand_in(w, type, old));
}

ir_expr *spirv_access(spirv_writer *w, const ir_stmt *access)
{
    if (access->kind == IR_ATOMIC)
        return atomic(w, access);
    ir_type type = emit_memory_type(ir_access_type(access));
    int align = ir_bytes(w->target->gpu_schedules ? type : ir_element(type));
    SpvId place = address(w, access, type);
    if (access->kind == IR_STORE) {
        SpvId value = spirv_value(w, ir_cast(type, access->value));
        spirv_add(w, CODE, SpvOpStore, WORDS(place, value, SpvMemoryAccessAlignedMask, align));
        return NULL;
    }
    SpvId value = spirv_compute(w, SpvOpLoad, type, WORDS(place, SpvMemoryAccessAlignedMask, align));
    return ir_cast(access->var->type, spirv_stand_in(w, type, value));
}
