/* Writes the C that is compiled in place of the user's file. */
#ifndef TORNADO_FRONT_UNIT_H
#define TORNADO_FRONT_UNIT_H

#include "compiler/front/lower.h"
#include "compiler/ir/bytecode.h"

typedef struct c_record {
    c_task task;
    ir_bytecode bytecode;
} c_record;
typedef IR_VECTOR(c_record *) c_records;

void c_write_unit(c_source *source, c_records records, FILE *out);
/* Defines `prefix`signature_. */
void c_write_signature(const c_task *task, const char *prefix, FILE *out);

#endif
