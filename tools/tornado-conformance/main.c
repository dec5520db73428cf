/* Checks a plugin against the contract in <tornado/plugin.h>, with nothing of the library in between. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/output.h"
#include "tools/tornado-conformance/check.h"
#include "tools/tornado-conformance/kernels.h"
#include "tools/tornado-conformance/run.h"

static const char usage[] =
    "Usage: tornado-conformance [OPTION]... PLUGIN.so\n"
    "Checks each device of a plugin against the contract in <tornado/plugin.h>.\n"
    "\n"
    "  --device N         only this device, in the plugin's own order\n"
    "  --check NAME       only this check\n"
    "  --timeout SECONDS  the limit for each check: 120 by default, and 0 for none\n"
    "  --program FILE     launch the kernels in this file; it needs at least \"scale\"\n"
    "  --format FORMAT    the file's format; binary by default\n"
    "  --source FORMAT    print the test kernels, to build such a file from\n"
    "  --list             print the names of the checks\n"
    "  --help             print this text\n"
    "  --version          print the version\n"
    "\n"
    "A FORMAT is host-c, opencl-c, cuda-c, spirv, ptx or binary.\n"
    "The exit status is 1 if a check fails, 2 for a wrong command line, and 77 if there is no device.\n";

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tornado-conformance: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static long parse_number(const char *option, const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < 0 || number > INT_MAX)
        refuse("%s takes a whole number, not \"%s\"", option, text);
    return number;
}

static uint32_t parse_format(const char *name)
{
    if (!format_named(name))
        refuse("no format is called \"%s\"; --help lists them", name);
    return format_named(name);
}

static const char *parse_check(const char *name)
{
    for (const check *c = all_checks(); c; c = c->next)
        if (strcmp(c->name, name) == 0)
            return name;
    refuse("no check is called \"%s\"; --list prints them", name);
}

/* The bytes stay until the process ends. */
static void read_program(tornado_pl_source *source)
{
    static char *bytes;
    FILE *from = fopen(source->path, "rb"), *to = open_memstream(&bytes, &source->byte_count);
    char block[BUFSIZ];
    while (from && to && !feof(from) && !ferror(from) && !ferror(to))
        fwrite(block, 1, fread(block, 1, sizeof block, from), to);
    if (!from || !to || !feof(from) || fclose(to) != 0)
        refuse("can't read %s: %s", source->path, strerror(errno));
    fclose(from);
    source->bytes = bytes;
}

static int print_source(const char *format)
{
    tornado_pl_source source = kernels_source(parse_format(format));
    if (!source.bytes)
        refuse("the test kernels aren't written in the format \"%s\"", format);
    fwrite(source.bytes, source.byte_count, 1, stdout);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},  {"check", required_argument, NULL, 'c'},
        {"timeout", required_argument, NULL, 't'}, {"program", required_argument, NULL, 'p'},
        {"format", required_argument, NULL, 'f'},  {"source", required_argument, NULL, 's'},
        {"list", no_argument, NULL, 'l'},          {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},       {0},
    };
    settings wanted = {.device = ALL_DEVICES, .seconds = 120};
    tornado_pl_source program = {.size = sizeof program, .format = TORNADO_PL_BINARY};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            wanted.device = parse_number("--device", optarg);
            break;
        case 'c':
            wanted.only_check = parse_check(optarg);
            break;
        case 't':
            wanted.seconds = parse_number("--timeout", optarg);
            break;
        case 'p':
            program.path = optarg;
            break;
        case 'f':
            program.format = parse_format(optarg);
            break;
        case 's':
            return print_source(optarg);
        case 'l':
            for (const check *c = all_checks(); c; c = c->next)
                puts(c->name);
            return EXIT_SUCCESS;
        case 'h':
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        case 'v':
            puts("tornado-conformance " TORNADO_VERSION);
            return EXIT_SUCCESS;
        default:
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
    }
    if (argc - optind != 1)
        refuse("name one plugin; see --help");
    /* Given a bare name, dlopen would search the system's folders. */
    char path[PATH_MAX];
    wanted.plugin_path = realpath(argv[optind], path);
    if (!wanted.plugin_path)
        refuse("can't find %s: %s", argv[optind], strerror(errno));
    if (program.path) {
        read_program(&program);
        wanted.program = &program;
    }
    return run_checks(&wanted);
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    return is_output_written("tornado-conformance") ? status : EXIT_FAILURE;
}
