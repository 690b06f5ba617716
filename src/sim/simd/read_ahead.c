#include "sim/simd/read_ahead.h"

_Thread_local tr_read_ahead_round tr_read_ahead_now;
_Thread_local uint32_t tr_read_ahead_ends[TR_READ_AHEAD_WALKS];

enum {
    MOST_JUMPS = 4
};

static _Thread_local size_t last_rounds_work;

void tr_read_ahead_expect(const uintptr_t *addresses, unsigned count, size_t bytes) {
    if (tr_read_ahead_now.work)
        last_rounds_work = tr_read_ahead_now.work;
    size_t pace = last_rounds_work ? (bytes << TR_READ_AHEAD_PACE_BITS) / last_rounds_work : 0;
    /* A single stream is fetched two lines at a time. */
    tr_read_ahead_now =
        (tr_read_ahead_round){{addresses[0], count == 1 ? addresses[0] + TR_HOST_LINE_BYTES : addresses[1]},
                              (ptrdiff_t)bytes,
                              pace,
                              .most_step = (count == 1 ? 2 : 1) * TR_HOST_LINE_BYTES};
}

/* A tile's nth load is taken to go on with a stride that it has kept twice, and otherwise, as on a core's
 * first tile, from where it ended. After loads that did neither, as in a gather, a guess would only fill the
 * caches. */
void tr_read_ahead_note_load(const void *source, size_t bytes) {
    static _Thread_local struct {
        uintptr_t loaded[TR_READ_AHEAD_STREAMS], stride[TR_READ_AHEAD_STREAMS];
        uint8_t count, jumps[TR_READ_AHEAD_STREAMS];
    } loads;

    if (tr_read_ahead_now.work)
        loads.count = 0;
    if (loads.count == TR_READ_AHEAD_STREAMS)
        return;
    unsigned n = loads.count++;
    uintptr_t stride = (uintptr_t)source - loads.loaded[n];
    uintptr_t next[TR_READ_AHEAD_STREAMS] = {tr_read_ahead_now.address[0]}; /* the tile's first load set it */
    next[n] = (uintptr_t)source + (stride == loads.stride[n] ? stride : bytes);
    loads.jumps[n] =
        stride == loads.stride[n] || stride == bytes ? 0 : loads.jumps[n] + (loads.jumps[n] < MOST_JUMPS);
    if (loads.jumps[n] == MOST_JUMPS)
        next[n] = (uintptr_t)source;
    loads.loaded[n] = (uintptr_t)source;
    loads.stride[n] = stride;
    tr_read_ahead_expect(next, loads.count, bytes);
}
