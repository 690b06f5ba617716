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
    HALVES = 2,
    BFLOATS = 4
};

TOPROPE_API uint32_t real_of(unsigned dtype) {
    return dtype == TR_FLOAT32 ? FLOATS : dtype == TR_FLOAT16 ? HALVES : dtype == TR_BFLOAT16 ? BFLOATS : 0;
}

// The survey finds which of them a kernel has, so that its workers ask about no other.
constexpr unsigned used_reals = kernel_traits / TR_CUDA_USES_REALS;

TOPROPE_API void mark_real(unsigned dtype) {
    unrolled<3>([&](auto bit) {
        if (real_of(dtype) == 1 << bit)
            mark_traits<TR_CUDA_USES_REALS << bit>();
    });
}

TOPROPE_API uint32_t dense_name(uint32_t offset, unsigned dtype) {
    return offset + real_of(dtype);
}

TOPROPE_API uint32_t real_bytes(uint32_t name) {
    return name & FLOATS ? 4 : 2;
}

template <uint32_t candidates = used_reals, typename Visit>
TOPROPE_API void with_real(uint32_t name, Visit visit) {
    if constexpr (constexpr uint32_t first = candidates & -candidates; first != 0) {
        if (candidates == first || name & first)
            visit(std::integral_constant<Real, Real(first)>());
        else
            with_real<candidates - first>(name, visit);
    }
}

// One thread's elements of a call.
struct Share {
    uint32_t first_group;
    int32_t left; // from its first element to the end of the warp's span
    int32_t rows;
    uint32_t buffer; // the Unified Buffer's address in shared memory
};

