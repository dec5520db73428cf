/* The command line: options, and the cases that it names. */
#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/contender.h"

static const char usage[] =
    "Usage: tornado-bench [OPTION]... [WORKLOAD [SIZE]...]...\n"
    "Times Tornado beside its peers, and checks every result. The default is every workload.\n"
    "A size is as 1000 or 300x500. \"baselines\" names the workloads with a *. A LIST has commas.\n"
    "\n"
    "  --device LIST    default: each back end's first GPU, and cpu\n"
    "  --size LIST      of small, large, uneven and tiny (default: the first three)\n"
    "  --without LIST   of cuda, cublas, cub, openmp, fast-math, openblas, unguarded and tornado_run;\n"
    "                   or peers, for all of them\n"
    "  --with LIST      brings some back, or adds torch, autotuned, or unguarded for every workload\n"
    "  --seconds S      time to spend on each measurement (default: 0.02 on GPUs, 0.1 on CPUs)\n"
    "  --host-clock     time GPUs by the host's clock, too\n"
    "  --sequence       run all sizes in one process, where later ones get general code\n"
    "  --jobs N         cases to prepare at once (default: by cores and memory)\n"
    "  --markdown FILE  write the tables there as well\n"
    "  --chart FILE     write an SVG chart of the large sizes\n"
    "  --show PEER      print that peer's sources, and run nothing\n"
    "  --help           print this text\n"
    "\n"
    "The exit status is 1 for a failure or a wrong result, 2 for a wrong command line, 3 for a missed "
    "target.\n";

const char *const scale_names[GIVEN] = {"small", "large", "uneven", "tiny"};

static struct {
    const bench_workload *workload;
    const char *text;
} registered[MAX_WORKLOADS];
static int workload_count;

void workload_register(const bench_workload *workload, const char *text)
{
    if (workload_count == MAX_WORKLOADS)
        bench_die("too many workloads");
    registered[workload_count].workload = workload;
    registered[workload_count++].text = text;
}

const char *workload_text(const bench_workload *workload)
{
    int i = 0;
    while (registered[i].workload != workload)
        i++;
    return registered[i].text;
}

/* Cases */

/* One number stands for all dimensions. */
static void read_size(bench_case *into, const char *text)
{
    const bench_workload *workload = into->workload;
    int wanted = word_count(workload->dimensions), count = 0;
    char *rest = NULL;
    do {
        long value = strtol(count ? rest + 1 : text, &rest, 10);
        if (value < 1 || value > INT_MAX)
            bench_die("\"%s\" is no size: each number must be from 1 to %d", text, INT_MAX);
        into->size[count++] = (int)value;
    } while (count < wanted && tolower((unsigned char)*rest) == 'x');
    if (*rest || (count != 1 && count != wanted))
        bench_die("\"%s\" is no size for %s, whose dimensions are: %s", text, workload->name,
                  workload->dimensions);
    for (; count < wanted; count++)
        into->size[count] = into->size[0];
}

static void add_case(bench_session *session, bench_case added, const char *size)
{
    if (session->case_count == MAX_CASES)
        bench_die("too many sizes");
    read_size(&added, size);
    /* Only a task's first size is compiled in, so a round has each workload once. */
    for (const bench_case *c = session->cases; c < session->cases + session->case_count; c++)
        if (c->workload == added.workload && c->side == added.side && c->round >= added.round)
            added.round = c->round + 1;
    session->cases[session->case_count++] = added;
}

static void add_scales(bench_session *session, const bench_workload *workload, unsigned scales)
{
    for (bench_side side = 0; side < SIDES; side++) {
        const bench_sizes *own = side == GPU ? &workload->gpu : &workload->cpu;
        const char *sizes[GIVEN] = {own->small, own->large, own->uneven, workload->tiny};
        for (bench_scale scale = 0; scale < GIVEN; scale++)
            if (scales & 1U << scale && sizes[scale])
                add_case(session,
                         (bench_case){.workload = workload, .side = side, .scale = scale, .round = scale},
                         sizes[scale]);
    }
}

/* Adds the workloads that `name` means, which is all if it is NULL. */
static void add_workloads(bench_session *session, const char *name, char **sizes, int size_count,
                          unsigned scales)
{
    bool found = false;
    for (int i = 0; i < workload_count; i++) {
        const bench_workload *workload = registered[i].workload;
        if (name && strcasecmp(name, workload->name) != 0 &&
            (workload->group != BASELINE || strcasecmp(name, "baselines") != 0))
            continue;
        found = true;
        if (!size_count)
            add_scales(session, workload, scales);
        for (int k = 0; k < size_count; k++)
            for (bench_side side = 0; side < SIDES; side++)
                add_case(session, (bench_case){.workload = workload, .side = side, .scale = GIVEN}, sizes[k]);
    }
    if (!found)
        bench_die("there is no workload \"%s\"; see --help", name);
}

