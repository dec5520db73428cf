/* Arrays for tests. Each lives until the next test starts. Random content depends only on the calls that the
 * test made before. */
#ifndef TORNADO_TESTS_ARRAYS_H
#define TORNADO_TESTS_ARRAYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Integers from -16 to 16 (from 0, if unsigned), and floats from -4 to 4 in eighths. Sums of products of
 * these are exact in any order, so most tests need no tolerance. Other types, such as structs, get bytes from
 * 1 to 63, which are no NaN in any field. */
#define random_array(T, count) NEW_ARRAY_(T, count, FILL_SMALL, 0, 0)
/* Uniform from `low` to `high`, both included, using every bit of precision. */
#define random_between(T, count, low, high) NEW_ARRAY_(T, count, FILL_BETWEEN, low, high)
/* Any value of the type, NaN and denormals included. */
#define random_bits(T, count) NEW_ARRAY_(T, count, FILL_BITS, 0, 0)
#define filled_array(T, count, value) NEW_ARRAY_(T, count, FILL_BETWEEN, value, value)
/* 0 to count - 1, in a random order. */
int *random_permutation(int count);

/* Has other memory restored and compared as well: a file-scope variable, or an array of the test's own. */
#define watch(pointer, count) ((void)watch_memory(pointer, count, ELEMENT_OF_(*(pointer)), #pointer))

uint64_t random_number(void);

/* For the differential harness */

typedef enum element_kind {
    ELEMENT_OTHER,
    ELEMENT_BOOL,
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT,
} element_kind;

typedef struct element {
    element_kind kind;
    size_t bytes;
} element;

typedef struct test_array {
    struct test_array *next;
    const char *origin;
    element type;
    size_t count;
    char *memory;
    bool owned;
    char *before, *expected; /* room for copies */
} test_array;

/* The newest comes first. */
test_array *test_arrays(void);
test_array *watch_memory(void *memory, size_t count, element type, const char *origin);
/* NULL if they agree, or else how they don't. Any NaN equals any other. A tolerance is relative, but absolute
 * below 1; with none, even zeros must have the same sign. */
const char *describe_difference(element type, size_t count, const void *found, const void *expected,
                                double tolerance);

/* Behind the macros */

typedef enum fill {
    FILL_SMALL,
    FILL_BETWEEN,
    FILL_BITS
} fill;

#define ELEMENT_OF_(value)                                                                                   \
    ((element){_Generic((value),                                                                             \
                   bool: ELEMENT_BOOL,                                                                       \
                   char: (char)-1 < 0 ? ELEMENT_SIGNED : ELEMENT_UNSIGNED,                                   \
                   signed char: ELEMENT_SIGNED,                                                              \
                   short: ELEMENT_SIGNED,                                                                    \
                   int: ELEMENT_SIGNED,                                                                      \
                   long: ELEMENT_SIGNED,                                                                     \
                   long long: ELEMENT_SIGNED,                                                                \
                   unsigned char: ELEMENT_UNSIGNED,                                                          \
                   unsigned short: ELEMENT_UNSIGNED,                                                         \
                   unsigned: ELEMENT_UNSIGNED,                                                               \
                   unsigned long: ELEMENT_UNSIGNED,                                                          \
                   unsigned long long: ELEMENT_UNSIGNED,                                                     \
                   _Float16: ELEMENT_FLOAT,                                                                  \
                   float: ELEMENT_FLOAT,                                                                     \
                   double: ELEMENT_FLOAT,                                                                    \
                   default: ELEMENT_OTHER),                                                                  \
               sizeof(__typeof__(value))})
#define NEW_ARRAY_(T, count, how, low, high)                                                                 \
    ((__typeof__(T) *)new_test_array(ELEMENT_OF_(*(__typeof__(T) *)0), count, how, low, high,                \
                                     #T "[" #count "] of line " LINE_TEXT_(__LINE__)))
#define LINE_TEXT_(line) QUOTE_(line)
#define QUOTE_(tokens) #tokens

void *new_test_array(element type, size_t count, fill how, double low, double high, const char *origin)
    __attribute__((returns_nonnull));

#endif
