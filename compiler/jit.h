/* The run-time compiler, as the core sees it. It knows no devices: a jit_target describes one, and callbacks
 * reach arrays and queues.
 *
 *   jit_task   one marked function, with every variant compiled from it. Shared by all threads.
 *   jit_call   one use of a task in a plan. Bind it to arguments, then run it. One thread at a time. */
#ifndef TORNADO_COMPILER_JIT_H
#define TORNADO_COMPILER_JIT_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tornado/record.h>

#include "compiler/target.h"
#include "compiler/tuning.h"

typedef struct jit_task jit_task;
typedef struct jit_call jit_call;
typedef struct jit_kernels jit_kernels;

typedef enum jit_status {
    JIT_OK,
    JIT_OUT_OF_MEMORY,
    JIT_UNSUPPORTED,  /* the task, its bytecode, or a feature that the target lacks */
    JIT_BAD_ARGUMENT, /* a pointer into no known array; a missing or impossible grid */
    JIT_BOUNDS,
    JIT_ARITHMETIC,      /* an integer division by zero */
    JIT_CALLBACK_FAILED, /* the message is left alone: the caller knows the cause */
} jit_status;

typedef struct jit_error {
    char message[1024];
} jit_error;

/* Tasks */

typedef enum jit_value_kind {
    JIT_VOID,
    JIT_BOOL,
    JIT_SIGNED,
    JIT_UNSIGNED,
    JIT_FLOAT,
    JIT_POINTER,
    JIT_STRUCT,
    JIT_CONTEXT,
} jit_value_kind;

typedef struct jit_parameter {
    const char *name;
    jit_value_kind kind;
    size_t bytes;
} jit_parameter;

typedef struct jit_signature {
    const jit_parameter *parameters;
    int parameter_count;
    jit_parameter result;
} jit_signature;

/* Returns the record of a marked helper, or NULL. */
typedef const tornado_record *jit_find_record(tornado_function function);

/* Reads the bytecode of the record and of the helpers that it imports, and keeps copies. */
jit_status jit_task_new(const tornado_record *record, jit_find_record *find, jit_task **task,
                        jit_error *error);
/* After all of its calls. */
void jit_task_free(jit_task *task);
const jit_signature *jit_task_signature(const jit_task *task);

/* Takes the parts of a key, one by one. */
typedef struct jit_sink {
    void (*take)(void *context, const void *part, size_t bytes);
    void *context;
} jit_sink;

/* Tells all that makes the task what it is, in this process or another. */
void jit_task_identify(const jit_task *task, const jit_sink *key);

enum {
    JIT_MAX_MEMBERS = 16,
    JIT_RESULT_ALIGNMENT = 16
};

/* Makes a task that calls its `members` in order, so that their loops can fuse. Each must have been bound
 * with `may_fuse`, and it keeps copies of them. It takes their parameters one after the other, and returns a
 * struct of their results, in which each has jit_result_room. It has no parts. */
jit_status jit_task_fuse(const jit_task *const *members, int count, jit_task **task, jit_error *error);

static inline size_t jit_result_room(size_t bytes)
{
    return (bytes + JIT_RESULT_ALIGNMENT - 1) / JIT_RESULT_ALIGNMENT * JIT_RESULT_ALIGNMENT;
}

/* Its function's; for a fused task, its members' with + between them. */
const char *jit_task_name(const jit_task *task);

/* Binding */

/* In work-items. All zeros: no grid. A `local` of zeros is chosen by the compiler; other zeros count as 1. */
typedef struct jit_grid {
    uint64_t global[3];
    uint64_t local[3];
    uint64_t offset[3];
} jit_grid;

/* How the process wants a task's lock to be taken, and a variant to be compiled. */
typedef struct jit_host {
    void (*lock)(pthread_mutex_t *lock);
    void (*unlock)(pthread_mutex_t *lock);
    void (*compile)(void (*work)(void *argument), void *argument);
} jit_host;

typedef struct jit_options {
    const jit_target *target; /* outlives the task; variants are shared among calls with the same pointer */
    jit_grid grid;
    bool strict_math;
    bool no_guards;
    jit_tuning tuning;
    bool in_parts; /* only jit_call_split sets it */
    /* These don't shape the code. */
    bool explain, print_ir;     /* on stderr, when a variant is compiled */
    uint64_t (*clock_ns)(void); /* for generation_ns */
    const jit_host *host;
} jit_options;

/* A known array. */
typedef struct jit_array {
    void *handle; /* the core's */
    const char *start;
    uint64_t bytes;
} jit_array;

typedef struct jit_memory {
    void *context;
    /* Finds the array that holds `pointer`, or else the one that ends at it. With a `variable_bytes` other
     * than 0, `pointer` is a file-scope variable of that size, which counts as an array of its own unless a
     * known one holds it. */
    bool (*find)(void *context, const void *pointer, uint64_t variable_bytes, jit_array *array);
    /* Reads part of an array as the task is about to see it, from wherever that content is. */
    bool (*peek)(void *context, const jit_array *array, uint64_t offset, uint64_t bytes, void *to);
    /* Only for a fused task: whether nobody needs the array's content afterwards. If so, the task may do
     * without it, and then has no slot for it. */
    bool (*is_spent)(void *context, const jit_array *array);
} jit_memory;

