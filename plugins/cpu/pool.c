/* Each processor has a seat: a worker bound to it, and a contiguous share of each launch's groups, so that
 * repeated launches find their data in that core's cache. Whoever ends a share helps with the others.
 *
 * The caller's affinity is not ours to change, so it takes the seat of the processor that it's on, and that
 * worker sits the launch out. A launch is only offered to workers, and withdrawn from those that haven't
 * started: one that is slow to wake delays nobody.
 *
 * A short launch costs what its cache misses in a row do. So all workers watch one word, and the caller
 * writes to no seat: a worker says that it runs and then looks at the offer again, while the caller withdraws
 * the offer and then looks at the seats. */
#include "plugins/cpu/pool.h"

#include <fenv.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    CHUNKS_PER_SHARE = 16,
    SPIN_NANOSECONDS = 100000, /* a few times the cost of sleeping and being woken */
    LONGEST_SPIN_NANOSECONDS = 2000000,
    WAKES_EACH = 2,
    STACK_BYTES = 16 << 20, /* a task's local arrays fit the main thread's stack, so they must fit ours */
};

typedef enum worker_state {
    IDLE,
    ASLEEP,
    RUNNING,
    AWAITED, /* running, and the caller sleeps until it ends */
} worker_state;

typedef struct pool_offer {
    alignas(uint64_t) uint32_t number; /* of the launch, modulo 2^32 */
    uint16_t seats;                    /* 0 while none is offered */
    uint16_t callers_seat;
} pool_offer;

typedef struct pool_seat {
    alignas(CACHE_LINE) _Atomic uint32_t state;
    /* CHUNKS_PER_SHARE times the number of a launch, plus the chunks of its share that are taken. */
    _Atomic uint64_t taken;

    alignas(CACHE_LINE) cpu_pool *pool;
    bool started;
    pthread_t thread;
    pl_scratch local_memory;
} pool_seat;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each line has its own writers and readers */
struct cpu_pool {
    const cpu_machine *machine;
    bool binds; /* not under a quota: containers that share a machine would all pick its first cores */
    pool_seat *seats;
    atomic_bool is_stopping;
    LIST_ENTRY(cpu_pool) others;

    alignas(CACHE_LINE) _Atomic pool_offer offer;

    alignas(CACHE_LINE) cpu_job job;
    uint64_t number;
    uint64_t first_group;
    unsigned seats_in_use;

    alignas(
        CACHE_LINE) femode_t rounding; /* the caller's, so that a result doesn't depend on who computed it */

