// Conversions of registers, and the calls that have one in them.
#pragma once

#include "ascendc/registers/arithmetic.h"

namespace AscendC::MicroAPI {

// Which of each two or four narrow lanes stands beside a wide one.
enum class RegLayout {
    UNKNOWN = -1,
    ZERO,
    ONE,
    TWO,
    THREE
};

enum class SatMode {
    UNKNOWN = -1,
    NO_SAT,
    SAT
};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

} // namespace AscendC::MicroAPI

namespace toprope {

inline constexpr AscendC::MicroAPI::CastTrait usual_cast_trait;

template <typename To, typename From>
TOPROPE_INLINE void cast_lanes(To &dst, const From &src, const tr_predicate &mask,
                               AscendC::MicroAPI::CastTrait trait) {
    static_assert(is_convertible_lane<LaneOf<To>> + float8_of<LaneOf<To>> &&
                      is_convertible_lane<LaneOf<From>> + float8_of<LaneOf<From>>,
                  "Toprope does not support Cast of hifloat8_t and the 4-bit types");
    using namespace AscendC;
    tr_lanes_operation operation = {
        lanes_of<To>,
        static_cast<uint16_t>(trait.layoutMode == Reg::RegLayout::UNKNOWN ? Reg::RegLayout::ZERO
                                                                          : trait.layoutMode),
        static_cast<uint8_t>(trait.roundMode == RoundMode::UNKNOWN ? RoundMode::CAST_NONE : trait.roundMode),
        merges(trait.mrgMode)};
    tr_kernel_vector_cast(operation, &dst, &src, lanes_of<From>, &mask, trait.satMode == Reg::SatMode::SAT);
}

} // namespace toprope

#define TOPROPE_FUSED_CASTS(ExpSub, MulsCast)                                                                \
    template <typename T = DefaultType, typename Source = DefaultType, RegLayout layout = RegLayout::ZERO,   \
              MaskMergeMode mode = MaskMergeMode::ZEROING, typename V, typename = toprope::LaneOf<V>>        \
    TOPROPE_API void ExpSub(RegTensor<float> &dst, const V &src0, const V &src1, const MaskReg &mask) {      \
        RegTensor<float> first, second;                                                                      \
        toprope::cast_lanes(first, src0, mask, {layout});                                                    \
        toprope::cast_lanes(second, src1, mask, {layout});                                                   \
        Sub(first, first, second, mask);                                                                     \
        Exp<float, mode>(dst, first, mask);                                                                  \
    }                                                                                                        \
    template <typename T = DefaultType, typename Source = DefaultType, typename Scalar,                      \
              RegLayout layout = RegLayout::ZERO>                                                            \
    TOPROPE_API void MulsCast(RegTensor<half> &dst, const RegTensor<float> &src, Scalar scalar,              \
                              const MaskReg &mask) {                                                         \
        RegTensor<float> product;                                                                            \
        Muls(product, src, scalar, mask);                                                                    \
        toprope::cast_lanes(dst, product, mask,                                                              \
                            {layout, SatMode::NO_SAT, MaskMergeMode::ZEROING, RoundMode::CAST_ROUND});       \
    }

namespace AscendC::MicroAPI {

// The mask's lanes are those of the wider type.
template <typename T = DefaultType, typename Source = DefaultType,
          const CastTrait &trait = toprope::usual_cast_trait, typename U, typename V,
          typename = toprope::LaneOf<V>>
TOPROPE_INLINE void Cast(U &dst, const V &src, const MaskReg &mask) {
    toprope::cast_lanes(dst, src, mask, trait);
}

// Rounds to whole numbers of the same type.
TOPROPE_REGISTER_CALL(RoundMode rounding = RoundMode::CAST_NONE,
                      MaskMergeMode mode = MaskMergeMode::ZEROING, )

Truncate(U &dst, const U &src, const MaskReg &mask) {
    TOPROPE_REAL_LANES(Truncate);
    toprope::cast_lanes(dst, src, mask, {RegLayout::ZERO, SatMode::NO_SAT, mode, rounding});
}

TOPROPE_FUSED_CASTS(ExpSub, MulsCast)
TOPROPE_FUSED_CASTS(FusedExpSub, FusedMulsCast)

} // namespace AscendC::MicroAPI
