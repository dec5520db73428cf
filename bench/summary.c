/* Sets the results against the targets. Each figure says how many cases it covers, as a run may be partial.
 */
#include <string.h>

#include "bench/contender.h"

typedef struct judge {
    FILE *file;
    const bench_session *session;
    bool has_head, missed;
} judge;

typedef enum figure_kind {
    GEOMETRIC_MEAN,
    WORST,
} figure_kind;

/* A target over many cases. */
typedef struct goal {
    const char *text;
    figure_kind kind;
    bench_side side;
    const char *device, *peer;
    /* One case's ratio, or 0 if it doesn't count. */
    double (*ratio)(const bench_session *session, const struct goal *g, const bench_case *of);
    double least;
} goal;

static double speedup(const bench_session *session, const goal *g, const bench_case *of)
{
    return case_speedup(session, of, g->device, g->peer);
}

/* Direct CUDA is so slow at the histogram that it would carry the mean. */
static double baseline_speedup(const bench_session *session, const goal *g, const bench_case *of)
{
    bool counts =
        of->workload->group == BASELINE && of->scale == LARGE && strcmp(of->workload->name, "histogram") != 0;
    return counts ? speedup(session, g, of) : 0;
}

static double uneven_rate(const bench_session *session, const goal *g, const bench_case *of)
{
    if (of->scale != UNEVEN || case_seconds(session, of, g->device) == 0)
        return 0;
    for (const bench_case *even = session->cases; even < session->cases + session->case_count; even++)
        if (even->workload == of->workload && even->side == of->side && even->scale == LARGE && even->done)
            return of->operations / even->operations * case_seconds(session, even, g->device) /
                   case_seconds(session, of, g->device);
    return 0;
}

static const goal goals[] = {
    {"`ptx` against `cuda`, large baselines but the histogram", GEOMETRIC_MEAN, GPU, "ptx", "cuda",
     baseline_speedup, 3},
    {"`ptx` against `cuda`", WORST, GPU, "ptx", "cuda", speedup, 0.95},
    {"`ptx`, uneven size's rate against the large one's", WORST, GPU, "ptx", NULL, uneven_rate, 0.75},
    {"`opencl` against `ptx`", GEOMETRIC_MEAN, GPU, "opencl", "ptx", speedup, 1 / 1.25},
    {"`cpu` against `openmp`", GEOMETRIC_MEAN, CPU, "cpu", "openmp", speedup, 3},
    {"`cpu` against `fast-math`", GEOMETRIC_MEAN, CPU, "cpu", "fast-math", speedup, 1.5},
    {"`cpu` against `openmp`", WORST, CPU, "cpu", "openmp", speedup, 0.95},
};

static bool is_judged(const bench_case *c)
{
    return c->scale <= UNEVEN && c->workload->group != OWN_TARGETS_ONLY;
}

/* A `reached` of NaN wasn't measured. */
static void print_line(judge *j, const char *text, double bound, bool is_upper, double reached,
                       const char *note)
{
    if (!j->has_head)
        fprintf(j->file, "\n| %-58s | Needs    | Reached | Verdict      | Figure\n|---|---|--:|---|---\n",
                "Target");
    j->has_head = true;
    fprintf(j->file, "| %-58s | %s %.2fx | ", text, is_upper ? "<=" : ">=", bound);
    if (isnan(reached)) {
        fputs("        | not measured |\n", j->file);
        return;
    }
    bool met = is_upper ? reached <= bound : reached >= bound;
    fprintf(j->file, "%6.2fx | %-12s | %s\n", reached, met ? "met" : "MISSED", note);
    j->missed |= !met;
}

static void judge_own_targets(judge *j, const bench_case *c)
{
    for (const bench_target *target = c->workload->targets; target->peer; target++) {
        if (case_seconds(j->session, c, target->device) == 0)
            continue;
        char text[160];
        snprintf(text, sizeof text, "`%s` against `%s`, %s", target->device, target->peer,
                 case_label(c).text);
        double ratio = case_speedup(j->session, c, target->device, target->peer);
        print_line(j, text, target->ratio, false, ratio > 0 ? ratio : NAN, "");
    }
}

typedef struct tally {
    int cases; /* whether they were measured or not */
    int count, below;
    double logarithms, least;
    const bench_case *worst;
} tally;

static tally add_up(const bench_session *session, const goal *g, bool large_only)
{
    tally t = {.least = NAN};
    for (const bench_case *c = session->cases; c < session->cases + session->case_count; c++) {
        if (c->side != g->side || !is_judged(c) || (large_only && c->scale != LARGE))
            continue;
        t.cases++;
        double ratio = g->ratio(session, g, c);
        if (ratio == 0)
            continue;
        t.count++;
        t.below += ratio < g->least;
        t.logarithms += log(ratio);
        if (!t.worst || ratio < t.least) {
            t.least = ratio;
            t.worst = c;
        }
    }
    return t;
}

static double mean_of(tally t)
{
    return t.count ? exp(t.logarithms / t.count) : NAN;
}

static void judge_goal(judge *j, const goal *g)
{
    tally all = add_up(j->session, g, false), large = add_up(j->session, g, true);
    char note[160];
    if (g->kind == WORST && all.worst)
        snprintf(note, sizeof note, "the worst of %d, %s; %d below", all.count, case_label(all.worst).text,
                 all.below);
    else if (large.count && large.count < all.count)
        snprintf(note, sizeof note, "the geometric mean of %d; %.2fx for the large alone", all.count,
                 mean_of(large));
    else
        snprintf(note, sizeof note, "the geometric mean of %d", all.count);
    if (all.cases)
        print_line(j, g->text, g->least, false, g->kind == WORST ? all.least : mean_of(all), note);
}

static void judge_scratch(judge *j)
{
    const bench_session *session = j->session;
    double most = -1;
    char note[160];
    for (const bench_case *c = session->cases; c < session->cases + session->case_count; c++)
        for (int i = 0; is_judged(c) && i < session->column_count[c->side]; i++) {
            const bench_column *column = &session->columns[c->side][i];
            double bytes = fmax(0, c->results[i].scratch_bytes),
                   share = bytes / fmax(c->data_bytes / 10, 16e6);
            if (column->kind != &plan_kind || c->results[i].seconds == 0 || share <= most)
                continue;
            most = share;
            snprintf(note, sizeof note, "the worst, %s on `%s`: %.1f MB", case_label(c).text, column->name,
                     bytes / 1e6);
        }
    if (most >= 0)
        print_line(j, "Scratch memory against 10% of the data, or 16 MB", 1, true, most, note);
}

bool summary_print(FILE *file, const bench_session *session)
{
    judge j = {.file = file, .session = session};
    for (bench_side side = 0; side < SIDES; side++) {
        for (const bench_case *c = session->cases; c < session->cases + session->case_count; c++)
            if (c->side == side && c->scale == LARGE)
                judge_own_targets(&j, c);
        for (int i = 0; i < COUNT_OF(goals); i++)
            if (goals[i].side == side)
                judge_goal(&j, &goals[i]);
    }
    judge_scratch(&j);
    return !j.missed;
}
