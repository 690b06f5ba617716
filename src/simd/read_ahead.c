#include "simd/read_ahead.h"

#include "base/alloc.h"

/* A round is some loads and the loops that follow them. Its nth load is taken to go on with a stride that it
 * has kept twice, and otherwise, as on a core's first tile, from where it ended. */
static _Thread_local struct {
    uintptr_t loaded[TR_READ_AHEAD_STREAMS], stride[TR_READ_AHEAD_STREAMS], predicted[TR_READ_AHEAD_STREAMS];
    size_t bytes;        /* to prefetch at each predicted address */
    size_t done;         /* of those */
    unsigned loads;      /* in this round */
    size_t work, budget; /* turns times effort, in this round and in the last */
    bool went_backwards;
} rounds;

void tr_read_ahead_note_load(const void *source, size_t bytes) {
    rounds.went_backwards = false;
    if (rounds.work) {
        rounds.budget = rounds.work;
        rounds.work = rounds.done = rounds.loads = 0;
    }
    if (rounds.loads == TR_READ_AHEAD_STREAMS)
        return;
    unsigned stream = rounds.loads++;
    uintptr_t stride = (uintptr_t)source - rounds.loaded[stream];
    uintptr_t next = (uintptr_t)source + (stride == rounds.stride[stream] ? stride : bytes);
    rounds.loaded[stream] = (uintptr_t)source;
    rounds.stride[stream] = stride;
    rounds.predicted[stream] = next;
    rounds.bytes = stream ? bytes : bytes / 2;
    if (!stream) /* while it is the only one, it is fetched as two halves */
        rounds.predicted[1] = next + rounds.bytes;
}

tr_read_ahead tr_read_ahead_claim(size_t turns, unsigned effort) {
    rounds.went_backwards = !rounds.went_backwards && effort == 1;
    tr_read_ahead ahead = {
        {rounds.predicted[0] + rounds.done, rounds.predicted[1] + rounds.done}, 0, rounds.went_backwards};
    rounds.work += turns * effort;
    if (rounds.budget && rounds.done < rounds.bytes) {
        ahead.step = TR_MIN(tr_ceil_div(rounds.bytes * effort, rounds.budget), TR_HOST_LINE_BYTES);
        rounds.done += ahead.step * turns;
    }
    return ahead;
}
