/* The source is always preprocessed, and the result is the key in the disk cache. So a changed header, option
 * or search path can't find old code, and a hit saves the parse and the compilation. */
#include "core/source/build.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/cache/disk_store.h"
#include "core/devices/backend.h"
#include "folders.h"
#include "support/object.h"
#include "support/words.h"

static const char kind[] = "module";

static const char prelude[] = "#include <tornado/task.h>\n";
/* The source's functions may be named like the program's or a library's, and still mean themselves. */
static const char linking[] = "-fPIC -shared -Wl,-Bsymbolic -Wl,-z,defs -lm";

typedef struct job {
    const source_text *source;
    pl_words compiler; /* tornado-cc, and the options of every step */
    pl_path directory, file, object;
    pl_path prelude; /* a file, since -include would search the working directory for a bare name */
} job;

static tornado_status check(const job *j, tornado_pl_status status)
{
    return plugin_check(status, j->source->name);
}

/* Beside this library's folder in a build tree, or else where an installation has its programs. */
static tornado_status add_tornado_cc(pl_words *command)
{
    static const char *const folders[] = {"../tools", LIB_TO_BIN};
    const char *plugins = backend_own_folder(), *last_slash = strrchr(plugins, '/');
    pl_path path, resolved;
    for (size_t i = 0; i < PL_COUNT(folders); i++) {
        snprintf(path.text, sizeof path.text, "%.*s/%s/tornado-cc",
                 last_slash ? (int)(last_slash - plugins) : 0, plugins, folders[i]);
        if (realpath(path.text, resolved.text)) {
            pl_words_add(command, resolved.text);
            return TORNADO_OK;
        }
    }
    return fail(TORNADO_ERROR_UNSUPPORTED,
                "compiling a source string needs %s, which is missing: install the package tornado-cc",
                path.text);
}

static bool is_one_word_option(const char *option)
{
    return (option[0] == '-' && option[1] && strchr("DUI", option[1]) && option[2]) ||
           strncmp(option, "-std=", strlen("-std=")) == 0;
}

static tornado_status choose_compiler(job *j)
{
    TRY(add_tornado_cc(&j->compiler));
    pl_words_split(&j->compiler, "-O2 -Werror=implicit-function-declaration");
    for (size_t i = 0; i < j->source->option_count; i++) {
        const char *option = j->source->options[i];
        if (!is_one_word_option(option))
            return fail(
                TORNADO_ERROR_ARGUMENT,
                "the option \"%s\" is none of -DNAME=VALUE, -UNAME, -IFOLDER and -std=NAME, as one word",
                option);
        pl_words_add(&j->compiler, option);
    }
    return check(j, pl_words_check(&j->compiler, plugin_error()));
}

static tornado_pl_status run_tornado_cc(const job *j, const pl_path *input, const char *flags,
                                        const pl_path *output, tornado_pl_error *error)
{
    pl_words command = {0};
    for (size_t i = 0; i < j->compiler.count; i++)
        pl_words_add(&command, j->compiler.items[i]);
    pl_words_add(&command, "-include");
    pl_words_add(&command, j->prelude.text);
    pl_words_add(&command, input->text);
    pl_words_split(&command, flags);
    pl_words_add(&command, "-o");
    pl_words_add(&command, output->text);
    tornado_pl_status status = pl_words_check(&command, error);
    if (status == TORNADO_PL_OK)
        status = pl_run_compiler(command.items, &j->directory, output, error);
    pl_words_free(&command);
    return status;
}

static tornado_status write_source(const job *j, bool under_its_name)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *text = j->source->text;
    FILE *file = fopen(j->file.text, "we");
    if (file && under_its_name) {
        fputs("#line 1 \"", file);
        for (const char *letter = j->source->name; *letter; letter++)
            fprintf(file, "\\%03o", (unsigned char)*letter);
        fputs("\"\n", file);
        text += strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    }
    bool is_whole = file && fputs(text, file) >= 0 && !ferror(file);
    if (file && fclose(file) == 0 && is_whole)
        return TORNADO_OK;
    return fail(TORNADO_ERROR_COMPILE, "can't write %s: %s", j->file.text, strerror(errno));
}

