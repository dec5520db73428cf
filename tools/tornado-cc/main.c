/* tornado-cc wraps the user's C compiler. A file with tasks takes four steps:
 *
 *   1. the compiler preprocesses it, with the marks visible;
 *   2. it compiles the file as written, only for its messages and its depfile;
 *   3. the front end adds the tasks' records to the text of step 1;
 *   4. the compiler compiles that, with warnings off.
 *
 * Step 2 is there because preprocessed text draws other warnings than its source. All else on the command
 * line goes to the compiler as it came. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/front/front.h"
#include "tools/tornado-cc/apart.h"
#include "tools/tornado-cc/arguments.h"
#include "tools/tornado-cc/show.h"

static const char usage[] =
    "Usage: tornado-cc [options and files for gcc or clang]\n"
    "\n"
    "Compiles C as your compiler does, makes its TORNADO_TASK functions ready to run on devices,\n"
    "and links libtornado.\n"
    "\n"
    "  --emit=c     write the C to compile in place of one input, to -o or standard output;\n"
    "               give it the flags that you will compile with\n"
    "  --emit=ir    write the IR of the input's tasks likewise\n"
    "  --emit=hls   write them as kernels for Vitis HLS likewise\n"
    "  --emit=opencl, cuda, spirv, cpu or scheduled-ir\n"
    "               write the kernels that a run would make of them for a typical device\n"
    "  --arg=N=123  with those, the value of the integer N; by default it is general\n"
    "  --grid=GRID  and the grid of a task with a context, as in 1024x1024/16x16\n"
    "  --task=NAME  with any --emit but c, only this task\n"
    "  --cc=WORD    the compiler; repeat it for a command of several words\n"
    "  --launcher   the compiler is the words from here to the next option\n"
    "  --version    print the compiler's version, and then this tool's\n"
    "  --help       print this text\n"
    "\n"
    "Without --cc, the compiler is $TORNADO_CC, or else cc.\n"
    "The exit status is the compiler's, or 1 for an error in a task or on the command line.\n";

/* Set for the compiler, in case it turns out to be this program. */
static const char nesting_variable[] = "TORNADO_CC_IS_RUNNING";

enum {
    MAX_COMMAND_BYTES = 100000 /* Linux allows at least 128 KiB, with the environment */
};

typedef struct driver {
    session *s;
    command_line line;
    int argument_count;
    char **argument_values;
    int status;
} driver;

static words compiler_with(driver *d, unsigned purposes)
{
    words command = {0};
    add_all(d->s, &command, d->line.compiler);
    add_all(d->s, &command, flags_for(d->s, &d->line, purposes));
    return command;
}

/* A command that came in response files may be too long to go on without one. */
static int run_compiler(driver *d, words command, bool is_quiet)
{
    size_t bytes = 0;
    IR_EACH (word, command)
        bytes += strlen(word) + 1 + sizeof word;
    if (bytes > MAX_COMMAND_BYTES) {
        int kept = d->line.compiler.count;
        const char *path = write_response_file(d->s, command.items + kept, command.count - kept);
        command = compiler_with(d, 0);
        ADD(d->s, &command, ir_format(d->s->module, "@%s", path));
    }
    return run_command(d->s, command, is_quiet);
}

static bool is_system_installation(driver *d)
{
    return !strcmp(include_folder(d->s), "/usr/include");
}

static void add_headers(driver *d, words *command)
{
    /* Moving the system's own folder forward would break #include_next. */
    if (!is_system_installation(d))
        ADD(d->s, command, "-isystem", include_folder(d->s));
}

static void add_library(driver *d, words *command)
{
    const char *folder = library_folder(d->s);
    if (!is_system_installation(d))
        ADD(d->s, command, "-Xlinker", "-rpath", "-Xlinker", folder);
    ADD(d->s, command, "-L", folder, "-Wl,--push-state,--as-needed", "-ltornado", "-Wl,--pop-state");
}

