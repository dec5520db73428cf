/* What is particular to the cpu plugin: its compiler, and how its threads live in someone else's process. */
#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"

#define KERNEL(body)                                                                                         \
    "void k(void *const *a, const unsigned long *id, const unsigned long *n, void *local) {" body "}"

/* Runs a kernel whose one argument is `data`. */
static void run(const test_rig *rig, tornado_pl_program *program, void *data, uint64_t groups,
                uint64_t local_bytes)
{
    tornado_pl_argument arguments[] = {{.value = data, .bytes = 1}};
    tornado_pl_launch launch = LAUNCH(groups, arguments);
    launch.local_bytes = local_bytes;
    MUST(rig, launch, rig->queue, rig_kernel(rig, program, "k"), &launch);
}

static test_rig open_cpu(void)
{
    return rig_open(tornado_device_find("cpu"));
}

static tornado_pl_program *assert_compiles_and_runs(const test_rig *rig, int value)
{
    char text[256];
    snprintf(text, sizeof text, KERNEL("*(int *)a[0] = %d;"), value);
    int result = 0;
    tornado_pl_program *program = rig_compile(rig, text);
    run(rig, program, &result, 1, 0);
    ck_assert_int_eq(result, value);
    return program;
}

static void assert_compiles_twice(void)
{
    test_rig rig = open_cpu();
    /* Left loaded, so that the second could be mistaken for it. */
    tornado_pl_program *first = assert_compiles_and_runs(&rig, 1);
    rig.plugin->program_destroy(assert_compiles_and_runs(&rig, 2));
    rig.plugin->program_destroy(first);
    rig_close(&rig);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    ck_assert(folder);
    int count = -2;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* The compiler */

TEST(leaves_no_file_or_descriptor_behind)
{
    pl_path parent = temporary_folder(), folder = pl_path_in(&parent, "d\xc3\xa9j\xc3\xa0 \"vu\"");
    ck_assert_int_eq(mkdir(folder.text, 0700), 0);
    setenv("TMPDIR", folder.text, 1);
    int descriptors = count_entries("/proc/self/fd");
    assert_compiles_twice();
    ck_assert_int_eq(count_entries(folder.text), 0);
    ck_assert_int_eq(count_entries("/proc/self/fd"), descriptors);
}

TEST(takes_no_function_of_a_library_for_a_kernel)
{
    test_rig rig = open_cpu();
    tornado_pl_program *program = rig_compile(&rig, "int rand(void);" KERNEL("*(int *)a[0] = rand();"));
    tornado_pl_kernel *kernel;
    ck_assert_int_eq(rig.plugin->kernel_get(program, "rand", &kernel, rig_error()), TORNADO_PL_FAILED);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

TEST(needs_no_usable_tmpdir)
{
    setenv("TMPDIR", "/no/such/folder", 1);
    assert_compiles_twice();
}

TEST_LOOP(does_with_a_tmpdir_that_is_noexec_read_only_or_full, 3)
{
    static const unsigned long flags[] = {MS_NOEXEC, MS_RDONLY, 0};
    pl_path folder = temporary_folder();
    if (!mount_small_disk(folder.text, flags[_i] ? "64m" : "4k", flags[_i]))
        SKIP("this process may not have mounts of its own");
    setenv("TMPDIR", folder.text, 1);
    assert_compiles_twice();
    umount2(folder.text, MNT_DETACH);
}

TEST(avoids_a_tmpdir_that_others_could_change)
{
    static const struct {
        mode_t mode;
        bool is_used;
    } cases[] = {{0700, true}, {01777, true}, {0777, false}};
    pl_path shared = temporary_folder(), own = pl_path_in(&shared, "own"), made;
    ck_assert_int_eq(mkdir(own.text, 0700), 0);
    for (int i = 0; i < 2 * COUNT_OF(cases); i++) {
        setenv("TMPDIR", i % 2 ? own.text : shared.text, 1);
        chmod(shared.text, cases[i / 2].mode);
        ck_assert_int_eq(pl_directory_create(&made, rig_error()), TORNADO_PL_OK);
        pl_directory_remove(made.text);
        ck_assert_int_eq(strstr(made.text, shared.text) != NULL, cases[i / 2].is_used);
    }
}

static void leave_a_directory(const void *unused)
{
    (void)unused;
    pl_path made;
    if (pl_directory_create(&made, rig_error()) == TORNADO_PL_OK)
        fputs(made.text, stdout);
}

static pl_path directory_of_an_ended_process(void)
{
    pl_path left;
    snprintf(left.text, sizeof left.text, "%s", run_child(leave_a_directory, NULL, 0));
    pl_path file = pl_path_in(&left, "kernel.c");
    ck_assert_int_eq(pl_file_write(&file, "", 0, rig_error()), TORNADO_PL_OK);
    return left;
}

TEST(removes_the_old_directories_of_ended_processes_and_no_others)
{
    pl_path parent = temporary_folder(), in_use, kept;
    setenv("TMPDIR", parent.text, 1);
    pl_path old = directory_of_an_ended_process(), recent = directory_of_an_ended_process();
    ck_assert_int_eq(pl_directory_create(&in_use, rig_error()), TORNADO_PL_OK);
    ck_assert(pl_directory_create_under(&kept, parent.text));
    const pl_path *aged[] = {&old, &in_use, &kept};
    for (int i = 0; i < COUNT_OF(aged); i++)
        ck_assert_int_eq(utimensat(AT_FDCWD, aged[i]->text, (struct timespec[2]){0}, 0), 0);

    directory_of_an_ended_process();
    ck_assert_int_ne(access(old.text, F_OK), 0);
    ck_assert_int_eq(access(recent.text, F_OK), 0);
    ck_assert_int_eq(access(in_use.text, F_OK), 0);
    ck_assert_int_eq(access(kept.text, F_OK), 0);
}

TEST(compiles_while_sigchld_is_ignored)
{
    signal(SIGCHLD, SIG_IGN);
    assert_compiles_twice();
}

TEST(takes_a_path_or_a_command_from_tornado_cc)
{
    static const char script[] = "#!/bin/sh\nexec cc -DVALUE=7 \"$@\"\n";
    pl_path folder = temporary_folder(), wrapper = pl_path_in(&folder, "my cc");
    ck_assert_int_eq(pl_file_write(&wrapper, script, strlen(script), rig_error()), TORNADO_PL_OK);
    chmod(wrapper.text, 0700);
    const char *settings[] = {wrapper.text, " env cc '-DVALUE=3 + 4'\r\n"};
    test_rig rig = open_cpu();
    for (int i = 0; i < COUNT_OF(settings); i++) {
        setenv("TORNADO_CC", settings[i], 1);
        tornado_pl_program *program = rig_compile(&rig, KERNEL("*(int *)a[0] = VALUE;"));
        int result = 0;
        run(&rig, program, &result, 1, 0);
        ck_assert_int_eq(result, 7);
        rig.plugin->program_destroy(program);
    }
    rig_close(&rig);
}

TEST(says_what_is_wrong_with_the_compiler)
{
    const struct {
        const char *setting, *message;
        tornado_pl_status status;
    } cases[] = {
        {"no-such-compiler", "\"no-such-compiler\"", TORNADO_PL_UNAVAILABLE},
        {"no-such-compiler", "TORNADO_CC", TORNADO_PL_UNAVAILABLE},
        {"true", "made no output", TORNADO_PL_UNAVAILABLE},
        {"cc \"-O2", "quote", TORNADO_PL_FAILED},
        {"cc -fno-signed-zeros", "-fno-signed-zeros is not allowed", TORNADO_PL_FAILED},
        {"cc -ffp-model=fast", "-ffp-model=fast is not allowed", TORNADO_PL_FAILED},
        {"cc -ffast-math", "-ffast-math is not allowed", TORNADO_PL_FAILED},
    };
    test_rig rig = open_cpu();
    for (int i = 0; i < COUNT_OF(cases); i++) {
        setenv("TORNADO_CC", cases[i].setting, 1);
        tornado_pl_source source = rig_source(&rig, KERNEL(""));
        tornado_pl_program *program;
        ck_assert_int_eq(rig.plugin->program_create(rig.device, &source, &program, rig_error()),
                         cases[i].status);
        assert_contains(rig_error()->message, cases[i].message);
    }
    rig_close(&rig);
}

/* The threads */

typedef struct sighting {
    pthread_t thread;
    void *local_memory;
    sigset_t blocked;
    int rounding;
} sighting;

typedef struct meeting {
    void (*attend)(struct meeting *, unsigned long group, void *local_memory);
    pthread_barrier_t barrier;
    sighting seen[CPU_SETSIZE];
} meeting;

static void attend(meeting *place, unsigned long group, void *local_memory)
{
    sighting *seen = &place->seen[group];
    *seen = (sighting){.thread = pthread_self(), .local_memory = local_memory, .rounding = fegetround()};
    pthread_sigmask(SIG_BLOCK, NULL, &seen->blocked);
    pthread_barrier_wait(&place->barrier);
}

/* Each group waits for all the others, so each needs a thread to itself. */
static const sighting *meet(const test_rig *rig)
{
    static meeting place = {.attend = attend};
    tornado_pl_program *program =
        rig_compile(rig, KERNEL("(*(void (**)(void *, unsigned long, void *))a[0])(a[0], id[0], local);"));
    pthread_barrier_init(&place.barrier, NULL, rig->info->compute_units);
    run(rig, program, &place, rig->info->compute_units, 100);
    pthread_barrier_destroy(&place.barrier);
    rig->plugin->program_destroy(program);
    return place.seen;
}

TEST(workers_join_the_caller_and_leave_it_alone)
{
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    test_rig rig = open_cpu();
    meet(&rig);
    fesetround(FE_UPWARD);
    const sighting *seen = meet(&rig);
    int callers = 0;
    for (unsigned i = 0; i < rig.info->compute_units; i++) {
        bool is_caller = pthread_equal(seen[i].thread, pthread_self());
        callers += is_caller;
        ck_assert_int_eq(sigismember(&seen[i].blocked, SIGINT), !is_caller);
        ck_assert_int_eq(seen[i].rounding, FE_UPWARD);
        ck_assert(seen[i].local_memory && (uintptr_t)seen[i].local_memory % 64 == 0);
        for (unsigned j = 0; j < i; j++)
            ck_assert_ptr_ne(seen[i].local_memory, seen[j].local_memory);
    }
    ck_assert_int_eq(callers, 1);
    sched_getaffinity(0, sizeof after, &after);
    ck_assert(CPU_EQUAL(&before, &after));
    rig_close(&rig);
}

TEST(honours_the_affinity_of_the_process)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    /* As taskset -a does: a sanitizer has a thread of its own. */
    DIR *threads = opendir("/proc/self/task");
    ck_assert(threads);
    for (const struct dirent *thread; (thread = readdir(threads));)
        ck_assert_int_eq(sched_setaffinity((pid_t)strtol(thread->d_name, NULL, 10), sizeof one, &one), 0);
    closedir(threads);
    test_rig rig = open_cpu();
    ck_assert_uint_eq(rig.info->compute_units, 1);
    rig_close(&rig);
}

TEST(one_group_starts_no_thread)
{
    int threads = count_entries("/proc/self/task");
    test_rig rig = open_cpu();
    rig.plugin->program_destroy(assert_compiles_and_runs(&rig, 1));
    ck_assert_int_eq(count_entries("/proc/self/task"), threads);
    rig_close(&rig);
}

static bool counts_each_group_once(const test_rig *rig, tornado_pl_program *program)
{
    enum {
        MOST = 600
    };
    int counts[MOST] = {0};
    for (int groups = 1; groups <= MOST; groups++) {
        run(rig, program, counts, groups, groups);
        if (groups % 100 == 0)
            usleep(1000); /* the workers fall asleep */
    }
    for (int i = 0; i < MOST; i++)
        if (counts[i] != MOST - i)
            return false;
    return true;
}

#define COUNTING_KERNEL                                                                                      \
    KERNEL("__builtin_memset(local, 1, n[0]); ((int *)a[0])[id[0]] += ((char *)local)[id[0]];")

TEST(shares_out_any_number_of_groups_on_a_large_machine)
{
    setenv("HWLOC_SYNTHETIC", "package:2 l2:3(size=1048576) core:1 pu:2", 1);
    test_rig rig = open_cpu();
    ck_assert_uint_eq(rig.info->cache_bytes, 1 << 20);
    tornado_pl_program *program = rig_compile(&rig, COUNTING_KERNEL);
    ck_assert(counts_each_group_once(&rig, program));
    meet(&rig);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

TEST(goes_on_in_a_forked_child)
{
    test_rig rig = open_cpu();
    tornado_pl_program *program = rig_compile(&rig, COUNTING_KERNEL);
    ck_assert(counts_each_group_once(&rig, program));
    pid_t child = fork();
    if (child == 0)
        _exit(!counts_each_group_once(&rig, program));
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}
