/* Compiles peers here and now, so that they suit the machine that is being measured. Each becomes a shared
 * library with one function, `entry`. Only an open file keeps it, so an interrupted run leaves none behind.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "bench/contender.h"
#include "support/process.h"

typedef struct build {
    const contender_kind *kind;
    char *source;
    pl_words command;
    tornado_pl_status status;
    char message[4096];
    int library;
} build;

void library_write_entry(FILE *source, const bench_workload *workload, const char *statements)
{
    fputs("#ifdef __cplusplus\nextern \"C\"\n#endif\n"
          "const char *entry(void *const *array, const int *size, int shape)\n{\n",
          source);
    for (int i = 0; i < word_count(workload->arrays); i++)
        fprintf(source, "    void *%s = array[%d];\n", word_at(workload->arrays, i).text, i);
    for (int i = 0; i < word_count(workload->dimensions); i++)
        fprintf(source, "    int %s = size[%d];\n", word_at(workload->dimensions, i).text, i);
    fprintf(source, "%s}\n", statements);
}

static build describe(const bench_session *session, const contender_kind *kind, const bench_case *of)
{
    build b = {.kind = kind};
    size_t length;
    FILE *source = bench_open_text(&b.source, &length);
    kind->write(source, &b.command, &session->machine, of);
    if (fclose(source) != 0 || b.command.out_of_memory)
        bench_die("out of memory");
    return b;
}

static void discard(build *b)
{
    free(b->source);
    pl_words_free(&b->command);
}

void library_show(const bench_session *session, const contender_kind *kind, const bench_case *of)
{
    if (!kind->write)
        bench_die("--show: %s is not compiled from a source", kind->name);
    if (!kind->on[of->side] || !kind->suits(of->workload))
        return;
    build b = describe(session, kind, of);
    printf("/* %s:", case_label(of).text);
    for (char **word = b.command.items; *word; word++)
        printf(" %s", *word);
    printf(" */\n%s\n", b.source);
    discard(&b);
}

static void compile(void *builds, int index)
{
    build *b = (build *)builds + index;
    tornado_pl_error error = {b->message, sizeof b->message};
    pl_path directory;
    b->status = pl_directory_create(&directory, &error);
    if (b->status != TORNADO_PL_OK)
        return;
    pl_path source = pl_path_in(&directory, "peer.c"), library = pl_path_in(&directory, "peer.so");
    pl_words_add(&b->command, source.text);
    pl_words_split(&b->command, "-shared -lm -o");
    pl_words_add(&b->command, library.text);
    b->status = pl_file_write(&source, b->source, strlen(b->source), &error);
    if (b->status == TORNADO_PL_OK)
        b->status = pl_run_compiler(b->command.items, &directory, &library, &error);
    if (b->status == TORNADO_PL_OK)
        b->library = open(library.text, O_RDONLY | O_CLOEXEC);
    if (b->library < 0)
        b->status = pl_fail(&error, TORNADO_PL_FAILED, "can't open %s: %m", library.text);
    pl_directory_remove(directory.text);
}

/* Peers that take their sizes as arguments serve several cases. */
static build *find_or_add(build *builds, int *count, build wanted)
{
    for (build *b = builds; b < builds + *count; b++)
        if (b->kind == wanted.kind && strcmp(b->source, wanted.source) == 0) {
            discard(&wanted);
            return b;
        }
    builds[*count] = wanted;
    return &builds[(*count)++];
}

static void hand_out(const build *b, bench_case *to, int column)
{
    if (b->status == TORNADO_PL_OK)
        to->libraries[column] = b->library;
    else if (b->status == TORNADO_PL_UNAVAILABLE)
        printf("Skipped %s, %s: %s\n", case_label(to).text, b->kind->name, b->message);
    else
        result_fail(&to->results[column], to, b->kind->name, b->message);
}

void libraries_build(bench_session *session, int jobs)
{
    build *builds = bench_allocate((size_t)session->case_count * MAX_COLUMNS, sizeof *builds);
    const build *(*chosen)[MAX_COLUMNS] = bench_allocate(session->case_count, sizeof *chosen);
    int count = 0;
    /* Backwards, which starts CUB's long compilations before direct CUDA's many short ones. */
    for (int column = MAX_COLUMNS - 1; column >= 0; column--)
        for (int i = 0; i < session->case_count; i++) {
            const bench_case *of = &session->cases[i];
            const bench_column *peer = &session->columns[of->side][column];
            if (peer->kind && peer->kind->write && column_takes_part(session, peer, of))
                chosen[i][column] = find_or_add(builds, &count, describe(session, peer->kind, of));
        }
    bench_in_parallel(jobs, count, compile, builds);
    for (int i = 0; i < session->case_count; i++)
        for (int column = 0; column < MAX_COLUMNS; column++)
            if (chosen[i][column])
                hand_out(chosen[i][column], &session->cases[i], column);
    for (int i = 0; i < count; i++)
        discard(&builds[i]);
    free(builds);
    free(chosen);
}

/* It stays loaded, as OpenMP's threads outlive the measurement. */
void library_load(contender *self, int library)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", library);
    /* Loading what was linked with -ffast-math may turn off denormal numbers for everyone. */
    fenv_t environment;
    fegetenv(&environment);
    void *handle = dlopen(path, RTLD_NOW);
    fesetenv(&environment);
    self->entry = handle ? dlsym(handle, "entry") : NULL;
    if (!self->entry)
        contender_fail(self, dlerror());
}
