/* Stands in for v++. It takes the options that Tornado and the docs use, compiles kernels for the host, and
 * writes an xclbin for the stand-in card. It reads only the simplest declarations, as tornado-cc writes them,
 * and insists on an interface pragma for each parameter. An .xo is the kernel's name and then its source. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <xclbin.h>

#include "support/process.h"
#include "support/words.h"
#include "tests/fpga/stand_in/board.h"

enum {
    MAX_KERNELS = 8,
    MAX_UNITS = 16,
    MAX_PARAMETERS = 256,
    MAX_OPTIONS = 32,
    FIRST_REGISTER = 0x10,
    UNIT_ADDRESS_RANGE = 0x10000,
};

#define fail(format, ...) (printf("ERROR: [v++ 60-1] " format "\n", ##__VA_ARGS__), exit(EXIT_FAILURE))

typedef struct parameter {
    char type[64], name[64];
    bool is_pointer;
    int bytes, offset;
} parameter;

typedef struct kernel {
    const char *name, *source;
    parameter parameters[MAX_PARAMETERS];
    int count;
} kernel;

typedef struct option_list {
    const char *items[MAX_OPTIONS];
    int count;
} option_list;

static struct {
    const char *target, *platform, *kernel, *output;
    bool links, has_log_folder;
    option_list units, banks; /* --connectivity.nk and .sp */
} options = {.target = "hw"};

static char message[4096];
static tornado_pl_error error = {message, sizeof message};

static void must(tornado_pl_status status)
{
    if (status != TORNADO_PL_OK)
        fail("%s", message);
}

static pl_bytes read_file(const char *path)
{
    pl_bytes content;
    must(pl_file_read(path, &content, &error));
    return content;
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        fail("can't write %s", path);
    return file;
}

/* Kernels */

static int bytes_of(const char *type)
{
    if (strchr(type, '*') || strstr(type, "long") || strstr(type, "double"))
        return 8;
    return strstr(type, "char") ? 1 : strstr(type, "short") ? 2 : 4;
}

static void require_pragma(const kernel *k, const char *mode, const char *port)
{
    char pragma[256];
    int length = snprintf(pragma, sizeof pragma, "#pragma HLS interface %s port=%s", mode, port);
    for (const char *found = k->source; (found = strstr(found, pragma)); found++)
        if (strchr(" \n", found[length]))
            return;
    fail("port %s of %s has no %s interface", port, k->name, mode);
}

static void read_parameters(kernel *k)
{
    char opening[128];
    snprintf(opening, sizeof opening, "\nvoid %s(", k->name);
    const char *next = strstr(k->source, opening);
    if (!next)
        fail("there is no kernel %s", k->name);
    next += strlen(opening);
    for (int offset = FIRST_REGISTER; strncmp(next, "void)", 5) != 0 && next[-1] != ')';) {
        next += strspn(next, " \n");
        const char *end = next + strcspn(next, ",)"), *name = end;
        while (name > next && !strchr(" *", name[-1]))
            name--;
        if (!*end || k->count == MAX_PARAMETERS)
            fail("can't read the parameters of %s", k->name);
        parameter *p = &k->parameters[k->count++];
        snprintf(p->type, sizeof p->type, "%.*s", (int)(name - next) - (name[-1] == ' '), next);
        snprintf(p->name, sizeof p->name, "%.*s", (int)(end - name), name);
        p->is_pointer = strchr(p->type, '*');
        p->bytes = bytes_of(p->type);
        p->offset = offset;
        offset += p->bytes == 8 ? 12 : 8;
        require_pragma(k, p->is_pointer ? "m_axi" : "s_axilite", p->name);
        next = end + 1;
    }
}

static void compile(const char *input)
{
    static kernel k;
    k.name = options.kernel;
    k.source = read_file(input).start;
    read_parameters(&k);
    FILE *object = create(options.output);
    fprintf(object, "%s\n%s", k.name, k.source);
    fclose(object);
}

/* The bitstream */

static void write_with_entry(const kernel *k, const char *path)
{
    FILE *file = create(path);
    fprintf(file, "%s\nconst unsigned %s_offsets[] = {", k->source, k->name);
    for (const parameter *p = k->parameters; p < k->parameters + k->count; p++)
        fprintf(file, "%d, ", p->offset);
    fprintf(file, "0};\nvoid %s_start(const char *registers)\n{\n", k->name);
    for (const parameter *p = k->parameters; p < k->parameters + k->count; p++)
        fprintf(file, "%s at%d; __builtin_memcpy(&at%d, registers + %d, %d);\n", p->type, p->offset,
                p->offset, p->offset, p->bytes);
    fprintf(file, "%s(", k->name);
    for (const parameter *p = k->parameters; p < k->parameters + k->count; p++)
        fprintf(file, "%sat%d", p > k->parameters ? ", " : "", p->offset);
    fputs(");\n}\n", file);
    fclose(file);
}

