// Elementwise calls in the count form on aligned reals, which is most of what kernels do.
//
// Shared memory's bandwidth would limit a chain of them, so each result stays in the workers' registers. The
// next call takes it from there if it is a source, and it is never stored if that call overwrites it.
#pragma once

#include "ascendc/cuda/bounds.cuh"
#include "ascendc/cuda/table.cuh"

namespace toprope::cuda {

// Each warp has a span of the elements, in rows of 4 to a thread.
constexpr int group = 4, dense_row = group * warp_threads, dense_rows = 8,
              dense_elements = group * dense_rows;

using Values = float[dense_elements];

// A DENSE command names a tensor by its offset in the Unified Buffer, whose low bits are free for one of
// these. 0 names none.
enum Real : uint32_t {
    FLOATS = 1,
    HALVES,
    BFLOATS
};

TOPROPE_API uint32_t dense_name(uint32_t offset, unsigned dtype) {
    return offset + (dtype == TR_FLOAT32 ? FLOATS : dtype == TR_FLOAT16 ? HALVES : BFLOATS);
}

TOPROPE_API uint32_t real_bytes(uint32_t name) {
    return name % chunk_bytes == FLOATS ? 4 : 2;
}

template <typename Visit> TOPROPE_API void with_real(uint32_t name, Visit visit) {
    if (name % chunk_bytes == FLOATS)
        visit(std::integral_constant<Real, FLOATS>());
    else if (name % chunk_bytes == HALVES)
        visit(std::integral_constant<Real, HALVES>());
    else
        visit(std::integral_constant<Real, BFLOATS>());
}

// One thread's elements of a call.
struct Share {
    uint32_t first_group;
    int32_t left; // from its first element to the end of the warp's span
    int32_t rows;
};

TOPROPE_API Share share_of(uint32_t count) {
    uint32_t rows = (count + group * workers() - 1) >> (31 - __clz(group * workers()));
    uint32_t start = threadIdx.x / warp_threads * rows * dense_row;
    uint32_t first = start + threadIdx.x % warp_threads * group;
    return {first / group, static_cast<int32_t>(::min(count, start + rows * dense_row) - first),
            static_cast<int32_t>(rows)};
}

// Two elements of 16 bits, the first in the low half.
template <Real real> TOPROPE_API uint32_t pack(float first, float second) {
    uint32_t pair;
    if constexpr (real == HALVES)
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    else
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

template <Real real> TOPROPE_API void unpack(uint32_t pair, float *values) {
    if constexpr (real == HALVES) {
        asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
            : "=f"(values[0]), "=f"(values[1])
            : "r"(pair));
    } else {
        values[0] = tr_float_from_bits(pair << 16);
        values[1] = tr_float_from_bits(pair & 0xffff0000);
    }
}

// Calls `visit(row, own)` for the share's rows, with that row of `values`. It may visit one more: two rows to
// a branch keep the pipelines busy.
template <int row = 0, typename Visit>
TOPROPE_API void for_each_row(Values &values, const Share &share, Visit visit) {
    visit(std::integral_constant<int, row>(), values + row * group);
    if constexpr (row + 1 < dense_rows)
        if (row % 2 == 0 || row + 1 < share.rows)
            for_each_row<row + 1>(values, share, visit);
}

template <Real real> using Group = std::conditional_t<real == FLOATS, float4, uint2>;

template <Real real> TOPROPE_API Group<real> *first_group(uint32_t name, const Share &share) {
    return reinterpret_cast<Group<real> *>(unified_buffer + (name - real)) + share.first_group;
}

// A thread's last group may reach past the count, but not past its block of 32 bytes.
TOPROPE_API void load_values(Values &values, uint32_t name, const Share &share) {
    with_real(name, [&](auto real) {
        const Group<real> *first = first_group<real>(name, share);
        unrolled<dense_rows>([&](auto row) {
            float *own = values + row * group;
            Group<real> loaded = {};
            if (row * dense_row < share.left)
                loaded = first[row * warp_threads];
            if constexpr (real == FLOATS) {
                own[0] = loaded.x, own[1] = loaded.y, own[2] = loaded.z, own[3] = loaded.w;
            } else {
                unpack<real>(loaded.x, own);
                unpack<real>(loaded.y, own + 2);
            }
        });
    });
}

// The elements after the last whole group, which one thread has.
TOPROPE_OUT_OF_LINE void store_rest(uint32_t name, uint32_t group_index, int32_t count, float a, float b,
                                    float c) {
    unsigned bytes = real_bytes(name);
    tr_dtype dtype = bytes == 4 ? TR_FLOAT32 : name % chunk_bytes == HALVES ? TR_FLOAT16 : TR_BFLOAT16;
    uint8_t *first = unified_buffer + (name - name % chunk_bytes + group_index * group * bytes);
#pragma unroll 1
    for (int32_t i = 0; i < count; i++, a = b, b = c)
        store_bits(first + i * bytes, bytes, bits_from_real(a, dtype));
}

TOPROPE_API void store_values(Values &values, uint32_t name, uint32_t count, const Share &share) {
    with_real(name, [&](auto real) {
        Group<real> *first = first_group<real>(name, share);
        unrolled<dense_rows>([&](auto row) {
            const float *own = values + row * group;
            Group<real> stored;
            if constexpr (real == FLOATS)
                stored = {own[0], own[1], own[2], own[3]};
            else
                stored = {pack<real>(own[0], own[1]), pack<real>(own[2], own[3])};
            if (row * dense_row + group <= share.left)
                first[row * warp_threads] = stored;
        });
    });
    if (unlikely(count % group))
        for_each_row(values, share, [&](auto row, const float *own) {
            if (int32_t rest = share.left - row * dense_row; rest > 0 && rest < group)
                store_rest(name, share.first_group + row * warp_threads, rest, own[0], own[1], own[2]);
        });
}

// To what storing and loading them would give.
TOPROPE_API void round_values(Values &values, uint32_t name, const Share &share) {
    with_real(name, [&](auto real) {
        if constexpr (real != FLOATS)
            for_each_row(values, share, [&](auto, float *own) {
                unpack<real>(pack<real>(own[0], own[1]), own);
                unpack<real>(pack<real>(own[2], own[3]), own + 2);
            });
    });
}

// A call that reads its destination has that as its second source, so it may have only one other.
template <tr_opcode opcode>
inline constexpr bool can_be_dense = opcode == TR_OP_CAST ||
                                     (Elements<opcode>::exist && !(Elements<opcode>::traits & TR_BITS_ONLY) &&
                                      (~Elements<opcode>::traits & (TR_READS_XY | TR_READS_Z)));

// No row's expression for reals depends on the type.
template <tr_opcode opcode>
TOPROPE_API void compute_group(float *own, const float *others, const Command &command, bool exact) {
    constexpr unsigned longest_inline = 12; // steps; 32 copies of more would take nvcc long
    if constexpr (opcode == TR_OP_RECIPROCAL) {
        if (likely(!exact & is_ordinary(own[0]) & is_ordinary(own[1]) & is_ordinary(own[2]) &
                   is_ordinary(own[3])))
            return unrolled<group>([&](auto i) { own[i] = estimate_reciprocal(own[i]); });
    }
    unrolled<group>([&](auto i) {
        float x = own[i], y = Elements<opcode>::traits & (TR_READS_XY | TR_READS_Z) ? others[i] : 0;
        if constexpr (steps_of < opcode >> longest_inline || opcode == TR_OP_RECIPROCAL ||
                      opcode == TR_OP_RSQRT)
            own[i] = real_element<opcode>(x, y, y, command.s, command.t, command.mode, TR_FLOAT32);
        else
            own[i] = Elements<opcode>::real(x, y, y, command.s, command.t, command.mode, TR_FLOAT32, exact);
    });
}

template <unsigned sources>
TOPROPE_API void compute_values(Values &values, const Values &others, const Command &command,
                                const Share &share) {
    with_opcode(command.opcode, [&](auto opcode) {
        constexpr bool takes_two = Elements<opcode>::traits & (TR_READS_XY | TR_READS_Z);
        if constexpr (can_be_dense<opcode> && opcode != TR_OP_CAST && takes_two == (sources == 2))
            for_each_row(values, share, [&, exact = core.exact](auto row, float *own) {
                compute_group<opcode>(own, others + row * group, command, exact);
            });
    });
}

template <unsigned... used> TOPROPE_API constexpr bool any_takes_two(Opcodes<used...>) {
    return (... || (can_be_dense<tr_opcode(used)> &&
                    Elements<tr_opcode(used)>::traits & (TR_READS_XY | TR_READS_Z)));
}

// `values` are the tensor `held`, and become the result.
TOPROPE_API void compute(Values &values, uint32_t held, const Command &command, const Share &share) {
    if (held && (command.x == held || command.y == held))
        round_values(values, held, share);
    if (!any_takes_two(UsedOpcodes()) || !command.y) {
        if (command.x && command.x != held)
            load_values(values, command.x, share);
        return compute_values<1>(values, values, command, share);
    }
    Values others;
    if (command.y == held)
        unrolled<dense_elements>([&](auto i) { others[i] = values[i]; });
    else
        load_values(others, command.y, share);
    if (command.x != held)
        load_values(values, command.x, share);
    compute_values<2>(values, others, command, share);
}

// Carries out `command`, and those from `next()` for as long as they are DENSE. Leaves the first that is not.
template <typename Next> TOPROPE_API void run_dense(Command &command, Next next) {
    Values values = {};
    uint32_t count = command.count, held = 0; // the tensor that `values` are
    Share share = share_of(count);
    for (;;) {
        compute(values, held, command, share);
        held = command.out;

        command = next();
        bool goes_on = command.kind == Command::DENSE && command.count == count;
        // No source of a call partly overlaps its destination, so none needs a result that it overwrites.
        if (goes_on && command.out == held)
            continue;
        store_values(values, held, count, share);
        if (!goes_on || (command.x && command.x != held) || (command.y && command.y != held))
            sync_workers();
        if (!goes_on)
            return;
    }
}

} // namespace toprope::cuda
