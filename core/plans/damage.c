#include "core/plans/damage.h"

#include "core/base/error.h"

enum {
    MAX_ARRAYS_NAMED = 8
};

/* A step from `begin` to `end` that has the array as an argument, and the parameter's name. */
static const step *find_user(const step *begin, const step *end, const resident *r, const char **name)
{
    for (const step *s = begin; s != end; s++) {
        *name = arguments_name_of(&s->arguments, r->array);
        if (*name)
            return s;
    }
    return NULL;
}

tornado_status plan_blame_array(const tornado_plan *plan, const resident *r, tornado_status status)
{
    if (status == TORNADO_OK)
        return status;
    const char *name;
    const step *s = find_user(first_selected(plan), end_of_selected(plan), r, &name);
    return s ? step_blame(s, step_blame_array(s, r, status))
             : fail_within(status, "the array at %p", (void *)r->array->start);
}

static bool is_partly_written(const resident *r)
{
    return r->now.host_written;
}

/* Whether some byte is on no device, and is newer than the host's or not, as `newer` says. */
static bool has_byte_on_no_device(const resident *r, uint64_t newer)
{
    for (size_t i = 0; i < r->spans.count && !r->gone; i++)
        if ((r->spans.items[i].marks & (MARK_NEWER | MARKS_VALID)) == newer)
            return true;
    return false;
}

/* Nothing needs scratch from an earlier execution. */
static bool is_lost(const resident *r)
{
    return !r->scratch && !r->forgone && has_byte_on_no_device(r, MARK_NEWER);
}

/* Edits on the host that TORNADO_FIRST_EXECUTION hid will now be seen. */
static bool is_taken_again(const resident *r)
{
    return r->held && r->array->bytes > 0 && has_byte_on_no_device(r, 0);
}

bool plan_is_damaged(const tornado_plan *plan)
{
    for (size_t i = 0; i < plan->residents.count; i++) {
        const resident *r = plan->residents.items[i];
        if (is_partly_written(r) || is_lost(r) || is_taken_again(r))
            return true;
    }
    return false;
}

static void list_arrays(const tornado_plan *plan, bool (*belongs)(const resident *), const char *heading,
                        tornado_status status)
{
    int named = 0;
    for (size_t i = 0; i < plan->residents.count; i++) {
        const resident *r = plan->residents.items[i];
        if (!belongs(r))
            continue;
        if (named == MAX_ARRAYS_NAMED) {
            fail(status, "%s, and more", tornado_error());
            return;
        }
        const char *name, *lead = named++ ? "," : heading;
        const step *s = find_user(first_selected(plan), end_of_selected(plan), r, &name)
                            ?: find_user(plan->steps, plan->steps + plan->step_count, r, &name);
        if (s)
            fail(status, "%s%s '%s' of %s", tornado_error(), lead, name, s->node->name);
        else
            fail(status, "%s%s the array at %p", tornado_error(), lead, (void *)r->array->start);
    }
}

void plan_name_partial_writes(const tornado_plan *plan, tornado_status status)
{
    list_arrays(plan, is_partly_written, "; left partly written on the host:", status);
}

tornado_status plan_name_losses(tornado_plan *plan, tornado_status status)
{
    if (status == TORNADO_OK)
        return status;
    const tornado_device *lost = residents_notice_losses(&plan->residents);
    /* A driver may blame anything at first, and tell of the loss only when it is waited for. */
    if (lost && status == TORNADO_ERROR_DEVICE)
        status = fail_within(TORNADO_ERROR_DEVICE_LOST, "%s is lost", lost->id);
    list_arrays(plan, is_lost, "; lost, as the content was only on a device:", status);
    list_arrays(plan, is_taken_again, "; to be taken from the host again:", status);
    return status;
}