#define NO_KNOWN_ARRAY                                                                                       \
    "into no known array: make it with tornado_array_new, or register it with tornado_array_wrap"

/* Bytes from the start of an array. Empty if begin >= end. */
typedef struct jit_range {
    uint64_t begin, end;
} jit_range;

/* Device memory that the kernels use: part of a known array, or scratch. Several slots may name one array,
 * and then are the same memory. On the device, an array's address equals its host address modulo
 * JIT_ALIGNMENT, and scratch starts at a multiple of it. */
typedef struct jit_slot {
    jit_array array; /* handle is NULL for scratch, of which only `bytes` counts. It may be 0. */
    bool zeroed;     /* scratch that holds zeros before the first run; runs leave it so */
    jit_range read;  /* covers what the task may read */
    jit_range written;
    bool overwritten; /* a run that succeeds writes every byte of `written` */
    bool guarded;     /* an access that fails its guard may read anywhere in the array */
    /* Only for a part: */
    bool shared;          /* it is only read, and at the same places in each iteration */
    bool carried;         /* scratch that must hold what the part before left in it */
    const char *accesses; /* for messages: as the user wrote them, with their lines */
} jit_slot;

enum {
    JIT_ALIGNMENT = 128,
    JIT_MAX_CARRIED_BYTES = 1024
};

/* The task keeps one jit_code for each distinct source, so its address may key a cache of programs. */
typedef struct jit_code {
    const char *source; /* in the target's dialect: text, or the words of SPIR-V */
    size_t source_bytes;
    const char *const *kernel_names;
    int kernel_count;           /* may be 0 */
    uint64_t generation_ns;     /* that turning the kernels into text took */
    const jit_kernels *kernels; /* for jit_interpret; NULL unless the source is host C */
} jit_code;

/* What a task's loops came to, for choosing the tasks to fuse. */
typedef struct jit_outline {
    bool may_fuse;    /* it has a parallel loop inside no other, and no context or table of rows */
    int serial_loops; /* inside no other, and not safe to run in parallel */
    int statements;
    uint32_t joints; /* of a fused task: bit i is set if a loop spans the end of member i */
} jit_outline;

typedef struct jit_binding {
    const jit_code *code;
    const jit_slot *slots;
    int slot_count;
    int max_arguments;    /* of any launch */
    int sequential_loops; /* marked loops that could not be proven safe */
    bool peeks;           /* memory or file-scope variables shape it: bind before each run */
    bool is_plain;        /* no guard and no context: calling the function itself would be as safe */
    bool has_guards;      /* of accesses or divisions */
    unsigned knobs;       /* a bit for each jit_knob that its schedules heed */
    bool is_fresh;        /* this bind compiled its variant */
    jit_outline outline;
    bool has_run; /* to its end, since its inputs last changed */
} jit_binding;

jit_status jit_call_new(jit_task *task, const jit_options *options, jit_call **call, jit_error *error);
void jit_call_free(jit_call *call);

/* Finds or compiles a variant whose precondition holds. arguments[i] points to the value of parameter i.
 * Pointers that equal the last bind's are not looked up again unless `arrays_changed`. `changed` tells
 * whether the code or any slot differs from the last bind's. Where a variant exists, this calls no isl. */
jit_status jit_call_bind(jit_call *call, void *const *arguments, const jit_memory *memory,
                         bool arrays_changed, bool *changed, jit_error *error);
/* Valid until the next bind. */
const jit_binding *jit_call_binding(const jit_call *call);

/* A rough count of the operations in one run of a bound call, or 0 if there is none. */
double jit_call_work(const jit_call *call);

/* Parts
 *
 * A task is a sequence of sweeps, each a loop with the code around it. Running and finishing parts that cover
 * each sweep in order does what the whole call would, if their `carried` slots pass on one jit_carried. */

/* Which loops are sweeps. Each is compiled by itself. For a task with a context, it is the slowest axis of
 * the work-groups. */
typedef enum jit_cut {
    JIT_CUT_LONGEST_LOOP, /* of the outermost ones */
    JIT_CUT_OUTERMOST_LOOPS,
    JIT_CUT_UNDER_TIME_LOOPS, /* the same, but a loop that repeats sweeps is left to the caller */
    JIT_CUT_LONG_PARTS,       /* as the first, for parts that are long enough for the whole loop's tiles */
} jit_cut;

/* Consecutive iterations. */
typedef struct jit_part {
    int64_t begin, end;
} jit_part;

static inline uint64_t jit_part_length(jit_part part)
{
    return part.begin < part.end ? (uint64_t)part.end - (uint64_t)part.begin : 0;
}

typedef struct jit_sweep {
    jit_part loop;
    jit_part all;    /* with more iterations at each end, for the pieces of code before and after the loop */
    int64_t round;   /* of the time loop around it, from 0 */
    bool ends_round; /* of a time loop, or of the task */
    bool is_last;
} jit_sweep;

