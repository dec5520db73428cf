/* tornado-cc's modes, with each compiler. */
#include <stdlib.h>

#include "tests/front/workshop.h"

static const char *const compilers[] = {"gcc", "clang-19"};

static const char tasks[] =
    "#define __annotate__(as_cuda_does)\n"
    "#include \"tasks.h\"\n"
    "TORNADO_TASK static void unused_otherwise(int n, double a[n][n], register const char c) {\n"
    "    for (TORNADO_PARALLEL int i = 0; i < n; i++)\n"
    "        switch (i) { case 0: a[i][i] = c; /* fall through */ default: tornado_atomic_add(a[i], 1); }\n"
    "}\n"
    "TORNADO_TASK pair (sum)(pair sum, const short by) { sum.x += by * SCALE; return sum; }\n"
    "#define sum clash\n";

/* Stands in for libtornado's registry. */
static const char program[] =
    "#include <stdio.h>\n#include <string.h>\n#include <tornado/record.h>\n"
    "#include \"tasks.h\"\n"
    "static const tornado_record *found;\n"
    "void tornado_record_register(const tornado_record *r) {\n"
    "    printf(\"+%s \", r->name);\n"
    "    if (!strcmp(r->name, \"sum\")) found = r;\n"
    "}\n"
    "void tornado_record_unregister(const tornado_record *r) { printf(\"-%s \", r->name); }\n"
    "void tornado_record_capture(const void *const *arguments) {\n"
    "    pair result;\n"
    "    void *copy[2];\n"
    "    memcpy(copy, arguments, sizeof copy);\n"
    "    found->thunk(copy, &result);\n"
    "    printf(\"=%d \", result.x);\n"
    "}\n"
    "int main(void) {\n"
    "    pair p = {0, 1};\n"
    "    if (found) ((__typeof__(&sum))found->capture)(p, 20);\n"
    "    return 0;\n"
    "}\n";

/* Returns false if the compiler is missing. */
static bool set_up(int compiler)
{
    put_file("tasks.h", "#include <tornado/task.h>\n#ifndef SCALE\n#define SCALE 1\n#endif\n"
                        "typedef struct { char tag; int x; } pair;\n"
                        "pair sum(pair, short);\n"
                        "TORNADO_TASK static inline int in_header(void) { return 1; }\n");
    put_file("tasks.c", tasks);
    put_file("main.c", program);
    put_file("plain.c", "int plain(void) { return 0; }\n");
    setenv("TORNADO_CC", compilers[compiler], true);
    setenv("STRICT", "-Wall -Wextra -Werror -pedantic -Wshadow -Wcast-qual -std=c11", true);
    return *succeeds("command -v $TORNADO_CC || true") != '\0';
}

#define EACH_COMPILER(name)                                                                                  \
    static void name##_body(void);                                                                           \
    TEST_LOOP(name, COUNT_OF(compilers))                                                                     \
    {                                                                                                        \
        if (!set_up(_i))                                                                                     \
            SKIP("the compiler is not installed");                                                           \
        name##_body();                                                                                       \
    }                                                                                                        \
    static void name##_body(void)

static void assert_runs(const char *result)
{
    const char *output = succeeds("./program");
    assert_contains(output, "+in_header +unused_otherwise +sum ");
    assert_contains(output, result);
    assert_contains(output, "-in_header -unused_otherwise -sum ");
}

EACH_COMPILER(compiles_and_links_in_one_step)
{
    assert_quiet("tornado-cc $STRICT -O2 -g3 -D SCALE=2 tasks.c plain.c main.c -lm -oprogram");
    assert_runs("=41 ");
}

EACH_COMPILER(compiles_then_links)
{
    assert_quiet("tornado-cc $STRICT -c -ffunction-sections -fdata-sections tasks.c plain.c main.c\n"
                 "tornado-cc $STRICT tasks.o plain.o main.o -Wl,--gc-sections -o program");
    assert_runs("=21 ");
}

TEST(survives_link_time_optimisation)
{
    set_up(0);
    assert_quiet("tornado-cc $STRICT -O2 -flto tasks.c main.c -o program");
    assert_runs("=21 ");
}

