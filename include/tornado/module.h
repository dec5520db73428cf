/* Tasks that are compiled from a string at run time, for programs that tornado-cc didn't build, and for other
 * languages. Nothing here is a macro or variadic, or takes a struct by value.
 *
 * Where another header has a macro `tornado_x`, such a caller uses the function `tornado_x_` that it declares
 * too. Those are as stable as the rest. They take a list as an address and a count, and their `where` is any
 * text to put before a message, or NULL. */
#ifndef TORNADO_MODULE_H
#define TORNADO_MODULE_H

#include <stddef.h>
#include <stdint.h>
#include <tornado/graph.h>
#include <tornado/plan.h>
#include <tornado/record.h>
#include <tornado/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The tasks of one source. Threads may share it. */
typedef struct tornado_module tornado_module;

/* An argument. A number suits any numeric parameter, and is converted as in a call; but one that is out of an
 * integer's range is refused. A tornado_context takes a null pointer. */
typedef struct tornado_value {
    tornado_kind kind;
    union {
        int64_t integer;           /* TORNADO_KIND_SIGNED and TORNADO_KIND_BOOL */
        uint64_t unsigned_integer; /* TORNADO_KIND_UNSIGNED */
        double real;               /* TORNADO_KIND_FLOAT */
        const void *pointer;       /* TORNADO_KIND_POINTER; for TORNADO_KIND_STRUCT, to what is copied */
    } as;
    size_t bytes; /* only of a struct */
} tornado_value;

/* `source` is a file of C, which needs no #include for the marks. Messages call it `name`. Each option is one
 * word of -D, -U, -I or -std=, as for a compiler. It takes the tornado-cc that was installed with this
 * library, and a C compiler. NULL on failure; tornado_error then has the compiler's messages. */
TORNADO_API tornado_module *tornado_module_compile(const char *source, const char *name,
                                                   const char *const *options, size_t option_count);

/* Graphs, snapshots and plans keep the tasks that they use. NULL is ignored. */
TORNADO_API void tornado_module_free(tornado_module *module);

/* The names of its TORNADO_TASK functions, in the source's order, from 0. NULL past the end. The module owns
 * what these two return. */
TORNADO_API const char *tornado_module_get_function(const tornado_module *module, size_t index);
/* NULL if there is no such task. */
TORNADO_API const tornado_signature *tornado_module_get_signature(const tornado_module *module,
                                                                  const char *function);

/* As tornado_task, tornado_run, tornado_plan_set_arg and tornado_plan_with_grid. */
TORNADO_API tornado_status tornado_module_task(tornado_graph *graph, const char *name,
                                               const tornado_module *module, const char *function,
                                               const tornado_value *arguments, size_t count);
TORNADO_API tornado_status tornado_module_run(const tornado_module *module, const char *function,
                                              const tornado_value *arguments, size_t count);
TORNADO_API tornado_status tornado_plan_set_value(tornado_plan *plan, const char *task, int index,
                                                  const tornado_value *value);
TORNADO_API tornado_status tornado_plan_set_grid(tornado_plan *plan, const char *task,
                                                 const tornado_grid *grid);

#ifdef __cplusplus
}
#endif

#endif
