/* Tests that build IR. */
#ifndef TORNADO_TESTS_IR_TEST_H
#define TORNADO_TESTS_IR_TEST_H

#include "compiler/ir/ir.h"
#include "tests/support/suite.h"

/* The body has a `module` of its own, and fails the test if anything in it calls ir_fail. */
#define IR_TEST_LOOP(name, count)                                                                            \
    static void name##_body(ir_module *module, int _i);                                                      \
    TEST_LOOP(name, count)                                                                                   \
    {                                                                                                        \
        ir_test_run(name##_body, _i);                                                                        \
    }                                                                                                        \
    static void name##_body(ir_module *module, int _i __attribute__((unused)))
#define IR_TEST(name) IR_TEST_LOOP(name, 1)

/* That work(context) fails in this way, with `part` in its message. */
#define assert_ir_fails(module, work, context, failure, part)                                                \
    do {                                                                                                     \
        ir_failure failure_ = ir_try(module, work, context);                                                 \
        ck_assert_msg(failure_ == (failure), "failure %d, not %d: %s", failure_, failure,                    \
                      failure_ ? ir_failure_message(module) : (part));                                       \
        assert_contains(ir_failure_message(module), part);                                                   \
    } while (0)

void ir_test_run(void (*body)(ir_module *module, int iteration), int iteration);

/* Adds an IR_BY_VALUE parameter, and returns its variable. */
ir_expr *add_parameter(ir_function *function, ir_type type, const char *name);
/* Adds an IR_BUFFER parameter, and returns its array. */
ir_array *add_buffer(ir_function *kernel, const char *name);
/* Appends a load into a new variable, and returns that. */
ir_expr *loaded(ir_list *list, ir_type type, ir_array *array, ir_expr *offset);

#endif
