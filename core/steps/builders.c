#include "core/steps/builders.h"

#include <sched.h>
#include <stdlib.h>

#include "core/process/caller.h"

/* Each may hold a few hundred megabytes. */
enum {
    MAX_THREADS = 16
};

typedef struct order {
    struct order *next;
    task *task; /* a reference, as it owns the program */
    program *program;
    pthread_t thread; /* that was started with it, and may take any order */
    bool has_thread;
} order;

static void *work(void *argument)
{
    builders *b = argument;
    pthread_mutex_lock(&b->lock);
    for (order *o; (o = b->waiting);) {
        b->waiting = o->next;
        pthread_mutex_unlock(&b->lock);
        program_build_ahead(o->program);
        pthread_mutex_lock(&b->lock);
    }
    b->working--;
    pthread_mutex_unlock(&b->lock);
    return NULL;
}

static int most_threads(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MAX_THREADS ? count : MAX_THREADS;
}

void builders_order(builders *b, const step *s, const step_context *context)
{
    tornado_device *device = s->lane->device;
    /* One bitstream may take all of a machine's memory. */
    if (step_has_program(s, s->binding) || device->target.dialect == JIT_HLS_C)
        return;

    program *p =
        program_announce(&s->node->task->programs, device, s->binding->code, step_build_options(s, context));
    order *o = p && !caller_is_in_loader() ? malloc(sizeof *o) : NULL;
    if (!o)
        return;
    *o = (order){.task = task_retain(s->node->task), .program = p};
    pthread_mutex_lock(&b->lock);
    *(b->last ? &b->last->next : &b->first) = o;
    b->last = o;
    b->waiting = b->waiting ?: o;
    o->has_thread = b->working < most_threads() && thread_start(&o->thread, work, b) == 0;
    b->working += o->has_thread;
    pthread_mutex_unlock(&b->lock);
}

void builders_wait(builders *b)
{
    for (order *o = b->first; o; o = o->next)
        if (o->has_thread)
            pthread_join(o->thread, NULL);
    for (order *o = b->first, *next; o; o = next) {
        next = o->next;
        task_release(o->task);
        free(o);
    }
    b->first = b->last = b->waiting = NULL;
}
