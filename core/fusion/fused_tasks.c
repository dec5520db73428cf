#include "core/fusion/fused_tasks.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/process/fork.h"

/* Past this many, the one that has gone unused for longest is left to the plans that have it. */
enum {
    MAX_KEPT = 256
};

/* It holds a reference to each task. */
typedef struct entry {
    struct entry *next;
    task *fused;
    int count;
    task *members[];
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries; /* the latest to be used comes first */

static task *find_locked(task *const *members, int count)
{
    for (entry **link = &entries, *e; (e = *link); link = &e->next) {
        if (e->count != count || memcmp(e->members, members, count * sizeof *members) != 0)
            continue;
        *link = e->next;
        e->next = entries;
        entries = e;
        return task_retain(e->fused);
    }
    return NULL;
}

task *fused_task_find(task *const *members, int count)
{
    lock_take(&lock);
    task *found = find_locked(members, count);
    lock_drop(&lock);
    return found;
}

static bool is_outdated(const entry *e)
{
    for (int i = 0; i < e->count; i++)
        if (e->members[i]->unloaded)
            return true;
    return false;
}

static void make_room_locked(void)
{
    int kept = 0;
    for (entry **link = &entries, *e; (e = *link);) {
        if (!is_outdated(e) && ++kept < MAX_KEPT) {
            link = &e->next;
            continue;
        }
        *link = e->next;
        task_release(e->fused);
        for (int i = 0; i < e->count; i++)
            task_release(e->members[i]);
        free(e);
    }
}

static tornado_status add_locked(task *const *members, int count, task **made)
{
    entry *e = malloc(sizeof *e + count * sizeof *members);
    if (!e)
        return fail_out_of_memory();
    tornado_status status = task_fuse(members, count, &e->fused);
    if (status != TORNADO_OK) {
        free(e);
        return status;
    }
    make_room_locked();
    e->count = count;
    for (int i = 0; i < count; i++)
        e->members[i] = task_retain(members[i]);
    e->next = entries;
    entries = e;
    *made = task_retain(e->fused);
    return TORNADO_OK;
}

tornado_status fused_task_get(task *const *members, int count, task **found)
{
    lock_take(&lock);
    *found = find_locked(members, count);
    tornado_status status = *found ? TORNADO_OK : add_locked(members, count, found);
    lock_drop(&lock);
    return status;
}
