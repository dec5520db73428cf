/* The container and its binary tables. Structs are copied out, as a damaged file aligns nothing. */
#include "plugins/fpga/xclbin.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xclbin.h>

enum {
    MAX_BANKS = 256, /* XRT keeps a set of this size for each argument */
    MAX_IPS = 4096,
    MAX_CONNECTIONS = 1 << 16,
};

typedef struct extent {
    const char *start; /* NULL if the section is absent */
    uint64_t bytes;
} extent;

/* A section that is a count, and then rows of one size. */
typedef struct table {
    const char *rows; /* NULL if the section is absent */
    size_t row_bytes;
    uint32_t count;
} table;

typedef struct table_layout {
    enum axlf_section_kind kind;
    uint32_t max_count;
    const char *name;
    size_t count_bytes, first_row, row_bytes;
} table_layout;

#define LAYOUT(kind, type, rows, max_count)                                                                  \
    {kind,                                                                                                   \
     max_count,                                                                                              \
     #kind,                                                                                                  \
     sizeof((struct type){0}.m_count),                                                                       \
     offsetof(struct type, rows),                                                                            \
     sizeof((struct type){0}.rows[0])}

enum {
    IPS,
    BANKS,
    WIRES,
    GROUPED_BANKS,
    GROUPED_WIRES,
    CLOCKS,
    DEBUG_IPS,
    TABLE_COUNT
};

static const table_layout layouts[TABLE_COUNT] = {
    [IPS] = LAYOUT(IP_LAYOUT, ip_layout, m_ip_data, MAX_IPS),
    [BANKS] = LAYOUT(MEM_TOPOLOGY, mem_topology, m_mem_data, MAX_BANKS),
    [WIRES] = LAYOUT(CONNECTIVITY, connectivity, m_connection, MAX_CONNECTIONS),
    [GROUPED_BANKS] = LAYOUT(ASK_GROUP_TOPOLOGY, mem_topology, m_mem_data, MAX_BANKS),
    [GROUPED_WIRES] = LAYOUT(ASK_GROUP_CONNECTIVITY, connectivity, m_connection, MAX_CONNECTIONS),
    [CLOCKS] = LAYOUT(CLOCK_FREQ_TOPOLOGY, clock_freq_topology, m_clock_freq, INT16_MAX),
    [DEBUG_IPS] = LAYOUT(DEBUG_IP_LAYOUT, debug_ip_layout, m_debug_ip_data, UINT16_MAX),
};

typedef struct reader {
    const char *bytes;
    struct axlf top;
    table tables[TABLE_COUNT];
    tornado_pl_error *error;
} reader;

#define ROW(type, from, index)                                                                               \
    (*(struct type *)memcpy(&(struct type){0}, (from).rows + (index) * (from).row_bytes, sizeof(struct type)))

const char *xclbin_target_name(xclbin_target target)
{
    static const char *const names[] = {"hw", "hw_emu", "sw_emu"};
    return names[target];
}

/* The container */

static table sections_of(const reader *r)
{
    return (table){r->bytes + offsetof(struct axlf, m_sections), sizeof(struct axlf_section_header),
                   r->top.m_header.m_numSections};
}

