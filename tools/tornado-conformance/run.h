/* Runs the checks. The plugin is loaded only in child processes, so that one that crashes, exits or hangs
 * fails a check by name, and the other checks still run. */
#ifndef TORNADO_CONFORMANCE_RUN_H
#define TORNADO_CONFORMANCE_RUN_H

#include <tornado/plugin.h>

enum {
    EXIT_USAGE = 2,
    EXIT_NO_DEVICE = 77, /* what Meson and Automake show as a skip */
    ALL_DEVICES = -1,
};

typedef struct settings {
    const char *plugin_path; /* absolute */
    const char *only_check;  /* or NULL */
    long device;
    long seconds;                     /* for each check; 0 is no limit */
    const tornado_pl_source *program; /* or NULL */
} settings;

/* Prints a line for each check, and returns the exit status. */
int run_checks(const settings *wanted);

#endif
