/* Where only values or parameters say which results a piece reaches, a rough flow taints them all. */
#include "sim/check/flow.h"

/* A write over its own source may pass on what it has just written, unless they pair up byte for byte. */
static bool may_overtake(const tr_touch *read, const tr_touch *write) {
    bool is_in_place = read->first == write->first && tr_access_is_one_run(read->access) &&
                       tr_access_is_one_run(write->access) && write->bytes <= read->bytes;
    return read->first < write->end && write->first < read->end && !is_in_place;
}

/* Whether a move's `sources` have said where the piece goes. Those of the Cube's loads leave out a turn. */
static bool has_been_carried(const tr_step *step, const tr_piece *piece) {
    bool feeds = false;
    TR_EACH_TOUCH(touch, step) {
        if (!touch->writes)
            continue;
        if (touch->access->pipe != TR_PIPE_V || may_overtake(piece->touch, touch))
            return false;
        feeds |= tr_touch_feeds(piece->touch, touch);
    }
    return feeds;
}

static bool may_reach_any(const tr_step *step, const tr_piece *piece) {
    return tr_step_is_local_move(step)
               ? tr_step_only_moves(step, piece->touch) && !has_been_carried(step, piece)
               : tr_step_is_product(step) || tr_step_is_opaque(step);
}

void tr_flow_trace_roughly(tr_flow *flow, const tr_step *step) {
    for (const tr_piece *piece = flow->pieces.items; piece < flow->pieces.items + flow->pieces.count;
         piece++) {
        if (!may_reach_any(step, piece))
            continue;
        TR_EACH_TOUCH(touch, step)
            if (touch->writes)
                TR_EACH_RUN(run, touch)
                    tr_flow_put(flow, touch, run->first * 8, run->end * 8, piece->taint);
        return;
    }
}
