#include "tools/tornado-conformance/run.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/plugin_table.h"
#include "tools/tornado-conformance/check.h"

/* In memory that the parent and its child share. */
typedef struct progress {
    uint32_t device_count;
    uint32_t device;
    const char *step;       /* what the child is doing */
    bool is_outside_checks; /* a new child would fail there again */
    const check *remaining; /* those that haven't begun */
    bool is_done;
    char message[4096]; /* why the step failed or was skipped */
    int passed, skipped, failed;
} progress;

static const settings *options;
static progress *now;
static jmp_buf skipping;

static void report(const char *verdict, int *count)
{
    printf("  %-4s  %s%s%s\n", verdict, now->step, *now->message ? ": " : "", now->message);
    fflush(stdout);
    ++*count;
}

/* The child */

void fail(const char *format, ...)
{
    static atomic_flag is_failing = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_failing))
        pause();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(now->message, sizeof now->message, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(now->message, sizeof now->message, format, arguments);
    va_end(arguments);
    longjmp(skipping, 1);
}

static void begin(const char *step)
{
    now->step = step;
    now->message[0] = '\0';
    alarm(options->seconds);
}

static void load(tornado_plugin *plugin)
{
    begin("loads");
    void *library = dlopen(options->plugin_path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library, "it can't be loaded: %s", dlerror());
    __typeof__(tornado_plugin_entry) *entry = dlsym(library, "tornado_plugin_entry");
    char reason[256];
    REQUIRE(plugin_table_read(entry, plugin, reason, sizeof reason), "%s", reason);
    REQUIRE(entry() == entry(), "tornado_plugin_entry gives another table each time");
    REQUIRE(!dlsym(library, "tornado_error"), "it is linked with libtornado");
}

static void count_devices(void)
{
    tornado_plugin plugin;
    subject s = {.plugin = &plugin};
    load(&plugin);
    printf("The plugin \"%s\", for ABI %u.%u\n", plugin.name, plugin.abi_major, plugin.abi_minor);
    report("ok", &now->passed);

    begin("opens_and_closes_twice");
    for (int round = 0; round < 2; round++) {
        uint32_t count = 0;
        tornado_pl_status status = CALL(&s, open, &s.backend, &count);
        if (status == TORNADO_PL_UNAVAILABLE && !round) {
            require_refusal(status, "open");
            snprintf(now->message, sizeof now->message, "%s", said());
            return;
        }
        require_status(status, TORNADO_PL_OK, "open");
        REQUIRE(!round || count == now->device_count, "open finds %u devices, and then %u", now->device_count,
                count);
        now->device_count = count;
        plugin.close(s.backend);
    }
}

static void open_device(subject *s)
{
    begin("opens_the_device");
    uint32_t count;
    MUST(s, open, &s->backend, &count);
    REQUIRE(s->index < count, "open finds fewer devices than before");
    MUST(s, device_info, s->backend, s->index, &s->info);
    if (now->remaining == all_checks())
        printf("Device %u: %.127s, on %.127s\n", s->index, s->info.name, s->info.platform);
    fflush(stdout);
    MUST(s, device_open, s->backend, s->index, &s->device);
    MUST(s, queue_create, s->device, &s->queue);
}

static void run_check(subject *s, const check *c)
{
    begin(c->name);
    if (setjmp(skipping)) {
        free_buffers(s);
        report("skip", &now->skipped);
        return;
    }
    c->run(s);
    free_buffers(s);
    report("ok", &now->passed);
}

static void check_device(void)
{
    tornado_plugin plugin;
    subject s = {.plugin = &plugin,
                 .index = now->device,
                 .info.size = sizeof s.info,
                 .users_program = options->program};
    load(&plugin);
    open_device(&s);
    now->is_outside_checks = false;
    while (now->remaining) {
        const check *c = now->remaining;
        now->remaining = c->next;
        if (!options->only_check || strcmp(options->only_check, c->name) == 0)
            run_check(&s, c);
    }
    begin("closes_and_lets_the_process_end");
    now->is_outside_checks = true;
    if (s.program)
        plugin.program_destroy(s.program);
    plugin.queue_destroy(s.queue);
    plugin.device_close(s.device);
    plugin.close(s.backend);
}

/* The parent */

static void describe_end(int status)
{
    if (WIFEXITED(status))
        snprintf(now->message, sizeof now->message, "the process exited, with status %d",
                 WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        snprintf(now->message, sizeof now->message, "it took more than %ld s; see --timeout",
                 options->seconds);
    else
        snprintf(now->message, sizeof now->message, "the process crashed: %s", strsignal(WTERMSIG(status)));
}

/* Reports a failure. Success is the caller's to report, since a driver may still crash at exit. */
static bool succeeds_in_a_child(void (*work)(void))
{
    now->is_outside_checks = true;
    now->is_done = false;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        work();
        now->is_done = true;
        exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("tornado-conformance: can't run a process");
        exit(EXIT_FAILURE);
    }
    if (now->is_done && status == 0)
        return true;
    if (now->is_done || !*now->message)
        describe_end(status);
    report("FAIL", &now->failed);
    return false;
}

static void run_device(uint32_t device)
{
    now->device = device;
    now->remaining = all_checks();
    while (!succeeds_in_a_child(check_device))
        if (now->is_outside_checks)
            return;
    report("ok", &now->passed);
}

int run_checks(const settings *wanted)
{
    options = wanted;
    now = mmap(NULL, sizeof *now, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (now == MAP_FAILED) {
        perror("tornado-conformance");
        return EXIT_FAILURE;
    }
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no status to wait for */
    if (succeeds_in_a_child(count_devices)) {
        if (!now->device_count) {
            printf("Nothing more can be checked: %s\n", *now->message ? now->message : "there is no device");
            return EXIT_NO_DEVICE;
        }
        report("ok", &now->passed);
        if (options->device >= now->device_count) {
            fprintf(stderr, "tornado-conformance: the plugin's devices are numbered from 0 to %u\n",
                    now->device_count - 1);
            return EXIT_USAGE;
        }
        for (uint32_t device = 0; device < now->device_count; device++)
            if (options->device == ALL_DEVICES || options->device == device)
                run_device(device);
    }
    printf("%d passed, %d skipped, %d failed\n", now->passed, now->skipped, now->failed);
    return now->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
