/* Runs a step with its copies on the lane's side queues. Then the uploads of one chunk or step, the kernels
 * of the one before, and the downloads of the one before that all go on at once. */
#ifndef TORNADO_CORE_OVERLAP_H
#define TORNADO_CORE_OVERLAP_H

#include "core/plans/plan.h"

/* Once scratch is found and runs are formed, and before the programs that are awaited are built: sets
 * `overlaps` and `chunk_length` in the selected steps. */
tornado_status plan_choose_overlap(tornado_plan *plan);

/* In place of step_run, for a step that overlaps. The step_check that follows takes step_last_call. */
tornado_status overlap_run(step *s, step_context *context, const void *graph);
/* Its two ends. The first makes the step's deferred copies, and later kernels wait for them. */
tornado_status overlap_upload(const step *s);
tornado_status overlap_download(step *s, const step_context *context);

/* For a batch: makes the step's deferred copies, which are all downloads, on the lane's side. They go from a
 * copy in `spare`, so the next batch may have the windows at once. It must be idle, and have room for them
 * all. Until the lane is next waited for, the deferred copies tell what hasn't reached the host. */
tornado_status overlap_download_through(step *s, buffer spare);

/* Adds to `later` the downloads of what the step has claimed, and no later step will write. */
tornado_status overlap_give_back(const step *s, deferred_copies *later);

#endif
