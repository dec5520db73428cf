/* What the text must say for compilers to make fast code of it, and what a target can't have. */
#include "tests/emit/runner.h"

IR_TEST(reads_like_c)
{
    jit_target target = full_target(JIT_CUDA_C);
    const char *source = source_of(saxpy(module, IR_F32), &target);
    ck_assert_str_eq(source, "extern \"C\" __global__ __launch_bounds__(64, 2)\n"
                             "void saxpy(\n"
                             "    const unsigned char *__restrict__ x_buffer, long long x_offset,\n"
                             "    unsigned char *__restrict__ y_buffer, long long y_offset,\n"
                             "    float a,\n"
                             "    int n)\n"
                             "{\n"
                             "    const float *x = (const float *)(x_buffer + x_offset);\n"
                             "    float *y = (float *)(y_buffer + y_offset);\n"
                             "    float x_2, x_3;\n"
                             "\n"
                             "    for (int i = (int)blockIdx.x; i < n; i++) {\n"
                             "        x_2 = x[i];\n"
                             "        x_3 = y[i];\n"
                             "        y[i] = x_3 + a * x_2;\n"
                             "    }\n"
                             "}\n");
    ck_assert_str_eq(source_of(saxpy(module, IR_F32), &target), source);
}

IR_TEST_LOOP(promises_nothing_of_arrays_that_overlap, 3)
{
    jit_target target = full_target(_i);
    ir_function *kernel = saxpy(module, IR_F32);
    assert_lacks(source_of(kernel, &target), "may_alias");
    IR_EACH (parameter, kernel->parameters)
        if (parameter.array)
            parameter.array->may_overlap = true;
    const char *source = source_of(kernel, &target);
    assert_contains(source, "const any_f32 *x");
    assert_lacks(source, _i == JIT_HOST_C ? "restrict y" : "restrict");
}

static jit_target plain_device = {.name = "opencl:7"};

static void emit_on_a_plain_device(void *context)
{
    ir_function *kernel = context;
    emit_program(kernel->module, (ir_functions){&kernel, 1, 0},
                 &(emit_options){.target = &plain_device, .strict_math = true});
}

IR_TEST_LOOP(names_what_the_target_lacks, 2)
{
    plain_device.dialect = _i ? JIT_SPIRV : JIT_OPENCL_C;
    ir_function *kernel = saxpy(module, IR_F64);
    kernel->at = (ir_location){.file = "user.c", .line = 9};
    assert_ir_fails(module, emit_on_a_plain_device, kernel, IR_UNSUPPORTED,
                    "user.c:9: opencl:7 has no double precision");

    kernel = saxpy(module, IR_I64);
    emit_on_a_plain_device(kernel);
    kernel->body.items[0]->body.items[2]->kind = IR_ATOMIC;
    assert_ir_fails(module, emit_on_a_plain_device, kernel, IR_UNSUPPORTED, "64-bit atomics");
}

IR_TEST(gives_each_local_array_a_cache_line)
{
    ir_function *kernel = ir_function_new(module, "tiles");
    for (int i = 0; i < 2; i++)
        ir_store(&kernel->body, ir_array_new(module, IR_LOCAL, "tile", 65, 1), ir_i64(module, 0),
                 ir_bool(module, true));
    ck_assert_uint_eq(emit_local_bytes(kernel), 256);
}

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (const char *found = strstr(text, part); found; found = strstr(found + 1, part))
        count++;
    return count;
}

/* From global memory through a tile and an array of accumulators, and back. */
IR_TEST_LOOP(moves_16_bytes_at_once_on_nvidia, IR_F64 - IR_I8 + 1)
{
    ir_type element = IR_I8 + _i, type = ir_vector_of(element, 16 / ir_bytes(element));
    ir_function *kernel = ir_function_new(module, "stage");
    kernel->local_size[0] = 32;
    ir_array *in = add_buffer(kernel, "in"), *out = add_buffer(kernel, "out");
    ir_array *tile = ir_array_new(module, IR_LOCAL, "tile", 1024, 4),
             *own = ir_array_new(module, IR_PRIVATE, "own", 16, 4);
    ir_list *body = &kernel->body;
    ir_expr *offset = ir_times(ir_position(module, IR_LOCAL_ID, 0), 16), *zero = ir_i64(module, 0);
    ir_store(body, tile, offset, loaded(body, type, in, offset));
    ir_emit(module, body, IR_BARRIER);
    ir_store(body, own, zero, loaded(body, type, tile, ir_plus(offset, 16)));
    ir_stmt *loop = ir_for(body, ir_var(module, IR_I64, "i"), zero, ir_i64(module, ir_lanes(type) / 2));
    loop->hint = IR_UNROLL;
    ir_expr *place = ir_times(loop->var, ir_bytes(element));
    ir_expr *x = loaded(&loop->body, element, own, place);
    ir_store(&loop->body, own, place, ir_cast(element, ir_plus(ir_cast(IR_F32, x), 1)));
    ir_store(body, out, offset, loaded(body, type, own, zero));
    ir_store(body, out, ir_plus(offset, 1024), ir_splat(loaded(body, element, own, zero), ir_lanes(type)));

    const char *ptx = ptx_of(kernel);
    if (!ptx)
        SKIP("NVRTC is not installed");
    static const char *const accesses[] = {"ld.global", "st.shared", "ld.shared", "st.global"};
    for (int i = 0; i < COUNT_OF(accesses); i++)
        if (occurrences(ptx, accesses[i]) != (i == 3 ? 2 : 1))
            suite_fail_at(__FILE__, __LINE__, "%s of %s is split:\n%s", accesses[i], ir_type_name(element),
                          ptx);
    assert_contains(ptx, "ld.global.nc");
    assert_lacks(ptx, ".local");
}
