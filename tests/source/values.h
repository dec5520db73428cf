/* What the suites of source strings share. */
#ifndef TORNADO_TESTS_SOURCE_VALUES_H
#define TORNADO_TESTS_SOURCE_VALUES_H

#include <tornado.h>

#include "tests/support/suite.h"

#define POINTER(value) ((tornado_value){.kind = TORNADO_KIND_POINTER, .as.pointer = (value)})
#define INTEGER(value) ((tornado_value){.kind = TORNADO_KIND_SIGNED, .as.integer = (value)})
#define REAL(value) ((tornado_value){.kind = TORNADO_KIND_FLOAT, .as.real = (value)})
#define STRUCT(object)                                                                                       \
    ((tornado_value){.kind = TORNADO_KIND_STRUCT, .as.pointer = &(object), .bytes = sizeof(object)})
/* Two arguments of a call. */
#define VALUES(...) TORNADO_LIST_(tornado_value, __VA_ARGS__)

#define assert_ok(call) ck_assert_msg((call) == TORNADO_OK, "%s", tornado_error())
#define assert_fails(call, status, part)                                                                     \
    do {                                                                                                     \
        ck_assert_int_eq(call, status);                                                                      \
        assert_contains(tornado_error(), part);                                                              \
    } while (0)
#define assert_null(call, part)                                                                              \
    do {                                                                                                     \
        ck_assert_ptr_null(call);                                                                            \
        assert_contains(tornado_error(), part);                                                              \
    } while (0)

#endif
