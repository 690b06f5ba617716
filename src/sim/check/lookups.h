/* A lookup is a read whose place in local memory the data may choose: a gather's (TR_ACCESS_LOOSE), or a lone
 * GetValue (sim/machine/streaks.h).
 *
 * A block's course leaves those places out, and lists them beside it. For each, a checker works out the bytes
 * within which any place would have had the same verdict. A block may follow that one if its own lookups stay
 * within them. */
#pragma once

#include "sim/check/check.h"
#include "sim/machine/event.h"

TR_BEGIN_C

/* Counted from the start of the core's own memories. */
typedef struct tr_lookup {
    uint32_t first, end;
} tr_lookup;

typedef TR_LIST(tr_lookup) tr_lookups;

/* From the lowest byte that such a read takes to past the highest. Empty for any other event. */
static inline tr_span tr_lookup_of(const tr_event *event) {
    if (event->kind != TR_EVENT_INSTRUCTION)
        return (tr_span){0};
    const tr_effects *effects = event->instruction.effects;
    return event->instruction.is_lone ? tr_access_hull(effects->accesses.items, TR_UINT8) : effects->lookup;
}

void tr_lookups_append(tr_lookups *lookups, const tr_core *core, tr_span bytes);
/* Whether each of `inner` lies within its counterpart. */
bool tr_lookups_hold(const tr_lookups *outer, const tr_lookups *inner);
/* What a lookup of `bytes` allows. It is the checker's step, which no rule has seen yet. */
tr_span tr_lookup_allowed(tr_checker *checker, tr_span bytes);

TR_END_C
