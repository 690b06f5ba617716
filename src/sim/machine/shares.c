#include "sim/machine/shares.h"

void tr_shares_deal(tr_shares *shares, struct tr_share *room, uint32_t count, uint32_t cores, uint32_t step) {
    *shares = (tr_shares){count, step, cores, room};
    for (uint32_t i = 0; i < count; i++)
        room[i] = (struct tr_share){cores / step * i / count * step, cores / step * (i + 1) / count * step};
}

bool tr_shares_take(tr_shares *shares, unsigned thread, uint32_t *first) {
    for (uint32_t i = 0; i < shares->count; i++) {
        struct tr_share *share = &shares->of[(thread + i) % shares->count];
        uint32_t end = TR_MIN(share->end, atomic_load_explicit(&shares->limit, memory_order_relaxed));
        if (atomic_load_explicit(&share->next, memory_order_relaxed) < end &&
            (*first = atomic_fetch_add_explicit(&share->next, shares->step, memory_order_relaxed)) < end)
            return true;
    }
    return false;
}
