/* The tables, as Markdown whose columns line up in a terminal too. */
#include <string.h>

#include "bench/contender.h"

enum {
    LABEL_WIDTH = 28,
    SCALE_WIDTH = 6,
    TIME_WIDTH = 11,
    PEER_WIDTH = 16,
};

bench_label case_label(const bench_case *of)
{
    bench_label label;
    int length = snprintf(label.text, sizeof label.text, "%.32s", of->workload->name);
    for (int i = 0; i < word_count(of->workload->dimensions); i++)
        length +=
            snprintf(label.text + length, sizeof label.text - length, "%c%d", i ? 'x' : ' ', of->size[i]);
    return label;
}

double case_seconds(const bench_session *session, const bench_case *of, const char *name)
{
    for (int i = 0; i < session->column_count[of->side]; i++) {
        const bench_column *column = &session->columns[of->side][i];
        if (strcmp(column->kind == &plan_kind ? column->device->backend : column->name, name) == 0)
            return of->results[i].seconds;
    }
    return 0;
}

double case_speedup(const bench_session *session, const bench_case *of, const char *name, const char *peer)
{
    double own = case_seconds(session, of, name);
    return own > 0 ? case_seconds(session, of, peer) / own : 0;
}

static bool has_ratio(const bench_column *column)
{
    return column->kind != &plan_kind && !column->kind->copies;
}

static int width_of(const bench_column *column)
{
    return has_ratio(column) ? PEER_WIDTH : TIME_WIDTH;
}

void table_print_head(FILE *file, const bench_session *session, bench_side side)
{
    static const char rule[] = "--------------------------------";
    const bench_column *columns = session->columns[side], *end = columns + session->column_count[side];
    fprintf(file, "\n%s", columns->device->name);
    if (side == CPU)
        fprintf(file, ", %d threads", session->machine.threads);
    fprintf(file, ". Milliseconds, and how many times as fast `%s` is.\n\n", columns->name);
    fprintf(file, "| %-*s | %-*s |", LABEL_WIDTH, "Workload", SCALE_WIDTH, "Size");
    for (const bench_column *column = columns; column < end; column++)
        fprintf(file, " %*s |", width_of(column), column->name);
    fprintf(file, "\n|%.*s|%.*s|", LABEL_WIDTH + 2, rule, SCALE_WIDTH + 2, rule);
    for (const bench_column *column = columns; column < end; column++)
        fprintf(file, "%.*s:|", width_of(column) + 1, rule);
    fputc('\n', file);
}

/* For three significant digits, with no exponent. */
static int decimals(double number)
{
    return (int)fmax(0, 2 - floor(log10(number)));
}

static void print_cell(FILE *file, const bench_column *column, const bench_result *result, double own_seconds)
{
    char text[64] = "";
    double milliseconds = result->seconds * 1e3;
    if (result->failed) {
        strcpy(text, "FAILED");
    } else if (milliseconds > 0) {
        int length = snprintf(text, sizeof text, "%.*f", decimals(milliseconds), milliseconds);
        double ratio = result->seconds / own_seconds;
        if (has_ratio(column) && own_seconds > 0)
            snprintf(text + length, sizeof text - length, " (%.*fx)", ratio < 1 ? 2 : decimals(ratio), ratio);
    }
    fprintf(file, " %*s |", width_of(column), text);
}

void table_print_row(FILE *file, const bench_session *session, const bench_case *row)
{
    fprintf(file, "| %-*s | %-*s |", LABEL_WIDTH, case_label(row).text, SCALE_WIDTH,
            row->scale == GIVEN ? "" : scale_names[row->scale]);
    for (int i = 0; i < session->column_count[row->side]; i++)
        print_cell(file, &session->columns[row->side][i], &row->results[i], row->results[0].seconds);
    fputc('\n', file);
}
