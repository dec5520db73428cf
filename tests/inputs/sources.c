/* Sources as people write and save them build like clean ones, with each compiler, and run on the cpu. */
#include <stdlib.h>

#include "tests/front/workshop.h"

static const char *const compilers[] = {"gcc", "clang-19"};

static const char header[] = "#include <tornado.h>\n"
                             "#define TWICE(x) \\\n"
                             "    ((x) + (x))\n"
                             "typedef struct { int größe; float π; } maß;\n";

/* It prints whether the task agrees with a call, and then what a stray index gives. */
static const char program[] =
    "/* naïve */\n"
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include \"tasks.h\"\n"
    "static const char word[] = \"café\";\n"
    "static int Δ = 3;\n"
    "static int hälfte(int é) { return é / 2; }\n"
    "TORNADO_TASK void 计算(int *résumé, const int *順序, maß ñ, int n) {\n"
    "    for (TORNADO_INDEPENDENT int ï = 0; ï < n; ï++) // naïve\n"
    "        résumé[順序[ï]] = TWICE(ï) + word[ï % sizeof word] + \"café\"[ï] + hälfte(ñ.größe) + Δ + "
    "__LINE__;\n"
    "}\n"
    "int main(void) {\n"
    "    int *x = tornado_array_new(int, 5), *order = tornado_array_of(int, 4, 3, 2, 1, 0), y[5];\n"
    "    计算(y, order, (maß){10, 2}, 5);\n"
    "    if (!tornado_run(计算, x, order, ((maß){10, 2}), 5) && !memcmp(x, y, sizeof y))\n"
    "        printf(\"agrees on %d\\n\", x[1]);\n"
    "    order[2] = 9;\n"
    "    tornado_run(计算, x, order, ((maß){10, 2}), 5);\n"
    "    return puts(tornado_error()) < 0;\n"
    "}\n";

#define IN_UTF8 "agrees on 414\n"
#define IN_LATIN_1 "agrees on 490\n"
#define STRAY_INDEX "main.c:10: résumé[順序[ï]] is out of bounds: index 9 of 'résumé'"

/* Returns false if the compiler is missing. */
static bool set_up(int compiler)
{
    put_file("tasks.h", header);
    put_file("main.c", program);
    setenv("TORNADO_CC", compilers[compiler], true);
    setenv("TORNADO_DEVICE", "cpu", true);
    setenv("FLAGS", "-Wall -Wextra -Werror -Wno-invalid-source-encoding -funsigned-char -g", true);
    return *succeeds("command -v $TORNADO_CC || true") != '\0';
}

static void assert_runs(const char *agreement, const char *folder)
{
    const char *output = succeeds("./program");
    assert_contains(output, agreement);
    assert_contains(output, STRAY_INDEX);
    assert_contains(strstr(output, "计算: "), folder);
}

static const struct {
    const char *edit, *agreement;
} forms[] = {
    {"s/$/\\r/; 1s/^/\\xef\\xbb\\xbf/", IN_UTF8},
    {"s/^    /\\t\\f/; s/计算/\\\\u8ba1\\\\U00007b97/; s/Δ/d$/", IN_UTF8},
    {"s/naïve/na\\xefve/; s/café/caf\\xe9\\xa0/g", IN_LATIN_1},
};

TEST_LOOP(in_any_form, 2 * COUNT_OF(forms))
{
    if (!set_up(_i % 2))
        SKIP("the compiler is not installed");
    setenv("EDIT", forms[_i / 2].edit, true);
    assert_quiet("sed -i \"$EDIT\" main.c tasks.h; truncate -s -1 main.c\n"
                 "tornado-cc $FLAGS -w main.c -o program");
    assert_runs(forms[_i / 2].agreement, "");
}

TEST_LOOP(under_any_path, 2)
{
    static const char folder[] = "a b 'c' \"d\" \\n\n$e %n */ ?\?/ é日 \xe9,#";
    if (!set_up(_i))
        SKIP("the compiler is not installed");
    setenv("FOLDER", folder, true);
    assert_quiet("mkdir -p \"$FOLDER/h\"; mv main.c \"$FOLDER\"; mv tasks.h \"$FOLDER/h\"\n"
                 "TMPDIR=\"$PWD/$FOLDER\" tornado-cc $FLAGS -I\"$FOLDER/h\" \"$FOLDER/main.c\" -o program");
    assert_runs(IN_UTF8, folder);
}

TEST(is_converted_from_its_charset_once)
{
    set_up(0);
    put_file("old.c", "#include <stdio.h>\n#include <tornado.h>\n"
                      "TORNADO_TASK int \xe9(void) { return sizeof \"\xe9\"; }\n"
                      "int main(void) { return printf(\"\xe9 %d\", \xe9()) < 0; }\n");
    ck_assert_str_eq(succeeds("tornado-cc -finput-charset=ISO-8859-1 old.c; ./a.out"), "é 3");
    assert_contains(fails("tornado-cc -finput-charset=ISO-8859-1 --emit=c old.c >unit.c\n"
                          "gcc -finput-charset=ISO-8859-1 -c unit.c"),
                    "without -finput-charset");
}

TEST_LOOP(has_its_mistakes_shown_in_place, 2)
{
    if (!set_up(_i))
        SKIP("the compiler is not installed");
    put_file("bad é.c", "\xef\xbb\xbf#include <stdio.h>\r\n#include <tornado.h>\r\n"
                        "TORNADO_TASK void größe(int *é) { /* \xe9 */ é[0] = é[1] + puts(\"é\"); }\r\n");
    assert_contains(fails("tornado-cc -c 'bad é.c'"), "bad é.c:3:62: error: can't call 'puts'");
}

TEST_LOOP(may_have_a_task_called_main, 2)
{
    if (!set_up(_i))
        SKIP("the compiler is not installed");
    put_file("task.c", "#include <stdio.h>\n#include <tornado.h>\nstatic int runs;\n"
                       "TORNADO_TASK int main(void) { runs++; return 0; }\n"
                       "__attribute__((constructor)) static void first(void) {\n"
                       "    if (!tornado_run(main)) printf(\"ran %d\", runs);\n"
                       "}\n");
    assert_contains(succeeds("tornado-cc $FLAGS task.c; ./a.out"), "ran 1");
}
