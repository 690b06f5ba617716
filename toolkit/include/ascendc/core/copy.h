// DataCopy, DataCopyPad, and the atomic modes of stores to global memory.
#pragma once

#include "ascendc/core/tensor.h"
#include "toprope/copy.h"

namespace AscendC {

// DataCopy counts blocks. DataCopyPad counts bytes, but blocks for a gap in local memory.
struct DataCopyParams {
    toprope::Field<uint16_t> blockCount = 1, blockLen = 0;

    union {
        toprope::Field<uint16_t> srcStride = 0, srcGap;
    };

    union {
        toprope::Field<uint16_t> dstStride = 0, dstGap;
    };

    DataCopyParams() = default;

    TOPROPE_INLINE constexpr DataCopyParams(toprope::Field<uint16_t> count, toprope::Field<uint16_t> length,
                                            toprope::Field<uint16_t> sourceGap,
                                            toprope::Field<uint16_t> destinationGap)
        : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(destinationGap) {}
};

struct DataCopyExtParams {
    toprope::Field<uint16_t> blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;

    DataCopyExtParams() = default;

    TOPROPE_INLINE constexpr DataCopyExtParams(toprope::Field<uint16_t> count,
                                               toprope::Field<uint32_t> length,
                                               toprope::Field<uint32_t> sourceGap,
                                               toprope::Field<uint32_t> destinationGap,
                                               toprope::Field<uint32_t> reserved = 0)
        : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(destinationGap),
          rsv(reserved) {}
};

// The paddings count elements.
template <typename T> struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = T();

    DataCopyPadExtParams() = default;

    template <typename Value>
    TOPROPE_INLINE DataCopyPadExtParams(bool pads, int64_t left, int64_t right, Value value)
        : isPad(pads), leftPadding(static_cast<uint8_t>(left)), rightPadding(static_cast<uint8_t>(right)),
          paddingValue(static_cast<T>(value)) {}
};

template <typename T> DataCopyPadExtParams(bool, int64_t, int64_t, T) -> DataCopyPadExtParams<T>;

// Its paddingValue is an element's bits.
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

} // namespace AscendC

namespace toprope {

template <typename T> TOPROPE_INLINE tr_operand operand_of(const AscendC::LocalTensor<T> &tensor) {
    return local_operand(tensor.state, dtype_of<T>);
}

template <typename T> TOPROPE_INLINE tr_operand operand_of(const AscendC::GlobalTensor<T> &tensor) {
    return global_operand(tensor.GetPhyAddr(), dtype_of<T>);
}

template <typename To, typename From> TOPROPE_INLINE void require_a_local_side() {
    using Global = AscendC::GlobalTensor<typename To::PrimType>;
    static_assert(!is<To, Global> || !is<From, Global>,
                  "DataCopy cannot go from GM to GM: copy through a LocalTensor");
}

TOPROPE_API void copy_blocks(const tr_operand &to, const tr_operand &from,
                             const AscendC::DataCopyParams &given, Site site) {
    uint64_t unit = to.memory == TR_MEMORY_BIAS ? 64 : to.memory == TR_MEMORY_FIXPIPE ? 128 : TR_BLOCK_BYTES;
    tr_copy_parameters copy = {};
    copy.bursts = given.blockCount.checked("blockCount", site);
    copy.burst_bytes = given.blockLen.checked("blockLen", site) * unit;
    copy.source_gap = given.srcStride.checked("srcStride", site) * uint64_t{TR_BLOCK_BYTES};
    copy.destination_gap = given.dstStride.checked("dstStride", site) * unit;
    Record(TR_OP_DATA_COPY_BURSTS, site).operand(to).operand(from).parameters(&copy).submit();
}

// Takes a DataCopyParams but no braced list, which would fit DataCopyExtParams just as well.
struct ShortCopyParams {
    const AscendC::DataCopyParams &given;

    TOPROPE_INLINE ShortCopyParams(const AscendC::DataCopyParams &params) : given(params) {}

    TOPROPE_API AscendC::DataCopyExtParams extended(Site site) const {
        return {given.blockCount, given.blockLen.checked("blockLen", site),
                given.srcStride.checked("srcStride", site), given.dstStride.checked("dstStride", site)};
    }
};

template <typename T, typename Padding>
TOPROPE_INLINE void copy_padded(const tr_operand &to, const tr_operand &from,
                                const AscendC::DataCopyExtParams &given, const Padding &padding, Site site) {
    uint64_t source_unit = from.memory == TR_MEMORY_GM ? 1 : TR_BLOCK_BYTES;
    uint64_t destination_unit = to.memory == TR_MEMORY_GM ? 1 : TR_BLOCK_BYTES;
    tr_copy_parameters copy = {given.blockLen,
                               given.blockCount.checked("blockCount", site),
                               given.srcStride * source_unit,
                               given.dstStride * destination_unit,
                               static_cast<uint32_t>(bytes_of<T>(padding.leftPadding)),
                               static_cast<uint32_t>(bytes_of<T>(padding.rightPadding)),
                               padding.isPad,
                               bits_of(padding.paddingValue),
                               false};
    Record(TR_OP_DATA_COPY_PAD, site).operand(to).operand(from).parameters(&copy).submit();
}

template <typename T> TOPROPE_API void set_atomic(tr_atomic kind, Site site) {
    tr_kernel_begin_mode(TR_REGISTER_ATOMIC, kind, site);
    tr_kernel_set_register(TR_REGISTER_ATOMIC_DTYPE, dtype_of<T>);
}

} // namespace toprope

