// The 8-bit floating types. Copies take them as bytes, and scalar code and registers convert them.
#pragma once

#include "ascendc/vector/cast.h"
#include "toprope/elements/float8.h"

namespace toprope {

template <tr_float8 format> struct Float8 {
    uint8_t bits;

    Float8() = default;

    TOPROPE_API Float8(float value) : bits(tr_float8_from_float(value, format, TR_ROUND_EVEN, false)) {}

    TOPROPE_API operator float() const { return tr_float8_to_float(bits, format); }
};

template <typename T> inline constexpr tr_float8 float8_of = TR_NOT_FLOAT8;
template <tr_float8 format> inline constexpr tr_float8 float8_of<Float8<format>> = format;

} // namespace toprope

using fp8_e4m3fn_t = toprope::Float8<TR_FLOAT8_E4M3>;
using fp8_e5m2_t = toprope::Float8<TR_FLOAT8_E5M2>;
using fp8_e8m0_t = toprope::Float8<TR_FLOAT8_E8M0>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;

// These can be named and moved, and not converted.
struct hifloat8_t {
    uint8_t bits;
};

struct fp4x2_e2m1_t {
    uint8_t bits;
};

struct fp4x2_e1m2_t {
    uint8_t bits;
};

namespace AscendC {
using ::fp4x2_e1m2_t;
using ::fp4x2_e2m1_t;
using ::fp8_e4m3fn_t;
using ::fp8_e5m2_t;
using ::fp8_e8m0_t;
using ::hifloat8_t;
} // namespace AscendC
