#include "tests/threads/helpers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_SECONDS = 100,
    ENOUGH_FOR_ALL_CORES = 1 << 19
};

/* Asks in a child, because drivers don't survive a fork. */
SUITE_SETUP(needs_its_device)
{
    pid_t child = fork();
    if (child == 0)
        _exit(tornado_device_default() ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE)
        suite_skip("the default device is missing");
}

bool device_is(const char *name)
{
    const char *setting = getenv("TORNADO_DEVICE");
    return setting && strncmp(setting, name, strlen(name)) == 0;
}

void barrier_init(barrier *b)
{
    sem_init(&b->reached, 0, 0);
    sem_init(&b->lifted, 0, 0);
}

static int stop(const tornado_library_call *call)
{
    barrier *b = call->data;
    sem_post(&b->reached);
    return (int)TEMP_FAILURE_RETRY(sem_wait(&b->lifted));
}

void barrier_add_to(tornado_graph *graph, barrier *b)
{
    barrier_init(b);
    tornado_library_task(graph, "barrier", NULL, stop, b);
}

void barrier_await(barrier *b)
{
    TEMP_FAILURE_RETRY(sem_wait(&b->reached));
}

void barrier_lift(barrier *b)
{
    sem_post(&b->lifted);
}

pthread_t thread_new(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, argument) != 0)
        abort();
    return thread;
}

void *thread_join(pthread_t thread)
{
    void *result = NULL;
    pthread_join(thread, &result);
    return result;
}

static void *execute(void *argument)
{
    execution *e = argument;
    e->status = tornado_plan_execute(e->plan);
    return NULL;
}

void execution_start(execution *e, tornado_plan *plan)
{
    e->plan = plan;
    e->thread = thread_new(execute, e);
}

tornado_status execution_join(execution *e)
{
    thread_join(e->thread);
    return e->status;
}

bool all_are(const int *array, int count, int value)
{
    for (int i = 0; i < count; i++)
        if (array[i] != value)
            return false;
    return true;
}

bool new_plan_works(tornado_device *device, int value)
{
    int *out = tornado_array_new(int, ENOUGH_FOR_ALL_CORES);
    tornado_plan *plan = TASK_PLAN(fill, out, value, ENOUGH_FOR_ALL_CORES);
    if (device)
        tornado_plan_with_device(plan, device);
    bool works = tornado_plan_execute(plan) == TORNADO_OK && all_are(out, ENOUGH_FOR_ALL_CORES, value);
    tornado_plan_free(plan);
    tornado_array_free(out);
    return works;
}

void leave_child(bool went_well)
{
    if (!went_well)
        fprintf(stderr, "the child's last failure: %s\n", tornado_error());
    _exit(!went_well);
}

pid_t child_new(void)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        abort();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(CHILD_SECONDS);
    }
    return child;
}

void assert_exit_status(pid_t child, int expected, const char *file, int line)
{
    int status = -1;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status))
        suite_fail_at(file, line, "the child ended with: %s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != expected)
        suite_fail_at(file, line, "the child's status is %d, not %d", WEXITSTATUS(status), expected);
}
