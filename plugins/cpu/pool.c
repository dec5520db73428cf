/* Each processor has a seat: a worker bound to it, and a contiguous share of each launch's groups, so that
 * repeated launches find their data in that core's cache. Whoever ends a share helps with the others.
 *
 * The caller's affinity is not ours to change, so it takes the seat of the processor that it's on, and that
 * worker sits the launch out. A launch is only offered to workers, and withdrawn from those that haven't
 * started: one that is slow to wake, or gone after a fork, delays nobody. */
#include "plugins/cpu/pool.h"

#include <fenv.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    CHUNKS_PER_SHARE = 16,
    SPIN_NANOSECONDS = 100000, /* a few times the cost of sleeping and being woken */
    STACK_BYTES = 16 << 20,    /* a task's local arrays fit the main thread's stack, so they must fit ours */
};

typedef enum worker_state {
    IDLE,
    ASLEEP,
    OFFERED,
    RUNNING,
    AWAITED, /* running, and the caller sleeps until it ends */
    STOPPED,
} worker_state;

typedef struct pool_seat {
    alignas(CACHE_LINE) _Atomic uint32_t state;
    cpu_pool *pool;
    bool started;
    pthread_t thread;
    pl_scratch local_memory;

    alignas(CACHE_LINE) _Atomic uint64_t next_group;
    uint64_t end_group;
} pool_seat;

struct cpu_pool {
    const cpu_machine *machine;
    bool binds; /* not under a quota: containers that share a machine would all pick its first cores */
    pool_seat *seats;

    pthread_mutex_t lock; /* held by the caller whose launch this is */
    cpu_job job;
    unsigned seats_in_use;
    uint64_t chunk;
    femode_t rounding; /* the caller's, so that a result doesn't depend on who computed it */
};

static void run_groups(const cpu_job *job, uint64_t first, uint64_t end, void *local_memory)
{
    const uint64_t *groups = job->groups;
    uint64_t row = first / groups[0];
    uint64_t id[3] = {first % groups[0], row % groups[1], row / groups[1]};
    for (uint64_t group = first; group < end; group++) {
        job->kernel(job->arguments, id, groups, local_memory);
        for (int axis = 0; axis < 3 && ++id[axis] == groups[axis]; axis++)
            id[axis] = 0;
    }
}

static void run_shares(cpu_pool *pool, unsigned own, unsigned shares, void *local_memory)
{
    for (unsigned i = 0; i < shares; i++) {
        pool_seat *share = &pool->seats[(own + i) % pool->seats_in_use];
        uint64_t end = share->end_group;
        while (atomic_load_explicit(&share->next_group, memory_order_relaxed) < end) {
            uint64_t first = atomic_fetch_add_explicit(&share->next_group, pool->chunk, memory_order_relaxed);
            if (first < end)
                run_groups(&pool->job, first, end - first < pool->chunk ? end : first + pool->chunk,
                           local_memory);
        }
    }
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static bool change_state(pool_seat *seat, uint32_t from, worker_state to)
{
    return atomic_compare_exchange_strong(&seat->state, &from, to);
}

/* Spins briefly, then sleeps in the state `sleeping`, which tells set_state to wake us. */
static void wait_while(pool_seat *seat, worker_state spinning, worker_state sleeping)
{
    int64_t deadline = 0;
    for (unsigned spins = 1; atomic_load(&seat->state) == spinning; spins++) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
        if (spins % 64 != 0)
            continue;
        if (!deadline)
            deadline = now() + SPIN_NANOSECONDS;
        else if (now() > deadline)
            change_state(seat, spinning, sleeping);
    }
    while (atomic_load(&seat->state) == sleeping)
        syscall(SYS_futex, &seat->state, FUTEX_WAIT_PRIVATE, sleeping, NULL, NULL, 0);
}

