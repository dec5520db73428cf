/* The unit is the very text that the tasks were read from, followed by their records (tornado/record.h). So
 * no macro can make host and device differ, and assertions catch a flag that lays data out differently. */
#include "compiler/front/unit.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <tornado/record.h>

/* Warnings that compilers keep quiet for code from a macro, or on account of a comment. */
static const char preamble[] = "#ifdef __clang__\n"
                               "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"
                               "#pragma clang diagnostic ignored \"-Wgnu-line-marker\"\n"
                               "#pragma clang diagnostic ignored \"-Wparentheses-equality\"\n"
                               "#pragma clang diagnostic ignored \"-Wself-assign\"\n"
                               "#pragma clang diagnostic ignored \"-Wunused-value\"\n"
                               "#pragma clang diagnostic ignored \"-Wconstant-logical-operand\"\n"
                               "#pragma clang diagnostic ignored \"-Wempty-body\"\n"
                               "#else\n"
                               "#pragma GCC diagnostic ignored \"-Wimplicit-fallthrough\"\n"
                               "#endif\n"
                               "#pragma GCC diagnostic ignored \"-Wtautological-compare\"\n"
                               "#pragma GCC diagnostic ignored \"-Wmisleading-indentation\"\n";

/* #line can't say that code is from a system header. */
static const char pedantic_preamble[] = "#pragma GCC diagnostic ignored \"-Wpedantic\"\n"
                                        "#pragma GCC diagnostic ignored \"-Wlong-long\"\n"
                                        "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                                        "#pragma GCC diagnostic ignored \"-Wredundant-decls\"\n"
                                        "#pragma GCC diagnostic ignored \"-Wunused-function\"\n";

static const char records_preamble[] = "#pragma GCC diagnostic ignored \"-Wcast-qual\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wshadow\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wvla\"\n";

static void write_line(const char *line, int length, bool is_pedantic, FILE *out)
{
    char *after_number = NULL;
    long number = is_pedantic && !strncmp(line, "# ", 2) ? strtol(line + 2, &after_number, 10) : 0;
    const char *last_quote = memrchr(line, '"', length);
    if (after_number && after_number > line + 2 && last_quote)
        fprintf(out, "#line %ld%.*s\n", number ? number : 1, (int)(last_quote + 1 - after_number),
                after_number);
    else
        fprintf(out, "%.*s\n", length, line);
}

static void write_text(const char *text, bool is_pedantic, FILE *out)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        write_line(text, length, is_pedantic, out);
        text += length + (text[length] != '\0');
    }
}

/* Canonical, since libclang spells typeof and _Bool in ways that the host's dialect may not have. */
static const char *type_name(c_source *source, CXType type)
{
    type = clang_getUnqualifiedType(clang_getCanonicalType(type));
    const char *spelling = c_string(source, clang_getTypeSpelling(type));
    while (type.kind == CXType_Pointer)
        type = clang_getPointeeType(type);
    const char *keyword = type.kind == CXType_Bool ? strstr(spelling, "bool") : NULL;
    if (keyword)
        spelling = ir_format(source->module, "%.*s_B%s", (int)(keyword - spelling), spelling, keyword + 1);
    return ir_format(source->module, "__typeof__(%s)", spelling);
}

static bool returns_value(CXCursor function)
{
    return clang_getCanonicalType(clang_getCursorResultType(function)).kind != CXType_Void;
}

static void write_capture(c_source *source, CXCursor function, const char *prefix, FILE *out)
{
    const char *text = source->text, *result = type_name(source, clang_getCursorResultType(function));
    int count = clang_Cursor_getNumArguments(function);
    fprintf(out, "static %s %scapture_(%s", result, prefix, count ? "" : "void");
    c_range list = c_parameter_list(text, function);
    for (int from = list.begin; count && from < list.end;) {
        c_range token = c_token_at(text, from);
        while (token.begin < list.end && !c_token_is(text, token, "register"))
            token = c_token_at(text, token.end);
        fprintf(out, "%s ", c_spell(source->module, text, (c_range){from, token.begin}, INT_MAX));
        from = token.end;
    }
    fprintf(out, ")\n{\n    const void *tornado_arguments_[%d] = {0};\n", count + 1);
    if (returns_value(function))
        fprintf(out, "    static %s tornado_zero_;\n", result);
    for (int i = 0; i < count; i++)
        fprintf(out, "    tornado_arguments_[%d] = (const void *)&%s;\n", i,
                c_name(source, clang_Cursor_getArgument(function, i)));
    fprintf(out, "    tornado_record_capture(tornado_arguments_);\n%s}\n",
            returns_value(function) ? "    return tornado_zero_;\n" : "");
}

