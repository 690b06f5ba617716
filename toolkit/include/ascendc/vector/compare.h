/* Compare, which gives a bit for each element, and Select, which chooses by such bits. */
#pragma once

#include "ascendc/vector/record.h"

#define TOPROPE_COMPARE_SCALAR_CALL(Name)                                                                    \
    template <typename Given = void, typename = void, TOPROPE_DEDUCES(typename T, typename U)>               \
    TOPROPE_API void Name(const LocalTensor<U> &dst, const LocalTensor<T> &src, Scalar scalar, CMPMODE mode, \
                          int64_t count, toprope::Site site = {}) {                                          \
        toprope::VectorRecord(TR_OP_COMPARE_SCALAR, site)                                                    \
            .tensor(toprope::as_bytes(dst))                                                                  \
            .tensor(src)                                                                                     \
            .scalar(toprope::scalar_for<Given, T>(scalar))                                                   \
            .mode(mode)                                                                                      \
            .count(count)                                                                                    \
            .submit();                                                                                       \
    }                                                                                                        \
    template <typename Given = void, typename = void, bool isSetMask = true,                                 \
              TOPROPE_DEDUCES(typename T, typename U)>                                                       \
    TOPROPE_API void Name(const LocalTensor<U> &dst, const LocalTensor<T> &src, Scalar scalar, CMPMODE mode, \
                          toprope::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &params,          \
                          toprope::Site site = {}) {                                                         \
        toprope::VectorRecord(TR_OP_COMPARE_SCALAR, site)                                                    \
            .lanes<isSetMask, T>(mask, repeatTimes)                                                          \
            .tensors(toprope::as_bytes(dst), src, params)                                                    \
            .scalar(toprope::scalar_for<Given, T>(scalar))                                                   \
            .mode(mode)                                                                                      \
            .submit();                                                                                       \
    }

namespace AscendC {

enum class CMPMODE : uint8_t {
    LT,
    GT,
    EQ,
    LE,
    GE,
    NE
};

enum class SELMODE : uint8_t {
    VSEL_CMPMASK_SPR,
    VSEL_TENSOR_SCALAR_MODE,
    VSEL_TENSOR_TENSOR_MODE
};

} // namespace AscendC

namespace toprope {

template <typename T>
TOPROPE_API AscendC::LocalTensor<uint8_t> as_bytes(const AscendC::LocalTensor<T> &bits) {
    return bits.template ReinterpretCast<uint8_t>();
}

/* `takes_scalar` says which overload was called. A mode that belongs to the other one is reported. */
TOPROPE_API tr_selection selection(AscendC::SELMODE mode, bool takes_scalar, Site site) {
    using AscendC::SELMODE;
    if (takes_scalar != (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE))
        tr_kernel_misuse(TR_MISUSE_OUT_OF_RANGE, "selMode", static_cast<int64_t>(mode),
                         static_cast<int64_t>(takes_scalar ? SELMODE::VSEL_TENSOR_SCALAR_MODE
                                                           : SELMODE::VSEL_TENSOR_TENSOR_MODE),
                         site);
    return mode == SELMODE::VSEL_CMPMASK_SPR && !takes_scalar ? TR_SELECT_SAME_BITS : TR_SELECT_NEXT_BITS;
}

} // namespace toprope

namespace AscendC {

// Sets one bit of dst for each of `count` pairs, which must fill whole repeats of 256 bytes.
template <typename T, typename U>
TOPROPE_API void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                         CMPMODE mode, int64_t count, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_COMPARE, site)
        .tensor(toprope::as_bytes(dst))
        .tensor(src0)
        .tensor(src1)
        .mode(mode)
        .count(count)
        .submit();
}

template <typename T, typename U, bool isSetMask = true>
TOPROPE_API void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                         CMPMODE mode, toprope::Mask mask, int64_t repeatTimes,
                         const BinaryRepeatParams &params, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_COMPARE, site)
        .lanes<isSetMask, T>(mask, repeatTimes)
        .tensors(toprope::as_bytes(dst), src0, src1, params)
        .mode(mode)
        .submit();
}

/* Into the compare register. */
template <typename T, bool isSetMask = true>
TOPROPE_API void Compare(const LocalTensor<T> &src0, const LocalTensor<T> &src1, CMPMODE mode,
                         toprope::Mask mask, const BinaryRepeatParams &params, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_COMPARE_TO_REGISTER, site)
        .lanes<isSetMask, T>(mask, 1)
        .tensor(src0, params.src0BlkStride, params.src0RepStride)
        .tensor(src1, params.src1BlkStride, params.src1RepStride)
        .mode(mode)
        .submit();
}

