// Copies and atomics.
#pragma once

#include "ascendc/cuda/bounds.cuh"
#include "ascendc/cuda/table.cuh"

namespace toprope::cuda {

// Any element of up to 4 bytes, through the word that holds it.
TOPROPE_OUT_OF_LINE void store_atomically(tr_atomic kind, tr_dtype dtype, uint8_t *to, uint64_t bits) {
    if (kind == TR_ATOMIC_ADD && dtype == TR_FLOAT32)
        return static_cast<void>(atomicAdd(reinterpret_cast<float *>(to), from_bits<float>(bits)));
    if (kind == TR_ATOMIC_ADD && dtype == TR_INT32)
        return static_cast<void>(atomicAdd(reinterpret_cast<int32_t *>(to), from_bits<int32_t>(bits)));
    if (kind == TR_ATOMIC_ADD && dtype == TR_FLOAT16) {
        asm volatile("red.add.noftz.f16 [%0], %1;" ::"l"(to), "h"(from_bits<uint16_t>(bits)) : "memory");
        return;
    }
    uintptr_t address = reinterpret_cast<uintptr_t>(to);
    auto *word = reinterpret_cast<uint32_t *>(address & ~uintptr_t{3});
    uint32_t shift = address % 4 * 8, field = static_cast<uint32_t>(tr_low_bits(bits_of_type(dtype)));
    for (uint32_t seen = *static_cast<volatile uint32_t *>(word), before = ~seen; seen != before;) {
        before = seen;
        uint64_t old = before >> shift & field, result;
        if (tr_is_real(dtype)) {
            float a = tr_real_from_bits(old, dtype), b = tr_real_from_bits(bits, dtype);
            result = tr_real_to_bits(kind == TR_ATOMIC_ADD   ? a + b
                                     : kind == TR_ATOMIC_MAX ? tr_element_max(a, b)
                                                             : tr_element_min(a, b),
                                     dtype);
        } else {
            int64_t a = tr_integer_from_bits(old, dtype), b = tr_integer_from_bits(bits, dtype);
            result = kind == TR_ATOMIC_ADD ? a + b : (kind == TR_ATOMIC_MAX) == (b > a) ? b : a;
        }
        seen = atomicCAS(word, before,
                         (before & ~(field << shift)) | (static_cast<uint32_t>(result) & field) << shift);
    }
}

TOPROPE_API void require_atomic_type(tr_dtype dtype, tr_site site) {
    if (bits_of_type(dtype) < 8 || bits_of_type(dtype) > 32)
        fail_unsupported("an atomic store of this type", site);
}

// Calls `visit(burst, offset)` for each `step` of each burst, spread over the workers.
template <typename Visit>
TOPROPE_API void for_each_step(uint32_t bursts, uint32_t bytes, uint32_t step, Visit visit) {
    uint32_t steps = bytes / step;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < bursts * steps; i += workers())
        visit(i / steps, i % steps * step);
}

// Between overlapping stretches of one memory, as memmove does it.
TOPROPE_OUT_OF_LINE void move_overlapping(uint8_t *to, const uint8_t *from, uint32_t bytes) {
    place_each(bytes, 1, workers(), false, [&](uint32_t i) {
        uint32_t at = to > from ? bytes - 1 - i : i;
        return Placed{to + at, from[at]};
    });
}

