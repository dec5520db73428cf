/* An SVG chart of the large sizes: for each side, Tornado's speed against the same loops without it. */
#include <string.h>

#include "bench/bench.h"

/* In pixels. The axis is logarithmic, and bars start at 1x. */
enum {
    PANEL_WIDTH = 440,
    LABEL_END = 130,
    ORIGIN = 190,
    DECADE = 85,
    TOP = 66,
    ROW = 19,
    BOTTOM = 30,
};

static const struct {
    const char *peer, *title, *colour;
} panels[SIDES] = {
    [GPU] = {"cuda", "Speed against direct CUDA", "#2f7d4f"},
    [CPU] = {"openmp", "Speed against OpenMP", "#2b6cb0"},
};

static double speedup_of(const bench_session *session, const bench_case *c, bench_side side)
{
    if (c->side != side || c->scale != LARGE || c->workload->group == OWN_TARGETS_ONLY)
        return 0;
    return case_speedup(session, c, session->columns[side][0].device->backend, panels[side].peer);
}

static int bar_count(const bench_session *session, bench_side side)
{
    int count = 0;
    for (int i = 0; i < session->case_count; i++)
        count += speedup_of(session, &session->cases[i], side) > 0;
    return count;
}

/* Bars that would leave the panel are cut short. */
static double place_of(double speedup)
{
    return ORIGIN + DECADE * log10(fmin(fmax(speedup, 0.25), 250));
}

static void print_escaped(FILE *file, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
}

static void print_panel(FILE *file, const bench_session *session, bench_side side, int left, int bottom)
{
    fprintf(file, "<g transform='translate(%d)'>\n", left);
    fprintf(file, "<text x='16' y='26' font-size='15' font-weight='bold'>%s</text>\n", panels[side].title);
    fputs("<text x='16' y='45' fill='#666'>", file);
    print_escaped(file, session->columns[side][0].device->name);
    fputs("</text>\n", file);
    for (int tick = 1; tick <= 100; tick *= 10) {
        fprintf(file, "<path d='M%.0f %dV%d' stroke='#ccc'/>", place_of(tick), TOP - 6, bottom);
        fprintf(file, "<text x='%.0f' y='%d' text-anchor='middle' fill='#666'>%dx</text>\n", place_of(tick),
                bottom + 16, tick);
    }
    int y = TOP;
    for (const bench_case *c = session->cases; c < session->cases + session->case_count; c++) {
        double speedup = speedup_of(session, c, side);
        if (speedup == 0)
            continue;
        double from = fmin(ORIGIN, place_of(speedup)), to = fmax(ORIGIN, place_of(speedup));
        fprintf(file, "<text x='%d' y='%d' text-anchor='end'>%s</text>", LABEL_END, y + 11,
                c->workload->name);
        fprintf(file, "<rect x='%.1f' y='%d' width='%.1f' height='13' fill='%s'/>", from, y, to - from,
                speedup < 1 ? "#c0392b" : panels[side].colour);
        fprintf(file, "<text x='%.1f' y='%d'>%.*fx</text>\n", to + 5, y + 11,
                speedup < 1    ? 2
                : speedup < 10 ? 1
                               : 0,
                speedup);
        y += ROW;
    }
    fputs("</g>\n", file);
}

void chart_print(FILE *file, const bench_session *session)
{
    int bars[SIDES] = {bar_count(session, GPU), bar_count(session, CPU)};
    int bottom = TOP + ROW * (bars[GPU] > bars[CPU] ? bars[GPU] : bars[CPU]);
    int width = PANEL_WIDTH * (bars[GPU] && bars[CPU] ? 2 : 1), left = 0;
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
            "font-size='12'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, bottom + BOTTOM);
    for (bench_side side = 0; side < SIDES; side++)
        if (bars[side]) {
            print_panel(file, session, side, left, bottom);
            left += PANEL_WIDTH;
        }
    fputs("</svg>\n", file);
}
