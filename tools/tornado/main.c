/* Turns TornadoVM's flags into the library's environment variables, and then becomes the program. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/output.h"

static const char usage[] =
    "Usage: tornado [OPTION]... PROGRAM [ARGUMENT]...\n"
    "  or:  tornado --devices\n"
    "Runs a program that uses Tornado. Each option sets the variable beside it.\n"
    "\n"
    "  --device DEVICE             TORNADO_DEVICE           the default device, as 0:1, ptx or cpu\n"
    "  -DGRAPH.TASK.device=DEVICE  TORNADO_TASK_DEVICES     the device of one task\n"
    "  -Dtornado.precompiled.binary=FILE,GRAPH.TASK.device=DEVICE\n"
    "                              TORNADO_PRECOMPILED_BINARY  a binary in place of a task\n"
    "  -Dtornado.fpga.conf.file=FILE\n"
    "                              TORNADO_FPGA_CONF_FILE   settings for v++\n"
    "  -Dtornado.device.memory=SIZE\n"
    "                              TORNADO_MEMORY_LIMIT     what a plan may hold on a device\n"
    "  --enableConcurrentDevices   TORNADO_CONCURRENT_DEVICES  overlap independent tasks\n"
    "  --autotune                  TORNADO_AUTOTUNE         time other schedules, and keep the fastest\n"
    "  --printKernel, -pk          TORNADO_PRINT_KERNEL     print generated sources\n"
    "  --threadInfo                TORNADO_THREAD_INFO      print the work-items of each launch\n"
    "  --printBytecodes, -pbc      TORNADO_PRINT_BYTECODES  print each step of a plan\n"
    "  --explain                   TORNADO_EXPLAIN          tell what became of each loop\n"
    "  --check                     TORNADO_CHECK            compare each task with a sequential run\n"
    "  --graphviz FILE             TORNADO_GRAPHVIZ         draw each plan, for dot\n"
    "  --enableProfiler MODE       TORNADO_PROFILER         silent or console\n"
    "  --dumpProfiler FILE         TORNADO_PROFILER_DUMP    append the profiler's JSON to a file\n"
    "  --dumpTrace FILE            TORNADO_PROFILER_TRACE   write a timeline for Perfetto\n"
    "\n"
    "  --debug                the same as --explain --threadInfo\n"
    "  --jvm \"-D... -D...\"    several properties in one word\n"
    "  --devices              list the devices\n"
    "  --help                 print this text\n"
    "  --version              print the version\n"
    "\n"
    "The exit status is the program's, or 2 for a wrong command line, 125 if tornado itself\n"
    "fails, 126 if the program can't be run, and 127 if it isn't found.\n";

enum {
    EXIT_USAGE = 2,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

__attribute__((format(printf, 2, 3))) static _Noreturn void stop(int status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("tornado: ", stderr);
    vfprintf(stderr, format, values);
    va_end(values);
    fputs(status == EXIT_USAGE ? "\nTry \"tornado --help\".\n" : "\n", stderr);
    exit(status);
}

__attribute__((format(printf, 2, 3))) static void set(const char *variable, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *value;
    int length = vasprintf(&value, format, values);
    va_end(values);
    if (length < 0 || setenv(variable, value, true) != 0)
        stop(EXIT_OWN_FAILURE, "out of memory");
    free(value);
}

static _Noreturn void print_and_exit(const char *text)
{
    fputs(text, stdout);
    exit(is_output_written("tornado") ? EXIT_SUCCESS : EXIT_OWN_FAILURE);
}

/* Settings */

static const char *required(const char *value, const char *option)
{
    if (!*value)
        stop(EXIT_USAGE, "%s needs a value", option);
    return value;
}

static void set_profiler(const char *mode)
{
    if (strcasecmp(mode, "silent") != 0 && strcasecmp(mode, "console") != 0)
        stop(EXIT_USAGE, "--enableProfiler takes silent or console, not \"%s\"", mode);
    set("TORNADO_PROFILER", "%s", mode);
}

