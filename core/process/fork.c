#include "core/process/fork.h"

#include <pthread.h>

int fork_generation = 1;

static void after_fork_in_child(void)
{
    fork_generation++;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}
