/* The process's tasks, one for each record that tornado-cc left in a loaded object. Any thread may use them.
 */
#ifndef TORNADO_CORE_GRAPHS_TASK_H
#define TORNADO_CORE_GRAPHS_TASK_H

#include <pthread.h>
#include <stdatomic.h>
#include <tornado/status.h>

#include "core/cache/program.h"

typedef struct task {
    const tornado_record *record; /* not to be read once `unloaded` */
    atomic_bool unloaded;         /* its shared object has been closed */
    jit_task *_Atomic jit;        /* set by the first task_find */
    pthread_mutex_t lock;         /* for setting `jit` */
    /* These are set with `jit`. */
    char *library; /* the name of its shared object, or NULL */
    bool may_have_variables;
    program_list programs;
    atomic_size_t references;
    void *handle; /* of a module's task: from dlopen, so that its record is never unloaded */
    struct task *next;
} task;

extern const jit_host task_host;

/* Gives a reference. `spelling` is the function as the caller wrote it. */
tornado_status task_find(tornado_function function, const char *spelling, task **found);
/* Sets `jit`, unless it is set. task_find does this. */
tornado_status task_load(task *t);

/* A list that takes tasks in place of the registry, each with its only reference. */
typedef struct task_catch {
    task **end;
    bool dropped_one; /* for lack of memory */
} task_catch;

/* It gets those of the objects that this thread loads, until a call with NULL. */
void task_catch_records(task_catch *into);

/* Gives the only reference to a task that calls these in order. It has no record. */
tornado_status task_fuse(task *const *members, int count, task **made);
task *task_retain(task *t);
void task_release(task *t);

/* Translates the compiler's status, and records its message. JIT_CALLBACK_FAILED gives `callback_status`. */
tornado_status jit_check(jit_status status, const jit_error *error, tornado_status callback_status);

#endif
