/* Heat spreads through a plate whose rows are shared among MPI ranks. Each rank's rows stay on its device,
 * and only the rows at the cuts move between steps. Rank 0 then checks the plate against plain C.
 *
 *   mpirun -n 2 build/examples/halo-stencil */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tornado.h>

#include "relax.h"

enum {
    ROWS = 255, /* without the fixed ones at the top and bottom */
    COLUMNS = 256,
    STEPS = 100
};

static int rank, ranks;

static void require(int condition, const char *otherwise)
{
    if (condition)
        return;
    fprintf(stderr, "rank %d: %s\n", rank, otherwise);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(tornado_status status)
{
    require(status == TORNADO_OK, tornado_error());
}

static int rows_before(int of_rank)
{
    return ROWS * of_rank / ranks;
}

/* With a halo at each end. */
static float *initial_rows(int first, int rows)
{
    float *heat = tornado_array_new(float, (rows + 2) * COLUMNS);
    require(heat != NULL, tornado_error());
    for (int i = 0; i < rows + 2; i++)
        for (int j = 0; j < COLUMNS; j++)
            heat[i * COLUMNS + j] = (float)((first + i) * j % 101);
    return heat;
}

static void swap(float **a, float **b)
{
    float *old = *a;
    *a = *b;
    *b = old;
}

/* Sends one row to rank `to`, and fills the halo at the other end from rank `from`. */
static void shift(tornado_plan *plan, float *heat, int row, int to, int halo, int from)
{
    if (to != MPI_PROC_NULL)
        check(tornado_result_transfer_range_to_host(tornado_plan_result(plan), heat, row * COLUMNS, COLUMNS));
    MPI_Sendrecv(heat + row * COLUMNS, COLUMNS, MPI_FLOAT, to, 0, heat + halo * COLUMNS, COLUMNS, MPI_FLOAT,
                 from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        check(tornado_plan_transfer_range_to_device(plan, heat, halo * COLUMNS, COLUMNS));
}

static float *solve(int first, int rows)
{
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    float *now = initial_rows(first, rows), *next = initial_rows(first, rows);
    tornado_graph *graph = tornado_graph_new("heat");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, now, next);
    tornado_task(graph, "relax", relax, next, now, rows, COLUMNS);
    tornado_persist_on_device(graph, now, next);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);

    for (int step = 0; step < STEPS; step++) {
        check(tornado_plan_execute(plan));
        shift(plan, next, 1, above, rows + 1, below);
        shift(plan, next, rows, below, 0, above);
        swap(&now, &next);
        tornado_plan_set_arg(plan, "heat.relax", 0, next);
        tornado_plan_set_arg(plan, "heat.relax", 1, now);
    }
    tornado_result *last = tornado_plan_result(plan);
    printf("rank %d on %s: a step copies %" PRIu64 " bytes in and %" PRIu64 " out\n", rank,
           tornado_device_get_info(tornado_plan_get_device(plan, 0))->id,
           tornado_result_metric(last, TORNADO_COPY_IN_BYTES),
           tornado_result_metric(last, TORNADO_COPY_OUT_BYTES));
    check(tornado_result_transfer_to_host(last, now));

    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(next);
    return now;
}

static void collect_and_check(const float *own, int rows)
{
    float *plate = initial_rows(0, ROWS), *now = initial_rows(0, ROWS), *next = initial_rows(0, ROWS);
    memcpy(plate + COLUMNS, own + COLUMNS, rows * COLUMNS * sizeof *own);
    for (int other = 1; other < ranks; other++)
        MPI_Recv(plate + (rows_before(other) + 1) * COLUMNS,
                 (rows_before(other + 1) - rows_before(other)) * COLUMNS, MPI_FLOAT, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    for (int step = 0; step < STEPS; step++) {
        relax(next, now, ROWS, COLUMNS);
        swap(&now, &next);
    }
    double total = 0;
    for (size_t i = 0; i < tornado_array_length(plate); i++) {
        require(plate[i] == now[i], "the plate differs from plain C's");
        total += plate[i];
    }
    printf("total heat %.17g, as in plain C\n", total);
    tornado_array_free(plate);
    tornado_array_free(now);
    tornado_array_free(next);
}

int main(int argc, char **argv)
{
    /* Back ends start threads, but only this one calls MPI. */
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(ranks <= ROWS, "there are more ranks than rows");

    int rows = rows_before(rank + 1) - rows_before(rank);
    float *own = solve(rows_before(rank), rows);
    if (rank == 0)
        collect_and_check(own, rows);
    else
        MPI_Send(own + COLUMNS, rows * COLUMNS, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
    tornado_array_free(own);
    return MPI_Finalize();
}
