#include "support/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/log.h"
#include "support/trust.h"

/* With the id of the process that made it, and then six random letters. */
#define TEMPORARY_PREFIX "tornado-temporary."

enum {
    ABANDONED_SECONDS = 24 * 60 * 60,
    MAX_DIRECTORY_LENGTH = PATH_MAX - 64,
    LEAST_FREE_BYTES = 8 << 20,      /* for a compiler to work in */
    MAX_PAUSE_MICROSECONDS = 250000, /* between looks at a log */
};

static bool create_named(pl_path *directory, const char *parent, const char *prefix)
{
    return parent && parent[0] == '/' &&
           snprintf(directory->text, sizeof directory->text, "%s/%sXXXXXX", parent, prefix) <
               MAX_DIRECTORY_LENGTH &&
           mkdtemp(directory->text);
}

bool pl_directory_create_under(pl_path *directory, const char *parent)
{
    return create_named(directory, parent, "tornado-");
}

/* A process of another machine or container may share the folder, so its id alone proves nothing. */
static bool is_abandoned(DIR *parent, const char *name)
{
    if (fnmatch(TEMPORARY_PREFIX "+([0-9]).??????", name, FNM_EXTMATCH) != 0)
        return false;
    pid_t maker = (pid_t)strtol(name + strlen(TEMPORARY_PREFIX), NULL, 10);
    struct stat about;
    int folder = dirfd(parent);
    return folder >= 0 && fstatat(folder, name, &about, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(about.st_mode) &&
           about.st_uid == geteuid() && time(NULL) - about.st_mtime > ABANDONED_SECONDS &&
           getpgid(maker) < 0 && errno == ESRCH;
}

/* What killed processes have left. Listing a large folder is slow, so each process does it once. */
static void remove_abandoned(const pl_path *parent)
{
    static _Atomic pid_t done_by;
    DIR *listing = atomic_exchange(&done_by, getpid()) != getpid() ? opendir(parent->text) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_abandoned(listing, entry->d_name)) {
            pl_path abandoned = pl_path_in(parent, entry->d_name);
            pl_directory_remove(abandoned.text);
        }
    closedir(listing);
}

/* Some file systems have no size. */
static bool has_room(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 &&
           (!disk.f_blocks || disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES);
}

tornado_pl_status pl_directory_create(pl_path *directory, tornado_pl_error *error)
{
    const char *const parents[] = {pl_environment("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    char prefix[sizeof TEMPORARY_PREFIX "2147483647."];
    snprintf(prefix, sizeof prefix, TEMPORARY_PREFIX "%d.", (int)getpid());
    for (size_t i = 0; i < PL_COUNT(parents); i++) {
        pl_path parent;
        if (pl_trust_folder(parents[i], false, parent.text) != PL_TRUSTED)
            continue;
        remove_abandoned(&parent);
        if (has_room(parent.text) && create_named(directory, parent.text, prefix))
            return TORNADO_PL_OK;
    }
    return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                   "there is no place for temporary files: set TMPDIR to a writable folder that has room, "
                   "and that others can't change");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void pl_directory_remove(const char *directory)
{
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

pl_path pl_path_in(const pl_path *directory, const char *name)
{
    pl_path path;
    snprintf(path.text, sizeof path.text, "%.*s/%.48s", MAX_DIRECTORY_LENGTH, directory->text, name);
    return path;
}

bool pl_file_fill(int file, const void *bytes, size_t count)
{
    /* Writing past `ulimit -f` would end the process with a signal. */
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && count > most.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    ssize_t written = 0;
    for (size_t done = 0; done < count && written >= 0; done += written)
        written = TEMP_FAILURE_RETRY(write(file, (const char *)bytes + done, count - done));
    return written >= 0;
}

tornado_pl_status pl_file_write(const pl_path *path, const void *bytes, size_t count, tornado_pl_error *error)
{
    int file = open(path->text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        bool whole = pl_file_fill(file, bytes, count);
        if (close(file) == 0 && whole)
            return TORNADO_PL_OK;
    }
    return pl_fail(error, TORNADO_PL_FAILED, "can't write %s: %s", path->text, strerror(errno));
}

/* Returns an errno value. */
static int read_regular_file(int file, pl_bytes *content)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return errno;
    if (!S_ISREG(about.st_mode))
        return S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
    *content = (pl_bytes){malloc(about.st_size + 1), 0};
    if (!content->start)
        return ENOMEM;
    for (ssize_t got = 1; got > 0; content->count += got) {
        got = TEMP_FAILURE_RETRY(read(file, content->start + content->count, about.st_size - content->count));
        if (got < 0) {
            free(content->start);
            *content = (pl_bytes){0};
            return EIO;
        }
    }
    content->start[content->count] = '\0';
    return 0;
}

int pl_file_load(const char *path, pl_bytes *content)
{
    /* Opening a pipe would otherwise wait for its writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno;
    int failure = read_regular_file(file, content);
    close(file);
    return failure;
}

tornado_pl_status pl_file_read(const char *path, pl_bytes *content, tornado_pl_error *error)
{
    int failure = pl_file_load(path, content);
    if (failure)
        return pl_fail(error, failure == ENOMEM ? TORNADO_PL_OUT_OF_MEMORY : TORNADO_PL_FAILED,
                       "can't read %s: %s", path, strerror(failure));
    return TORNADO_PL_OK;
}

/* Ours, with one variable set. The caller frees the list, which is NULL without memory. A server may have
 * cleared its environment, and without a PATH, gcc doesn't find its own parts. */
static char **environment_with(char *setting)
{
    static char usual_path[] = "PATH=" _PATH_DEFPATH;
    size_t count = 0, name_length = strcspn(setting, "=") + 1;
    while (environ && environ[count])
        count++;
    char **list = calloc(count + 3, sizeof *list), **next = list;
    if (!list)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], setting, name_length) != 0)
            *next++ = environ[i];
    *next++ = setting;
    if (!getenv("PATH"))
        *next = usual_path;
    return list;
}