static void set_state(pool_seat *seat, worker_state state)
{
    uint32_t old = atomic_exchange(&seat->state, state);
    /* All: a worker that has moved on may be asleep on this word before the caller has been woken. */
    if (old == ASLEEP || old == AWAITED)
        syscall(SYS_futex, &seat->state, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

static void *work(void *argument)
{
    pool_seat *own = argument;
    cpu_pool *pool = own->pool;
    while (atomic_load(&own->state) != STOPPED) {
        if (change_state(own, OFFERED, RUNNING)) {
            fesetmode(&pool->rounding);
            /* With a group for each, the others' are as good as taken, and looking would only delay the end.
             */
            unsigned shares = pool->job.group_count > pool->seats_in_use ? pool->seats_in_use : 1;
            run_shares(pool, (unsigned)(own - pool->seats), shares, own->local_memory.memory);
            set_state(own, IDLE);
        }
        wait_while(own, IDLE, ASLEEP);
    }
    return NULL;
}

static bool start_worker(cpu_pool *pool, unsigned index)
{
    pool_seat *seat = &pool->seats[index];
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    /* The host program's signals belong to its own threads. Faults can't be blocked, only made fatal. */
    sigset_t blocked;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < PL_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    seat->started = pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                    pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
                    pthread_create(&seat->thread, &attributes, work, seat) == 0;
    pthread_attr_destroy(&attributes);
    if (seat->started) {
        pthread_setname_np(seat->thread, "tornado-cpu");
        if (pool->binds)
            hwloc_set_thread_cpubind(pool->machine->topology, seat->thread,
                                     pool->machine->processors[index]->cpuset, 0);
    }
    return seat->started;
}

static unsigned callers_seat(const cpu_pool *pool)
{
    unsigned last = pool->seats_in_use - 1;
    int processor = pool->binds ? sched_getcpu() : -1;
    for (unsigned i = 0; i < last; i++)
        if ((int)pool->machine->processors[i]->os_index == processor)
            return i;
    return last;
}

static void share_out(cpu_pool *pool, const cpu_job *job, uint64_t first)
{
    uint64_t count = job->group_count - first;
    unsigned seats = count < pool->machine->thread_count ? (unsigned)count : pool->machine->thread_count;
    pool->job = *job;
    pool->seats_in_use = seats;
    pool->chunk = 1 + count / seats / CHUNKS_PER_SHARE;
    fegetmode(&pool->rounding);
    for (unsigned i = 0; i < seats; i++) {
        atomic_store_explicit(&pool->seats[i].next_group, first, memory_order_relaxed);
        first += count / seats + (i < count % seats);
        pool->seats[i].end_group = first;
    }
}

/* An atomic operation waits for its cache line alone. This fetches those of all seats at once. */
static void fetch_states(const cpu_pool *pool)
{
    for (unsigned i = 0; i < pool->seats_in_use; i++) {
#ifdef __x86_64__
        __asm__("prefetchw %0" : : "m"(pool->seats[i].state));
#else
        __builtin_prefetch(&pool->seats[i].state, 1);
#endif
    }
}

static void run_together(cpu_pool *pool, void *local_memory)
{
    unsigned own = callers_seat(pool);
    fetch_states(pool);
    for (unsigned i = 0; i < pool->seats_in_use; i++) {
        pool_seat *seat = &pool->seats[i];
        if (i != own && pl_scratch_reserve(&seat->local_memory, pool->job.local_bytes) &&
            (seat->started || start_worker(pool, i)))
            set_state(seat, OFFERED);
    }
    run_shares(pool, own, pool->seats_in_use, local_memory);
    for (unsigned i = 0; i < pool->seats_in_use; i++)
        if (i != own && atomic_load(&pool->seats[i].state) != IDLE &&
            !change_state(&pool->seats[i], OFFERED, IDLE))
            wait_while(&pool->seats[i], RUNNING, AWAITED);
}

void cpu_pool_run(cpu_pool *pool, const cpu_job *job, void *local_memory)
{
    unsigned threads = pool->machine->thread_count;
    uint64_t first = 0;
    /* While another caller has the workers, go on alone, and try again now and then. */
    while (threads > 1 && job->group_count - first > 1) {
        if (pthread_mutex_trylock(&pool->lock) == 0) {
            share_out(pool, job, first);
            run_together(pool, local_memory);
            pthread_mutex_unlock(&pool->lock);
            return;
        }
        uint64_t end = first + 1 + (job->group_count - first) / threads / CHUNKS_PER_SHARE;
        run_groups(job, first, end, local_memory);
        first = end;
    }
    run_groups(job, first, job->group_count, local_memory);
}

cpu_pool *cpu_pool_new(const cpu_machine *machine)
{
    cpu_pool *pool = malloc(sizeof *pool);
    pool_seat *seats = aligned_alloc(alignof(pool_seat), machine->thread_count * sizeof *seats);
    if (!pool || !seats) {
        free(pool);
        free(seats);
        return NULL;
    }
    *pool = (cpu_pool){
        .machine = machine,
        .binds = machine->thread_count == machine->processor_count,
        .seats = seats,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (unsigned i = 0; i < machine->thread_count; i++)
        seats[i] = (pool_seat){.pool = pool};
    return pool;
}

void cpu_pool_free(cpu_pool *pool)
{
    for (unsigned i = 0; i < pool->machine->thread_count; i++) {
        pool_seat *seat = &pool->seats[i];
        if (seat->started) {
            set_state(seat, STOPPED);
            pthread_join(seat->thread, NULL);
        }
        free(seat->local_memory.memory);
    }
    pthread_mutex_destroy(&pool->lock);
    free(pool->seats);
    free(pool);
}
