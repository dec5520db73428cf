/* The XML in an xclbin, which lists the kernels and their arguments. */
#include <ctype.h>
#include <expat.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/fpga/xclbin.h"

enum {
    MAX_DEPTH = 64, /* XRT's parser recurses */
    MAX_KERNELS = 256,
    CONTROL_REGISTER_BYTES = 16, /* they precede the arguments */
};

/* Values of addressQualifier. The rest are local memory and streams. */
enum {
    SCALAR_ARGUMENT,
    GLOBAL_ARGUMENT,
    CONSTANT_ARGUMENT,
    LAST_QUALIFIER = 4
};

static const char *const path_to_arguments[] = {"project", "platform", "device", "core", "kernel", "arg"};
enum {
    KERNEL_DEPTH = 5,
    ARGUMENT_DEPTH = 6
};

typedef struct parser {
    XML_Parser xml;
    xclbin *file;
    int depth;
    int on_path; /* how many of the open elements follow path_to_arguments */
    tornado_pl_status status;
    tornado_pl_error *error;
} parser;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

static bool read_number(const char **attributes, const char *name, uint32_t limit, uint32_t *number)
{
    const char *text = attribute(attributes, name);
    char *end;
    unsigned long value = strtoul(text, &end, 0);
    *number = (uint32_t)value;
    return isdigit((unsigned char)*text) && !*end && value <= limit;
}

static tornado_pl_status add_kernel(parser *p, const char **attributes)
{
    xclbin *file = p->file;
    const char *name = attribute(attributes, "name");
    if (!*name || strlen(name) >= XCLBIN_NAME_BYTES)
        return xclbin_corrupt(p->error, "a kernel's name is missing or too long");
    if (file->kernel_count == MAX_KERNELS)
        return xclbin_corrupt(p->error, "it lists more than %d kernels", MAX_KERNELS);
    for (uint32_t i = 0; i < file->kernel_count; i++)
        if (strcmp(file->kernels[i].name, name) == 0)
            return xclbin_corrupt(p->error, "it lists kernel '%s' twice", name);
    xclbin_kernel *kernels = reallocarray(file->kernels, file->kernel_count + 1, sizeof *kernels);
    if (!kernels)
        return pl_out_of_memory(p->error);
    file->kernels = kernels;
    xclbin_kernel *kernel = &kernels[file->kernel_count++];
    *kernel = (xclbin_kernel){0};
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    return TORNADO_PL_OK;
}

static tornado_pl_parameter_kind kind_of(uint32_t qualifier, const char *type)
{
    static const char *const integers[] = {"char", "short", "int", "long", "long long"};
    static const char prefix[] = "unsigned ";
    if (qualifier != SCALAR_ARGUMENT)
        return qualifier <= CONSTANT_ARGUMENT ? TORNADO_PL_BUFFER : TORNADO_PL_SPECIAL;
    if (strcmp(type, "float") == 0 || strcmp(type, "double") == 0)
        return TORNADO_PL_FLOAT;
    type += strncmp(type, prefix, strlen(prefix)) == 0 ? strlen(prefix) : *type == 'u';
    for (size_t i = 0; i < PL_COUNT(integers); i++)
        if (strcmp(type, integers[i]) == 0)
            return TORNADO_PL_INTEGER;
    return TORNADO_PL_SCALAR;
}

/* Entries that it skips over stay TORNADO_PL_UNKNOWN. */
static xclbin_argument *argument_at(xclbin_kernel *kernel, uint32_t index)
{
    if (index >= kernel->argument_count) {
        xclbin_argument *all = reallocarray(kernel->arguments, index + 1, sizeof *all);
        if (!all)
            return NULL;
        memset(all + kernel->argument_count, 0, (index + 1 - kernel->argument_count) * sizeof *all);
        kernel->arguments = all;
        kernel->argument_count = index + 1;
    }
    return &kernel->arguments[index];
}

