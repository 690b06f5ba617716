/* Making masks, and their logic. */
#include "sim/isa/function/lanes.h"
#include "toprope/copy.h"

void tr_kernel_mask_begin(tr_predicate *mask) {
    memset(mask->bits, TR_GARBAGE_BYTE, sizeof mask->bits);
    memset(mask->doubted, tr_registers.follows_doubts ? UINT8_MAX : 0, sizeof mask->doubted);
    mask->doubt = tr_registers.follows_doubts ? TR_DOUBT_UNWRITTEN : TR_NO_DOUBT;
}

void tr_kernel_mask_make(tr_lane_type lanes, tr_predicate *out, uint32_t count, uint32_t period) {
    unsigned end = TR_MIN(count, tr_lanes_count(lanes)) * lanes.step;
    *out = (tr_predicate){0};
    for (unsigned bit = 0; period > 1 && bit < end; bit += period * lanes.step)
        tr_bit_raise(out->bits, bit, true);
    for (unsigned bit = 0; period == 1 && bit < end; bit += 64)
        out->bits[bit / 64] = tr_lanes_pattern(lanes.step) & UINT64_MAX >> (64 - TR_MIN(end - bit, 64u));
}

static uint64_t logic_of(tr_mask_logic logic, uint64_t x, uint64_t y, uint64_t on) {
    switch (logic) {
    case TR_MASK_AND:
        return x & y & on;
    case TR_MASK_OR:
        return (x | y) & on;
    case TR_MASK_XOR:
        return (x ^ y) & on;
    case TR_MASK_NOT:
        return ~x & on;
    default:
        return (x & on) | (y & ~on);
    }
}

/* A bit is in doubt if some values of the doubted sources would change it. */
void tr_kernel_mask_combine(tr_mask_logic logic, tr_predicate *out, const tr_predicate *x,
                            const tr_predicate *y, const tr_predicate *mask) {
    tr_predicate result = {0};
    uint8_t doubt = TR_MAX(x->doubt, y->doubt);
    doubt = TR_MAX(doubt, mask->doubt);
    for (int i = 0; i < TR_MASK_WORDS; i++) {
        result.bits[i] = logic_of(logic, x->bits[i], y->bits[i], mask->bits[i]);
        for (unsigned flips = 1; doubt && flips < 8; flips++)
            result.doubted[i] |=
                result.bits[i] ^ logic_of(logic, x->bits[i] ^ (flips & 1 ? x->doubted[i] : 0),
                                          y->bits[i] ^ (flips & 2 ? y->doubted[i] : 0),
                                          mask->bits[i] ^ (flips & 4 ? mask->doubted[i] : 0));
        result.doubt = result.doubted[i] ? doubt : result.doubt;
    }
    *out = result;
    tr_registers.cycles++;
}

void tr_kernel_mask_from_vector(tr_lane_type lanes, tr_predicate *out, const tr_vector_register *x,
                                unsigned part) {
    *out = (tr_predicate){0};
    for (unsigned bit = 0; bit < TR_VECTOR_BYTES; bit++) {
        unsigned from = (part * tr_lanes_count(lanes) + bit / lanes.step) % (8 * TR_VECTOR_BYTES);
        tr_bit_raise(out->bits, bit, x->bytes[from / 8] >> from % 8 & 1);
        tr_mask_raise_doubt(out, bit, x->has_doubts ? x->doubts[from / 8] : TR_NO_DOUBT);
    }
    tr_registers.cycles++;
}
