#include "compiler/reference/race.h"

#include <stdlib.h>

typedef struct stamp {
    uint64_t used_at;    /* by an earlier iteration, if any has */
    uint64_t changed_at; /* 0 once another iteration has stored the same value */
    ir_value before;     /* that change */
} stamp;

/* The loop of which `time` lies in an earlier iteration, or NULL. */
static const loop_clock *loop_since(loop_clocks loops, uint64_t time)
{
    IR_EACH (loop, loops)
        if (loop->entered_at < time && time < loop->iteration_at)
            return loop;
    return NULL;
}

bool watch_access(shadows *memory, shadow *s, uint64_t offset, ir_type type, const number *stored,
                  loop_clocks loops, uint64_t now, race *found)
{
    int bytes = ir_bytes(type);
    /* Elements of several sizes: the stamps start again, for the smaller. */
    if (!s->stamps || bytes < s->stamp_bytes) {
        stamp *stamps = shadow_allocate(memory, s->capacity / bytes, sizeof *stamps);
        free(s->stamps);
        s->stamps = stamps;
        s->stamp_bytes = bytes;
    }
    stamp *own = &s->stamps[offset / s->stamp_bytes];
    number content;
    shadow_load(memory, s, offset, type, &content);
    ir_value held = content.value;
    bool changes = stored && stored->value.u != held.u;
    const loop_clock *user = loop_since(loops, own->used_at), *changer = loop_since(loops, own->changed_at);
    if ((changes && user) || (!stored && changer)) {
        found->loop = changes ? user : changer;
        found->before = changes ? held : own->before;
        found->after = changes ? stored->value : held;
        return true;
    }
    if (!user)
        own->used_at = now;
    if (changes)
        *own = (stamp){now, now, held};
    else if (stored && changer)
        own->changed_at = 0;
    return false;
}