static tornado_pl_status add_argument(parser *p, xclbin_kernel *kernel, const char **attributes)
{
    const char *name = attribute(attributes, "name");
    /* One without an id is XRT's own to set. */
    bool is_ours = *attribute(attributes, "id");
    uint32_t index = 0, qualifier, offset, register_bytes, bytes;
    if ((is_ours && !read_number(attributes, "id", XCLBIN_MAX_ARGUMENTS - 1, &index)) ||
        !read_number(attributes, "addressQualifier", LAST_QUALIFIER, &qualifier) ||
        !read_number(attributes, "offset", XCLBIN_MAX_REGISTER_BYTES, &offset) ||
        !read_number(attributes, "size", XCLBIN_MAX_REGISTER_BYTES - offset, &register_bytes) ||
        !read_number(attributes, "hostSize", XCLBIN_MAX_REGISTER_BYTES, &bytes))
        return xclbin_corrupt(p->error,
                              "argument '%.64s' of kernel '%s' lacks a valid id, kind, offset or size", name,
                              kernel->name);
    if (!is_ours)
        return TORNADO_PL_OK;
    xclbin_argument *argument = argument_at(kernel, index);
    if (!argument)
        return pl_out_of_memory(p->error);

    /* The members of a struct are listed one by one, under one id. XRT adds up their sizes. */
    tornado_pl_parameter_kind kind = kind_of(qualifier, attribute(attributes, "type"));
    bool is_member = argument->kind != TORNADO_PL_UNKNOWN;
    bool has_registers = kind != TORNADO_PL_SPECIAL;
    bool is_buffer = kind == TORNADO_PL_BUFFER || argument->kind == TORNADO_PL_BUFFER;
    if (offset + argument->register_bytes + register_bytes > XCLBIN_MAX_REGISTER_BYTES ||
        (has_registers && (offset < CONTROL_REGISTER_BYTES || offset % 4 || !register_bytes || !bytes)) ||
        (is_buffer && (is_member || register_bytes > sizeof(uint64_t))))
        return xclbin_corrupt(p->error, "argument '%.64s' of kernel '%s' has impossible registers", name,
                              kernel->name);
    if (!is_member)
        snprintf(argument->name, sizeof argument->name, "%s", name);
    argument->kind = is_member && has_registers ? TORNADO_PL_SCALAR : kind;
    argument->register_bytes += register_bytes;
    argument->bytes += bytes < register_bytes ? bytes : register_bytes;
    return TORNADO_PL_OK;
}

static tornado_pl_status enter(parser *p, const char *name, const char **attributes)
{
    if (++p->depth > MAX_DEPTH)
        return xclbin_corrupt(p->error, "its metadata is nested more than %d deep", MAX_DEPTH);
    if (p->depth != p->on_path + 1 || p->depth > ARGUMENT_DEPTH ||
        strcmp(name, path_to_arguments[p->on_path]) != 0)
        return TORNADO_PL_OK;
    p->on_path++;
    if (p->depth == ARGUMENT_DEPTH)
        return add_argument(p, &p->file->kernels[p->file->kernel_count - 1], attributes);
    return p->depth == KERNEL_DEPTH ? add_kernel(p, attributes) : TORNADO_PL_OK;
}

static void stop_on_failure(parser *p, tornado_pl_status status)
{
    p->status = status;
    if (status != TORNADO_PL_OK)
        XML_StopParser(p->xml, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    stop_on_failure(context, enter(context, name, attributes));
}

static void end_element(void *context, const char *name)
{
    (void)name;
    parser *p = context;
    p->on_path -= p->on_path == p->depth--;
}

/* XRT expands no entities, so it would read other values than we do. */
static void refuse_doctype(void *context, const char *name, const char *system_id, const char *public_id,
                           int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    parser *p = context;
    stop_on_failure(p, xclbin_corrupt(p->error, "its metadata has a DOCTYPE"));
}

static tornado_pl_status check_complete(const xclbin *file, tornado_pl_error *error)
{
    if (file->kernel_count == 0)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the xclbin's metadata lists no kernel");
    for (const xclbin_kernel *kernel = file->kernels; kernel < file->kernels + file->kernel_count; kernel++)
        for (uint32_t i = 0; i < kernel->argument_count; i++)
            if (kernel->arguments[i].kind == TORNADO_PL_UNKNOWN)
                return xclbin_corrupt(error, "kernel '%s' lacks argument %u", kernel->name, i);
    return TORNADO_PL_OK;
}

tornado_pl_status xclbin_read_metadata(const char *text, size_t count, xclbin *file, tornado_pl_error *error)
{
    if (count > INT_MAX)
        return xclbin_corrupt(error, "its metadata has %zu bytes", count);
    parser p = {.xml = XML_ParserCreate(NULL), .file = file, .error = error};
    if (!p.xml)
        return pl_out_of_memory(error);
    XML_SetUserData(p.xml, &p);
    XML_SetElementHandler(p.xml, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(p.xml, refuse_doctype);
    if (XML_Parse(p.xml, text, (int)count, XML_TRUE) != XML_STATUS_OK && p.status == TORNADO_PL_OK) {
        enum XML_Error cause = XML_GetErrorCode(p.xml);
        p.status =
            cause == XML_ERROR_NO_MEMORY
                ? pl_out_of_memory(error)
                : xclbin_corrupt(error, "line %lu of its metadata isn't XML: %s",
                                 (unsigned long)XML_GetCurrentLineNumber(p.xml), XML_ErrorString(cause));
    }
    XML_ParserFree(p.xml);
    return p.status == TORNADO_PL_OK ? check_complete(file, error) : p.status;
}
