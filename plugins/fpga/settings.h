/* The file that configures v++: lines of KEY = value, with TornadoVM's keys. */
#ifndef TORNADO_PLUGINS_FPGA_SETTINGS_H
#define TORNADO_PLUGINS_FPGA_SETTINGS_H

#include "support/process.h"

typedef struct fpga_settings {
    pl_path file;
    char *text; /* holds the rest; free it, after a failure too */
    const char *platform, *compiler;
    const char *flags, *directory; /* may be empty */
} fpga_settings;

/* TORNADO_PL_UNAVAILABLE if there is no such file to read. */
tornado_pl_status fpga_settings_read(fpga_settings *settings, tornado_pl_error *error);

#endif
