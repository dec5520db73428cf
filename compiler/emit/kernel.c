/* Whole kernels: how each dialect receives arguments, and the declarations that precede the body. */
#include <inttypes.h>

#include "compiler/emit/emitter.h"
#include "compiler/ir/verify.h"

/* What leads up to a kernel's body. */
typedef struct head {
    ir_text parameters, declarations;
    ir_text arguments; /* on the host, what the entry passes to the function with the body */
} head;

static bool is_host(const emitter *e)
{
    return e->target->dialect == JIT_HOST_C;
}

static void add_item(ir_text *list, int depth, const char *item)
{
    ir_text_format(list, "%s\n%*s%s", list->bytes.count ? "," : "", 4 * depth, "", item);
}

static void add_pointer(emitter *e, head *h, const array_view *view, const char *address)
{
    const char *type = emit_pointer_type(e, view), *promise = view->is_exclusive ? e->dialect->no_alias : "";
    add_item(&h->parameters, 1, emit_format(e, "%s%s%s", type, promise, view->name));
    add_item(&h->arguments, 2, emit_format(e, "(%s)(%s)", type, address));
}

static void add_buffer(emitter *e, head *h, const array_view *view, int position)
{
    if (is_host(e)) {
        add_pointer(
            e, h, view,
            emit_format(e, "*(char **)arguments[%d] + *(long *)arguments[%d]", position, position + 1));
        return;
    }
    if (e->target->dialect == JIT_HLS_C) {
        add_item(&h->parameters, 1, emit_hls_port(e, view));
        if (!e->plain_pointers)
            ir_text_line(&h->declarations, 1, emit_hls_pointer(e, view));
        return;
    }
    array_view bytes = *view;
    bytes.type = IR_U8;
    const char *name = view->name, *type = emit_pointer_type(e, view);
    add_item(&h->parameters, 1,
             emit_format(e, "%s%s%s_buffer, %s %s_offset", emit_pointer_type(e, &bytes),
                         view->is_exclusive ? e->dialect->no_alias : "", name, emit_type(e, IR_I64), name));
    ir_text_line(&h->declarations, 1,
                 emit_format(e, "%s%s = (%s)(%s_buffer + %s_offset);", type, name, type, name, name));
}

static void add_scalar(emitter *e, head *h, ir_expr *var, int position)
{
    const char *type = emit_type(e, emit_memory_type(var->type));
    ir_insert(e->module, &e->kernel.bound, var);
    add_item(&h->parameters, 1, emit_format(e, "%s %s", type, emit_var(e, var)));
    add_item(&h->arguments, 2, emit_format(e, "*(%s *)arguments[%d]", type, position));
}

/* Kernels share them, as OpenCL may have only 64 KB for all of a program's. */
static void add_table(emitter *e, array_view *view)
{
    IR_EACH (table, e->tables)
        if (table->array == view->array && table->type == view->type && table->align == view->align) {
            view->name = table->name;
            return;
        }
    IR_PUSH(e->module, &e->tables, view);
    view->name = emit_format(e, "%s_table%d", emit_identifier(e->module, view->array->name), e->tables.count);
    ir_text_format(&e->prelude, "\n%s\n", emit_array_definition(e, view));
}

static void add_array(emitter *e, head *h, array_view *view)
{
    const ir_array *array = view->array;
    ir_put(e->module, &e->kernel.views, array, view);
    if (array->space == IR_CONSTANT) {
        add_table(e, view);
        return;
    }
    view->name = emit_name(e, array->name);
    if (array->space == IR_LOCAL && is_host(e))
        add_pointer(e, h, view, emit_format(e, "(char *)local_memory + %" PRIu64, view->place));
    else if (array->space != IR_GLOBAL)
        ir_text_line(&h->declarations, 1, emit_array_definition(e, view));
}

static void add_inputs(emitter *e, head *h)
{
    uint64_t local_bytes;
    array_views views = emit_view_arrays(e->kernel.function, &local_bytes);
    IR_EACH (view, views)
        add_array(e, h, view);
    int position = 0;
    IR_EACH (parameter, e->kernel.function->parameters) {
        if (parameter.role == IR_BUFFER)
            add_buffer(e, h, ir_get(&e->kernel.views, parameter.array), position);
        else
            add_scalar(e, h, parameter.var, position);
        position += parameter.role == IR_BUFFER ? 2 : 1;
    }
}

