#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/module.h"
#include "compiler/limits.h"

enum {
    CHUNK_BYTES = 64 << 10
};

struct chunk {
    struct chunk *next;
    alignas(max_align_t) char bytes[];
};

ir_module *ir_module_new(void)
{
    return calloc(1, sizeof(ir_module));
}

void ir_module_free(ir_module *module)
{
    if (!module)
        return;
    for (struct chunk *chunk = module->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    free(module);
}

ir_failure ir_try(ir_module *module, void (*work)(void *context), void *context)
{
    jmp_buf handler;
    jmp_buf *outer = module->handler;
    module->handler = &handler;
    if (setjmp(handler) == 0) {
        work(context);
        module->failure = IR_NO_FAILURE;
    }
    module->handler = outer;
    return module->failure;
}

void ir_fail(ir_module *module, ir_failure failure, const char *format, ...)
{
    /* An argument may be the message of an inner failure. */
    char message[sizeof module->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(module->message, message, sizeof message);
    module->failure = failure;
    longjmp(*module->handler, 1);
}

const char *ir_failure_message(const ir_module *module)
{
    return module->message;
}

void *ir_alloc(ir_module *module, size_t bytes)
{
    if (bytes > ((size_t)LIMIT_MEMORY_MIB << 20) - module->total_bytes)
        ir_fail(module, IR_UNSUPPORTED, "the task is too large: compiling it takes over %d MiB",
                LIMIT_MEMORY_MIB);
    bytes = (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    if (bytes > module->free_bytes || !module->free) {
        size_t room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        struct chunk *chunk = malloc(sizeof *chunk + room);
        if (!chunk)
            ir_fail(module, IR_OUT_OF_MEMORY, "out of memory while compiling");
        chunk->next = module->chunks;
        module->chunks = chunk;
        module->free = chunk->bytes;
        module->free_bytes = room;
    }
    void *memory = module->free;
    module->free += bytes;
    module->free_bytes -= bytes;
    module->total_bytes += bytes;
    return memset(memory, 0, bytes);
}

__attribute__((nonnull)) const char *ir_format(ir_module *module, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ir_alloc(module, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void *ir_grow(ir_module *module, void *items, int count, int *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = ir_alloc(module, *capacity * item_bytes);
    return count ? memcpy(larger, items, count * item_bytes) : larger;
}

/* Buckets hold an entry's position plus one. */
static int *bucket_of(const ir_map *map, const void *key)
{
    size_t mask = map->bucket_count - 1;
    size_t at = ((uintptr_t)key * 0x9e3779b97f4a7c15U >> 32) & mask;
    while (map->buckets[at] && map->entries.items[map->buckets[at] - 1].key != key)
        at = (at + 1) & mask;
    return &map->buckets[at];
}

void *ir_get(const ir_map *map, const void *key)
{
    int position = map->bucket_count ? *bucket_of(map, key) : 0;
    return position ? map->entries.items[position - 1].value : NULL;
}

void ir_put(ir_module *module, ir_map *map, const void *key, const void *value)
{
    if (2 * map->entries.count >= map->bucket_count) {
        map->bucket_count = map->bucket_count ? 2 * map->bucket_count : 8;
        map->buckets = ir_alloc(module, map->bucket_count * sizeof(int));
        int position = 0;
        IR_EACH (entry, map->entries)
            *bucket_of(map, entry.key) = ++position;
    }
    int *bucket = bucket_of(map, key);
    if (!*bucket) {
        IR_PUSH(module, &map->entries, (ir_entry){.key = (void *)key});
        *bucket = map->entries.count;
    }
    map->entries.items[*bucket - 1].value = (void *)value;
}

bool ir_insert(ir_module *module, ir_map *set, const void *key)
{
    if (ir_get(set, key))
        return false;
    ir_put(module, set, key, key);
    return true;
}

ir_map ir_map_copy(ir_module *module, const ir_map *map)
{
    ir_map copy = {0};
    IR_EACH (entry, map->entries)
        if (entry.value)
            ir_put(module, &copy, entry.key, entry.value);
    return copy;
}
