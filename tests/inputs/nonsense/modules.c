/* module.h */
#include "tests/inputs/nonsense/nonsense.h"

static const char source[] = "typedef struct { int a, b; } pair;\n"
                             "TORNADO_TASK void set(int *x, int value, pair p) { x[0] = value + p.a; }\n";

static const tornado_value bad_values[] = {
    {.kind = TORNADO_KIND_VOID},
    {.kind = (tornado_kind)-1},
    {.kind = TORNADO_KIND_CONTEXT + 1},
    {.kind = TORNADO_KIND_FLOAT, .as.real = NAN},
    {.kind = TORNADO_KIND_SIGNED, .as.integer = INT64_MIN},
    {.kind = TORNADO_KIND_UNSIGNED, .as.unsigned_integer = UINT64_MAX},
    {.kind = TORNADO_KIND_POINTER, .as.pointer = source},
    {.kind = TORNADO_KIND_STRUCT, .bytes = 2 * sizeof(int)},
    {.kind = TORNADO_KIND_STRUCT, .as.pointer = source, .bytes = SIZE_MAX},
    {.kind = TORNADO_KIND_STRUCT, .as.pointer = source},
};

TEST(null_modules)
{
    GIVES_NOTHING(tornado_module_get_function(NULL, 0));
    GIVES_NOTHING(tornado_module_get_signature(NULL, "set"));
    REFUSED(tornado_module_run(NULL, "set", NULL, 0));
    SPOILS_GRAPH(tornado_module_task(graph, "u", NULL, "set", NULL, 0));
    SURVIVES(tornado_module_free(NULL));
}

TEST(what_is_compiled)
{
    GIVES_NOTHING(tornado_module_compile(source, NULL, NULL, 0));
    GIVES_NOTHING(tornado_module_compile(NULL, "a.c", NULL, 0));
    GIVES_NOTHING(tornado_module_compile("\xff\xfe%n", "\xff\n\"%n", NULL, 0));
    GIVES_NOTHING(tornado_module_compile(MEGABYTE, MEGABYTE, NULL, 0));
    EACH_OF (text, bad_texts)
        GIVES_NOTHING(tornado_module_compile(source, "a.c", text, 1));
    EACH_OF (count, bad_counts)
        GIVES_NOTHING(tornado_module_compile(source, "a.c", NULL, *count));
}

TEST(what_is_asked_of_a_module)
{
    tornado_module *module = tornado_module_compile(source, "a.c", NULL, 0);
    ck_assert_msg(module, "%s", tornado_error());
    const tornado_value sound[] = {
        {.kind = TORNADO_KIND_POINTER, .as.pointer = data},
        {.kind = TORNADO_KIND_SIGNED},
        {.kind = TORNADO_KIND_STRUCT, .as.pointer = data, .bytes = 2 * sizeof(int)},
    };
    EACH_OF (text, bad_texts) {
        GIVES_NOTHING(tornado_module_get_signature(module, *text));
        REFUSED(tornado_module_run(module, *text, sound, 3));
        SPOILS_GRAPH(tornado_module_task(graph, "u", module, *text, sound, 3));
    }
    EACH_OF (count, bad_counts) {
        HOLDS(!tornado_module_get_function(module, *count));
        REFUSED(tornado_module_run(module, "set", sound, *count));
    }
    EACH_OF (bad, bad_values)
        for (int i = 0; i < COUNT_OF(sound); i++) {
            tornado_value values[] = {sound[0], sound[1], sound[2]};
            values[i] = *bad;
            REFUSED(tornado_module_run(module, "set", values, 3));
        }
    REFUSED(tornado_module_run(module, "set", NULL, 3));
    REFUSED(tornado_module_task(NULL, "u", module, "set", sound, 3));
    SPOILS_GRAPH(tornado_module_task(graph, NULL, module, "set", sound, 3));
    assert_ok(tornado_module_run(module, "set", sound, 3));
    tornado_module_free(module);
}

TEST(values_and_grids_by_address)
{
    const tornado_value one = {.kind = TORNADO_KIND_SIGNED, .as.integer = 1};
    const tornado_grid grid = {.global = {1}};
    REFUSED(tornado_plan_set_value(NULL, "g.t", 1, &one));
    REFUSED(tornado_plan_set_grid(NULL, "g.t", &grid));
    SPOILS_PLAN(tornado_plan_set_value(plan, "g.t", 1, NULL));
    SPOILS_PLAN(tornado_plan_set_grid(plan, "g.t", NULL));
    EACH_OF (bad, bad_values)
        SPOILS_PLAN(tornado_plan_set_value(plan, "g.t", 1, bad));
    EACH_OF (number, bad_numbers)
        SPOILS_PLAN(tornado_plan_set_value(plan, "g.t", *number, &one));
    EACH_OF (text, bad_texts) {
        SPOILS_PLAN(tornado_plan_set_value(plan, *text, 1, &one));
        SPOILS_PLAN(tornado_plan_set_grid(plan, *text, &grid));
    }
}
