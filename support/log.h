/* A compiler's log may be far longer than a message, and its errors may follow pages of warnings. */
#ifndef TORNADO_SUPPORT_LOG_H
#define TORNADO_SUPPORT_LOG_H

#include "support/basics.h"

/* Adds the log, which may be NULL, to the description, from a new line. Of one that is too long it keeps the
 * first errors, or if it finds none, the end. It leaves room for the core to say which task it was. */
void pl_describe_log(tornado_pl_error *error, const char *log);

#endif
