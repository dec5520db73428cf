/* Ways to depart from what the cost model chose. None changes a result, beyond the order of a reduction. */
#ifndef TORNADO_COMPILER_TUNING_H
#define TORNADO_COMPILER_TUNING_H

#include <stdint.h>

typedef enum jit_knob {
    JIT_KNOB_TILE,  /* the points of a group, where it has a tile */
    JIT_KNOB_WIDTH, /* any turn reverses the choice of wide accesses; on a core, of streaming stores */
    JIT_KNOB_BLOCK, /* the rows of a work-item's block; on a core, a bundle's vectors or a slab's depth */
    JIT_KNOB_TEAM,  /* the work-items that share a point */
    JIT_KNOB_GROUP, /* the work-items of a group */
    JIT_KNOB_COUNT,
} jit_knob;

static inline const char *jit_knob_name(jit_knob knob)
{
    static const char *const names[JIT_KNOB_COUNT] = {
        [JIT_KNOB_TILE] = "tile", [JIT_KNOB_WIDTH] = "width", [JIT_KNOB_BLOCK] = "block",
        [JIT_KNOB_TEAM] = "team", [JIT_KNOB_GROUP] = "group",
    };
    return names[knob];
}

enum {
    JIT_MAX_TURNS = 3
};

/* Each turn doubles a size, and each turn back halves it, as far as the target allows. */
typedef struct jit_tuning {
    int8_t turns[JIT_KNOB_COUNT];
} jit_tuning;

#endif
