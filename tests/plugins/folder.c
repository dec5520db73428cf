#include "tests/plugins/folder.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/plugins/rig.h"

static pl_path folders[4];
static int folder_count;

__attribute__((destructor)) static void remove_folders(void)
{
    while (folder_count)
        pl_directory_remove(folders[--folder_count].text);
}

pl_path temporary_folder(void)
{
    ck_assert_int_lt(folder_count, COUNT_OF(folders));
    ck_assert_int_eq(pl_directory_create(&folders[folder_count], rig_error()), TORNADO_PL_OK);
    return folders[folder_count++];
}

static bool write_own_setting(const char *name, const char *text)
{
    pl_path path = pl_path_in(&(pl_path){"/proc/self"}, name);
    return pl_file_write(&path, text, strlen(text), rig_error()) == TORNADO_PL_OK;
}

static bool enter_user_namespace(void)
{
    char user[32], group[32];
    snprintf(user, sizeof user, "%u %u 1", geteuid(), geteuid());
    snprintf(group, sizeof group, "%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_own_setting("uid_map", user) &&
           write_own_setting("setgroups", "deny") && write_own_setting("gid_map", group);
}

bool mount_small_disk(const char *folder, const char *size, unsigned long flags)
{
    char options[64];
    snprintf(options, sizeof options, "mode=700,size=%s", size);
    return (unshare(CLONE_NEWNS) == 0 || enter_user_namespace()) &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("tmpfs", folder, "tmpfs", flags, options) == 0;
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

const char *run_child(void (*work)(const void *data), const void *data, int expected_status)
{
    static char output[1 << 16];
    FILE *log = tmpfile();
    ck_assert_ptr_nonnull(log);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        folder_count = 0; /* they are the parent's */
        if (dup2(fileno(log), STDOUT_FILENO) >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0)
            work(data);
        exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ssize_t length = pread(fileno(log), output, sizeof output - 1, 0);
    output[length > 0 ? length : 0] = '\0';
    fclose(log);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected_status)
        suite_fail_at(__FILE__, __LINE__, "wait status %#x: %s", status, output);
    return output;
}

static void execute(const void *data)
{
    char *const *command = data;
    execv(built_file(command[0]).text, command);
    _exit(127);
}

const char *run_built(const char *const *command, int expected_status)
{
    return run_child(execute, command, expected_status);
}
