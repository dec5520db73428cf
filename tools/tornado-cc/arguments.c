#include "tools/tornado-cc/arguments.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_RESPONSE_DEPTH = 32
};

/* The first row that matches counts. Other flags are for all steps. */
static const struct {
    const char *pattern;
    bool takes_value;
    purpose purpose;
} flags[] = {
    {"-@(o|-output)", true, FOR_DRIVER},
    {"-@(o*|-output=*|c|S|E|fsyntax-only)", false, FOR_DRIVER},
    {"-@(x|-language)", true, FOR_LANGUAGE},
    {"-@(x*|-language=*)", false, FOR_LANGUAGE},
    {"-M[FTQJ]", true, FOR_DEPENDENCIES},
    {"-@(M*|Wp,-M*)", false, FOR_DEPENDENCIES},
    {"-@([IDUA]|include|include-pch|imacros|isystem|iquote|idirafter|iprefix|iwithprefix|iwithprefixbefore|"
     "imultilib|Xpreprocessor|-include|-include-directory|-define-macro)",
     true, FOR_PREPROCESSOR},
    {"-@([IDU]*|include*|imacros*|isystem*|iquote*|idirafter*|Wp,*|nostdinc|undef)", false, FOR_PREPROCESSOR},
    {"-finput-charset=*", false, FOR_PREPROCESSOR},
    {"-@([lLuTze]|Xlinker|rpath)", true, FOR_LINKER},
    {"-@([lLT]*|Wl,*|shared|static|static-*|shared-lib*|rdynamic|pie|no-pie|s|r|nostdlib|nostartfiles|"
     "nodefaultlibs|fuse-ld=*|-ld-path=*|rtlib=*)",
     false, FOR_LINKER},
    {"-@(Xassembler|mllvm|dumpbase|dumpbase-ext|dumpdir|aux-info|-serialize-diagnostics)", true,
     FOR_COMPILER},
    {"-@(g*3|P|C|CC|d[MDNIU]|fdirectives-only|fdebug-cpp|frewrite-includes|Wa,*)", false, FOR_COMPILER},
    {"-@(B|Xclang|target|arch|isysroot|specs|wrapper|-sysroot|-param|-config)", true, FOR_ALL},
};

static const struct {
    const char *pattern;
    mode mode;
} modes[] = {
    {"-c", MODE_OBJECT},
    {"-S", MODE_ASSEMBLY},
    {"-fsyntax-only", MODE_SYNTAX},
    {"-E", MODE_PREPROCESS},
    {"-@(M|MM|###|dumpversion|dumpfullversion|dumpmachine|dumpspecs|?(-)print-*|-help=*)", MODE_PASS_THROUGH},
    {"--emit=c", MODE_EMIT_C},
    {"--emit=ir", MODE_EMIT_IR},
    {"--emit=hls", MODE_EMIT_HLS},
    {"--emit=scheduled-ir", MODE_EMIT_SCHEDULED_IR},
    {"--emit=opencl", MODE_EMIT_OPENCL},
    {"--emit=cuda", MODE_EMIT_CUDA},
    {"--emit=spirv", MODE_EMIT_SPIRV},
    {"--emit=cpu", MODE_EMIT_CPU},
    {"--version", MODE_VERSION},
    {"--help", MODE_HELP},
};

/* By what -x says, or else by the file's name. */
static const struct {
    const char *name, *file;
    language language;
} languages[] = {
    {"c", "*.c", LANGUAGE_C},
    {"cpp-output", "*.i", LANGUAGE_PREPROCESSED_C},
    {"*-header", "*.@(h|hh|hpp|hxx|H)", LANGUAGE_HEADER},
    {"!(assembler)", "*.@(cc|cp|cpp|cxx|c++|C|CPP|S|sx|m|mm)", LANGUAGE_OTHER_SOURCE},
};

static bool matches(const char *pattern, const char *word)
{
    return !fnmatch(pattern, word, FNM_EXTMATCH);
}

static void expand(session *s, words *into, const char *word, int depth)
{
    const char *content = word[0] == '@' && strcmp(word, "@-") != 0 ? read_file(s, word + 1) : NULL;
    if (!content) {
        IR_PUSH(s->module, into, word);
        return;
    }
    if (depth == MAX_RESPONSE_DEPTH)
        fail(s, "the response file %s includes itself", word + 1);
    IR_EACH (inner, split_words(s, content))
        expand(s, into, inner, depth + 1);
}

