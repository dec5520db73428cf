/* Host programs that have changed their signals, files, stacks or floating point. */
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "tests/threads/helpers.h"

enum {
    MANY = 1 << 16
};

static void do_nothing(int number)
{
    (void)number;
}

static void reap_all(int number)
{
    (void)number;
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

/* Without SA_RESTART. */
static void handle(int number, void (*handler)(int))
{
    ck_assert_int_eq(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL), 0);
}

/* The C compiler is a child, and its processes talk through pipes. */
TEST_LOOP(children_may_be_ignored_or_reaped, 2)
{
    handle(SIGCHLD, _i ? reap_all : SIG_IGN);
    handle(SIGPIPE, SIG_IGN);
    tornado_device *cpu = tornado_device_find("cpu");
    ck_assert_msg(new_plan_works(cpu, 1), "%s", tornado_error());
    tornado_plan *plan = TASK_PLAN(fill, ints(N, 0), 1, N);
    tornado_plan_with_device(plan, cpu);
    tornado_plan_with_compiler_flags(plan, "cpu", "-fno-such-option");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_COMPILE, "no-such-option");
    tornado_plan_free(plan);
}

static atomic_bool is_over;

static void *interrupt(void *victim)
{
    for (; !is_over; usleep(300))
        pthread_kill(*(pthread_t *)victim, SIGUSR1);
    return NULL;
}

TEST(signals_may_interrupt_every_wait)
{
    handle(SIGUSR1, do_nothing);
    pthread_t self = pthread_self(), other = thread_new(interrupt, &self);
    bool works = true;
    for (int i = 0; i < 20 && works; i++)
        works = new_plan_works(NULL, i);
    is_over = true;
    thread_join(other);
    ck_assert_msg(works, "%s", tornado_error());
}

/* Had a thread of ours left it unblocked, the signal would end the process. */
TEST(our_threads_take_none_of_the_programs_signals)
{
    ck_assert(new_plan_works(tornado_device_find("cpu"), 1));
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR2);
    ck_assert_int_eq(sigwaitinfo(&set, NULL), SIGUSR2);
}

TEST(the_standard_files_may_be_closed)
{
    pid_t child = child_new();
    if (child == 0) {
        int *x = ints(N, 1);
        for (int file = 0; file <= STDERR_FILENO; file++)
            close(file);
        setenv("TORNADO_PROFILER", "console", 1);
        leave_child(new_plan_works(NULL, 1) && tornado_run(chain, x, N) == TORNADO_OK && x[N - 1] == N);
    }
    assert_exits(child, 0);
}

static void *use_all_compilers(void *unused)
{
    (void)unused;
    int *x = tornado_array_new(int, N), *y = tornado_array_new(int, N);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "a", fill, x, 4, N);
    tornado_task(g, "b", add_arrays, y, x, x, N);
    tornado_task(g, "c", gather, x, y, y, N);
    tornado_plan *plan = plan_of(g);
    bool works = tornado_plan_execute(plan) == TORNADO_OK && all_are(x, N, 12);
    tornado_plan_free(plan);
    return works ? NULL : strdup(tornado_error());
}

TEST(a_thread_may_have_a_small_stack)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    ck_assert_int_eq(pthread_attr_setstacksize(&small, 64 << 10), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, &small, use_all_compilers, NULL), 0);
    ck_assert_pstr_eq(thread_join(thread), NULL);
}

static float *floats(float value)
{
    float *x = tornado_array_new(float, MANY);
    tornado_array_fill(x, value);
    return x;
}

static void assert_sums(tornado_plan *plan, const float *out, float expected)
{
    assert_ok(tornado_plan_execute(plan));
    for (int i = 0; i < MANY; i++)
        if (out[i] != expected)
            ck_abort_msg("element %d is %a", i, out[i]);
}

TEST(another_rounding_mode_is_refused)
{
    float *out = floats(0);
    tornado_plan *plan = TASK_PLAN(multiply_add, out, floats(1), 1, 0x1p-30F, MANY);
    fesetround(FE_UPWARD);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "rounding mode");
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_sums(plan, out, 1);
    tornado_plan_free(plan);
}

TEST(floating_point_exceptions_may_trap)
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    ck_assert_pstr_eq(use_all_compilers(NULL), NULL);
    ck_assert_int_eq(fegetexcept(), FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

#ifdef __x86_64__
TEST(flushing_to_zero_leaves_no_trace)
{
    float *out = floats(1);
    tornado_plan *plan = TASK_PLAN(multiply_add, out, floats(FLT_MIN), 0.5F, 0, MANY);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(_MM_GET_FLUSH_ZERO_MODE(), _MM_FLUSH_ZERO_ON);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
    for (int i = 0; i < MANY && device_is("cpu"); i++)
        if (out[i] != 0)
            ck_abort_msg("element %d is %a", i, out[i]);
    assert_sums(plan, out, FLT_MIN / 2);
    tornado_plan_free(plan);
}

TEST(flushing_to_zero_raises_no_alarm_in_a_check)
{
    tornado_plan *plan = TASK_PLAN(multiply_add, floats(1), floats(FLT_MIN / 2), 1e30F, 0, MANY);
    tornado_plan_with_check(plan);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    assert_ok(tornado_plan_execute(plan));
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_OFF);
    tornado_plan_free(plan);
}
#endif
