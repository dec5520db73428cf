/* What Vitis HLS needs beside plain C: a port for each array, and pragmas, which stand inside what they
 * describe. Ports have the type of their elements, as HLS sizes a bus by it. */
#include "compiler/emit/emitter.h"

/* Each is a bus of its own. A memory bank takes only so many. */
enum {
    MAX_BUNDLES = 8
};

static const array_view *view_of(const emitter *e, const ir_array *array)
{
    return ir_get(&e->kernel.views, array);
}

static const char *port_name(emitter *e, const array_view *view)
{
    return e->plain_pointers ? view->name : emit_format(e, "%s_buffer", view->name);
}

const char *emit_hls_port(emitter *e, const array_view *view)
{
    array_view port = *view;
    port.written |= view->array->may_overlap; /* another array may be reached through it */
    port.mixed = false;
    const char *pointer = emit_format(e, "%s%s", emit_pointer_type(e, &port), port_name(e, view));
    return e->plain_pointers ? pointer
                             : emit_format(e, "%s, %s %s_offset", pointer, emit_type(e, IR_I64), view->name);
}

/* If so, its start is a whole number of elements into the buffer. */
static bool is_only_indexed(const emitter *e, const array_view *view)
{
    IR_EACH_NESTED (stmt, e->kernel.function->body)
        if (ir_is_access(stmt) && stmt->array == view->array && !emit_index(stmt->offset, view->type))
            return false;
    return true;
}

const char *emit_hls_pointer(emitter *e, const array_view *view)
{
    const array_view *port = view->array->port ? view_of(e, view->array->port) : view;
    const char *type = emit_pointer_type(e, view), *name = view->name;
    if (port->type == view->type && is_only_indexed(e, view))
        return emit_format(e, "%s%s = %s + %s_offset / %d;", type, name, port_name(e, port), name,
                           ir_bytes(view->type));
    return emit_format(e, "%s%s = (%s)((char *)%s + %s_offset);", type, name, type, port_name(e, port), name);
}

static void add_register(ir_text *pragmas, const char *name, const char *suffix)
{
    ir_text_format(pragmas, "#pragma HLS interface s_axilite port=%s%s\n", name, suffix);
}

const char *emit_hls_interface(emitter *e)
{
    ir_text pragmas = {.module = e->module};
    int ports = 0;
    IR_EACH (parameter, e->kernel.function->parameters) {
        if (parameter.role != IR_BUFFER) {
            add_register(&pragmas, emit_var(e, parameter.var), "");
            continue;
        }
        const array_view *view = view_of(e, parameter.array);
        ir_text_format(&pragmas, "#pragma HLS interface m_axi port=%s offset=slave bundle=gmem%d\n",
                       port_name(e, view), ports++ % MAX_BUNDLES);
        add_register(&pragmas, port_name(e, view), "");
        if (!e->plain_pointers)
            add_register(&pragmas, view->name, "_offset");
    }
    add_register(&pragmas, "return", "");
    return ir_text_string(&pragmas);
}

void emit_hls_loop_pragmas(emitter *e, const ir_stmt *loop)
{
    /* A pipeline around a loop would unroll it. */
    if (ir_has_loops(loop->body))
        return;
    ir_text *body = &e->kernel.body;
    ir_text_add(body, "#pragma HLS pipeline II=1\n");
    if (loop->hint != IR_VECTORISE)
        return;
    /* Merged with the loop around it, it would pass its promise on to that. */
    ir_text_add(body, "#pragma HLS loop_flatten off\n");
    IR_EACH (entry, ir_written_arrays(loop->body).entries) {
        const array_view *view = view_of(e, entry.key);
        if (view->array->space == IR_GLOBAL && !view->array->may_overlap)
            ir_text_format(body, "#pragma HLS dependence variable=%s inter false\n", port_name(e, view));
    }
}
