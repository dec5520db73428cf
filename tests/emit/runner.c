#include "tests/emit/runner.h"

#include <stdio.h>
#include <stdlib.h>

#include "plugins/ptx/compiler.h"
#include "tests/plugins/rig.h"
#include "tests/support/compile_only.h"
#include "tests/support/devices.h"
#include "tests/support/spirv_val.h"

enum {
    ARCHITECTURE = 80,
    UNKNOWN_ARCHITECTURE = 81, /* for which NVRTC gives PTX */
    MAX_ARGUMENTS = 32,
    /* Where arrays start in their buffers, so that an offset that is ignored shows. */
    BUFFER_OFFSET = 128,
};

static test_rig rigs[MAX_TEST_DEVICES];
static runner runners[2 * MAX_TEST_DEVICES + 3];
static int runner_count;
static ptx_compiler *nvrtc;
static bool validates;

jit_target full_target(jit_dialect dialect)
{
    return (jit_target){.name = "the device",
                        .dialect = dialect,
                        .gpu_schedules = dialect != JIT_HOST_C,
                        .has_fp64 = true,
                        .has_atomics_64 = true,
                        .has_exact_fp32 = true,
                        .subgroup_size = dialect == JIT_CUDA_C ? 32 : 0};
}

/* Once only: each new context would empty Oclgrind's log. Check allows no assertion in a setup. */
static void open_rigs(void)
{
    for (int i = 0; i < test_devices()->count; i++)
        if (!rigs[i].device)
            rigs[i] = rig_open(test_devices()->items[i]);
        else
            MUST(&rigs[i], queue_create, rigs[i].device, &rigs[i].queue);
}

/* Level Zero's test driver takes a queue that is left at exit for a leak. */
static void destroy_queues(void)
{
    for (int i = 0; i < test_devices()->count; i++)
        rigs[i].plugin->queue_destroy(rigs[i].queue);
}

SUITE_SETUP(find_runners)
{
    suite_before_each(open_rigs);
    suite_after_each(destroy_queues);
    bool has_cuda = false;
    for (int i = 0; i < test_devices()->count; i++) {
        const tornado_device *device = test_devices()->items[i];
        runner next = {&rigs[i], device->target};
        has_cuda |= next.target.dialect == JIT_CUDA_C;
        runners[runner_count++] = next;
        if (next.target.dialect != JIT_HOST_C && device->info.kind == TORNADO_PL_CPU) {
            next.target.gpu_schedules ^= true;
            runners[runner_count++] = next;
        }
    }
    validates = has_spirv_val();
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        runners[runner_count] = (runner){NULL, full_target(JIT_SPIRV)};
        runners[runner_count++].target.gpu_schedules = on_gpu;
    }
    if (ptx_compiler_open(NEWEST_DRIVER, ARCHITECTURE, &nvrtc, rig_error()) != TORNADO_PL_OK)
        suite_note_skip("NVRTC", rig_error()->message);
    else if (!has_cuda)
        runners[runner_count++] = (runner){NULL, full_target(JIT_CUDA_C)};
}

const runner *runners_next(const runner *previous)
{
    const runner *next = previous ? previous + 1 : runners;
    return next < runners + runner_count ? next : NULL;
}

ir_function *saxpy(ir_module *module, ir_type type)
{
    ir_function *kernel = ir_function_new(module, "saxpy");
    kernel->local_size[0] = 64;
    kernel->min_resident_groups = 2;
    ir_array *x = add_buffer(kernel, "x"), *y = add_buffer(kernel, "y");
    ir_expr *a = add_parameter(kernel, type, "a"), *n = add_parameter(kernel, IR_I32, "n");
    ir_stmt *loop =
        ir_for(&kernel->body, ir_var(module, IR_I32, "i"), ir_position(module, IR_GROUP_ID, 0), n);
    ir_expr *offset = ir_times(ir_cast(IR_I64, loop->var), ir_bytes(type));
    ir_expr *product = ir_mul(a, loaded(&loop->body, type, x, offset));
    ir_store(&loop->body, y, offset, ir_add(loaded(&loop->body, type, y, offset), product));
    return kernel;
}