/* The IR may read a variable that was never assigned, and C may not. */
static void declare_locals(emitter *e, head *h)
{
    enum {
        PER_LINE = 8
    };
    ir_map exposed = ir_exposed_vars(e->kernel.function->body), declared = {0};
    IR_EACH (first, e->kernel.locals.entries) {
        if (ir_get(&declared, first.key))
            continue;
        ir_type type = emit_held_type(e, first.key);
        ir_text names = {.module = e->module};
        int count = 0;
        IR_EACH (entry, e->kernel.locals.entries) {
            if (emit_held_type(e, entry.key) != type || !ir_insert(e->module, &declared, entry.key))
                continue;
            ir_text_format(&names, "%s%s",
                           !count             ? ""
                           : count % PER_LINE ? ", "
                                              : ",\n        ",
                           emit_var(e, entry.key));
            if (ir_get(&exposed, entry.key))
                ir_text_format(&names, " = %s", emit_expr(e, ir_int(e->module, type, 0)));
            count++;
        }
        ir_text_line(&h->declarations, 1,
                     emit_format(e, "%s %s;", emit_type(e, type), ir_text_string(&names)));
    }
}

static const char *opening(emitter *e)
{
    const ir_function *kernel = e->kernel.function;
    const int *size = kernel->local_size;
    int resident = kernel->min_resident_groups;
    switch (e->target->dialect) {
    case JIT_OPENCL_C:
        return emit_format(e, "__kernel __attribute__((reqd_work_group_size(%d, %d, %d)))\nvoid %s", size[0],
                           size[1], size[2], kernel->name);
    case JIT_CUDA_C:
        return emit_format(e, "extern \"C\" __global__ __launch_bounds__(%d%s)\nvoid %s",
                           emit_group_items(kernel), resident ? emit_format(e, ", %d", resident) : "",
                           kernel->name);
    case JIT_HLS_C:
        return emit_format(e, "void %s", kernel->name);
    default:
        /* Compilers only heed `restrict` on parameters. */
        return emit_format(e, "static __attribute__((noinline))\nvoid %s_body", kernel->name);
    }
}

static void add_kernel(emitter *e, ir_text *out, ir_function *kernel)
{
    ir_verify(kernel, IR_KERNEL_FORM);
    kernel = lower_kernel(kernel, e->dialect);
    ir_text empty = {.module = e->module};
    e->kernel = (struct kernel_state){.function = kernel, .at = kernel->at, .body = empty};
    head h = {empty, empty, empty};
    add_inputs(e, &h);
    if (is_host(e)) {
        add_item(&h.parameters, 1,
                 "const unsigned long *restrict group_id, const unsigned long *restrict groups");
        add_item(&h.arguments, 2, "group_id, groups");
    }
    emit_statements(e, kernel->body, 1);
    declare_locals(e, &h);

    ir_text_format(out, "\n%s(%s)\n{\n%s%s%s%s}\n", opening(e),
                   h.parameters.bytes.count ? ir_text_string(&h.parameters) : "void",
                   e->target->dialect == JIT_HLS_C ? emit_hls_interface(e) : "",
                   ir_text_string(&h.declarations), h.declarations.bytes.count ? "\n" : "",
                   ir_text_string(&e->kernel.body));
    if (is_host(e))
        ir_text_format(out,
                       "\nvoid %s(void *const *arguments, const unsigned long *group_id,\n"
                       "    const unsigned long *groups, void *local_memory)\n"
                       "{\n    %s_body(%s);\n%s}\n",
                       kernel->name, kernel->name, ir_text_string(&h.arguments),
                       e->kernel.streams ? emit_stream_fence() : "");
}

const char *emit_source(ir_module *module, ir_functions kernels, const emit_options *options)
{
    ir_text out = {.module = module};
    emitter e = {
        .module = module,
        .target = options->target,
        .dialect = emit_dialects[options->target->dialect],
        .strict_math = options->strict_math,
        .plain_pointers = options->plain_pointers,
        .directives = out,
        .prelude = out,
    };
    emit_directive(&e, e.dialect->includes);
    if (options->strict_math)
        emit_directive(&e, e.dialect->strict_math);
    IR_EACH (kernel, kernels)
        add_kernel(&e, &out, kernel);
    const char *source = ir_format(module, "%s%s%s", ir_text_string(&e.directives),
                                   ir_text_string(&e.prelude), ir_text_string(&out));
    return source + (*source == '\n');
}
