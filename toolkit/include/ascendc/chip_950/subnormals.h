// The configurations by which six calls are told to compute with subnormal numbers.
#pragma once

#include "ascendc/vector/arithmetic.h"

#define TOPROPE_SUBNORMAL_CONFIG(Name, DEFAULT, ...)                                                         \
    enum class Name##Algo{INTRINSIC,   PRECISION_1ULP_FTZ_TRUE,  PRECISION_0ULP_FTZ_TRUE,                    \
                          __VA_ARGS__, PRECISION_1ULP_FTZ_FALSE, PRECISION_0ULP_FTZ_FALSE};                  \
    struct Name##Config {                                                                                    \
        Name##Algo algo = Name##Algo::INTRINSIC;                                                             \
        constexpr uint8_t mode() const {                                                                     \
            return algo >= Name##Algo::PRECISION_1ULP_FTZ_FALSE ? TR_KEEPS_SUBNORMALS : 0;                   \
        }                                                                                                    \
    };                                                                                                       \
    inline constexpr Name##Config DEFAULT;

#define TOPROPE_CONFIGURED_UNARY_CALL(Name, opcode)                                                          \
    template <typename T, const Name##Config &config>                                                        \
    TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count,               \
                          toprope::Site site = {}) {                                                         \
        toprope::VectorRecord record(opcode, site);                                                          \
        record.fields.mode = config.mode();                                                                  \
        record.tensor(dst).tensor(src).count(count).submit();                                                \
    }

namespace AscendC {

TOPROPE_SUBNORMAL_CONFIG(Exp, DEFAULT_EXP_CONFIG, FAST_INVERSE)
TOPROPE_SUBNORMAL_CONFIG(Ln, DEFAULT_LN_CONFIG, FAST_INVERSE)
TOPROPE_SUBNORMAL_CONFIG(Sqrt, DEFAULT_SQRT_CONFIG, FAST_INVERSE)
TOPROPE_SUBNORMAL_CONFIG(Rsqrt, DEFAULT_RSQRT_CONFIG, FAST_INVERSE)
TOPROPE_SUBNORMAL_CONFIG(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, FAST_INVERSE)
TOPROPE_SUBNORMAL_CONFIG(Div, DEFAULT_DIV_CONFIG, DIFF_COMPENSATION)

TOPROPE_CONFIGURED_UNARY_CALL(Exp, TR_OP_EXP)
TOPROPE_CONFIGURED_UNARY_CALL(Ln, TR_OP_LN)
TOPROPE_CONFIGURED_UNARY_CALL(Sqrt, TR_OP_SQRT)
TOPROPE_CONFIGURED_UNARY_CALL(Rsqrt, TR_OP_RSQRT)
TOPROPE_CONFIGURED_UNARY_CALL(Reciprocal, TR_OP_RECIPROCAL)

template <typename T, const DivConfig &config>
TOPROPE_API void Div(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                     int64_t count, toprope::Site site = {}) {
    toprope::VectorRecord record(TR_OP_DIV, site);
    record.fields.mode = config.mode();
    record.tensor(dst).tensor(src0).tensor(src1).count(count).submit();
}

} // namespace AscendC
