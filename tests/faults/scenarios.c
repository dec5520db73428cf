#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/faults/scenario.h"
#include "tests/support/suite.h"

enum {
    TASKS = 4
};

bool is_on_test_back_end(void)
{
    return strstr(getenv("FLAKY_PLUGIN") ?: "", "/remote.so");
}

static tornado_device *second_device(void)
{
    return tornado_device_find("flaky:1") ?: tornado_device_find("cpu");
}

static uint64_t launches(tornado_plan *plan)
{
    return tornado_result_metric(tornado_plan_result(plan), TORNADO_LAUNCHES);
}

static bool has_fused(tornado_plan *plan)
{
    uint64_t fused = launches(plan);
    return tornado_plan_without_fusion(plan) == TORNADO_OK && tornado_plan_execute(plan) == TORNADO_OK &&
           fused < launches(plan);
}

static bool has_run_in_parts(tornado_plan *plan)
{
    return launches(plan) >= 2 * TASKS;
}

static bool has_replayed(tornado_plan *plan)
{
    return launches(plan) > 0 && flaky_counts.replays > 0;
}

static bool has_replayed_then_batched(tornado_plan *plan)
{
    return has_replayed(plan) && has_run_in_parts(plan);
}

static bool has_overlapped(tornado_plan *plan)
{
    return has_run_in_parts(plan) && flaky_counts.follows > 0;
}

static bool has_used_other_queues(tornado_plan *plan)
{
    return launches(plan) > 0 && flaky_counts.queues > 1;
}

static bool has_a_log(tornado_plan *plan)
{
    return strstr(tornado_result_profile_log(tornado_plan_result(plan)), "TOTAL_KERNEL_TIME");
}

static bool has_rehearsed(tornado_plan *plan)
{
    return (uint64_t)flaky_counts.launches > ROUNDS * launches(plan);
}

static bool has_chosen(tornado_plan *plan)
{
    return tornado_plan_get_choice(plan) && flaky_counts.launches > 0;
}

static tornado_status in_batches(tornado_plan *plan)
{
    return tornado_plan_with_batch(plan, "2KiB");
}

static tornado_status on_two_devices(tornado_plan *plan)
{
    return tornado_plan_with_task_device(plan, "g.finish", second_device())
               ?: tornado_plan_with_task_device(plan, "g.total", second_device());
}

static tornado_status split(tornado_plan *plan)
{
    return tornado_plan_with_split(plan, tornado_device_default(), second_device());
}

static tornado_status concurrently(tornado_plan *plan)
{
    return tornado_plan_with_concurrent_devices(plan) ?: on_two_devices(plan);
}

static tornado_status replayed(tornado_plan *plan)
{
    return tornado_plan_without_fusion(plan) ?: tornado_plan_with_replay(plan);
}

static tornado_status replayed_on_two_devices(tornado_plan *plan)
{
    return replayed(plan) ?: tornado_plan_with_task_device(plan, "g.blend", second_device());
}

static tornado_status in_batches_from_now_on(tornado_plan *plan)
{
    return tornado_plan_free_device_memory(plan) ?: in_batches(plan);
}

static tornado_status profiled(tornado_plan *plan)
{
    return tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
}

static tornado_status traced(tornado_plan *plan)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trace.json", getenv("TORNADO_CACHE_DIR"));
    return tornado_plan_with_profiler_trace(plan, path);
}

static tornado_status profiled_concurrently(tornado_plan *plan)
{
    return profiled(plan) ?: concurrently(plan);
}

/* OpenCL tells a kernel's parameters, and so has more calls to fail. The test back end has no libraries. */
static tornado_status with_foreign_code(tornado_plan *plan)
{
    tornado_device *device = tornado_device_default();
    if (is_on_test_back_end())
        return tornado_plan_with_task_device(plan, "g.library", tornado_device_find("cpu"));
    if (!*tornado_device_get_info(device)->opencl_c_version)
        return TORNADO_OK;
    return tornado_plan_with_prebuilt(plan, "g.blend", device, BLEND_KERNEL, NULL)
               ?: tornado_plan_with_grid(plan, "g.blend", (tornado_grid){.global = {LENGTH}});
}

static tornado_status moved(tornado_plan *plan)
{
    return tornado_plan_with_device(plan, second_device());
}

static tornado_status warmed_up(tornado_plan *plan)
{
    return tornado_plan_with_warm_up_iterations(plan, 1);
}

static tornado_status reconfigured(tornado_plan *plan)
{
    return tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_END_TO_END, TORNADO_TRIALS_SERIAL);
}

static tornado_status raced(tornado_plan *plan)
{
    return tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_END_TO_END,
                                                     TORNADO_TRIALS_PARALLEL);
}

static tornado_status execute_in_background(tornado_plan *plan)
{
    /* A failure to start is kept for the wait. */
    tornado_plan_execute_async(plan);
    return tornado_plan_wait(plan);
}

#define WITH_RECORDINGS .variable = "REMOTE_REPLAYS", .value = "1"
#define WITH_SIDE_QUEUES .variable = "REMOTE_COPY_BYTES", .value = "32"

const scenario scenarios[] = {
    {"run", .has_no_plan = true, .coldness = ALSO_COLD_WITH_ISL},
    {"uncached", .has_no_plan = true, .variable = "TORNADO_CACHE_SIZE", .value = "off",
     .coldness = ALSO_COLD},
    {"start-up", .has_no_plan = true, .finds_devices = true, .coldness = ALSO_COLD},
    {"foreign", with_foreign_code, .has_library_task = true},
    {"fusion", .has_fired = has_fused, .coldness = ALSO_COLD},
    {"irregular", .is_irregular = true, .coldness = ALSO_COLD},
    {"batches", in_batches, .has_fired = has_run_in_parts, .coldness = ALSO_COLD},
    {"overlapped-batches", in_batches, .has_fired = has_overlapped, WITH_SIDE_QUEUES},
    {"chunks", .has_fired = has_overlapped, WITH_SIDE_QUEUES, .coldness = ALSO_COLD},
    {"devices", on_two_devices, .has_fired = has_used_other_queues},
    {"move", .interlude = moved, .has_fired = has_used_other_queues},
    {"split", split, .has_fired = has_run_in_parts, .coldness = ALSO_COLD},
    {"concurrency", concurrently, .has_fired = has_used_other_queues},
    {"replay", replayed, .has_fired = has_replayed, WITH_RECORDINGS},
    {"mixture", replayed_on_two_devices, in_batches_from_now_on, .has_fired = has_replayed_then_batched,
     WITH_RECORDINGS},
    {"profiler", traced, .has_fired = has_a_log},
    {"profiled-chunks", profiled, .has_fired = has_a_log, WITH_SIDE_QUEUES, .thinning = 6},
    {"profiled-concurrency", profiled_concurrently, .has_fired = has_a_log},
    {"async", .execute = execute_in_background},
    {"warm-up", .interlude = warmed_up, .has_fired = has_rehearsed},
    {"reconfiguration", .interlude = reconfigured, .has_fired = has_chosen},
    {"race", raced, .has_fired = has_chosen, .coldness = ALSO_COLD, .thinning = 4},
    {"autotuning", .interlude = tornado_plan_with_autotune, .has_fired = has_rehearsed, .thinning = 400},
};

const int scenario_count = COUNT_OF(scenarios);
