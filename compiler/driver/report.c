/* Tells the user what became of each loop. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/compile.h"
#include "compiler/ir/text.h"

struct warning {
    struct warning *next;
    char line[];
};

/* Prints a line on stderr, unless the task already has. The task's lock is held. */
static void warn_once(jit_task *task, const char *line)
{
    for (const struct warning *given = task->warnings; given; given = given->next)
        if (strcmp(given->line, line) == 0)
            return;
    fputs(line, stderr);
    size_t bytes = strlen(line) + 1;
    struct warning *given = malloc(sizeof *given + bytes);
    if (given) {
        given->next = task->warnings;
        task->warnings = given;
        memcpy(given->line, line, bytes);
    }
}

void free_warnings(jit_task *task)
{
    for (struct warning *given = task->warnings, *next; given; given = next) {
        next = given->next;
        free(given);
    }
}

static const char *obstacle_of(const compiled *c, const ir_stmt *loop)
{
    const loop_facts *facts = ir_get(&c->facts.loops, loop);
    if (c->task.context)
        return "the task is one work-item";
    return facts ? facts->obstacle : "its number of iterations is not known when it starts";
}

static const char *fate_of(const compiled *c, const ir_stmt *loop)
{
    const char *how = ir_get(&c->program.loop_notes, loop), *obstacle = obstacle_of(c, loop);
    return how        ? ir_format(loop->module, "parallel; %s", how)
           : obstacle ? ir_format(loop->module, "in order: %s", obstacle)
                      : "in order: it is safe, but small or inside a parallel loop";
}

static const char *line_about(const jit_task *task, const ir_stmt *loop, const char *fate)
{
    return ir_format(loop->module, "tornado: %s:%d: task %s: loop%s%s: %s\n", loop->at.file, loop->at.line,
                     task->name, loop->text ? " " : "", loop->text ? loop->text : "", fate);
}

static const char *after_history(ir_module *module, const char *fate, const ir_history *latest)
{
    return latest ? ir_format(module, "%s; %s", after_history(module, fate, latest->earlier), latest->words)
                  : fate;
}

/* The loops that were fused into it share its fate. Copies of a loop that fared alike get one line. */
static void explain(const jit_task *task, const ir_stmt *loop, const char *fate, ir_name_uses *said)
{
    const char *line = line_about(task, loop, after_history(loop->module, fate, loop->history));
    if (ir_count_name(loop->module, said, line) == 0)
        fputs(line, stderr);
    for (const ir_history *change = loop->history; change; change = change->earlier)
        if (change->absorbed)
            explain(task, change->absorbed, fate, said);
}

static bool is_among(const ir_stmt *loop, ir_list others)
{
    IR_EACH (other, others)
        if (ir_are_copies(other, loop))
            return true;
    return false;
}

int report_loops(const request *r, const compiled *c, ir_list loops)
{
    jit_task *task = r->task;
    bool explains = r->options->explain, has_safe_loop = false;
    /* The members have had their say. A run with a gap won't be used, but cut there. */
    bool is_fused = task->members.count > 0;
    explains &= !is_fused || __builtin_popcount(c->outline.joints) == task->members.count - 1;
    ir_name_uses said = {0};
    ir_list sequential = {0}, counted = {0};
    IR_EACH (loop, loops)
        if (loop->kind == IR_FOR && loop->text)
            ir_append(&counted, loop);
    IR_EACH (loop, loops) {
        /* A copy for a counter that wraps, which next to no task ever takes. */
        if (loop->kind == IR_LOOP && is_among(loop, counted))
            continue;
        bool is_let_down = loop->mark != IR_UNMARKED && obstacle_of(c, loop) && !c->task.context;
        has_safe_loop |= !obstacle_of(c, loop);
        if (explains)
            explain(task, loop, fate_of(c, loop), &said);
        if (!is_let_down || is_among(loop, sequential))
            continue;
        ir_append(&sequential, loop);
        if (!explains && !is_fused)
            warn_once(task, line_about(task, loop, fate_of(c, loop)));
    }
    const ir_function *function = c->task.function;
    const char *line =
        ir_format(function->module, "tornado: %s:%d: task %s has no parallel loop, so it runs in order\n",
                  function->at.file, function->at.line, task->name);
    if (has_safe_loop || sequential.count || c->task.context || is_fused)
        return sequential.count;
    if (explains)
        fputs(line, stderr);
    else
        warn_once(task, line);
    return 0;
}
