/* Finds the marked functions of a file, and lowers each one apart, so that every task's error is reported. */
#include "compiler/front/unit.h"

typedef struct translation {
    c_source source;
    const char *text;
    FILE *output;
} translation;

static bool holds_task_mark(const c_source *source, c_range range)
{
    IR_EACH (mark, source->marks)
        if (mark->kind == C_MARK_TASK && !mark->is_claimed && c_contains(range, mark->next_token))
            return true;
    return false;
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
    c_source *source = data;
    bool is_function = cursor.kind == CXCursor_FunctionDecl;
    if (parent.kind == CXCursor_TranslationUnit && (is_function || cursor.kind == CXCursor_VarDecl)) {
        CXCursor *last = IR_NEW(source->module, CXCursor);
        *last = cursor;
        ir_put(source->module, &source->declared, c_key(source, cursor), last);
    }
    if (is_function && c_claim_mark(source, C_MARK_TASK, c_head(cursor)) &&
        ir_insert(source->module, &source->marked, c_key(source, cursor))) {
        CXCursor definition = clang_getCursorDefinition(cursor);
        if (!clang_Cursor_isNull(definition))
            IR_PUSH(source->module, &source->tasks, definition);
    }
    return holds_task_mark(source, c_extent(cursor)) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static void find_tasks(c_source *source)
{
    clang_visitChildren(clang_getTranslationUnitCursor(source->unit), note_declaration, source);
    IR_EACH (mark, source->marks) {
        if (mark->kind != C_MARK_TASK || mark->is_claimed)
            continue;
        c_parse_error found = {mark->next_token, "TORNADO_TASK belongs before a function"};
        c_range head = {mark->next_token, c_find_punctuator(source->text, mark->next_token, '{') + 1};
        for (int i = source->errors.count - 1; i >= 0; i--)
            if (c_contains(head, source->errors.items[i].position))
                found = source->errors.items[i];
        c_report(source, found.position, "error", found.message);
    }
}

static void compile_task(void *context)
{
    c_record *record = context;
    c_lower_task(&record->task);
    record->bytecode = ir_write_bytecode(record->task.entry);
}

static void translate(void *context)
{
    translation *job = context;
    c_source *source = &job->source;
    c_read_source(source, job->text);
    if (front_has_tasks(job->text)) {
        c_parse(source);
        find_tasks(source);
    }
    c_records records = {0};
    IR_EACH (cursor, source->tasks) {
        c_record *record = IR_NEW(source->module, c_record);
        record->task = (c_task){.source = source, .cursor = cursor};
        IR_PUSH(source->module, &records, record);
        int errors_before = source->error_count;
        ir_failure failure = ir_try(source->module, compile_task, record);
        if (failure && source->error_count == errors_before)
            c_report(source, c_position(cursor), "error",
                     ir_format(source->module, "%s%s", failure == IR_INVALID ? "internal error: " : "",
                               ir_failure_message(source->module)));
    }
    if (source->error_count)
        return;
    const front_options *options = source->options;
    ir_functions tasks = {0};
    IR_EACH (record, records)
        IR_PUSH(source->module, &tasks, record->task.entry);
    if (options->product == FRONT_TASKS)
        options->take(source->module, tasks, options->context);
    else
        c_write_unit(source, records, job->output);
}

bool front_translate(const char *text, const front_options *options, FILE *output)
{
    ir_module *module = ir_module_new();
    translation job = {.source = {.module = module, .options = options}, .text = text, .output = output};
    bool has_failed = !module || ir_try(module, translate, &job);
    if (has_failed)
        fprintf(options->diagnostics, "tornado-cc: error: %s\n",
                module ? ir_failure_message(module) : "out of memory");
    c_dispose(&job.source);
    ir_module_free(module);
    return !has_failed && !job.source.error_count;
}
