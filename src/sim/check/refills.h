/* Finds what an earlier tile leaves behind in a buffer that no queue manages.
 *
 * AllocTensor says when a queue's buffer starts afresh. For a TBuf or a placed tensor, the sign is a copy
 * from global memory whose line has filled the same place before, and now brings fewer bytes: the last tile.
 */
#pragma once

#include "sim/check/state.h"

TR_BEGIN_C

typedef struct tr_fill {
    uint32_t place;
    uint64_t first, end;
} tr_fill;

/* A core's latest copies whose bytes are still there. Zeroed is empty. */
typedef struct tr_refills {
    tr_fill fills[8];
    size_t count;
} tr_refills;

/* Call it for each instruction. If that is such a shorter copy, it gives the earlier one; else an empty one.
 */
tr_fill tr_refills_follow(tr_refills *refills, tr_checker *checker);

TR_END_C