static const char *with_suffix(driver *d, const char *path, const char *suffix)
{
    const char *dot = strrchr(basename(path), '.');
    return ir_format(d->s->module, "%.*s%s", (int)(dot ? dot - path : (long)strlen(path)), path, suffix);
}

static const char *output_for(driver *d, const argument *input)
{
    const char *suffix = d->line.mode == MODE_ASSEMBLY ? ".s" : ".o";
    return d->line.output ? d->line.output : with_suffix(d, basename(input->word), suffix);
}

/* The compiler would name the depfile and its target after our temporary file. */
static void add_dependency_names(driver *d, words *command, const argument *input)
{
    if (!has_flag(&d->line, "-@(MD|MMD|Wp,-M?(M)D,*)"))
        return;
    if (!has_flag(&d->line, "-@(MF*|Wp,-M?(M)D,*)"))
        ADD(d->s, command, "-MF", with_suffix(d, output_for(d, input), ".d"));
    if (!has_flag(&d->line, "-@(M[TQ]*|Wp,*-M[TQ]*)") && has_flag(&d->line, "-M?(M)D"))
        ADD(d->s, command, "-MQ", output_for(d, input));
}

/* NULL if it fails. Only the final pass over a file speaks, and writes its depfile. */
static const char *preprocess(driver *d, const argument *input, bool is_final)
{
    if (input->language == LANGUAGE_PREPROCESSED_C)
        return read_file(d->s, strcmp(input->word, "-") ? input->word : d->s->standard_input);
    const char *path = temporary_path(d->s, "preprocessed.i");
    words command = compiler_with(d, FOR_ALL | FOR_PREPROCESSOR | (is_final ? FOR_DEPENDENCIES : 0));
    add_headers(d, &command);
    if (is_final)
        add_dependency_names(d, &command, input);
    else
        ADD(d->s, &command, "-w");
    ADD(d->s, &command, "-DTORNADO_CC_EXTRACTING", "-E", "-x", "c", input->word, "-o", path);
    return run_compiler(d, command, !is_final) ? NULL : read_file(d->s, path);
}

typedef struct translation {
    driver *d;
    const char *text;
    front_product product;
    const char *path;
} translation;

static bool write_translation(void *context)
{
    const translation *job = context;
    driver *d = job->d;
    words flags = compiler_with(d, FOR_ALL);
    if (job->product == FRONT_TASKS)
        return show_tasks(d->s, &d->line, flags, job->text);
    front_options options = {
        .product = job->product, .flags = flags.items, .flag_count = flags.count, .diagnostics = stderr};
    char *buffer = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&buffer, &size);
    bool is_translated = stream && front_translate(job->text, &options, stream);
    bool is_complete = stream && !ferror(stream);
    is_complete &= stream && !fclose(stream);
    const char *result = is_translated && is_complete ? ir_format(d->s->module, "%s", buffer) : NULL;
    free(buffer);
    if (!is_complete)
        fail(d->s, "out of memory");
    if (result)
        write_file(d->s, job->path, result);
    return result != NULL;
}

static bool translate(driver *d, const char *text, front_product product, const char *path)
{
    return run_apart(d->s, write_translation, &(translation){d, text, product, path});
}

static int emit(driver *d)
{
    if (d->line.inputs.count != 1)
        fail(d->s, "--emit takes exactly one input file");
    const argument *input = d->line.inputs.items[0];
    if (input->language == LANGUAGE_OTHER_SOURCE)
        fail(d->s, "--emit takes C, which %s isn't", input->word);
    const char *text = preprocess(d, input, true);
    if (!text && input->language == LANGUAGE_PREPROCESSED_C)
        fail(d->s, "can't open %s", input->word);
    front_product product = has_flag(&d->line, "-@(pedantic*|Wpedantic|Werror=pedantic|-pedantic*)")
                                ? FRONT_PEDANTIC_UNIT
                                : FRONT_UNIT;
    if (d->line.mode != MODE_EMIT_C)
        return !text || !translate(d, text, FRONT_TASKS, NULL);
    return !text || !translate(d, text, product, d->line.output ? d->line.output : "-");
}

