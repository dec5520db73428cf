/* A libnvidia-ml.so.1 that knows the GPU at the stand-in driver's PCI address. */
#ifndef TORNADO_TESTS_PLUGINS_STAND_IN_NVML_H
#define TORNADO_TESTS_PLUGINS_STAND_IN_NVML_H

enum {
    STAND_IN_MILLIWATTS = 71234
};

typedef struct nvml_stand_in_state {
    int users; /* initialisations that haven't been shut down */
    unsigned init_result, power_result;
} nvml_stand_in_state;

extern nvml_stand_in_state nvml_stand_in;

#endif
