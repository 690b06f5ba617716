// The instruction table, as templates.
#pragma once

#include "ascendc/cuda/quick_maths.cuh"
#include "toprope/elements/elementwise.h"

namespace toprope::cuda {

template <tr_opcode opcode, tr_opcode... others> inline constexpr bool among = (... || (opcode == others));

template <tr_opcode> struct Row;

#define TR_INSTRUCTION(opcode, row_name, row_pipe, ...)                                                      \
    template <> struct Row<opcode> {                                                                         \
        static constexpr tr_pipe pipe = row_pipe;                                                            \
        TOPROPE_API static const char *name() { return row_name; }                                           \
    };
#include "toprope/instructions/all.def"
#undef TR_INSTRUCTION

// What one element of the result is, for the rows that are a TR_ELEMENTS.
template <tr_opcode> struct Elements {
    static constexpr bool exist = false;
    static constexpr unsigned traits = 0;
};

// The basic instructions that a call stands for.
template <tr_opcode> inline constexpr unsigned steps_of = 1;

#define TR_COST(cycles_16_bit, cycles_32_bit, pieces) pieces
#define TR_STEPS(steps) steps
#define TR_ELEMENTS(row_traits, real_expression, integer_expression)                                         \
    {                                                                                                        \
        static constexpr bool exist = true;                                                                  \
        static constexpr unsigned traits = row_traits;                                                       \
        TOPROPE_API static float real(float x, float y, float z, float s, float t, unsigned mode,            \
                                      tr_dtype dtype, bool exact) {                                          \
            return real_expression;                                                                          \
        }                                                                                                    \
        TOPROPE_API static int64_t integer(int64_t x, int64_t y, int64_t z, int64_t s, int64_t t,            \
                                           unsigned mode, tr_dtype dtype) {                                  \
            return integer_expression;                                                                       \
        }                                                                                                    \
    }
#define TR_INSTRUCTION(opcode, name, pipe, types, chips, cost, form, meaning, ...)                           \
    template <> inline constexpr unsigned steps_of<opcode> = cost;                                           \
    template <> struct Elements<opcode> meaning;
#include "toprope/instructions/maths.def"
#include "toprope/instructions/vector_elementwise.def"
#undef TR_INSTRUCTION
#undef TR_ELEMENTS
#undef TR_STEPS
#undef TR_COST

// One copy of an element's code, where there is no gain in more.
template <tr_opcode opcode>
TOPROPE_OUT_OF_LINE float real_element(float x, float y, float z, float s, float t, unsigned mode,
                                       tr_dtype dtype) {
    return Elements<opcode>::real(x, y, z, s, t, mode, dtype, core.exact);
}

template <typename Parameters> TOPROPE_API const Parameters &parameters_of(const tr_instruction &call) {
    return *static_cast<const Parameters *>(call.parameters);
}

template <typename Parameters>
TOPROPE_API void copy_parameters_as(Recorded &buffer, const tr_instruction &call) {
    static_assert(sizeof(Parameters) <= sizeof buffer.parameters);
    *reinterpret_cast<Parameters *>(buffer.parameters) = parameters_of<Parameters>(call);
}

// They lie on the scalar thread's stack, which the workers cannot read.
template <tr_opcode opcode> TOPROPE_API void copy_parameters(Recorded &buffer, const tr_instruction &call) {
    switch (opcode) {
    case TR_OP_DATA_COPY_BURSTS:
    case TR_OP_DATA_COPY_SLICES:
    case TR_OP_DATA_COPY_PAD:
    case TR_OP_FILL_GLOBAL:
        return copy_parameters_as<tr_copy_parameters>(buffer, call);
    case TR_OP_GATHER_MASK:
        return copy_parameters_as<tr_gather_mask>(buffer, call);
    case TR_OP_TRANSPOSE:
        return copy_parameters_as<tr_transpose>(buffer, call);
    case TR_OP_TRANS_DATA_TO_5HD:
        return copy_parameters_as<tr_block_transpose>(buffer, call);
    case TR_OP_MRG_SORT:
    case TR_OP_MRG_SORT4:
        return copy_parameters_as<tr_merge>(buffer, call);
    case TR_OP_CONCAT:
    case TR_OP_EXTRACT:
    case TR_OP_PROPOSAL_CONCAT:
    case TR_OP_PROPOSAL_EXTRACT:
        return copy_parameters_as<tr_record_field>(buffer, call);
#define TR_INSTRUCTION(opcode, ...) case opcode:
#include "toprope/instructions/composite.def"
#undef TR_INSTRUCTION
        return copy_parameters_as<tr_rows_parameters>(buffer, call);
    case TR_OP_COPY_ND_TO_NZ:
    case TR_OP_COPY_NZ_TO_ND:
    case TR_OP_COPY_BIAS:
    case TR_OP_COPY_SUMS:
    case TR_OP_BROADCAST_VEC_TO_MM:
    case TR_OP_FIXPIPE:
    case TR_OP_MATMUL_RESULT:
        return copy_parameters_as<tr_move_parameters>(buffer, call);
    case TR_OP_LOAD_DATA:
    case TR_OP_LOAD_DATA_WITH_TRANSPOSE:
        return copy_parameters_as<tr_load_parameters>(buffer, call);
    case TR_OP_INIT_CONST_VALUE:
        return copy_parameters_as<tr_fill_parameters>(buffer, call);
    case TR_OP_MMAD:
    case TR_OP_MATMUL:
        return copy_parameters_as<tr_product_parameters>(buffer, call);
    }
}

} // namespace toprope::cuda
