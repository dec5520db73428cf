/* Bodies under each other's gravity. They stay on the device from step to step, and come back at the end.
 *
 *   tornado-cc -O2 nbody.c -o nbody -lm && ./nbody [BODIES] */
#include <math.h>

#include "example.h"

enum {
    STEPS = 10
};

typedef struct vector {
    float x, y, z;
} vector;

/* The bodies have equal masses, which add up to 1. */
TORNADO_TASK static void accelerate(vector *velocity, const vector *place, int n, float dt)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        vector pull = {0};
        for (int j = 0; j < n; j++) {
            vector d = {place[j].x - place[i].x, place[j].y - place[i].y, place[j].z - place[i].z};
            float square = d.x * d.x + d.y * d.y + d.z * d.z + 0.01F; /* softened, and never 0 */
            float scale = 1 / (square * sqrtf(square));
            pull.x += d.x * scale;
            pull.y += d.y * scale;
            pull.z += d.z * scale;
        }
        velocity[i].x += pull.x * dt / n;
        velocity[i].y += pull.y * dt / n;
        velocity[i].z += pull.z * dt / n;
    }
}

TORNADO_TASK static void move(vector *place, const vector *velocity, int n, float dt)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        place[i].x += velocity[i].x * dt;
        place[i].y += velocity[i].y * dt;
        place[i].z += velocity[i].z * dt;
    }
}

int main(int argc, char **argv)
{
    int n = size_from(argc > 1 ? argv[1] : NULL, 4096, 1 << 24);
    float dt = 0.01F;
    vector *place = tornado_array_new(vector, n), *velocity = tornado_array_new(vector, n);
    vector *direct_place = tornado_array_new(vector, n), *direct_velocity = tornado_array_new(vector, n);
    must(place && velocity && direct_place && direct_velocity);
    for (int i = 0; i < n; i++)
        place[i] = direct_place[i] = (vector){sinf(1.1F * i), sinf(1.7F * i), sinf(2.3F * i)};

    tornado_graph *graph = tornado_graph_new("step");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, place, velocity);
    tornado_task(graph, "accelerate", accelerate, velocity, place, n, dt);
    tornado_task(graph, "move", move, place, velocity, n, dt);
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, place, velocity);
    tornado_plan *plan = plan_of(graph);

    TIMED("compiling", must(tornado_plan_with_warm_up_iterations(plan, 1) == TORNADO_OK));
    TIMED("executing", {
        for (int step = 0; step < STEPS; step++)
            must(tornado_plan_execute(plan) == TORNADO_OK);
        must(tornado_result_transfer_to_host(tornado_plan_result(plan), place) == TORNADO_OK);
    });

    TIMED("direct calls", {
        for (int step = 0; step < STEPS; step++) {
            accelerate(direct_velocity, direct_place, n, dt);
            move(direct_place, direct_velocity, n, dt);
        }
    });
    for (int i = 0; i < n; i++) {
        vector a = place[i], b = direct_place[i];
        require(fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z) <= 1e-5F, "A body has gone astray");
    }

    tornado_plan_free(plan);
    tornado_array_free(place);
    tornado_array_free(velocity);
    tornado_array_free(direct_place);
    tornado_array_free(direct_velocity);
}