/* Compilers read the line for a caret from the file that they name. So the messages come from a second try,
 * in which the source has its temporary path, and that is then replaced. */
static tornado_status explain_failure(const job *j)
{
    TRY(write_source(j, false));
    tornado_pl_error *error = plugin_error();
    if (run_tornado_cc(j, &j->file, linking, &j->object, error) != TORNADO_PL_COMPILE_FAILED)
        return TORNADO_ERROR_COMPILE; /* with the first try's message */
    const char *log = strchr(error->message, '\n'), *rest = log && log[1] ? log + 1 : error->message;
    fail(TORNADO_ERROR_COMPILE, "%s can't be compiled:\n", j->source->name);
    for (const char *path; (path = strstr(rest, j->file.text)); rest = path + strlen(j->file.text))
        fail(TORNADO_ERROR_COMPILE, "%s%.*s%s", tornado_error(), (int)(path - rest), rest, j->source->name);
    return fail(TORNADO_ERROR_COMPILE, "%s%s", tornado_error(), rest);
}

static tornado_status run_step(const job *j, const pl_path *input, const char *flags, const pl_path *output)
{
    tornado_status status = check(j, run_tornado_cc(j, input, flags, output, plugin_error()));
    return status == TORNADO_ERROR_COMPILE ? explain_failure(j) : status;
}

static tornado_status make_key(const job *j, const pl_path *preprocessed, disk_key *key)
{
    disk_key_add_text(key, TORNADO_VERSION);
    disk_key_add_text(key, getenv("TORNADO_CC"));
    TRY(check(
        j, pl_identify_command(j->compiler.items, &(tornado_pl_sink){disk_key_take, key}, plugin_error())));
    pl_bytes text;
    TRY(check(j, pl_file_read(preprocessed->text, &text, plugin_error())));
    /* Line markers name the temporary directory. */
    const char *rest = text.start, *end = text.start + text.count;
    const char *varying = strrchr(j->directory.text, '/');
    for (const char *found; (found = strstr(rest, varying)); rest = found + strlen(varying))
        disk_key_add(key, rest, found - rest);
    disk_key_add(key, rest, end - rest);
    free(text.start);
    return TORNADO_OK;
}

static bool restore(disk_key key, void **library)
{
    size_t count;
    void *bytes = disk_store_get(kind, key, &count);
    bool restored = bytes && pl_object_load_bytes(bytes, count, library, plugin_error()) == TORNADO_PL_OK;
    free(bytes);
    return restored;
}

static tornado_status keep_and_load(const job *j, disk_key key, void **library)
{
    pl_bytes bytes;
    TRY(check(j, pl_file_read(j->object.text, &bytes, plugin_error())));
    disk_store_put(kind, key, bytes.start, bytes.count);
    tornado_status status = check(j, pl_object_load_bytes(bytes.start, bytes.count, library, plugin_error()));
    free(bytes.start);
    return status;
}

static tornado_status build_in_directory(job *j, void **library)
{
    j->file = pl_path_in(&j->directory, "source.c");
    j->object = pl_path_in(&j->directory, "source.so");
    j->prelude = pl_path_in(&j->directory, "prelude.h");
    pl_path preprocessed = pl_path_in(&j->directory, "source.i");
    disk_key key = {0};
    TRY(check(j, pl_file_write(&j->prelude, prelude, strlen(prelude), plugin_error())));
    TRY(write_source(j, true));
    TRY(run_step(j, &j->file, "-E", &preprocessed));
    TRY(make_key(j, &preprocessed, &key));
    if (restore(key, library))
        return TORNADO_OK;
    TRY(run_step(j, &preprocessed, linking, &j->object));
    return keep_and_load(j, key, library);
}

tornado_status source_build(const source_text *source, void **library)
{
    job j = {.source = source};
    tornado_status status = choose_compiler(&j);
    if (status == TORNADO_OK)
        status = check(&j, pl_directory_create(&j.directory, plugin_error()));
    if (status == TORNADO_OK) {
        status = build_in_directory(&j, library);
        pl_directory_remove(j.directory.text);
    }
    pl_words_free(&j.compiler);
    return status;
}
