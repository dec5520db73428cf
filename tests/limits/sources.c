/* Generated tasks, on either side of each limit. Those below it are built, and run on a small stack. Those
 * far past it are refused by name. Both happen under caps on time and memory. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <tornado.h>

#include "compiler/limits.h"
#include "tests/front/workshop.h"

/* A sanitizer takes terabytes of addresses, and makes each frame several times larger. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

enum {
    CAP_SECONDS = 60,
    CAP_BYTES = 2000 << 20, /* of addresses */
    SMALL_STACK_BYTES = (IS_SANITIZED ? 512 : 64) << 10,
    LENGTH = 1 << 16,
    ITERATIONS = 8,
};

/* In a text, what stands between ` and ' is repeated, with @ as its number and $ as the next. Elsewhere, @ is
 * the number of repeats. */
typedef struct source {
    const char *declarations, *before_loop, *body; /* each may be NULL */
} source;

typedef struct shape {
    source source;
    int below, past; /* repeats; 0 if there is no such test */
    const char *refusal;
} shape;

#define DEEP "expressions, statements and calls nest more than 2000 deep"
#define LARGE "with its calls inlined, the task has over 50000 statements"
#define FIRST_HELPER "static int g0(int x) { return x / 2 + 1; }\n"

static const shape shapes[] = {
    {{.body = "s = x `+ x\n';"}, 0, 100000, DEEP},
    {{.body = "s = x `+ (x ^ @)\n';"}, LIMIT_SOURCE_NESTING - 20, 0, NULL},
    {{.body = "s = x `+ a[@]\n';"}, LIMIT_SOURCE_NESTING - 20, 0, NULL},
    {{.body = "s = `x == @ ? a[@] :\n' 0;"}, 200, 10000, DEEP},
    {{.body = "s = `(1 + 'x`)';"},
     LIMIT_BRACKETS - 20,
     10000,
     "bracket nesting level exceeded maximum of 1024"},
    {{.body = "`if (a[@] < 9)\n' s = x;"}, 500, 3000, DEEP},
    {{.body = "`if (a[@] < 9) {\n' s = x; `}'"}, 0, 10000, "bracket nesting level exceeded maximum of 1024"},
    {{.body = "`if (x == @) s = a[@]; else\n' s = 1;"}, LIMIT_SOURCE_NESTING / 2 - 20, 3000, DEEP},
    {{.body = "`for (int j@ = 0; j@ < m; j@++)\n' s += x;"},
     LIMIT_LOOP_NESTING - 1,
     500,
     "loops nest more than 64 deep"},
    {{.body = "switch (x) { `case @:\n' s = 1; }"}, LIMIT_CASES, 10000, "a switch has over 2000 cases"},
    {{.body = "switch (x) { `case @: s = a[@]; break;\n' }"}, 1023, 0, NULL},
    {{.body = "`for (int j = 0; j < m; j++) s += a[j + @];\n'"}, 300, 10000, LARGE},
    {{.body = "`s += a[i + @];\n'"}, 2000, 30000, LARGE},
    {{.body = "`x = (x * x + x) & 1023;\n' s = a[x];"}, 2000, 0, NULL},
    {{.declarations = FIRST_HELPER "`static int g$(int x) { return g@(x) + 1; }\n'", .body = "s = g@(x);"},
     LIMIT_CALL_NESTING - 1,
     300,
     "calls nest more than 200 deep"},
    {{.declarations = FIRST_HELPER "`static int g$(int x) { return g@(g@(x)); }\n'", .body = "s = g@(x);"},
     10,
     40,
     LARGE},
    {{.declarations = "struct s0 { int x; };\n`struct s$ { struct s@ m; };\n'",
      .body = "struct s@ u = {x}, v = u; s = *(int *)&v;"},
     LIMIT_TYPE_NESTING - 2,
     5000,
     "types nest more than 256 deep"},
    {{.body = "int `*' p = 0; s = !p;"}, LIMIT_TYPE_NESTING, 10000, "types nest more than 256 deep"},
    {{.declarations = "union u0 { int x; };\n`union u$ { union u@ m, n; };\n'",
      .body = "union u@ u; *(int *)&u = x; s = *(int *)&u;"},
     15,
     40,
     "a struct or union has over 100000 members"},
    {{.body = "static const int t[@] = {[0 ... @ - 1] = 5}; s = t[x];"},
     1 << 16,
     1000000,
     "an initialiser gives over 262144 values"},
    {{.body = "int t[@] = {1}; t[x] = i; s = t[m];"}, 1 << 20, 0, NULL},
    {{.before_loop = "`if (a[@] < 9)\n'", .body = "s = x;"}, LIMIT_LAUNCH_NESTING, 0, NULL},
    {{.before_loop = "`if (a[@] < 9)\n'", .body = "s = x;"}, 600, 0, NULL},
};

static void write_numbered(FILE *out, const char *text, size_t length, int number)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] == '@' || text[i] == '$')
            fprintf(out, "%d", number + (text[i] == '$'));
        else
            fputc(text[i], out);
}

