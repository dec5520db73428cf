#include "core/plans/libraries.h"

#include <dlfcn.h>

#include "core/process/callout.h"

void plan_hold_libraries(tornado_plan *plan)
{
    if (!plan->has_libraries)
        return;
    bool holds_trials = plan->chooser || plan->autotunes;
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++) {
        const task *t = s->node->task;
        if (t && t->library && (t->may_have_variables || s->direct || holds_trials))
            s->library = dlopen(t->library, RTLD_LAZY | RTLD_NOLOAD);
    }
}

/* Its destructors run now, if the program has closed it meanwhile. */
static void close_library(void *library)
{
    dlclose(library);
}

void plan_release_libraries(tornado_plan *plan)
{
    if (!plan->has_libraries)
        return;
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (s->library) {
            call_out(s, close_library, s->library);
            s->library = NULL;
        }
}
