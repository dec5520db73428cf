/* "remote" is a back end for tests, with two devices that are as unforgiving as the plugin ABI allows. Their
 * memory is small, apart from the host's, and starts as garbage; commands only run at queue_finish; and there
 * are no optional slots. The cpu plugin compiles and runs the kernels.
 *
 * With REMOTE_COPY_BYTES in the environment, that is their efficient_copy_bytes, and they pin and have queues
 * that follow each other. A queue then runs no more of another's commands than it was told to wait for.
 *
 * They survive a fork, unless REMOTE_STAYS_WITH_PARENT is in the environment.
 * With REMOTE_SAVES, their programs are kept on disk. */
#ifndef TORNADO_TESTS_CORE_REMOTE_H
#define TORNADO_TESTS_CORE_REMOTE_H

#include <stdatomic.h>

enum {
    REMOTE_MEMORY_BYTES = 64 << 20,
    REMOTE_ARGUMENT_ALIGNMENT = 512
};

/* The plugin exports one, as `remote`. */
typedef struct remote_state {
    atomic_long live_bytes[2], peak_bytes[2], live_buffers, live_queues, live_programs;
    atomic_long allocations[2], launches[2], waits, programs_built;
    atomic_long calls_before_failure; /* when positive, counts down, and the call that makes it 0 fails */
    atomic_long launch_delay_ms[2], build_delay_ms[2];
    atomic_bool refuses_launches[2];
    /* With REMOTE_REPLAYS in the environment, it has the slots for recordings. */
    atomic_long recordings, live_recordings, updates, replays;
    atomic_bool refuses_recording;
    atomic_long building, overlapping_builds, launching, overlapping_launches;
    /* Hashes: of the last launch's source; of one without the delay; of those that fail to build and launch.
     */
    atomic_ulong last_source, quick_source, unbuildable_source, refused_source;
    atomic_long pinned_bytes, pins, unfinished_commands;
    atomic_bool refuses_pins;
    atomic_bool skips_garbage;     /* which takes most of a large allocation's time */
    atomic_bool leaders_run_ahead; /* as far as they can, in place of as little */
} remote_state;

#endif
