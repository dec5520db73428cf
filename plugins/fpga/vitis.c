/* v++ compiles each kernel to an .xo, and links those into the xclbin. For hardware, that takes hours. */
#include "plugins/fpga/vitis.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "plugins/fpga/settings.h"
#include "support/words.h"

typedef struct build {
    const tornado_pl_source *source;
    xclbin_target target;
    fpga_settings settings;
    pl_path directory;
    char errors[2048]; /* the lines of the log that report one */
    tornado_pl_error *error;
} build;

static void add_option(pl_words *command, const char *option, const char *value)
{
    pl_words_add(command, option);
    pl_words_add(command, value);
}

/* What the commands have in common, and all in them that the product depends on. */
static pl_words common_command(const build *b)
{
    pl_words command = {0};
    pl_words_add(&command, b->settings.compiler);
    add_option(&command, "--target", xclbin_target_name(b->target));
    add_option(&command, "--platform", b->settings.platform);
    pl_words_split(&command, b->settings.flags);
    pl_words_split(&command, b->source->flags);
    return command;
}

tornado_pl_status vitis_identify(const tornado_pl_source *source, xclbin_target target,
                                 const tornado_pl_sink *to, tornado_pl_error *error)
{
    build b = {.source = source, .target = target};
    tornado_pl_status status = fpga_settings_read(&b.settings, error);
    if (status == TORNADO_PL_OK) {
        pl_words command = common_command(&b);
        status = pl_words_check(&command, error);
        if (status == TORNADO_PL_OK)
            status = pl_identify_command(command.items, to, error);
        pl_words_free(&command);
    }
    free(b.settings.text);
    return status;
}

/* Progress */

__attribute__((format(printf, 2, 3))) static void tell(const build *b, const char *format, ...)
{
    if (!PL_FIELD(b->source, progress))
        return;
    char line[PATH_MAX + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    pl_put_text(b->source->progress, line);
}

static void read_log_line(void *context, const char *line)
{
    build *b = context;
    if (strstr(line, "ERROR:"))
        pl_describe_more(&(tornado_pl_error){b->errors, sizeof b->errors}, "\n%s", line);
    else if (strstr(line, ": Started") || strstr(line, "] Finished "))
        tell(b, "v++: %s", line);
}

/* The steps */

/* Frees the command. */
static tornado_pl_status run(build *b, pl_words *command, const pl_path *product)
{
    add_option(command, "--temp_dir", b->directory.text);
    add_option(command, "--log_dir", b->directory.text);
    add_option(command, "--report_dir", b->directory.text);
    add_option(command, "--output", product->text);
    tornado_pl_status status = pl_words_check(command, b->error);
    if (status == TORNADO_PL_OK)
        status = pl_watch_compiler(command->items, &b->directory, product, &(pl_watcher){read_log_line, b},
                                   b->error);
    pl_words_free(command);

    /* The log is long, and its start says nothing. */
    if (status == TORNADO_PL_COMPILE_FAILED && *b->errors)
        pl_describe(b->error, "%s failed%s", b->settings.compiler, b->errors);
    if (status == TORNADO_PL_UNAVAILABLE)
        pl_describe_more(b->error, ". Source Vitis's settings64.sh, or set COMPILER in %s",
                         b->settings.file.text);
    return status;
}

static pl_path object_of(const build *b, uint32_t kernel)
{
    char name[32];
    snprintf(name, sizeof name, "kernel%u.xo", kernel);
    return pl_path_in(&b->directory, name);
}

static tornado_pl_status compile_kernel(build *b, uint32_t kernel, const pl_path *text)
{
    const char *name = b->source->kernel_names[kernel];
    tell(b, "compiling %s for %s", name, b->settings.platform);
    pl_words command = common_command(b);
    pl_words_add(&command, "--compile");
    add_option(&command, "--kernel", name);
    pl_words_add(&command, text->text);
    pl_path object = object_of(b, kernel);
    return run(b, &command, &object);
}

static tornado_pl_status link_kernels(build *b, const pl_path *product)
{
    tell(b, "linking the bitstream%s; the log is %s/log",
         b->target == XCLBIN_FOR_HARDWARE ? ", which may take hours" : "", b->directory.text);
    pl_words command = common_command(b);
    pl_words_add(&command, "--link");
    for (uint32_t i = 0; i < b->source->kernel_count; i++) {
        /* By default a unit's name repeats its kernel's, and the two may not fit in the xclbin's field. */
        char units[2 * XCLBIN_NAME_BYTES];
        snprintf(units, sizeof units, "%.64s:1:unit%u", b->source->kernel_names[i], i);
        add_option(&command, "--connectivity.nk", units);
        pl_words_add(&command, object_of(b, i).text);
    }
    return run(b, &command, product);
}

static tornado_pl_status build_in_directory(build *b, pl_bytes *built)
{
    pl_path text = pl_path_in(&b->directory, "kernel.c"),
            product = pl_path_in(&b->directory, "kernel.xclbin");
    PL_TRY(pl_file_write(&text, b->source->bytes, b->source->byte_count, b->error));
    for (uint32_t i = 0; i < b->source->kernel_count; i++)
        PL_TRY(compile_kernel(b, i, &text));
    PL_TRY(link_kernels(b, &product));
    tell(b, "the bitstream is built");
    return pl_file_read(product.text, built, b->error);
}

static tornado_pl_status create_directory(build *b)
{
    const char *wanted = b->settings.directory;
    if (!*wanted)
        return pl_directory_create(&b->directory, b->error);
    pl_path parent;
    if ((mkdir(wanted, 0777) == 0 || errno == EEXIST) && realpath(wanted, parent.text) &&
        pl_directory_create_under(&b->directory, parent.text))
        return TORNADO_PL_OK;
    return pl_fail(b->error, TORNADO_PL_FAILED, "%s: can't build in DIRECTORY_BITSTREAM, \"%s\": %s",
                   b->settings.file.text, wanted, strerror(errno));
}

tornado_pl_status vitis_build(const tornado_pl_source *source, xclbin_target target, pl_bytes *built,
                              tornado_pl_error *error)
{
    if (PL_FIELD(source, kernel_count) == 0)
        return pl_fail(error, TORNADO_PL_FAILED, "HLS C needs the names of its kernels");
    build b = {.source = source, .target = target, .error = error};
    tornado_pl_status status = fpga_settings_read(&b.settings, error);
    if (status == TORNADO_PL_OK)
        status = create_directory(&b);
    if (status == TORNADO_PL_OK) {
        status = build_in_directory(&b, built);
        if (!*b.settings.directory)
            pl_directory_remove(b.directory.text);
    }
    free(b.settings.text);
    return status;
}