/* Variables. It starts zeroed. */
typedef struct jit_carried {
    unsigned char bytes[JIT_MAX_CARRIED_BYTES];
} jit_carried;

/* Gives `*parts` the arguments of a bound call, and takes it to the first sweep. `*parts` is made if it is
 * NULL, and the caller frees it. JIT_UNSUPPORTED tells why the task has no parts. */
jit_status jit_call_split(const jit_call *call, jit_cut cut, jit_call **parts, jit_sweep *first,
                          jit_error *error);
jit_status jit_call_next_sweep(jit_call *parts, jit_sweep *next, jit_error *error);
/* Afterwards the binding has that part's footprints. Its range is never compiled in. */
jit_status jit_call_bind_part(jit_call *parts, jit_part part, jit_error *error);
/* Once the code before the loop has run: whether the loop is in a branch that isn't taken. */
bool jit_call_skips_loop(const jit_call *parts, const jit_carried *carried);

/* Parts of a loop may also run at the same time, if none writes what another's footprints cover, and there is
 * no obstacle to merging their variables. All but the first then start from a seed. */

/* Takes `*copy` to the same sweep, for another target. It is made like `*parts`, and needs binding. */
jit_status jit_call_copy_parts(const jit_call *call, const jit_target *target, jit_call **copy,
                               jit_error *error);
/* Both texts last until the next bind. The first is "file:line". */
const char *jit_call_loop_place(const jit_call *parts);
const char *jit_call_merge_obstacle(const jit_call *parts);
/* Turns the variables before the loop into the seed. */
void jit_call_seed(jit_call *parts, jit_carried *carried);
/* Adds what the next part left to what the `earlier` ones did. */
void jit_call_merge(jit_call *parts, const jit_carried *start, jit_carried *earlier,
                    const jit_carried *later);

/* Running */

/* With a slot of -1, a scalar. Otherwise it becomes two kernel arguments: the slot's buffer, and an int64_t
 * with the position in that buffer of byte `offset` of the array or scratch. */
typedef struct jit_argument {
    int slot;
    int64_t offset;
    const void *value;
    uint32_t bytes;
} jit_argument;

typedef struct jit_launch {
    int kernel; /* in jit_code.kernel_names */
    uint64_t groups[3];
    uint32_t local_size[3];
    uint64_t local_bytes;
    const jit_argument *arguments;
    int argument_count;
} jit_launch;

/* Commands run in order. Offsets count from the start of the slot's array or scratch. `read` and `write`
 * are done with the host's memory when they return. */
typedef struct jit_queue {
    void *context;
    bool (*launch)(void *context, const jit_launch *launch);
    bool (*read)(void *context, void *to, int slot, uint64_t offset, uint64_t bytes);
    bool (*write)(void *context, int slot, uint64_t offset, const void *from, uint64_t bytes);
    bool (*copy)(void *context, int to, uint64_t to_offset, int from, uint64_t from_offset, uint64_t bytes);
} jit_queue;

/* Queues the task's kernels. Allocates nothing. */
jit_status jit_call_run(jit_call *call, const jit_queue *queue, jit_error *error);
/* Follows each successful run, at any time before the next bind or run. Reports a failed guard, and stores
 * what the task returned in `result`. It reads from the device only if the task has either. */
jit_status jit_call_finish(jit_call *call, const jit_queue *queue, void *result, jit_error *error);

/* Does what the compiled kernel would, slowly and on this thread. Each of `arguments`, in which a slot takes
 * two places, is a buffer's address or points to a scalar. False without memory. */
bool jit_interpret(const jit_kernels *kernels, const jit_launch *launch, void *const *arguments);

/* Checking
 *
 * A reference is a sequential run of some bound calls, on copies of their arrays. It is made before they run
 * on a device, and compared with the arrays afterwards. */

typedef struct jit_reference jit_reference;

typedef struct jit_content {
    void *context;
    /* Copies an array's present content, and sets is_lost[i] for each byte of the range that has none. */
    bool (*read)(void *context, const jit_array *array, jit_range range, void *to, bool *is_lost);
    /* Is told once that a call's run is taking long. */
    void (*is_slow)(void *context);
    bool may_sample; /* long loops */
} jit_content;

typedef enum jit_finding {
    JIT_AGREES,
    JIT_DIFFERS,   /* or might have, since a TORNADO_INDEPENDENT is false */
    JIT_UNDECIDED, /* in part */
} jit_finding;

typedef struct jit_verdict {
    jit_finding finding;
    int call; /* unless it agrees: which it is about, from 0 */
    jit_error account;
} jit_verdict;

jit_status jit_reference_new(const jit_content *content, jit_reference **reference, jit_error *error);
/* Accepts NULL. */
void jit_reference_free(jit_reference *reference);
/* Runs one more call. `returned` is where the device's run will leave what the task returns. */
jit_status jit_reference_run(jit_reference *reference, const jit_call *call, const void *returned,
                             jit_error *error);
/* `device` is for the account. */
jit_status jit_reference_compare(jit_reference *reference, const char *device, jit_verdict *verdict,
                                 jit_error *error);

#endif
