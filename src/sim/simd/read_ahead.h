/* The chip loads the next tile while it computes this one. Run in program order, a kernel would wait for the
 * host's memory and compute in turns instead. So the loops of each round, which is a tile or a strip,
 * prefetch what a later one will load, at the pace that would have sufficed for the previous round. */
#pragma once

#include "toprope/types.h"

enum {
    TR_HOST_LINE_BYTES = 64,
    TR_READ_AHEAD_STREAMS = 2,
    TR_READ_AHEAD_WALKS = 4,
    TR_READ_AHEAD_LEAST_BYTES = 2048, /* shorter loads are not worth the bookkeeping */
    TR_READ_AHEAD_PACE_BITS = 8
};

/* One loop's share: on each turn it prefetches every `address` and adds `step` to it. */
typedef struct tr_read_ahead {
    uintptr_t address[TR_READ_AHEAD_STREAMS];
    size_t step;
} tr_read_ahead;

typedef struct tr_read_ahead_round {
    uintptr_t address[TR_READ_AHEAD_STREAMS];
    ptrdiff_t left;   /* bytes to prefetch at each */
    size_t pace;      /* bytes for a turn of effort 1, in fixed point */
    size_t most_step; /* that skips no line */
    size_t work;      /* turns times effort, so far */
} tr_read_ahead_round;

extern _Thread_local tr_read_ahead_round tr_read_ahead_now __attribute__((visibility("hidden")));

/* The low bits of where recent loads ended. */
extern _Thread_local uint32_t tr_read_ahead_ends[TR_READ_AHEAD_WALKS] __attribute__((visibility("hidden")));

/* Whether a load starts at one of those. If not, it takes the oldest one's place. */
static inline bool tr_read_ahead_continues_walk(const void *source, size_t bytes) {
    uint32_t *ends = tr_read_ahead_ends, start = (uint32_t)(uintptr_t)source, end = start + (uint32_t)bytes;
    for (int i = 0; i < TR_READ_AHEAD_WALKS; i++) {
        if (ends[i] == start) {
            ends[i] = end;
            return true;
        }
    }
#pragma GCC unroll 4
    for (int i = TR_READ_AHEAD_WALKS - 1; i >= 0; i--)
        ends[i] = i ? ends[i - 1] : end;
    return false;
}

/* Starts a round that prefetches `bytes` at each of `count` addresses. */
void tr_read_ahead_expect(const uintptr_t *addresses, unsigned count, size_t bytes);
/* Predicts those from a tile's loads. */
void tr_read_ahead_note_load(const void *source, size_t bytes);

/* For a loop of `turns`, each `effort` times as long as a turn that only copies. With nothing left to fetch
 * it gets a share that stays at `cached`, which costs nothing. */
static inline tr_read_ahead tr_read_ahead_for(const void *cached, size_t turns, unsigned effort) {
    tr_read_ahead_round *round = &tr_read_ahead_now;
    round->work += turns * effort;
    if (round->left <= 0)
        return (tr_read_ahead){{(uintptr_t)cached, (uintptr_t)cached}, 0};
    size_t step = (round->pace * effort >> TR_READ_AHEAD_PACE_BITS) + 1;
    tr_read_ahead ahead = {{round->address[0], round->address[1]},
                           step < round->most_step ? step : round->most_step};
    for (int i = 0; i < TR_READ_AHEAD_STREAMS; i++)
        round->address[i] += ahead.step * turns;
    round->left -= (ptrdiff_t)(ahead.step * turns);
    return ahead;
}

static inline void tr_read_ahead_turn(tr_read_ahead *ahead) {
    for (int i = 0; i < TR_READ_AHEAD_STREAMS; i++) {
        __builtin_prefetch((const void *)ahead->address[i], 0, 3);
        ahead->address[i] += ahead->step;
    }
}
