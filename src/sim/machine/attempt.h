/* A launch may be an attempt, which takes short cuts that only a kernel with nothing to report allows.
 * Whoever makes one must be able to undo it, and then launches the kernel again in the ordinary way.
 *
 * Blocks run at once, but a block's cores take turns in an order that depends only on that block. So a
 * subscriber that keeps its state by block needs no lock, and sees the same on any number of threads. Scalar
 * accesses are announced in streaks (streaks.h), and the fast path computes the values. The machine itself
 * gives the attempt up if blocks meet, if a core prints, and at any fault but a time-out.
 *
 * A dry attempt leaves out its stores to global memory, so there is nothing to undo, and what is deferred is
 * never computed. It does just what the launch would for as long as it loads only from inputs, which must
 * overlap no other region.
 *
 * A loose attempt describes a gather, and a merge that stops early, in the same way whatever the values, so
 * blocks stay alike. */
#pragma once

#include "sim/machine/event.h"

TR_BEGIN_C

typedef struct tr_launch_attempt {
    /* The core may store to some of these bytes of global memory before it announces that. */
    void (*before_streak)(struct tr_launch_attempt *attempt, tr_core *core, tr_span bytes);
    /* Whether it is given up if anything writes to the region, so that loads from there cannot race. */
    bool (*is_constant)(const struct tr_launch_attempt *attempt, const tr_region *region);
    bool counts_constant_loads; /* or else a load from there may be announced as one of more bytes */
    bool is_dry, is_loose;
    bool is_given_up;
} tr_launch_attempt;

static inline void tr_attempt_give_up(tr_launch_attempt *attempt) {
    __atomic_store_n(&attempt->is_given_up, true, __ATOMIC_RELAXED);
}

static inline bool tr_attempt_is_given_up(const tr_launch_attempt *attempt) {
    return __atomic_load_n(&attempt->is_given_up, __ATOMIC_RELAXED);
}

/* If the core's launch is an attempt, gives that up and stops the core. Not while a streak is announced. */
void tr_core_leave_attempt(tr_core *core);
/* Whether a dry attempt leaves the instruction out. Leaves the attempt if it can neither make it nor do that.
 */
bool tr_attempt_omits(tr_core *core, const tr_event *event);

static inline bool tr_attempt_loads_dry(const tr_region *region) {
    return region->role == TR_REGION_INPUT || region->role == TR_REGION_TILING;
}

/* Drops all that the core's block has done, but to global memory, and starts it again. Only outside vector
 * functions, and not while a streak is announced. */
__attribute__((noreturn)) void tr_core_start_again(tr_core *core);

typedef struct tr_core_listener {
    uint32_t events;
    void (*on_event)(void *context, tr_core *core, const tr_event *event);
    /* If set, the listener is content with the core's trail (trail.h). This stands for the event of an
     * instruction there that touches one run of global memory, within its tensor, or of a lone read
     * (streaks.h). Only MTE3 writes. */
    void (*on_run)(void *context, tr_core *core, const tr_instruction *record, tr_span run, tr_pipe pipe);
} tr_core_listener;

/* For an attempt's one subscriber: from now on the core gives just the listener's events, and straight to it.
 */
void tr_core_listen(tr_core *core, const tr_core_listener *listener, void *context);
/* A subscriber to an attempt calls this before it looks at the values in local memory. */
void tr_core_flush(tr_core *core);

TR_END_C
