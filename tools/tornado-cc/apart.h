/* Runs the front end in a process of its own. libclang recurses without a limit, and may crash or never
 * finish; the user then gets an error, and no temporary file is left. */
#ifndef TORNADO_CC_APART_H
#define TORNADO_CC_APART_H

#include "tools/tornado-cc/system.h"

/* Returns what `work` does, or false if it fails in the session's module, which is then reported. Only the
 * files that it writes outlast it. */
bool run_apart(session *s, bool (*work)(void *context), void *context);

#endif
