/* A jit_task, and the variants compiled from it. */
#ifndef TORNADO_DRIVER_TASK_H
#define TORNADO_DRIVER_TASK_H

#include <pthread.h>

#include "compiler/driver/variant.h"
#include "compiler/ir/bytecode.h"

/* One record's bytecode, with its references resolved. */
typedef struct unit {
    ir_bytecode bytecode;
    IR_VECTOR(int) imports;   /* to the task's units */
    IR_VECTOR(int) variables; /* to the task's variables */
} unit;

typedef struct family family;

struct jit_task {
    ir_module *module; /* holds all that follows, except the families */
    const char *name;
    jit_signature signature;
    IR_VECTOR(unit) units;  /* the task's own comes first */
    IR_VECTOR(int) members; /* of a fused task: the first unit of each */
    IR_VECTOR(tornado_record_variable) variables;
    inputs inputs;
    bool has_context, has_tables;

    pthread_mutex_t lock; /* for what follows */
    family *families;
    struct warning *warnings;
};

/* Reads the task's units into `module` as one source function. */
ir_function *link_task(const jit_task *task, ir_module *module);
/* Appends the inputs that describe its tables, part, grid and fusion. Each compilation has the same. */
void add_driver_inputs(const jit_task *task, normal_task *normal);

/* The status for a module's failure, whose message goes to `error`. */
jit_status failure_status(const ir_module *module, ir_failure failure, jit_error *error);
jit_status jit_fail(jit_error *error, jit_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Finds or compiles a variant that admits the inputs. The caller releases it. */
jit_status acquire_variant(jit_task *task, const jit_options *options, const ir_value *values,
                           variant **found, bool *is_fresh, jit_error *error);
void release_variant(jit_task *task, const jit_options *options, variant *v);
void free_families(jit_task *task);
void free_warnings(jit_task *task);

#endif
