// Spreads the lanes of a vector instruction over the workers, in any form and with any mask and strides.
#pragma once

#include "ascendc/cuda/bounds.cuh"

namespace toprope::cuda {

TOPROPE_API unsigned mask_end(tr_mask mask) {
    return mask.word[1] ? 128 - __clzll(mask.word[1]) : 64 - __clzll(mask.word[0]);
}

// tr_mask_has, with no index into an array, which would keep the mask out of registers.
TOPROPE_API bool is_on(const tr_lanes &lanes, uint32_t repeat, unsigned lane) {
    tr_mask mask = tr_lanes_mask(&lanes, repeat);
    return (lane < 64 ? mask.word[0] : mask.word[1]) >> lane % 64 & 1;
}

// Lanes up to the last that is on, counted through the repeats.
TOPROPE_API uint32_t lane_count(const tr_lanes &lanes) {
    return lanes.repeats ? (lanes.repeats - 1) * lanes.width + mask_end(lanes.last) : 0;
}

// Where the lanes of one operand lie.
struct Walk {
    uint8_t *address;
    uint32_t bytes, block_step, repeat_step;

    TOPROPE_API uint8_t *at(uint32_t repeat, unsigned lane) const {
        unsigned byte = lane * bytes;
        return address + (repeat * repeat_step + byte / TR_BLOCK_BYTES * block_step + byte % TR_BLOCK_BYTES);
    }

    TOPROPE_API uint64_t load(uint32_t repeat, unsigned lane) const {
        return load_bits(at(repeat, lane), bytes);
    }

    // Bytes from the start of a repeat to the end of what `mask` covers.
    TOPROPE_API uint32_t reach(tr_mask mask) const {
        unsigned end = mask_end(mask) * bytes;
        return !block_step ? ::min(end, unsigned{TR_BLOCK_BYTES})
               : end       ? at(0, mask_end(mask) - 1) - address + bytes
                           : 0;
    }

    TOPROPE_API uint64_t reach(const tr_lanes &lanes) const {
        uint64_t last = lanes.repeats ? (lanes.repeats - 1) * repeat_step + reach(lanes.last) : 0;
        return lanes.repeats > 1 ? ::max(last, (lanes.repeats - 2) * repeat_step + reach(lanes.mask)) : last;
    }
};

// Faults unless all of the lanes are in memory.
TOPROPE_OUT_OF_LINE Walk walk_of(const tr_instruction &call, unsigned index, tr_lanes lanes) {
    const tr_operand &operand = call.operand[index];
    uint32_t bytes = bytes_in(operand);
    Walk walk = {operand.address, bytes, static_cast<uint32_t>(tr_lanes_block_step(&lanes, &operand)),
                 lanes.dense ? lanes.width * bytes : operand.repeat_stride * uint32_t{TR_BLOCK_BYTES}};
    require(call, index, walk.reach(lanes));
    return walk;
}

TOPROPE_OUT_OF_LINE tr_lanes lanes_of(const tr_instruction &call, unsigned widest_bytes) {
    // With strides of 0 any count would stay in memory, and the lanes are counted in 32 bits.
    tr_lanes lanes = tr_lanes_of(&call, core.registers, tr_lanes_width(widest_bytes * 8));
    if (lanes.repeats * lanes.width > INT32_MAX)
        fault(TR_CUDA_LOCAL_BOUNDS, "", call.site, TR_MEMORY_UB, lanes.repeats * lanes.width * widest_bytes);
    return lanes;
}

// Whether no lane of `in` is one that another lane of `out` writes.
TOPROPE_OUT_OF_LINE bool is_clear_of(Walk in, Walk out, tr_lanes lanes) {
    return (in.address == out.address && in.bytes == out.bytes && in.block_step == out.block_step &&
            in.repeat_step == out.repeat_step) ||
           !overlap(in.address, in.reach(lanes), out.address, out.reach(lanes));
}

TOPROPE_OUT_OF_LINE void leave_mask(const tr_instruction &call) {
    once([&] { tr_lanes_leave_mask(&call, core.registers); });
}

// Stores `place(repeat, lane)` for each lane that is on. As on the chip, a repeat reads all of its lanes
// before it writes any, and sees what earlier ones wrote.
template <typename Place>
TOPROPE_API void place_lanes(const tr_lanes &lanes, unsigned bytes, bool independent, Place place) {
    unsigned shift = 31 - __clz(lanes.width);
    place_each(lane_count(lanes), bytes, independent ? workers() : lanes.width, independent, [&](uint32_t i) {
        uint32_t repeat = i >> shift, lane = i & (lanes.width - 1);
        return is_on(lanes, repeat, lane) ? place(repeat, lane) : Placed{};
    });
}

// Likewise, into the same lane of `out`. `clear` says that each source is_clear_of it.
template <typename Compute>
TOPROPE_API void map_lanes(const tr_instruction &call, const tr_lanes &lanes, const Walk &out, bool clear,
                           Compute compute) {
    bool apart = out.block_step && (lanes.repeats < 2 || out.repeat_step >= out.reach(lanes.mask));
    place_lanes(lanes, out.bytes, clear && apart, [&](uint32_t repeat, unsigned lane) {
        return Placed{out.at(repeat, lane), compute(repeat, lane)};
    });
    leave_mask(call);
}

} // namespace toprope::cuda
