// Sorts and merges, highest score first. Each record counts those that go before it, which gives its place.
#pragma once

#include "ascendc/cuda/bounds.cuh"
#include "ascendc/cuda/table.cuh"
#include "toprope/elements/reduce.h"

namespace toprope::cuda {

// Scores at even distances.
struct Scores {
    const uint8_t *first;
    uint32_t step;
    tr_dtype dtype;

    TOPROPE_API uint32_t rank(uint32_t index) const {
        return tr_score_rank(
            real_from_bits(load_bits(first + index * step, dtype == TR_FLOAT32 ? 4 : 2), dtype));
    }
};

TOPROPE_API Scores scores_in_records(const uint8_t *records, tr_record_kind kind, tr_dtype dtype) {
    unsigned field = kind == TR_RECORD_PAIR ? 0 : TR_PROPOSAL_SCORE_FIELD;
    return {records + field * (dtype == TR_FLOAT32 ? 4 : 2), tr_record_bytes(kind, dtype), dtype};
}

TOPROPE_API void require_apart(const tr_instruction &call, uint64_t out_bytes, unsigned index,
                               uint64_t bytes) {
    require(call, index, bytes);
    if (overlap(call.operand[0].address, out_bytes, call.operand[index].address, bytes))
        fail_unsupported("a sort whose destination overlaps a source", call.site);
}

// For a whole warp, whose threads have the ranks of whole runs: how many of its run go before this thread's.
TOPROPE_API uint32_t count_before_in_warp(uint32_t own, uint32_t run) {
    const uint32_t lane = threadIdx.x % warp_threads;
    uint32_t before = 0;
#pragma unroll 4
    for (uint32_t distance = 1; distance < run; distance++)
        before += uint64_t{__shfl_xor_sync(all_lanes, own, distance)} + ((lane ^ distance) < lane) > own;
    return before;
}

// Likewise of all `count` records, where the warp has 32 in a row, and this thread the one at `index`.
TOPROPE_API uint32_t count_before(const Scores &scores, uint32_t count, uint32_t index, uint32_t own) {
    uint32_t before = count_before_in_warp(own, warp_threads);
#pragma unroll 1
    for (uint32_t other = index % warp_threads; other - index % warp_threads < count; other += warp_threads) {
        if (other == index)
            continue;
        // An earlier record goes first if it is equal too. No score has the rank 0.
        uint32_t theirs = other < count ? scores.rank(other) : 0, bar = own - (other < index);
#pragma unroll
        for (unsigned lane = 0; lane < warp_threads; lane++)
            before += __shfl_sync(all_lanes, theirs, lane) > bar;
    }
    return before;
}

TOPROPE_OUT_OF_LINE void sort(const tr_instruction &call) {
    auto kind = static_cast<tr_record_kind>(call.mode);
    const tr_operand &source = call.operand[1];
    bool pairs = kind == TR_RECORD_PAIR;
    uint32_t in_repeat = pairs ? TR_PAIRS_IN_REPEAT : TR_PROPOSALS_IN_REPEAT,
             count = call.repeats * in_repeat;
    uint32_t run = call.scalar[0].integer ? count : in_repeat,
             bytes = tr_record_bytes(kind, dtype_in(source));
    Scores scores = pairs ? Scores{source.address, bytes_in(source), dtype_in(source)}
                          : scores_in_records(source.address, kind, dtype_in(source));
    require(call, 0, count * bytes);
    require_apart(call, count * bytes, 1, count * scores.step);
    if (pairs)
        require_apart(call, count * bytes, 2, count * sizeof(uint32_t));
    const uint32_t lane = threadIdx.x % warp_threads;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i - lane < count; i += workers()) {
        uint32_t start = i / run * run, own = i < count ? scores.rank(i) : 0;
        uint32_t place =
            start + (run == count ? count_before(scores, count, i, own) : count_before_in_warp(own, run));
        if (i >= count)
            continue;
        uint8_t *to = call.operand[0].address + place * bytes;
        if (pairs)
            tr_bits_store(to, 0, 64,
                          load_bits(source.address + i * scores.step, scores.step) |
                              load_bits(call.operand[2].address + i * sizeof(uint32_t), sizeof(uint32_t))
                                  << 32);
        else
            memcpy(to, source.address + i * bytes, bytes);
    }
}

// One worker does it: where a list is not sorted, nothing but taking the records in turn gives the chip's
// order.
TOPROPE_OUT_OF_LINE void merge(const tr_instruction &call) {
    const auto &how = parameters_of<tr_merge>(call);
    auto kind = static_cast<tr_record_kind>(call.mode);
    tr_dtype dtype = dtype_in(call.operand[0]);
    uint32_t bytes = tr_record_bytes(kind, dtype), step = 0, lengths[TR_MERGED_LISTS];
    for (unsigned list = 0; list < TR_MERGED_LISTS; list++)
        step += (lengths[list] = how.valid_bits >> list & 1 ? how.length[list] : 0) * bytes;
    uint64_t last = uint64_t{step} * (call.repeats - 1);
    // How much a merge that stops early writes is known only afterwards.
    uint64_t room = core.memory_bytes[TR_MEMORY_UB] - uint64_t{offset_in_ub(call.operand[0].address)};
    uint64_t out_bytes = call.repeats ? how.stops_early ? ::min(last + step, room) : last + step : 0;
    require(call, 0, out_bytes);
    for (unsigned list = 0; list < TR_MERGED_LISTS; list++)
        if (lengths[list] && call.repeats)
            require_apart(call, how.stops_early ? 0 : out_bytes, 1 + list, last + lengths[list] * bytes);
    once([&] {
        uint16_t taken[TR_MERGED_LISTS] = {};
        for (uint32_t start = 0; start < out_bytes; start += step) {
            memset(taken, 0, sizeof taken);
            for (uint32_t at = start; at < start + step && at + bytes <= out_bytes; at += bytes) {
                unsigned best = TR_MERGED_LISTS;
                uint32_t best_rank = 0;
                for (unsigned list = 0; list < TR_MERGED_LISTS; list++) {
                    if (taken[list] == lengths[list])
                        continue;
                    uint32_t rank = scores_in_records(call.operand[1 + list].address + start, kind, dtype)
                                        .rank(taken[list]);
                    if (best == TR_MERGED_LISTS || rank > best_rank)
                        best = list, best_rank = rank;
                }
                memcpy(call.operand[0].address + at,
                       call.operand[1 + best].address + start + taken[best] * bytes, bytes);
                if (++taken[best] == lengths[best] && how.stops_early)
                    break;
            }
        }
        memcpy(&core.registers[TR_REGISTER_SORT_COUNTS], taken, sizeof taken);
    });
}

} // namespace toprope::cuda
