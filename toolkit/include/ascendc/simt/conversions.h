// A thread's conversions between types, in each way of rounding. They are Cast's.
#pragma once

#include "ascendc/simt/vectors.h"
#include "toprope/elements/cast.h"

namespace toprope {

template <typename To, typename From> TOPROPE_INLINE To converted(From value, tr_rounding mode) {
    return from_bits<To>(tr_element_cast(bits_of(value), dtype_of<From>, dtype_of<To>, mode));
}

} // namespace toprope

#define TOPROPE_CONVERSION(name, To, From, mode)                                                             \
    template <typename... None> TOPROPE_API To name(From value, None...) {                                   \
        return toprope::converted<toprope::Later<To, None...>>(value, mode);                                 \
    }

#define TOPROPE_ROUNDED_CONVERSIONS(name, To, From)                                                          \
    TOPROPE_CONVERSION(name##_rn, To, From, TR_ROUND_EVEN)                                                   \
    TOPROPE_CONVERSION(name##_rz, To, From, TR_ROUND_TRUNCATE)                                               \
    TOPROPE_CONVERSION(name##_rd, To, From, TR_ROUND_FLOOR)                                                  \
    TOPROPE_CONVERSION(name##_ru, To, From, TR_ROUND_CEIL)                                                   \
    TOPROPE_CONVERSION(name##_rna, To, From, TR_ROUND_AWAY)

#define TOPROPE_CONVERSIONS_BOTH_WAYS(real, Real, other, Other)                                              \
    TOPROPE_ROUNDED_CONVERSIONS(__##real##2##other, Other, Real)                                             \
    TOPROPE_ROUNDED_CONVERSIONS(__##other##2##real, Real, Other)

#define TOPROPE_INTEGER_CONVERSIONS(real, Real)                                                              \
    TOPROPE_CONVERSIONS_BOTH_WAYS(real, Real, int, int32_t)                                                  \
    TOPROPE_CONVERSIONS_BOTH_WAYS(real, Real, uint, uint32_t)                                                \
    TOPROPE_CONVERSIONS_BOTH_WAYS(real, Real, ll, int64_t)                                                   \
    TOPROPE_CONVERSIONS_BOTH_WAYS(real, Real, ull, uint64_t)

#define TOPROPE_REINTERPRETATION(name, To, From)                                                             \
    TOPROPE_API To name(From value) {                                                                        \
        return toprope::from_bits<To>(toprope::bits_of(value));                                              \
    }

namespace toprope {
// T, but only once the function is called, so that the many which are not cost no time to compile.
template <typename T, typename... None> using Later = std::conditional_t<sizeof...(None) == 0, T, void>;
} // namespace toprope

TOPROPE_INTEGER_CONVERSIONS(float, float)
TOPROPE_INTEGER_CONVERSIONS(half, half)
TOPROPE_INTEGER_CONVERSIONS(bfloat16, bfloat16_t)
TOPROPE_ROUNDED_CONVERSIONS(__float2half, half, float)
TOPROPE_ROUNDED_CONVERSIONS(__float2bfloat16, bfloat16_t, float)
TOPROPE_CONVERSION(__float2half, half, float, TR_ROUND_EVEN)
TOPROPE_CONVERSION(__float2bfloat16, bfloat16_t, float, TR_ROUND_EVEN)
TOPROPE_CONVERSION(__half2float, float, half, TR_ROUND_EVEN)
TOPROPE_CONVERSION(__bfloat162float, float, bfloat16_t, TR_ROUND_EVEN)

TOPROPE_REINTERPRETATION(__float_as_int, int32_t, float)
TOPROPE_REINTERPRETATION(__float_as_uint, uint32_t, float)
TOPROPE_REINTERPRETATION(__int_as_float, float, int32_t)
TOPROPE_REINTERPRETATION(__uint_as_float, float, uint32_t)
TOPROPE_REINTERPRETATION(__half_as_ushort, uint16_t, half)
TOPROPE_REINTERPRETATION(__ushort_as_half, half, uint16_t)
TOPROPE_REINTERPRETATION(__bfloat16_as_ushort, uint16_t, bfloat16_t)
TOPROPE_REINTERPRETATION(__ushort_as_bfloat16, bfloat16_t, uint16_t)

#define TOPROPE_PAIR_CONVERSIONS(name, T)                                                                    \
    TOPROPE_API float2 __##name##22float2(toprope::Pair<T> pair) {                                           \
        return {static_cast<float>(pair.x), static_cast<float>(pair.y)};                                     \
    }                                                                                                        \
    TOPROPE_API toprope::Pair<T> __floats2##name##2_rn(float x, float y) {                                   \
        return {static_cast<T>(x), static_cast<T>(y)};                                                       \
    }                                                                                                        \
    TOPROPE_API toprope::Pair<T> __float22##name##2_rn(float2 pair) {                                        \
        return __floats2##name##2_rn(pair.x, pair.y);                                                        \
    }                                                                                                        \
    TOPROPE_API float __low2float(toprope::Pair<T> pair) {                                                   \
        return static_cast<float>(pair.x);                                                                   \
    }                                                                                                        \
    TOPROPE_API float __high2float(toprope::Pair<T> pair) {                                                  \
        return static_cast<float>(pair.y);                                                                   \
    }

TOPROPE_PAIR_CONVERSIONS(half, half)
TOPROPE_PAIR_CONVERSIONS(bfloat16, bfloat16_t)
