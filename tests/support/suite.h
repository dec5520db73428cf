/* A suite is a file of tests, which register themselves and run in order. The main function is shared.
 *
 *   TEST(adds_up)
 *   {
 *       ck_assert_int_eq(1 + 1, 2);
 *   }
 *
 * Check's variables apply: CK_RUN_CASE=adds_up runs one test, and CK_FORK=no suits a debugger.
 * TORNADO_TEST_STRIDE=3 runs only every third test. Each test starts with an empty TORNADO_CACHE_DIR. */
#ifndef TORNADO_TESTS_SUITE_H
#define TORNADO_TESTS_SUITE_H

#include <check.h>
#include <stdbool.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Runs `count` times, with `_i` counting from 0. */
#define TEST_LOOP(name, count)                                                                               \
    static void name(int _i);                                                                                \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        static const TTest test = {#name, name, __FILE__, __LINE__};                                         \
        suite_add_test(&test, count);                                                                        \
    }                                                                                                        \
    static void name(int _i __attribute__((unused)))
#define TEST(name) TEST_LOOP(name, 1)

/* Defines a function that runs once, before any test. */
#define SUITE_SETUP(name)                                                                                    \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        suite_add_setup(name);                                                                               \
    }                                                                                                        \
    static void name(void)

/* For a SUITE_SETUP: ends the process, with the status that Meson shows as a skip. */
_Noreturn void suite_skip(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* For a SUITE_SETUP: runs all tests in this process, because drivers are slow to open and don't survive a
 * fork. */
void suite_share_process(void);
/* For a SUITE_SETUP: calls a function before each test, or after each that passed. */
void suite_before_each(void (*hook)(void));
void suite_after_each(void (*hook)(void));

/* Leaves one test, and says why. */
#define SKIP(reason)                                                                                         \
    do {                                                                                                     \
        suite_note_skip(__func__, reason);                                                                   \
        return;                                                                                              \
    } while (0)

#define assert_contains(text, part) suite_assert_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) suite_assert_contains(text, part, false, __FILE__, __LINE__)
/* Like ck_abort_msg, for helpers that report their caller's line. */
_Noreturn void suite_fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void suite_add_test(const TTest *test, int count);
void suite_add_setup(void (*setup)(void));
void suite_note_skip(const char *test, const char *reason);
void suite_assert_contains(const char *text, const char *part, bool expected, const char *file, int line);

#endif
