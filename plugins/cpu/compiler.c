#include "plugins/cpu/compiler.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/words.h"

#define SLEEF_LIBRARY "libsleef.so.3"

/* Kernels read no errno and no exception flag, and may see one array as several types. With ivopts, gcc 12
 * and 13 give wrong results for some unrolled nests that read and write one array. */
static const char options[] =
    "-std=gnu11 -O3 -march=native -fno-math-errno -fno-trapping-math -fno-ivopts -ffp-contract=fast "
    "-fno-strict-aliasing -fno-semantic-interposition -fno-plt -w -pipe -fPIC -shared"
#ifdef __x86_64__
    " -mprefer-vector-width=512"
#endif
    ;

/* TORNADO_CC is a path, which may hold spaces, or a command such as "ccache gcc". */
static void add_compiler(pl_words *command)
{
    const char *compiler = secure_getenv("TORNADO_CC");
    if (compiler && strchr(compiler, '/') && access(compiler, X_OK) == 0)
        pl_words_add(command, compiler);
    else
        pl_words_split(command, compiler);
    if (command->count == 0)
        pl_words_add(command, "cc");
}

/* Kernels are linked with the library's own file, so that users need none of its development files. NULL if
 * there is none. Once loaded, it stays. */
static const char *find_sleef(void)
{
    void *library = dlopen(SLEEF_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    struct link_map *loaded = NULL;
    if (library) {
        dlinfo(library, RTLD_DI_LINKMAP, &loaded);
        dlclose(library);
    }
    return loaded ? loaded->l_name : NULL;
}

static bool calls_sleef(const tornado_pl_source *source)
{
    return memmem(source->bytes, source->byte_count, "Sleef_", strlen("Sleef_"));
}

static pl_words command_for(const tornado_pl_source *source, const char *text, const char *object)
{
    pl_words command = {0};
    add_compiler(&command);
    pl_words_split(&command, options);
    pl_words_add(&command, text);
    pl_words_split(&command, source->flags);
    /* The last one counts, so the user's flags can't undo this. */
    if (source->strict_math)
        pl_words_add(&command, "-ffp-contract=off");
    const char *sleef = calls_sleef(source) ? find_sleef() : NULL;
    if (sleef)
        pl_words_add(&command, sleef);
    pl_words_split(&command, "-lm -o");
    pl_words_add(&command, object);
    return command;
}

tornado_pl_status cpu_identify_compiler(const tornado_pl_source *source, const tornado_pl_sink *to,
                                        tornado_pl_error *error)
{
    pl_words command = command_for(source, "-", "-");
    tornado_pl_status status = pl_words_check(&command, error);
    if (status == TORNADO_PL_OK)
        status = pl_identify_command(command.items, to, error);
    pl_words_free(&command);
    return status;
}

static tornado_pl_status compile_in(const pl_path *directory, const tornado_pl_source *source,
                                    const pl_path *object, tornado_pl_error *error)
{
    pl_path text = pl_path_in(directory, "kernel.c");
    pl_words command = command_for(source, text.text, object->text);
    tornado_pl_status status = pl_words_check(&command, error);
    if (status == TORNADO_PL_OK &&
        pl_file_write(&text, source->bytes, source->byte_count, error) != TORNADO_PL_OK)
        status = TORNADO_PL_UNAVAILABLE;
    if (status == TORNADO_PL_OK) {
        status = pl_run_compiler(command.items, directory, object, error);
        if (status == TORNADO_PL_UNAVAILABLE)
            pl_describe_more(error, ". Install a C compiler, or name one in TORNADO_CC");
    }
    pl_words_free(&command);
    return status;
}

/* One that lacks its assembler or the C library's files, say, fails on any source. */
static bool is_compiler_broken(const pl_path *directory)
{
    static const char text[] = "void nothing(void) {}\n";
    pl_path object = pl_path_in(directory, "nothing.so");
    return compile_in(directory, &(tornado_pl_source){.bytes = text, .byte_count = strlen(text)}, &object,
                      &(tornado_pl_error){(char[1]){0}, 1}) == TORNADO_PL_COMPILE_FAILED;
}

tornado_pl_status cpu_compile(const tornado_pl_source *source, pl_bytes *compiled, tornado_pl_error *error)
{
    if (calls_sleef(source) && !find_sleef())
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "can't load " SLEEF_LIBRARY ". Install SLEEF, which has the maths of vectors");
    pl_path directory;
    PL_TRY(pl_directory_create(&directory, error));
    pl_path object = pl_path_in(&directory, "kernel.so");
    tornado_pl_status status = compile_in(&directory, source, &object, error);
    if (status == TORNADO_PL_OK)
        status = pl_file_read(object.text, compiled, error);
    else if (status == TORNADO_PL_COMPILE_FAILED && is_compiler_broken(&directory))
        status = TORNADO_PL_UNAVAILABLE;
    pl_directory_remove(directory.text);
    return status;
}