static int show_messages(driver *d, const argument *input)
{
    words command = compiler_with(d, FOR_ALL | FOR_PREPROCESSOR | FOR_DEPENDENCIES | FOR_COMPILER);
    if (input->language == LANGUAGE_C) {
        add_headers(d, &command);
        add_dependency_names(d, &command, input);
        ADD(d->s, &command, "-DTORNADO_CC_CHECKING", "-x", "c");
    } else {
        ADD(d->s, &command, "-Wno-attributes", "-Wno-unused-function", "-x", "cpp-output");
    }
    if (d->line.mode == MODE_SYNTAX)
        ADD(d->s, &command, input->word, "-fsyntax-only");
    else
        ADD(d->s, &command, input->word, "-c", "-o", temporary_path(d->s, "plain.o"));
    return run_compiler(d, command, false);
}

static int compile_unit(driver *d, argument *input, const char *text)
{
    const char *unit = temporary_path(d->s, "unit.i");
    if (!translate(d, text, FRONT_PREPROCESSED_UNIT, unit))
        return EXIT_FAILURE;
    if (d->line.mode == MODE_SYNTAX)
        return EXIT_SUCCESS;
    if (d->line.mode == MODE_LINK)
        input->object = temporary_path(d->s, with_suffix(d, basename(input->word), ".o"));
    words command = compiler_with(d, FOR_ALL | FOR_COMPILER);
    ADD(d->s, &command, "-w", d->line.mode == MODE_ASSEMBLY ? "-S" : "-c", unit, "-o",
        input->object ? input->object : output_for(d, input));
    return run_compiler(d, command, false);
}

/* What is left to do once the files with tasks are compiled. */
typedef struct leftover {
    bool had_tasks, has_input, preprocesses, links;
} leftover;

static leftover leftover_of(const command_line *line)
{
    leftover rest = {0};
    IR_EACH (input, line->inputs) {
        rest.had_tasks |= input->has_tasks;
        rest.has_input |= !input->has_tasks || input->object;
        rest.links |= line->mode == MODE_LINK && input->language != LANGUAGE_HEADER;
        rest.preprocesses |= !input->has_tasks && input->language != LANGUAGE_NO_PREPROCESSOR &&
                             input->language != LANGUAGE_PREPROCESSED_C;
    }
    return rest;
}

/* The user's command, with objects in place of the files with tasks. */
static words command_without_tasks(driver *d, leftover rest)
{
    words command = compiler_with(d, 0);
    /* clang warns of flags that it has no use for. */
    unsigned spent = FOR_INPUT | FOR_LANGUAGE | (rest.preprocesses ? 0 : FOR_PREPROCESSOR | FOR_DEPENDENCIES);
    IR_EACH (next, d->line.arguments)
        if (next->object)
            ADD(d->s, &command, "-x", "none", next->object);
        else if (next->purpose == FOR_INPUT && !next->has_tasks)
            ADD(d->s, &command, "-x", next->forced_language, next->word);
        else if (!(next->purpose & spent))
            ADD(d->s, &command, next->word, next->value);
    return command;
}

static int run_leftover(driver *d)
{
    leftover rest = leftover_of(&d->line);
    if (rest.had_tasks && !rest.has_input)
        return EXIT_SUCCESS;
    words command = rest.had_tasks ? command_without_tasks(d, rest) : compiler_with(d, ~0U);
    if (rest.preprocesses)
        add_headers(d, &command);
    /* So that we can compile the output later, as ccache and distcc ask. */
    if (rest.preprocesses && d->line.mode == MODE_PREPROCESS)
        ADD(d->s, &command, "-DTORNADO_CC_EXTRACTING");
    bool is_static = has_flag(&d->line, "-static?(-pie)");
    if (rest.links && is_static && rest.had_tasks)
        fail(d->s, "a program with tasks can't be linked with -static, since libtornado loads plugins");
    if (rest.links && !is_static && !has_flag(&d->line, "-r"))
        add_library(d, &command);
    return run_compiler(d, command, false);
}

