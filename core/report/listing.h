/* Generated code, for people to read. */
#ifndef TORNADO_CORE_REPORT_LISTING_H
#define TORNADO_CORE_REPORT_LISTING_H

#include "compiler/jit.h"

/* The source itself, or SPIR-V's assembly. The caller frees it. NULL if there is no memory. */
char *listing_of(const jit_code *code, jit_dialect dialect);

/* What the disassembler's module exports, with the same contract. */
char *tornado_spirv_disassemble(const uint32_t *words, size_t count);

#endif