static language language_of(const argument *input)
{
    bool is_forced = strcmp(input->forced_language, "none") != 0;
    for (size_t i = 0; i < sizeof languages / sizeof *languages; i++)
        if (is_forced ? matches(languages[i].name, input->forced_language)
                      : matches(languages[i].file, basename(input->word)))
            return languages[i].language;
    return LANGUAGE_NO_PREPROCESSOR;
}

/* Returns whether the option is ours alone. */
static bool read_mode(session *s, command_line *line, const char *word)
{
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (matches(modes[i].pattern, word)) {
            line->mode = modes[i].mode > line->mode ? modes[i].mode : line->mode;
            return modes[i].mode >= MODE_EMIT_C;
        }
    if (matches("--emit?(=*)", word))
        fail(s, "'%s' must be --emit=c, ir, scheduled-ir, opencl, cuda, spirv, cpu or hls", word);
    if (matches("--@(cc|task|arg|grid)", word))
        fail(s, "'%s' takes its value after an '=', with no space", word);
    if (matches("--cc=*", word))
        IR_PUSH(s->module, &line->compiler, word + strlen("--cc="));
    if (matches("--task=*", word))
        line->task = word + strlen("--task=");
    if (matches("--arg=*", word))
        IR_PUSH(s->module, &line->task_arguments, word + strlen("--arg="));
    if (matches("--grid=*", word))
        line->grid = word + strlen("--grid=");
    return matches("--@(cc|task|arg|grid)=*", word);
}

static const char *value_of(const argument *flag)
{
    return flag->value ? flag->value : flag->word[1] == '-' ? strchr(flag->word, '=') + 1 : flag->word + 2;
}

/* CMake names a precompiled header to clang with "-Xclang -include -Xclang FILE". */
static bool opens_clang_include(const argument *flag)
{
    return flag && flag->value && !strcmp(flag->word, "-Xclang") && matches("-include?(-pch)", flag->value);
}

static words default_compiler(session *s)
{
    const char *setting = getenv("TORNADO_CC");
    words compiler = {0};
    if (setting && strchr(setting, '/') && !access(setting, X_OK))
        IR_PUSH(s->module, &compiler, setting);
    else if (setting)
        compiler = split_words(s, setting);
    if (!compiler.count)
        IR_PUSH(s->module, &compiler, "cc");
    return compiler;
}

command_line read_command_line(session *s, int count, char **values)
{
    words all = {0};
    for (int i = 1; i < count; i++)
        expand(s, &all, values[i], 0);
    command_line line = {0};
    const char *forced_language = "none";
    for (int i = 0; i < all.count; i++) {
        const char *word = all.items[i];
        if (!strcmp(word, "--launcher")) {
            while (i + 1 < all.count && all.items[i + 1][0] != '-')
                IR_PUSH(s->module, &line.compiler, all.items[++i]);
            continue;
        }
        if (read_mode(s, &line, word))
            continue;
        const argument *previous =
            line.arguments.count ? line.arguments.items[line.arguments.count - 1] : NULL;
        argument *next = IR_NEW(s->module, argument);
        *next = (argument){.purpose = FOR_ALL, .word = word, .forced_language = forced_language};
        IR_PUSH(s->module, &line.arguments, next);
        if (word[0] != '-' || !word[1]) {
            next->purpose = FOR_INPUT;
            next->language = language_of(next);
            IR_PUSH(s->module, &line.inputs, next);
            continue;
        }
        for (size_t row = 0; row < sizeof flags / sizeof *flags; row++) {
            if (!matches(flags[row].pattern, word))
                continue;
            if (flags[row].takes_value && i + 1 == all.count)
                fail(s, "'%s' needs a value after it", word);
            next->purpose = flags[row].purpose;
            next->value = flags[row].takes_value ? all.items[++i] : NULL;
            break;
        }
        if (opens_clang_include(next) || opens_clang_include(previous))
            next->purpose = FOR_PREPROCESSOR;
        if (matches("-@(o*|-output?(=*))", word))
            line.output = value_of(next);
        if (next->purpose == FOR_LANGUAGE)
            forced_language = value_of(next);
    }
    if (!line.compiler.count)
        line.compiler = default_compiler(s);
    return line;
}

words flags_for(session *s, const command_line *line, unsigned purposes)
{
    words chosen = {0};
    IR_EACH (flag, line->arguments)
        if (flag->purpose & purposes)
            ADD(s, &chosen, flag->word, flag->value);
    return chosen;
}

bool has_flag(const command_line *line, const char *pattern)
{
    IR_EACH (flag, line->arguments)
        if (flag->purpose != FOR_INPUT && matches(pattern, flag->word))
            return true;
    return false;
}
