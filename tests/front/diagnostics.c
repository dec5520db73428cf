/* What the front end refuses, and where it points. */
#include <stdio.h>

#include "tests/front/workshop.h"

#define BODY(code) "TORNADO_TASK void f(int *a, int n) { " code " }"

/* Each source is one line, with an @ where the caret belongs. */
static const struct {
    const char *source, *message;
} refusals[] = {
    {BODY("@printf(\"%d\", n);"), "can't call 'printf': a task can't do input or output (in task f)"},
    {BODY("a = @malloc(4);"), "can't allocate"},
    {BODY("n++; @assert(n > 0);"), "-DNDEBUG"},
    {BODY("a[0] = INT_MAX - @rand() + INT_MIN;"), "'rand'"},
    {BODY("for (TORNADO_PARALLEL int i = 0; i < n; i++)  a[i] = /* why */ @getchar();"), "'getchar'"},
    {"int g(int); " BODY("a[0] = @g(n);"), "it has no body in this file"},
    {BODY("if (n) @f(a, n - 1);"), "recursion"},
    {BODY("@__atomic_fetch_add(a, 1, 0);"), "tornado_atomic_add"},
    {BODY("@__builtin_add_overflow(n, n, a);"), "builtin"},
    {BODY("long double @x = n;"), "the type 'long double'"},
    {BODY("a[0] = sqrtl(@n);"), "the type 'long double'"},
    {BODY("_Complex float @z;"), "the type '_Complex float'"},
    {BODY("a[0] = @(__int128)n * n >> 64;"), "the type '__int128'"},
    {"_Atomic int g; " BODY("@g++;"), "the type '_Atomic(int)'"},
    {"TORNADO_TASK void f(long double @x) {}", "the type 'long double'"},
    {"int (*g)(void); " BODY("n = @g();"), "function pointer"},
    {BODY("void *p = @f;"), "function pointers"},
    {"TORNADO_TASK void @f(int n, ...) {}", "variable arguments"},
    {"TORNADO_TASK void f(n) int @n; {}", "types inside the parentheses"},
    {BODY("@__asm__(\"nop\");"), "inline assembly"},
    {BODY("a = @(int *)(long)n;"), "pointer from an integer"},
    {BODY("again: if (n--) @goto again;"), "backwards"},
    {BODY("@goto *(void *)a; x: (void)&&x;"), "computed goto"},
    {BODY("static int calls; @calls++;"), "must be const"},
    {"_Thread_local int g; " BODY("n = @g;"), "thread-local"},
    {BODY("extern int g; n = @g;"), "declare 'g' at file scope"},
    {"void g(int *); " BODY("int @x __attribute__((cleanup(g))) = 0;"), "cleanup"},
    {BODY("int x[2] = {1, 2, @3};"), "too many items"},
    {BODY("n = @L\"wide\"[n];"), "wide string"},
    {"struct __attribute__((packed)) s { char c; int *p; } g; " BODY("a = g.@p;"), "isn't aligned"},
    {BODY("TORNADO_LOCAL int @x = 0;"), "can't have an initialiser"},
    {BODY("TORNADO_PARALLEL @int i; for (i = 0; i < n; i++);"),
     "TORNADO_PARALLEL belongs in the first clause"},
    {"TORNADO_TASK @int g;", "TORNADO_TASK belongs before a function"},
    {BODY("int g(void) @{ return 1; }"), "function definition is not allowed here"},
    {BODY("a[0] = @undeclared;"), "undeclared identifier"},
    {"_Decimal32 g; " BODY("n = @g;"), "libclang can't read"},
    {"\t/* \xc3\xa9 */ " BODY("@exit(1);") "\r", "can't end the program"},
};

TEST_LOOP(refuses_with_a_caret, COUNT_OF(refusals))
{
    const char *source = refusals[_i].source;
    int column = (int)(strchr(source, '@') - source);
    char line[256], text[1024];
    snprintf(line, sizeof line, "%.*s%s", column, source, source + column + 1);
    snprintf(text, sizeof text,
             "#include <assert.h>\n#include <limits.h>\n#include <math.h>\n#include <stdio.h>\n"
             "#include <stdlib.h>\n#include <tornado/task.h>\n%s\n",
             line);
    put_file("bad.c", text);
    const char *output =
        fails("tornado-cc --emit=c bad.c -o out.c || { test ! -e out.c && exit 1; exit 2; }");
    assert_contains(output, refusals[_i].message);
    snprintf(text, sizeof text, "bad.c:7:%d: error: ", column + 1);
    assert_contains(output, text);
    line[strcspn(line, "\r")] = '\0';
    bool has_tab = line[0] == '\t'; /* and a character of two bytes */
    snprintf(text, sizeof text, "\n    7 | %s\n      | %s%*s^\n", line, has_tab ? "\t" : "",
             column - 2 * has_tab, "");
    assert_contains(output, text);
}

TEST(names_the_call_chain_and_every_bad_task)
{
    put_file("helpers.h", "static void say(void) { puts(\"hello\"); }\n"
                          "static void work(void) { say(); }\n");
    put_file("chain.c", "#include <stdio.h>\n#include <tornado/task.h>\n#include \"helpers.h\"\n"
                        "TORNADO_TASK void first(void) { work(); }\n"
                        "TORNADO_TASK void fine(void) {}\n"
                        "TORNADO_TASK void second(void) { say(); }\n");
    const char *output = fails("tornado-cc -c chain.c");
    assert_contains(output, "helpers.h:1:25: error: can't call 'puts'");
    assert_contains(output, "(in task first -> work -> say)");
    assert_contains(output, "helpers.h:2:26: note: 'say' is called from 'work'");
    assert_contains(output, "chain.c:4:33: note: 'work' is called from 'first'");
    assert_contains(output, "(in task second -> say)");
    assert_quiet("test ! -e chain.o");
}

TEST(states_its_limits)
{
    succeeds("sum() { echo '#include <tornado/task.h>'; echo 'TORNADO_TASK float f(float *a) { return 0';"
             " seq -f '+ a[%g]' $1; echo '; }'; }\n"
             "sum 1500 >long.c; sum 3000 >longer.c; tornado-cc --emit=c long.c -o out.c");
    assert_contains(fails("tornado-cc --emit=c longer.c"), "nest more than 2000 deep");
}
