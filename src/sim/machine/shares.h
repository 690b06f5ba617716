/* Which of a launch's cores each thread starts.
 *
 * Where the chip would run all the blocks at once, each thread has a run of consecutive ones, and helps the
 * others from the end of theirs once that is done. So from launch to launch a thread meets the same part of
 * each tensor, which is still in its cache. Blocks that take turns on the chip may wait for earlier ones, so
 * they are one share, in order. */
#pragma once

#include "base/alloc.h"
#include "sim/machine/workers.h"

#include <stdatomic.h>

enum {
    TR_MOST_SHARES = 64
};

typedef struct tr_shares {
    uint32_t count;
    uint32_t step;     /* cores that start together */
    atomic_uint limit; /* no core from this index on is started any more */

    struct tr_share {
        TR_UNSHARED _Atomic struct tr_share_rest {
            _Alignas(uint64_t) uint32_t next;
            uint32_t end;
        } rest;
    } * of;
} tr_shares;

/* `room` is for `count` shares, which is at most TR_MOST_SHARES. */
void tr_shares_deal(tr_shares *shares, struct tr_share *room, uint32_t count, uint32_t cores, uint32_t step);
/* Gives the first of the next `step` cores for a thread. False if none are left. It needs no lock. */
bool tr_shares_take(tr_shares *shares, unsigned thread, uint32_t *first);