namespace AscendC {

// Copies `count` elements, rounded down to whole blocks of 32 bytes. DataCopyPad takes any length.
template <typename T, template <typename> class To, template <typename> class From>
TOPROPE_INLINE void DataCopy(const To<T> &dst, const From<T> &src, uint32_t count, toprope::Site site = {}) {
    toprope::require_a_local_side<To<T>, From<T>>();
    if (toprope::fast_path::Copy::try_copy(dst, src, toprope::bytes_of<T>(count)))
        return;
    toprope::Record(TR_OP_DATA_COPY, site)
        .operand(dst)
        .operand(src)
        .count(toprope::bytes_of<T>(count))
        .submit();
}

template <typename T, template <typename> class To, template <typename> class From>
TOPROPE_API void DataCopy(const To<T> &dst, const From<T> &src, const DataCopyParams &params,
                          toprope::Site site = {}) {
    toprope::require_a_local_side<To<T>, From<T>>();
    toprope::copy_blocks(toprope::operand_of(dst), toprope::operand_of(src), params, site);
}

// Loads rows of any number of bytes, and pads each to a multiple of 32.
template <typename T, typename U = T>
TOPROPE_API void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
                             const DataCopyExtParams &params, const DataCopyPadExtParams<U> &padding,
                             toprope::Site site = {}) {
    if (params.blockCount == 1 && !padding.leftPadding && !padding.rightPadding &&
        toprope::fast_path::Copy::try_copy(dst, src, params.blockLen))
        return;
    toprope::copy_padded<T>(toprope::operand_of(dst), toprope::operand_of(src), params, padding, site);
}

// Stores rows of any number of bytes. In local memory each starts on a multiple of 32.
template <typename T>
TOPROPE_API void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src,
                             const DataCopyExtParams &params, toprope::Site site = {}) {
    if (params.blockCount == 1 && toprope::fast_path::Copy::try_copy(dst, src, params.blockLen))
        return;
    toprope::copy_padded<T>(toprope::operand_of(dst), toprope::operand_of(src), params, DataCopyPadParams(),
                            site);
}

template <typename T>
TOPROPE_API void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
                             toprope::ShortCopyParams params, const DataCopyPadParams &padding,
                             toprope::Site site = {}) {
    DataCopyPad(dst, src, params.extended(site), padding, site);
}

template <typename T>
TOPROPE_API void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src,
                             toprope::ShortCopyParams params, toprope::Site site = {}) {
    DataCopyPad(dst, src, params.extended(site), site);
}

template <typename T, TPosition = TPosition::MAX> TOPROPE_API void SetPadValue(T value) {
    tr_kernel_set_register(TR_REGISTER_PAD_VALUE, toprope::bits_of(value));
}

template <typename T> TOPROPE_API void SetAtomicAdd(toprope::Site site = {}) {
    toprope::set_atomic<T>(TR_ATOMIC_ADD, site);
}

template <typename T> TOPROPE_API void SetAtomicMax(toprope::Site site = {}) {
    toprope::set_atomic<T>(TR_ATOMIC_MAX, site);
}

template <typename T> TOPROPE_API void SetAtomicMin(toprope::Site site = {}) {
    toprope::set_atomic<T>(TR_ATOMIC_MIN, site);
}

template <typename T> TOPROPE_API void SetAtomicType() {
    tr_kernel_set_register(TR_REGISTER_ATOMIC_DTYPE, toprope::dtype_of<T>);
}

TOPROPE_API void SetAtomicNone() {
    tr_kernel_set_register(TR_REGISTER_ATOMIC, TR_ATOMIC_NONE);
}

TOPROPE_API void DisableDmaAtomic() {
    SetAtomicNone();
}

template <typename T>
TOPROPE_API void InitGlobalMemory(const GlobalTensor<T> &tensor, uint64_t count, toprope::NonDeduced<T> value,
                                  toprope::Site site = {}) {
    tr_copy_parameters fill = {toprope::bytes_of<T>(count), 1,    0, 0, 0, 0, true,
                               toprope::bits_of(value),     false};
    toprope::Record(TR_OP_FILL_GLOBAL, site).operand(tensor).parameters(&fill).submit();
    tr_kernel_order(TR_PIPE_MTE3, TR_PIPE_S, site);
}

template <typename T>
TOPROPE_API void InitOutput(const GlobalTensor<T> &tensor, uint64_t count, toprope::NonDeduced<T> value = T(),
                            toprope::Site site = {}) {
    InitGlobalMemory(tensor, count, value, site);
}

template <typename T>
TOPROPE_API void Fill(const GlobalTensor<T> &tensor, uint64_t count, toprope::NonDeduced<T> value,
                      toprope::Site site = {}) {
    InitGlobalMemory(tensor, count, value, site);
}

} // namespace AscendC
