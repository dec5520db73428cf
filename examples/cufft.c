/* cuFFT between two compiled tasks: one makes a signal of two tones, cufftExecR2C transforms it, and one
 * takes the amplitudes. Only those leave the GPU.
 *
 *     tornado-cc -O2 -I/usr/local/cuda/include cufft.c -L/usr/local/cuda/lib64 -lcufft -lm -o cufft */
#include <cufft.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <tornado.h>

enum {
    SAMPLES = 4096,
    BINS = SAMPLES / 2 + 1,
    LOW_TONE = 50,
    HIGH_TONE = 440,
    EXIT_SKIPPED = 77
};

TORNADO_TASK static void make_signal(float *signal, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        signal[i] = (float)(3 * sin(2 * M_PI * LOW_TONE * i / n) + cos(2 * M_PI * HIGH_TONE * i / n));
}

TORNADO_TASK static void take_amplitudes(float *amplitudes, const float (*spectrum)[2], int bins, float scale)
{
    for (TORNADO_PARALLEL int i = 0; i < bins; i++)
        amplitudes[i] = scale * hypotf(spectrum[i][0], spectrum[i][1]);
}

typedef struct transformer {
    cufftHandle handle;
    bool is_ready;
} transformer;

/* Takes (spectrum, signal). It makes its handle while the task's GPU is the current one. */
static int transform(const tornado_library_call *call)
{
    transformer *t = call->data;
    cufftResult status = t->is_ready ? CUFFT_SUCCESS : cufftPlan1d(&t->handle, SAMPLES, CUFFT_R2C, 1);
    t->is_ready = status == CUFFT_SUCCESS;
    if (status == CUFFT_SUCCESS)
        status = cufftSetStream(t->handle, call->queue);
    if (status == CUFFT_SUCCESS)
        status = cufftExecR2C(t->handle, call->arguments[1], call->arguments[0]);
    return (int)status;
}

static int count_errors(const float *amplitudes)
{
    const float expected[BINS] = {[LOW_TONE] = 3, [HIGH_TONE] = 1};
    int errors = 0;
    for (int i = 0; i < BINS; i++)
        errors += !(fabsf(amplitudes[i] - expected[i]) < 1e-4f);
    return errors;
}

int main(void)
{
    tornado_device *gpu = tornado_device_find("ptx");
    if (!gpu) {
        puts(tornado_error());
        return EXIT_SKIPPED;
    }
    float *signal = tornado_array_new(float, SAMPLES), *amplitudes = tornado_array_new(float, BINS);
    float(*spectrum)[2] = tornado_array_new(float[2], BINS);
    transformer t = {0};

    tornado_graph *graph = tornado_graph_new("tones");
    tornado_task(graph, "make", make_signal, signal, SAMPLES);
    tornado_library_task(graph, "transform", "ptx", transform, &t, TORNADO_OVERWRITE(spectrum),
                         TORNADO_IN(signal));
    tornado_task(graph, "measure", take_amplitudes, amplitudes, spectrum, BINS, 2.0f / SAMPLES);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, amplitudes);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_plan_with_device(plan, gpu);

    int errors = -1;
    if (tornado_plan_execute(plan) == TORNADO_OK) {
        tornado_result *result = tornado_plan_result(plan);
        errors = count_errors(amplitudes);
        printf("%d wrong of %d; %llu bytes went to the GPU, and %llu came back\n", errors, BINS,
               (unsigned long long)tornado_result_metric(result, TORNADO_COPY_IN_BYTES),
               (unsigned long long)tornado_result_metric(result, TORNADO_COPY_OUT_BYTES));
    } else {
        fprintf(stderr, "%s\n", tornado_error());
    }

    /* The handle refers to the plan's stream, so it goes first. */
    if (t.is_ready)
        cufftDestroy(t.handle);
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(signal);
    tornado_array_free(spectrum);
    tornado_array_free(amplitudes);
    return errors != 0;
}
