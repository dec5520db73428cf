#include "core/cache/disk_store.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/suite.h"

static disk_key key_of(int number)
{
    disk_key key = {0};
    disk_key_add(&key, &number, sizeof number);
    return key;
}

static void put(int number, const char *text)
{
    disk_store_put("test", key_of(number), text, strlen(text));
}

static bool holds(int number, const char *text)
{
    size_t bytes = 0;
    char *found = disk_store_get("test", key_of(number), &bytes);
    bool is_hit = found != NULL;
    ck_assert(!is_hit || (bytes == strlen(text) && strcmp(found, text) == 0));
    free(found);
    return is_hit;
}

/* Tests work in the harness's directory, and keep the cache below it. */
static void enter_directory(void)
{
    const char *top = getenv("TORNADO_CACHE_DIR");
    ck_assert(top && chdir(top) == 0);
    setenv("HOME", top, 1);
    setenv("TORNADO_CACHE_DIR", "cache", 1);
    unsetenv("XDG_CACHE_HOME");
}

SUITE_SETUP(use_own_home)
{
    suite_before_each(enter_directory);
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static const char *only_entry(void)
{
    static glob_t found;
    globfree(&found);
    ck_assert(glob("cache/*/*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    return found.gl_pathv[0];
}

TEST(gives_back_the_last_put)
{
    size_t bytes;
    ck_assert(!holds(1, ""));
    ck_assert_uint_eq(count_files("*"), 0);
    put(1, "first");
    put(2, "");
    ck_assert(holds(1, "first") && holds(2, "") && !holds(3, ""));
    ck_assert_ptr_null(disk_store_get("other", key_of(1), &bytes));
    put(1, "second");
    ck_assert(holds(1, "second"));
}

TEST(parts_of_a_key_do_not_run_together)
{
    disk_key one = {0}, other = {0};
    disk_key_add_text(&one, "ab");
    disk_key_add_text(&one, "c");
    disk_key_add_text(&other, "a");
    disk_key_add_text(&other, "bc");
    ck_assert_mem_ne(&one, &other, sizeof one);
}

TEST(finds_the_directory)
{
    setenv("TORNADO_CACHE_DIR", " a b/größe/\r\n", 1);
    put(1, "x");
    ck_assert_uint_eq(count_files("a b/größe/*/test-*"), 1);
    setenv("TORNADO_CACHE_DIR", "~/named", 1);
    put(1, "x");
    ck_assert_uint_eq(count_files("named/*/test-*"), 1);

    char base[PATH_MAX];
    snprintf(base, sizeof base, "%s/base", getenv("HOME"));
    setenv("TORNADO_CACHE_DIR", "", 1);
    setenv("XDG_CACHE_HOME", base, 1);
    put(1, "x");
    ck_assert_uint_eq(count_files("base/tornado/*/test-*"), 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    put(1, "x");
    ck_assert_uint_eq(count_files(".cache/tornado/*/test-*"), 1);
    snprintf(base, sizeof base, "%s/missing", getenv("HOME"));
    setenv("HOME", base, 1);
    put(1, "x");
    ck_assert_uint_eq(count_files("missing"), 0);
    unsetenv("HOME");
    put(1, "x");
    ck_assert(!holds(1, "x"));
}

TEST(is_private_whatever_the_umask)
{
    umask(0);
    put(1, "x");
    const char *paths[] = {"cache", "cache/tornado-entries", only_entry()};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        struct stat status;
        ck_assert(stat(paths[i], &status) == 0 && !(status.st_mode & (S_IRWXG | S_IRWXO)));
    }
}

TEST_LOOP(distrusts_what_others_could_have_written, 3)
{
    put(1, "x");
    const char *path = (const char *[]){"cache", "cache/tornado-entries", only_entry()}[_i];
    ck_assert(chmod(path, 0770) == 0 && !holds(1, "x"));
    ck_assert(chmod(path, 01707) == 0 && !holds(1, "x"));
    ck_assert(chmod(path, 0700) == 0 && holds(1, "x"));
    if (chown(path, geteuid() + 1, -1) != 0)
        SKIP("only root can give a file away");
    ck_assert(!holds(1, "x"));
}

TEST(distrusts_a_way_that_others_control)
{
    setenv("TORNADO_CACHE_DIR", "outer/cache", 1);
    put(1, "x");
    ck_assert(symlink("outer/../outer/./cache/", "link") == 0 && mkdir("aside", 0700) == 0 &&
              symlink("../link", "aside/link") == 0);
    setenv("TORNADO_CACHE_DIR", "aside/link", 1);
    const char *folders[] = {"outer", "aside", "."};
    for (int i = 0; i < COUNT_OF(folders); i++) {
        ck_assert(chmod(folders[i], 0777) == 0 && !holds(1, "x"));
        put(2, "y");
        ck_assert(chmod(folders[i], 01777) == 0 && holds(1, "x") && !holds(2, "y"));
        ck_assert(chmod(folders[i], 0755) == 0 && holds(1, "x"));
    }
    ck_assert(geteuid() != 0 || (chmod("outer", 0775) == 0 && !holds(1, "x") && chmod("outer", 0755) == 0));
    const char *parts[] = {"outer", "aside", "link", "aside/link"};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        if (lchown(parts[i], geteuid() + 1, -1) != 0)
            SKIP("only root can give a file away");
        ck_assert(!holds(1, "x"));
        ck_assert(lchown(parts[i], geteuid(), -1) == 0 && holds(1, "x"));
    }
}

TEST(a_link_that_leads_nowhere_costs_a_miss)
{
    ck_assert(symlink("cache", "cache") == 0);
    put(1, "x");
    ck_assert(!holds(1, "x"));
}

TEST_LOOP(an_entry_that_is_no_file_is_a_miss, 3)
{
    put(1, "x");
    const char *path = only_entry();
    ck_assert(rename(path, "aside") == 0);
    ck_assert((_i == 0   ? symlink("../../aside", path)
               : _i == 1 ? mkfifo(path, 0600)
                         : mkdir(path, 0700)) == 0);
    ck_assert(!holds(1, "x"));
    put(1, "y");
    ck_assert(holds(1, "y") == (_i < 2));
    ck_assert_uint_eq(count_files("cache/*/*"), 1);
}

TEST(what_a_killed_writer_left_goes_in_its_turn)
{
    setenv("TORNADO_CACHE_SIZE", "64 KiB", 1);
    put(0, "x");
    close(creat("cache/tornado-entries/test-0.draft", 0600));
    for (int i = 1; i <= 20; i++)
        put(i, "x");
    ck_assert_uint_eq(count_files("cache/*/*.draft"), 0);
}

TEST_LOOP(a_damaged_entry_is_a_miss, 4)
{
    put(1, "some twenty letters.");
    int file = open(only_entry(), O_WRONLY);
    ck_assert(_i < 2 ? pwrite(file, "?", 1, _i ? 36 : 3) == 1 : ftruncate(file, _i == 2 ? 0 : 30) == 0);
    close(file);
    ck_assert(!holds(1, ""));
    put(1, "mended");
    ck_assert(holds(1, "mended"));
}

TEST(an_entry_under_another_name_is_a_miss)
{
    put(1, "one");
    char *first = strdup(only_entry());
    ck_assert(rename(first, "aside") == 0);
    put(2, "two");
    ck_assert(rename("aside", only_entry()) == 0 && !holds(2, ""));
    free(first);
}

TEST(evicts_the_least_recently_used_and_nothing_else)
{
    setenv("TORNADO_CACHE_SIZE", "64 KiB", 1);
    put(0, "kept in use");
    close(creat("cache/notes.txt", 0600));
    for (int i = 1; i <= 100; i++) {
        put(i, "x");
        ck_assert(holds(0, "kept in use"));
        ck_assert_uint_le(count_files("cache/*/*"), 16);
    }
    ck_assert(holds(100, "x") && holds(90, "x") && !holds(80, "x"));
    ck_assert_uint_eq(count_files("cache/notes.txt"), 1);

    static const char large[100000];
    disk_store_put("test", key_of(101), large, sizeof large);
    ck_assert(!holds(101, "") && holds(100, "x"));
}

TEST(can_be_turned_off)
{
    put(1, "x");
    setenv("TORNADO_CACHE_SIZE", "Off", 1);
    put(2, "y");
    ck_assert(!holds(1, "x"));
    ck_assert_uint_eq(count_files("cache/*/*"), 1);
}

TEST(nowhere_to_write_costs_a_miss)
{
    close(creat("file", 0600));
    setenv("TORNADO_CACHE_DIR", "file/cache", 1);
    put(1, "x");
    ck_assert(!holds(1, "x"));

    setenv("TORNADO_CACHE_DIR", "cache", 1);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max});
    put(1, "x");
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert(!holds(1, "x"));
}

TEST(readers_see_whole_entries_while_writers_race_and_die)
{
    static char text[200000];
    memset(text, 'x', sizeof text - 1);
    put(1, text);
    pid_t writers[2];
    for (int i = 0; i < COUNT_OF(writers); i++) {
        writers[i] = fork();
        ck_assert_int_ge(writers[i], 0);
        while (!writers[i])
            put(1, text);
    }
    for (int i = 0; i < 100; i++)
        ck_assert(holds(1, text));
    for (int i = 0; i < COUNT_OF(writers); i++) {
        kill(writers[i], SIGKILL);
        waitpid(writers[i], NULL, 0);
    }
    ck_assert(holds(1, text));
}
