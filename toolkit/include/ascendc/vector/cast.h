/* Cast, and the casts that scale. */
#pragma once

#include "ascendc/vector/record.h"
#include "toprope/elements/cast.h"

/* CANN 9.0 renamed the call. */
#define TOPROPE_CAST_DEQ_CALL(Name)                                                                          \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                           \
    TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, int64_t count,               \
                          toprope::Site site = {}) {                                                         \
        toprope::submit_cast_deq<U>(                                                                         \
            toprope::VectorRecord(toprope::cast_deq_opcode<U>, site).tensor(dst).tensor(src).count(count),   \
            isVecDeq, halfBlock);                                                                            \
    }                                                                                                        \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>    \
    TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, toprope::Mask mask,          \
                          int64_t repeatTimes, const UnaryRepeatParams &params, toprope::Site site = {}) {   \
        toprope::submit_cast_deq<U>(toprope::VectorRecord(toprope::cast_deq_opcode<U>, site)                 \
                                        .lanes<isSetMask, T, U>(mask, repeatTimes)                           \
                                        .tensors(dst, src, params),                                          \
                                    isVecDeq, halfBlock);                                                    \
    }

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    UNKNOWN = UINT8_MAX // for a register's Cast that does not round
};

/* This and SetDeqScale are on page 0098 of 8.0.0.alpha003. */
constexpr uint8_t VDEQ_TENSOR_SIZE = TR_QUANTISERS_IN_TABLE;

struct VdeqInfo {
    constexpr VdeqInfo() = default;

    TOPROPE_API VdeqInfo(const float scales[], const int16_t offsets[], const bool signModes[]) {
        for (int i = 0; i < TR_QUANTISERS_IN_TABLE; i++) {
            vdeqScale[i] = scales[i];
            vdeqOffset[i] = offsets[i];
            vdeqSignMode[i] = signModes[i];
        }
    }

    float vdeqScale[TR_QUANTISERS_IN_TABLE] = {};
    int16_t vdeqOffset[TR_QUANTISERS_IN_TABLE] = {};
    bool vdeqSignMode[TR_QUANTISERS_IN_TABLE] = {};
};

} // namespace AscendC

namespace toprope {

/* Set beside a half scale, to tell a scale of 0 from a register that was never written. */
constexpr uint64_t HALF_SCALE_IS_SET = uint64_t{1} << 63;

TOPROPE_API float half_scale() {
    uint64_t bits = tr_kernel_register(TR_REGISTER_DEQUANTISE);
    return bits & HALF_SCALE_IS_SET ? tr_half_to_float(static_cast<uint16_t>(bits)) : 1;
}

TOPROPE_API uint64_t quantiser(float scale, int16_t offset, bool is_signed) {
    return tr_float_bits(scale) |
           (static_cast<uint64_t>(offset) & tr_low_bits(TR_QUANTISER_OFFSET_BITS))
               << TR_QUANTISER_OFFSET_SHIFT |
           uint64_t{is_signed} << TR_QUANTISER_SIGNED_SHIFT;
}

/* From int32 to half, the chip multiplies by what SetDeqScale set. */
template <typename To, typename From> constexpr bool cast_scales = is<To, half> &&is<From, int32_t>;

template <typename To, typename From>
constexpr tr_opcode cast_opcode = cast_scales<To, From> ? TR_OP_CAST_SCALED : TR_OP_CAST;

template <typename To, typename From> TOPROPE_API void submit_cast(Record &record, AscendC::RoundMode mode) {
    static_assert(is_convertible_lane<To> && is_convertible_lane<From>,
                  "Toprope does not support Cast of a tensor of 8-bit or 4-bit floats");
    if (mode == AscendC::RoundMode::UNKNOWN)
        mode = AscendC::RoundMode::CAST_NONE;
    if (cast_scales<To, From>)
        record.scalar(half_scale());
    record.mode(mode).submit();
}

template <typename From>
constexpr tr_opcode cast_deq_opcode = is<From, int32_t> ? TR_OP_CAST_SCALED : TR_OP_CAST_DEQ;

template <typename From> TOPROPE_API void submit_cast_deq(Record &record, bool has_table, bool high_half) {
    uint64_t scale = tr_kernel_register(TR_REGISTER_DEQUANTISE);
    if (is<From, int32_t>)
        return record.scalar(half_scale()).submit();
    if (has_table)
        record.operand(unified_tensor_at(reinterpret_cast<const uint64_t *>(scale)));
    else
        record.scalar(scale);
    record.mode(high_half).submit();
}

} // namespace toprope

