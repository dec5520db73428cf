#include "tests/plugins/folder.h"

#include <stdio.h>
#include <stdlib.h>

#include "tests/plugins/rig.h"

static pl_path folders[4];
static int folder_count;

__attribute__((destructor)) static void remove_folders(void)
{
    while (folder_count)
        pl_directory_remove(&folders[--folder_count]);
}

pl_path temporary_folder(void)
{
    ck_assert_int_lt(folder_count, COUNT_OF(folders));
    ck_assert_int_eq(pl_directory_create(&folders[folder_count], rig_error()), TORNADO_PL_OK);
    return folders[folder_count++];
}

pl_path built_file(const char *name)
{
    pl_path path;
    ck_assert(realpath("/proc/self/exe", path.text));
    char *end = strrchr(path.text, '/');
    snprintf(end, path.text + sizeof path.text - end, "/%s", name);
    return path;
}

char *read_whole_file(const char *path, size_t *count)
{
    FILE *from = fopen(path, "r");
    ck_assert_msg(from, "can't read %s", path);
    char *bytes, block[4096];
    FILE *to = open_memstream(&bytes, count);
    while (!feof(from) && !ferror(from))
        fwrite(block, 1, fread(block, 1, sizeof block, from), to);
    fclose(from);
    fclose(to);
    return bytes;
}
