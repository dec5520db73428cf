#include "plugins/fpga/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static tornado_pl_status locate(pl_path *file, tornado_pl_error *error)
{
    const char *named = pl_environment("TORNADO_FPGA_CONF_FILE"), *home = pl_environment("TORNADOVM_HOME");
    snprintf(file->text, sizeof file->text, "%s%s", *named ? named : home,
             *named ? "" : "/etc/xilinx-fpga.conf");
    if (*named || (*home && access(file->text, F_OK) == 0))
        return TORNADO_PL_OK;
    return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                   "the task has no bitstream: name one in TORNADO_PRECOMPILED_BINARY, or have v++ build it "
                   "with the settings in TORNADO_FPGA_CONF_FILE");
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* One starts with a # that begins a word, outside quotes; or with a ; that begins the line. */
static char *without_comment(char *line)
{
    char quote = 0;
    line = trim(line);
    for (char *c = line; *c; c++) {
        if (!quote && (c == line ? strchr("#;", *c) != NULL : *c == '#' && isspace((unsigned char)c[-1]))) {
            *c = '\0';
            break;
        }
        if (*c == quote)
            quote = 0;
        else if (!quote && (*c == '"' || *c == '\''))
            quote = *c;
    }
    return trim(line);
}

static char *without_quotes(char *value)
{
    char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (!closing || closing[1])
        return value;
    *closing = '\0';
    return value + 1;
}

static tornado_pl_status read_line(fpga_settings *settings, char *line, int number, tornado_pl_error *error)
{
    line = without_comment(line);
    if (!*line || *line == '[')
        return TORNADO_PL_OK;
    char *equals = strchr(line, '=');
    if (!equals)
        return pl_fail(error, TORNADO_PL_FAILED, "%s:%d: \"%.80s\" isn't KEY = value", settings->file.text,
                       number, line);
    *equals = '\0';
    const char *key = trim(line), *value = without_quotes(trim(equals + 1));
    if (pl_is_word(key, "DEVICE_NAME"))
        settings->platform = value;
    else if (pl_is_word(key, "COMPILER") && *value)
        settings->compiler = value;
    else if (pl_is_word(key, "FLAGS"))
        settings->flags = value;
    else if (pl_is_word(key, "DIRECTORY_BITSTREAM"))
        settings->directory = value;
    else if (pl_is_word(key, "AWS_ENV") && (pl_is_word(value, "yes") || pl_is_word(value, "true")))
        return pl_fail(
            error, TORNADO_PL_FAILED,
            "%s:%d: Tornado makes no images for AWS. Make an awsxclbin with their tools, and name it "
            "in TORNADO_PRECOMPILED_BINARY",
            settings->file.text, number);
    return TORNADO_PL_OK;
}

static tornado_pl_status check(const fpga_settings *settings, tornado_pl_error *error)
{
    static const char *const for_opencl[] = {"aoc", "aocl-ioc64", "xocc"};
    if (!*settings->platform)
        return pl_fail(error, TORNADO_PL_FAILED, "%s has no DEVICE_NAME, which names the platform for v++",
                       settings->file.text);
    for (size_t i = 0; i < PL_COUNT(for_opencl); i++)
        if (strcmp(basename(settings->compiler), for_opencl[i]) == 0)
            return pl_fail(error, TORNADO_PL_FAILED,
                           "%s: COMPILER is %s, but only v++ can build these kernels", settings->file.text,
                           for_opencl[i]);
    return TORNADO_PL_OK;
}

tornado_pl_status fpga_settings_read(fpga_settings *settings, tornado_pl_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *settings = (fpga_settings){.platform = "", .compiler = "v++", .flags = "", .directory = ""};
    PL_TRY(locate(&settings->file, error));
    pl_bytes content;
    PL_TRY(pl_file_read(settings->file.text, &content, error));
    char *rest = settings->text = content.start;
    if (strlen(rest) != content.count)
        return pl_fail(error, TORNADO_PL_FAILED, "%s holds NUL bytes, as UTF-16 does: save it as UTF-8",
                       settings->file.text);
    if (strncmp(rest, byte_order_mark, strlen(byte_order_mark)) == 0)
        rest += strlen(byte_order_mark);
    /* Text that is pasted from a web page brings no-break spaces. */
    for (char *space = rest; (space = strstr(space, "\xc2\xa0"));)
        memset(space, ' ', 2);
    const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
    for (int number = 1; rest; number++)
        PL_TRY(read_line(settings, strsep(&rest, line_end), number, error));
    return check(settings, error);
}
