/* Stands in for FPGA cards, below the real XRT. XRT loads it as its "noop" shim; it opens the real one, which
 * computes nothing, and replaces the methods that a card would answer.
 *
 * Its bitstream is a shared object with a function KERNEL_start(registers) for each kernel. Like a card, it
 * has memory of its own in banks, which a new bitstream wipes. Whatever a card or its driver would refuse, or
 * silently get wrong, ends the process. */
#include "tests/fpga/stand_in/board.h"

#include <dlfcn.h>
#include <ert.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xclbin.h>
#include <xrt.h>

#define EXPORTED __attribute__((visibility("default")))
#define SHIM "8xrt_core4shimINS_11device_pcieEE"

enum {
    PAGE_BYTES = 4096,
    POINTER_ALIGNMENT = 64,
    GARBAGE = 0xa5
};

EXPORTED board_state board = {.bank_bytes = UINT64_MAX};

typedef struct card {
    void *device; /* XRT's object */
    struct axlf *xclbin;
    void *logic;
    int logic_file, open_units;
} card;

typedef struct memory {
    struct memory *next;
    card *card;
    unsigned handle, bank;
    char *start; /* which is also its address on the card */
    size_t bytes;
} memory;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static card cards[4 * BOARD_COUNT]; /* one for each time that a card is open */
static memory *memories;

static struct {
    void (*close_device)(void *device);
    void (*load)(void *device, const struct axlf *xclbin);
    void (*open_context)(void *device, const unsigned char *uuid, unsigned unit, bool shared);
    void (*close_context)(void *device, const unsigned char *uuid, unsigned unit);
    unsigned (*alloc)(void *device, void *host, size_t bytes, unsigned flags);
    void (*free)(void *device, unsigned handle);
    void (*properties)(void *device, unsigned handle, struct xclBOProperties *properties);
    void *(*map)(void *device, unsigned handle, bool write);
    void (*exec)(void *device, unsigned handle);
} real;

#define REQUIRE(condition, ...)                                                                              \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            dprintf(STDERR_FILENO, "stand-in card: " __VA_ARGS__);                                           \
            dprintf(STDERR_FILENO, "\n");                                                                    \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

/* XRT expects an exception, which C can't throw. The real shim does, for a handle that it doesn't know. */
static void throw_if(bool fails, void *device)
{
    if (fails)
        real.map(device, NULLBO, 0);
}

static bool take_one(int *count)
{
    bool has_one = *count > 0;
    *count -= has_one;
    return has_one;
}

/* These three need the lock. */

static card *card_of(void *device)
{
    card *unused = NULL;
    for (card *c = cards; c < cards + sizeof cards / sizeof *cards; c++) {
        if (c->device == device)
            return c;
        unused = c->device ? unused : c;
    }
    REQUIRE(unused, "too many devices are open");
    *unused = (card){.device = device};
    return unused;
}

static memory **memory_of(unsigned handle)
{
    memory **m = &memories;
    while (*m && (*m)->handle != handle)
        m = &(*m)->next;
    return m;
}

static void clear(card *c)
{
    REQUIRE(c->open_units == 0, "a kernel of the old bitstream is still open");
    for (const memory *m = memories; m; m = m->next)
        REQUIRE(m->card != c, "a buffer of the old bitstream is still there");
    if (c->logic) {
        dlclose(c->logic);
        close(c->logic_file);
    }
    free(c->xclbin);
    *c = (card){.device = c->device};
}

/* Bitstreams */

static const void *section(const struct axlf *xclbin, enum axlf_section_kind kind, size_t *bytes)
{
    const struct axlf_section_header *header = xclbin->m_sections;
    for (uint32_t i = 0; i < xclbin->m_header.m_numSections; i++, header++) {
        if (header->m_sectionKind != kind)
            continue;
        if (bytes)
            *bytes = header->m_sectionSize;
        return (const char *)xclbin + header->m_sectionOffset;
    }
    return NULL;
}

static bool configure(card *c, const struct axlf *xclbin)
{
    size_t bytes = 0;
    const void *bits = section(xclbin, BITSTREAM, &bytes);
    if (!bits ||
        strncmp((const char *)xclbin->m_header.m_platformVBNV, BOARD_PLATFORM, sizeof BOARD_PLATFORM) != 0)
        return false;
    /* The file stays open, so that no other bitstream gets its path. */
    c->logic_file = memfd_create("bitstream", MFD_CLOEXEC);
    REQUIRE(c->logic_file >= 0 && write(c->logic_file, bits, bytes) == (ssize_t)bytes,
            "no room for a bitstream");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", c->logic_file);
    c->logic = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!c->logic) {
        close(c->logic_file);
        return false;
    }
    c->xclbin = malloc(xclbin->m_header.m_length);
    REQUIRE(c->xclbin, "out of memory");
    memcpy(c->xclbin, xclbin, xclbin->m_header.m_length);
    board.loads++;
    return true;
}

