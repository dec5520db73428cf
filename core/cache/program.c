#include "core/cache/program.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/cache/program_store.h"
#include "core/process/exit.h"
#include "core/process/fork.h"
#include "core/process/shelter.h"

static void show_progress(void *device, const void *line, size_t bytes)
{
    fprintf(stderr, "tornado: %s: %.*s\n", ((tornado_device *)device)->id, (int)bytes, (const char *)line);
}

tornado_pl_format program_format(const tornado_device *device)
{
    static const tornado_pl_format formats[] = {
        [JIT_HOST_C] = TORNADO_PL_HOST_C, [JIT_OPENCL_C] = TORNADO_PL_OPENCL_C,
        [JIT_CUDA_C] = TORNADO_PL_CUDA_C, [JIT_SPIRV] = TORNADO_PL_SPIRV,
        [JIT_HLS_C] = TORNADO_PL_HLS_C,
    };
    return formats[device->target.dialect];
}

/* After a build that failed for want of a compiler, or of something else that is no part of the task. */
static tornado_status interpret_instead(program *p)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&warned)) {
        char reason[ERROR_CAPACITY];
        snprintf(reason, sizeof reason, "%s", tornado_error());
        for (char *c = reason; (c = strchr(c, '\n'));)
            *c = ' ';
        fprintf(stderr, "tornado: tasks run slowly, on one core and without being compiled: %.400s\n",
                reason);
    }
    p->is_interpreted = true;
    return TORNADO_OK;
}

static tornado_status build(void *argument)
{
    program *p = argument;
    TRY(exit_check_driver(p->device));
    const tornado_plugin *plugin = &p->device->plugin;
    tornado_pl_source source = {
        .size = sizeof source,
        .format = p->options.format ?: program_format(p->device),
        .bytes = p->code->source,
        .byte_count = p->code->source_bytes,
        .strict_math = p->options.strict_math,
        .flags = p->options.flags[0] ? p->options.flags : NULL,
        .path = p->options.path,
        .kernel_names = p->code->kernel_names,
        .kernel_count = p->code->kernel_count,
        .progress = &(tornado_pl_sink){show_progress, p->device},
    };
    tornado_pl_program *handle;
    tornado_status created = program_store_create(p->device, &source, &handle, &p->is_uncounted);
    if (created == TORNADO_ERROR_NO_DEVICE && p->code->kernels && plugin->call_native &&
        (p->device->info.features & TORNADO_PL_HOST_MEMORY))
        return interpret_instead(p);
    TRY(created);
    exit_watch_driver(p->device);

    for (int i = 0; i < p->code->kernel_count; i++) {
        tornado_pl_status status =
            plugin->kernel_get(handle, p->code->kernel_names[i], &p->kernels[i], plugin_error());
        if (status != TORNADO_PL_OK) {
            plugin->program_destroy(handle);
            return device_check(p->device, status);
        }
    }
    p->handle = handle;
    return TORNADO_OK;
}

static program *entry_locked(program_list *list, tornado_device *device, const jit_code *code,
                             build_options options)
{
    for (program *p = list->first; p; p = p->next)
        if (p->device == device && p->code == code && p->options.strict_math == options.strict_math &&
            strcmp(p->options.flags, options.flags) == 0)
            return p;
    size_t flag_bytes = strlen(options.flags) + 1;
    program *p = calloc(1, sizeof *p + code->kernel_count * sizeof *p->kernels + flag_bytes);
    if (!p)
        return NULL;
    p->device = device;
    p->code = code;
    p->options = options;
    p->options.flags = memcpy(p->kernels + code->kernel_count, options.flags, flag_bytes);
    pthread_mutex_init(&p->lock, NULL);
    p->next = list->first;
    list->first = p;
    return p;
}

static program *entry(program_list *list, tornado_device *device, const jit_code *code, build_options options,
                      bool *is_new)
{
    lock_take(&list->lock);
    const program *latest = list->first;
    program *p = entry_locked(list, device, code, options);
    *is_new = list->first != latest;
    lock_drop(&list->lock);
    return p;
}

/* A build may take hours, so a fork only waits for one that its child could use. */
static void lock_program(program *p)
{
    if (device_survives_fork(p->device))
        forks_hold_off();
    pthread_mutex_lock(&p->lock);
}

static void unlock_program(program *p)
{
    pthread_mutex_unlock(&p->lock);
    if (device_survives_fork(p->device))
        forks_allow();
}

static tornado_status build_locked(program *p)
{
    bool is_needed = !p->handle && !p->is_interpreted && (p->code->kernel_count > 0 || p->options.path);
    return is_needed ? call_sheltered(build, p) : TORNADO_OK;
}

tornado_status program_get(program_list *list, tornado_device *device, const jit_code *code,
                           build_options options, const program **found, bool *built)
{
    *built = false;
    TRY(device_check_fork(device));
    bool is_new;
    program *p = entry(list, device, code, options, &is_new);
    if (!p)
        return fail_out_of_memory();

    lock_program(p);
    tornado_status status = build_locked(p);
    *built = p->is_uncounted;
    p->is_uncounted = false;
    unlock_program(p);
    if (status == TORNADO_OK)
        *found = p;
    return status;
}

program *program_announce(program_list *list, tornado_device *device, const jit_code *code,
                          build_options options)
{
    bool is_new;
    program *p = entry(list, device, code, options, &is_new);
    return is_new ? p : NULL;
}

void program_build_ahead(program *p)
{
    lock_program(p);
    build_locked(p);
    unlock_program(p);
}

void programs_free(program_list *list)
{
    forks_hold_off();
    for (program *p = list->first, *next; p; p = next) {
        next = p->next;
        if (p->handle)
            p->device->plugin.program_destroy(p->handle);
        pthread_mutex_destroy(&p->lock);
        free(p);
    }
    pthread_mutex_destroy(&list->lock);
    forks_allow();
}
