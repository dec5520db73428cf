/* The registry of tasks. */
#include <dlfcn.h>

#include "tests/core/fixture.h"

static void stand_in(int *out, int value, int n)
{
    fill(out, value, n);
}

TEST(a_record_from_the_future_is_refused_by_name)
{
    tornado_record record = {.version = 99, .name = "novel", .function = (tornado_function)stand_in};
    tornado_record_register(&record);
    assert_fails(tornado_run(stand_in, ints(N, 0), 1, N), TORNADO_ERROR_UNSUPPORTED,
                 "'novel' was built by a newer tornado-cc: its record is of version 99");
    assert_contains(tornado_error(), "up to version " TORNADO_TEXT_(TORNADO_RECORD_VERSION));
    tornado_record_unregister(&record);
    assert_fails(tornado_run(stand_in, ints(N, 0), 1, N), TORNADO_ERROR_NOT_A_TASK, "'stand_in'");
}

static void future_helper(void)
{
}

TEST(so_is_a_helper_from_the_future)
{
    tornado_function imports[] = {future_helper};
    tornado_record helper = {.version = 98, .name = "future_helper", .function = future_helper};
    tornado_record caller = {.version = TORNADO_RECORD_VERSION,
                             .name = "caller",
                             .function = (tornado_function)stand_in,
                             .bytecode = (const unsigned char *)"TNIR\143",
                             .bytecode_bytes = 5,
                             .imports = imports,
                             .import_count = 1};
    tornado_record_register(&helper);
    tornado_record_register(&caller);
    assert_fails(tornado_run(stand_in, ints(N, 0), 1, N), TORNADO_ERROR_UNSUPPORTED,
                 "'future_helper' was built by a newer tornado-cc: its record is of version 98");
    tornado_record_unregister(&helper);
    assert_fails(tornado_run(stand_in, ints(N, 0), 1, N), TORNADO_ERROR_UNSUPPORTED,
                 "bytecode is of version 99");
    tornado_record_unregister(&caller);
}

/* As if the linker had given a second task the address of `fill`. */
TEST(folded_tasks_are_told_apart_by_name)
{
    tornado_record twin = {
        .version = TORNADO_RECORD_VERSION + 1, .name = "twin", .function = (tornado_function)fill};
    tornado_record_register(&twin);
    assert_ok(tornado_run(fill, ints(N, 0), 1, N));
    tornado_record_unregister(&twin);
}

TEST(a_task_goes_with_its_shared_object)
{
    long programs = remote_counters()->live_programs;
    for (int round = 0; round < 2; round++) {
        void *module = dlopen(TASK_MODULE, RTLD_NOW);
        ck_assert_msg(module, "%s", dlerror());
        void (*negate)(int *, int) = (void (*)(int *, int))dlsym(module, "negate");
        int *x = ints(N, 4);
        tornado_graph *g = tornado_graph_new("g");
        tornado_task(g, "t", negate, x, N);
        tornado_plan *plan = plan_of(g);
        assert_ok(tornado_plan_execute(plan));
        assert_all(x, N, -4);
        ck_assert_int_eq(remote_counters()->live_programs, programs + 1);

        dlclose(module);
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NOT_A_TASK, "has been closed");
        tornado_plan_free(plan);
    }
}
