#include "tools/tornado-cc/show.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/emit/emit.h"
#include "compiler/front/front.h"
#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "compiler/preview.h"
#include "tools/tornado-cc/hls.h"

static const jit_target typical_gpu = {
    .name = "a GPU with 132 compute units, 48 KiB of local memory and groups of up to 1024",
    .gpu_schedules = true,
    .has_fp64 = true,
    .has_atomics_64 = true,
    .has_exact_fp32 = true,
    .compute_units = 132,
    .max_group_items = 1024,
    .max_local_size = {1024, 1024, 64},
    .max_groups = {INT32_MAX, 65535, 65535},
    .local_memory_bytes = 48 << 10,
    .vector_bytes = 16,
    .vector_registers = 16,
    .cache_bytes = 256 << 10,
};

static jit_target target_for(mode form)
{
    jit_target target = typical_gpu;
    target.dialect = form == MODE_EMIT_OPENCL  ? JIT_OPENCL_C
                     : form == MODE_EMIT_SPIRV ? JIT_SPIRV
                                               : JIT_CUDA_C;
    target.subgroup_size = target.dialect == JIT_CUDA_C ? 32 : 0;
    if (form != MODE_EMIT_CPU)
        return target;
    return (jit_target){.name = "a CPU with 8 cores, each with 16 vectors of 32 bytes and 1 MiB of cache",
                        .dialect = JIT_HOST_C,
                        .has_fp64 = true,
                        .has_atomics_64 = true,
                        .has_exact_fp32 = true,
                        .compute_units = 8,
                        .max_group_items = 1024,
                        .max_local_size = {1024, 1024, 1024},
                        .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
                        .local_memory_bytes = 16 << 20,
                        .vector_bytes = 32,
                        .vector_registers = 16,
                        .cache_bytes = 1 << 20};
}

typedef struct showing {
    session *s;
    const command_line *line;
    jit_target target;
    preview_options options;
    /* In the session's module, which outlasts the front end's: */
    const char *comment;
    emit_output code;
} showing;

/* Options */

static preview_argument read_argument(session *s, const char *text)
{
    const char *equals = strrchr(text, '=');
    char *end = NULL;
    errno = 0;
    int64_t value = equals ? strtoll(equals + 1, &end, 10) : 0;
    if (!equals || end == equals + 1 || *end || errno)
        fail(s, "--arg=%s must name an integer and give it a decimal value, as in --arg=n=4096", text);
    return (preview_argument){.name = ir_format(s->module, "%.*s", (int)(equals - text), text),
                              .value = value};
}

/* Returns what follows them, or NULL. */
static const char *read_sizes(const char *text, uint64_t sizes[3])
{
    for (int axis = 0; axis < 3 && isdigit((unsigned char)*text); axis++) {
        char *end;
        sizes[axis] = strtoull(text, &end, 10);
        if (!sizes[axis] || tolower((unsigned char)*end) != 'x')
            return sizes[axis] ? end : NULL;
        text = end + 1;
    }
    return NULL;
}

static jit_grid read_grid(session *s, const char *text)
{
    jit_grid grid = {0};
    const char *rest = read_sizes(text, grid.global);
    if (rest && *rest == '/')
        rest = read_sizes(rest + 1, grid.local);
    if (!rest || *rest)
        fail(s,
             "--grid=%s must give the global sizes and perhaps the local ones, as in --grid=1024x1024/16x16",
             text);
    return grid;
}

static void read_options(showing *job)
{
    session *s = job->s;
    IR_VECTOR(preview_argument) arguments = {0};
    IR_EACH (text, job->line->task_arguments)
        IR_PUSH(s->module, &arguments, read_argument(s, text));
    job->target = target_for(job->line->mode);
    job->options = (preview_options){
        .target = &job->target, .arguments = arguments.items, .argument_count = arguments.count};
    if (job->line->grid)
        job->options.grid = read_grid(s, job->line->grid);
}

/* Kernels */

typedef struct attempt {
    ir_function *task;
    const preview_options *options;
    preview result;
} attempt;

static void try_preview(void *context)
{
    attempt *a = context;
    IR_EACH (function, ir_reachable(a->task))
        if (function->imported)
            ir_fail(a->task->module, IR_UNSUPPORTED, "it calls '%s', which is defined in another file",
                    function->name);
    a->result = preview_task(a->task, a->options);
}

static preview preview_or_blame(const showing *job, ir_function *task)
{
    attempt a = {.task = task, .options = &job->options};
    ir_failure failure = ir_try(task->module, try_preview, &a);
    if (failure)
        ir_fail(task->module, failure,
                "can't show task '%s': %s. --task, --arg and --grid choose the task and what it is given",
                task->name, ir_failure_message(task->module));
    return a.result;
}

