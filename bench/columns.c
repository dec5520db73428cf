/* Finds what the machine has, and from that and the options, which contenders each table gets. */
#include <string.h>
#include <unistd.h>

#include "bench/contender.h"

const contender_kind *const peer_kinds[] = {
    &cuda_kind,     &cublas_kind,    &cub_kind,       &torch_kind,       &openmp_kind, &fast_math_kind,
    &openblas_kind, &unguarded_kind, &autotuned_kind, &tornado_run_kind, NULL,
};

static void add_device(bench_machine *machine, const tornado_device *device)
{
    const tornado_device_info *info = tornado_device_get_info(device);
    for (int i = 0; i < machine->device_count; i++)
        if (strcmp(machine->devices[i].id, info->id) == 0)
            return;
    if (machine->device_count == MAX_DEVICES)
        bench_die("too many devices: name some with --device");
    bench_device *added = &machine->devices[machine->device_count++];
    snprintf(added->id, sizeof added->id, "%s", info->id);
    snprintf(added->backend, sizeof added->backend, "%s", info->backend);
    snprintf(added->name, sizeof added->name, "%s", info->name);
    added->side = info->kind == TORNADO_DEVICE_GPU ? GPU : CPU;
    if (added->side == CPU && !machine->threads)
        machine->threads = (int)info->compute_units;
    if (added->side == GPU && !machine->cuda_architecture)
        machine->cuda_architecture = cuda_find_architecture();
    if (added->side == GPU && info->global_memory_bytes < machine->least_memory_bytes)
        machine->least_memory_bytes = info->global_memory_bytes;
}

void machine_survey(bench_machine *machine, const bench_options *options)
{
    machine->least_memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (int i = 0; i < options->device_count; i++) {
        const tornado_device *device = tornado_device_find(options->devices[i]);
        if (!device)
            bench_die("%s", tornado_error());
        add_device(machine, device);
    }
    for (size_t backend = 0; !options->device_count && backend < tornado_backend_count(); backend++) {
        const tornado_device *device = tornado_device_get(backend, 0);
        const tornado_device_info *info = tornado_device_get_info(device);
        if (info->kind == TORNADO_DEVICE_GPU || strcmp(info->backend, "cpu") == 0)
            add_device(machine, device);
    }
    if (!machine->device_count)
        bench_die("there is no GPU, and no cpu back end: name a device with --device");
}

static bool has_bit(unsigned bits, const contender_kind *kind)
{
    for (int i = 0; peer_kinds[i]; i++)
        if (peer_kinds[i] == kind)
            return bits & 1U << i;
    return false;
}

bool column_takes_part(const bench_session *session, const bench_column *column, const bench_case *in)
{
    const contender_kind *kind = column->kind;
    if (kind->suits && !kind->suits(in->workload))
        return false;
    if (!kind->for_targets || has_bit(session->options.with, kind))
        return true;
    for (const bench_target *target = in->workload->targets; target->peer; target++)
        if (strcmp(target->peer, kind->name) == 0 && strcmp(target->device, column->device->backend) == 0)
            return in->scale == LARGE;
    return false;
}

static bool is_needed(const bench_session *session, const bench_column *column, bench_side side)
{
    for (const bench_case *c = session->cases; c < session->cases + session->case_count; c++)
        if (c->side == side && column_takes_part(session, column, c))
            return true;
    return false;
}

static void add_peer(bench_session *session, bench_side side, const contender_kind *kind)
{
    bench_column column = {kind->name, kind, session->columns[side][0].device};
    bool requested = has_bit(session->options.with, kind);
    if ((has_bit(session->options.without, kind) && !requested) || !is_needed(session, &column, side))
        return;
    const char *obstacle = kind->obstacle ? kind->obstacle(&session->machine) : NULL;
    if (!obstacle && kind->on_request && !requested)
        obstacle = "it is slow to start, so it needs --with";
    if (obstacle)
        printf("Skipped %s: %s\n", kind->name, obstacle);
    else
        session->columns[side][session->column_count[side]++] = column;
}

void columns_choose(bench_session *session)
{
    for (int i = 0; i < session->machine.device_count; i++) {
        const bench_device *device = &session->machine.devices[i];
        session->columns[device->side][session->column_count[device->side]++] =
            (bench_column){device->id, &plan_kind, device};
    }
    if (!session->column_count[GPU] && !session->options.device_count)
        puts("Skipped the GPU's table: there is no GPU");
    for (bench_side side = 0; side < SIDES; side++)
        for (int i = 0; peer_kinds[i] && session->column_count[side]; i++)
            if (peer_kinds[i]->on[side])
                add_peer(session, side, peer_kinds[i]);
}
