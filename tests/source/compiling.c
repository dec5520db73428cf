/* From a string to a module: options, messages, the cache, threads and unloading. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "support/process.h"
#include "tests/source/values.h"

/* It has external linkage, and so has the C library's function of that name. */
static const char setter[] = "int step = VALUE;\n"
                             "TORNADO_TASK void set(int *x)\n"
                             "{\n"
                             "    for (int i = 0; i < (int)tornado_array_length(x); i++)\n"
                             "        x[i] = step;\n"
                             "}\n";

/* Frees the module. Gives -1 on failure. */
static int value_set_by(tornado_module *module)
{
    int x = -1;
    tornado_array_wrap_bytes(&x, sizeof x);
    if (!module || tornado_module_run(module, "set", VALUES(POINTER(&x))) != TORNADO_OK)
        fprintf(stderr, "%s\n", tornado_error());
    tornado_array_free(&x);
    tornado_module_free(module);
    return x;
}

static tornado_module *compile_with(const char *source, const char *option)
{
    return tornado_module_compile(source, "set.c", &option, 1);
}

static void put_file(const pl_path *path, const char *text)
{
    tornado_pl_error error = {(char[256]){0}, 256};
    ck_assert_int_eq(pl_file_write(path, text, strlen(text), &error), TORNADO_PL_OK);
}

TEST(shows_the_line_and_a_caret)
{
    static const struct {
        const char *source, *place, *line;
    } cases[] = {
        {"TORNADO_TASK void f(int *x)\n{\n    x[0] = nothing;\n}",
         "a \"b\"/é.c:3:12: error: ", "    x[0] = nothing;\n      |            ^"},
        {"#include <stdlib.h>\nTORNADO_TASK void f(int *x)\n{\n    x[0] = rand();\n}",
         "a \"b\"/é.c:4:12: error: ", "    x[0] = rand();\n      |            ^"},
        {"\n#include \"absent.h\"\n", "a \"b\"/é.c:2:10: ", "#include \"absent.h\"\n      |          ^"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_null(tornado_module_compile(cases[i].source, "a \"b\"/é.c", NULL, 0), cases[i].place);
        assert_contains(tornado_error(), cases[i].line);
        assert_lacks(tornado_error(), "source.c");
    }
}

TEST(refuses_what_it_cannot_run)
{
    assert_null(tornado_module_compile("", "empty.c", NULL, 0), "empty.c defines no task");
    assert_null(compile_with("extern int away; TORNADO_TASK void f(int *x) { *x = away; }", "-std=c99"),
                "away");
    setenv("TORNADO_CC", "no-such-compiler", true);
    assert_null(compile_with(setter, "-DVALUE=1"), "no-such-compiler");
    unsetenv("TORNADO_CC");
}

TEST(refuses_null_pointers_and_other_options)
{
    assert_null(tornado_module_compile(NULL, "a.c", NULL, 0), "the source is null");
    assert_null(tornado_module_compile(setter, NULL, NULL, 0), "name is null");
    assert_null(tornado_module_compile(setter, "", NULL, 0), "name is empty");
    assert_null(tornado_module_compile(setter, "a.c", NULL, SIZE_MAX), "option 0 is null");
    assert_null(compile_with(setter, NULL), "option 0 is null");
    const char *options[] = {"", "-", "-D", "-I", "-ffast-math", "-o/dev/null", "@file", "other.c"};
    for (int i = 0; i < COUNT_OF(options); i++)
        assert_null(compile_with(setter, options[i]), "is none of -D");
}

TEST(takes_text_as_windows_saves_it)
{
    const char *source = "\xef\xbb\xbf#define TWO \\\r\n 2\r\n"
                         "TORNADO_TASK void set(int *x)\r\n{\r\n for (int i = 0; i < "
                         "(int)tornado_array_length(x); i++) x[i] = VALUE;\r\n}";
    ck_assert_int_eq(value_set_by(compile_with(source, "-DVALUE=TWO + sizeof \"$a; b\"")), 8);
}

/* The compiler is a script that can be told to do nothing but preprocess. */
TEST(is_cached_until_a_header_changes)
{
    pl_path folder;
    ck_assert(pl_directory_create_under(&folder, "/tmp"));
    pl_path header = pl_path_in(&folder, "value.h"), compiler = pl_path_in(&folder, "cc");
    put_file(&compiler,
             "#!/bin/sh\ncase \" $* \" in *' -E '*) ;; *) [ -z \"$ONLY_PREPROCESS\" ] || exit 1;; esac\n"
             "exec cc \"$@\"\n");
    ck_assert_int_eq(chmod(compiler.text, 0700), 0);
    setenv("TORNADO_CC", compiler.text, true);
    char source[256], option[sizeof folder + 2];
    snprintf(source, sizeof source, "#include <value.h>\n%s", setter);
    snprintf(option, sizeof option, "-I%s", folder.text);

    put_file(&header, "#define VALUE 1\n");
    ck_assert_int_eq(value_set_by(compile_with(source, option)), 1);
    setenv("ONLY_PREPROCESS", "1", true);
    ck_assert_int_eq(value_set_by(compile_with(source, option)), 1);
    put_file(&header, "#define VALUE 2\n");
    assert_null(compile_with(source, option), "can't be compiled");
    unsetenv("ONLY_PREPROCESS");
    ck_assert_int_eq(value_set_by(compile_with(source, option)), 2);
    unsetenv("TORNADO_CC");
    pl_directory_remove(folder.text);
}

/* Without a compiler, the cpu back end calls a task's own function. */
TEST(has_host_code_for_direct_calls)
{
    tornado_module *module = compile_with(setter, "-DVALUE=7");
    setenv("TORNADO_CC", "no-such-compiler", true);
    ck_assert_int_eq(value_set_by(module), 7);
    unsetenv("TORNADO_CC");
}

static void *compile_own(void *number)
{
    char option[32];
    snprintf(option, sizeof option, "-DVALUE=%d", *(int *)number);
    *(int *)number = value_set_by(compile_with(setter, option));
    return NULL;
}

TEST(threads_compile_at_once)
{
    int numbers[] = {10, 20, 10};
    pthread_t threads[COUNT_OF(numbers)];
    for (int i = 0; i < COUNT_OF(numbers); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compile_own, &numbers[i]), 0);
    for (int i = 0; i < COUNT_OF(numbers); i++)
        pthread_join(threads[i], NULL);
    ck_assert(numbers[0] == 10 && numbers[1] == 20 && numbers[2] == 10);
}

TEST(is_unloaded_with_its_last_user)
{
    tornado_module *module = compile_with(setter, "-DVALUE=1");
    const void *inside = tornado_module_get_signature(module, "set");
    tornado_graph *graph = tornado_graph_new("g");
    assert_ok(tornado_module_task(graph, "t", module, "set", VALUES(POINTER(NULL))));
    tornado_module_free(module);
    Dl_info object;
    ck_assert(dladdr(inside, &object));
    tornado_graph_free(graph);
    ck_assert(!dladdr(inside, &object));
}
