#include "support/elf.h"

#include <elf.h>
#include <string.h>

static bool holds(const tornado_pl_source *source, uint64_t offset, uint64_t bytes)
{
    return offset <= source->byte_count && bytes <= source->byte_count - offset;
}

static bool fetch(const tornado_pl_source *source, uint64_t offset, void *to, size_t bytes)
{
    return holds(source, offset, bytes) && memcpy(to, (const char *)source->bytes + offset, bytes);
}

unsigned pl_elf_machine(const tornado_pl_source *source)
{
    Elf64_Ehdr header;
    int order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB;
    bool is_elf = fetch(source, 0, &header, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                  header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == order;
    return is_elf ? header.e_machine : 0;
}

static bool is_whole(const tornado_pl_source *source)
{
    Elf64_Ehdr header;
    if (!fetch(source, 0, &header, sizeof header))
        return false;
    for (unsigned i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!fetch(source, header.e_phoff + i * sizeof segment, &segment, sizeof segment) ||
            !holds(source, segment.p_offset, segment.p_filesz))
            return false;
    }
    for (unsigned i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        if (!fetch(source, header.e_shoff + i * sizeof section, &section, sizeof section))
            return false;
        /* A processor's own types may take no room in the file either. */
        bool has_content = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
        if (has_content && !holds(source, section.sh_offset, section.sh_size))
            return false;
    }
    return true;
}

tornado_pl_status pl_elf_check(const tornado_pl_source *source, tornado_pl_error *error)
{
    return is_whole(source) ? TORNADO_PL_OK
                            : pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the binary is cut short or damaged");
}
