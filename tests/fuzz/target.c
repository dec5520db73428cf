#include "tests/fuzz/target.h"

#include <stdio.h>
#include <unistd.h>

#include "support/process.h"

static pl_path folder;

void fuzz_fail(const char *file, int line, const char *problem)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, problem);
    abort();
}

char *fuzz_text(const uint8_t *bytes, size_t count)
{
    char *text = strndup((const char *)bytes, count);
    REQUIRE(text);
    return text;
}

void fuzz_write_file(const char *name, const void *bytes, size_t count)
{
    FILE *file = fopen(name, "w");
    REQUIRE(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

/* A copy's name picks its devices. */
static void install_mocks(void)
{
    static const char *const names[] = {"broken.so", "empty.so", "gpu.so", "mixed.so"};
    pl_bytes mock;
    REQUIRE(pl_file_read(MOCK_PLUGIN, &mock, &(tornado_pl_error){0}) == TORNADO_PL_OK);
    for (size_t i = 0; i < PL_COUNT(names); i++)
        fuzz_write_file(names[i], mock.start, mock.count);
    free(mock.start);
    setenv("TORNADO_PLUGIN_PATH", folder.text, true);
}

static void remove_folder(void)
{
    pl_directory_remove(folder.text);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count, (void)arguments;
    REQUIRE(pl_directory_create(&folder, &(tornado_pl_error){0}) == TORNADO_PL_OK && chdir(folder.text) == 0);
    atexit(remove_folder);
    install_mocks();
    setenv("TORNADO_CACHE_DIR", pl_path_in(&folder, "cache").text, true);
    return 0;
}
