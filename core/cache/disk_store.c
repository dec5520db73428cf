/* An entry is a file: the data, then a checksum of its name and data. It appears by a rename, and is never
 * synced, because the checksum finds what a power cut leaves. Its time of modification is its last use. */
#include "core/cache/disk_store.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/size.h"
#include "core/base/util.h"
#include "support/trust.h"

/* The cache directory may hold the user's other files, so ours have a folder to themselves. */
#define ENTRY_FOLDER "tornado-entries"

enum {
    DEFAULT_LIMIT = 256 << 20,
    BLOCK_BYTES = 4096,
    NAME_BYTES = 96,
    SLACK_DIVISOR = 16, /* a process writes at most this part of the limit before it counts again */
};

void disk_key_add(disk_key *key, const void *part, size_t bytes)
{
    XXH128_hash_t hash = XXH3_128bits(part, bytes);
    const uint64_t chain[] = {key->high, key->low, hash.high64, hash.low64};
    hash = XXH3_128bits(chain, sizeof chain);
    *key = (disk_key){hash.high64, hash.low64};
}

void disk_key_add_text(disk_key *key, const char *text)
{
    disk_key_add(key, text, text ? strlen(text) : 0);
}

static bool is_first_warning(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    return !atomic_flag_test_and_set(&warned);
}

/* 0 if the store is off. */
static uint64_t size_limit(void)
{
    uint64_t limit = DEFAULT_LIMIT;
    if (size_from_environment("TORNADO_CACHE_SIZE", &limit) != TORNADO_OK && is_first_warning())
        fprintf(stderr, "tornado: TORNADO_CACHE_SIZE is ignored: %s\n", tornado_error());
    return limit;
}

static pl_trust privacy_of(const struct stat *status)
{
    if (status->st_uid != geteuid())
        return PL_OTHERS_OWN;
    return status->st_mode & (S_IWGRP | S_IWOTH) ? PL_OTHERS_WRITE : PL_TRUSTED;
}

static bool join(char path[PATH_MAX], excerpt base, excerpt rest)
{
    return snprintf(path, PATH_MAX, "%.*s%.*s", (int)base.length, base.start, (int)rest.length, rest.start) <
           PATH_MAX;
}

/* Under sudo, `base` is often another user's, who could not use what we made there. */
static bool below(char path[PATH_MAX], excerpt base, bool must_exist, const char *rest)
{
    struct stat status;
    return *base.start == '/' && join(path, base, trim("", 0)) &&
           (stat(path, &status) == 0 ? status.st_uid == geteuid() : !must_exist) &&
           join(path, base, trim(rest, strlen(rest)));
}

static bool find_directory(char path[PATH_MAX])
{
    excerpt named = environment("TORNADO_CACHE_DIR"), base = environment("XDG_CACHE_HOME"),
            home = environment("HOME");
    /* Only a shell expands the tilde, and settings come from elsewhere too. */
    if (is_word(named, "~") || strncmp(named.start, "~/", 2) == 0)
        return below(path, home, true, named.start + 1);
    if (named.length)
        return join(path, named, trim("", 0));
    return *base.start == '/' ? below(path, base, false, "/tornado")
                              : below(path, home, true, "/.cache/tornado");
}

/* Even a folder that others can only add to would let them plant an entry. */
static pl_trust find_private_folder(const char *path, bool create, char reached[PATH_MAX])
{
    struct stat status;
    return pl_trust_folder(path, create, reached)
               ?: stat(reached, &status) == 0 ? privacy_of(&status)
                                              : PL_NO_FOLDER;
}

static int open_folder(bool create)
{
    char path[PATH_MAX + sizeof ENTRY_FOLDER], reached[PATH_MAX];
    if (!find_directory(path))
        return -1;
    pl_trust trust = find_private_folder(path, create, reached);
    if (trust == PL_TRUSTED) {
        memcpy(path + strlen(path), "/" ENTRY_FOLDER, sizeof "/" ENTRY_FOLDER);
        trust = find_private_folder(path, create, reached);
    }
    if (trust != PL_TRUSTED && trust != PL_NO_FOLDER && is_first_warning())
        fprintf(stderr, "tornado: the cache is not used: %s \"%s\". %s TORNADO_CACHE_DIR\n",
                trust == PL_OTHERS_OWN ? "another user owns" : "others can write to", reached,
                trust == PL_OTHERS_OWN ? "Set" : "Use chmod go-w on it, or set");
    return trust == PL_TRUSTED ? open(reached, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

static void name_entry(char name[NAME_BYTES], const char *kind, disk_key key)
{
    snprintf(name, NAME_BYTES, "%.24s-%016" PRIx64 "%016" PRIx64, kind, key.high, key.low);
}

static disk_key checksum(const char *name, const void *data, size_t bytes)
{
    disk_key sum = {0};
    disk_key_add_text(&sum, name);
    disk_key_add(&sum, data, bytes);
    return sum;
}

/* The file system's own clock is too coarse to order uses. */
static void mark_used(int file)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(file, (struct timespec[]){now, now});
}

static void *read_entry(int file, const char *name, uint64_t limit, size_t *bytes)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || privacy_of(&status) != PL_TRUSTED ||
        (uint64_t)status.st_size < sizeof(disk_key) || (uint64_t)status.st_size > limit)
        return NULL;
    char *data = malloc(status.st_size);
    if (data && read(file, data, status.st_size) == status.st_size) {
        *bytes = status.st_size - sizeof(disk_key);
        disk_key sum = checksum(name, data, *bytes);
        if (memcmp(&sum, data + *bytes, sizeof sum) == 0) {
            mark_used(file);
            data[*bytes] = '\0';
            return data;
        }
    }
    free(data);
    return NULL;
}