    alignas(CACHE_LINE) pthread_mutex_t lock; /* held by the caller whose launch this is */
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

static void run_share(cpu_pool *pool, unsigned index, void *local_memory)
{
    uint64_t count = pool->job.group_count - pool->first_group;
    uint64_t length = count / pool->seats_in_use, longer = count % pool->seats_in_use;
    uint64_t start = pool->first_group + index * length + (index < longer ? index : longer);
    length += index < longer;
    uint64_t chunk = (length + CHUNKS_PER_SHARE - 1) / CHUNKS_PER_SHARE,
             none = pool->number * CHUNKS_PER_SHARE;
    _Atomic uint64_t *taken = &pool->seats[index].taken;
    for (uint64_t seen = atomic_load_explicit(taken, memory_order_relaxed);;) {
        uint64_t next = seen > none ? seen : none, done = (next - none) * chunk;
        if (done >= length)
            return;
        if (!atomic_compare_exchange_weak(taken, &seen, next + 1))
            continue;
        run_groups(&pool->job, start + done, start + (length - done < chunk ? length : done + chunk),
                   local_memory);
        seen = next + 1;
    }
}

static void run_shares(cpu_pool *pool, unsigned own, unsigned shares, void *local_memory)
{
    run_share(pool, own, local_memory);
    for (unsigned i = 0; i < pool->seats_in_use && shares > 1; i++)
        __builtin_prefetch(&pool->seats[i].taken);
    for (unsigned i = 1; i < shares; i++)
        run_share(pool, (own + i) % pool->seats_in_use, local_memory);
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

typedef struct patience {
    unsigned spins;
    int64_t deadline;
    int64_t working_since; /* or 0 */
} patience;

/* One that sleeps while others finish is late for the next launch, and then makes them wait in turn. So a
 * thread also spins for as long as it has just worked. */
static int64_t deadline_of(const patience *p)
{
    int64_t time = now(), worked = p->working_since ? time - p->working_since : 0;
    return time + SPIN_NANOSECONDS + (worked < LONGEST_SPIN_NANOSECONDS ? worked : LONGEST_SPIN_NANOSECONDS);
}

/* Spins once. False when it is time to sleep. */
static bool spin(patience *p)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    if (++p->spins % 64 != 0)
        return true;
    p->deadline = p->deadline ? p->deadline : deadline_of(p);
    return now() <= p->deadline;
}

static void sleep_while(pool_seat *seat, worker_state state)
{
    while (atomic_load(&seat->state) == state)
        syscall(SYS_futex, &seat->state, FUTEX_WAIT_PRIVATE, state, NULL, NULL, 0);
}

/* All: a worker that has moved on may be asleep on this word before the caller has been woken. */
static void wake(pool_seat *seat)
{
    syscall(SYS_futex, &seat->state, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

static bool rouse(pool_seat *seat)
{
    if (atomic_load(&seat->state) != ASLEEP || !change_state(seat, ASLEEP, IDLE))
        return false;
    wake(seat);
    return true;
}

/* Waking is slow, above all in a virtual machine, so each that is woken wakes the next few. */
static void rouse_some(cpu_pool *pool, pool_offer offer)
{
    for (unsigned i = 0, roused = 0; i < offer.seats && roused < WAKES_EACH; i++)
        roused += i != offer.callers_seat && rouse(&pool->seats[i]);
}

static bool is_new_for(const pool_seat *seat, pool_offer offer, uint32_t last_number)
{
    ptrdiff_t index = seat - seat->pool->seats;
    return index < offer.seats && index != offer.callers_seat && offer.number != last_number;
}

static void join_launch(pool_seat *own, pool_offer offer)
{
    cpu_pool *pool = own->pool;
    __builtin_prefetch(&pool->job);
    atomic_store(&own->state, RUNNING);
    pool_offer again = atomic_load(&pool->offer);
    if (again.seats && again.number == offer.number && own->local_memory.bytes >= pool->job.local_bytes) {
        fesetmode(&pool->rounding);
        /* With a group for each, the others' are as good as taken, and looking would only delay the end. */
        unsigned shares = pool->job.group_count > pool->seats_in_use ? pool->seats_in_use : 1;
        run_shares(pool, (unsigned)(own - pool->seats), shares, own->local_memory.memory);
    }
    if (atomic_exchange(&own->state, IDLE) == AWAITED)
        wake(own);
}

static void *work(void *argument)
{
    pool_seat *own = argument;
    cpu_pool *pool = own->pool;
    uint32_t last_number = 0;
    for (patience waiting = {0}; !atomic_load(&pool->is_stopping);) {
        pool_offer offer = atomic_load(&pool->offer);
        if (is_new_for(own, offer, last_number)) {
            last_number = offer.number;
            waiting = (patience){.working_since = now()};
            join_launch(own, offer);
        } else if (!spin(&waiting)) {
            atomic_store(&own->state, ASLEEP);
            if (!is_new_for(own, atomic_load(&pool->offer), last_number) && !atomic_load(&pool->is_stopping))
                sleep_while(own, ASLEEP);
            atomic_store(&own->state, IDLE);
            rouse_some(pool, atomic_load(&pool->offer));
            waiting = (patience){0};
        }
    }
    return NULL;
}

static void start_worker(cpu_pool *pool, unsigned index)
{
    pool_seat *seat = &pool->seats[index];
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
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
        const cpu_machine *machine = pool->machine;
        hwloc_set_thread_cpubind(machine->topology, seat->thread,
                                 pool->binds ? machine->processors[index]->cpuset : machine->allowed, 0);
    }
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
    unsigned most = pool->machine->thread_count < UINT16_MAX ? pool->machine->thread_count : UINT16_MAX;
    pool->job = *job;
    pool->number++;
    pool->first_group = first;
    pool->seats_in_use = count < most ? (unsigned)count : most;
    femode_t rounding = {0};
    fegetmode(&rounding);
    if (memcmp(&rounding, &pool->rounding, sizeof rounding) != 0) /* NOLINT: at worst, it is copied again */
        pool->rounding = rounding;
}

static void await_worker(pool_seat *seat, int64_t working_since)
{
    for (patience waiting = {.working_since = working_since}; atomic_load(&seat->state) == RUNNING;)
        if (!spin(&waiting) && change_state(seat, RUNNING, AWAITED))
            sleep_while(seat, AWAITED);
}

static void run_together(cpu_pool *pool, void *local_memory)
{
    unsigned own = callers_seat(pool), seats = pool->seats_in_use;
    for (unsigned i = 0; i < seats; i++)
        if (i != own && pl_scratch_reserve(&pool->seats[i].local_memory, pool->job.local_bytes) &&
            !pool->seats[i].started)
            start_worker(pool, i);
    pool_offer offer = {(uint32_t)pool->number, seats, own};
    atomic_store(&pool->offer, offer);
    rouse_some(pool, offer);
    int64_t start = now();
    run_shares(pool, own, seats, local_memory);
    atomic_store(&pool->offer, (pool_offer){0});
    for (unsigned i = 0; i < seats; i++)
        __builtin_prefetch(&pool->seats[i].state);
    for (unsigned i = 0; i < seats; i++)
        if (i != own)
            await_worker(&pool->seats[i], start);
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

/* No fork comes while a device is opened or closed. */
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, cpu_pool) pools;

/* The child starts workers of its own. A launch that was under way may have been changing their memory. */
static void empty_seats(cpu_pool *pool)
{
    bool was_idle = pthread_mutex_trylock(&pool->lock) == 0;
    if (was_idle)
        pthread_mutex_unlock(&pool->lock);
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_store(&pool->offer, (pool_offer){0});
    for (pool_seat *seat = pool->seats; seat < pool->seats + pool->machine->thread_count; seat++)
        *seat = (pool_seat){.pool = pool, .local_memory = was_idle ? seat->local_memory : (pl_scratch){0}};
}

static void after_fork_in_child(void)
{
    for (cpu_pool *pool = LIST_FIRST(&pools); pool; pool = LIST_NEXT(pool, others))
        empty_seats(pool);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

cpu_pool *cpu_pool_new(const cpu_machine *machine)
{
    cpu_pool *pool = aligned_alloc(alignof(cpu_pool), sizeof *pool);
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
    pthread_mutex_lock(&pools_lock);
    LIST_INSERT_HEAD(&pools, pool, others);
    pthread_mutex_unlock(&pools_lock);
    return pool;
}

void cpu_pool_free(cpu_pool *pool)
{
    pthread_mutex_lock(&pools_lock);
    LIST_REMOVE(pool, others);
    pthread_mutex_unlock(&pools_lock);
    atomic_store(&pool->is_stopping, true);
    for (unsigned i = 0; i < pool->machine->thread_count; i++) {
        pool_seat *seat = &pool->seats[i];
        if (seat->started) {
            rouse(seat);
            pthread_join(seat->thread, NULL);
        }
        free(seat->local_memory.memory);
    }
    pthread_mutex_destroy(&pool->lock);
    free(pool->seats);
    free(pool);
}
