// Moves rows of any length between global memory and the Unified Buffer.
#pragma once

#include "kernel_operator.h"
#include "tile_maths.h"

// The vector unit knows a bool only as a byte, and converts a uint16_t only as if it were signed.
template <typename T> struct StoredAs { using Type = T; };

template <> struct StoredAs<bool> { using Type = uint8_t; };

template <> struct StoredAs<uint16_t> { using Type = int16_t; };

template <typename T> using Stored = typename StoredAs<T>::Type;

// In elements.
struct Rows {
    uint64_t offset, stride; // in global memory
    Extent extent;
};

template <typename T> __aicore__ inline AscendC::GlobalTensor<T> At(GM_ADDR address, uint64_t offset) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(address) + offset);
    return tensor;
}

#if __CCE_AICORE__ <= 200
// These chips have no DataCopyPad, so the scalar unit moves what DataCopy cannot. It writes back whole cache
// lines, and so never shares one with DataCopy or with another core.

template <typename To, typename From>
__aicore__ inline void CopyRow(To dst, From src, uint32_t whole, uint32_t count) {
    if (whole > 0)
        AscendC::DataCopy(dst, src, whole);
    if (whole == count)
        return;
    AscendC::PipeBarrier<PIPE_ALL>(); // queues do not order the scalar unit
    for (uint32_t i = whole; i < count; i++)
        dst.SetValue(i, src.GetValue(i));
    AscendC::PipeBarrier<PIPE_ALL>();
}

template <typename T>
__aicore__ inline void LoadRows(const Local<T> &dst, GM_ADDR address, const Rows &from) {
    constexpr uint32_t block = 32 / sizeof(T);
    const Extent &extent = from.extent;
    for (uint32_t row = 0; row < extent.rows; row++)
        CopyRow(dst[row * extent.pitch], At<T>(address, from.offset + row * from.stride),
                extent.columns / block * block, extent.columns);
}

template <typename T> __aicore__ inline void StoreRows(GM_ADDR address, const Local<T> &src, const Rows &to) {
    constexpr uint32_t line = 64 / sizeof(T);
    const Extent &extent = to.extent;
    for (uint32_t row = 0; row < extent.rows; row++) {
        const uint64_t offset = to.offset + row * to.stride;
        const uint32_t whole = offset % line == 0 ? extent.columns / line * line : 0;
        CopyRow(At<T>(address, offset), src[row * extent.pitch], whole, extent.columns);
#if __CCE_AICORE__ == 200
        if (whole < extent.columns)
            AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(
                At<T>(address, offset));
#endif
    }
}
#else
// Gaps are in bytes in global memory, and in blocks of 32 bytes in the Unified Buffer.
template <typename T> __aicore__ inline AscendC::DataCopyExtParams Bursts(const Rows &rows, bool loads) {
    const Extent &extent = rows.extent;
    const uint32_t bytes = extent.columns * sizeof(T);
    const uint32_t globalGap = extent.rows > 1 ? rows.stride * sizeof(T) - bytes : 0;
    const uint32_t localGap = extent.rows > 1 ? (extent.pitch * sizeof(T) - bytes) / 32 : 0;
    return {static_cast<uint16_t>(extent.rows), bytes, loads ? globalGap : localGap,
            loads ? localGap : globalGap, 0};
}

template <typename T>
__aicore__ inline void LoadRows(const Local<T> &dst, GM_ADDR address, const Rows &from) {
    AscendC::DataCopyPad(dst, At<T>(address, from.offset), Bursts<T>(from, true),
                         AscendC::DataCopyPadExtParams<T>{});
}

template <typename T> __aicore__ inline void StoreRows(GM_ADDR address, const Local<T> &src, const Rows &to) {
    AscendC::DataCopyPad(At<T>(address, to.offset), src, Bursts<T>(to, false));
}
#endif
