/* What tornado-cc adds to an object file for each task. Users' binaries hold these, so a field is only ever
 * appended, with a new version. The header includes nothing, as it lands in preprocessed code. */
#ifndef TORNADO_RECORD_H
#define TORNADO_RECORD_H

#ifdef __cplusplus
extern "C" {
#endif

#define TORNADO_RECORD_VERSION 2

typedef void (*tornado_function)(void);

/* A file-scope variable that the bytecode uses. */
typedef struct tornado_record_variable {
    const volatile void *address;
    __SIZE_TYPE__ bytes; /* 0 for an array whose size the file can't see */
} tornado_record_variable;

typedef enum tornado_kind {
    TORNADO_KIND_VOID,
    TORNADO_KIND_BOOL,
    TORNADO_KIND_SIGNED,
    TORNADO_KIND_UNSIGNED,
    TORNADO_KIND_FLOAT,
    TORNADO_KIND_POINTER,
    TORNADO_KIND_STRUCT, /* or any other type that is passed as its bytes, such as a union or a vector */
    TORNADO_KIND_CONTEXT
} tornado_kind;

/* The elements of a pointer are what it points to, or for `float a[n][m]` the floats. Others have none. */
typedef struct tornado_parameter {
    const char *name;
    const char *type; /* as C spells it */
    __SIZE_TYPE__ bytes, element_bytes;
    tornado_kind kind, element_kind;
    int is_const; /* whether the elements are */
} tornado_parameter;

typedef struct tornado_signature {
    const tornado_parameter *parameters;
    __SIZE_TYPE__ parameter_count;
    const tornado_parameter *result; /* its name is "" */
} tornado_signature;

typedef struct tornado_record {
    unsigned version;
    const char *name;
    tornado_function function;
    /* Has the function's signature, and passes the addresses of its parameters to tornado_record_capture. */
    tornado_function capture;
    /* Calls the function. arguments[i] points to the value of parameter i; `result` to room for its own. */
    void (*thunk)(void *const *arguments, void *result);
    const unsigned char *bytecode;
    __SIZE_TYPE__ bytecode_bytes;
    const tornado_record_variable *variables; /* in the bytecode's order */
    unsigned variable_count;
    const tornado_function *imports; /* marked helpers of other files, in the bytecode's order */
    unsigned import_count;
    const tornado_signature *signature; /* from version 2 */
} tornado_record;

/* Called by a constructor and a destructor beside the record. */
__attribute__((visibility("default"))) void tornado_record_register(const tornado_record *record);
__attribute__((visibility("default"))) void tornado_record_unregister(const tornado_record *record);

/* Copies the arguments of the tornado_task or tornado_run call that this thread is making. */
__attribute__((visibility("default"))) void tornado_record_capture(const void *const *values);

#ifdef __cplusplus
}
#endif

#endif
