/* For tests that stop an execution halfway, or look at another process. Each test has a process of its own.
 */
#ifndef TORNADO_TESTS_THREADS_HELPERS_H
#define TORNADO_TESTS_THREADS_HELPERS_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

#include "tests/core/fixture.h"

/* A library task that holds its execution up. */
typedef struct barrier {
    sem_t reached, lifted;
} barrier;

void barrier_init(barrier *b);
void barrier_add_to(tornado_graph *graph, barrier *b);
void barrier_await(barrier *b);
void barrier_lift(barrier *b);

/* An execution on a thread of the test's. */
typedef struct execution {
    pthread_t thread;
    tornado_plan *plan;
    tornado_status status;
} execution;

void execution_start(execution *e, tornado_plan *plan);
tornado_status execution_join(execution *e);

pthread_t thread_new(void *(*work)(void *), void *argument);
void *thread_join(pthread_t thread);

/* These assert nothing, so that any thread or child may call them. */
bool all_are(const int *array, int count, int value);
/* Makes, runs and frees a plan, on the default device for NULL. It has work for every core. */
bool new_plan_works(tornado_device *device, int value);
/* Ends a child at once, with a status that tells whether it went well. */
_Noreturn void leave_child(bool went_well);

/* Whether the default device's id starts so. It opens no driver. */
bool device_is(const char *name);

/* As fork, but a child that hangs is ended. */
pid_t child_new(void);
#define assert_exits(child, status) assert_exit_status(child, status, __FILE__, __LINE__)
void assert_exit_status(pid_t child, int expected, const char *file, int line);

#endif
