/* The text of the printing options, in TornadoVM's layouts. Each piece reaches stdout whole and at once, so
 * that it survives a crash. */
#ifndef TORNADO_CORE_REPORT_PRINT_H
#define TORNADO_CORE_REPORT_PRINT_H

#include <stdio.h>

#include "core/report/journal.h"

void print_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints nothing for the host's work. `r` is the array concerned, or NULL. */
void print_step(const activity *a, const struct resident *r);
void print_release(const lane *l, uint64_t bytes);
/* For an array that a step needs, and that took no transfer. */
void print_presence(const subject *about, const struct resident *r);
void print_threads(const subject *about, const jit_launch *launch);

/* Starts zeroed. */
typedef struct kernel_printer {
    bool on;
    const jit_code **printed; /* the owner frees it */
    size_t count, capacity;
} kernel_printer;

/* If the printer is on, and hasn't printed this code. */
tornado_status print_kernel(kernel_printer *printer, const struct step *s, const jit_code *code);

typedef struct backend_label {
    char text[32];
} backend_label;

/* The back end's name in capitals. */
backend_label label_of(const tornado_device *device);

/* Gives what `print` writes. The caller frees `*text`, which starts as NULL, even after a failure. */
tornado_status print_to_text(void (*print)(FILE *out, void *context), void *context, char **text);

#endif
