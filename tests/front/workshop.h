/* Runs tornado-cc as a user does: from a shell, in a folder of the test's own. */
#ifndef TORNADO_TESTS_FRONT_WORKSHOP_H
#define TORNADO_TESTS_FRONT_WORKSHOP_H

#include "tests/support/suite.h"

void put_file(const char *name, const char *content);
/* These return what the command printed on both streams, which is valid until the next call. */
#define succeeds(command) run_shell(command, true, __FILE__, __LINE__)
#define fails(command) run_shell(command, false, __FILE__, __LINE__)
#define assert_quiet(command) ck_assert_str_eq(succeeds(command), "")

const char *run_shell(const char *command, bool should_succeed, const char *file, int line);

#endif