static void load(void *device, const struct axlf *xclbin)
{
    pthread_mutex_lock(&lock);
    card *c = card_of(device);
    clear(c);
    bool fails = take_one(&board.failing_loads) || !configure(c, xclbin);
    pthread_mutex_unlock(&lock);
    throw_if(fails, device);
    real.load(device, xclbin);
}

static void close_device(void *device)
{
    pthread_mutex_lock(&lock);
    card *c = card_of(device);
    clear(c);
    c->device = NULL;
    pthread_mutex_unlock(&lock);
    real.close_device(device);
}

static void count_units(void *device, int change)
{
    pthread_mutex_lock(&lock);
    card_of(device)->open_units += change;
    pthread_mutex_unlock(&lock);
}

static void open_context(void *device, const unsigned char *uuid, unsigned unit, bool shared)
{
    real.open_context(device, uuid, unit, shared);
    count_units(device, 1);
}

static void close_context(void *device, const unsigned char *uuid, unsigned unit)
{
    real.close_context(device, uuid, unit);
    count_units(device, -1);
}

/* Memory */

/* XRT brings the host's side of a plain buffer. Commands are allocated by another method. */
static unsigned alloc(void *device, void *host, size_t bytes, unsigned flags)
{
    pthread_mutex_lock(&lock);
    memory added = {memories, card_of(device), .bank = flags & XRT_BO_FLAGS_MEMIDX_MASK, .bytes = bytes};
    REQUIRE(added.card->xclbin, "there are no banks before a bitstream is loaded");
    const struct mem_topology *banks = section(added.card->xclbin, MEM_TOPOLOGY, NULL);
    REQUIRE((int)added.bank < banks->m_count && banks->m_mem_data[added.bank].m_used,
            "the bitstream has no bank %u", added.bank);
    uint64_t used = bytes;
    for (const memory *m = memories; m; m = m->next)
        used += m->card == added.card && m->bank == added.bank ? m->bytes : 0;
    bool is_full = used > board.bank_bytes;
    if (!is_full) {
        added.handle = real.alloc(device, host, bytes, flags);
        memories = malloc(sizeof added);
        REQUIRE(memories && posix_memalign((void **)&added.start, PAGE_BYTES, bytes) == 0, "out of memory");
        memset(added.start, GARBAGE, bytes);
        *memories = added;
    }
    pthread_mutex_unlock(&lock);
    throw_if(is_full, device);
    return added.handle;
}

static void release(void *device, unsigned handle)
{
    pthread_mutex_lock(&lock);
    memory **place = memory_of(handle), *m = *place;
    if (m) {
        *place = m->next;
        free(m->start);
        free(m);
    }
    real.free(device, handle);
    pthread_mutex_unlock(&lock);
}

static void properties(void *device, unsigned handle, struct xclBOProperties *about)
{
    pthread_mutex_lock(&lock);
    real.properties(device, handle, about);
    const memory *m = *memory_of(handle);
    if (m)
        about->paddr = (uintptr_t)m->start;
    pthread_mutex_unlock(&lock);
}

static void synchronise(void *device, unsigned handle, enum xclBOSyncDirection direction, size_t bytes,
                        size_t offset)
{
    pthread_mutex_lock(&lock);
    const memory *m = *memory_of(handle);
    REQUIRE(m && bytes && offset <= m->bytes && bytes <= m->bytes - offset, "a sync leaves its buffer");
    char *host = real.map(device, handle, 1);
    bool fails = take_one(&board.failing_syncs), is_upload = direction == XCL_BO_SYNC_BO_TO_DEVICE;
    if (!fails) {
        memcpy((is_upload ? m->start : host) + offset, (is_upload ? host : m->start) + offset, bytes);
        *(is_upload ? &board.bytes_to_device : &board.bytes_from_device) += bytes;
    }
    pthread_mutex_unlock(&lock);
    throw_if(fails, device);
}

/* Runs */

static void check_pointers(const card *c, int unit, const uint32_t *offsets, const char *registers)
{
    const struct connectivity *wires = section(c->xclbin, CONNECTIVITY, NULL);
    for (const struct connection *wire = wires->m_connection; wire < wires->m_connection + wires->m_count;
         wire++) {
        char *pointer = NULL;
        if (wire->m_ip_layout_index == unit)
            memcpy(&pointer, registers + offsets[wire->arg_index], sizeof pointer);
        const memory *m = memories;
        while (pointer && m && (pointer < m->start || pointer > m->start + m->bytes))
            m = m->next;
        REQUIRE(!pointer || (m && m->card == c && (int)m->bank == wire->mem_data_index),
                "argument %d isn't in bank %d", wire->arg_index, wire->mem_data_index);
        REQUIRE((uintptr_t)pointer % POINTER_ALIGNMENT == 0, "argument %d isn't aligned", wire->arg_index);
    }
}