/* The program may change directory before it makes a plan. */
static void set_path(const char *variable, const char *path)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && !getcwd(folder, sizeof folder))
        stop(EXIT_OWN_FAILURE, "can't tell where \"%s\" is: %s", path, strerror(errno));
    set(variable, "%s%s%s", folder, *folder ? "/" : "", path);
}

/* TornadoVM gives the default device in two parts. */
typedef struct default_device {
    const char *backend, *index;
} default_device;

static void set_task_device(const char *name, int length, const char *device)
{
    if (strchr(device, ','))
        stop(EXIT_USAGE, "\"%s\" is no device; give each task a -D of its own", device);
    const char *earlier = getenv("TORNADO_TASK_DEVICES");
    set("TORNADO_TASK_DEVICES", "%s%s%.*s=%s", earlier ? earlier : "", earlier ? "," : "", length, name,
        device);
}

static void set_property(char *key, default_device *device)
{
    static const char *const plain[][2] = {
        {"tornado.device.memory", "TORNADO_MEMORY_LIMIT"},
        {"tornado.printKernel", "TORNADO_PRINT_KERNEL"},
        {"tornado.threadInfo", "TORNADO_THREAD_INFO"},
        {"tornado.concurrent.devices", "TORNADO_CONCURRENT_DEVICES"},
        {"tornado.autotune", "TORNADO_AUTOTUNE"},
        {"tornado.print.bytecodes", "TORNADO_PRINT_BYTECODES"},
        {"tornado.profiler", "TORNADO_PROFILER"},
    };
    static const char suffix[] = ".device";
    static const char binary[] = "tornado.precompiled.binary=";
    if (strncasecmp(key, binary, strlen(binary)) == 0 && key[strlen(binary)]) {
        set("TORNADO_PRECOMPILED_BINARY", "%s", key + strlen(binary));
        return;
    }
    char *equals = strrchr(key, '=');
    if (!equals || !equals[1])
        stop(EXIT_USAGE, "-D%s needs a value, as in -Ds0.t0.device=0:1", key);
    *equals = '\0';
    const char *value = equals + 1;
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (strcasecmp(key, plain[i][0]) == 0) {
            set(plain[i][1], "%s", value);
            return;
        }
    int name_length = (int)strlen(key) - (int)strlen(suffix);
    if (strcasecmp(key, "tornado.backend") == 0)
        device->backend = value;
    else if (strcasecmp(key, "tornado.device") == 0)
        *(value[strspn(value, "0123456789")] ? &device->backend : &device->index) = value;
    else if (strcasecmp(key, "tornado.fpga.conf.file") == 0)
        set_path("TORNADO_FPGA_CONF_FILE", value);
    else if (name_length > 0 && strcasecmp(key + name_length, suffix) == 0)
        set_task_device(key, name_length, value);
    else
        stop(EXIT_USAGE, "there is no property \"%s\"", key);
}

/* TornadoVM's launcher takes properties only in this way, as options for Java. */
static void set_properties(char *words, default_device *device)
{
    for (char *word; (word = strsep(&words, " \t\r\n"));)
        if (strncmp(word, "-D", 2) == 0)
            set_property(word + 2, device);
        else if (*word)
            stop(EXIT_USAGE, "there is no Java here, so --jvm takes only -D properties, not \"%s\"", word);
}

/* Running */

/* Unlike execvp, never hands a file to the shell. Returns the reason for failing. */
static int execute(char *const *command)
{
    if (strchr(command[0], '/') || !command[0][0]) {
        execv(command[0], command);
        return errno;
    }
    const char *folders = getenv("PATH");
    int reason = ENOENT;
    for (const char *next = folders ? folders : "/bin:/usr/bin"; next;) {
        int length = (int)strcspn(next, ":");
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%.*s%s%s", length, next, length ? "/" : "", command[0]) < PATH_MAX) {
            execv(path, command);
            reason = errno == ENOENT || errno == ENOTDIR ? reason : errno;
        }
        next = next[length] ? next + length + 1 : NULL;
    }
    return reason;
}

