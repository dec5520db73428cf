#include "tests/inputs/nonsense/nonsense.h"

#include <stdio.h>
#include <stdlib.h>

static char megabyte[1 << 20], digits[1 << 20];
static int unknown[N];
static int call_count;

const char *bad_texts[] = {NULL, "",    " \t\r\n", ".",   "%n%s%s%n", "\xff\xfe\xc0\x80",
                           "-1", "nan", megabyte,  digits};
/* NOLINTNEXTLINE(performance-no-int-to-ptr): they point nowhere */
void *bad_arrays[] = {NULL, NULL, unknown, (void *)1, (void *)UINTPTR_MAX};
const size_t bad_counts[] = {SIZE_MAX,         (size_t)-N,       (size_t)INT_MIN,
                             SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 1, SIZE_MAX / 4 + 2};
const int bad_numbers[] = {-1, INT_MIN, INT_MAX, 1000};
int *data;

static void print_count(void)
{
    printf("%d calls had null handles or senseless values\n", call_count);
}

SUITE_SETUP(make_nonsense)
{
    memset(megabyte, 'x', sizeof megabyte - 1);
    memset(digits, '9', sizeof digits - 1);
    data = tornado_array_new(int, N);
    /* Its memory stays ours, so no other array takes its place. */
    static int forgotten[N];
    bad_arrays[1] = tornado_array_wrap(forgotten, N);
    tornado_array_free(forgotten);
    atexit(print_count);
}

static const char *stale_message(void)
{
    static char message[4096];
    if (!*message) {
        tornado_device_find("forgotten:");
        snprintf(message, sizeof message, "%s", tornado_error());
    }
    return message;
}

tornado_graph *sound_graph(void)
{
    tornado_graph *graph = tornado_graph_new("g");
    assert_ok(tornado_task(graph, "t", bump, data, N));
    return graph;
}

tornado_plan *sound_plan(int executions)
{
    tornado_plan *plan = plan_of(sound_graph());
    while (executions-- > 0)
        assert_ok(tornado_plan_execute(plan));
    return plan;
}

void assert_spoilt(tornado_plan *plan, const char *cause)
{
    tornado_array_clear(data);
    forget_failure();
    ck_assert_msg(tornado_plan_execute(plan) != TORNADO_OK, "the plan runs after %s", cause);
    ck_assert_str_ne(tornado_error(), stale_message());
    assert_all(data, N, 0);
    tornado_plan_free(plan);
}

void assert_sound(tornado_plan *plan)
{
    tornado_array_clear(data);
    assert_ok(tornado_plan_execute(plan));
    assert_all(data, N, 1);
    tornado_plan_free(plan);
}

void forget_failure(void)
{
    stale_message();
    tornado_device_find("forgotten:");
}

void judge(bool is_right, bool explains, const char *call, const char *file, int line)
{
    call_count++;
    if (!is_right)
        suite_fail_at(file, line, "%s gave the wrong answer", call);
    if (explains && strcmp(tornado_error(), stale_message()) == 0)
        suite_fail_at(file, line, "%s left no message", call);
}