static pl_bytes synthesise(const kernel *kernels, int count)
{
    static pl_path directory, sources[MAX_KERNELS];
    must(pl_directory_create(&directory, &error));
    pl_path logic = pl_path_in(&directory, "logic.so");
    pl_words command = {0};
    /* Kernels from one file each bring all of it. */
    pl_words_split(&command,
                   "cc -std=c11 -O1 -pipe -fPIC -shared -Werror=implicit-function-declaration "
                   "-Werror=incompatible-pointer-types -Wl,-Bsymbolic,--allow-multiple-definition -o");
    pl_words_add(&command, logic.text);
    for (int i = 0; i < count; i++) {
        sources[i] = pl_path_in(&directory, (char[]){(char)('a' + i), '.', 'c', '\0'});
        write_with_entry(&kernels[i], sources[i].text);
        pl_words_add(&command, sources[i].text);
    }
    pl_words_add(&command, "-lm");
    tornado_pl_status status = pl_run_compiler(command.items, &directory, &logic, &error);
    pl_bytes bits = status == TORNADO_PL_OK ? read_file(logic.text) : (pl_bytes){0};
    pl_directory_remove(directory.text);
    pl_words_free(&command);
    must(status);
    return bits;
}

/* The xclbin */

static pl_bytes describe(const kernel *kernels, int count)
{
    pl_bytes xml;
    FILE *text = open_memstream(&xml.start, &xml.count);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<project name=\"test\"><platform><device><core>\n",
          text);
    for (const kernel *k = kernels; k < kernels + count; k++) {
        fprintf(text, "<kernel name=\"%s\">\n", k->name);
        for (const parameter *p = k->parameters; p < k->parameters + k->count; p++)
            fprintf(text,
                    "<arg name=\"%s\" id=\"%d\" addressQualifier=\"%d\" offset=\"%#x\" size=\"%#x\" "
                    "hostSize=\"%#x\" type=\"%s\"/>\n",
                    p->name, (int)(p - k->parameters), p->is_pointer, p->offset, p->bytes < 4 ? 4 : p->bytes,
                    p->bytes, p->type);
        fputs("</kernel>\n", text);
    }
    fputs("</core></device></platform></project>\n", text);
    fclose(text);
    return xml;
}

/* The rest of the option that starts with these two and a colon, or `otherwise`. */
static const char *setting(const option_list *list, const char *first, const char *second,
                           const char *otherwise)
{
    char key[256];
    int length = snprintf(key, sizeof key, "%s%s%s:", first, *second ? "." : "", second);
    for (int i = 0; i < list->count; i++)
        if (strncmp(list->items[i], key, length) == 0)
            return list->items[i] + length;
    return otherwise;
}

static struct {
    int64_t count; /* and its padding */
    struct ip_data rows[MAX_UNITS];
} units;
static struct {
    int64_t count;
    struct mem_data rows[BOARD_BANKS];
} banks = {BOARD_BANKS, {{0}}};
static struct {
    int32_t count;
    struct connection rows[MAX_UNITS * MAX_PARAMETERS];
} wires;

static void add_unit(const kernel *k, const char *name)
{
    if (units.count == MAX_UNITS)
        fail("there are too many compute units");
    struct ip_data *unit = &units.rows[units.count];
    *unit = (struct ip_data){.m_type = IP_KERNEL, .m_base_address = (units.count + 1) * UNIT_ADDRESS_RANGE};
    if (snprintf((char *)unit->m_name, sizeof unit->m_name, "%s:%s", k->name, name) >=
        (int)sizeof unit->m_name)
        fail("the name of compute unit %s is too long", name);
    for (int i = 0; i < k->count; i++) {
        const char *bank = setting(&options.banks, name, k->parameters[i].name, "DDR[0]");
        int index = strncmp(bank, "DDR[", 4) == 0 ? bank[4] - '0' : -1;
        if (index < 0 || index >= BOARD_BANKS)
            fail("there is no bank %s", bank);
        if (k->parameters[i].is_pointer) {
            wires.rows[wires.count++] = (struct connection){i, (int32_t)units.count, index};
            banks.rows[index].m_used = true;
        }
    }
    units.count++;
}

static void connect(const kernel *kernels, int count)
{
    for (int i = 0; i < BOARD_BANKS; i++)
        banks.rows[i] = (struct mem_data){.m_type = MEM_DDR4,
                                          .m_size = 1 << 20,
                                          .m_base_address = (uint64_t)i << 32,
                                          .m_tag = {'b', 'a', 'n', 'k', '0' + i}};
    for (const kernel *k = kernels; k < kernels + count; k++) {
        char *names;
        long wanted = strtol(setting(&options.units, k->name, "", "1"), &names, 10);
        for (long i = 1; i <= wanted; i++) {
            char name[128];
            snprintf(name, sizeof name, "%s_%ld", k->name, i);
            add_unit(k, *names && wanted == 1 ? names + 1 : name);
        }
    }
}

