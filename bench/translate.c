/* Turns a workload's own text into OpenMP and direct CUDA, so that those peers can't drift from it. This is
 * no parser: it knows the few forms that workload.h allows, and the peer's compiler refuses the rest. */
#include <ctype.h>
#include <string.h>

#include "bench/contender.h"

enum {
    MAX_DEPTH = 3
};

/* Marked loops with nothing between them. */
typedef struct nest {
    struct {
        char counter[32], first[64], end[64];
    } loops[MAX_DEPTH];
    int depth;
    const char *body, *end;
} nest;

static const char *statement_end(const char *text)
{
    for (int depth = 0; *text; text++) {
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (depth == 0 && (*text == ';' || *text == '}'))
            return text + 1;
    }
    return text;
}

static bool read_nest(const char *text, nest *n)
{
    if (*text != 'f')
        return false;
    for (n->depth = 0; n->depth < MAX_DEPTH; n->depth++) {
        int length = 0;
        sscanf(text, " for (TORNADO_PARALLEL int %31s = %63[^;]; %*s < %63[^;]; %*[^+;]++)%n",
               n->loops[n->depth].counter, n->loops[n->depth].first, n->loops[n->depth].end, &length);
        if (!length)
            break;
        text += length;
    }
    if (!n->depth)
        return false;
    n->body = text;
    n->end = statement_end(text);
    return true;
}

/* The length of "int n" at `text`, if that is a parameter with a dimension's name. */
static int dimension_parameter(const char *text, const bench_workload *workload)
{
    if (strncmp(text, "int ", 4) != 0 || isalnum((unsigned char)text[-1]))
        return 0;
    size_t length = strcspn(text + 4, ",)");
    for (int i = 0; i < word_count(workload->dimensions); i++) {
        bench_word name = word_at(workload->dimensions, i);
        if (strlen(name.text) == length && strncmp(text + 4, name.text, length) == 0)
            return 4 + (int)length;
    }
    return 0;
}

static void write_definitions(FILE *source, const bench_case *of)
{
    fputs("#define TORNADO_TASK\n#define TORNADO_PARALLEL\n#define TASK(run, function, ...) "
          "function(__VA_ARGS__)\n"
          "typedef void bench_run;\n",
          source);
    for (int i = 0; i < word_count(of->workload->dimensions); i++)
        fprintf(source, "enum { %s = %d };\n", word_at(of->workload->dimensions, i).text, of->size[i]);
}

typedef void nest_writer(FILE *source, const char *start, const nest *n, const void *context);

static void write_tasks(FILE *source, const bench_workload *workload, nest_writer *write_nest,
                        const void *context)
{
    const char *text = workload_text(workload), *call = strstr(text, "\nstatic void call(");
    const char *end = call ? strstr(call, "\n}\n") : NULL;
    if (!end)
        bench_die("%s has no function \"call\"", workload->name);
    for (end += strlen("\n}\n"); text < end;) {
        nest n;
        int length = dimension_parameter(text, workload);
        if (length) {
            /* Renamed, it no longer hides the constant. */
            fprintf(source, "%.*s_", length, text);
            text += length;
        } else if (strncmp(text, "#include", strlen("#include")) == 0) {
            text += strcspn(text, "\n");
        } else if (read_nest(text, &n)) {
            write_nest(source, text, &n, context);
            text = n.end;
        } else {
            fputc(*text++, source);
        }
    }
}

typedef struct openmp_settings {
    int threads;
    const char *clauses;
} openmp_settings;

/* The innermost of several loops is left to the vectoriser. */
static void write_pragma(FILE *source, const char *start, const nest *n, const void *context)
{
    const openmp_settings *settings = context;
    bool has_clauses = settings->clauses && !strstr(n->end, "TORNADO_PARALLEL");
    fprintf(source, "_Pragma(\"omp parallel for num_threads(%d) collapse(%d) %s\")\n    %.*s",
            settings->threads, n->depth > 1 ? n->depth - 1 : 1, has_clauses ? settings->clauses : "",
            (int)(n->end - start), start);
}

void translate_to_openmp(FILE *source, const bench_case *of, int threads)
{
    write_definitions(source, of);
    write_tasks(source, of->workload, write_pragma,
                &(openmp_settings){threads, of->workload->openmp_clauses});
}

static void write_launch(FILE *source, const char *start, const nest *n, const void *context)
{
    (void)start, (void)context;
    fputs("launch(", source);
    for (int i = 0; i < n->depth; i++)
        fprintf(source, "{%s, %s}, ", n->loops[i].first, n->loops[i].end);
    fputs("[=] __device__ (", source);
    for (int i = 0; i < n->depth; i++)
        fprintf(source, "%sint %s", i ? ", " : "", n->loops[i].counter);
    fprintf(source, ") {%.*s });", (int)(n->end - n->body), n->body);
}

void translate_to_cuda(FILE *source, const bench_case *of)
{
    write_definitions(source, of);
    if (of->workload->cuda) {
        fputs(of->workload->cuda, source);
        return;
    }
    fputs("#define inline __device__ inline\n", source);
    write_tasks(source, of->workload, write_launch, NULL);
    fputs("#undef inline\n", source);
}
