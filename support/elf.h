#ifndef TORNADO_SUPPORT_ELF_H
#define TORNADO_SUPPORT_ELF_H

#include "support/basics.h"

/* The e_machine of a 64-bit ELF file in this machine's byte order, or 0 for any other bytes. */
unsigned pl_elf_machine(const tornado_pl_source *source);

/* Loaders trust such a file's tables, and crash if it is cut short. TORNADO_PL_COMPILE_FAILED if it is. */
tornado_pl_status pl_elf_check(const tornado_pl_source *source, tornado_pl_error *error);

#endif