static tornado_pl_status check_container(reader *r, size_t count)
{
    static const char magic[] = "xclbin2";
    if (count == 0)
        return pl_fail(r->error, TORNADO_PL_COMPILE_FAILED, "the xclbin is empty");
    if (memcmp(r->bytes, magic, count < sizeof magic ? count : sizeof magic) != 0)
        return pl_fail(r->error, TORNADO_PL_COMPILE_FAILED, "it is no xclbin: it doesn't start with \"%s\"",
                       magic);
    if (count < sizeof r->top)
        return pl_fail(r->error, TORNADO_PL_COMPILE_FAILED,
                       "the xclbin is truncated: its %zu bytes end within its header", count);
    memcpy(&r->top, r->bytes, sizeof r->top);
    uint64_t length = r->top.m_header.m_length;
    if (length > count)
        return pl_fail(r->error, TORNADO_PL_COMPILE_FAILED,
                       "the xclbin is truncated: it has %zu of its %" PRIu64 " bytes", count, length);

    table sections = sections_of(r);
    uint64_t header_bytes = offsetof(struct axlf, m_sections) + sections.count * sections.row_bytes;
    if (sections.count == 0 || sections.count > XCLBIN_MAX_NUM_SECTION || header_bytes > length)
        return xclbin_corrupt(r->error, "it claims %" PRIu32 " sections in %" PRIu64 " bytes", sections.count,
                              length);
    if (r->top.m_signature_length > 0 && (uint64_t)r->top.m_signature_length > length - header_bytes)
        return xclbin_corrupt(r->error, "its signature is longer than the file");
    for (uint32_t i = 0; i < sections.count; i++) {
        struct axlf_section_header section = ROW(axlf_section_header, sections, i);
        if (section.m_sectionOffset > length || section.m_sectionSize > length - section.m_sectionOffset)
            return xclbin_corrupt(r->error, "section %" PRIu32 " reaches past its end", i);
    }
    return TORNADO_PL_OK;
}

/* The first of its kind, as in XRT. */
static extent find_section(const reader *r, enum axlf_section_kind kind)
{
    table sections = sections_of(r);
    for (uint32_t i = 0; i < sections.count; i++) {
        struct axlf_section_header section = ROW(axlf_section_header, sections, i);
        if (section.m_sectionKind == kind)
            return (extent){r->bytes + section.m_sectionOffset, section.m_sectionSize};
    }
    return (extent){0};
}

static tornado_pl_status find_table(const reader *r, const table_layout *layout, table *found)
{
    extent section = find_section(r, layout->kind);
    if (!section.start)
        return TORNADO_PL_OK;
    if (section.bytes < layout->count_bytes)
        return xclbin_corrupt(r->error, "its %s section is cut short", layout->name);
    uint32_t count = 0;
    memcpy(&count, section.start, layout->count_bytes);
    if (count > layout->max_count || (count && layout->first_row + count * layout->row_bytes > section.bytes))
        return xclbin_corrupt(r->error, "its %s section claims %" PRIu32 " entries in %" PRIu64 " bytes",
                              layout->name, count, section.bytes);
    *found = (table){section.start + (count ? layout->first_row : 0), layout->row_bytes, count};
    return TORNADO_PL_OK;
}

/* The tables */

static tornado_pl_status check_ip_names(const reader *r)
{
    for (uint32_t i = 0; i < r->tables[IPS].count; i++) {
        struct ip_data ip = ROW(ip_data, r->tables[IPS], i);
        if (!memchr(ip.m_name, '\0', sizeof ip.m_name))
            return xclbin_corrupt(r->error, "the name of compute unit %" PRIu32 " has no end", i);
    }
    return TORNADO_PL_OK;
}

static tornado_pl_status check_wires(const reader *r, table wires, table banks)
{
    for (uint32_t i = 0; i < wires.count; i++) {
        struct connection wire = ROW(connection, wires, i);
        if ((uint32_t)wire.arg_index >= XCLBIN_MAX_ARGUMENTS ||
            (uint32_t)wire.m_ip_layout_index >= r->tables[IPS].count ||
            (uint32_t)wire.mem_data_index >= banks.count)
            return xclbin_corrupt(r->error,
                                  "connection %" PRIu32 " joins argument %" PRId32 " of compute unit %" PRId32
                                  " to memory bank %" PRId32 ", and one of them doesn't exist",
                                  i, wire.arg_index, wire.m_ip_layout_index, wire.mem_data_index);
    }
    return TORNADO_PL_OK;
}

/* XRT prefers the tables that group banks, and takes each plain one where the other is absent. */
static table grouped(const reader *r, int preferred, int plain)
{
    return r->tables[r->tables[preferred].rows ? preferred : plain];
}

