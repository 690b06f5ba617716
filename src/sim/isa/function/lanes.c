#include "sim/isa/function/lanes.h"

#include "toprope/copy.h"

_Thread_local tr_register_unit tr_registers;

void tr_kernel_vector_begin(tr_vector_register *vector) {
    memset(vector->bytes, TR_GARBAGE_BYTE, sizeof vector->bytes);
    vector->newest_load = 0;
    vector->has_doubts = tr_registers.follows_doubts;
    if (vector->has_doubts)
        memset(vector->doubts, TR_DOUBT_UNWRITTEN, sizeof vector->doubts);
}

void tr_vector_doubt(tr_vector_register *vector, unsigned first, unsigned bytes, uint8_t doubt) {
    if (!vector->has_doubts)
        memset(vector->doubts, TR_NO_DOUBT, sizeof vector->doubts);
    vector->has_doubts = true;
    for (unsigned i = first; i < first + bytes; i++)
        vector->doubts[i] = TR_MAX(vector->doubts[i], doubt);
}

void tr_result_inherit(tr_vector_register *result, const tr_vector_register *source, tr_lane_type lanes) {
    for (unsigned lane = 0; source && source->has_doubts && lane < tr_lanes_count(lanes); lane++)
        tr_lane_raise_doubt(result, lanes, lane, tr_lane_doubt(source, lanes, lane));
}

static void commit_doubts(tr_vector_register *out, const tr_vector_register *result, tr_lane_type lanes,
                          const tr_predicate *mask, bool merges) {
    uint8_t any = TR_NO_DOUBT;
    for (unsigned lane = 0; lane < tr_lanes_count(lanes); lane++) {
        const tr_vector_register *source = tr_lane_is_on(mask, lanes, lane) ? result : merges ? out : NULL;
        uint8_t least = tr_mask_doubt(mask, lanes, lane);
        for (unsigned i = lane * lanes.width; i < (lane + 1) * lanes.width; i++)
            any |= out->doubts[i] = source && source->has_doubts ? TR_MAX(source->doubts[i], least) : least;
    }
    out->has_doubts = any;
}

void tr_result_commit(tr_vector_register *out, const tr_vector_register *result, tr_lane_type lanes,
                      const tr_predicate *mask, bool merges) {
    if (result->has_doubts || (merges && out->has_doubts) || (mask && mask->doubt))
        commit_doubts(out, result, lanes, mask, merges);
    else
        out->has_doubts = false;
    out->newest_load = TR_MAX(result->newest_load, merges ? out->newest_load : 0);
    if (tr_lanes_are_all_on(mask, lanes)) {
        memcpy(out->bytes, result->bytes, tr_lanes_bytes(lanes));
        return;
    }
    for (unsigned lane = 0; lane < tr_lanes_count(lanes); lane++) {
        bool is_on = tr_lane_is_on(mask, lanes, lane);
        if (is_on || !merges)
            tr_lane_set(out, lanes, lane, is_on ? tr_lane_bits(result, lanes, lane) : 0);
    }
}

/* Each round halves the distance between a word's bits: see Hacker's Delight, section 7-2. */
static uint64_t even_bits(uint64_t word) {
    word &= 0x5555555555555555;
    word = (word | word >> 1) & 0x3333333333333333;
    word = (word | word >> 2) & 0x0f0f0f0f0f0f0f0f;
    word = (word | word >> 4) & 0x00ff00ff00ff00ff;
    word = (word | word >> 8) & 0x0000ffff0000ffff;
    return (word | word >> 16) & UINT32_MAX;
}

static uint64_t to_even_bits(uint64_t word) {
    word = (word | word << 16) & 0x0000ffff0000ffff;
    word = (word | word << 8) & 0x00ff00ff00ff00ff;
    word = (word | word << 4) & 0x0f0f0f0f0f0f0f0f;
    word = (word | word << 2) & 0x3333333333333333;
    return (word | word << 1) & 0x5555555555555555;
}

void tr_mask_pack(uint64_t *packed, const uint64_t *bits, unsigned step) {
    memcpy(packed, bits, TR_MASK_WORDS * sizeof *bits);
    for (unsigned words = TR_MASK_WORDS; step > 1; step /= 2, words /= 2) {
        packed[0] = even_bits(packed[0]) | (words > 1 ? even_bits(packed[1]) << 32 : 0);
        packed[1] = words > 2 ? even_bits(packed[2]) | even_bits(packed[3]) << 32 : 0;
    }
}

void tr_mask_unpack(uint64_t *bits, const uint64_t *packed, unsigned step) {
    uint64_t words[TR_MASK_WORDS] = {packed[0], packed[1], packed[2], packed[3]};
    for (; step > 1; step /= 2) {
        if (step == 2) {
            words[3] = to_even_bits(words[1] >> 32);
            words[2] = to_even_bits(words[1] & UINT32_MAX);
        }
        words[1] = to_even_bits(words[0] >> 32);
        words[0] = to_even_bits(words[0] & UINT32_MAX);
    }
    memcpy(bits, words, sizeof words);
}

__attribute__((always_inline)) static inline void copy_each(uint8_t *out, size_t out_pitch, const uint8_t *in,
                                                            size_t in_pitch, size_t width, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * out_pitch, in + i * in_pitch, width);
}

void tr_lanes_copy(uint8_t *out, size_t out_pitch, const uint8_t *in, size_t in_pitch, size_t width,
                   size_t count) {
    if (width == 1)
        copy_each(out, out_pitch, in, in_pitch, 1, count);
    else if (width == 2)
        copy_each(out, out_pitch, in, in_pitch, 2, count);
    else if (width == 4)
        copy_each(out, out_pitch, in, in_pitch, 4, count);
    else
        copy_each(out, out_pitch, in, in_pitch, width, count);
}