TOPROPE_OUT_OF_LINE void copy(const tr_instruction &call, tr_movement movement) {
    const tr_operand &to = call.operand[0], &from = call.operand[1];
    const tr_copy_layout layout = tr_copy_layout_of(&call, movement);
    if (!layout.bursts || !layout.bytes)
        return;
    uint64_t gaps = layout.bursts - 1, filler = layout.before + layout.after;
    uint64_t read = gaps * layout.source_pitch + layout.bytes;
    uint64_t written = gaps * layout.destination_pitch + filler + layout.bytes;
    uint64_t readable = require_bytes(from.memory, from.address, read, false, call.site);
    uint64_t writable = require_bytes(to.memory, to.address, written, true, call.site);
    uint8_t *const out = to.address + layout.before, *const in = from.address;
    if (to.memory == from.memory && overlap(to.address, written, in, read)) {
        for (uint64_t burst = 0; burst < layout.bursts; burst++)
            move_overlapping(out + burst * layout.destination_pitch, in + burst * layout.source_pitch,
                             layout.bytes);
        return;
    }

    auto atomic = static_cast<tr_atomic>(to.memory == TR_MEMORY_GM ? core.registers[TR_REGISTER_ATOMIC] : 0);
    auto atomic_dtype = static_cast<tr_dtype>(core.registers[TR_REGISTER_ATOMIC_DTYPE]);
    uint32_t alignment = reinterpret_cast<uintptr_t>(out) | reinterpret_cast<uintptr_t>(in) |
                         (gaps ? layout.source_pitch | layout.destination_pitch : 0) | chunk_bytes;
    uint32_t step = alignment & -alignment;
    if (atomic) {
        require_atomic_type(atomic_dtype, call.site);
        if (step * 8 < bits_of_type(atomic_dtype))
            fail_unsupported("an atomic store that is not aligned", call.site);
        step = bits_of_type(atomic_dtype) / 8;
    }
    bool loads = from.memory != TR_MEMORY_UB && to.memory == TR_MEMORY_UB;
    for_each_step(layout.bursts, layout.bytes + step - 1, step, [&](uint64_t burst, uint32_t offset) {
        uint64_t source = burst * layout.source_pitch + offset,
                 target = burst * layout.destination_pitch + offset;
        bool whole = offset + step <= layout.bytes && source + step <= readable && target + step <= writable;
        if (atomic) {
            if (whole)
                store_atomically(atomic, atomic_dtype, out + target, load_bits(in + source, step));
        } else if (!whole) {
#pragma unroll 1
            for (uint32_t i = 0; i < step && offset + i < layout.bytes && target + i < writable; i++)
                out[target + i] = source + i < readable ? in[source + i] : TR_GARBAGE_BYTE;
        } else if (step < chunk_bytes) {
            store_bits(out + target, step, load_bits(in + source, step));
        } else if (loads) {
            start_load(shared_address(out + target), in + source);
        } else {
            *reinterpret_cast<uint4 *>(out + target) = *reinterpret_cast<const uint4 *>(in + source);
        }
    });
    finish_loads();
    if (!filler)
        return;
    sync_workers();
    uint64_t width = ::max(bytes_in(to), 1u);
    for_each_step(layout.bursts, filler, 1, [&](uint64_t burst, uint32_t index) {
        uint8_t *blocks = to.address + burst * layout.destination_pitch;
        uint64_t at = index < layout.before ? index : index + layout.bytes;
        blocks[at] = tr_copy_filler(&parameters_of<tr_copy_parameters>(call),
                                    core.registers[TR_REGISTER_PAD_VALUE], blocks, at, width);
    });
}

// The LOAD and STORE commands: one aligned burst, whose bounds the scalar thread has checked.
TOPROPE_API void load_chunks(const Command &command) {
    const uint32_t to = shared_address(unified_buffer) + command.out;
#pragma unroll 4
    for (uint32_t at = threadIdx.x * chunk_bytes; at < command.count; at += workers() * chunk_bytes)
        start_load(to + at, command.global + at);
}

TOPROPE_API void store_chunks(const Command &command) {
    constexpr int at_once = 4;
    const uint32_t step = workers() * chunk_bytes;
#pragma unroll 1
    for (uint32_t at = threadIdx.x * chunk_bytes; at < command.count; at += at_once * step) {
        uint4 chunks[at_once] = {};
        unrolled<at_once>([&](auto i) {
            if (at + i * step < command.count)
                chunks[i] = *reinterpret_cast<const uint4 *>(unified_buffer + (command.out + at + i * step));
        });
        unrolled<at_once>([&](auto i) {
            if (at + i * step < command.count)
                store_chunk(command.global + (at + i * step), chunks[i]);
        });
    }
}

TOPROPE_OUT_OF_LINE void fill_global(const tr_instruction &call) {
    const auto &fill = parameters_of<tr_copy_parameters>(call);
    uint8_t *to = call.operand[0].address;
    unsigned bytes = bytes_in(call.operand[0]);
    uint64_t existing = require_bytes(TR_MEMORY_GM, to, fill.burst_bytes, true, call.site);
    require(call, 0, existing);
    for (uint64_t at = threadIdx.x * bytes; at + bytes <= existing; at += workers() * bytes)
        store_bits(to + at, bytes, fill.pad_value);
}

} // namespace toprope::cuda
