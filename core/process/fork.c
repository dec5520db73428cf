#include "core/process/fork.h"

#include <stdatomic.h>
#include <unistd.h>

#include "core/devices/backend.h"

enum {
    COURTESY_MICROSECONDS = 2000
};

int fork_generation = 1;

/* It lets readers pass a waiting fork. One that had to wait might hold the dynamic loader's lock, which a
 * thread that is already inside may need. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int forks_waiting;
static _Thread_local int depth;

void forks_hold_off(void)
{
    if (depth++ > 0)
        return;
    /* Without a pause, busy threads could keep the fork waiting for ever. */
    if (forks_waiting)
        usleep(COURTESY_MICROSECONDS);
    pthread_rwlock_rdlock(&gate);
}

void forks_allow(void)
{
    if (--depth == 0)
        pthread_rwlock_unlock(&gate);
}

bool forks_are_held_off(void)
{
    return depth > 0;
}

void lock_take(pthread_mutex_t *lock)
{
    forks_hold_off();
    pthread_mutex_lock(lock);
}

void lock_drop(pthread_mutex_t *lock)
{
    pthread_mutex_unlock(lock);
    forks_allow();
}

/* A fork by a thread that holds them off is a driver's, whose child runs another program. */
static void before_fork(void)
{
    if (depth++ > 0)
        return;
    forks_waiting++;
    pthread_rwlock_wrlock(&gate);
    forks_waiting--;
}

static void after_fork(void)
{
    forks_allow();
}

static void after_fork_in_child(void)
{
    if (--depth > 0)
        return;
    /* Unlocking is what a sanitizer goes by. It isn't enough for glibc, which knows a writer by its thread's
     * id. */
    pthread_rwlock_unlock(&gate);
    pthread_rwlock_init(&gate, NULL);
    forks_waiting = 0;
    fork_generation++;
    backends_note_fork();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
