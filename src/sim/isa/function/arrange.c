/* Operations that move a register's lanes, or a mask's, and compute nothing. */
#include "sim/isa/function/lanes.h"

enum {
    NOWHERE = -1 /* the lane becomes zero */
};

/* Where a lane comes from, among those of x followed by those of y. */
static int source_of(tr_lanes_operation operation, unsigned lane) {
    unsigned count = tr_lanes_count(operation.lanes), half = count / 2, part = operation.mode;
    switch (operation.code) {
    case TR_ARRANGE_BROADCAST:
        return part ? (int)count - 1 : 0;
    case TR_ARRANGE_INTERLEAVE:
        return (int)(lane % 2 * count + part * half + lane / 2);
    case TR_ARRANGE_DEINTERLEAVE:
        return (int)(2 * lane + part);
    case TR_ARRANGE_PACK:
        return lane / half == part ? (int)(lane % half * 2) : NOWHERE;
    case TR_ARRANGE_UNPACK:
        return lane % 2 ? NOWHERE : (int)(part * half + lane / 2);
    default:
        return (int)lane;
    }
}

static void move_lane(tr_vector_register *result, tr_lane_type lanes, unsigned to,
                      const tr_vector_register *source, unsigned from) {
    tr_lane_set(result, lanes, to, tr_lane_bits(source, lanes, from));
    for (unsigned i = 0; source->has_doubts && i < lanes.width; i++)
        if (source->doubts[from * lanes.width + i])
            tr_vector_doubt(result, to * lanes.width + i, 1, source->doubts[from * lanes.width + i]);
}

static void squeeze(tr_lanes_operation operation, tr_vector_register *result, const tr_vector_register *x,
                    const tr_predicate *mask) {
    tr_lane_type lanes = operation.lanes;
    unsigned kept = 0;
    uint8_t doubt = TR_NO_DOUBT; /* of where the lanes so far have gone */
    for (unsigned lane = 0; lane < tr_lanes_count(lanes); lane++) {
        bool is_on = tr_lane_is_on(mask, lanes, lane);
        if (operation.code == TR_ARRANGE_UNSQUEEZE) {
            tr_lane_set(result, lanes, lane, kept);
            tr_lane_raise_doubt(result, lanes, lane, doubt);
        }
        doubt = TR_MAX(doubt, tr_mask_doubt(mask, lanes, lane));
        if (operation.code == TR_ARRANGE_SQUEEZE && is_on) {
            move_lane(result, lanes, kept, x, lane);
            tr_lane_raise_doubt(result, lanes, kept, doubt);
        }
        kept += is_on;
    }
    if (operation.mode) {
        tr_registers.last_kept = kept * lanes.width;
        *tr_registers.kept_total += tr_registers.last_kept;
    }
}

static void extend_signs(tr_vector_register *result, tr_lane_type lanes) {
    for (unsigned lane = 0; lane < tr_lanes_count(lanes); lane += 2)
        if (tr_integer_from_bits(tr_lane_bits(result, lanes, lane), lanes.dtype) < 0)
            tr_lane_set(result, lanes, lane + 1, UINT64_MAX);
}

void tr_kernel_vector_arrange(tr_lanes_operation operation, tr_vector_register *out,
                              const tr_vector_register *x, const tr_vector_register *y,
                              const tr_predicate *mask) {
    tr_lane_type lanes = operation.lanes;
    unsigned count = tr_lanes_count(lanes);
    tr_vector_register result;
    tr_result_begin(&result, x, y);
    memset(result.bytes, 0, tr_lanes_bytes(lanes));
    if (operation.code == TR_ARRANGE_SQUEEZE || operation.code == TR_ARRANGE_UNSQUEEZE) {
        squeeze(operation, &result, x, mask);
        mask = NULL;
    } else if (operation.code == TR_ARRANGE_GATHER) {
        for (unsigned lane = 0; lane < count; lane++)
            move_lane(&result, lanes, lane, x, tr_lane_bits(y, lanes, lane) % count);
        tr_result_inherit(&result, y, lanes);
    } else {
        for (unsigned lane = 0; lane < count; lane++) {
            int from = source_of(operation, lane);
            if (from != NOWHERE)
                move_lane(&result, lanes, lane, from < (int)count ? x : y, (unsigned)from & (count - 1));
        }
    }
    if (operation.code == TR_ARRANGE_UNPACK)
        extend_signs(&result, lanes);
    tr_result_commit(out, &result, lanes, mask, operation.merges);
}

void tr_kernel_mask_arrange(tr_lanes_operation operation, tr_predicate *out, const tr_predicate *x,
                            const tr_predicate *y) {
    unsigned step = operation.lanes.step;
    tr_predicate result = {0};
    for (unsigned bit = 0; bit < TR_VECTOR_BYTES; bit++) {
        int lane = source_of(operation, bit / step);
        if (lane == NOWHERE)
            continue;
        unsigned from = (unsigned)lane * step + bit % step;
        const tr_predicate *source = from < TR_VECTOR_BYTES ? x : y;
        tr_bit_raise(result.bits, bit, tr_bit_of(source->bits, from % TR_VECTOR_BYTES));
        if (tr_bit_of(source->doubted, from % TR_VECTOR_BYTES))
            tr_mask_raise_doubt(&result, bit, source->doubt);
    }
    *out = result;
    tr_registers.cycles++;
}
