// asinh on the 950's vector registers, which keep every step's result, so it needs no scratch memory.
#pragma once

#include "kernel_operator.h"

#if __NPU_ARCH__ == 3510
namespace registers {
using namespace AscendC;
using namespace AscendC::Reg;

using Floats = RegTensor<float>;
using Bits = RegTensor<uint32_t>;

constexpr uint32_t LANES = GetVecLen() / sizeof(float);
constexpr float SQUARE_LIMIT = 2048; // above it, adding 1/4 to the square changes nothing
constexpr float LN_2 = 0.69314718f;
constexpr CastTrait WIDEN = {RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
constexpr CastTrait NARROW = {RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

// With h = |x| / 2 and s = h^2 + 1/4, asinh |x| = ln(h + sqrt(s)) + ln 2, in which nothing overflows. Near 0
// that loses digits, so it is held between |x| and |x| - |x|^3 / 6 = |x| (7/6 - 2 s / 3), which close in on
// it there.
template <typename T> __simd_vf__ inline void Asinh(__ubuf__ T *yTile, __ubuf__ T *xTile, uint32_t count) {
    Floats x, y, magnitude, h, s, quarter, slope, intercept;
    RegTensor<T> narrow;
    Bits sign;
    Duplicate(quarter, 0.25f);
    Duplicate(slope, -2.0f / 3);
    Duplicate(intercept, 7.0f / 6);
    const uint16_t turns = (count + LANES - 1) / LANES;
    for (uint16_t turn = 0; turn < turns; turn++) {
        MaskReg on = UpdateMask<float>(count);
        if constexpr (sizeof(T) == sizeof(float)) {
            LoadAlign(x, xTile + turn * LANES);
        } else {
            LoadAlign<T, LoadDist::DIST_UNPACK_B16>(narrow, xTile + turn * LANES);
            Cast<float, T, WIDEN>(x, narrow, on);
        }
        Abs(magnitude, x, on);
        Muls(h, magnitude, 0.5f, on);
        Mins(s, h, SQUARE_LIMIT, on);
        MulDstAdd(s, s, quarter, on);
        Sqrt(y, s, on);
        Max(y, y, h, on);
        Add(y, y, h, on);
        Ln(y, y, on);
        Adds(y, y, LN_2, on);

        MulDstAdd(s, slope, intercept, on);
        Mul(s, s, magnitude, on);
        Max(y, y, s, on);
        Min(y, y, magnitude, on);
        Xor(sign, (Bits &)x, (Bits &)magnitude, on);
        Or((Bits &)y, (Bits &)y, sign, on);
        if constexpr (sizeof(T) == sizeof(float)) {
            StoreAlign(yTile + turn * LANES, y, on);
        } else {
            Cast<T, float, NARROW>(narrow, y, on);
            StoreAlign<T, StoreDist::DIST_PACK_B32>(yTile + turn * LANES, narrow, on);
        }
    }
}
} // namespace registers
#endif