namespace AscendC {

/* On the scalar unit, by Cast's rules (page 0018). */
template <typename T, typename U, RoundMode mode> TOPROPE_API U ScalarCast(T value) {
    return toprope::from_bits<U>(tr_element_cast(toprope::bits_of(value), toprope::dtype_of<T>,
                                                 toprope::dtype_of<U>, static_cast<tr_rounding>(mode)));
}

TOPROPE_API void SetDeqScale(half scale) {
    tr_kernel_set_register(TR_REGISTER_DEQUANTISE, toprope::bits_of(scale) | toprope::HALF_SCALE_IS_SET);
}

TOPROPE_API void SetDeqScale(float scale, int16_t offset, bool signMode) {
    tr_kernel_set_register(TR_REGISTER_DEQUANTISE, toprope::quantiser(scale, offset, signMode));
}

template <typename T>
TOPROPE_API void SetDeqScale(const LocalTensor<T> &table, const VdeqInfo &info, toprope::Site site = {}) {
    for (int i = 0; i < TR_QUANTISERS_IN_TABLE; i++)
        table.SetValue(i, toprope::quantiser(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]),
                       site);
    tr_kernel_set_register(TR_REGISTER_DEQUANTISE, reinterpret_cast<uintptr_t>(table.state.address));
}

// Converts `count` elements to the type of `dst`.
template <typename T, typename U>
TOPROPE_API void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode mode, int64_t count,
                      toprope::Site site = {}) {
    toprope::submit_cast<T, U>(
        toprope::VectorRecord(toprope::cast_opcode<T, U>, site).tensor(dst).tensor(src).count(count), mode);
}

template <typename T, typename U, bool isSetMask = true>
TOPROPE_API void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode mode,
                      toprope::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &params,
                      toprope::Site site = {}) {
    toprope::submit_cast<T, U>(toprope::VectorRecord(toprope::cast_opcode<T, U>, site)
                                   .lanes<isSetMask, T, U>(mask, repeatTimes)
                                   .tensors(dst, src, params),
                               mode);
}

TOPROPE_CAST_DEQ_CALL(CastDeq)
TOPROPE_CAST_DEQ_CALL(CastDequant)

template <typename T, typename U>
TOPROPE_API void AddDeqRelu(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                            int64_t count, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_ADD_DEQ_RELU, site)
        .tensor(dst)
        .tensor(src0)
        .tensor(src1)
        .count(count)
        .scalar(toprope::half_scale())
        .submit();
}

template <typename T, typename U, bool isSetMask = true>
TOPROPE_API void AddDeqRelu(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                            toprope::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &params,
                            toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_ADD_DEQ_RELU, site)
        .lanes<isSetMask, T, U>(mask, repeatTimes)
        .tensors(dst, src0, src1, params)
        .scalar(toprope::half_scale())
        .submit();
}

template <bool isSetMask>
TOPROPE_API void AddDeqRelu(const LocalTensor<half> &dst, const LocalTensor<int32_t> &src0,
                            const LocalTensor<int32_t> &src1, toprope::Mask mask, int64_t repeatTimes,
                            const BinaryRepeatParams &params, toprope::Site site = {}) {
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTimes, params, site);
}

} // namespace AscendC
