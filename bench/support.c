/* Small things. A benchmark can simply end when one of them fails. */
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/bench.h"

void bench_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("tornado-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    /* Other threads may be at work, so exit handlers must not run. */
    _Exit(2);
}

void *bench_allocate(size_t count, size_t element_bytes)
{
    void *memory = calloc(count, element_bytes);
    if (!memory)
        bench_die("no memory for %zu elements", count);
    return memory;
}

FILE *bench_open_text(char **text, size_t *length)
{
    FILE *file = open_memstream(text, length);
    if (!file)
        bench_die("out of memory");
    return file;
}

char *bench_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        bench_die("out of memory");
    va_end(arguments);
    return text;
}

double bench_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_median(double *times, int count)
{
    qsort(times, count, sizeof *times, compare_times);
    return times[(count - 1) / 2];
}

uint32_t bench_random(uint32_t counter)
{
    counter *= 0x9E3779B1;
    counter = (counter ^ counter >> 16) * 0x85EBCA6B;
    counter = (counter ^ counter >> 13) * 0xC2B2AE35;
    return counter ^ counter >> 16;
}

typedef struct shared_work {
    void (*work)(void *context, int index);
    void *context;
    int count;
    atomic_int next;
} shared_work;

static void *take_work(void *argument)
{
    shared_work *shared = argument;
    for (int index; (index = shared->next++) < shared->count;)
        shared->work(shared->context, index);
    return NULL;
}

void bench_in_parallel(int jobs, int count, void (*work)(void *context, int index), void *context)
{
    shared_work shared = {work, context, count, 0};
    pthread_t *threads = bench_allocate(jobs, sizeof *threads);
    int started = 0;
    while (started + 1 < jobs && started + 1 < count &&
           pthread_create(&threads[started], NULL, take_work, &shared) == 0)
        started++;
    take_work(&shared);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}

bench_word word_at(const char *list, int index)
{
    for (; index > 0 && *list; index--) {
        list += strcspn(list, " ");
        list += strspn(list, " ");
    }
    bench_word word;
    snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(list, " "), list);
    return word;
}

int word_count(const char *list)
{
    int count = 0;
    while (word_at(list, count).text[0])
        count++;
    return count;
}
