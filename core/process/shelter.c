#include "core/process/shelter.h"

#include <fenv.h>
#include <stdlib.h>

#include "core/base/util.h"
#include "core/process/caller.h"
#include "core/process/fork.h"

enum {
    ENOUGH_STACK_BYTES = 4 << 20
};

typedef struct sheltered_call {
    tornado_status (*work)(void *argument);
    void *argument;
    bool holds_off_forks;
    first_error failure;
} sheltered_call;

static void *run_call(void *argument)
{
    sheltered_call *call = argument;
    if (call->holds_off_forks)
        forks_hold_off();
    first_error_keep(&call->failure, call->work(call->argument), NULL);
    if (call->holds_off_forks)
        forks_allow();
    return NULL;
}

static tornado_status call_with_stack(tornado_status (*work)(void *argument), void *argument)
{
    sheltered_call call = {work, argument, forks_are_held_off(), {0}};
    pthread_t thread;
    if (caller_stack_left() >= ENOUGH_STACK_BYTES || caller_is_in_loader() ||
        thread_start(&thread, run_call, &call) != 0)
        return work(argument);
    pthread_join(thread, NULL);
    return first_error_take(&call.failure);
}

tornado_status call_sheltered(tornado_status (*work)(void *argument), void *argument)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    tornado_status status = call_with_stack(work, argument);
    fesetenv(&callers);
    return status;
}
