#include "core/arrays/undo.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/util.h"

typedef struct undo_entry {
    char *start;
    uint64_t bytes;
    void *content;
} undo_entry;

/* Rounds write in the same order, so the search starts after the last match. */
static bool is_saved(undo_log *log, const char *start, uint64_t bytes)
{
    for (size_t i = 0; i < log->count; i++) {
        size_t at = (log->next + i) % log->count;
        if (log->entries[at].start == start && log->entries[at].bytes >= bytes) {
            log->next = at + 1;
            return true;
        }
    }
    return false;
}

tornado_status undo_save(workspace *w, char *start, uint64_t bytes)
{
    undo_log *log = w->undo;
    if (bytes == 0 || is_saved(log, start, bytes))
        return TORNADO_OK;
    TRY(workspace_wait(w));
    uint64_t start_ns = now_ns();
    TRY(RESERVE(log->entries, log->capacity, log->count + 1));
    void *content = malloc(bytes);
    if (!content)
        return fail_out_of_memory();
    log->entries[log->count++] = (undo_entry){start, bytes, memcpy(content, start, bytes)};
    log->saving_ns += now_ns() - start_ns;
    return TORNADO_OK;
}

/* Where entries overlap, the oldest has the user's content. */
void undo_apply(const undo_log *log)
{
    for (size_t i = log->count; i-- > 0;)
        memcpy(log->entries[i].start, log->entries[i].content, log->entries[i].bytes);
}

void undo_destroy(undo_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        free(log->entries[i].content);
    free(log->entries);
}
