#include "tools/tornado-cc/system.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/process.h"

static volatile sig_atomic_t caught_signal;

void add_words(session *s, words *list, const char *const *more)
{
    for (; *more; more++)
        IR_PUSH(s->module, list, *more);
}

void add_all(session *s, words *list, words more)
{
    IR_EACH (word, more)
        IR_PUSH(s->module, list, word);
}

words split_words(session *s, const char *text)
{
    words list = {0};
    char *to = ir_alloc(s->module, strlen(text) + 1);
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    while (*(text += strspn(text, " \t\r\n\f\v"))) {
        IR_PUSH(s->module, &list, to);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++)
            if (*text == '\\' && text[1])
                *to++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                *to++ = *text;
        to++;
    }
    return list;
}

const char *read_file(session *s, const char *path)
{
    bool is_standard = !strcmp(path, "-");
    FILE *file = is_standard ? stdin : fopen(path, "r");
    if (!file)
        return NULL;
    char *content = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&content, &capacity, '\0', file);
    int error = ferror(file) ? errno : 0;
    bool has_null = length > 0 && !content[length - 1];
    const char *text = length > 0 && length < INT_MAX ? ir_format(s->module, "%s", content) : "";
    free(content);
    if (!is_standard)
        fclose(file);
    if (error || has_null || length >= INT_MAX)
        fail(s, "can't read %s: %s", path,
             has_null ? "it holds null bytes" : strerror(error ? error : EFBIG));
    return text;
}

void write_file(session *s, const char *path, const char *text)
{
    write_bytes(s, path, text, strlen(text));
}

void write_bytes(session *s, const char *path, const void *bytes, size_t count)
{
    bool is_standard = !strcmp(path, "-");
    FILE *file = is_standard ? stdout : fopen(path, "w");
    if (!file)
        fail(s, "can't write %s: %s", path, strerror(errno));
    bool is_written = fwrite(bytes, 1, count, file) == count;
    if ((is_standard ? fflush(file) : fclose(file)) == 0 && is_written)
        return;
    int error = errno;
    struct stat status;
    if (!is_standard && !lstat(path, &status) && S_ISREG(status.st_mode))
        unlink(path);
    fail(s, "can't write %s: %s", path, strerror(error));
}

const char *temporary_path(session *s, const char *name)
{
    if (!s->folder) {
        const char *parent = getenv("TMPDIR");
        parent = parent && *parent ? parent : "/tmp";
        s->folder = mkdtemp((char *)ir_format(s->module, "%s/tornado-cc.XXXXXX", parent));
        if (!s->folder)
            fail(s, "can't make a temporary folder in %s: %s", parent, strerror(errno));
    }
    return ir_format(s->module, "%s/%d-%s", s->folder, s->file_count++, name);
}

const char *write_response_file(session *s, const char *const *list, int count)
{
    IR_VECTOR(char) text = {0};
    for (int i = 0; i < count; i++) {
        IR_PUSH(s->module, &text, '"');
        for (const char *letter = list[i]; *letter; letter++) {
            if (*letter == '"' || *letter == '\\')
                IR_PUSH(s->module, &text, '\\');
            IR_PUSH(s->module, &text, *letter);
        }
        IR_PUSH(s->module, &text, '"');
        IR_PUSH(s->module, &text, '\n');
    }
    IR_PUSH(s->module, &text, '\0');
    const char *path = temporary_path(s, "arguments");
    write_file(s, path, text.items);
    return path;
}

static pid_t start(session *s, words command, bool is_quiet)
{
    words arguments = {0};
    add_all(s, &arguments, command);
    IR_PUSH(s->module, &arguments, NULL);
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (!error && s->standard_input)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, s->standard_input, O_RDONLY, 0);
    if (!error && is_quiet)
        error = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    if (!error)
        error =
            posix_spawnp(&child, arguments.items[0], &actions, NULL, (char *const *)arguments.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail(s, "can't run the compiler '%s': %s; TORNADO_CC chooses another", arguments.items[0],
             strerror(error));
    return child;
}

int wait_for_child(session *s, pid_t child)
{
    int status = 0;
    if (caught_signal)
        kill(child, caught_signal);
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            fail(s, "lost a child process: %s", strerror(errno));
        kill(child, caught_signal);
    }
    if (caught_signal)
        fail(s, "interrupted");
    return status;
}

int run_command(session *s, words command, bool is_quiet)
{
    int status = wait_for_child(s, start(s, command, is_quiet));
    if (WIFSIGNALED(status))
        fail(s, "'%s' died: %s", command.items[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

static void note_signal(int number)
{
    caught_signal = number;
}

static void handle_ending_signals(void (*handler)(int number))
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before;
        if (!sigaction(signals[i], NULL, &before) && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
    }
}

pid_t fork_child(session *s)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        fail(s, "can't start a process: %s", strerror(errno));
    if (!child)
        handle_ending_signals(SIG_DFL);
    return child;
}

void session_begin(void)
{
    handle_ending_signals(note_signal);
    signal(SIGCHLD, SIG_DFL);
}

void session_end(session *s)
{
    if (s->folder)
        pl_directory_remove(s->folder);
    if (caught_signal) {
        signal(caught_signal, SIG_DFL);
        raise(caught_signal);
    }
}

static const char *own_folder(session *s)
{
    char *path = ir_alloc(s->module, PATH_MAX);
    if (!realpath("/proc/self/exe", path))
        fail(s, "can't find my own executable: %s", strerror(errno));
    *strrchr(path, '/') = '\0';
    return path;
}

/* Finds the folder that stands to ours as `planned` stood to `planned_own` when we were built. */
static const char *moved_folder(session *s, const char *planned_own, const char *planned)
{
    size_t common = 0;
    for (size_t i = 0; planned_own[i] && planned_own[i] == planned[i]; i++)
        if (planned[i] == '/')
            common = i;
    const char *path = own_folder(s);
    for (const char *rest = planned_own + common; (rest = strchr(rest, '/')); rest++)
        path = ir_format(s->module, "%s/..", path);
    path = ir_format(s->module, "%s%s", path, planned + common);
    const char *resolved = realpath(path, ir_alloc(s->module, PATH_MAX));
    return resolved ? resolved : path;
}

static bool is_in_build_tree(session *s)
{
    return !access(ir_format(s->module, "%s/build-tree", own_folder(s)), F_OK);
}

const char *include_folder(session *s)
{
    return is_in_build_tree(s) ? moved_folder(s, BUILD_ROOT "/tools", SOURCE_ROOT "/include")
                               : moved_folder(s, INSTALLED_BINDIR, INSTALLED_INCLUDEDIR);
}

const char *library_folder(session *s)
{
    return is_in_build_tree(s) ? moved_folder(s, BUILD_ROOT "/tools", BUILD_ROOT "/core")
                               : moved_folder(s, INSTALLED_BINDIR, INSTALLED_LIBDIR);
}
