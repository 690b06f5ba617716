#include "sim/machine/shares.h"

typedef struct tr_share_rest rest;

void tr_shares_deal(tr_shares *shares, struct tr_share *room, uint32_t count, uint32_t cores, uint32_t step) {
    *shares = (tr_shares){count, step, cores, room};
    for (uint32_t i = 0; i < count; i++)
        atomic_init(&room[i].rest,
                    ((rest){cores / step * i / count * step, cores / step * (i + 1) / count * step}));
}

static bool take_from(const tr_shares *shares, struct tr_share *share, bool is_own, uint32_t *first) {
    uint32_t limit = atomic_load_explicit(&shares->limit, memory_order_relaxed);
    rest before = atomic_load_explicit(&share->rest, memory_order_relaxed), after;
    do {
        if (before.next >= TR_MIN(before.end, limit))
            return false;
        after = before;
        if (is_own || before.end > limit)
            *first = before.next, after.next += shares->step;
        else
            *first = after.end -= shares->step;
    } while (!atomic_compare_exchange_weak(&share->rest, &before, after));
    return true;
}

bool tr_shares_take(tr_shares *shares, unsigned thread, uint32_t *first) {
    for (uint32_t i = 0; i < shares->count; i++)
        if (take_from(shares, &shares->of[(thread + i) % shares->count], i == 0, first))
            return true;
    return false;
}
