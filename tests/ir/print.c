#include "compiler/ir/print.h"

#include <float.h>
#include <math.h>

#include "tests/ir/sample.h"
#include "tests/support/ir_test.h"
#include "tests/support/locales.h"

IR_TEST(prints_a_whole_task)
{
    ck_assert_str_eq(ir_print_program(sample_task(module)), sample_text);
}

IR_TEST(encloses_only_what_needs_it)
{
    ir_expr *a = ir_var(module, IR_I32, "a"), *b = ir_var(module, IR_I32, "b"),
            *c = ir_var(module, IR_I32, "a");
    ck_assert_str_eq(ir_print_expr(ir_add(ir_mul(a, b), c)), "a * b + a.1");
    ck_assert_str_eq(ir_print_expr(ir_mul(ir_add(a, b), c)), "(a + b) * a.1");
    ck_assert_str_eq(ir_print_expr(ir_sub(a, ir_sub(b, c))), "a - (b - a.1)");
    ck_assert_str_eq(ir_print_expr(ir_eq(ir_and(a, b), c)), "(a & b) == a.1");
    ck_assert_str_eq(ir_print_expr(ir_unary(IR_NEG, ir_add(a, b))), "-(a + b)");
}

IR_TEST(prints_counted_loops_and_vectors)
{
    ir_list list = {0};
    ir_array *a = ir_array_new(module, IR_GLOBAL, "a", 0, 4);
    ir_stmt *loop = ir_for(&list, ir_var(module, IR_I64, "i"), ir_i64(module, 0), ir_i64(module, 64));
    loop->step = ir_i64(module, 16);
    loop->hint = IR_UNROLL;
    ir_expr *x = loaded(&loop->body, ir_vector_of(IR_F32, 4), a, loop->var);
    ir_store(&loop->body, a, ir_position(module, IR_LOCAL_ID, 1), ir_splat(ir_lane(x, 3), 2));
    ck_assert_str_eq(ir_print_list(module, list), "for i in 0 .. 64 step 16 unroll {\n"
                                                  "    x = f32x4 a[i]\n"
                                                  "    a[local_id(1)] = splat.f32x2(lane(x, 3))\n"
                                                  "}\n");
}

IR_TEST_LOOP(prints_floats_exactly_in_any_locale, 2)
{
    if (_i && !use_locale(GERMAN))
        SKIP("the locale can't be made");
    const struct {
        ir_type type;
        double value;
        const char *text;
    } cases[] = {
        {IR_F32, 0.1, "0.1f"},
        {IR_F64, 0.1F, "0.10000000149011612"},
        {IR_F32, 100, "100.0f"},
        {IR_F64, -0.0, "-0.0"},
        {IR_F64, 1e300, "1e+300"},
        {IR_F32, FLT_MAX, "3.4028235e+38f"},
        {IR_F32, 16777216, "16777216.0f"},
        {IR_F64, -INFINITY, "-inf"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(ir_print_expr(ir_float(module, cases[i].type, cases[i].value)), cases[i].text);
    setlocale(LC_ALL, "C");
}
