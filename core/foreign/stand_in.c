#include "core/foreign/stand_in.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/foreign/call.h"

static stand_in *find(const stand_in *list, const node *n, const tornado_device *device)
{
    while (list && (list->node != n || list->device != device))
        list = list->next;
    return (stand_in *)list;
}

const callee *stand_in_for(const stand_in *list, const node *n, const tornado_device *device)
{
    const stand_in *found = find(list, n, device);
    return found ? &found->callee : NULL;
}

bool stand_in_exists(const stand_in *list, const node *n)
{
    while (list && list->node != n)
        list = list->next;
    return list;
}

void stand_ins_free(stand_in *list)
{
    for (stand_in *next; list; list = next) {
        next = list->next;
        callee_destroy(&list->callee);
        free(list);
    }
}

void stand_ins_print(FILE *out, const stand_in *list)
{
    for (; list; list = list->next)
        fprintf(out, " -> with_prebuilt(\"%s\", %s, \"%s\", \"%s\")\n", list->node->name, list->device->id,
                list->callee.file->path, list->callee.name);
}

/* Takes over the callee, unless it fails. */
static tornado_status put(tornado_plan *plan, stand_in wanted)
{
    stand_in **list = &plan->context.stand_ins, *entry = find(*list, wanted.node, wanted.device);
    if (entry && entry->is_fixed && !wanted.is_fixed) {
        callee_destroy(&wanted.callee);
        return TORNADO_OK;
    }
    if (!entry) {
        entry = malloc(sizeof *entry);
        if (!entry)
            return fail_out_of_memory();
        *entry = (stand_in){.next = *list};
        *list = entry;
    }
    for (step *s = plan->steps; s < plan->steps + plan->step_count; s++)
        if (s->node == wanted.node)
            step_reset(s);

    callee_destroy(&entry->callee);
    wanted.next = entry->next;
    *entry = wanted;
    return TORNADO_OK;
}

static tornado_status check_task(const node *n)
{
    if (!n->task)
        return fail(TORNADO_ERROR_ARGUMENT, "it is no C task, so nothing can stand in for it");
    if (n->task->unloaded)
        return fail(TORNADO_ERROR_NOT_A_TASK, "the shared object that held the task has been closed");
    if (n->arguments.signature->result.kind != JIT_VOID)
        return fail(TORNADO_ERROR_UNSUPPORTED, "it returns a value, which a prebuilt kernel can't");
    return TORNADO_OK;
}

tornado_status stand_in_add(tornado_plan *plan, const char *name, const tornado_device *device,
                            const char *path, const char *entry, bool is_fixed)
{
    step **s, **end;
    TRY(plan_find_steps(plan, name, &s, &end));
    for (; s < end; s++) {
        const node *n = (*s)->node;
        stand_in wanted = {.node = n, .device = device, .is_fixed = is_fixed};
        tornado_status status = check_task(n);
        status = status ?: callee_open(&wanted.callee, path, entry ?: node_function_name(n));
        status = status ?: put(plan, wanted);
        if (status != TORNADO_OK) {
            callee_destroy(&wanted.callee);
            return fail_within(status, "%s", name);
        }
    }
    return TORNADO_OK;
}

/* Checking a call */

static bool is_operand(const foreign_call *call, const resident *r)
{
    for (int i = 0; i < call->operand_count; i++)
        if (call->operands[i].array.handle == r)
            return true;
    return false;
}

static bool reaches_only_operands(const step *s)
{
    for (size_t i = 0; i < s->found_count; i++)
        if (!is_operand(s->foreign, s->found[i]))
            return false;
    const arguments *a = &s->arguments;
    for (size_t i = 0; i < a->pointee_count; i++)
        if (a->pointees[i].array && a->signature->parameters[a->pointees[i].parameter].kind == JIT_STRUCT)
            return false;
    return true;
}

static bool writes_what_another_slot_uses(const jit_binding *binding, const jit_slot *slot)
{
    for (const jit_slot *other = binding->slots; other < binding->slots + binding->slot_count; other++)
        if (other != slot && other->array.handle == slot->array.handle &&
            (ranges_overlap(slot->written, other->read) || ranges_overlap(slot->written, other->written)))
            return true;
    return false;
}

static tornado_status fail_unguarded(const char *doubt, const char *path)
{
    return fail(TORNADO_ERROR_UNSUPPORTED,
                "%s, and \"%s\" has no guards; tornado_plan_without_guards trusts it", doubt, path);
}

tornado_status stand_in_check(const step *s, const jit_binding *analysed, bool no_guards)
{
    const char *path = s->foreign->callee->file->path;
    if (!reaches_only_operands(s))
        return fail(
            TORNADO_ERROR_UNSUPPORTED,
            "it uses a file-scope variable, or a pointer in a struct or a table, which can't be passed to "
            "\"%s\"",
            path);
    for (const jit_slot *slot = analysed->slots; slot < analysed->slots + analysed->slot_count; slot++) {
        if (!slot->array.handle)
            continue;
        tornado_status status = TORNADO_OK;
        if (slot->guarded && !no_guards)
            status = fail_unguarded("an access can't be proven to stay in it", path);
        /* Synthesis gives each pointer a port of its own, and reorders accesses between ports. */
        else if (s->lane->device->info.kind == TORNADO_PL_FPGA &&
                 writes_what_another_slot_uses(analysed, slot))
            status = fail(
                TORNADO_ERROR_UNSUPPORTED,
                "one argument writes what another uses, which a kernel on an FPGA assumes that none does");
        if (status != TORNADO_OK)
            return step_blame_array(s, slot->array.handle, status);
    }
    if (analysed->has_guards && !no_guards)
        return fail_unguarded("a division, or an access to a local array, can't be proven safe", path);
    return TORNADO_OK;
}
