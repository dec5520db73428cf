/* A program that isn't linked with the library, and gets it through dlopen. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/support/suite.h"

static void *open_guest(void)
{
    void *guest = dlopen(GUEST, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(guest, "%s", dlerror());
    return guest;
}

static void *come_and_go(void *unused)
{
    (void)unused;
    for (int round = 0; round < 3; round++) {
        void *guest = open_guest();
        bool (*run)(void) = dlsym(guest, "guest_run");
        ck_assert(run());
        dlclose(guest);
        ck_assert_ptr_null(dlopen(GUEST, RTLD_NOW | RTLD_NOLOAD));
    }
    return NULL;
}

TEST(a_library_with_tasks_comes_and_goes)
{
    ck_assert_ptr_null(dlsym(RTLD_DEFAULT, "tornado_error"));
    come_and_go(NULL);
    ck_assert_ptr_null(dlsym(RTLD_DEFAULT, "tornado_error"));
}

/* The thread's end runs the library's destructors. */
TEST(on_a_thread_that_outlives_it)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, come_and_go, NULL), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
}

TEST(its_constructor_and_destructor_may_run_tasks)
{
    setenv("GUEST_RUNS_IN_LOADER", "1", 1);
    void *guest = open_guest();
    const char *(*error)(void) = dlsym(guest, "tornado_error");
    const char *device = getenv("TORNADO_DEVICE");
    if (!*(bool *)dlsym(guest, "guest_has_started")) {
        ck_assert_msg(device && strncmp(device, "opencl", strlen("opencl")) == 0, "%s", error());
        assert_contains(error(), "would hang");
    }
    dlclose(guest);
}
