/* Tells the user which arrays a failure concerns. */
#ifndef TORNADO_CORE_PLANS_DAMAGE_H
#define TORNADO_CORE_PLANS_DAMAGE_H

#include "core/plans/plan.h"

/* On failure, puts the array's name, as a selected task knows it, before the current message. */
tornado_status plan_blame_array(const tornado_plan *plan, const resident *r, tornado_status status);

/* After an execution has been rolled back: whether the next would find any array different. */
bool plan_is_damaged(const tornado_plan *plan);
/* After such an execution: adds the arrays that it changed on the host to the current message. */
void plan_name_partial_writes(const tornado_plan *plan, tornado_status status);
/* After any call that may have used a device. On failure, adds the arrays whose content devices no longer
 * have to the current message. Lanes must be idle. Returns `status`, or TORNADO_ERROR_DEVICE_LOST if that was
 * its cause.
 */
tornado_status plan_name_losses(tornado_plan *plan, tornado_status status);

#endif
