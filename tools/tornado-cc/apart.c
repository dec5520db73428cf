#include "tools/tornado-cc/apart.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "compiler/limits.h"

enum {
    /* So that libclang gets through what is far past our limits, and we can point at it. */
    STACK_BYTES = 256 << 20
};

typedef struct errand {
    ir_module *module;
    bool (*work)(void *context);
    void *context;
    bool has_succeeded;
} errand;

static void do_work(void *argument)
{
    errand *job = argument;
    job->has_succeeded = job->work(job->context);
}

static void *try_work(void *argument)
{
    errand *job = argument;
    if (ir_try(job->module, do_work, job))
        fprintf(stderr, "tornado-cc: error: %s\n", ir_failure_message(job->module));
    return NULL;
}

static void limit_time(void)
{
    struct rlimit seconds;
    if (getrlimit(RLIMIT_CPU, &seconds) == 0 && seconds.rlim_cur > LIMIT_FRONT_SECONDS)
        setrlimit(RLIMIT_CPU, &(struct rlimit){LIMIT_FRONT_SECONDS, seconds.rlim_max});
}

static _Noreturn void be_child(errand *job)
{
    limit_time();
    /* Otherwise it parses on a small stack of its own, and goes on after a crash. */
    setenv("LIBCLANG_NOTHREADS", "1", true);
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
    pthread_attr_t attributes;
    pthread_t thread;
    if (!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK_BYTES) &&
        !pthread_create(&thread, &attributes, try_work, job))
        pthread_join(thread, NULL);
    else
        try_work(job); /* under a tight limit on memory */
    exit(job->has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool run_apart(session *s, bool (*work)(void *context), void *context)
{
    errand job = {s->module, work, context, false};
    temporary_path(s, ""); /* makes the folder, which only we would remove */
    pid_t child = fork_child(s);
    if (!child)
        be_child(&job);
    int status = wait_for_child(s, child);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        fail(s, "reading the file's tasks takes over %d seconds, or more than ulimit -t allows",
             LIMIT_FRONT_SECONDS);
    if (WIFSIGNALED(status))
        fail(s,
             "reading the file's tasks with libclang ended in a crash (%s). Code may nest %d deep; move any "
             "that "
             "is deeper to a file without tasks",
             strsignal(WTERMSIG(status)), LIMIT_SOURCE_NESTING);
    return WEXITSTATUS(status) == EXIT_SUCCESS;
}