static void add_comment(showing *job, const char *line)
{
    const char *mark = job->line->mode == MODE_EMIT_SPIRV ? ";" : "//";
    job->comment = ir_format(job->s->module, "%s%s %s\n", job->comment, mark, line);
}

/* Tasks whose names differ only late, or only outside ASCII, have kernels of the same names. */
static void add_kernel(ir_functions *kernels, ir_function *kernel)
{
    IR_EACH (earlier, *kernels)
        if (strcmp(earlier->name, kernel->name) == 0)
            kernel->name = ir_format(kernel->module, "%s_%d", kernel->name, kernels->count);
    IR_PUSH(kernel->module, kernels, kernel);
}

static emit_output text_output(const char *text)
{
    return (emit_output){text, strlen(text)};
}

static emit_output scheduled(showing *job, ir_module *module, ir_functions tasks)
{
    add_comment(job, ir_format(module, "Tornado's kernels for %s.", job->target.name));
    add_comment(job,
                "Arrays are assumed distinct, aligned and large enough. An integer that \"is like\" a value");
    add_comment(job, "stays an argument, but the schedule suits that value. --arg=NAME=VALUE gives one.");
    ir_functions kernels = {0};
    const char *ir = "";
    IR_EACH (task, tasks) {
        preview shown = preview_or_blame(job, task);
        if (*shown.assumptions)
            add_comment(job, ir_format(module, "  %s: %s", task->name, shown.assumptions));
        IR_EACH (kernel, shown.kernels)
            add_kernel(&kernels, kernel);
        if (job->line->mode == MODE_EMIT_SCHEDULED_IR)
            ir = ir_format(module, "%s%s", ir, ir_print_program(shown.host));
    }
    for (int i = 0; i < job->options.argument_count; i++)
        if (!job->options.arguments[i].is_used)
            ir_fail(module, IR_BAD_ARGUMENT,
                    "--arg names '%s', but no task that is shown uses such an integer",
                    job->options.arguments[i].name);
    return *ir ? text_output(ir) : emit_program(module, kernels, &(emit_options){.target = &job->target});
}

static ir_functions chosen(ir_module *module, ir_functions all, const char *name)
{
    ir_functions tasks = {0};
    IR_EACH (task, all)
        if (!name || strcmp(task->name, name) == 0)
            IR_PUSH(module, &tasks, task);
    if (!tasks.count)
        ir_fail(module, IR_UNSUPPORTED, "the file defines no task%s",
                name ? ir_format(module, " '%s'", name) : "");
    return tasks;
}

static const char *source_ir(ir_module *module, ir_functions tasks)
{
    const char *text = "";
    IR_EACH (task, tasks)
        text = ir_format(module, "%s%s", text, ir_print_program(task));
    return text;
}

static void take_tasks(ir_module *module, ir_functions all, void *context)
{
    showing *job = context;
    ir_functions tasks = chosen(module, all, job->line->task);
    emit_output code = job->line->mode == MODE_EMIT_IR    ? text_output(source_ir(module, tasks))
                       : job->line->mode == MODE_EMIT_HLS ? text_output(hls_print_tasks(module, tasks))
                                                          : scheduled(job, module, tasks);
    job->code.bytes = memcpy(ir_alloc(job->s->module, code.size + 1), code.bytes, code.size);
    job->code.size = code.size;
}

static const char *disassembled(session *s, emit_output spirv)
{
    const char *binary = temporary_path(s, "kernels.spv"), *text = temporary_path(s, "kernels.spvasm");
    write_bytes(s, binary, spirv.bytes, spirv.size);
    words command = {0};
    ADD(s, &command, "spirv-dis", binary, "-o", text);
    const char *listing = run_command(s, command, false) ? NULL : read_file(s, text);
    if (!listing)
        fail(s, "SPIR-V as text takes spirv-dis, from SPIRV-Tools");
    return listing;
}

static bool is_for_people(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return strcmp(path, "-") == 0 ? isatty(STDOUT_FILENO) : suffix && strcasecmp(suffix, ".spvasm") == 0;
}

bool show_tasks(session *s, const command_line *line, words flags, const char *text)
{
    showing job = {.s = s, .line = line, .comment = ""};
    read_options(&job);
    front_options options = {FRONT_TASKS, flags.items, flags.count, stderr, take_tasks, &job};
    if (!front_translate(text, &options, NULL))
        return false;
    const char *path = line->output ? line->output : "-";
    if (line->mode == MODE_EMIT_SPIRV && !is_for_people(path))
        write_bytes(s, path, job.code.bytes, job.code.size);
    else
        write_file(s, path,
                   ir_format(s->module, "%s%s", job.comment,
                             line->mode == MODE_EMIT_SPIRV ? disassembled(s, job.code) : job.code.bytes));
    return true;
}
