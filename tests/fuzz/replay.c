/* Gives a fuzz target each file in its folder of inputs: its seeds, and all that ever broke it. */
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "support/process.h"
#include "tests/fuzz/target.h"
#include "tests/support/suite.h"

static void replay(const char *path)
{
    /* The last line names the culprit of a crash. */
    fprintf(stderr, "%s\n", path);
    pl_bytes input;
    ck_assert_int_eq(pl_file_read(path, &input, &(tornado_pl_error){0}), TORNADO_PL_OK);
    uint8_t *exact = realloc(input.start, input.count);
    ck_assert_int_eq(LLVMFuzzerTestOneInput(exact, input.count), 0);
    free(exact);
}

TEST(survives_its_inputs)
{
    glob_t found;
    ck_assert(chdir(INPUTS) == 0 && glob("*", 0, NULL, &found) == 0);
    LLVMFuzzerInitialize(NULL, NULL);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        pl_path path;
        snprintf(path.text, sizeof path.text, "%s/%s", INPUTS, found.gl_pathv[i]);
        replay(path.text);
    }
    globfree(&found);
}
