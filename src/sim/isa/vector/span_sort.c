/* The portable loops of the sorts. */
#include "base/alloc.h"
#include "sim/isa/vector/span.h"

enum {
    FEW = 16
};

static bool goes_before(uint32_t one, uint32_t other, const float *scores) {
    uint32_t own_rank = tr_score_rank(scores[one]), other_rank = tr_score_rank(scores[other]);
    return own_rank > other_rank || (own_rank == other_rank && one < other);
}

static int compare_positions(const void *one, const void *other, void *scores) {
    uint32_t left = *(const uint32_t *)one, right = *(const uint32_t *)other;
    return goes_before(right, left, scores) - goes_before(left, right, scores);
}

void tr_span_reorder(uint32_t *order, size_t count, const float *scores) {
    if (count > FEW) {
        qsort_r(order, count, sizeof *order, compare_positions, (void *)scores);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint32_t moved = order[i];
        size_t at = i;
        for (; at && goes_before(moved, order[at - 1], scores); at--)
            order[at] = order[at - 1];
        order[at] = moved;
    }
}

void tr_span_order_portably(uint32_t *order, const float *scores, size_t count, size_t run) {
    for (size_t first = 0; first < count; first += run) {
        for (size_t i = 0; i < run; i++)
            order[first + i] = (uint32_t)i;
        tr_span_reorder(order + first, run, scores + first);
    }
}

void tr_span_order(uint32_t *order, const float *scores, size_t count, size_t run) {
    (tr_span_dispatch.order ? tr_span_dispatch.order : tr_span_order_portably)(order, scores, count, run);
}