static void read_cases(bench_session *session, char **words, unsigned scales)
{
    if (!*words)
        add_workloads(session, NULL, NULL, 0, scales);
    while (*words) {
        const char *name = *words++;
        int size_count = 0;
        while (words[size_count] && isdigit((unsigned char)*words[size_count]))
            size_count++;
        add_workloads(session, name, words, size_count, scales);
        words += size_count;
    }
}

/* Options */

static int find_peer(const char *name)
{
    for (int i = 0; peer_kinds[i]; i++)
        if (strcasecmp(peer_kinds[i]->name, name) == 0)
            return i;
    bench_die("there is no peer \"%s\"; see --help", name);
}

static unsigned peer_bits(const char *name)
{
    return strcasecmp(name, "peers") == 0 ? ~0U : 1U << find_peer(name);
}

static unsigned scale_bit(const char *name)
{
    for (bench_scale scale = 0; scale < GIVEN; scale++)
        if (strcasecmp(scale_names[scale], name) == 0)
            return 1U << scale;
    bench_die("--size: \"%s\" is none of small, large, uneven and tiny; numbers go after a workload", name);
}

static unsigned read_list(char *list, unsigned (*bits_of)(const char *name))
{
    unsigned bits = 0;
    for (const char *name = strtok(list, ", "); name; name = strtok(NULL, ", "))
        bits |= bits_of(name);
    return bits;
}

static void read_devices(bench_options *options, char *list)
{
    for (const char *name = strtok(list, ", "); name; name = strtok(NULL, ", ")) {
        if (options->device_count == MAX_DEVICES)
            bench_die("too many devices");
        options->devices[options->device_count++] = name;
    }
}

static double read_number(const char *option, const char *text, int least, int most)
{
    char *rest;
    double number = strtod(text, &rest);
    if (rest == text || *rest || !(number >= least && number <= most))
        bench_die("--%s: \"%s\" is no number from %d to %d", option, text, least, most);
    return number;
}

static void print_help(void)
{
    printf("%s\nWorkloads, with their dimensions:\n", usage);
    for (int i = 0; i < workload_count; i++) {
        const bench_workload *workload = registered[i].workload;
        printf("%c %-20s%s\n", workload->group == BASELINE ? '*' : ' ', workload->name, workload->dimensions);
    }
}

void options_read(bench_session *session, int argc, char **argv)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'},
        {"size", required_argument, NULL, 'z'},
        {"without", required_argument, NULL, 'o'},
        {"with", required_argument, NULL, 'w'},
        {"seconds", required_argument, NULL, 's'},
        {"host-clock", no_argument, NULL, 'k'},
        {"sequence", no_argument, NULL, 'q'},
        {"jobs", required_argument, NULL, 'j'},
        {"markdown", required_argument, NULL, 'm'},
        {"chart", required_argument, NULL, 'c'},
        {"show", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bench_options *options = &session->options;
    *options = (bench_options){.seconds = {[GPU] = 0.02, [CPU] = 0.1}};
    unsigned scales = 0;
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 'd':
            read_devices(options, optarg);
            break;
        case 'z':
            scales |= read_list(optarg, scale_bit);
            break;
        case 'o':
            options->without |= read_list(optarg, peer_bits);
            break;
        case 'w':
            options->with |= read_list(optarg, peer_bits);
            break;
        case 's':
            options->seconds[GPU] = options->seconds[CPU] = read_number("seconds", optarg, 0, 3600);
            break;
        case 'k':
            options->host_clock = true;
            break;
        case 'q':
            options->in_sequence = true;
            break;
        case 'j':
            options->jobs = (int)read_number("jobs", optarg, 1, MAX_CASES);
            break;
        case 'm':
            options->markdown = optarg;
            break;
        case 'c':
            options->chart = optarg;
            break;
        case 'p':
            options->shown = peer_kinds[find_peer(optarg)];
            break;
        case 'h':
            print_help();
            exit(0);
        default:
            bench_die("see --help");
        }
    }
    read_cases(session, argv + optind, scales ? scales : 1U << SMALL | 1U << LARGE | 1U << UNEVEN);
}
