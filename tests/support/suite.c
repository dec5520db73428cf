#include "tests/support/suite.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/cache_dir.h"

enum {
    EXIT_SKIPPED = 77,
    MAX_HOOKS = 8,
    MAX_MESSAGE_BYTES = 1 << 16,
    TEST_SECONDS = 120,
};

typedef struct hooks {
    void (*items[MAX_HOOKS])(void);
    int count;
} hooks;

static Suite *suite;
static int test_count;
static hooks setups, before_each, after_each;
static bool shares_process;

static void add_hook(hooks *list, void (*hook)(void))
{
    if (list->count == MAX_HOOKS)
        abort();
    list->items[list->count++] = hook;
}

static void run_hooks(const hooks *list)
{
    for (int i = 0; i < list->count; i++)
        list->items[i]();
}

static void begin_test(void)
{
    cache_dir_empty();
    run_hooks(&before_each);
}

static void end_test(void)
{
    run_hooks(&after_each);
}

void suite_add_test(const TTest *test, int count)
{
    const char *setting = getenv("TORNADO_TEST_STRIDE");
    long stride = setting ? strtol(setting, NULL, 10) : 1;
    if (stride > 1 && test_count++ % stride)
        return;
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    TCase *tcase = tcase_create(test->name);
    tcase_set_timeout(tcase, TEST_SECONDS);
    tcase_add_checked_fixture(tcase, begin_test, end_test);
    tcase_add_loop_test(tcase, test, 0, count);
    suite_add_tcase(suite, tcase);
}

void suite_add_setup(void (*setup)(void))
{
    add_hook(&setups, setup);
}

void suite_before_each(void (*hook)(void))
{
    add_hook(&before_each, hook);
}

void suite_after_each(void (*hook)(void))
{
    add_hook(&after_each, hook);
}

void suite_share_process(void)
{
    shares_process = true;
}

void suite_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("SKIP %s: ", program_invocation_short_name);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    srunner_free(srunner_create(suite));
    exit(EXIT_SKIPPED);
}

void suite_note_skip(const char *test, const char *reason)
{
    printf("SKIP %s: %s\n", test, reason);
    fflush(stdout);
}

void suite_fail_at(const char *file, int line, const char *format, ...)
{
    static char message[MAX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* Check cuts a long message. */
    if (strlen(message) >= BUFSIZ)
        fprintf(stderr, "%s:%d: %s\n", file, line, message);
    _ck_assert_failed(file, line, "Failed", "%s", message);
    abort();
}

void suite_assert_contains(const char *text, const char *part, bool expected, const char *file, int line)
{
    if (!text || (strstr(text, part) != NULL) != expected)
        suite_fail_at(file, line, "%s \"%s\" in:\n%s", expected ? "no" : "unexpected", part,
                      text ? text : "NULL");
    _mark_point(file, line);
}

int main(void)
{
    check_set_max_msg_size(MAX_MESSAGE_BYTES);
    cache_dir_create();
    run_hooks(&setups);
    SRunner *runner = srunner_create(suite);
    if (shares_process)
        srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