/* Does nothing with a file that has no tasks. */
static int compile_if_has_tasks(driver *d, argument *input)
{
    const char *text = preprocess(d, input, false);
    input->has_tasks = text ? front_has_tasks(text) : input->language == LANGUAGE_C;
    if (!input->has_tasks)
        return EXIT_SUCCESS;
    /* A file that we couldn't preprocess comes this way too, so that the compiler says why. */
    int status = show_messages(d, input);
    if (!status && !text)
        text = preprocess(d, input, true);
    return status ? status : text ? compile_unit(d, input, text) : EXIT_FAILURE;
}

static int compile(driver *d)
{
    if (d->line.mode >= MODE_PREPROCESS)
        return run_leftover(d);
    int sources = 0, status = EXIT_SUCCESS;
    IR_EACH (input, d->line.inputs)
        sources += input->language != LANGUAGE_NO_PREPROCESSOR;
    if (sources > 1 && d->line.output && (d->line.mode == MODE_OBJECT || d->line.mode == MODE_ASSEMBLY))
        fail(d->s, "-o can't name the output of several files with -c or -S");
    IR_EACH (input, d->line.inputs)
        if (input->language == LANGUAGE_C || input->language == LANGUAGE_PREPROCESSED_C)
            status |= compile_if_has_tasks(d, input);
    return status && d->line.mode == MODE_LINK ? status : run_leftover(d) | status;
}

static void refuse_to_overwrite_input(driver *d)
{
    struct stat output, source;
    if (!d->line.output || stat(d->line.output, &output) || !S_ISREG(output.st_mode))
        return;
    IR_EACH (input, d->line.inputs)
        if (!stat(input->word, &source) && source.st_dev == output.st_dev && source.st_ino == output.st_ino)
            fail(d->s, "the output %s is also an input", d->line.output);
}

static void drive(void *context)
{
    driver *d = context;
    if (getenv(nesting_variable))
        fail(d->s, "the compiler is tornado-cc itself; set TORNADO_CC to gcc or clang");
    if (setenv(nesting_variable, "1", true))
        fail(d->s, "out of memory");
    d->line = read_command_line(d->s, d->argument_count, d->argument_values);
    if (d->line.mode == MODE_HELP) {
        write_file(d->s, "-", usage);
        return;
    }
    if (d->line.mode == MODE_VERSION) {
        /* Build systems take the first line, and the first version, for the compiler's. */
        words command = compiler_with(d, 0);
        ADD(d->s, &command, "--version");
        d->status = run_compiler(d, command, false);
        write_file(d->s, "-", "tornado-cc " TORNADO_VERSION "\n");
        return;
    }
    if (d->line.task && d->line.mode < MODE_EMIT_IR)
        fail(d->s, "--task goes with any --emit but c");
    if ((d->line.task_arguments.count || d->line.grid) && d->line.mode < MODE_EMIT_SCHEDULED_IR)
        fail(d->s, "--arg and --grid go with --emit=opencl, cuda, spirv, cpu or scheduled-ir");
    refuse_to_overwrite_input(d);
    IR_EACH (input, d->line.inputs)
        if (!strcmp(input->word, "-") && !d->s->standard_input) {
            const char *copy = temporary_path(d->s, "input");
            write_file(d->s, copy, read_file(d->s, "-"));
            d->s->standard_input = copy;
        }
    d->status = d->line.mode >= MODE_EMIT_C ? emit(d) : compile(d);
}

int main(int argc, char **argv)
{
    session s = {.module = ir_module_new()};
    driver d = {.s = &s, .argument_count = argc, .argument_values = argv};
    session_begin();
    bool has_failed = !s.module || ir_try(s.module, drive, &d);
    session_end(&s);
    if (has_failed)
        fprintf(stderr, "tornado-cc: error: %s\n", s.module ? ir_failure_message(s.module) : "out of memory");
    ir_module_free(s.module);
    return has_failed ? EXIT_FAILURE : d.status;
}
