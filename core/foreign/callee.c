#include "core/foreign/callee.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/graphs/graph.h"

tornado_status callee_open(callee *made, const char *path, const char *entry)
{
    if (!entry)
        return fail_null("kernel's name", NULL);
    made->name = strdup(entry);
    return made->name ? kernel_file_open(path, &made->file) : fail_out_of_memory();
}

void callee_destroy(callee *c)
{
    kernel_file_close(c->file);
    free(c->name);
    free(c->backend);
}

void declaration_free(declaration *d)
{
    if (!d)
        return;
    callee_destroy(&d->callee);
    for (int i = 0; i < d->signature.parameter_count; i++)
        free((char *)d->parameters[i].name);
    free(d);
}

/* Only a caller that makes the list without the macros can fail this. */
static bool is_well_formed(const tornado_argument_ *argument)
{
    if (!argument->value || (unsigned)argument->kind > TORNADO_IS_AGGREGATE_ || argument->bytes > INT32_MAX)
        return false;
    const tornado_array_use_ *use = argument->kind == TORNADO_IS_ARRAY_USE_ ? argument->value : NULL;
    return !use || (unsigned)use->access <= TORNADO_OVERWRITES_;
}

static tornado_status declare_parameter(declaration *d, const tornado_argument_ *argument, const void **value)
{
    static const jit_value_kind kinds[] = {
        [TORNADO_IS_ARRAY_USE_] = JIT_POINTER, [TORNADO_IS_BOOL_] = JIT_BOOL,
        [TORNADO_IS_SIGNED_] = JIT_SIGNED,     [TORNADO_IS_UNSIGNED_] = JIT_UNSIGNED,
        [TORNADO_IS_REAL_] = JIT_FLOAT,        [TORNADO_IS_AGGREGATE_] = JIT_STRUCT,
    };
    int index = d->signature.parameter_count;
    if (index == TORNADO_MAX_ARGUMENTS_)
        return fail(TORNADO_ERROR_ARGUMENT, "it has more than %d arguments", TORNADO_MAX_ARGUMENTS_);
    if (argument->kind == TORNADO_IS_BARE_POINTER_)
        return fail(TORNADO_ERROR_ARGUMENT,
                    "argument %d is a pointer: put it in TORNADO_IN(), TORNADO_OUT() or TORNADO_INOUT()",
                    index);
    if (!is_well_formed(argument))
        return fail(TORNADO_ERROR_ARGUMENT, "argument %d has no value, or a kind or size that none can have",
                    index);

    jit_parameter parameter = {.kind = kinds[argument->kind], .bytes = argument->bytes};
    char label[sizeof "argument -2147483648"];
    snprintf(label, sizeof label, "argument %d", index);
    parameter.name = label;
    *value = argument->value;
    if (parameter.kind == JIT_POINTER) {
        const tornado_array_use_ *use = argument->value;
        parameter = (jit_parameter){use->spelling ?: label, JIT_POINTER, sizeof use->pointer};
        d->accesses[index] = use->access;
        *value = &use->pointer;
    } else if (parameter.kind != JIT_STRUCT && parameter.bytes > sizeof(uint64_t)) {
        return fail(TORNADO_ERROR_UNSUPPORTED, "%s is a number of more than 64 bits", label);
    }
    parameter.name = strdup(parameter.name);
    d->parameters[d->signature.parameter_count++] = parameter;
    return parameter.name ? TORNADO_OK : fail_out_of_memory();
}

/* Takes over the callee, whose making ended with `status`. */
static tornado_status add(tornado_graph *graph, const char *name, callee *c, tornado_status status,
                          const tornado_argument_ *list, const char *where)
{
    declaration *d = calloc(1, sizeof *d);
    if (!d) {
        callee_destroy(c);
        return graph_keep(graph, fail_out_of_memory(), where);
    }
    d->callee = *c;
    d->signature.parameters = d->parameters;
    const void *values[TORNADO_MAX_ARGUMENTS_ + 1];
    if (status == TORNADO_OK && !list)
        status = fail_null("list of arguments", NULL);
    for (int i = 0; status == TORNADO_OK && list && list[i].kind != TORNADO_IS_PADDING_; i++)
        status = declare_parameter(d, &list[i], &values[i]);
    if (status == TORNADO_OK)
        return graph_add_foreign_task(graph, name, d, values, where);
    declaration_free(d);
    return graph_keep(graph, status, where);
}

tornado_status tornado_prebuilt_task_(tornado_graph *graph, const char *name, const char *file,
                                      const char *entry, const tornado_argument_ *list, const char *where)
{
    callee c = {0};
    return add(graph, name, &c, callee_open(&c, file, entry), list, where);
}

static tornado_status name_function(callee *c, const char *spelling, const char *backend_name)
{
    if (!c->function)
        return fail_null("function", NULL);
    c->name = strdup(spelling ?: "the library task");
    if (backend_name) {
        excerpt trimmed = trim(backend_name, strlen(backend_name));
        c->backend = strndup(trimmed.start, trimmed.length);
    }
    return c->name && (c->backend || !backend_name) ? TORNADO_OK : fail_out_of_memory();
}

tornado_status tornado_library_task_(tornado_graph *graph, const char *name, const char *backend_name,
                                     tornado_library_function *function, const char *spelling, void *data,
                                     const tornado_argument_ *list, const char *where)
{
    callee c = {.function = function, .data = data};
    return add(graph, name, &c, name_function(&c, spelling, backend_name), list, where);
}