void assert_valid_spirv(emit_output output)
{
    ck_assert_msg(!validates || spirv_validate(output.bytes, output.size, rig_error()) == TORNADO_PL_OK, "%s",
                  rig_error()->message);
}

const char *source_of(ir_function *kernel, const jit_target *target)
{
    return emit_source(kernel->module, (ir_functions){&kernel, 1, 0},
                       &(emit_options){.target = target, .strict_math = true});
}

static const char *compile_cuda(ir_function *kernel, int architecture)
{
    jit_target target = full_target(JIT_CUDA_C);
    const char *text = source_of(kernel, &target);
    tornado_pl_source source = {.size = sizeof source,
                                .format = TORNADO_PL_CUDA_C,
                                .bytes = text,
                                .byte_count = strlen(text),
                                .strict_math = true};
    ptx_image image;
    if (ptx_compile(nvrtc, &source, architecture, &image, rig_error()) != TORNADO_PL_OK)
        suite_fail_at(__FILE__, __LINE__, "%s\n%s", rig_error()->message, text);
    const char *copy = ir_format(kernel->module, "%s", image.bytes);
    free(image.bytes);
    return copy;
}

const char *ptx_of(ir_function *kernel)
{
    return nvrtc ? compile_cuda(kernel, UNKNOWN_ARCHITECTURE) : NULL;
}

bool run_kernel(const runner *on, ir_function *kernel, int groups, const argument *arguments)
{
    emit_output output = emit_program(kernel->module, (ir_functions){&kernel, 1, 0},
                                      &(emit_options){.target = &on->target, .strict_math = true});
    if (!on->rig) {
        if (on->target.dialect == JIT_SPIRV)
            assert_valid_spirv(output);
        else
            compile_cuda(kernel, ARCHITECTURE);
        return false;
    }
    const test_rig *rig = on->rig;
    tornado_pl_source source = rig_source(rig, "");
    source.bytes = output.bytes;
    source.byte_count = output.size;
    source.strict_math = true;
    tornado_pl_program *program;
    if (rig->plugin->program_create(rig->device, &source, &program, rig_error()) != TORNADO_PL_OK)
        suite_fail_at(__FILE__, __LINE__, "%s: %s\n%s", rig->id, rig_error()->message,
                      on->target.dialect == JIT_SPIRV ? "" : output.bytes);

    static const int64_t offset = BUFFER_OFFSET;
    tornado_pl_argument list[MAX_ARGUMENTS];
    tornado_pl_buffer *buffers[MAX_ARGUMENTS] = {0};
    tornado_pl_launch launch = {.size = sizeof launch,
                                .arguments = list,
                                .groups = {groups, 1, 1},
                                .local_bytes = emit_local_bytes(kernel)};
    for (int axis = 0; axis < 3; axis++)
        launch.local_size[axis] = kernel->local_size[axis];
    for (int i = 0; i < kernel->parameters.count; i++) {
        if (kernel->parameters.items[i].role != IR_BUFFER) {
            list[launch.argument_count++] =
                (tornado_pl_argument){.value = arguments[i].bytes, .bytes = arguments[i].size};
            continue;
        }
        buffers[i] = rig_buffer(rig, NULL, offset + arguments[i].size);
        MUST(rig, write, rig->queue, buffers[i], offset, arguments[i].bytes, arguments[i].size);
        list[launch.argument_count++] = (tornado_pl_argument){.buffer = buffers[i]};
        list[launch.argument_count++] = SCALAR(offset);
    }
    MUST(rig, launch, rig->queue, rig_kernel(rig, program, kernel->name), &launch);
    for (int i = 0; i < kernel->parameters.count; i++) {
        if (!buffers[i])
            continue;
        MUST(rig, read, rig->queue, arguments[i].bytes, buffers[i], offset, arguments[i].size);
        MUST(rig, queue_finish, rig->queue);
        rig->plugin->buffer_free(rig->device, buffers[i]);
    }
    rig->plugin->program_destroy(program);
    return true;
}