static void write_repeated(FILE *out, const char *text, int repeats)
{
    while (text && *text) {
        size_t length = strcspn(text + 1, "`'") + 1;
        bool is_marked = strchr("`'", *text);
        if (*text == '`')
            for (int i = 0; i < repeats; i++)
                write_numbered(out, text + 1, length - 1, i);
        else
            write_numbered(out, text + is_marked, length - is_marked, repeats);
        text += length;
    }
}

static void put_task(const source *s, int repeats)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("#include <tornado/task.h>\n", out);
    write_repeated(out, s->declarations, repeats);
    fputs("TORNADO_TASK void f(const int *a, int *b, int n, int m) {\n", out);
    write_repeated(out, s->before_loop, repeats);
    fputs("for (TORNADO_PARALLEL int i = 0; i < n; i++) { int x = a[i], s = 0;\n", out);
    write_repeated(out, s->body, repeats);
    fputs("\nb[i] = s; } }\n", out);
    fclose(out);
    put_file("task.c", text);
    free(text);
}

/* Child processes inherit them. */
static void set_caps(void)
{
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_SECONDS, CAP_SECONDS + 1}), 0);
    if (!IS_SANITIZED)
        ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){CAP_BYTES, CAP_BYTES}), 0);
}

SUITE_SETUP(cap_each_test)
{
    suite_before_each(set_caps);
}

typedef struct run {
    void (*task)(const int *a, int *b, int n, int m);
    int *a, *b;
    char error[1024];
} run;

static void *run_task(void *argument)
{
    run *r = argument;
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "t", r->task, r->a, r->b, ITERATIONS, 1);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    /* Optimising these takes long, and would only test the system's compiler. */
    tornado_plan_with_compiler_flags(plan, "cpu", "-Og");
    if (tornado_plan_execute(plan) != TORNADO_OK)
        snprintf(r->error, sizeof r->error, "%s", tornado_error());
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return NULL;
}

/* Of task.so. The error, or else the result is the direct call's. */
static run run_on_small_stack(void)
{
    setenv("TORNADO_DEVICE", "cpu", false);
    void *library = dlopen("./task.so", RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    run r = {dlsym(library, "f"), tornado_array_new(int, LENGTH), tornado_array_new(int, ITERATIONS), ""};
    for (int i = 0; i < LENGTH; i++)
        r.a[i] = i * 5 % 7;

    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES));
    ck_assert(!pthread_create(&thread, &attributes, run_task, &r) && !pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);

    int expected[ITERATIONS];
    r.task(r.a, expected, ITERATIONS, 1);
    if (!*r.error)
        ck_assert_mem_eq(r.b, expected, sizeof expected);
    tornado_array_free(r.a);
    tornado_array_free(r.b);
    return r;
}

TEST_LOOP(runs_below_the_limit, COUNT_OF(shapes))
{
    if (!shapes[_i].below)
        return;
    put_task(&shapes[_i].source, shapes[_i].below);
    succeeds("tornado-cc -w -shared -fPIC task.c -o task.so");
    ck_assert(freopen("warnings", "w", stderr));
    run r = run_on_small_stack();
    ck_assert_str_eq(r.error, "");
    fflush(stderr);
    assert_lacks(succeeds("cat warnings"), "in order");
}

/* The guard keeps the function itself from being called. */
TEST(runs_deep_code_without_a_compiler)
{
    put_task(&(source){.body = "`if (a[@] < 9)\n' s = a[x] `+ (x ^ @) + (x | @) + (x & @)\n';"}, 300);
    succeeds("tornado-cc -w -shared -fPIC task.c -o task.so");
    setenv("TORNADO_CC", "no-such-compiler", true);
    run r = run_on_small_stack();
    ck_assert_str_eq(r.error, "");
}

TEST_LOOP(is_refused_far_past_the_limit, COUNT_OF(shapes))
{
    if (!shapes[_i].past)
        return;
    put_task(&shapes[_i].source, shapes[_i].past);
    assert_contains(fails("tornado-cc --emit=c task.c -o unit.c"), shapes[_i].refusal);
}

TEST(counts_the_helpers_of_other_files_at_run_time)
{
    put_task(&(source){.declarations = FIRST_HELPER "`TORNADO_TASK int g$(int x) { return g@(g@(x)); }\n'"},
             10);
    succeeds("sed 's/ f(/ unused(/' task.c >helpers.c");
    put_task(&(source){.declarations = "TORNADO_TASK int g10(int x);\n", .body = "`s = g10(s + x);\n'"}, 100);
    succeeds("tornado-cc -shared -fPIC task.c helpers.c -o task.so");
    run r = run_on_small_stack();
    assert_contains(r.error, LARGE);
}

TEST(a_crash_in_libclang_is_an_error)
{
    put_task(&(source){.declarations = "#pragma clang __debug crash\n"}, 0);
    assert_contains(fails("ulimit -c 0; tornado-cc --cc=gcc -c task.c"), "libclang ended in a crash");
}
