#include "core/process/stragglers.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/util.h"
#include "core/process/caller.h"
#include "core/process/callout.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static int running[STRAGGLER_KIND_COUNT];
static bool has_exit_handler;

/* A library task that calls exit may be what they are waiting for. */
static void await_them(bool executions_too)
{
    pthread_mutex_lock(&lock);
    while (running[STRAGGLER_TRIAL] > 0 ||
           (executions_too && running[STRAGGLER_EXECUTION] > 0 && !is_in_callout()))
        pthread_cond_wait(&finished, &lock);
    pthread_mutex_unlock(&lock);
}

/* For a thread that never called stragglers_wait_at_exit, and for what an exit handler starts. */
static void at_exit(void)
{
    await_them(true);
    pthread_mutex_lock(&lock);
    has_exit_handler = false;
    pthread_mutex_unlock(&lock);
}

int straggler_start(straggler_kind kind, pthread_t *thread, void *(*work)(void *), void *argument)
{
    pthread_mutex_lock(&lock);
    has_exit_handler = has_exit_handler || atexit(at_exit) == 0;
    running[kind]++;
    pthread_mutex_unlock(&lock);
    int error = thread_start(thread, work, argument);
    if (error)
        straggler_finish(kind);
    return error;
}

void straggler_finish(straggler_kind kind)
{
    pthread_mutex_lock(&lock);
    running[kind]--;
    pthread_cond_broadcast(&finished);
    pthread_mutex_unlock(&lock);
}

static void at_thread_end(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    bool any_executes = running[STRAGGLER_EXECUTION] > 0;
    pthread_mutex_unlock(&lock);
    await_them(any_executes && caller_is_exiting());
}

/* A driver registers its destructors as it goes, so they would come before a handler from atexit. Only the
 * destructors of C++'s thread_local come earlier still. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's, which no header declares */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *in_library);

void stragglers_wait_at_exit(void)
{
    static _Thread_local bool is_registered;
    if (!is_registered)
        is_registered = __cxa_thread_atexit_impl(at_thread_end, NULL, &lock) == 0;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    pthread_cond_init(&finished, NULL);
    memset(running, 0, sizeof running);
    after_fork();
}

/* The thread that loads the library is nearly always the one that exits. */
__attribute__((constructor)) static void start(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    stragglers_wait_at_exit();
}
