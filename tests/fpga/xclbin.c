/* Damaged xclbins. Each is refused with its cause, or else goes through the real XRT without a crash. */
#include <ert.h>
#include <stdio.h>
#include <stdlib.h>
#include <tornado.h>
#include <xclbin.h>

#include "tests/fpga/card.h"
#include "tests/plugins/rig.h"

static test_rig rig;
static struct axlf *file;
static size_t file_bytes;

static void read_afresh(void)
{
    free(file);
    file = (struct axlf *)read_whole_file(XCLBIN("banks"), &file_bytes);
}

static void open_card(void)
{
    rig = rig_open(tornado_device_find("fpga"));
    read_afresh();
}

SUITE_SETUP(prepare)
{
    suite_before_each(open_card);
}

static struct axlf_section_header *header_of(enum axlf_section_kind kind)
{
    struct axlf_section_header *header = file->m_sections;
    while (header->m_sectionKind != kind)
        header++;
    return header;
}

static void *section(enum axlf_section_kind kind)
{
    return (char *)file + header_of(kind)->m_sectionOffset;
}

#define UNITS ((struct ip_layout *)section(IP_LAYOUT))
#define BANKS ((struct mem_topology *)section(MEM_TOPOLOGY))
#define WIRES ((struct connectivity *)section(CONNECTIVITY))

/* With a copy of just that size, so that a sanitizer sees a read past its end. */
static tornado_pl_status create(size_t bytes, tornado_pl_program **program)
{
    void *copy = malloc(bytes + !bytes);
    ck_assert_ptr_nonnull(copy);
    tornado_pl_source source = {.size = sizeof source,
                                .format = TORNADO_PL_BINARY,
                                .bytes = memcpy(copy, file, bytes),
                                .byte_count = bytes};
    tornado_pl_status status = rig.plugin->program_create(rig.device, &source, program, rig_error());
    free(copy);
    return status;
}

static const char *refusal(size_t bytes)
{
    tornado_pl_program *program;
    ck_assert_int_eq(create(bytes, &program), TORNADO_PL_COMPILE_FAILED);
    return rig_error()->message;
}

#define assert_refused(damage, part)                                                                         \
    do {                                                                                                     \
        damage;                                                                                              \
        assert_contains(refusal(file_bytes), part);                                                          \
        read_afresh();                                                                                       \
    } while (0)

TEST(empty_or_truncated)
{
    assert_contains(refusal(0), "the xclbin is empty");
    for (size_t bytes = 1; bytes < file_bytes; bytes += 1 + bytes / 16)
        assert_contains(refusal(bytes), "the xclbin is truncated");
    assert_contains(refusal(file_bytes - 1), "the xclbin is truncated");
}

TEST(a_damaged_container)
{
    assert_refused(file->m_magic[6] = '0', "it is no xclbin");
    assert_refused(file->m_header.m_length = 100, "sections in 100 bytes");
    assert_refused(file->m_header.m_numSections = 0, "0 sections");
    assert_refused(file->m_header.m_numSections = UINT32_MAX, "4294967295 sections");
    assert_refused(file->m_signature_length = INT32_MAX, "its signature");
    assert_refused(memset(file->m_header.uuid, 0, sizeof(xuid_t)), "no UUID");
    assert_refused(header_of(BITSTREAM)->m_sectionSize++, "section 4 reaches past");
    assert_refused(header_of(IP_LAYOUT)->m_sectionOffset = UINT64_MAX - 8, "section 1 reaches past");
    assert_refused(header_of(IP_LAYOUT)->m_sectionKind = USER_METADATA, "no IP_LAYOUT section");
    assert_refused(header_of(MEM_TOPOLOGY)->m_sectionKind = USER_METADATA, "no MEM_TOPOLOGY section");
    assert_refused(header_of(EMBEDDED_METADATA)->m_sectionKind = USER_METADATA,
                   "no EMBEDDED_METADATA section");
    assert_refused(file->m_header.m_mode = XCLBIN_SW_EMU,
                   "built with \"v++ --target sw_emu\", but XRT runs hw");
}

TEST(damaged_tables)
{
    assert_refused(UNITS->m_count++, "IP_LAYOUT section claims 5 entries");
    assert_refused(BANKS->m_count = -1, "MEM_TOPOLOGY section claims");
    assert_refused(header_of(CONNECTIVITY)->m_sectionSize = 3, "CONNECTIVITY section is cut short");
    assert_refused(memset(UNITS->m_ip_data->m_name, 'a', 64), "has no end");
    assert_refused(WIRES->m_connection->arg_index = -1, "joins argument -1");
    assert_refused(WIRES->m_connection->m_ip_layout_index = 4, "of compute unit 4");
    assert_refused(WIRES->m_connection->mem_data_index = 4, "to memory bank 4");
    assert_refused(WIRES->m_count = 0, "argument 'c' of kernel 'sum_of' is wired to no memory bank");
    assert_refused(BANKS->m_mem_data->m_used = 0,
                   "argument 'x' of kernel 'times' is wired to no memory bank");
}

/* The file keeps its length, as the bitstream comes last and isn't loaded. */
static void set_metadata(const char *text)
{
    ck_assert_uint_lt(strlen(text), header_of(EMBEDDED_METADATA)->m_sectionSize);
    memcpy(section(EMBEDDED_METADATA), text, strlen(text) + 1);
}

#define CORE(kernels) "<project><platform><device><core>" kernels "</core></device></platform></project>"
#define KERNEL(arguments) CORE("<kernel name='times'>" arguments "</kernel>")
#define ARGUMENT(id, qualifier, offset, size)                                                                \
    "<arg name='a' id='" id "' addressQualifier='" qualifier "' offset='" offset "' size='" size             \
    "' hostSize='" size "'/>"