EACH_COMPILER(builds_shared_libraries)
{
    assert_quiet("tornado-cc $STRICT -shared -fPIC tasks.c -o libtasks.so\n"
                 "tornado-cc main.c -rdynamic -Wl,--no-as-needed ./libtasks.so -o program");
    assert_runs("=21 ");
}

EACH_COMPILER(stops_at_each_stage)
{
    assert_quiet("tornado-cc -S tasks.c; tornado-cc -Werror -c tasks.s\n"
                 "tornado-cc -E main.c -o main.i; tornado-cc -Wall -Werror -c main.i\n"
                 "tornado-cc tasks.o main.o -o program; tornado-cc -fsyntax-only tasks.c; test ! -e a.out");
    assert_runs("+in_header =21 ");
}

EACH_COMPILER(takes_odd_names_response_files_and_standard_input)
{
    put_file("flags", "\xef\xbb\xbf'-DSCALE=(1 + 2)'\r\n-x c \"t $x \xc3\xa9.txt\" @more\r\n");
    put_file("more", "- -x none plain.c -o pro\\gram");
    assert_quiet("cp tasks.c 't $x \xc3\xa9.txt'; tornado-cc -Werror @flags <main.c");
    assert_runs("=61 ");
}

EACH_COMPILER(writes_the_depfiles_that_the_compiler_would)
{
    assert_quiet(
        "mkdir out; tornado-cc -MMD -MP -c tasks.c -o out/t.o; tornado-cc -MD -MT goal -MF deps -c tasks.c\n"
        "tornado-cc -MMD -c tasks.c; tornado-cc --emit=c -MMD tasks.c -o unit.c");
    ck_assert_str_eq(
        succeeds("grep -h . out/t.d tasks.d unit.d"),
        "out/t.o: tasks.c tasks.h\ntasks.h:\ntasks.o: tasks.c tasks.h\nunit.c: tasks.c tasks.h\n");
    assert_contains(succeeds("cat deps"), "goal: tasks.c ");
}

EACH_COMPILER(shows_the_compilers_own_messages_once)
{
    put_file("warns.c", "#include <tornado/task.h>\n#warning careful\n#define SAME(x) ((x) == (x))\n"
                        "TORNADO_TASK int f(int a) { int idle; return SAME(a); }\n");
    put_file("broken.c", "#include <tornado/task.h>\nTORNADO_TASK void f(void) { return 1 +; }\n");
    put_file("lost.c", "#include \"missing.h\"\n");
    setenv("SOURCE_ROOT", SOURCE_ROOT, true);
    assert_quiet(
        "for file in warns.c broken.c lost.c absent.c; do\n"
        "    { tornado-cc -Wall -c $file 2>&1 || echo failed; } >ours\n"
        "    { $TORNADO_CC -isystem \"$SOURCE_ROOT/include\" -Wall -c $file 2>&1 || echo failed; } >theirs\n"
        "    test -s ours; diff ours theirs\n"
        "done");
    fails("rm warns.o; tornado-cc -Wall -Werror -c warns.c");
    assert_quiet("test ! -e warns.o");
}

EACH_COMPILER(leaves_files_without_tasks_alone)
{
    assert_quiet(
        "tornado-cc -g -c plain.c -o ours.o; $TORNADO_CC -g -c plain.c -o theirs.o; cmp ours.o theirs.o\n"
        "echo 'int main(void) { return 0; }' >empty.c; tornado-cc empty.c; ./a.out\n"
        "readelf -d a.out >needs; ! grep libtornado needs");
}

EACH_COMPILER(emits_a_unit_that_needs_no_headers)
{
    assert_quiet(
        "tornado-cc --emit=c -DSCALE=5 tasks.c >unit.c; $TORNADO_CC -Wall -Wextra -Werror -c unit.c\n"
        "tornado-cc --emit=c $STRICT main.c -o main.unit.c; $TORNADO_CC $STRICT -c main.unit.c\n"
        "tornado-cc --emit=c $STRICT tasks.c >strict.c; $TORNADO_CC $STRICT -c strict.c\n"
        "$TORNADO_CC unit.o main.unit.o -o program; ! grep '# *include' unit.c");
    assert_runs("=101 ");
    assert_contains(fails("$TORNADO_CC -fpack-struct -c unit.c"), "another data layout");
    assert_contains(fails("$TORNADO_CC -funsigned-char -c unit.c && $TORNADO_CC -fsigned-char -c unit.c"),
                    "another data layout");
}

