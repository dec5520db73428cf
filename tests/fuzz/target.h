/* A fuzz target is a file that defines LLVMFuzzerTestOneInput. scripts/fuzz links it with libFuzzer, and its
 * suite with replay.c. It runs in an empty folder, which holds the cache and a few mock back ends too. */
#ifndef TORNADO_TESTS_FUZZ_TARGET_H
#define TORNADO_TESTS_FUZZ_TARGET_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FUZZ_UNUSABLE = -1 /* for a target to return: the input isn't worth keeping */
};

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *problem);

/* Up to the first NUL, and with no room after it, so that reading on is caught. The caller frees it. */
char *fuzz_text(const uint8_t *bytes, size_t count);
void fuzz_write_file(const char *name, const void *bytes, size_t count);

#endif
