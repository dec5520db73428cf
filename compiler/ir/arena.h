/* A module is one compilation's arena, and the place that its failures unwind to. */
#ifndef TORNADO_IR_ARENA_H
#define TORNADO_IR_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ir_module ir_module;

typedef enum ir_failure {
    IR_NO_FAILURE,
    IR_OUT_OF_MEMORY,
    IR_UNSUPPORTED,
    IR_BAD_ARGUMENT,
    IR_OUT_OF_BOUNDS,
    IR_INVALID, /* damaged bytecode, or our own fault */
} ir_failure;

/* NULL if there is no memory. */
ir_module *ir_module_new(void);
void ir_module_free(ir_module *module);

/* Calls `work`. Anything that allocates in the module may fail, so it runs inside this. Calls nest. */
ir_failure ir_try(ir_module *module, void (*work)(void *context), void *context);
_Noreturn void ir_fail(ir_module *module, ir_failure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *ir_failure_message(const ir_module *module);

/* Zeroed, and freed with the module. */
void *ir_alloc(ir_module *module, size_t bytes) __attribute__((returns_nonnull));
#define IR_NEW(module, type) ((type *)ir_alloc(module, sizeof(type)))
const char *ir_format(ir_module *module, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A growing array in a module. All zeros is empty. A copy by value is a view, not to be pushed to. */
#define IR_VECTOR(type)                                                                                      \
    struct {                                                                                                 \
        __typeof__(type) *items;                                                                             \
        int count, capacity;                                                                                 \
    }
void *ir_grow(ir_module *module, void *items, int count, int *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));
#define IR_PUSH(module, vector, ...)                                                                         \
    ({                                                                                                       \
        __auto_type into_ = (vector);                                                                        \
        __typeof__(*into_->items) item_ = __VA_ARGS__;                                                       \
        into_->items = ir_grow(module, into_->items, into_->count, &into_->capacity, sizeof item_);          \
        (void)(into_->items[into_->count++] = item_);                                                        \
    })
/* Declares `name` as each item, by value, that the vector had at the start. `break` works. */
#define IR_EACH(name, vector)                                                                                \
    for (__typeof__ (*(vector).items)(name), *name##_next_ = NULL, *name##_end_ = ({                         \
             __auto_type name##_all_ = (vector);                                                             \
             name##_next_ = name##_all_.items;                                                               \
             name##_all_.count ? name##_next_ + name##_all_.count : name##_next_;                            \
         });                                                                                                 \
         name##_next_ != name##_end_ && ((name) = *name##_next_, true); name##_next_++)

/* Pointers to pointers; also serves as a set. All zeros is empty. `entries` is in order of insertion, so that
 * generated code doesn't depend on addresses. */
typedef struct ir_entry {
    void *key, *value;
} ir_entry;

typedef struct ir_map {
    IR_VECTOR(ir_entry) entries;
    int *buckets;
    int bucket_count;
} ir_map;

/* NULL if absent. Putting NULL hides a key from ir_get, but its entry stays. */
void *ir_get(const ir_map *map, const void *key);
void ir_put(ir_module *module, ir_map *map, const void *key, const void *value);
/* Maps a key to itself. Returns whether it was absent. */
bool ir_insert(ir_module *module, ir_map *set, const void *key);
ir_map ir_map_copy(ir_module *module, const ir_map *map);

#endif
