// Compare and Select.
#pragma once

#include "ascendc/cuda/lanes.cuh"
#include "toprope/elements/compare.h"

namespace toprope::cuda {

// Calls `take(index, bits)` for each byte of results. Operand `index` is x, and is
// followed by y unless the scalar stands for that.
template <typename Take>
TOPROPE_API void compare_lanes(const tr_instruction &call, const tr_lanes &lanes, unsigned index, Take take) {
    tr_dtype dtype = dtype_in(call.operand[index]);
    auto mode = static_cast<tr_comparison>(call.mode);
    bool has_y = index + 1 < call.operand_count;
    Walk x = walk_of(call, index, lanes), y = walk_of(call, index + has_y, lanes);
#pragma unroll 1
    for (uint32_t first = 0, count = lane_count(lanes); first < count; first += workers()) {
        uint32_t own = first + threadIdx.x, repeat = own / lanes.width, lane = own % lanes.width;
        bool holds = own < count && is_on(lanes, repeat, lane);
        if (holds) {
            uint64_t a = x.load(repeat, lane), b = y.load(repeat, lane);
            holds = tr_is_real(dtype)
                        ? tr_element_compare(real_from_bits(a, dtype),
                                             has_y ? real_from_bits(b, dtype) : call.scalar[0].real, mode)
                        : tr_integer_compare(tr_integer_from_bits(a, dtype),
                                             has_y ? tr_integer_from_bits(b, dtype) : call.scalar[0].integer,
                                             mode, dtype);
        }
        uint32_t bits = __ballot_sync(all_lanes, holds);
        sync_workers();
        if (own < count && own % 8 == 0)
            take(own / 8, static_cast<uint8_t>(bits >> own % warp_threads));
    }
}

// Into memory, every repeat is whole.
TOPROPE_OUT_OF_LINE void compare(const tr_instruction &call) {
    tr_lanes lanes = lanes_of(call, bytes_in(call.operand[1]));
    if (!lanes.dense && !core.registers[TR_REGISTER_MASK_COUNTS])
        lanes = tr_lanes_masked(tr_mask_first(lanes.width), call.repeats, lanes.width);
    require(call, 0, (lane_count(lanes) + 7) / 8);
    compare_lanes(call, lanes, 1,
                  [&](uint32_t index, uint8_t bits) { call.operand[0].address[index] = bits; });
    leave_mask(call);
}

TOPROPE_API uint8_t *compare_register() {
    return reinterpret_cast<uint8_t *>(core.registers + TR_REGISTER_COMPARE_LOW);
}

TOPROPE_OUT_OF_LINE void compare_to_register(const tr_instruction &call) {
    tr_lanes lanes = lanes_of(call, bytes_in(call.operand[0]));
    if (threadIdx.x < sizeof(tr_mask))
        compare_register()[threadIdx.x] = 0;
    compare_lanes(call, tr_lanes_masked(tr_lanes_mask(&lanes, 0), lanes.repeats > 0, lanes.width), 0,
                  [](uint32_t index, uint8_t bits) { compare_register()[index] = bits; });
    leave_mask(call);
}

TOPROPE_API void move_compare_register(const tr_instruction &call, bool stores) {
    uint8_t *tensor = call.operand[0].address;
    require(call, 0, sizeof(tr_mask));
    if (threadIdx.x < sizeof(tr_mask))
        (stores ? tensor : compare_register())[threadIdx.x] =
            (stores ? compare_register() : tensor)[threadIdx.x];
}

TOPROPE_OUT_OF_LINE void select(const tr_instruction &call, unsigned sources) {
    tr_lanes lanes = lanes_of(call, bytes_in(call.operand[0]));
    Walk out = walk_of(call, 0, lanes), x = walk_of(call, 1, lanes), y = walk_of(call, sources, lanes);
    bool clear = is_clear_of(x, out, lanes) && is_clear_of(y, out, lanes);
    unsigned advance = call.mode == TR_SELECT_NEXT_BITS ? lanes.width : 0;
    const uint8_t *selector = compare_register();
    if (call.mode != TR_SELECT_REGISTER && lanes.repeats) {
        uint32_t bytes = ((advance ? lane_count(lanes) : mask_end(tr_lanes_mask(&lanes, 0))) + 7) / 8;
        selector = call.operand[sources + 1].address;
        require(call, sources + 1, bytes);
        clear &= !overlap(selector, bytes, out.address, out.reach(lanes));
    }
    map_lanes(call, lanes, out, clear, [&](uint32_t repeat, unsigned lane) {
        return tr_bits_load(selector, repeat * advance + lane, 1) ? x.load(repeat, lane)
               : sources > 1                                      ? y.load(repeat, lane)
                             : static_cast<uint64_t>(call.scalar[0].integer);
    });
}

} // namespace toprope::cuda
