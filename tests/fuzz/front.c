/* C text to IR, and on through normalisation. An input has no headers: a short prelude stands for them. */
#include "compiler/front/front.h"

#include <ctype.h>
#include <stdio.h>

#include "tests/fuzz/source_form.h"
#include "tests/fuzz/target.h"

static const char prelude[] =
    "typedef unsigned long size_t, uint64_t; typedef long int64_t, ptrdiff_t; typedef int int32_t;\n"
    "typedef unsigned uint32_t; typedef short int16_t; typedef unsigned short uint16_t;\n"
    "typedef signed char int8_t; typedef unsigned char uint8_t; typedef _Bool bool; enum { false, true };\n"
    "float sqrtf(float), expf(float), fabsf(float), fminf(float, float), fmaxf(float, float);\n"
    "double sqrt(double), fabs(double), pow(double, double), frexp(double, int *); int abs(int);\n"
    "void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);\n"
    "typedef struct tornado_context { int global_id[3], local_id[3], group_id[3], global_size[3],\n"
    "    local_size[3]; } tornado_context;\n"
    "void tornado_barrier(const tornado_context *); size_t tornado_array_bytes_left(const void *);\n"
    "int tornado_atomic_add_i_(volatile int *, int);\n"
    "typedef struct sample { int small[16]; long bits[16]; double real[16]; } sample;\n"
    "static void put(sample *s, long value) { s->bits[s->small[0]++] = value; }\n"
    "static void put_real(sample *s, double value) { s->real[s->small[1]++] = value; }\n";

/* As the preprocessor would: TORNADO_TASK becomes the attribute for "task". */
static void write_with_marks(const char *text, FILE *out)
{
    static const char prefix[] = "TORNADO_";
    for (const char *mark; (mark = strstr(text, prefix));) {
        fprintf(out, "%.*s__attribute__((__tornado_mark__(\"", (int)(mark - text), text);
        for (text = mark + strlen(prefix); isupper((unsigned char)*text); text++)
            fputc(tolower(*text), out);
        fputs("\")))", out);
    }
    fputs(text, out);
}

/* Preprocessed text has no other directives. They could name files, or tell libclang to crash. */
static bool is_preprocessed(const char *text)
{
    for (const char *hash = text; (hash = strchr(hash, '#')); hash++)
        if (strncmp(hash, "#pragma omp ", 12) != 0 && strncmp(hash, "#pragma acc ", 12) != 0)
            return false;
    return !strstr(text, "%:") && !strstr(text, "_Pragma") && !strstr(text, "\\\n");
}

static void check_tasks(ir_module *module, ir_functions tasks, void *context)
{
    (void)module, (void)context;
    IR_EACH (task, tasks)
        check_source_form(task);
}

static void translate(const char *text, front_product product)
{
    char *messages = NULL;
    size_t size;
    FILE *stream = open_memstream(&messages, &size), *nowhere = fopen("/dev/null", "w");
    REQUIRE(stream && nowhere);
    front_options options = {.product = product, .diagnostics = stream, .take = check_tasks};
    bool is_accepted = front_translate(text, &options, nowhere);
    REQUIRE(fclose(stream) == 0 && fclose(nowhere) == 0);
    REQUIRE(is_accepted == !strstr(messages, "error: "));
    if (strstr(messages, "error: internal error"))
        fuzz_fail(__FILE__, __LINE__, messages);
    free(messages);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    setenv("LIBCLANG_NOTHREADS", "1", false); /* as in tornado-cc */
    char *input = fuzz_text(bytes, count), *text = NULL;
    /* Messages quote the input, which must not pass for one. */
    bool is_usable = is_preprocessed(input) && !strstr(input, "error");
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(stream);
    fputs(prelude, stream);
    write_with_marks(input, stream);
    REQUIRE(fclose(stream) == 0);
    /* Parsing is most of the cost, so only some inputs go the second way, to a unit. */
    if (is_usable)
        translate(text, FRONT_TASKS);
    if (is_usable && count % 8 == 0)
        translate(text, FRONT_UNIT);
    free(text);
    free(input);
    return is_usable ? 0 : FUZZ_UNUSABLE;
}