static void write_xclbin(pl_bytes bits, pl_bytes xml)
{
    const struct {
        enum axlf_section_kind kind;
        const void *start;
        size_t bytes;
    } sections[] = {
        {MEM_TOPOLOGY, &banks, sizeof banks},
        {IP_LAYOUT, &units, sizeof units.count + units.count * sizeof *units.rows},
        {CONNECTIVITY, &wires, sizeof wires.count + wires.count * sizeof *wires.rows},
        {EMBEDDED_METADATA, xml.start, xml.count},
        {BITSTREAM, bits.start, bits.count},
    };
    struct axlf top = {.m_magic = "xclbin2", .m_signature_length = -1};
    struct axlf_header *header = &top.m_header;
    *header =
        (struct axlf_header){.m_versionMajor = 2, .m_versionMinor = 1, .m_numSections = PL_COUNT(sections)};
    header->m_mode = strcmp(options.target, "sw_emu") == 0 ? XCLBIN_SW_EMU : XCLBIN_FLAT;
    snprintf((char *)header->m_platformVBNV, sizeof header->m_platformVBNV, "%s", options.platform);
    if (getentropy(header->uuid, sizeof header->uuid) != 0)
        fail("there is no entropy for a UUID");

    FILE *file = create(options.output);
    struct axlf_section_header table[PL_COUNT(sections)] = {0};
    header->m_length = offsetof(struct axlf, m_sections) + sizeof table;
    for (size_t i = 0; i < PL_COUNT(sections); i++) {
        uint64_t offset = (header->m_length + 7) & ~UINT64_C(7);
        table[i] = (struct axlf_section_header){sections[i].kind, "", offset, sections[i].bytes};
        fseek(file, (long)offset, SEEK_SET);
        fwrite(sections[i].start, 1, sections[i].bytes, file);
        header->m_length = offset + sections[i].bytes;
    }
    fseek(file, 0, SEEK_SET);
    fwrite(&top, offsetof(struct axlf, m_sections), 1, file);
    fwrite(table, sizeof table, 1, file);
    if (fclose(file) != 0)
        fail("can't write %s", options.output);
}

static void link_objects(char **inputs, int count)
{
    static kernel kernels[MAX_KERNELS];
    if (count > MAX_KERNELS)
        fail("there are too many kernels");
    for (int i = 0; i < count; i++) {
        char *text = read_file(inputs[i]).start;
        kernels[i].name = strsep(&text, "\n");
        kernels[i].source = text ? text : "";
        read_parameters(&kernels[i]);
    }
    connect(kernels, count);
    if (options.has_log_folder) /* as from Tornado; the build's own calls stay quiet */
        puts("[00:00:00] Run vpl: Step synth: Started");
    fflush(stdout);
    pl_bytes bits = synthesise(kernels, count), xml = describe(kernels, count);
    write_xclbin(bits, xml);
    free(bits.start);
    free(xml.start);
}

/* The command line */

static void add_option(option_list *list, const char *value)
{
    if (list->count == MAX_OPTIONS)
        fail("there are too many options");
    list->items[list->count++] = value;
}

static void read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"compile", no_argument, NULL, 'c'},
        {"link", no_argument, NULL, 'l'},
        {"target", required_argument, NULL, 't'},
        {"platform", required_argument, NULL, 'f'},
        {"kernel", required_argument, NULL, 'k'},
        {"output", required_argument, NULL, 'o'},
        {"connectivity.nk", required_argument, NULL, 'n'},
        {"connectivity.sp", required_argument, NULL, 's'},
        {"config", required_argument, NULL, 'i'},
        {"temp_dir", required_argument, NULL, 'i'},
        {"log_dir", required_argument, NULL, 'g'},
        {"report_dir", required_argument, NULL, 'i'},
        {0},
    };
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "clt:f:k:o:O:j:", known, NULL)) != -1;) {
        if (option == '?')
            fail("unrecognised option '%s'", argv[optind - 1]);
        if (option == 'n' || option == 's')
            add_option(option == 'n' ? &options.units : &options.banks, optarg);
        options.links |= option == 'l';
        options.has_log_folder |= option == 'g';
        options.target = option == 't' ? optarg : options.target;
        options.platform = option == 'f' ? optarg : options.platform;
        options.kernel = option == 'k' ? optarg : options.kernel;
        options.output = option == 'o' ? optarg : options.output;
    }
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    if (!options.platform || !options.output || optind == argc || (!options.links && !options.kernel))
        fail("a platform, an output, an input and, to compile, a kernel are required");
    if (options.links)
        link_objects(argv + optind, argc - optind);
    else
        compile(argv[optind]);
    return EXIT_SUCCESS;
}
