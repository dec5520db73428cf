#include "core/task_settings.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *matched; /* the names that some plan has had */
static pid_t first_process;

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

tornado_status task_setting_match(const tornado_plan *plan, const char *name, step ***begin, step ***end)
{
    plan_steps_named(plan, name, begin, end);
    if (*begin == *end)
        return TORNADO_OK;
    char *copy = strdup(name);
    pthread_mutex_lock(&lock);
    char **entry = copy ? tsearch(copy, &matched, compare_names) : NULL;
    bool is_kept = entry && *entry == copy;
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        free(copy);
    return entry ? TORNADO_OK : fail_out_of_memory();
}

__attribute__((constructor)) static void note_process(void)
{
    first_process = getpid();
}

bool task_settings_are_ours(void)
{
    return getpid() == first_process;
}

void task_setting_warn_if_unmatched(const char *name, const char *what, const char *value)
{
    pthread_mutex_lock(&lock);
    bool is_matched = tfind(name, &matched, compare_names);
    pthread_mutex_unlock(&lock);
    if (!is_matched)
        fprintf(stderr,
                "tornado: the %s \"%s\" was set for \"%s\", but the program had no such task; names are "
                "\"graph.task\"\n",
                what, value, name);
}