TOPROPE_COMPARE_SCALAR_CALL(CompareScalar)
TOPROPE_COMPARE_SCALAR_CALL(Compares)
TOPROPE_FLEXIBLE_SCALAR_CALL(Compares)

template <typename T> TOPROPE_API void GetCmpMask(const LocalTensor<T> &dst, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_GET_COMPARE_MASK, site).tensor(toprope::as_bytes(dst)).submit();
}

template <typename T> TOPROPE_API void SetCmpMask(const LocalTensor<T> &src, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_SET_COMPARE_MASK, site).tensor(toprope::as_bytes(src)).submit();
}

// dst = src0 where a bit of selMask is set, and src1 elsewhere.
template <typename T, typename U>
TOPROPE_API void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                        const LocalTensor<T> &src1, SELMODE mode, int64_t count, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_SELECT, site)
        .tensor(dst)
        .tensor(src0)
        .tensor(src1)
        .tensor(toprope::as_bytes(selMask))
        .mode(toprope::selection(mode, false, site))
        .count(count)
        .submit();
}

template <typename T, typename U, bool isSetMask = true>
TOPROPE_API void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                        const LocalTensor<T> &src1, SELMODE mode, toprope::Mask mask, int64_t repeatTimes,
                        const BinaryRepeatParams &params, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_SELECT, site)
        .lanes<isSetMask, T>(mask, repeatTimes)
        .tensors(dst, src0, src1, params)
        .tensor(toprope::as_bytes(selMask))
        .mode(toprope::selection(mode, false, site))
        .submit();
}

// dst = src0 where a bit of selMask is set, and the scalar elsewhere.
template <typename Given = void, typename = void, TOPROPE_DEDUCES(typename T, typename U)>
TOPROPE_API void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                        Scalar src1, SELMODE mode, int64_t count, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_SELECT_SCALAR, site)
        .tensor(dst)
        .tensor(src0)
        .tensor(toprope::as_bytes(selMask))
        .scalar(toprope::bits_of(toprope::scalar_for<Given, T>(src1)))
        .mode(toprope::selection(mode, true, site))
        .count(count)
        .submit();
}

template <typename Given = void, typename = void, bool isSetMask = true,
          TOPROPE_DEDUCES(typename T, typename U)>
TOPROPE_API void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                        Scalar src1, SELMODE mode, toprope::Mask mask, int64_t repeatTimes,
                        const BinaryRepeatParams &params, toprope::Site site = {}) {
    toprope::VectorRecord(TR_OP_SELECT_SCALAR, site)
        .lanes<isSetMask, T>(mask, repeatTimes)
        .tensor(dst, params.dstBlkStride, params.dstRepStride)
        .tensor(src0, params.src0BlkStride, params.src0RepStride)
        .tensor(toprope::as_bytes(selMask))
        .scalar(toprope::bits_of(toprope::scalar_for<Given, T>(src1)))
        .mode(toprope::selection(mode, true, site))
        .submit();
}

/* The compare register holds the bits themselves or, in VSEL_TENSOR_TENSOR_MODE, their address. */
template <typename T, SELMODE mode>
TOPROPE_API void Select(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                        int64_t repeatTimes, const BinaryRepeatParams &params, toprope::Site site = {}) {
    if (mode == SELMODE::VSEL_CMPMASK_SPR) {
        toprope::VectorRecord(TR_OP_SELECT, site)
            .repeats(repeatTimes)
            .tensors(dst, src0, src1, params)
            .mode(TR_SELECT_REGISTER)
            .submit();
    } else {
        auto bits = toprope::unified_tensor_at(
            reinterpret_cast<const uint8_t *>(tr_kernel_register(TR_REGISTER_COMPARE_LOW)));
        Select<T, uint8_t, false>(dst, bits, src0, src1, mode, 0, repeatTimes, params, site);
    }
}

/* The compare register holds the scalar. */
template <typename T, typename U>
TOPROPE_API void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                        int64_t repeatTimes, const BinaryRepeatParams &params, toprope::Site site = {}) {
    Select<T, U, false>(dst, selMask, src0,
                        toprope::from_bits<T>(tr_kernel_register(TR_REGISTER_COMPARE_LOW)),
                        SELMODE::VSEL_TENSOR_SCALAR_MODE, 0, repeatTimes, params, site);
}

} // namespace AscendC
