/* A module's tasks are in no registry, and each keeps the loaded object open. So they last as long as any
 * graph or plan has them, and are then tasks like all others. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <tornado/module.h>

#include "core/base/error.h"
#include "core/graphs/capture.h"
#include "core/graphs/graph.h"
#include "core/process/shelter.h"
#include "core/source/build.h"

struct tornado_module {
    char *name;
    task *tasks; /* a list */
};

static tornado_status check_source(const source_text *source)
{
    if (!source->text || !source->name)
        return fail_null(source->text ? "source's name" : "source", NULL);
    if (!*source->name)
        return fail(TORNADO_ERROR_ARGUMENT, "the source's name is empty");
    for (size_t i = 0; i < source->option_count; i++)
        if (!source->options || !source->options[i])
            return fail(TORNADO_ERROR_ARGUMENT, "option %zu is null", i);
    return TORNADO_OK;
}

static tornado_status share_library(const tornado_module *module, void *library)
{
    struct link_map *loaded;
    bool has_name = dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0;
    for (task *t = module->tasks; t; t = t->next) {
        t->handle = has_name ? dlopen(loaded->l_name, RTLD_NOW | RTLD_NOLOAD) : NULL;
        if (!t->handle)
            return fail(TORNADO_ERROR_COMPILE, "can't hold on to the compiled code: %s", dlerror());
    }
    return TORNADO_OK;
}

typedef struct filling {
    tornado_module *module;
    const source_text *source;
} filling;

static tornado_status fill(void *argument)
{
    tornado_module *module = ((filling *)argument)->module;
    const source_text *source = ((filling *)argument)->source;
    module->name = strdup(source->name);
    if (!module->name)
        return fail_out_of_memory();
    void *library;
    task_catch caught = {.end = &module->tasks};
    task_catch_records(&caught);
    tornado_status status = source_build(source, &library);
    task_catch_records(NULL);
    TRY(status);
    status = caught.dropped_one ? fail_out_of_memory() : share_library(module, library);
    dlclose(library);
    if (status == TORNADO_OK && !module->tasks)
        return fail(TORNADO_ERROR_NOT_A_TASK, "%s defines no task: mark a function TORNADO_TASK",
                    module->name);
    return status;
}

tornado_module *tornado_module_compile(const char *source, const char *name, const char *const *options,
                                       size_t option_count)
{
    source_text text = {source, name, options, option_count};
    if (check_source(&text) != TORNADO_OK)
        return NULL;
    tornado_module *module = calloc(1, sizeof *module);
    if ((module ? call_sheltered(fill, &(filling){module, &text}) : fail_out_of_memory()) == TORNADO_OK)
        return module;
    tornado_module_free(module);
    return NULL;
}

void tornado_module_free(tornado_module *module)
{
    if (!module)
        return;
    for (task *t = module->tasks, *next; t; t = next) {
        next = t->next;
        task_release(t);
    }
    free(module->name);
    free(module);
}

const char *tornado_module_get_function(const tornado_module *module, size_t index)
{
    if (!module) {
        fail_null("module", __func__);
        return NULL;
    }
    const task *t = module->tasks;
    for (; t && index > 0; index--)
        t = t->next;
    return t ? t->record->name : NULL;
}

static tornado_status find(const tornado_module *module, const char *function, task **found)
{
    if (!module || !function) {
        fail_null(module ? "function's name" : "module", NULL);
        return TORNADO_ERROR_ARGUMENT;
    }
    for (*found = module->tasks; *found; *found = (*found)->next)
        if (strcmp((*found)->record->name, function) == 0)
            return TORNADO_OK;
    fail(TORNADO_ERROR_NOT_A_TASK, "no TORNADO_TASK function is called \"%s\"; there is", function);
    for (const task *t = module->tasks; t; t = t->next)
        fail(TORNADO_ERROR_NOT_A_TASK, "%s %s%s", tornado_error(), t->record->name, t->next ? "," : "");
    return TORNADO_ERROR_NOT_A_TASK;
}

static const char *where(const tornado_module *module)
{
    return module ? module->name : NULL;
}

const tornado_signature *tornado_module_get_signature(const tornado_module *module, const char *function)
{
    task *t;
    return fail_at(find(module, function, &t), where(module)) == TORNADO_OK ? t->record->signature : NULL;
}

static tornado_status find_callable(const tornado_module *module, const char *function,
                                    const tornado_value *given, size_t count, task **found)
{
    TRY(find(module, function, found));
    size_t wanted = (*found)->record->signature->parameter_count;
    if (count != wanted)
        return fail(TORNADO_ERROR_ARGUMENT, "'%s' takes %zu argument%s, not %zu", function, wanted,
                    wanted == 1 ? "" : "s", count);
    return given || count == 0 ? task_load(*found) : fail_null("list of arguments", NULL);
}

/* `rooms` and `values` have a place for each parameter. */
static tornado_status convert_all(const task *t, const tornado_value *given, argument_room *rooms,
                                  const void **values)
{
    const jit_signature *signature = jit_task_signature(t->jit);
    for (int i = 0; i < signature->parameter_count; i++) {
        argument_value value;
        tornado_status status = argument_value_of(&given[i], &value);
        if (status == TORNADO_OK)
            status = argument_convert(&signature->parameters[i], &value, &rooms[i], &values[i]);
        if (status != TORNADO_OK)
            return fail_within(status, "argument %d of '%s'", i, t->record->name);
    }
    return TORNADO_OK;
}

tornado_status tornado_module_task(tornado_graph *graph, const char *name, const tornado_module *module,
                                   const char *function, const tornado_value *given, size_t count)
{
    task *t;
    TRY(graph_keep(graph, find_callable(module, function, given, count, &t), where(module)));
    argument_room rooms[count + 1];
    const void *values[count + 1];
    TRY(graph_keep(graph, convert_all(t, given, rooms, values), module->name));
    return graph_add_task(graph, name, t, values, module->name);
}

tornado_status tornado_module_run(const tornado_module *module, const char *function,
                                  const tornado_value *given, size_t count)
{
    task *t;
    TRY(fail_at(find_callable(module, function, given, count, &t), where(module)));
    argument_room rooms[count + 1];
    const void *values[count + 1];
    TRY(fail_at(convert_all(t, given, rooms, values), module->name));
    return fail_at(capture_run(t, values), module->name);
}
