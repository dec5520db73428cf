#include "plugins/cpu/compiler.h"

#include <dlfcn.h>
#include <sleef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugins/common/elf.h"
#include "plugins/common/object.h"
#include "plugins/common/words.h"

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

/* Kernels call the very SLEEF that we were loaded with, so that users need none of its development files. */
static void add_vector_maths(pl_words *command)
{
    Dl_info sleef;
    if (!dladdr((void *)Sleef_exp_u10, &sleef))
        return;
    pl_words_add(command, "-Wl,--as-needed");
    pl_words_add(command, sleef.dli_fname);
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
    add_vector_maths(&command);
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

static tornado_pl_status compile(const tornado_pl_source *source, const pl_path *directory,
                                 const pl_path *object, tornado_pl_error *error)
{
    pl_path text = pl_path_in(directory, "kernel.c");
    pl_words command = command_for(source, text.text, object->text);
    tornado_pl_status status = pl_words_check(&command, error);
    if (status == TORNADO_PL_OK)
        status = pl_file_write(&text, source->bytes, source->byte_count, error);
    if (status == TORNADO_PL_OK)
        status = pl_run_compiler(command.items, directory, object, error);
    if (status == TORNADO_PL_UNAVAILABLE)
        pl_describe_more(error,
                         ". The cpu back end needs a C compiler: install one, or name it in TORNADO_CC");
    pl_words_free(&command);
    return status;
}

static tornado_pl_status check_object(const tornado_pl_source *source, tornado_pl_error *error)
{
    Dl_info self;
    dladdr(options, &self);
    unsigned own = pl_elf_machine(&(tornado_pl_source){.bytes = self.dli_fbase, .byte_count = getpagesize()});
    if (pl_elf_machine(source) != own)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the binary is no shared object for this machine");
    return pl_elf_check(source, error);
}

tornado_pl_status cpu_compile(const tornado_pl_source *source, void **library, pl_bytes *compiled,
                              tornado_pl_error *error)
{
    if (source->format != TORNADO_PL_HOST_C && source->format != TORNADO_PL_BINARY)
        return pl_fail(error, TORNADO_PL_FAILED, "the cpu back end takes only host C and shared objects");
    pl_path directory;
    tornado_pl_status status =
        source->format == TORNADO_PL_BINARY ? check_object(source, error) : TORNADO_PL_OK;
    if (status == TORNADO_PL_OK)
        status = pl_directory_create(&directory, error);
    if (status != TORNADO_PL_OK)
        return status;

    pl_path object = pl_object_path(&directory);
    status = source->format == TORNADO_PL_HOST_C
                 ? compile(source, &directory, &object, error)
                 : pl_file_write(&object, source->bytes, source->byte_count, error);
    /* Failing to read it only means that it isn't saved. */
    pl_bytes bytes = {0};
    if (status == TORNADO_PL_OK && source->format == TORNADO_PL_HOST_C)
        pl_file_read(object.text, &bytes, error);
    if (status == TORNADO_PL_OK)
        status = pl_object_load(&object, library, error);
    if (status == TORNADO_PL_OK)
        *compiled = bytes;
    else
        free(bytes.start);
    pl_directory_remove(&directory);
    return status;
}
