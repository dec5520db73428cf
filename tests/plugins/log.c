#include "support/log.h"

#include <stdio.h>

#include "tests/support/suite.h"

static char message[4096], text[1 << 16];

static const char *described(const char *log)
{
    tornado_pl_error error = {message, sizeof message};
    pl_describe(&error, "it failed");
    pl_describe_log(&error, log);
    ck_assert_uint_le(strlen(message), sizeof message / 4 * 3);
    return message;
}

static void add(int count, const char *lines)
{
    for (int i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s\n", lines);
}

TEST(a_short_log_is_whole)
{
    ck_assert_str_eq(described("a.c:1: warning: w\na.c:2: error: e\n"),
                     "it failed\na.c:1: warning: w\na.c:2: error: e\n");
    ck_assert_str_eq(described(NULL), "it failed\n");
}

static const char *const errors[] = {
    "a.c:9:1: error: unknown type name 'flaot'\n    flaot x;\n    ^~~~~",
    "kernel.cu(9): error #20: identifier \"y\" is undefined",
    "ptxas error   : Entry function 'k' uses too much shared data",
};

TEST_LOOP(errors_outlast_warnings, COUNT_OF(errors))
{
    text[0] = '\0';
    add(300, "a.c:1:5: warning: unused variable\n    int error;");
    add(1, errors[_i]);
    add(300, "a.c:1:5: warning: unused variable\n    int error;");
    add(1, "a.c:20:1: error: the last");
    assert_contains(described(text), errors[_i]);
    assert_contains(message, "the last");
    assert_contains(message, "left out");
    assert_lacks(message, "unused");
}

TEST(of_many_errors_the_first_stay)
{
    text[0] = '\0';
    add(1, "error: the first");
    add(900, "error: one that follows from it");
    assert_contains(described(text), "it failed\nerror: the first\n");
}

TEST(of_a_log_in_another_language_the_end_stays)
{
    text[0] = '\0';
    add(900, "a.c:1:5: Warnung: nicht verwendet");
    add(1, "a.c:9:1: Fehler: unbekannter Typ");
    assert_contains(described(text), "unbekannter Typ");
}