EACH_COMPILER(writes_records_for_any_signature)
{
    put_file("odd.c",
             "#include <omp.h>\n#include <stdatomic.h>\n#include <stdbool.h>\n#include <string.h>\n"
             "#include <tornado.h>\n"
             "typedef struct { float v[8]; } row;\ntypedef enum { OFF, ON } state;\n"
             "typedef float four __attribute__((vector_size(16)));\n"
             "TORNADO_TASK const bool *flag(const bool b, __typeof__(b) *p) { return b ? p : 0; }\n"
             "TORNADO_TASK four mix(int n, float a[][n], const row r, four v, int (*unused)(int)) {\n"
             "    memcpy(a, r.v, sizeof *a);\n    return v + (float)tornado_array_length(a);\n}\n"
             "TORNADO_TASK state nothing() { return ON; }\n");
    assert_quiet("$TORNADO_CC -E -xc /dev/null -include omp.h >log 2>&1 || sed -i 1d odd.c\n"
                 "tornado-cc -std=c2x -c odd.c; tornado-cc -std=c11 -O2 -D_FORTIFY_SOURCE=2 -c odd.c");
}

TEST(finds_its_library_after_the_installation_moves)
{
    put_file("user.c", "#include <tornado.h>\nint main(void) { return !tornado_error(); }\n");
    assert_quiet("tools=$(dirname \"$(command -v tornado-cc)\"); prefix='a, b'\n"
                 "mkdir -p \"$prefix/" BINDIR "\" \"$prefix/" LIBDIR "\"\n"
                 "cp \"$tools/tornado-cc\" \"$prefix/" BINDIR "\"\n"
                 "cp \"$tools/../core/libtornado.so\" \"$tools/../core/libtornado.so.0\" \"$prefix/" LIBDIR
                 "\"\n"
                 "cp -r '" SOURCE_ROOT "/include' \"$prefix/" INCLUDEDIR "\"\n"
                 "ln -s \"$prefix/" BINDIR "/tornado-cc\" linked; ./linked user.c");
    assert_contains(succeeds("ldd a.out"), "/a, b/" LIBDIR "/libtornado.so.0");
}

TEST(describes_itself)
{
    assert_contains(succeeds("tornado-cc --help"), "--emit=c");
    assert_contains(succeeds("TORNADO_CC='env gcc' tornado-cc --version | sed -n '1s/ .*//p; $p'"),
                    "gcc\ntornado-cc " TORNADO_VERSION "\n");
    assert_quiet("test $(tornado-cc -dumpmachine) = $(cc -dumpmachine); tornado-cc -v 2>log");
}

static const struct {
    const char *command, *message;
} mistakes[] = {
    {"tornado-cc", "no input files"},
    {"tornado-cc tasks.c -o", "'-o' needs a value"},
    {"tornado-cc --emit=ptx tasks.c", "must be --emit=c, ir, "},
    {"tornado-cc --emit=c tasks.c main.c", "exactly one input"},
    {"tornado-cc --emit=c tasks.c -o ./tasks.c", "is also an input"},
    {"tornado-cc --emit=c tasks.c -o nowhere/unit.c", "can't write nowhere/unit.c"},
    {"tornado-cc -c tasks.c main.c -o both.o", "several files"},
    {"tornado-cc -fsingle-precision-constant -c tasks.c",
     "can't be compiled with -fsingle-precision-constant"},
    {"tornado-cc -static tasks.c main.c", "-static"},
    {"echo @loop >loop; tornado-cc @loop", "includes itself"},
    {"TORNADO_CC=no-such-cc tornado-cc -c tasks.c", "can't run the compiler 'no-such-cc'"},
    {"TORNADO_CC=tornado-cc tornado-cc -c tasks.c", "the compiler is tornado-cc itself"},
    {"TMPDIR=nowhere tornado-cc -c tasks.c", "temporary folder in nowhere"},
};

TEST_LOOP(explains_mistakes, COUNT_OF(mistakes))
{
    set_up(0);
    assert_contains(fails(mistakes[_i].command), mistakes[_i].message);
}
