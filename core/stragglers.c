#include "core/stragglers.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "core/util.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static int running[STRAGGLER_KIND_COUNT];
static _Atomic pid_t running_in; /* a forked child has none of the threads */

int straggler_start(straggler_kind kind, pthread_t *thread, void *(*work)(void *), void *argument)
{
    pid_t process = getpid();
    pthread_mutex_lock(&lock);
    if (running_in != process)
        memset(running, 0, sizeof running);
    running_in = process;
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

static void wait_for_them(void *unused)
{
    (void)unused;
    if (running_in != getpid())
        return;
    bool is_main = gettid() == getpid();
    pthread_mutex_lock(&lock);
    while (running[STRAGGLER_TRIAL] > 0 || (is_main && running[STRAGGLER_EXECUTION] > 0))
        pthread_cond_wait(&finished, &lock);
    pthread_mutex_unlock(&lock);
}

/* A driver registers its destructors as it goes, so they would come before a handler from atexit. Only the
 * destructors of C++'s thread_local come earlier still. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's, which no header declares */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *in_library);

void stragglers_wait_at_exit(void)
{
    static _Thread_local bool is_registered;
    if (!is_registered)
        is_registered = __cxa_thread_atexit_impl(wait_for_them, NULL, &lock) == 0;
}
