#include "core/graphs/task.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/process/fork.h"
#include "core/process/shelter.h"

enum {
    BUCKET_COUNT = 1021
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static task *buckets[BUCKET_COUNT];
/* Records are also unregistered at exit, when drivers may be gone. So their programs wait here until another
 * task is loaded, which shows that the process goes on. */
static task *retired;
static atomic_bool dropped_a_record;

static task **bucket_of(tornado_function function)
{
    return &buckets[(uintptr_t)function % BUCKET_COUNT];
}

/* NULL without memory. */
static task *new_task(const tornado_record *record)
{
    task *t = malloc(sizeof *t);
    if (t)
        *t = (task){.record = record,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .programs.lock = PTHREAD_MUTEX_INITIALIZER,
                    .references = 1};
    return t;
}

static _Thread_local task_catch *catching;

void task_catch_records(task_catch *into)
{
    catching = into;
}

static void catch_task(task *t)
{
    catching->dropped_one |= !t;
    if (t) {
        *catching->end = t;
        catching->end = &t->next;
    }
}

void tornado_record_register(const tornado_record *record)
{
    /* A newer record may keep its code elsewhere. It is refused by name, once it is used. */
    if (!record || !record->name || (!record->bytecode && record->version <= TORNADO_RECORD_VERSION))
        return;
    task *t = new_task(record);
    if (catching) {
        catch_task(t);
        return;
    }
    if (!t) {
        dropped_a_record = true;
        return;
    }
    lock_take(&lock);
    task **bucket = bucket_of(record->function);
    t->next = *bucket;
    *bucket = t;
    lock_drop(&lock);
}

void tornado_record_unregister(const tornado_record *record)
{
    if (!record)
        return;
    lock_take(&lock);
    task **link = bucket_of(record->function);
    while (*link && (*link)->record != record)
        link = &(*link)->next;
    task *t = *link;
    if (t) {
        *link = t->next;
        t->unloaded = true;
        if (t->jit) {
            t->next = retired;
            retired = t;
        } else {
            task_release(t);
        }
    }
    lock_drop(&lock);
}

static void release_retired(void)
{
    lock_take(&lock);
    task *t = retired;
    retired = NULL;
    lock_drop(&lock);
    while (t) {
        task *next = t->next;
        task_release(t);
        t = next;
    }
}

/* A linker may fold functions with the same machine code. Any of them gives the right answer, but the one
 * that was named has the right marks and names. */
static task *look_up_locked(tornado_function function, const char *spelling)
{
    task *found = NULL;
    for (task *t = *bucket_of(function); t; t = t->next)
        if (t->record->function == function && (!found || strcmp(t->record->name, spelling) == 0))
            found = t;
    return found;
}

static const tornado_record *find_helper(tornado_function function)
{
    lock_take(&lock);
    task *t = look_up_locked(function, "");
    const tornado_record *record = t ? t->record : NULL;
    lock_drop(&lock);
    return record;
}

typedef struct compilation {
    void (*work)(void *argument);
    void *argument;
} compilation;

static tornado_status run_compilation(void *argument)
{
    const compilation *c = argument;
    c->work(c->argument);
    return TORNADO_OK;
}

static void compile(void (*work)(void *argument), void *argument)
{
    call_sheltered(run_compilation, &(compilation){work, argument});
}

const jit_host task_host = {lock_take, lock_drop, compile};

/* Empty for the program itself, which is never closed, and for a record that was made at run time. */
static const char *library_of(const tornado_record *record)
{
    Dl_info symbol;
    struct link_map *object;
    return dladdr1(record, &symbol, (void **)&object, RTLD_DL_LINKMAP) ? object->l_name : "";
}

static tornado_status read_record(void *argument)
{
    task *t = argument;
    jit_task *jit;
    jit_error error;
    TRY(jit_check(jit_task_new(t->record, find_helper, &jit, &error), &error, TORNADO_OK));
    t->may_have_variables = t->record->variable_count > 0 || t->record->import_count > 0;
    t->jit = jit;
    return TORNADO_OK;
}

static tornado_status load_locked(task *t, const char *library)
{
    if (*library && !t->library)
        t->library = strdup(library);
    return *library && !t->library ? fail_out_of_memory() : call_sheltered(read_record, t);
}

tornado_status task_load(task *t)
{
    if (t->jit)
        return TORNADO_OK;
    release_retired();

    const char *library = t->handle ? "" : library_of(t->record);
    lock_take(&t->lock);
    tornado_status status = t->jit ? TORNADO_OK : load_locked(t, library);
    lock_drop(&t->lock);
    return status;
}

tornado_status task_find(tornado_function function, const char *spelling, task **found)
{
    lock_take(&lock);
    task *t = look_up_locked(function, spelling);
    if (t)
        task_retain(t);
    lock_drop(&lock);

    if (!t && !function)
        return fail(TORNADO_ERROR_NOT_A_TASK, "the function '%s' is null", spelling);
    if (!t && dropped_a_record)
        return fail(TORNADO_ERROR_OUT_OF_MEMORY, "'%s' is no task, or there was no memory to register it",
                    spelling);
    if (!t)
        return fail(
            TORNADO_ERROR_NOT_A_TASK,
            "'%s' is no task: mark its definition TORNADO_TASK, and compile that file with tornado-cc",
            spelling);
    tornado_status status = task_load(t);
    if (status == TORNADO_OK)
        *found = t;
    else
        task_release(t);
    return status;
}

typedef struct fusing {
    const jit_task *parts[JIT_MAX_MEMBERS];
    int count;
    jit_task *jit;
} fusing;

static tornado_status fuse(void *argument)
{
    fusing *f = argument;
    jit_error error;
    return jit_check(jit_task_fuse(f->parts, f->count, &f->jit, &error), &error, TORNADO_OK);
}

tornado_status task_fuse(task *const *members, int count, task **made)
{
    fusing f = {.count = count};
    for (int i = 0; i < count; i++)
        f.parts[i] = members[i]->jit;
    TRY(call_sheltered(fuse, &f));
    *made = new_task(NULL);
    if (!*made) {
        jit_task_free(f.jit);
        return fail_out_of_memory();
    }
    (*made)->jit = f.jit;
    return TORNADO_OK;
}

task *task_retain(task *t)
{
    t->references++;
    return t;
}

void task_release(task *t)
{
    if (--t->references > 0)
        return;
    programs_free(&t->programs);
    if (t->jit)
        jit_task_free(t->jit);
    if (t->handle)
        dlclose(t->handle);
    pthread_mutex_destroy(&t->lock);
    free(t->library);
    free(t);
}

tornado_status jit_check(jit_status status, const jit_error *error, tornado_status callback_status)
{
    static const tornado_status statuses[] = {
        [JIT_OUT_OF_MEMORY] = TORNADO_ERROR_OUT_OF_MEMORY, [JIT_UNSUPPORTED] = TORNADO_ERROR_UNSUPPORTED,
        [JIT_BAD_ARGUMENT] = TORNADO_ERROR_ARGUMENT,       [JIT_BOUNDS] = TORNADO_ERROR_BOUNDS,
        [JIT_ARITHMETIC] = TORNADO_ERROR_DIVISION_BY_ZERO,
    };
    switch (status) {
    case JIT_OK:
        return TORNADO_OK;
    case JIT_CALLBACK_FAILED:
        return callback_status != TORNADO_OK ? callback_status
                                             : fail(TORNADO_ERROR_UNSUPPORTED, "the compiler gave up");
    default:
        return fail(statuses[status], "%s", error->message);
    }
}