static tornado_pl_status check_tables(reader *r)
{
    for (int i = 0; i < TABLE_COUNT; i++)
        PL_TRY(find_table(r, &layouts[i], &r->tables[i]));
    for (int i = IPS; i <= BANKS; i++)
        if (!r->tables[i].rows)
            return xclbin_corrupt(r->error, "it has no %s section", layouts[i].name);
    PL_TRY(check_ip_names(r));
    PL_TRY(check_wires(r, r->tables[WIRES], r->tables[BANKS]));
    return check_wires(r, grouped(r, GROUPED_WIRES, WIRES), grouped(r, GROUPED_BANKS, BANKS));
}

static tornado_pl_status check_buffers_are_wired(const reader *r, const xclbin_kernel *kernel, uint32_t ip)
{
    bool is_wired[XCLBIN_MAX_ARGUMENTS] = {0};
    table wires = grouped(r, GROUPED_WIRES, WIRES), banks = grouped(r, GROUPED_BANKS, BANKS);
    for (uint32_t i = 0; i < wires.count; i++) {
        struct connection wire = ROW(connection, wires, i);
        if ((uint32_t)wire.m_ip_layout_index == ip && ROW(mem_data, banks, wire.mem_data_index).m_used)
            is_wired[wire.arg_index] = true;
    }
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].kind == TORNADO_PL_BUFFER && !is_wired[i])
            return xclbin_corrupt(r->error, "argument '%s' of kernel '%s' is wired to no memory bank",
                                  kernel->arguments[i].name, kernel->name);
    return TORNADO_PL_OK;
}

/* Units are named "kernel:unit". */
static tornado_pl_status find_unit(const reader *r, xclbin_kernel *kernel)
{
    size_t length = strlen(kernel->name);
    for (uint32_t i = 0; i < r->tables[IPS].count; i++) {
        struct ip_data ip = ROW(ip_data, r->tables[IPS], i);
        const char *name = (const char *)ip.m_name;
        bool runs_freely = (ip.properties & IP_CONTROL_MASK) >> IP_CONTROL_SHIFT == AP_CTRL_NONE;
        if (ip.m_type != IP_KERNEL || runs_freely || strncmp(name, kernel->name, length) != 0 ||
            name[length] != ':')
            continue;
        snprintf(kernel->unit, sizeof kernel->unit, "%s", name + length + 1);
        return check_buffers_are_wired(r, kernel, i);
    }
    return TORNADO_PL_OK;
}

static xclbin_target target_of(uint16_t mode)
{
    if (mode == XCLBIN_HW_EMU || mode == XCLBIN_HW_EMU_PR)
        return XCLBIN_FOR_HW_EMU;
    return mode == XCLBIN_SW_EMU ? XCLBIN_FOR_SW_EMU : XCLBIN_FOR_HARDWARE;
}

tornado_pl_status xclbin_read(const void *bytes, size_t count, xclbin *file, tornado_pl_error *error)
{
    *file = (xclbin){0};
    reader r = {.bytes = bytes, .error = error};
    PL_TRY(check_container(&r, count));
    const struct axlf_header *header = &r.top.m_header;
    memcpy(file->uuid, header->uuid, sizeof file->uuid);
    memcpy(file->platform, header->m_platformVBNV, sizeof file->platform - 1);
    file->target = target_of(header->m_mode);
    if (memcmp(file->uuid, (char[sizeof file->uuid]){0}, sizeof file->uuid) == 0)
        return xclbin_corrupt(error, "it has no UUID");
    PL_TRY(check_tables(&r));

    extent metadata = find_section(&r, EMBEDDED_METADATA);
    if (!metadata.start)
        return xclbin_corrupt(error, "it has no EMBEDDED_METADATA section");
    PL_TRY(xclbin_read_metadata(metadata.start, strnlen(metadata.start, metadata.bytes), file, error));
    for (uint32_t i = 0; i < file->kernel_count; i++)
        PL_TRY(find_unit(&r, &file->kernels[i]));
    return TORNADO_PL_OK;
}

void xclbin_free(xclbin *file)
{
    for (uint32_t i = 0; i < file->kernel_count; i++)
        free(file->kernels[i].arguments);
    free(file->kernels);
}
