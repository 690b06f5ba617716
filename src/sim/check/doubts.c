#include "sim/check/doubts.h"

#include <string.h>

enum {
    HALF = TR_DOUBT_OVERRUN / 2
};

/* With more origins than numbers, the later ones share the last. */
static uint8_t number_of(tr_doubts *doubts, tr_taint taint) {
    uint8_t *count = &doubts->counts[!taint.is_weak];
    unsigned first = taint.is_weak ? 1 : HALF, number = first;
    while (number < first + *count && doubts->taints[number].origin != taint.origin)
        number++;
    if (number < first + *count)
        return (uint8_t)number;
    if (*count == HALF - 1)
        return (uint8_t)(number - 1);
    ++*count;
    doubts->taints[number] = taint;
    return (uint8_t)number;
}

void tr_doubts_load(tr_doubts *doubts, const tr_flow *flow, const tr_step *step) {
    if (!flow->pieces.count)
        return;
    const tr_runs *runs = tr_step_runs(step);
    const tr_piece *piece = flow->pieces.items, *end = piece + flow->pieces.count;
    uint8_t *next = runs->doubts;
    TR_EACH_TOUCH(touch, step) {
        memset(next, TR_NO_DOUBT, touch->bytes);
        for (; piece < end && piece->touch == touch; piece++)
            memset(next + piece->first / 8, number_of(doubts, piece->taint),
                   tr_ceil_div(piece->end, 8) - piece->first / 8);
        next += touch->bytes;
    }
    *runs->has_doubts = true;
}

static tr_taint taint_of(const tr_doubts *doubts, uint8_t doubt, const tr_checker *checker,
                         tr_origins *origins, const tr_touch *touch) {
    if (doubt < TR_DOUBT_OVERRUN)
        return doubts->taints[doubt];
    return tr_origins_taint(
        origins, checker,
        doubt == TR_DOUBT_OVERRUN ? TR_ORIGIN_REGISTER_OVERRUN : TR_ORIGIN_UNWRITTEN_REGISTER, touch);
}

void tr_doubts_store(const tr_doubts *doubts, tr_flow *flow, const tr_checker *checker, tr_origins *origins) {
    const uint8_t *next = tr_step_runs(&checker->step)->doubts;
    if (!next)
        return;
    TR_EACH_TOUCH(touch, &checker->step) {
        for (uint64_t first = 0, end = 0; first < touch->bytes; first = end) {
            while (end < touch->bytes && next[end] == next[first])
                end++;
            if (next[first] != TR_NO_DOUBT)
                tr_flow_put(flow, touch, (touch->first + first) * 8, (touch->first + end) * 8,
                            taint_of(doubts, next[first], checker, origins, touch));
        }
        next += touch->bytes;
    }
}