void *disk_store_get(const char *kind, disk_key key, size_t *bytes)
{
    uint64_t limit = size_limit();
    int folder = limit ? open_folder(false) : -1;
    if (folder < 0)
        return NULL;
    char name[NAME_BYTES];
    name_entry(name, kind, key);
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return NULL;
    void *data = read_entry(file, name, limit, bytes);
    close(file);
    return data;
}

typedef struct entry {
    char name[NAME_BYTES];
    uint64_t used_ns, bytes;
} entry;

static uint64_t space_for(uint64_t bytes)
{
    return (bytes / BLOCK_BYTES + 1) * BLOCK_BYTES;
}

static int compare_uses(const void *a, const void *b)
{
    return ORDER(((const entry *)a)->used_ns, ((const entry *)b)->used_ns);
}

/* What a killed writer left is listed too, and so goes in its turn. */
static entry *list_entries(int folder, size_t *count)
{
    struct dirent **names = NULL;
    int name_count = scandirat(folder, ".", &names, NULL, NULL);
    entry *entries = name_count > 0 ? calloc(name_count, sizeof *entries) : NULL;
    *count = 0;
    for (int i = 0; i < name_count; i++) {
        const char *name = names[i]->d_name;
        struct stat status;
        if (entries && strlen(name) < NAME_BYTES &&
            fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode)) {
            entry *next = &entries[(*count)++];
            memcpy(next->name, name, strlen(name));
            next->used_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
            next->bytes = space_for(status.st_size);
        }
        free(names[i]);
    }
    free(names);
    return entries;
}

/* Removes entries until the rest take at most `allowed` bytes. */
static void evict(int folder, uint64_t allowed)
{
    size_t count;
    entry *entries = list_entries(folder, &count);
    if (!entries)
        return;
    qsort(entries, count, sizeof *entries, compare_uses);
    uint64_t total = 0;
    while (count-- > 0) {
        total += entries[count].bytes;
        if (total > allowed)
            unlinkat(folder, entries[count].name, 0);
    }
    free(entries);
}

/* Listing the folder is slow, so each listing frees some slack that later entries use up. */
static void make_room(int folder, uint64_t space, uint64_t limit)
{
    static _Atomic int64_t slack;
    if (atomic_fetch_sub(&slack, (int64_t)space) >= (int64_t)space)
        return;
    uint64_t fresh_slack = (limit - space) / SLACK_DIVISOR;
    evict(folder, limit - space - fresh_slack);
    atomic_store(&slack, (int64_t)fresh_slack);
}

static void write_entry(int folder, const char *name, const void *data, size_t bytes)
{
    char draft[2 * NAME_BYTES];
    snprintf(draft, sizeof draft, "%s.%x.%" PRIx64, name, gettid(), now_ns());
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    disk_key sum = checksum(name, data, bytes);
    bool is_whole = write(file, data, bytes) == (ssize_t)bytes && write(file, &sum, sizeof sum) == sizeof sum;
    mark_used(file);
    if (close(file) != 0 || !is_whole || renameat(folder, draft, folder, name) != 0)
        unlinkat(folder, draft, 0);
}

/* Writing past `ulimit -f` would end the process with a signal. */
static bool may_write(uint64_t bytes)
{
    struct rlimit most;
    return getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes <= most.rlim_cur;
}

void disk_store_put(const char *kind, disk_key key, const void *data, size_t bytes)
{
    uint64_t limit = size_limit(), space = space_for(bytes + sizeof(disk_key));
    int folder = space <= limit && may_write(space) ? open_folder(true) : -1;
    if (folder < 0)
        return;
    char name[NAME_BYTES];
    name_entry(name, kind, key);
    make_room(folder, space, limit);
    write_entry(folder, name, data, bytes);
    close(folder);
}
