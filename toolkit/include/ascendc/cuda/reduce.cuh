// Reductions, in the chip's order of summation: a thread to a block, neighbours first.
#pragma once

#include "ascendc/cuda/lanes.cuh"
#include "toprope/elements/reduce.h"

namespace toprope::cuda {

struct Partial {
    float value;
    int32_t index; // of the extreme; negative if no lane was on
};

struct Reducer {
    Walk source;
    tr_dtype dtype;
    tr_lanes lanes;
    tr_reduction_kind kind;

    TOPROPE_API Partial join(Partial earlier, Partial later) const {
        if (kind == TR_REDUCE_SUM)
            return {tr_partial_sum(earlier.value, later.value, dtype), ::max(earlier.index, later.index)};
        return earlier.index < 0 ||
                       (later.index >= 0 && tr_replaces_extreme(later.value, earlier.value, kind))
                   ? later
                   : earlier;
    }

    // For a whole warp. The first thread of each `group` gets its result.
    TOPROPE_API Partial join_within_warp(Partial own, unsigned group) const {
#pragma unroll 1
        for (unsigned distance = 1; distance < group; distance *= 2)
            own = join(own, {__shfl_down_sync(all_lanes, own.value, distance),
                             __shfl_down_sync(all_lanes, own.index, distance)});
        return own;
    }

    TOPROPE_API Partial lane_of(uint32_t repeat, unsigned lane) const {
        if (repeat >= lanes.repeats || !is_on(lanes, repeat, lane))
            return {0, -1};
        return {real_from_bits(source.load(repeat, lane), dtype), static_cast<int32_t>(lane)};
    }

    // Eight lanes of one block, whose mask is the low bits of `on`.
    template <typename Element>
    TOPROPE_API Partial reduce_eight(uint32_t repeat, unsigned first, uint32_t on) const {
        const auto *elements = reinterpret_cast<const Element *>(source.at(repeat, first));
        Partial parts[8];
        unrolled<8>([&](auto i) {
            parts[i] = on >> i & 1 ? Partial{elements[i], static_cast<int32_t>(first + i)} : Partial{0, -1};
        });
        Reducer typed = *this;
        typed.dtype = dtype_of<Element>;
        // Each join's result takes the place of a part that has been used.
        unrolled<7>([&](auto i) { parts[i] = typed.join(parts[2 * i % 8], parts[(2 * i + 1) % 8]); });
        return parts[6];
    }

    TOPROPE_API Partial reduce_block(uint32_t repeat, unsigned block) const {
        unsigned first = block * lanes.width / TR_REPEAT_BLOCKS;
        tr_mask mask = tr_lanes_mask(&lanes, repeat);
        auto on = static_cast<uint32_t>(
            repeat < lanes.repeats ? (first < 64 ? mask.word[0] : mask.word[1]) >> first % 64 : 0);
        return dtype == TR_FLOAT32 ? reduce_eight<float>(repeat, first, on)
                                   : join(reduce_eight<half>(repeat, first, on),
                                          reduce_eight<half>(repeat, first + 8, on >> 8));
    }

    // The first worker is given the repeats' results in order, as `take(first, results, count)`.
    template <typename Take> TOPROPE_API void for_all_repeats(Take take) const {
        auto *results = reinterpret_cast<Partial *>(core.passed);
        const uint32_t at_once = workers() / TR_REPEAT_BLOCKS, repeats = lanes.repeats;
        const uint32_t own = threadIdx.x / TR_REPEAT_BLOCKS, block = threadIdx.x % TR_REPEAT_BLOCKS;
        for (uint32_t first = 0; first < repeats; first += at_once) {
            Partial result = join_within_warp(reduce_block(first + own, block), TR_REPEAT_BLOCKS);
            if (block == 0)
                results[own] = result;
            once([&] { take(first, results, ::min(at_once, repeats - first)); });
            sync_workers();
        }
    }

    TOPROPE_API void store(uint8_t *out, Partial result, tr_extreme_layout layout) const {
        if (kind == TR_REDUCE_SUM)
            store_bits(out, source.bytes, saturated(bits_from_real(result.value, dtype), dtype));
        else
            tr_extreme_store(out, result.value, result.index, layout, dtype);
    }

