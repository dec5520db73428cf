/* The memory of a sequential run. A known array is copied page by page as it is touched, so the run changes
 * nothing outside, and each byte remembers which statement wrote it and how sure its value is. */
#ifndef TORNADO_REFERENCE_SHADOW_H
#define TORNADO_REFERENCE_SHADOW_H

#include "compiler/ir/ir.h"
#include "compiler/jit.h"
#include "compiler/reference/number.h"

enum {
    PAGE_BYTES = 1 << 16,
    MAX_ELEMENT_BYTES = 8
};

/* A store, as a report tells of it. */
typedef struct writer {
    const ir_stmt *stmt;
    ir_type type;
    int64_t origin; /* where its array's pointer points, in the shadow */
    int call;
} writer;

typedef struct shadow {
    jit_array array;      /* no handle for a local array or a returned value */
    const void *returned; /* where the device's returned value will be, if it is that */
    bool is_doubtful;     /* a device may rightly have written it elsewhere */
    jit_range written;    /* by this run, or perhaps by the device */
    int last_writer;
    const char *name; /* for a report, where there is no writer */
    uint64_t capacity;
    unsigned char *data;
    bool *has_page;              /* NULL unless it has a handle */
    uint16_t *tags;              /* for each byte; this and the following are NULL until they are needed */
    struct coarse_bound *bounds; /* for each four bytes */
    struct stamp *stamps;        /* for each element of `stamp_bytes` */
    int stamp_bytes;
} shadow;

typedef struct shadows {
    ir_module *module; /* failures unwind to it */
    jit_content content;
    bool content_failed;
    IR_VECTOR(shadow *) all;
    ir_map by_handle;
    IR_VECTOR(writer) writers; /* the first stands for none */
    unsigned char page[PAGE_BYTES + 2 * MAX_ELEMENT_BYTES];
    bool is_lost[PAGE_BYTES + 2 * MAX_ELEMENT_BYTES];
} shadows;

/* Finds or makes that of a known array. */
shadow *shadow_of(shadows *memory, const jit_array *array, const char *name);
/* Of no bytes, until it is renewed. */
shadow *shadow_new(shadows *memory);
/* Gives one that has no handle `bytes` of `content`, or unsure ones for NULL. */
void shadow_renew(shadows *memory, shadow *s, uint64_t bytes, const void *content);
void shadows_free(shadows *memory);
/* Zeroed, and only backed where it is touched. */
void *shadow_allocate(shadows *memory, uint64_t count, size_t item_bytes);

/* Returns its number. */
int add_writer(shadows *memory, writer w);
/* Keeps the present content of bytes that the device may write, so that they are compared. */
void shadow_expect_writes(shadows *memory, shadow *s, jit_range range);

/* The element must lie in the array. */
void shadow_load(shadows *memory, shadow *s, uint64_t offset, ir_type type, number *to);
void shadow_store(shadows *memory, shadow *s, uint64_t offset, int writer_number, const number *value);

/* Makes all bytes unsure, except for those of the writers from `first_writer` on. */
void shadow_doubt_older(shadows *memory, shadow *s, int first_writer);

typedef struct difference {
    uint64_t offset;
    ir_type type;
    const writer *writer; /* the last of any element, or NULL */
    bool is_written;      /* by that writer */
    ir_value own, other;
} difference;

/* Reads the content again, and finds the first element that no liberty excuses; in a doubtful shadow, the
 * first that differs at all. */
bool shadow_differs(shadows *memory, shadow *s, difference *found);

#endif
