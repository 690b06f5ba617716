/* The fast path: every short cut that a core takes when nothing subscribes to its events, or in an attempt.
 *
 * The plain route (sim/machine/execute.c) lists the bytes that an instruction touches, checks their bounds,
 * announces the instruction and executes it. With no listener, much of that is wasted, and this module saves
 * it in three ways. Work too small for a record, such as GetValue, a queue's step or a short copy, is done
 * inline by the kernel (ascendc/core/fast_path.h). An instruction that certainly stays within its tensors is
 * executed without being described (in_bounds.h). And long elementwise instructions and loads of inputs are
 * deferred (deferral.h), so that a store can compute its values straight from the inputs in one fused pass
 * (fusion.h); a tile that repeats an earlier one uses that one's chain, and its store may wait for the next
 * tile's (tiles.h). The values are the same, because each short cut does the same operations on the same
 * elements and rounds after each of them; only the time at which it does so changes. Nobody can see that
 * time: whatever else would read or write the Unified Buffer or an output flushes the deferred instructions
 * first, and so does whatever would let an input change under a deferred load. Any doubt, and so any fault,
 * takes the plain route. Three things can differ: which of two NaNs an operation passes on, the last stores
 * before a signal stops a core, and the result of a kernel that overwrites an input through a raw pointer
 * without waiting for its load, which on the chip is a race.
 *
 * In an attempt (sim/machine/attempt.h) every instruction is announced or added to the core's trail, and is
 * then deferred and fused all the same.
 *
 * The one switch is tr_launch.plain. fast_path.c decides what each core may do, and submit.c picks the short
 * cut that fits an instruction. The machine knows this module only as a tr_core_hooks. */
#pragma once

#include "sim/fastpath/tiles.h"
#include "sim/machine/core.h"
#include "toprope/fast_path.h"

#define TR_ALWAYS_INLINE __attribute__((always_inline)) static inline

/* A core's. The memory is kept between launches, and the first part of each member is cleared. */
struct tr_fast_core {
    tr_fast_mode mode; /* never TR_FAST_WATCHED, which only the kernel is shown */
    bool is_watched;
    bool is_bounded; /* the current record's bounds have been enforced */
    bool exposed;    /* the kernel can reach the Unified Buffer without a record, so the mode stays eager */
    tr_deferral deferral;
    tr_tiles tiles;
};

/* Also tells the kernel what follows from the mode. */
void tr_fast_path_set_mode(tr_core *core, tr_fast_mode mode);

/* Whenever something is deferred. */
static inline void tr_fast_path_mark_pending(tr_core *core) {
    if (core->fast->mode != TR_FAST_PENDING)
        tr_fast_path_set_mode(core, TR_FAST_PENDING);
}

/* Before anything but tiles.c calls on deferral. */
static inline void tr_fast_path_settle(tr_core *core) {
    if (core->fast->tiles.followed || core->fast->tiles.owed_count || core->fast->tiles.batched)
        tr_tiles_settle(core);
}

/* Before anything but deferral.c touches the Unified Buffer. */
static inline void tr_fast_path_flush(tr_core *core) {
    if (core->fast->mode != TR_FAST_PENDING)
        return;
    tr_fast_path_settle(core);
    tr_deferral_flush(core);
}

/* Makes the stores that wait. */
void tr_fast_path_finish(tr_core *core);

/* submit.c: these stand in for tr_execute. */
void tr_fast_path_submit(tr_core *core, const tr_instruction *instruction);
void tr_fast_path_submit_watched(tr_core *core, const tr_instruction *instruction);

/* Their parts, the last of them in copies.c. */
bool tr_fast_path_may_defer(tr_opcode opcode);
/* Brings up to date what a scalar access needs. */
void tr_fast_path_prepare_scalar(tr_core *core, const tr_instruction *instruction);

/* A copy of one run between the Unified Buffer and global memory, within its tensors. */
typedef struct tr_simple_run {
    const tr_region *region; /* NULL for any other instruction */
    uint64_t bytes;
} tr_simple_run;

tr_simple_run tr_fast_path_simple_run(tr_core *core, const tr_instruction *instruction);
void tr_fast_path_submit_run(tr_core *core, const tr_instruction *instruction, uint64_t bytes,
                             tr_region_role role);

/* heard.c: and these in an attempt. */
void tr_fast_path_submit_heard(tr_core *core, const tr_instruction *instruction);
void tr_fast_path_submit_dry(tr_core *core, const tr_instruction *instruction);
