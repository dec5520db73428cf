/* What --emit= writes of a file's tasks, in every form but C for the host compiler. */
#ifndef TORNADO_CC_SHOW_H
#define TORNADO_CC_SHOW_H

#include "tools/tornado-cc/arguments.h"

/* `text` is the preprocessed file, and `flags` the compiler's. False if errors in it were reported. */
bool show_tasks(session *s, const command_line *line, words flags, const char *text);

#endif
