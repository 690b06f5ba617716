/* Cores may keep a running maximum or minimum in global memory: each reads it, takes its own values in, and
 * stores the result with SetAtomicMax or SetAtomicMin. The reads race with the other cores' stores, but any
 * value that one can see leads to the same end. That holds only while what was read goes nowhere else, so it
 * is followed. */
#pragma once

#include "sim/check/flow.h"
#include "sim/check/state.h"

TR_BEGIN_C

/* A line that has been seen to read what another core's atomic extreme had written. */
typedef struct tr_extreme_reader {
    uint32_t place;
    const tr_area *area;
    bool is_used; /* otherwise than for such a store to that area */
} tr_extreme_reader;

/* Zeroed is empty. */
typedef struct tr_running_extremes {
    TR_LIST(uint32_t) stores; /* the places of atomic maxima and minima */
    TR_LIST(tr_extreme_reader) readers;
    tr_flow flow;
} tr_running_extremes;

/* Before each instruction runs. `local` is the running core's own shadow. */
void tr_running_extremes_follow(tr_running_extremes *self, const tr_checker *checker, tr_ranges *local);
/* If the conflict is between a copy that reads and such a store, the place of the read. Else TR_NO_PLACE. */
uint32_t tr_running_extremes_reader(const tr_running_extremes *self, const tr_checker *checker,
                                    const tr_conflict *conflict);
/* After the launch: whether what that place read was followed, and went nowhere else. */
bool tr_running_extremes_excuse(const tr_running_extremes *self, uint32_t place);
void tr_running_extremes_free(tr_running_extremes *self);

TR_END_C
