/* torch.compile as a peer: a Python process for each case, which torch_peer.py describes. */
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/contender.h"
#include "bench/embedded.h"

EMBED(torch_script, BENCH_FOLDER "/torch_peer.py");

enum {
    ARRAYS_FILE = 3 /* in the child */
};

typedef struct torch_state {
    pid_t child;
    FILE *arrays;
    FILE *answers; /* a socket, which takes the requests too */
    char answer[256];
} torch_state;

static void build_command(pl_words *command, const bench_problem *problem)
{
    static const char *const types[] = {[FLOATS] = "float32", [DOUBLES] = "float64", [INTS] = "int32"};
    const bench_workload *workload = problem->workload;
    char word[96];
    pl_words_split(command, "python3 -c");
    pl_words_add(command, torch_script);
    pl_words_add(command, workload->torch);
    for (int i = 0; i < word_count(workload->dimensions); i++) {
        snprintf(word, sizeof word, "%s=%d", word_at(workload->dimensions, i).text, problem->size[i]);
        pl_words_add(command, word);
    }
    for (int i = 0; i < problem->array_count; i++) {
        snprintf(word, sizeof word, "%s:%s:%zu", word_at(workload->arrays, i).text,
                 types[problem->layout[i].type], problem->layout[i].count);
        pl_words_add(command, word);
    }
    if (command->out_of_memory)
        bench_die("out of memory");
}

static FILE *share_arrays(const bench_problem *problem)
{
    FILE *file = fdopen(memfd_create("arrays", MFD_CLOEXEC), "w+");
    for (int i = 0; file && i < problem->array_count; i++)
        fwrite(problem->array[i], 1, problem->layout[i].bytes, file);
    if (!file || fflush(file) != 0 || ferror(file))
        bench_die("can't share the arrays with Python: %s", strerror(errno));
    return file;
}

/* Returns an errno value. */
static int start_python(torch_state *state, const bench_problem *problem)
{
    int ends[2];
    state->answers =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fdopen(ends[0], "r") : NULL;
    if (!state->answers)
        bench_die("can't make a channel to Python: %s", strerror(errno));
    pl_words command = {0};
    build_command(&command, problem);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(state->arrays), ARRAYS_FILE);
    int failure = posix_spawnp(&state->child, command.items[0], &files, NULL, command.items, environ);
    posix_spawn_file_actions_destroy(&files);
    pl_words_free(&command);
    close(ends[1]);
    return failure;
}

static const char *read_answer(contender *self)
{
    torch_state *state = self->state;
    if (!fgets(state->answer, sizeof state->answer, state->answers)) {
        contender_fail(self, "Python ended early");
        return "";
    }
    state->answer[strcspn(state->answer, "\n")] = '\0';
    return state->answer;
}

static void open_torch(contender *self)
{
    torch_state *state = self->state = bench_allocate(1, sizeof *state);
    state->arrays = share_arrays(self->problem);
    if (start_python(state, self->problem) != 0) {
        state->child = 0;
        contender_skip(self, "can't run python3");
    } else if (strncmp(read_answer(self), "skip ", strlen("skip ")) == 0) {
        contender_skip(self, state->answer + strlen("skip "));
    }
}

static double run_torch(contender *self)
{
    const torch_state *state = self->state;
    send(fileno(state->answers), "\n", 1, MSG_NOSIGNAL);
    return strtod(read_answer(self), NULL);
}

static void fetch_outputs(contender *self)
{
    const torch_state *state = self->state;
    const bench_problem *problem = self->problem;
    long offset = 0;
    for (int i = 0; i < problem->array_count; offset += (long)problem->layout[i++].bytes)
        if (problem->layout[i].is_output &&
            (fseek(state->arrays, offset, SEEK_SET) != 0 ||
             fread(problem->array[i], problem->layout[i].bytes, 1, state->arrays) != 1))
            contender_fail(self, "can't read its result");
}

static void close_torch(contender *self)
{
    torch_state *state = self->state;
    fclose(state->arrays);
    fclose(state->answers);
    if (state->child)
        waitpid(state->child, NULL, 0);
    free(state);
}

static bool has_torch(const bench_workload *workload)
{
    return workload->torch;
}

const contender_kind torch_kind = {
    .name = "torch",
    .on[GPU] = true,
    .on_request = true,
    .suits = has_torch,
    .obstacle = cuda_obstacle,
    .open = open_torch,
    .run = run_torch,
    .fetch = fetch_outputs,
    .close = close_torch,
};
