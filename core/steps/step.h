/* A step is one task of a plan, with all that is kept for it between executions. It is bound to its arguments
 * and device, which gives its kernels' source and the parts of arrays that they touch; then built by the
 * device's compiler; and then run. */
#ifndef TORNADO_CORE_STEPS_STEP_H
#define TORNADO_CORE_STEPS_STEP_H

#include "core/arrays/resident.h"
#include "core/cache/program.h"
#include "core/graphs/graph.h"
#include "core/parts/windows.h"
#include "core/replay/script.h"
#include "core/report/print.h"

typedef struct compiler_flags {
    struct compiler_flags *next;
    const char *backend;
    char text[];
} compiler_flags;

/* What all the steps of a plan share. */
typedef struct step_context {
    residents *residents;
    bool strict_math, no_guards;
    compiler_flags *flags;
    struct stand_in *stand_ins;
    bool explain, print_ir;
    kernel_printer kernel_printer;
    uint64_t batch_bytes, memory_limit; /* 0 for none */
    bool postpones_builds;              /* binding leaves steps that run whole without their programs */
    bool streams;                       /* the arrays don't fit on the devices, so all steps use windows */
    bool running;                       /* steps have begun to run, so a bind may read any memory */
    bool writes_unknown;                /* before that: an earlier step is late */
    bool rebound;                       /* some step's slots changed */
    bool allows_fusion;                 /* so binding leaves the steps that may fuse without their programs */
    bool builds_together;               /* likewise, the steps whose programs are new */
    bool keeps_fused_steps; /* the tuner points to them, so one that fails is an error, and stays */
    bool has_postponed;     /* some step awaits its program */
    bool may_fail;          /* some step has guards, or nobody knows */
} step_context;

/* NULL without memory. `backend` must outlive it. */
compiler_flags *compiler_flags_new(const char *backend, const char *text);
/* May be empty. */
const char *compiler_flags_for(const step_context *context, const tornado_device *device);

typedef struct slot_state {
    place start;
    buffer scratch;
    uint64_t zero_bytes; /* of the scratch, known to hold zeros */
    window window;       /* of the last batch, and what was read in it */
    jit_range read;
    bool is_last_use; /* of scratch: no later step needs what it holds after this one */
} slot_state;

/* Times a step's kernels, by themselves, in a trial of tunings. */
typedef struct stopwatch {
    bool is_on, failed;
    uint64_t least_ns;
} stopwatch;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its fields are grouped by what they serve */
typedef struct step {
    node *node;
    void *library; /* see plan_hold_libraries */
    arguments arguments;
    size_t graph;           /* its index in the plan */
    tornado_device *device; /* NULL for the default */
    bool has_fixed_device;  /* the environment chose the device, and outranks the program */
    bool direct;            /* call the function itself, whenever that is safe; `device` is the cpu */
    jit_grid grid;
    jit_tuning tuning;
    tornado_device *tuned_device; /* and the footprints' bytes, when autotuning chose that; or NULL */
    uint64_t tuned_bytes;
    stopwatch stopwatch;

    lane *lane;
    jit_call *call;               /* NULL unless the node is a C task */
    struct foreign_call *foreign; /* NULL unless the compiler's kernels aren't what runs */
    const jit_binding *binding;   /* NULL unless the last bind succeeded */
    const program *program;
    bool awaits_program;     /* it is bound, and plan_build has yet to build it, unless it fuses */
    bool late;               /* its binding reads what earlier steps write, so it waits for them */
    bool called;             /* its last run was such a call */
    bool is_known_unchecked; /* the user has been told so */
    resident **found;        /* all that the compiler has been told of, and may remember */
    size_t found_count, found_capacity;
    uint64_t epoch; /* of the array registry, when `found` was last checked */

    bool batched;       /* it is too large to run in one piece */
    bool overlaps;      /* its copies go on the lane's sides */
    bool has_no_chunks; /* the compiler has refused, which it would take as long to do again */
    jit_call *parts;    /* NULL until it has been */
    jit_cut cut;
    window *windows;
    size_t window_capacity;

    uint64_t chunk_length;     /* 0 unless it runs in chunks, which `parts` serves too */
    uint64_t explained_chunks; /* 1 more than the length that was last explained */
    deferred_copies deferred;

    struct split *split; /* NULL unless the user shares it among devices */
    struct step *shares; /* the split's */
    int share_count;
    bool shared;              /* the shares run it, as it is bound now */
    const struct step *whole; /* of a share, which has no arguments of its own */

    struct step *fused;   /* that runs in its place, or NULL; see fused_step.h */
    bool tried_to_fuse;   /* in vain, since it was last reset */
    struct step *members; /* of a fused step */
    int member_count;

    slot_state *slots;
    size_t slot_capacity;
    tornado_pl_argument *launch_arguments;
    int64_t *positions;
    size_t launch_argument_capacity, position_capacity;
    script script;
    void *value;         /* what the task returned */
    size_t value_offset; /* in a result's values */
} step;

static inline bool step_has_grid(const step *s)
{
    return s->grid.global[0] || s->grid.global[1] || s->grid.global[2];
}