/* Returns an errno value. The child starts with default signals, whatever the host program did to its own,
 * and keeps its temporary files in our directory. */
static int spawn(char *const *command, const pl_path *directory, const pl_path *log, pid_t *child)
{
    char tmpdir[sizeof "TMPDIR=" + sizeof directory->text];
    snprintf(tmpdir, sizeof tmpdir, "TMPDIR=%s", directory->text);
    char **environment = environment_with(tmpdir);
    if (!environment)
        return ENOMEM;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int failure = ENOMEM;
    if (posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log->text, O_WRONLY | O_CREAT | O_APPEND,
                                         0600) == 0 &&
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) == 0)
        failure = posix_spawnp(child, command[0], &files, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(environment);
    return failure;
}

/* A line that is still being written is left for the next time. */
static void read_new_lines(const pl_path *log, off_t *position, bool has_ended, const pl_watcher *watcher)
{
    FILE *file = fopen(log->text, "re");
    if (!file)
        return;
    char *line = NULL;
    size_t capacity = 0;
    fseeko(file, *position, SEEK_SET);
    for (ssize_t length;
         (length = getline(&line, &capacity, file)) > 0 && (has_ended || line[length - 1] == '\n');) {
        *position += length;
        line[strcspn(line, "\r\n")] = '\0';
        watcher->read_line(watcher->context, line);
    }
    free(line);
    fclose(file);
}

static int watch(pid_t child, const pl_path *log, off_t position, const pl_watcher *watcher)
{
    int status = 0;
    for (int pause = 1000;; pause += pause < MAX_PAUSE_MICROSECONDS ? pause / 8 : 0) {
        bool has_ended = waitpid(child, &status, WNOHANG) != 0;
        read_new_lines(log, &position, has_ended, watcher);
        if (has_ended)
            return status;
        usleep(pause);
    }
}

tornado_pl_status pl_run_compiler(char *const *command, const pl_path *directory, const pl_path *product,
                                  tornado_pl_error *error)
{
    return pl_watch_compiler(command, directory, product, NULL, error);
}

tornado_pl_status pl_watch_compiler(char *const *command, const pl_path *directory, const pl_path *product,
                                    const pl_watcher *watcher, tornado_pl_error *error)
{
    pl_path log_path = pl_path_in(directory, "log");
    struct stat earlier;
    off_t start = stat(log_path.text, &earlier) == 0 ? earlier.st_size : 0;
    pid_t child;
    int failure = spawn(command, directory, &log_path, &child);
    if (failure)
        return pl_fail(error,
                       failure == ENOMEM  ? TORNADO_PL_OUT_OF_MEMORY
                       : failure == E2BIG ? TORNADO_PL_FAILED
                                          : TORNADO_PL_UNAVAILABLE,
                       "can't run \"%s\": %s", command[0], strerror(failure));

    /* A host program that ignores SIGCHLD, or reaps every child, leaves us only the product to judge by. */
    int status = 0;
    if (watcher)
        status = watch(child, &log_path, start, watcher);
    else
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (status == 0 && access(product->text, F_OK) == 0)
        return TORNADO_PL_OK;

    pl_bytes log = {0};
    pl_file_read(log_path.text, &log, error);
    if (WIFSIGNALED(status))
        pl_describe(error, "%s was killed by signal %d", command[0], WTERMSIG(status));
    else
        pl_describe(error, "%s %s", command[0], status ? "failed" : "made no output");
    pl_describe_log(error, log.count > (size_t)start ? log.start + start : NULL);
    free(log.start);
    return TORNADO_PL_COMPILE_FAILED;
}
