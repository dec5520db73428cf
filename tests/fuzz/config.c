/* Settings. An input is NAME=text, where the name is one of those in `readers`. */
#include <tornado.h>

#include "core/trials/knobs.h"
#include "plugins/fpga/settings.h"
#include "support/words.h"
#include "tests/fuzz/target.h"

typedef struct setting {
    const char *name;
    const uint8_t *bytes;
    size_t count;
    char *text;
} setting;

TORNADO_TASK static void nothing(void)
{
}

/* For a plan's variables: setting up a plan reads them all, and runs nothing. */
static void make_plan_with(const char *variable, const char *value)
{
    setenv(variable, value, true);
    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", nothing);
    tornado_task(graph, "t,1=", nothing);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    REQUIRE(plan);
    if (tornado_plan_with_compiler_flags(plan, "gpu", value) != TORNADO_OK)
        REQUIRE(*tornado_error());
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    unsetenv(variable);
}

static void read_variable(const setting *s)
{
    make_plan_with(s->name, s->text);
}

static void read_tuning(const setting *s)
{
    jit_tuning tuning, again;
    if (tuning_read((excerpt){s->text, strlen(s->text)}, &tuning) == TORNADO_OK) {
        tuning_text spelled = tuning_spell(tuning);
        REQUIRE(tuning_read((excerpt){spelled.text, strlen(spelled.text)}, &again) == TORNADO_OK);
        REQUIRE(is_same_tuning(tuning, again));
    }
    read_variable(s);
}

static void read_list_of_binaries(const setting *s)
{
    fuzz_write_file("list", s->bytes, s->count);
    make_plan_with("TORNADO_PRECOMPILED_BINARY", "list");
}

static void read_fpga_file(const setting *s)
{
    fuzz_write_file("fpga.conf", s->bytes, s->count);
    setenv("TORNADO_FPGA_CONF_FILE", "fpga.conf", true);
    char message[256] = "";
    fpga_settings settings;
    if (fpga_settings_read(&settings, &(tornado_pl_error){message, sizeof message}) == TORNADO_PL_OK)
        REQUIRE(*settings.platform && *settings.compiler && !strchr(settings.flags, '\n') &&
                !strchr(settings.directory, '\n'));
    else
        REQUIRE(strstr(message, "fpga.conf"));
    free(settings.text);
}

static void read_flags(const setting *s)
{
    char message[256] = "";
    pl_words words = {0};
    pl_words_split(&words, s->text);
    bool is_accepted = pl_words_check(&words, &(tornado_pl_error){message, sizeof message}) == TORNADO_PL_OK;
    REQUIRE(is_accepted || *message);
    for (size_t i = 0; is_accepted && i < words.count; i++)
        REQUIRE(strcmp(words.items[i], "-ffast-math") != 0);
    pl_words_free(&words);
}

static const struct {
    const char *name;
    void (*read)(const setting *s);
} readers[] = {
    {"TORNADO_EXPLAIN", read_variable},
    {"TORNADO_PROFILER", read_variable},
    {"TORNADO_MEMORY_LIMIT", read_variable},
    {"TORNADO_TASK_DEVICES", read_variable},
    {"TORNADO_PRECOMPILED_BINARY", read_variable},
    {"TORNADO_TUNING", read_tuning},
    {"list", read_list_of_binaries},
    {"fpga", read_fpga_file},
    {"flags", read_flags},
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    /* Settings name files, which must be those in our folder. */
    if (memchr(bytes, '/', count))
        return FUZZ_UNUSABLE;
    for (size_t i = 0; i < PL_COUNT(readers); i++) {
        size_t length = strlen(readers[i].name);
        if (count <= length || memcmp(bytes, readers[i].name, length) != 0 || bytes[length] != '=')
            continue;
        setting s = {readers[i].name, bytes + length + 1, count - length - 1, NULL};
        s.text = fuzz_text(s.bytes, s.count);
        readers[i].read(&s);
        free(s.text);
        return 0;
    }
    return FUZZ_UNUSABLE;
}