static inline bool step_has_program(const step *s, const jit_binding *binding)
{
    return s->program && s->program->code == binding->code;
}

static inline bool step_is_interpreted(const step *s)
{
    return s->program && s->program->is_interpreted;
}

/* Whether step_run_direct runs it. A call is far faster than the interpreter. */
static inline bool step_prefers_call(const step *s)
{
    return s->direct || step_is_interpreted(s);
}

static inline bool step_may_be_rebound(const step *s)
{
    return s->arguments.values_changed || s->arguments.arrays_changed || !s->binding || s->binding->peeks;
}

/* Whether `other`, which may be NULL, is the plan's step that `s` stands for, or one of them. */
static inline bool step_includes(const step *s, const step *other)
{
    return other && (other == (s->whole ?: s) || other->fused == s);
}

/* The one that its last launch came from, unless it is batched or shared. */
static inline jit_call *step_last_call(const step *s)
{
    return s->chunk_length ? s->parts : s->call;
}

/* The plan's own step. */
static inline const step *step_whole(const step *s)
{
    return s->whole ?: s;
}

/* The fused step whose first member it is, or NULL. */
static inline step *step_leads(const step *s)
{
    return s->fused && s->fused->members == s ? s->fused : NULL;
}

/* What runs in its turn: itself, its fused step, or NULL if it has run with an earlier one. */
static inline step *step_runner(const step *s)
{
    return s->fused ? step_leads(s) : (step *)s;
}

/* On failure, puts the task's place and name before the current message. */
static inline tornado_status step_blame(const step *s, tornado_status status)
{
    if (status == TORNADO_OK)
        return status;
    if (!s->node->where)
        return fail_within(status, "%s", s->node->name);
    return fail_within(status, "%s: %s", s->node->where, s->node->name);
}

/* step.c */

/* The step starts zeroed, and needs step_destroy even after a failure. */
tornado_status step_init(step *s, node *n, size_t graph);
void step_destroy(step *s);
/* Forgets the binding, after a change of device or options. */
void step_reset(step *s);
/* Gives large scratch buffers back to the pool. */
void step_vacate(step *s);
/* Likewise, for those larger than `kept_bytes`. */
void step_release_scratch(step *s, uint64_t kept_bytes);

/* Lets go of the arrays that the compiler has been told of. */
void step_forget_found(step *s);
/* After a failed execution, in which the step may have been cut short. */
void step_roll_back(step *s);

/* Puts the array's name, as the step knows it, before the current message. */
tornado_status step_blame_array(const step *s, const resident *r, tornado_status status);

/* step_bind.c */

/* Does nothing if the binding still holds. Before the context is running, it may succeed by only setting
 * `late`; then it must be called again once earlier steps have ended. */
tornado_status step_bind(step *s, step_context *context);

/* step_build.c */

build_options step_build_options(const step *s, const step_context *context);
/* Gets everything that running the binding needs, but for device memory. `start_ns` is when binding began. */
tornado_status step_equip(step *s, const jit_binding *binding, step_context *context, uint64_t start_ns);
/* Likewise, unless the program had better wait for plan_build: then it sets `awaits_program`. */
tornado_status step_equip_or_postpone(step *s, const jit_binding *binding, step_context *context,
                                      uint64_t start_ns);
/* Binding leaves a direct step without its program, and one that awaits it. This builds it. */
tornado_status step_build(step *s, step_context *context);

/* step_run.c and step_direct.c */

/* In place of step_run, for a direct step. It runs the kernels if the call wouldn't be safe. */
tornado_status step_run_direct(step *s, step_context *context, const void *graph);
/* Marks what the step is about to write. */
tornado_status step_claim(step *s, const void *graph);
/* After it has run in parts: marks the rest of what it would have written in one piece. */
tornado_status step_claim_gaps(step *s, lane *l, const void *graph);

/* Queues the transfers that the step needs, and its kernels. `graph` identifies the graph that is running. */
tornado_status step_run(step *s, const void *graph);
/* Its first half: gives the slots their places. Uploads may be left in `later`, unless that is NULL. */
tornado_status step_provide(step *s, const void *graph, deferred_copies *later);
/* Of that, for one slot, and without marking what it writes. */
tornado_status step_provide_slot(step *s, int slot, deferred_copies *later);
/* Queues those of one direction on `l`, which may be any lane of the step's device. */
tornado_status step_run_deferred(const step *s, const deferred_copies *all, bool to_host, lane *l);
/* The second half of step_run: queues the kernels of one of the step's calls. It may use any lane of the
 * step's device, on any thread, once the first's commands have run. */
tornado_status step_launch(step *s, jit_call *call, lane *l);
/* Follows each launch or step_run that succeeds, on the same lane: checks the guards, and fetches the value.
 */
tornado_status step_check(step *s, jit_call *call, lane *l);
/* Launches and checks. `carried` goes in and comes back, and may be NULL unless the call is in parts. */
tornado_status step_run_part(step *s, jit_call *call, lane *l, jit_carried *carried);
#endif
