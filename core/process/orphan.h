/* A driver's threads and its ties to the kernel stay with the parent of a fork. In the child, a call to it
 * may hang, or harm the parent. */
#ifndef TORNADO_CORE_PROCESS_ORPHAN_H
#define TORNADO_CORE_PROCESS_ORPHAN_H

#include <tornado/plugin.h>

extern const char orphan_reason[];

/* Replaces the slots with ones that fail, as for a lost device, and free nothing. */
void orphan_plugin(tornado_plugin *plugin);

#endif