static void *part_of_kernel(const card *c, const char *unit, const char *part)
{
    char name[128];
    snprintf(name, sizeof name, "%.*s_%s", (int)strcspn(unit, ":"), unit, part);
    void *found = dlsym(c->logic, name);
    REQUIRE(found, "the bitstream lacks %s", name);
    return found;
}

typedef void kernel_start(const char *registers);

static kernel_start *logic_for(const card *c, uint32_t unit_mask, const char *registers)
{
    /* Of the units that it may choose from, a card takes any. */
    int unit = 31 - __builtin_clz(unit_mask);
    const struct ip_layout *units = c->xclbin ? section(c->xclbin, IP_LAYOUT, NULL) : NULL;
    REQUIRE(units, "a kernel is started, but no bitstream is loaded");
    const char *name = (const char *)units->m_ip_data[unit].m_name;
    check_pointers(c, unit, part_of_kernel(c, name, "offsets"), registers);
    return part_of_kernel(c, name, "start");
}

static void execute(void *device, unsigned handle)
{
    pthread_mutex_lock(&lock);
    struct ert_start_kernel_cmd *command = real.map(device, handle, 1);
    const char *registers = (const char *)(command->data + command->extra_cu_masks);
    int state = board.next_run_state;
    kernel_start *start = state ? NULL : logic_for(card_of(device), command->cu_mask, registers);
    board.next_run_state = 0;
    board.runs++;
    pthread_mutex_unlock(&lock);

    if (start)
        start(registers);
    real.exec(device, handle);
    if (state)
        command->state = state;
}

/* Two counts of 32 bits: of all cards, and of those that are ready. */
static uint64_t count_cards(void *system, bool is_user)
{
    (void)system, (void)is_user;
    return BOARD_COUNT | (uint64_t)BOARD_COUNT << 32;
}

EXPORTED int xclGetDeviceInfo2(xclDeviceHandle handle, struct xclDeviceInfo2 *info)
{
    (void)handle;
    *info = (struct xclDeviceInfo2){.mName = BOARD_PLATFORM,
                                    .mDDRSize = (size_t)BOARD_BANKS << 30,
                                    .mDDRBankCount = BOARD_BANKS,
                                    .mPciSlot = 0x3b01};
    return 0;
}

/* Taking over. It depends on the symbols of one build of XRT. */

static void *shim;

static void *symbol(const char *name)
{
    void *address = dlsym(shim, name);
    REQUIRE(address, "this XRT's noop shim lacks %s", name);
    return address;
}

/* Returns the original. */
static void *replace(const char *table_name, const char *method, void *replacement)
{
    void **table = symbol(table_name), *original = symbol(method);
    Dl_info library;
    const ElfW(Sym) *about = NULL;
    REQUIRE(dladdr1(table, &library, (void **)&about, RTLD_DL_SYMENT) && about, "%s has no size", table_name);
    void **slot = table, **end = table + about->st_size / sizeof *table;
    while (slot < end && *slot != original)
        slot++;
    REQUIRE(slot < end, "%s isn't in %s", method, table_name);
    char *page = (char *)slot - (uintptr_t)slot % getpagesize();
    REQUIRE(mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) == 0, "%s can't be changed", table_name);
    *slot = replacement;
    return original;
}

__attribute__((constructor)) static void take_over(void)
{
    static const char device[] = "_ZTVN8xrt_core4noop6deviceE";
    shim = dlopen(REAL_SHIM, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(shim, "%s", dlerror());
    real.map = symbol("_ZN" SHIM "6map_boEjb");
    real.close_device = replace(device, "_ZN" SHIM "12close_deviceEv", close_device);
    real.load = replace(device, "_ZN" SHIM "9load_axlfEPK4axlf", load);
    real.open_context = replace(device, "_ZN" SHIM "12open_contextEPKhjb", open_context);
    real.close_context = replace(device, "_ZN" SHIM "13close_contextEPKhj", close_context);
    real.alloc = replace(device, "_ZN" SHIM "8alloc_boEPvmj", alloc);
    real.free = replace(device, "_ZN" SHIM "7free_boEj", release);
    real.properties = replace(device, "_ZNK" SHIM "17get_bo_propertiesEjP15xclBOProperties", properties);
    real.exec = replace(device, "_ZN" SHIM "8exec_bufEj", execute);
    replace(device, "_ZN" SHIM "7sync_boEj18xclBOSyncDirectionmm", synchronise);
    replace("_ZTVN8xrt_core4noop6systemE", "_ZNK8xrt_core4noop6system17get_total_devicesEb", count_cards);
}
