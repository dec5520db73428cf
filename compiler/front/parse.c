/* Runs libclang on the host compiler's preprocessed text, and wraps its cursors. */
#include <fnmatch.h>
#include <string.h>

#include "compiler/front/source.h"
#include "compiler/limits.h"

static const char *const common_flags[] = {"-xc", "-undef", "-ferror-limit=0", "-Wno-everything"};

/* What gcc's preprocessor leaves that clang doesn't know. */
static const char *const gcc_flags[] = {
    "-D_Float32=float",
    "-D_Float64=double",
    "-D_Float32x=double",
    "-D_Float64x=long double",
    "-D_Float128=long double",
    "-D__malloc__(...)=__malloc__",
    "-D__tgmath_kind(x)=_Generic(x,float:0.f,default:0.)",
    "-D__tgmath_pick(f,d,kind)=_Generic(kind,float:f,default:d)",
    "-D__tgmath_by_1(f,d,x,...)=__tgmath_pick(f,d,x)(x,##__VA_ARGS__)",
    "-D__tgmath_by_2(f,d,x,y,...)=__tgmath_pick(f,d,__tgmath_kind(x)+__tgmath_kind(y))(x,y,##__VA_ARGS__)",
    "-D__tgmath_by_3(f,d,x,y,z)=__tgmath_pick(f,d,__tgmath_kind(x)+__tgmath_kind(y)+__tgmath_kind(z))(x,y,z)",
};

static const char *const followed_flags[] = {
    "-std=*",          "-ansi",           "-f*signed-char",  "-f*short-enums",
    "-f*short-wchar",  "-f*pack-struct*", "-f*gnu89-inline", "-f*ms-extensions",
    "-m*ms-bitfields", "-fasm",           "-fno-asm",
};

static const char *const refused_flags[] = {
    "-m16",
    "-m32",
    "-mx32",
    "-mfpmath=*387*",
    "-mfpmath=both",
    "-fsso-struct=*",
    "-ftrapv",
    "-fexec-charset=*",
    "-funsigned-bitfields",
    "-fno-signed-bitfields",
    "-fsingle-precision-constant",
};

static bool matches_any(const char *flag, const char *const *patterns, int count)
{
    for (int i = 0; i < count; i++)
        if (!fnmatch(patterns[i], flag, 0))
            return true;
    return false;
}

static void add_flags(c_source *source, const char *const *flags, int count)
{
    for (int i = 0; i < count; i++)
        IR_PUSH(source->module, &source->flags, flags[i]);
}

static void choose_flags(c_source *source)
{
    add_flags(source, common_flags, C_COUNT(common_flags));
    IR_PUSH(source->module, &source->flags, ir_format(source->module, "-fbracket-depth=%d", LIMIT_BRACKETS));
    add_flags(source, gcc_flags, source->host.is_clang ? 0 : C_COUNT(gcc_flags));
    if (source->host.is_c23)
        IR_PUSH(source->module, &source->flags, "-std=gnu2x");
    for (int i = 0; i < source->options->flag_count; i++) {
        const char *flag = source->options->flags[i];
        if (matches_any(flag, refused_flags, C_COUNT(refused_flags)) &&
            strcasecmp(flag, "-fexec-charset=UTF-8") != 0)
            ir_fail(source->module, IR_UNSUPPORTED,
                    "a file with tasks can't be compiled with %s, as devices would not follow it", flag);
        if (matches_any(flag, followed_flags, C_COUNT(followed_flags)))
            add_flags(source, &flag, 1);
        if (!strcmp(flag, "-fwrapv") || !strcmp(flag, "-fno-strict-overflow"))
            source->host.wraps_signed = true;
        if (!strcmp(flag, "-fno-wrapv") || !strcmp(flag, "-fstrict-overflow"))
            source->host.wraps_signed = false;
    }
}

/* How many leading arguments choose the precision of a function of tgmath.h. */
static int generic_arguments(const char *text, c_range function, int arguments)
{
    static const char *const by_first[] = {"frexp", "ldexp", "scalbn", "scalbln"};
    for (int i = 0; i < C_COUNT(by_first); i++)
        if (c_token_is(text, function, by_first[i]))
            return 1;
    return c_token_is(text, function, "remquo") ? 2 : arguments;
}

static void blank_tokens(char *text, c_range range)
{
    for (c_range token = c_token_at(text, range.begin); token.begin < range.end;
         token = c_token_at(text, token.end))
        memset(text + token.begin, ' ', token.end - token.begin);
}

/* gcc's tgmath.h gives __builtin_tgmath(sinf, sin, sinl, ..., (x)). This keeps the first two functions and
 * the arguments, for one of the macros above. */
static void rewrite_tgmath(char *text, int at)
{
    static const char builtin[] = "__builtin_tgmath";
    int after_float = c_find_punctuator(text, c_token_at(text, at + (int)strlen(builtin)).end, ',');
    if (text[after_float] != ',')
        return;
    c_range double_function = c_token_at(text, after_float + 1);
    int arguments = 0;
    for (int comma = c_find_punctuator(text, double_function.end, ','), next; text[comma] == ',';
         comma = next) {
        next = c_find_punctuator(text, comma + 1, ',');
        if (text[c_token_at(text, comma + 1).begin] == '(')
            arguments++;
        else
            blank_tokens(text, (c_range){comma, next});
    }
    if (arguments < 1 || arguments > 3)
        return;
    static const char macro[] = "__tgmath_by_";
    memset(text + at, ' ', strlen(builtin));
    memcpy(text + at, macro, sizeof macro - 1);
    text[at + sizeof macro - 1] = (char)('0' + generic_arguments(text, double_function, arguments));
}