static _Noreturn void become(char *const *command)
{
    int reason = execute(command);
    bool is_here = reason == ENOENT && !strchr(command[0], '/') && access(command[0], X_OK) == 0;
    stop(reason == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "can't run \"%s\": %s%s", command[0],
         strerror(reason), is_here ? "; for the one in this folder, put ./ before it" : "");
}

/* The tool is beside us; in a build tree, in a folder of its own name. */
static _Noreturn void list_devices(void)
{
    static const char tool[] = "/tornado-devices";
    char path[PATH_MAX + 2 * sizeof tool];
    if (!realpath("/proc/self/exe", path))
        stop(EXIT_OWN_FAILURE, "can't find my own folder: %s", strerror(errno));
    char *end = stpcpy(strrchr(path, '/'), tool);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        memcpy(end, tool, sizeof tool);
    become((char *[]){path, NULL});
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"printKernel", no_argument, NULL, 'k'},
        {"pk", no_argument, NULL, 'k'},
        {"threadInfo", no_argument, NULL, 't'},
        {"printBytecodes", no_argument, NULL, 'b'},
        {"pbc", no_argument, NULL, 'b'},
        {"enableConcurrentDevices", no_argument, NULL, 'C'},
        {"autotune", no_argument, NULL, 'a'},
        {"explain", no_argument, NULL, 'x'},
        {"check", no_argument, NULL, 'K'},
        {"graphviz", required_argument, NULL, 'G'},
        {"debug", no_argument, NULL, 'g'},
        {"jvm", required_argument, NULL, 'J'},
        {"enableProfiler", required_argument, NULL, 'p'},
        {"dumpProfiler", required_argument, NULL, 'j'},
        {"dumpTrace", required_argument, NULL, 'r'},
        {"devices", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    default_device device = {0};
    bool lists_devices = false;
    opterr = 0;
    for (int option; (option = getopt_long_only(argc, argv, "+:hD:J:", options, NULL)) != -1;) {
        switch (option) {
        case 'D':
            set_property(optarg, &device);
            break;
        case 'J':
            set_properties(optarg, &device);
            break;
        case 'd':
            device = (default_device){required(optarg, "--device"), NULL};
            break;
        case 'k':
            set("TORNADO_PRINT_KERNEL", "1");
            break;
        case 't':
            set("TORNADO_THREAD_INFO", "1");
            break;
        case 'b':
            set("TORNADO_PRINT_BYTECODES", "1");
            break;
        case 'C':
            set("TORNADO_CONCURRENT_DEVICES", "1");
            break;
        case 'a':
            set("TORNADO_AUTOTUNE", "1");
            break;
        case 'x':
            set("TORNADO_EXPLAIN", "1");
            break;
        case 'K':
            set("TORNADO_CHECK", "1");
            break;
        case 'G':
            set_path("TORNADO_GRAPHVIZ", required(optarg, "--graphviz"));
            break;
        case 'g':
            set("TORNADO_EXPLAIN", "1");
            set("TORNADO_THREAD_INFO", "1");
            break;
        case 'p':
            set_profiler(optarg);
            break;
        case 'j':
            set_path("TORNADO_PROFILER_DUMP", required(optarg, "--dumpProfiler"));
            break;
        case 'r':
            set_path("TORNADO_PROFILER_TRACE", required(optarg, "--dumpTrace"));
            break;
        case 'l':
            lists_devices = true;
            break;
        case 'h':
            print_and_exit(usage);
        case 'v':
            print_and_exit("tornado " TORNADO_VERSION "\n");
        case ':':
            stop(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
        default:
            stop(EXIT_USAGE, "there is no option \"%s\"", argv[optind - 1]);
        }
    }
    if (device.index)
        set("TORNADO_DEVICE", "%s:%s", device.backend ? device.backend : "0", device.index);
    else if (device.backend)
        set("TORNADO_DEVICE", "%s", device.backend);

    if (lists_devices && optind < argc)
        stop(EXIT_USAGE, "--devices runs no program, but there is \"%s\"", argv[optind]);
    if (lists_devices)
        list_devices();
    if (optind >= argc)
        stop(EXIT_USAGE, "no program to run");
    become(argv + optind);
}
