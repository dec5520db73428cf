#include "core/foreign/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/foreign/spirv.h"
#include "core/process/fork.h"
#include "support/process.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kernel_file *open_files;

/* Reading */

tornado_status read_file(const char *path, char **bytes, size_t *count)
{
    pl_bytes content = {0};
    int failure = pl_file_load(path, &content);
    *bytes = content.start;
    *count = content.count;
    if (failure == 0)
        return TORNADO_OK;
    if (failure == ENOMEM)
        return fail_out_of_memory();
    if (failure == EISDIR || failure == EINVAL)
        fail(TORNADO_ERROR_ARGUMENT, failure == EISDIR ? "it is a folder" : "it is no regular file");
    else
        fail(TORNADO_ERROR_ARGUMENT, "can't read it: %s", strerror(failure));
    return TORNADO_ERROR_ARGUMENT;
}

static bool starts_with(const char *bytes, const char *start)
{
    return strncmp(bytes, start, strlen(start)) == 0;
}

/* A compiler's PTX may end with a NUL, which people save too. */
static bool is_text(const char *bytes, size_t count)
{
    size_t length = strlen(bytes);
    while (length < count && !bytes[length])
        length++;
    return length == count;
}

tornado_status tidy_text(char *bytes, size_t *count)
{
    static const char bom[] = "\xEF\xBB\xBF";
    if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF"))
        return fail(TORNADO_ERROR_ARGUMENT, "it is in UTF-16: save it as UTF-8");
    if (!is_text(bytes, *count))
        return fail(TORNADO_ERROR_ARGUMENT, "it should be text, but holds binary data");
    *count = 0;
    for (const char *next = bytes + (starts_with(bytes, bom) ? strlen(bom) : 0); *next; next++)
        if (*next != '\r')
            bytes[(*count)++] = *next;
        else if (next[1] != '\n')
            bytes[(*count)++] = '\n';
    bytes[*count] = '\0';
    return TORNADO_OK;
}

/* Formats */

static const struct {
    tornado_pl_format format;
    const char *name, *extension;
    const char *sign; /* what such a text has, and those after it lack */
} formats[] = {
    {TORNADO_PL_CUDA_C, "CUDA C", ".cu", "__global__"},
    {TORNADO_PL_PTX, "PTX", ".ptx", ".target "},
    {TORNADO_PL_OPENCL_C, "OpenCL C", ".cl", "kernel void"},
    {TORNADO_PL_OPENCL_C, "OpenCL C", ".ocl", "__kernel"},
    {TORNADO_PL_SPIRV, "SPIR-V", ".spv", NULL},
};

enum {
    FORMAT_COUNT = sizeof formats / sizeof *formats
};

const char *format_name(tornado_pl_format format)
{
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (formats[i].format == format)
            return formats[i].name;
    return "a device's binary";
}

/* 0 for text of no known kind. Only a plugin can tell whose a binary is. */
static tornado_pl_format format_of(const char *path, const char *bytes, size_t count)
{
    if (spirv_has_magic(bytes, count))
        return TORNADO_PL_SPIRV;
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < FORMAT_COUNT; i++)
        if (is_word(trim(dot, strlen(dot)), formats[i].extension))
            return formats[i].format;
    if (!is_text(bytes, count))
        return TORNADO_PL_BINARY;
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (formats[i].sign && strstr(bytes, formats[i].sign))
            return formats[i].format;
    return 0;
}

static tornado_status load(kernel_file *file)
{
    char *bytes;
    size_t *count = &file->code.source_bytes;
    tornado_status status = read_file(file->path, &bytes, count);
    file->code.source = bytes;
    TRY(status);
    file->format = format_of(file->path, bytes, *count);
    if (file->format != TORNADO_PL_SPIRV && file->format != TORNADO_PL_BINARY)
        TRY(tidy_text(bytes, count));
    if (trim(bytes, *count).length == 0)
        return fail(TORNADO_ERROR_ARGUMENT, "it is empty");
    if (!file->format)
        return fail(TORNADO_ERROR_ARGUMENT,
                    "it is no binary, or is cut short, and holds no kernel in OpenCL C "
                    "(.cl), CUDA C (.cu) or PTX (.ptx)");
    return TORNADO_OK;
}

/* Sharing */

static void destroy(kernel_file *file)
{
    programs_free(&file->programs);
    free((char *)file->code.source);
    free(file->path);
    free(file);
}

static bool is_same(const kernel_file *a, const kernel_file *b)
{
    return strcmp(a->path, b->path) == 0 && a->code.source_bytes == b->code.source_bytes &&
           memcmp(a->code.source, b->code.source, a->code.source_bytes) == 0;
}

static kernel_file *share(kernel_file *file)
{
    lock_take(&lock);
    kernel_file **link = &open_files;
    while (*link && !is_same(*link, file))
        link = &(*link)->next;
    kernel_file *shared = *link = *link ?: file;
    shared->references++;
    lock_drop(&lock);
    return shared;
}

tornado_status kernel_file_open(const char *path, kernel_file **opened)
{
    if (!path)
        return fail_null("file's name", NULL);
    kernel_file *file = malloc(sizeof *file);
    if (!file)
        return fail_out_of_memory();
    *file = (kernel_file){.path = strdup(path), .programs.lock = PTHREAD_MUTEX_INITIALIZER};
    tornado_status status = file->path ? load(file) : fail_out_of_memory();
    if (status == TORNADO_OK)
        *opened = share(file);
    if (status != TORNADO_OK || *opened != file)
        destroy(file);
    return status == TORNADO_OK ? status : fail_within(status, "\"%s\"", path);
}

void kernel_file_close(kernel_file *file)
{
    if (!file)
        return;
    lock_take(&lock);
    bool is_last = --file->references == 0;
    kernel_file **link = &open_files;
    while (*link != file)
        link = &(*link)->next;
    if (is_last)
        *link = file->next;
    lock_drop(&lock);
    if (is_last)
        destroy(file);
}