static const char *text_for_clang(c_source *source)
{
    char *text = (char *)ir_format(source->module, "%s", source->text);
    if (strstr(text, "__builtin_tgmath"))
        for (c_range token = c_token_at(text, 0); token.begin < token.end;
             token = c_token_at(text, token.end))
            if (c_token_is(text, token, "__builtin_tgmath"))
                rewrite_tgmath(text, token.begin);
    return text;
}

static CXTranslationUnit parse_text(c_source *source, const char *text)
{
    struct CXUnsavedFile file = {C_PARSED_FILE, text, strlen(text)};
    CXTranslationUnit unit = NULL;
    enum CXErrorCode error =
        clang_parseTranslationUnit2(source->index, C_PARSED_FILE, source->flags.items, source->flags.count,
                                    &file, 1, CXTranslationUnit_KeepGoing, &unit);
    if (error != CXError_Success)
        ir_fail(source->module, IR_UNSUPPORTED,
                "libclang could not parse the file with these flags (error %d)", error);
    return unit;
}

static int offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return (int)offset;
}

void c_parse(c_source *source)
{
    choose_flags(source);
    source->parsed_text = text_for_clang(source);
    source->index = clang_createIndex(0, 0);
    source->unit = parse_text(source, source->parsed_text);
    for (unsigned i = 0, count = clang_getNumDiagnostics(source->unit); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(source->unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            IR_PUSH(source->module, &source->errors,
                    {offset_of(clang_getDiagnosticLocation(diagnostic)),
                     c_string(source, clang_getDiagnosticSpelling(diagnostic))});
        clang_disposeDiagnostic(diagnostic);
    }
}

void c_dispose(c_source *source)
{
    if (source->unit)
        clang_disposeTranslationUnit(source->unit);
    if (source->index)
        clang_disposeIndex(source->index);
}

bool c_probe(c_source *source, c_range range, const char *question, int64_t *answer)
{
    /* This wrapper keeps all properties of the expression, so the code around it stays valid. */
    static const char opening[] = "__builtin_choose_expr(1,";
    const char *text = source->parsed_text;
    CXTranslationUnit unit = parse_text(source, ir_format(source->module, "%.*s%s%.*s,(%s))%s", range.begin,
                                                          text, opening, range.end - range.begin,
                                                          text + range.begin, question, text + range.end));
    CXSourceLocation location =
        clang_getLocationForOffset(unit, clang_getFile(unit, C_PARSED_FILE), range.end + strlen(opening) + 1);
    CXCursor cursor = clang_getCursor(unit, location);
    bool found = cursor.kind == CXCursor_ParenExpr && c_evaluate_integer(cursor, answer);
    clang_disposeTranslationUnit(unit);
    return found;
}

const char *c_string(c_source *source, CXString string)
{
    const char *text = clang_getCString(string);
    text = ir_format(source->module, "%s", text ? text : "");
    clang_disposeString(string);
    return text;
}

const char *c_name(c_source *source, CXCursor cursor)
{
    return c_string(source, clang_getCursorSpelling(cursor));
}

int c_position(CXCursor cursor)
{
    return offset_of(clang_getCursorLocation(cursor));
}

c_range c_extent(CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    return (c_range){offset_of(clang_getRangeStart(range)), offset_of(clang_getRangeEnd(range))};
}

c_range c_head(CXCursor declaration)
{
    return (c_range){c_extent(declaration).begin, c_position(declaration) + 1};
}

const void *c_key(const c_source *source, CXCursor declaration)
{
    return source->text + c_position(clang_getCanonicalCursor(declaration));
}

typedef struct collector {
    ir_module *module;
    bool only_expressions;
    c_cursors found;
} collector;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    collector *into = data;
    if (!into->only_expressions || clang_isExpression(cursor.kind))
        IR_PUSH(into->module, &into->found, cursor);
    return CXChildVisit_Continue;
}

c_cursors c_children(c_source *source, CXCursor cursor)
{
    collector into = {.module = source->module};
    clang_visitChildren(cursor, collect, &into);
    return into.found;
}

c_cursors c_operands(c_source *source, CXCursor cursor)
{
    collector into = {.module = source->module, .only_expressions = true};
    clang_visitChildren(cursor, collect, &into);
    return into.found;
}

bool c_is_implicit_cast(c_source *source, CXCursor cursor)
{
    if (cursor.kind != CXCursor_UnexposedExpr || clang_getCursorType(cursor).kind == CXType_Dependent)
        return false;
    c_cursors children = c_children(source, cursor);
    return children.count == 1 && clang_isExpression(children.items[0].kind) &&
           clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(children.items[0]));
}

CXCursor c_bare(c_source *source, CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || c_is_implicit_cast(source, cursor))
        cursor = c_operands(source, cursor).items[0];
    return cursor;
}

bool c_starts_with(const c_source *source, CXCursor cursor, const char *token)
{
    return c_token_is(source->text, c_token_at(source->text, c_extent(cursor).begin), token);
}

bool c_evaluate_integer(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    bool found = clang_EvalResult_getKind(result) == CXEval_Int;
    if (found)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return found;
}

bool c_evaluate_float(CXCursor cursor, double *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    bool found = clang_EvalResult_getKind(result) == CXEval_Float;
    if (found)
        *value = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return found;
}