    TOPROPE_API void publish(Partial extreme) const {
        core.registers[TR_REGISTER_REDUCE_EXTREME] =
            static_cast<uint64_t>(extreme.index) << 32 | tr_real_to_bits(extreme.value, dtype);
    }
};

TOPROPE_API Reducer begin_reduction(const tr_instruction &call, unsigned index, tr_reduction_kind kind) {
    const tr_operand &source = call.operand[index];
    if (source.dtype != TR_FLOAT32 && source.dtype != TR_FLOAT16)
        fail_unsupported("a reduction of this type", call.site);
    tr_lanes lanes = lanes_of(call, bytes_in(source));
    return {walk_of(call, index, lanes), dtype_in(source), lanes, kind};
}

TOPROPE_OUT_OF_LINE void reduce_groups(const tr_instruction &call, tr_reduction_kind kind,
                                       tr_reduction_group grouping) {
    Reducer reducer = begin_reduction(call, 1, kind);
    const tr_lanes &lanes = reducer.lanes;
    bool finds_extremes = kind != TR_REDUCE_SUM && grouping == TR_GROUP_REPEAT;
    auto layout = finds_extremes ? static_cast<tr_extreme_layout>(call.mode) : TR_VALUE_ONLY;
    unsigned group = tr_reduction_group_lanes(grouping, reducer.source.bytes * 8);
    unsigned bytes = tr_extreme_bytes(layout, reducer.dtype);
    uint64_t step = uint64_t{call.operand[0].repeat_stride} * (lanes.width / group) * bytes;
    uint8_t *out = call.operand[0].address;
    auto reach = [&](uint64_t repeat) {
        return repeat * step + (mask_end(tr_lanes_mask(&lanes, repeat)) + group - 1) / group * bytes;
    };
    require(call, 0, lanes.repeats ? ::max(reach(0), reach(lanes.repeats - 1)) : 0);

    if (grouping == TR_GROUP_REPEAT) {
        Partial overall = {0, -1};
        reducer.for_all_repeats([&](uint32_t repeat, const Partial *result, uint32_t count) {
#pragma unroll 1
            for (; count; count--, repeat++, result++) {
                reducer.store(out + repeat * step, *result, layout);
                overall = reducer.join(
                    overall, {result->value, result->index + static_cast<int32_t>(repeat * lanes.width)});
            }
            if (finds_extremes)
                reducer.publish(overall);
        });
    } else {
        // With no step between their results, the repeats must take turns.
        unsigned batch = step ? workers() : lanes.width;
        for (uint32_t first = 0; first < lanes.repeats * lanes.width; first += batch) {
            uint32_t repeat = (first + threadIdx.x) / lanes.width;
            unsigned lane = (first + threadIdx.x) % lanes.width;
            Partial result = reducer.join_within_warp(reducer.lane_of(repeat, lane), group);
            sync_workers();
            if (threadIdx.x < batch && lane % group == 0 && result.index >= 0)
                reducer.store(out + repeat * step + lane / group * bytes, result, layout);
            sync_workers();
        }
    }
    leave_mask(call);
}

// vcadd has no destination: its sum goes to the accumulator alone.
TOPROPE_OUT_OF_LINE void reduce_all(const tr_instruction &call, tr_reduction_kind kind) {
    bool stores = call.opcode != TR_OP_ACCUMULATE;
    Reducer reducer = begin_reduction(call, stores, kind);
    const tr_lanes &lanes = reducer.lanes;
    tr_dtype dtype = reducer.dtype;
    auto layout = kind == TR_REDUCE_SUM ? TR_VALUE_ONLY : static_cast<tr_extreme_layout>(call.mode);
    require(call, 0, stores && lanes.repeats ? tr_extreme_bytes(layout, dtype) : 0);
    bool in_order = kind != TR_REDUCE_SUM || !stores || (lanes.dense && core.launch->sums_in_order);
    uint64_t repeat_elements = reducer.source.repeat_step / reducer.source.bytes;

    // The tree over the repeats is built as a binary counter counts: `pending` holds its finished subtrees.
    Partial pending[32];
    unsigned depth = 0;
    reducer.for_all_repeats([&](uint32_t first, const Partial *results, uint32_t count) {
        auto result_of = [&](uint32_t i) {
            return Partial{results[i].value,
                           results[i].index + static_cast<int32_t>((first + i) * repeat_elements)};
        };
        if (in_order) {
            Partial total = depth ? pending[0] : result_of(0);
#pragma unroll 4
            for (uint32_t i = !depth; i < count; i++)
                total = reducer.join(total, result_of(i));
            pending[0] = total, depth = 1;
            return;
        }
#pragma unroll 1
        for (uint32_t i = 0; i < count; i++) {
            Partial result = result_of(i);
            for (uint32_t carry = first + i; carry & 1; carry >>= 1)
                result = reducer.join(pending[--depth], result);
            pending[depth++] = result;
        }
    });
    once([&] {
        if (!depth)
            return;
        for (; depth > 1; depth--)
            pending[depth - 2] = reducer.join(pending[depth - 2], pending[depth - 1]);
        if (stores)
            reducer.store(call.operand[0].address, pending[0], layout);
        if (kind == TR_REDUCE_SUM)
            core.registers[TR_REGISTER_ACCUMULATOR] =
                saturated(tr_real_to_bits(pending[0].value, dtype), dtype);
        else
            reducer.publish(pending[0]);
    });
    if (stores)
        leave_mask(call);
}

} // namespace toprope::cuda
