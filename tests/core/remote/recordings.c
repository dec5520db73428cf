/* A recording keeps its launches, and ends the process if the core breaks a rule for it. */
#include "tests/core/remote/recordings.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/replay/kept_launch.h"

struct tornado_pl_recording {
    tornado_pl_queue *queue;
    uint32_t count;
    launch_list launches;
    long serials[]; /* for each launch, the sum of its buffers' */
};

static const tornado_plugin *table;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static tornado_pl_status refuse(tornado_pl_error *error)
{
    snprintf(error->message, error->capacity, "a refused recording");
    return TORNADO_PL_FAILED;
}

static long sum_of_serials(const tornado_pl_launch *launch)
{
    long sum = 0;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        sum += launch->arguments[i].buffer ? remote_buffer_serial(launch->arguments[i].buffer) : 0;
    return sum;
}

static tornado_pl_status create(tornado_pl_queue *queue, uint32_t count, tornado_pl_recording **out,
                                tornado_pl_error *error)
{
    (void)error;
    *out = calloc(1, sizeof **out + count * sizeof(long));
    require(*out);
    **out = (tornado_pl_recording){.queue = queue, .count = count};
    remote.recordings++;
    remote.live_recordings++;
    return TORNADO_PL_OK;
}

static void destroy(tornado_pl_recording *recording)
{
    remote.live_recordings--;
    launch_list_free(&recording->launches);
    free(recording);
}

static tornado_pl_status set(tornado_pl_recording *recording, uint32_t index, tornado_pl_kernel *kernel,
                             const tornado_pl_launch *launch, tornado_pl_error *error)
{
    launch_list *all = &recording->launches;
    if (remote.refuses_recording)
        return refuse(error);
    require(index < recording->count && launch->groups[0] > 0);
    if (all->count < recording->count) {
        require(index == all->count && launch_list_add(all, kernel, launch));
    } else {
        require(all->items[index].kernel == kernel && kept_launch_set(&all->items[index], kernel, launch));
        remote.updates++;
    }
    recording->serials[index] = sum_of_serials(launch);
    return TORNADO_PL_OK;
}

static tornado_pl_status replay(tornado_pl_queue *queue, tornado_pl_recording *recording,
                                tornado_pl_error *error)
{
    require(queue == recording->queue && recording->launches.count == recording->count);
    tornado_pl_status status = TORNADO_PL_OK;
    for (uint32_t i = 0; i < recording->count && status == TORNADO_PL_OK; i++) {
        const kept_launch *kept = &recording->launches.items[i];
        require(recording->serials[i] == sum_of_serials(&kept->launch));
        status = table->launch(queue, kept->kernel, &kept->launch, error);
    }
    remote.replays++;
    return status;
}

void remote_add_recordings(tornado_plugin *plugin)
{
    table = plugin;
    plugin->recording_create = create;
    plugin->recording_destroy = destroy;
    plugin->recording_set = set;
    plugin->replay = replay;
}
