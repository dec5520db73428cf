/* What the other headers' macros are made of. Nothing here is for direct use. */
#ifndef TORNADO_MACROS_H
#define TORNADO_MACROS_H

/* The caller's "file:line", for messages. */
#define TORNADO_HERE_ __FILE__ ":" TORNADO_TEXT_(__LINE__)
#define TORNADO_TEXT_(tokens) TORNADO_QUOTE_(tokens)
#define TORNADO_QUOTE_(tokens) #tokens

#define TORNADO_FIRST_(first, ...) first
#define TORNADO_SECOND_(first, second, ...) second

/* (f, a, b) becomes (a, b), and (f) becomes (), without the empty `...` that ISO C forbids. */
#define TORNADO_REST_(...) TORNADO_REST_PICK_(__VA_ARGS__, TORNADO_REST_MARK_, ~)(__VA_ARGS__)
#define TORNADO_REST_PICK_(first, next, ...) TORNADO_SECOND_(next, TORNADO_REST_SOME_, ~)
#define TORNADO_REST_MARK_ ~, TORNADO_REST_NONE_
#define TORNADO_REST_SOME_(first, ...) (__VA_ARGS__)
#define TORNADO_REST_NONE_(first) ()

/* TORNADO_LIST_ is two arguments of a call: values converted to T, and their number. TORNADO_WRITABLE_ is a
 * pointer's type without the const of its elements. */
#ifdef __cplusplus
extern "C++" {
#include <type_traits>

template <typename T> struct tornado_list_ {
    template <typename... Values> static char (&count(Values...))[sizeof...(Values)];
    template <int Count> struct items {
        template <typename... Values> explicit items(Values... values) : all{convert(values)...}
        {
        }
        const T *begin() const
        {
            return all;
        }
        T all[Count];
    };
    template <typename... Values> static items<sizeof...(Values)> of(Values... values)
    {
        return items<sizeof...(Values)>(values...);
    }
    static T convert(T value)
    {
        return value;
    }
};
}
#define TORNADO_LIST_(T, ...)                                                                                \
    tornado_list_<T>::of(__VA_ARGS__).begin(), sizeof tornado_list_<T>::count(__VA_ARGS__)
#define TORNADO_WRITABLE_(pointer) typename std::remove_cv<__typeof__(*(pointer))>::type *
#else
#define TORNADO_LIST_(T, ...)                                                                                \
    (__typeof__(T)[]){__VA_ARGS__}, sizeof((__typeof__(T)[]){__VA_ARGS__}) / sizeof(T)
/* Reading a value drops its qualifiers; but a row decays instead, and has to go through void. */
#define TORNADO_READ_TYPE_(pointer) __typeof__(((void)0, *(pointer)))
#define TORNADO_WRITABLE_(pointer)                                                                           \
    __typeof__(__builtin_choose_expr(                                                                        \
        __builtin_types_compatible_p(TORNADO_READ_TYPE_(pointer), __typeof__(*(pointer))),                   \
        (TORNADO_READ_TYPE_(pointer) *)0, (void *)0))
#endif

#define TORNADO_POINTERS_(...) TORNADO_LIST_(const void *, __VA_ARGS__)
#define TORNADO_ELEMENT_BYTES_(pointer) sizeof(__typeof__(*(pointer)))

/* The compiler's classes of types. */
#define TORNADO_IS_INTEGER_(value) (__builtin_classify_type(value) < 5)
#define TORNADO_IS_POINTER_(value) (__builtin_classify_type(value) == 5)
#define TORNADO_IS_FLOAT_(value) (__builtin_classify_type(value) == 8)

#endif