#define EIGHT(text) text text text text text text text text

static const struct {
    const char *text, *message;
} bad_metadata[] = {
    {"", "line 1 of its metadata isn't XML"},
    {"<project>\n<platform>", "line 2 of its metadata isn't XML"},
    {"<!DOCTYPE a [<!ENTITY b 'c'>]><project/>", "DOCTYPE"},
    {"<a>" EIGHT(EIGHT("<a>")), "nested more than 64 deep"},
    {"<project><kernel name='times'/></project>", "lists no kernel"},
    {CORE("<kernel/>"), "name is missing or too long"},
    {CORE("<kernel name='a'/><kernel name='a'/>"), "kernel 'a' twice"},
    {KERNEL(ARGUMENT("1", "0", "16", "4")), "lacks argument 0"},
    {KERNEL(ARGUMENT("-1", "0", "16", "4")), "lacks a valid id"},
    {KERNEL(ARGUMENT("0", "5", "16", "4")), "lacks a valid id"},
    {KERNEL(ARGUMENT("0", "0", "0xfdc", "8")), "lacks a valid id"},
    {KERNEL(ARGUMENT("", "0", "0x100000010", "4")), "lacks a valid id"},
    {KERNEL(ARGUMENT("0", "0", "0", "4")), "impossible registers"},
    {KERNEL(ARGUMENT("0", "1", "16", "16")), "impossible registers"},
    {KERNEL(ARGUMENT("0", "0", "16", "4000") ARGUMENT("0", "0", "16", "4000")), "impossible registers"},
};

TEST(damaged_metadata)
{
    for (int i = 0; i < COUNT_OF(bad_metadata); i++)
        assert_refused(set_metadata(bad_metadata[i].text), bad_metadata[i].message);
}

TEST(describes_structs_and_streams)
{
    set_metadata(KERNEL(ARGUMENT("0", "1", "16", "8") ARGUMENT("2", "4", "0", "8") ARGUMENT(
        "1", "0", "32", "4") ARGUMENT("1", "0", "36", "8") ARGUMENT("", "0", "64", "4")));
    tornado_pl_program *program;
    ck_assert_int_eq(create(file_bytes, &program), TORNADO_PL_OK);
    tornado_pl_kernel *kernel = rig_kernel(&rig, program, "times");
    tornado_pl_parameter record = {.size = sizeof record}, stream = record;
    MUST(&rig, kernel_parameter, program, kernel, 1, &record);
    MUST(&rig, kernel_parameter, program, kernel, 2, &stream);
    ck_assert(record.kind == TORNADO_PL_SCALAR && record.bytes == 12 && stream.kind == TORNADO_PL_SPECIAL);
}

/* The card lets the run end without executing its logic. */
static tornado_pl_status launch_times(tornado_pl_program *program, tornado_pl_buffer *buffer)
{
    int zero = 0;
    const tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(zero), SCALAR(zero)};
    tornado_pl_kernel *kernel;
    card()->next_run_state = ERT_CMD_STATE_COMPLETED;
    return rig.plugin->kernel_get(program, "times", &kernel, rig_error())
               ?: rig.plugin->launch(rig.queue, kernel, &LAUNCH(1, arguments), rig_error());
}

TEST(a_changed_file_with_the_loaded_uuid)
{
    tornado_pl_program *first, *second;
    ck_assert_int_eq(create(file_bytes, &first), TORNADO_PL_OK);
    file->m_header.m_timeStamp++;
    ck_assert_int_eq(create(file_bytes, &second), TORNADO_PL_OK);
    ck_assert_int_eq(launch_times(first, NULL), TORNADO_PL_OK);
    ck_assert_int_eq(launch_times(second, NULL), TORNADO_PL_FAILED);
    assert_contains(rig_error()->message, "the UUID of the loaded one");
}

/* TORNADO_TEST_ROUNDS asks for more. */
TEST(what_passes_our_checks_does_not_crash_xrt)
{
    const char *setting = getenv("TORNADO_TEST_ROUNDS");
    long rounds = setting ? strtol(setting, NULL, 10) : 400, runs = 0;
    tornado_pl_buffer *buffer = rig_buffer(&rig, "kept", 5);
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr)); /* XRT's log */
    unsigned seed = 1;
    for (long round = 1; round <= rounds; round++) {
        read_afresh();
        memcpy(file->m_header.uuid, &round, sizeof round);
        size_t first = offsetof(struct axlf, m_sections),
               bitstream = (char *)header_of(BITSTREAM) - (char *)file;
        size_t end = header_of(BITSTREAM)->m_sectionOffset;
        for (int changes = 1 + rand_r(&seed) % 3; changes > 0; changes--) {
            size_t place = first + rand_r(&seed) % (end - first);
            /* The card's own logic stays whole: it is code that this process runs. */
            if (place < bitstream || place >= bitstream + sizeof(struct axlf_section_header))
                ((char *)file)[place] = (char)(rand_r(&seed) % 2 ? rand_r(&seed)
                                                                 : "\0\1\x1a\x1b"
                                                                   "019f"[rand_r(&seed) % 8]);
        }
        tornado_pl_program *program;
        if (create(file_bytes, &program) != TORNADO_PL_OK)
            continue;
        runs += launch_times(program, buffer) == TORNADO_PL_OK;
        rig.plugin->program_destroy(program);
    }
    ck_assert_int_gt(runs, rounds / 10);
    char text[5];
    rig_read(&rig, text, buffer, sizeof text);
    ck_assert_str_eq(text, "kept");
    rig.plugin->buffer_free(rig.device, buffer);
}