/* Pointers pass as void *, since their own types may name other parameters. */
static const char *stored_type(c_source *source, const ir_parameter *parameter, CXCursor cursor)
{
    bool is_pointer = parameter->role != IR_AGGREGATE && parameter->var->type == IR_PTR;
    return is_pointer ? "void *" : type_name(source, clang_getCursorType(cursor));
}

static void write_thunk(const c_task *task, const char *prefix, FILE *out)
{
    c_source *source = task->source;
    int count = clang_Cursor_getNumArguments(task->cursor), hidden = task->entry->parameters.count - count;
    fprintf(out, "static void %sthunk_(void *const *tornado_arguments_, void *tornado_result_)\n{\n", prefix);
    for (int i = 0; i < count; i++)
        fprintf(out, "    typedef %s tornado_type_%d_ __attribute__((__aligned__(1)));\n",
                stored_type(source, &task->entry->parameters.items[hidden + i],
                            clang_Cursor_getArgument(task->cursor, i)),
                i);
    fputs("    ", out);
    if (returns_value(task->cursor))
        fprintf(out, "%s tornado_value_ = ", type_name(source, clang_getCursorResultType(task->cursor)));
    fprintf(out, "%s(", task->entry->name);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s*(tornado_type_%d_ *)tornado_arguments_[%d]", i ? ", " : "", i, i);
    fputs(");\n", out);
    if (returns_value(task->cursor))
        fputs(
            "    __builtin_memcpy(tornado_result_, (const void *)&tornado_value_, sizeof tornado_value_);\n",
            out);
    fputs("    (void)tornado_arguments_;\n    (void)tornado_result_;\n}\n", out);
}

static void write_record(const c_record *record, const char *prefix, FILE *out)
{
    const c_task *task = &record->task;
    write_capture(task->source, task->cursor, prefix, out);
    write_thunk(task, prefix, out);
    c_write_signature(task, prefix, out);
    fprintf(out, "static const unsigned char %sbytecode_[] = {", prefix);
    for (size_t i = 0; i < record->bytecode.size; i++)
        fprintf(out, "%s%d,", i % 32 ? "" : "\n    ", record->bytecode.bytes[i]);
    /* These two end with a spare element, as C has no empty arrays. */
    fprintf(out, "\n};\nstatic const tornado_record_variable %svariables_[] = {", prefix);
    IR_EACH (external, task->externals)
        fprintf(out, "{&%s, %s%s}, ", external.name, external.has_size ? "sizeof " : "",
                external.has_size ? external.name : "0");
    fprintf(out, "{0, 0}};\nstatic const tornado_function %simports_[] = {", prefix);
    IR_EACH (name, task->imports)
        fprintf(out, "(tornado_function)%s, ", name);
    fprintf(out, "0};\nstatic const tornado_record %srecord_ = {\n", prefix);
    fprintf(out, "    %d, \"%s\", (tornado_function)%s, (tornado_function)%scapture_, %sthunk_,\n",
            TORNADO_RECORD_VERSION, task->entry->name, task->entry->name, prefix, prefix);
    fprintf(out, "    %sbytecode_, sizeof %sbytecode_, %svariables_, %d, %simports_, %d, &%ssignature_\n};\n",
            prefix, prefix, prefix, task->externals.count, prefix, task->imports.count, prefix);
}

static const char *prefix_of(const c_record *record)
{
    return ir_format(record->task.source->module, "tornado_of_%s_", record->task.entry->name);
}

/* The earliest priority open to programs, so that their own constructors and destructors can run tasks. */
static void write_registration(c_records records, const char *attribute, const char *action, FILE *out)
{
    fprintf(out, "__attribute__((__%s__(101))) static void tornado_%s_records_(void)\n{\n", attribute,
            action);
    IR_EACH (record, records)
        fprintf(out, "    tornado_record_%s(&%srecord_);\n", action, prefix_of(record));
    fputs("}\n", out);
}

void c_write_unit(c_source *source, c_records records, FILE *out)
{
    bool is_pedantic = source->options->product == FRONT_PEDANTIC_UNIT;
    if (source->options->product != FRONT_PREPROCESSED_UNIT)
        fprintf(out, "%s%s", preamble, is_pedantic ? pedantic_preamble : "");
    write_text(source->text, is_pedantic, out);
    if (!records.count)
        return;
    write_text("# 1 \"<tornado-cc>\" 3", is_pedantic, out);
    fputs(records_preamble, out);
    fputs("__extension__ _Static_assert(sizeof \"\u00e9\" == 3, \"this is UTF-8: compile it without "
          "-finput-charset\");\n",
          out);
    IR_EACH (fact, source->layout_facts)
        fprintf(
            out,
            "__extension__ _Static_assert(%s, \"tasks were compiled for another data layout: give tornado-cc "
            "the compiler's flags\");\n",
            fact);
    IR_EACH (record, records)
        write_record(record, prefix_of(record), out);
    write_registration(records, "constructor", "register", out);
    write_registration(records, "destructor", "unregister", out);
}
