/* The one place that keeps files in the user's cache directory: TORNADO_CACHE_DIR, else
 * $XDG_CACHE_HOME/tornado, else ~/.cache/tornado. Entries hold code that we run, so only the user's own are
 * read. Together they stay within TORNADO_CACHE_SIZE, and the least recently used go first.
 *
 * Nothing here fails: whatever goes wrong costs a miss. Any thread or process may call it at any time. */
#ifndef TORNADO_CORE_CACHE_DISK_STORE_H
#define TORNADO_CORE_CACHE_DISK_STORE_H

#include <stddef.h>
#include <stdint.h>

/* A hash of everything that an entry depends on. Start from {0}, and add each part in a fixed order. Parts
 * don't run together: "ab", "c" differs from "a", "bc". */
typedef struct disk_key {
    uint64_t high, low;
} disk_key;

void disk_key_add(disk_key *key, const void *part, size_t bytes);
/* The same, for a sink. */
static inline void disk_key_take(void *key, const void *part, size_t bytes)
{
    disk_key_add(key, part, bytes);
}

/* NULL counts as "". */
void disk_key_add_text(disk_key *key, const char *text);

/* `kind` is a short word for what the entry is, such as "choice". It starts the file's name. */
void disk_store_put(const char *kind, disk_key key, const void *data, size_t bytes);
/* Exactly what a put gave, with a zero byte after it, or NULL. The caller frees it. */
void *disk_store_get(const char *kind, disk_key key, size_t *bytes);

#endif
