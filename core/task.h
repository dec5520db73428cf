/* The process's tasks, one for each record that tornado-cc left in a loaded object. Any thread may use them.
 */
#ifndef TORNADO_CORE_TASK_H
#define TORNADO_CORE_TASK_H

#include <pthread.h>
#include <stdatomic.h>
#include <tornado/status.h>

#include "core/program.h"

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
    struct task *next;
} task;

extern const jit_host task_host;

/* Gives a reference. `spelling` is the function as the caller wrote it. */
tornado_status task_find(tornado_function function, const char *spelling, task **found);
/* Gives the only reference to a task that calls these in order. It has no record. */
tornado_status task_fuse(task *const *members, int count, task **made);
task *task_retain(task *t);
void task_release(task *t);

/* Translates the compiler's status, and records its message. JIT_CALLBACK_FAILED gives `callback_status`. */
tornado_status jit_check(jit_status status, const jit_error *error, tornado_status callback_status);

#endif
