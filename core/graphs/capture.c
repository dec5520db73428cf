/* tornado_task and tornado_run get their arguments in three moves: a `begin` function notes what the call is
 * for, the macro calls the task's capture function, and that hands the arguments to tornado_record_capture.
 * An argument may itself use either macro, so each thread keeps a stack of calls that have begun. */
#include "core/graphs/capture.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/graphs/graph.h"
#include "core/plans/run_cache.h"

typedef struct frame {
    task *task;
    bool runs; /* otherwise it is for the graph */
    tornado_graph *graph;
    const char *name;
    const char *where;
} frame;

typedef struct thread_state {
    frame *frames;
    size_t depth, capacity;
    tornado_status status; /* of the latest call to end */
    bool awaiting;         /* a call has begun since then */
    run_cache *cache;
    struct {
        tornado_function function;
        const char *spelling;
        task *task; /* a reference, or NULL */
    } latest;       /* that was looked up */
} thread_state;

static _Thread_local thread_state state;
static pthread_key_t cleanup_key;
static bool has_cleanup_key;

static void clean_up(void *pointer)
{
    thread_state *ending = pointer;
    while (ending->depth > 0)
        task_release(ending->frames[--ending->depth].task);
    if (ending->latest.task)
        task_release(ending->latest.task);
    free(ending->frames);
    run_cache_free(ending->cache);
    *ending = (thread_state){0};
}

static void create_cleanup_key(void)
{
    has_cleanup_key = pthread_key_create(&cleanup_key, clean_up) == 0;
}

/* Before the state holds anything. */
static tornado_status arrange_cleanup(void)
{
    if (state.frames || state.cache)
        return TORNADO_OK;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_cleanup_key);
    if (!has_cleanup_key || pthread_setspecific(cleanup_key, &state) != 0)
        return fail(TORNADO_ERROR_OUT_OF_MEMORY, "out of thread-specific keys");
    return TORNADO_OK;
}

tornado_status capture_run(task *t, const void *const *values)
{
    TRY(arrange_cleanup());
    return run_task(&state.cache, t, values);
}

/* As task_find. A loop that runs one task takes no lock. */
static tornado_status find_again(tornado_function function, const char *spelling, task **found)
{
    task *latest = state.latest.task;
    if (latest && state.latest.function == function && state.latest.spelling == spelling &&
        !latest->unloaded) {
        *found = task_retain(latest);
        return TORNADO_OK;
    }
    TRY(task_find(function, spelling, found));
    state.latest = (__typeof__(state.latest)){function, spelling, task_retain(*found)};
    if (latest)
        task_release(latest);
    return TORNADO_OK;
}

static tornado_status push(frame f, tornado_function function, const char *spelling)
{
    TRY(arrange_cleanup());
    TRY(RESERVE(state.frames, state.capacity, state.depth + 1));
    spelling = spelling ?: "the function";
    TRY(f.runs ? find_again(function, spelling, &f.task) : task_find(function, spelling, &f.task));
    state.frames[state.depth++] = f;
    return TORNADO_OK;
}

static frame pop(void)
{
    state.awaiting = false;
    return state.frames[--state.depth];
}

static int begin(frame f, tornado_function function, const char *spelling)
{
    tornado_status status = push(f, function, spelling);
    state.awaiting = status == TORNADO_OK;
    state.status = state.awaiting ? status : graph_keep(f.graph, status, f.where);
    return state.awaiting;
}

int tornado_task_begin_(tornado_graph *graph, const char *name, tornado_function function,
                        const char *spelling, const char *where)
{
    return begin((frame){.graph = graph, .name = name, .where = where}, function, spelling);
}

int tornado_run_begin_(tornado_function function, const char *spelling, const char *where)
{
    return begin((frame){.runs = true, .where = where}, function, spelling);
}

tornado_function tornado_capture_function_(void)
{
    return state.depth > 0 ? state.frames[state.depth - 1].task->record->capture : NULL;
}

void tornado_record_capture(const void *const *values)
{
    if (state.depth == 0)
        return;
    frame f = pop();
    if (!values && jit_task_signature(f.task->jit)->parameter_count > 0)
        state.status = graph_keep(f.graph, fail_null("list of arguments", NULL), f.where);
    else if (f.runs)
        state.status = fail_at(run_task(&state.cache, f.task, values), f.where);
    else
        state.status = graph_add_task(f.graph, f.name, f.task, values, f.where);
    task_release(f.task);
}

tornado_status tornado_capture_status_(void)
{
    /* gcc makes `const` part of a function's type, and drops the call whose value isn't used. */
    if (state.awaiting) {
        frame f = pop();
        fail(TORNADO_ERROR_UNSUPPORTED, "'%s' can't be a task while it has __attribute__((const))",
             f.task->record->name);
        state.status = graph_keep(f.graph, TORNADO_ERROR_UNSUPPORTED, f.where);
        task_release(f.task);
    }
    return state.status;
}
