/* The remote back end's slots for recordings. */
#ifndef TORNADO_TESTS_CORE_REMOTE_RECORDINGS_H
#define TORNADO_TESTS_CORE_REMOTE_RECORDINGS_H

#include <tornado/plugin.h>

#include "tests/core/remote.h"

extern remote_state remote;

/* Differs among all buffers ever made, though their handles may not. */
long remote_buffer_serial(const tornado_pl_buffer *buffer);
void remote_add_recordings(tornado_plugin *plugin);

#endif