TOPROPE_API Share share_of(uint32_t count) {
    uint32_t rows = (count + group * workers() - 1) >> (31 - __clz(group * workers()));
    uint32_t start = threadIdx.x / warp_threads * rows * dense_row;
    uint32_t first = start + threadIdx.x % warp_threads * group;
    return {first / group, static_cast<int32_t>(::min(count, start + rows * dense_row) - first),
            static_cast<int32_t>(rows), pinned(shared_address(unified_buffer))};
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

// Calls `visit(row, own)` for the share's rows, with that row of `values`. It takes them `at_once`, even past
// the last, since a branch costs more than a row of light work.
template <int at_once, int row = 0, typename Visit>
TOPROPE_API void for_each_row(Values &values, const Share &share, Visit visit) {
    visit(std::integral_constant<int, row>(), values + row * group);
    if constexpr (row + 1 < dense_rows)
        if ((row + 1) % at_once || row + 1 < share.rows)
            for_each_row<at_once, row + 1>(values, share, visit);
}

template <Real real> using Group = std::conditional_t<real == FLOATS, float4, uint2>;

template <Real real> TOPROPE_API Group<real> *first_group(uint32_t name, const Share &share) {
    return &in_shared<Group<real>>(share.buffer + name - real + share.first_group * sizeof(Group<real>));
}

// A thread's last group may reach past the count, but not past its block of 32 bytes.
TOPROPE_API void load_values(Values &values, uint32_t name, const Share &share) {
    with_real(name, [&](auto real) {
        const Group<real> *first = first_group<real>(name, share);
        for_each_row<4>(values, share, [&](auto row, float *own) {
            if (row * dense_row >= share.left)
                return;
            const Group<real> loaded = first[row * warp_threads];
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
    tr_dtype dtype = bytes == 4 ? TR_FLOAT32 : name & HALVES ? TR_FLOAT16 : TR_BFLOAT16;
    uint8_t *first = unified_buffer + (name - name % chunk_bytes + group_index * group * bytes);
#pragma unroll 1
    for (int32_t i = 0; i < count; i++, a = b, b = c)
        store_bits(first + i * bytes, bytes, bits_from_real(a, dtype));
}

// nvcc may split a plain assignment into several stores.
template <Real real> TOPROPE_API void store_group(Group<real> *to, const float *own) {
    if constexpr (real == FLOATS)
        asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(to)), "f"(own[0]),
                     "f"(own[1]), "f"(own[2]), "f"(own[3])
                     : "memory");
    else
        asm volatile("st.shared.v2.u32 [%0], {%1, %2};" ::"r"(shared_address(to)),
                     "r"(pack<real>(own[0], own[1])), "r"(pack<real>(own[2], own[3]))
                     : "memory");
}

TOPROPE_API void store_values(Values &values, uint32_t name, uint32_t count, const Share &share) {
    with_real(name, [&](auto real) {
        Group<real> *first = first_group<real>(name, share);
        for_each_row<4>(values, share, [&](auto row, const float *own) {
            if (row * dense_row + group <= share.left)
                store_group<real>(first + row * warp_threads, own);
        });
    });
    if (unlikely(count % group))
        for_each_row<2>(values, share, [&](auto row, const float *own) {
            if (int32_t rest = share.left - row * dense_row; rest > 0 && rest < group)
                store_rest(name, share.first_group + row * warp_threads, rest, own[0], own[1], own[2]);
        });
}

// To what storing and loading them would give.
TOPROPE_API void round_values(Values &values, uint32_t name, const Share &share) {
    with_real(name, [&](auto real) {
        if constexpr (real != FLOATS)
            for_each_row<2>(values, share, [&](auto, float *own) {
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

// One instruction of the GPU for each element.
template <tr_opcode opcode>
inline constexpr bool is_light = among<opcode, TR_OP_ADD, TR_OP_SUB, TR_OP_MUL, TR_OP_MAX, TR_OP_MIN,
                                       TR_OP_ADDS, TR_OP_MULS, TR_OP_MAXS, TR_OP_MINS, TR_OP_ABS>;

// Which source the values in the registers are.
enum class Role {
    ONLY,
    FIRST,
    SECOND
};

// No row's expression for reals depends on the type.
template <tr_opcode opcode, Role role>
TOPROPE_API void compute_two_rows(float *own, const float *others, const Command &command, bool exact) {
    constexpr unsigned longest_inline = 12; // steps; 32 copies of more would take nvcc long
    if constexpr (opcode == TR_OP_RECIPROCAL) {
        if (likely(!exact) && try_estimating_reciprocals<2 * group>(own))
            return;
    }
    unrolled<2 * group>([&](auto i) {
        float x = role == Role::SECOND ? others[i] : own[i];
        float y = role == Role::SECOND ? own[i] : role == Role::FIRST ? others[i] : 0;
        if constexpr (steps_of < opcode >> longest_inline || opcode == TR_OP_RECIPROCAL ||
                      opcode == TR_OP_RSQRT)
            own[i] = real_element<opcode>(x, y, y, command.s, command.t, command.mode, TR_FLOAT32);
        else
            own[i] = Elements<opcode>::real(x, y, y, command.s, command.t, command.mode, TR_FLOAT32, exact);
    });
}

template <Role role>
TOPROPE_API void compute_values(Values &values, const Values &others, const Command &command,
                                const Share &share) {
    with_opcode(command.opcode, [&](auto opcode) {
        constexpr bool takes_two = Elements<opcode>::traits & (TR_READS_XY | TR_READS_Z);
        if constexpr (can_be_dense<opcode> && opcode != TR_OP_CAST && takes_two == (role != Role::ONLY))
            for_each_row<is_light<opcode> ? 4 : 2>(
                values, share, [&, exact = core.exact](auto row, float *own) {
                    if constexpr (row % 2 == 0)
                        compute_two_rows<opcode, role>(own, others + row * group, command, exact);
                });
    });
}

template <unsigned... used> TOPROPE_API constexpr bool any_takes_two(Opcodes<used...>) {
    return (... || (can_be_dense<tr_opcode(used)> &&
                    Elements<tr_opcode(used)>::traits & (TR_READS_XY | TR_READS_Z)));
}

// `values` are the tensor `held`, and become the result. If both sources are `held`, it has been stored.
TOPROPE_API void compute(Values &values, uint32_t held, const Command &command, const Share &share) {
    bool takes_two = any_takes_two(UsedOpcodes()) && command.y;
    bool holds_x = command.x == held, holds_y = takes_two & (command.y == held) & !holds_x;
    if (holds_x | holds_y)
        round_values(values, held, share);
    else if (command.x)
        load_values(values, command.x, share);
    if (!takes_two)
        return compute_values<Role::ONLY>(values, values, command, share);
    Values others = {};
    load_values(others, holds_y ? command.x : command.y, share);
    if (holds_y)
        compute_values<Role::SECOND>(values, others, command, share);
    else
        compute_values<Role::FIRST>(values, others, command, share);
}

// Carries out `command`, and those from `next()` for as long as they are DENSE. Leaves the first that is not.
template <typename Next> TOPROPE_API void run_dense(Command &command, Next next) {
    Values values; // those past the count are computed too, and 1 is no special case of any function
    unrolled<dense_elements>([&](auto i) { values[i] = 1; });
    const uint32_t count = command.count;
    const Share share = share_of(count);
    for (uint32_t held = UINT32_MAX;;) { // the tensor that `values` are
        compute(values, held, command, share);
        held = command.out;

        command = next();
        bool goes_on = (command.kind == Command::DENSE) & (command.count == count);
        // No source of a call partly overlaps its destination, so none needs a result that it overwrites.
        if (goes_on & (command.out == held) & (command.x != command.y))
            continue;
        store_values(values, held, count, share);
        sync_workers(); // cheaper than asking whether a thread will load what another has stored
        if (!goes_on)
            return;
    }
}

} // namespace toprope::cuda
