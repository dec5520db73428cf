#include "core/builders.h"

#include <sched.h>
#include <stdlib.h>

#include "core/error.h"

typedef struct order {
    struct order *next;
    program_list *list;
    tornado_device *device;
    const jit_code *code;
    build_options options;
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
        const program *found;
        bool built;
        program_get(o->list, o->device, o->code, o->options, &found, &built);
        pthread_mutex_lock(&b->lock);
    }
    b->working--;
    pthread_mutex_unlock(&b->lock);
    return NULL;
}

static int core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

tornado_status builders_order(builders *b, step *s, const step_context *context)
{
    order *o = malloc(sizeof *o);
    if (!o)
        return fail_out_of_memory();
    *o = (order){.list = &s->node->task->programs,
                 .device = s->lane->device,
                 .code = s->binding->code,
                 .options = {context->strict_math, compiler_flags_for(context, s->lane->device)}};
    pthread_mutex_lock(&b->lock);
    *(b->last ? &b->last->next : &b->first) = o;
    b->last = o;
    b->waiting = b->waiting ?: o;
    o->has_thread = b->working < core_count() && thread_start(&o->thread, work, b) == 0;
    b->working += o->has_thread;
    pthread_mutex_unlock(&b->lock);
    return TORNADO_OK;
}

void builders_dismiss(builders *b)
{
    for (order *o = b->first; o; o = o->next)
        if (o->has_thread)
            pthread_join(o->thread, NULL);
    for (order *o = b->first, *next; o; o = next) {
        next = o->next;
        free(o);
    }
    b->first = b->last = b->waiting = NULL;
}
