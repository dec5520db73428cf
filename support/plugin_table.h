/* The rules for a plugin's table, which the library and tornado-conformance share. */
#ifndef TORNADO_SUPPORT_PLUGIN_TABLE_H
#define TORNADO_SUPPORT_PLUGIN_TABLE_H

#include <stdbool.h>
#include <tornado/plugin.h>

/* Copies the table to a full-sized one, in which the slots that it lacks are NULL, or says why it is
 * unusable. `entry` is NULL if the file doesn't export it. */
bool plugin_table_read(const tornado_plugin *(*entry)(void), tornado_plugin *plugin, char *reason,
                       size_t capacity);

#endif
