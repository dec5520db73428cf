/* Tells whether a compiler's command would still give what it gave, without running it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"

/* Larger files are programs or libraries, which no one edits in place. */
enum {
    MAX_SETTINGS_BYTES = 1 << 20
};

static bool is_file(const char *path, struct stat *about)
{
    return stat(path, about) == 0 && S_ISREG(about->st_mode);
}

/* As posix_spawnp would find it. */
static bool find_program(const char *name, struct stat *about)
{
    if (strchr(name, '/'))
        return is_file(name, about);
    const char *folders = getenv("PATH");
    for (const char *next = folders ? folders : "/bin:/usr/bin"; next;) {
        int length = (int)strcspn(next, ":");
        pl_path path;
        snprintf(path.text, sizeof path.text, "%.*s%s%s", length, next, length ? "/" : "", name);
        if (is_file(path.text, about) && access(path.text, X_OK) == 0)
            return true;
        next = next[length] ? next + length + 1 : NULL;
    }
    return false;
}

static tornado_pl_status identify_word(const char *word, const tornado_pl_sink *to, tornado_pl_error *error)
{
    const char *equals = *word == '-' ? strchr(word, '=') : NULL, *path = equals ? equals + 1 : word;
    struct stat about;
    if (is_file(path, &about) && about.st_size <= MAX_SETTINGS_BYTES) {
        pl_bytes content;
        PL_TRY(pl_file_read(path, &content, error));
        to->put(to->context, content.start, content.count);
        free(content.start);
    } else if (*path != '-' && find_program(path, &about)) { /* as after "ccache" */
        pl_put_file_version(&about, to);
    }
    return TORNADO_PL_OK;
}

tornado_pl_status pl_identify_command(char *const *command, const tornado_pl_sink *to,
                                      tornado_pl_error *error)
{
    struct stat program;
    if (!find_program(command[0], &program))
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "there is no program \"%s\"", command[0]);
    pl_put_file_version(&program, to);
    for (char *const *word = command; *word; word++) {
        pl_put_text(to, *word);
        if (word > command)
            PL_TRY(identify_word(*word, to, error));
    }
    return TORNADO_PL_OK;
}
