/* The content that a trial overwrites in the host's arrays. */
#ifndef TORNADO_CORE_ARRAYS_UNDO_H
#define TORNADO_CORE_ARRAYS_UNDO_H

#include "core/devices/lane.h"

/* Starts zeroed. */
typedef struct undo_log {
    struct undo_entry *entries;
    size_t count, capacity;
    size_t next;        /* the entry that the next write is likely to match */
    uint64_t saving_ns; /* spent in undo_save, which a real execution wouldn't spend */
} undo_log;

/* Adds these bytes to the workspace's log, unless an earlier round has. */
tornado_status undo_save(workspace *w, char *start, uint64_t bytes);
/* Puts everything back, and keeps it for another round. The lanes must be idle. */
void undo_apply(const undo_log *log);
void undo_destroy(undo_log *log);

#endif
