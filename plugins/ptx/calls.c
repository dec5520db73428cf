/* What surrounds each call of the driver.
 *
 * We use each device's primary context, as the CUDA runtime does, and push it around every call. So any
 * thread may call, and whatever context the host program made current stays so. */
#include "plugins/ptx/ptx.h"

static tornado_pl_status status_of(unsigned result)
{
    switch (result) {
    case DRIVER_OUT_OF_MEMORY:
        return TORNADO_PL_OUT_OF_MEMORY;
    case DRIVER_DEVICE_UNAVAILABLE: /* another process has it to itself */
        return TORNADO_PL_UNAVAILABLE;
    /* After any of these, every later call in the context fails too. */
    case DRIVER_DEINITIALIZED:
    case DRIVER_ECC_UNCORRECTABLE:
    case DRIVER_CONTAINED:
    case DRIVER_ILLEGAL_ADDRESS:
    case DRIVER_LAUNCH_TIMEOUT:
    case DRIVER_CONTEXT_IS_DESTROYED:
    case DRIVER_ASSERT:
    case DRIVER_HARDWARE_STACK_ERROR ... DRIVER_LAUNCH_FAILED:
    case DRIVER_TENSOR_MEMORY_LEAK:
    case DRIVER_MPS_CLIENT_TERMINATED:
    case DRIVER_EXTERNAL_DEVICE:
        return TORNADO_PL_DEVICE_LOST;
    default:
        return TORNADO_PL_FAILED;
    }
}

tornado_pl_status ptx_check(const cuda_api *api, unsigned result, const char *call, tornado_pl_error *error)
{
    if (result == 0)
        return TORNADO_PL_OK;
    /* By then, the driver no longer names its errors either. */
    if (error && result == DRIVER_DEINITIALIZED) {
        pl_describe(error, "%s: the program is exiting, and the driver has shut down", call);
    } else if (error) {
        const char *name = NULL, *text = NULL;
        api->cuGetErrorName(result, &name);
        api->cuGetErrorString(result, &text);
        pl_describe(error, "%s: %s (%s, %u)", call, text ? text : "failed", name ? name : "unknown", result);
    }
    return status_of(result);
}

/* A reset frees all that the context had, and the driver may crash on those handles. */
static bool was_reset(const tornado_pl_device *device)
{
    if (!device->api->has_12_0)
        return false;
    unsigned long long id;
    unsigned result = device->api->cuCtxGetId(device->context, &id);
    return result == 0 ? id != device->context_id : result == DRIVER_CONTEXT_IS_DESTROYED;
}

tornado_pl_status ptx_enter(const tornado_pl_device *device, unsigned *capture_mode, tornado_pl_error *error)
{
    if (was_reset(device))
        return pl_fail(error ?: &(tornado_pl_error){0}, TORNADO_PL_DEVICE_LOST,
                       "the program has reset the GPU's context, as cudaDeviceReset does");
    PL_TRY(CALL(device->api, error, cuCtxPushCurrent_v2, device->context));
    /* While any thread of the host program captures a stream, an allocation or a wait of ours would otherwise
     * fail, and spoil the capture. */
    *capture_mode = CAPTURE_RELAXED;
    device->api->cuThreadExchangeStreamCaptureMode(capture_mode);
    return TORNADO_PL_OK;
}

void ptx_leave(const tornado_pl_device *device, unsigned capture_mode)
{
    device->api->cuThreadExchangeStreamCaptureMode(&capture_mode);
    device->api->cuCtxPopCurrent_v2(&(cuda_context){NULL});
}
