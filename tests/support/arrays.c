#include "tests/support/arrays.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tornado/array.h>

#include "compiler/ir/expr.h"
#include "tests/support/suite.h"

static test_array *arrays;
static unsigned short seed[3];

static void start_afresh(void)
{
    for (test_array *next; arrays; arrays = next) {
        next = arrays->next;
        if (arrays->owned)
            tornado_array_free(arrays->memory);
        free(arrays);
    }
    memset(seed, 0, sizeof seed);
}

SUITE_SETUP(reset_arrays_for_each_test)
{
    suite_before_each(start_afresh);
}

uint64_t random_number(void)
{
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

test_array *test_arrays(void)
{
    return arrays;
}

test_array *watch_memory(void *memory, size_t count, element type, const char *origin)
{
    size_t bytes = count * type.bytes;
    test_array *array = malloc(sizeof *array + 2 * bytes);
    ck_assert_ptr_nonnull(array);
    char *copies = (char *)(array + 1);
    *array = (test_array){arrays, origin, type, count, memory, false, copies, copies + bytes};
    return arrays = array;
}

/* Any other type is seen as bytes. */
static ir_type scalar_of(element type)
{
    if (type.kind == ELEMENT_FLOAT)
        return type.bytes == 2 ? IR_F16 : type.bytes == 4 ? IR_F32 : IR_F64;
    return type.kind == ELEMENT_OTHER ? IR_U8 : ir_integer_type((int)type.bytes, type.kind == ELEMENT_SIGNED);
}

static int64_t integer_between(int64_t low, int64_t high)
{
    return low + (int64_t)(random_number() % (uint64_t)(high - low + 1));
}

static ir_value small_value(element_kind kind)
{
    if (kind == ELEMENT_FLOAT)
        return (ir_value){.f = (double)integer_between(-32, 32) / 8};
    if (kind == ELEMENT_OTHER)
        return (ir_value){.i = integer_between(1, 63)};
    return (ir_value){.i = integer_between(kind == ELEMENT_SIGNED ? -16 : 0, kind == ELEMENT_BOOL ? 1 : 16)};
}

static ir_value value_between(element_kind kind, double low, double high)
{
    if (kind != ELEMENT_FLOAT)
        return (ir_value){.i = integer_between((int64_t)low, (int64_t)high)};
    return (ir_value){.f = low == high ? low : low + (high - low) * ldexp((double)random_number(), -64)};
}

void *new_test_array(element type, size_t count, fill how, double low, double high, const char *origin)
{
    char *memory = tornado_array_new(char, count *type.bytes);
    ck_assert_msg(memory, "%s", tornado_error());
    watch_memory(memory, count, type, origin)->owned = true;
    bool any_bits = how == FILL_BITS && type.kind != ELEMENT_BOOL;
    ir_type scalar = any_bits ? IR_U8 : scalar_of(type);
    for (size_t at = 0; at < count * type.bytes; at += ir_bytes(scalar)) {
        ir_value value = any_bits              ? (ir_value){.u = random_number()}
                         : how == FILL_BETWEEN ? value_between(type.kind, low, high)
                                               : small_value(type.kind);
        ir_value_write(scalar, value, memory + at);
    }
    return memory;
}

int *random_permutation(int count)
{
    int *order = filled_array(int, count, 0);
    for (int i = 0; i < count; i++) {
        int other = (int)integer_between(0, i);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static bool agree(ir_type scalar, ir_value found, ir_value expected, double tolerance)
{
    if (found.u == expected.u || !ir_is_float(scalar))
        return found.u == expected.u;
    if (!isfinite(found.f) || !isfinite(expected.f))
        return isnan(found.f) && isnan(expected.f);
    return tolerance > 0 && fabs(found.f - expected.f) <= tolerance * fmax(1, fabs(expected.f));
}

static long double number_of(ir_type scalar, ir_value value)
{
    return ir_is_float(scalar) ? value.f : ir_is_signed(scalar) ? (long double)value.i : (long double)value.u;
}

const char *describe_difference(element type, size_t count, const void *found, const void *expected,
                                double tolerance)
{
    static char text[256];
    ir_type scalar = scalar_of(type);
    size_t size = ir_bytes(scalar), bytes = count * type.bytes, wrong = 0, last = 0;
    if (memcmp(found, expected, bytes) == 0)
        return NULL;
    for (size_t at = 0; at < bytes; at += size) {
        ir_value a = ir_value_read(scalar, (const char *)found + at),
                 b = ir_value_read(scalar, (const char *)expected + at);
        if (agree(scalar, a, b, tolerance))
            continue;
        last = at / type.bytes;
        if (wrong++ == 0)
            snprintf(text, sizeof text, "%selement %zu is %.20Lg, not %.20Lg",
                     size < type.bytes ? "a byte of " : "", last, number_of(scalar, a), number_of(scalar, b));
    }
    if (wrong > 1)
        snprintf(text + strlen(text), sizeof text - strlen(text), "; %zu differ, up to element %zu of %zu",
                 wrong, last, count);
    return wrong ? text : NULL;
}
