/* Arrays: memory whose extent the library knows. They are plain C pointers, and a task may be given a pointer
 * to anywhere inside one. Those that return an array give NULL on failure, and tornado_error says why. Each
 * argument is evaluated once. <tornado/task.h> has tornado_array_length and tornado_array_bytes. */
#ifndef TORNADO_ARRAY_H
#define TORNADO_ARRAY_H

#include <stddef.h>
#include <tornado/macros.h>
#include <tornado/status.h>

/* As the `count` of a ranged transfer: all the elements that remain. */
#define TORNADO_TO_END ((size_t)-1 / 2)

/* T *tornado_array_new(T, count): zeroed, and aligned to 128 bytes. `count` may be 0. */
#define tornado_array_new(T, count) ((__typeof__(T) *)tornado_array_new_(count, sizeof(T)))

/* T *tornado_array_copy(const T *from, count): a new array. `from` may be any memory. */
#define tornado_array_copy(from, count)                                                                      \
    ((TORNADO_WRITABLE_(from))tornado_array_copy_(from, count, TORNADO_ELEMENT_BYTES_(from)))

/* T *tornado_array_of(T, values...): a new array. */
#define tornado_array_of(T, ...)                                                                             \
    ((__typeof__(T) *)tornado_array_copy_(TORNADO_LIST_(T, __VA_ARGS__), sizeof(T)))

/* T *tornado_array_slice(const T *array, first, count): a new array, with a copy of those elements. */
#define tornado_array_slice(array, first, count)                                                             \
    ((TORNADO_WRITABLE_(array))tornado_array_slice_(array, first, count, TORNADO_ELEMENT_BYTES_(array)))

/* T *tornado_array_concat(const T *arrays...): a new array, with each one's elements to its end. */
#define tornado_array_concat(...)                                                                            \
    ((TORNADO_WRITABLE_(TORNADO_FIRST_(__VA_ARGS__, ~)))tornado_array_concat_(                               \
        TORNADO_LIST_(const __typeof__(*(TORNADO_FIRST_(__VA_ARGS__, ~))) *, __VA_ARGS__),                   \
        TORNADO_ELEMENT_BYTES_(TORNADO_FIRST_(__VA_ARGS__, ~))))

/* T *tornado_array_wrap(T *memory, count): makes the caller's own memory an array, and returns it. It needs
 * no special alignment, and may be read-only if no task writes it. It must not overlap a known array, and
 * must stay valid until tornado_array_free. */
#define tornado_array_wrap(memory, count)                                                                    \
    ((__typeof__(&*(memory)))tornado_array_wrap_(memory, count, TORNADO_ELEMENT_BYTES_(memory)))

/* tornado_status tornado_array_fill(T *array, T value): from `array` to its end, on the host. */
#define tornado_array_fill(array, ...)                                                                       \
    tornado_array_fill_(array, TORNADO_LIST_(__typeof__(*(array)), __VA_ARGS__),                             \
                        TORNADO_ELEMENT_BYTES_(array))

#ifdef __cplusplus
extern "C" {
#endif

/* As tornado_array_wrap, for memory of mixed types. */
TORNADO_API void *tornado_array_wrap_bytes(const void *memory, size_t bytes);

/* Zeroes from `array` to its end, on the host. */
TORNADO_API tornado_status tornado_array_clear(void *array);

/* Takes an array's start, or NULL. A wrapped array is only forgotten. A plan that still needs the array
 * fails from then on, even if another array takes its address. */
TORNADO_API tornado_status tornado_array_free(const void *array);

/* Behind the macros */

TORNADO_API void *tornado_array_new_(size_t count, size_t element_bytes);
TORNADO_API void *tornado_array_copy_(const void *from, size_t count, size_t element_bytes);
TORNADO_API void *tornado_array_slice_(const void *array, size_t first, size_t count, size_t element_bytes);
/* `arrays` points to `count` pointers. */
TORNADO_API void *tornado_array_concat_(const void *arrays, size_t count, size_t element_bytes);
TORNADO_API void *tornado_array_wrap_(const void *memory, size_t count, size_t element_bytes);
TORNADO_API tornado_status tornado_array_fill_(void *array, const void *value, size_t value_count,
                                               size_t element_bytes);

#ifdef __cplusplus
}
#endif

#endif
