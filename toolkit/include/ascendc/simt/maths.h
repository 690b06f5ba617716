// A thread's maths. The functions of float that C has are the host's own.
#pragma once

#include "ascendc/simt/vectors.h"

#include <math.h>

// The empty pack makes each lose to the C library's function of that name, where that has one.
#define TOPROPE_FLOAT_FUNCTION(name, parameters, result)                                                     \
    template <typename... None> TOPROPE_API float name parameters {                                          \
        return static_cast<float>(result);                                                                   \
    }

namespace toprope {

// sin(pi x), reduced exactly first.
TOPROPE_API double sine_of_half_turns(double x) {
    double whole = __builtin_rint(x), sine = __builtin_sin(M_PI * (x - whole));
    return __builtin_fmod(whole, 2) == 0 ? sine : -sine;
}

// By bisection, since it is seldom called.
TOPROPE_API double inverse_erfc(double y) {
    if (!(y > 0 && y < 2))
        return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    double low = -12, high = 12;
    for (int step = 0; step < 60 && y != 1; step++)
        (__builtin_erfc((low + high) / 2) > y ? low : high) = (low + high) / 2;
    return (low + high) / 2;
}

} // namespace toprope

TOPROPE_FLOAT_FUNCTION(rsqrtf, (float x, None...), 1 / __builtin_sqrt(x))
TOPROPE_FLOAT_FUNCTION(rcbrtf, (float x, None...), 1 / __builtin_cbrt(x))
TOPROPE_FLOAT_FUNCTION(rhypotf, (float x, float y, None...), 1 / __builtin_hypot(x, y))
TOPROPE_FLOAT_FUNCTION(norm3df, (float x, float y, float z, None...),
                       __builtin_hypot(__builtin_hypot(x, y), z))
TOPROPE_FLOAT_FUNCTION(fdividef, (float x, float y, None...), x / y)
TOPROPE_FLOAT_FUNCTION(sinpif, (float x, None...), toprope::sine_of_half_turns(x))
TOPROPE_FLOAT_FUNCTION(cospif, (float x, None...), toprope::sine_of_half_turns(__builtin_fmod(x, 2) + 0.5))
TOPROPE_FLOAT_FUNCTION(normcdff, (float x, None...), __builtin_erfc(-x *M_SQRT1_2) / 2)
TOPROPE_FLOAT_FUNCTION(erfcinvf, (float x, None...), toprope::inverse_erfc(x))
// Near 0, 1 - x would lose x.
TOPROPE_FLOAT_FUNCTION(erfinvf, (float x, None...),
                       __builtin_fabsf(x) < 1e-4f ? x / M_2_SQRTPI : toprope::inverse_erfc(1.0 - x))
TOPROPE_FLOAT_FUNCTION(__saturatef, (float x, None...), __builtin_fminf(__builtin_fmaxf(x, 0), 1))

// For half and bfloat16_t, and for pairs of them. They compute in float.
#define TOPROPE_HALF_FUNCTION(name, pair_name, result)                                                       \
    template <typename T> TOPROPE_API T name(T value) {                                                      \
        float x = static_cast<float>(value);                                                                 \
        return static_cast<T>(result);                                                                       \
    }                                                                                                        \
    template <typename T> TOPROPE_API toprope::Pair<T> pair_name(toprope::Pair<T> pair) {                    \
        return {name(pair.x), name(pair.y)};                                                                 \
    }

TOPROPE_HALF_FUNCTION(hexp, h2exp, __builtin_expf(x))
TOPROPE_HALF_FUNCTION(hexp2, h2exp2, __builtin_exp2f(x))
TOPROPE_HALF_FUNCTION(hexp10, h2exp10, __builtin_powf(10, x))
TOPROPE_HALF_FUNCTION(hlog, h2log, __builtin_logf(x))
TOPROPE_HALF_FUNCTION(hlog2, h2log2, __builtin_log2f(x))
TOPROPE_HALF_FUNCTION(hlog10, h2log10, __builtin_log10f(x))
TOPROPE_HALF_FUNCTION(hsqrt, h2sqrt, __builtin_sqrtf(x))
TOPROPE_HALF_FUNCTION(hrsqrt, h2rsqrt, 1 / __builtin_sqrtf(x))
TOPROPE_HALF_FUNCTION(hrcp, h2rcp, 1 / x)
TOPROPE_HALF_FUNCTION(hsin, h2sin, __builtin_sinf(x))
TOPROPE_HALF_FUNCTION(hcos, h2cos, __builtin_cosf(x))
TOPROPE_HALF_FUNCTION(htanh, h2tanh, __builtin_tanhf(x))
TOPROPE_HALF_FUNCTION(hfloor, h2floor, __builtin_floorf(x))
TOPROPE_HALF_FUNCTION(hceil, h2ceil, __builtin_ceilf(x))
TOPROPE_HALF_FUNCTION(hrint, h2rint, __builtin_rintf(x))
TOPROPE_HALF_FUNCTION(htrunc, h2trunc, __builtin_truncf(x))
TOPROPE_HALF_FUNCTION(__habs, __habs2, __builtin_fabsf(x))

template <typename T> TOPROPE_API T __hmax(T a, T b) {
    return static_cast<T>(__builtin_fmaxf(static_cast<float>(a), static_cast<float>(b)));
}

template <typename T> TOPROPE_API T __hmin(T a, T b) {
    return static_cast<T>(__builtin_fminf(static_cast<float>(a), static_cast<float>(b)));
}

template <typename T> TOPROPE_API T __hfma(T a, T b, T addend) {
    return static_cast<T>(static_cast<double>(a) * static_cast<double>(b) + static_cast<double>(addend));
}

template <typename T> TOPROPE_API bool __hisnan(T value) {
    return __builtin_isnan(static_cast<float>(value));
}

template <typename T> TOPROPE_API bool __hisinf(T value) {
    return __builtin_isinf(static_cast<float>(value));
}

template <typename T> TOPROPE_API int32_t __popc(T bits) {
    return __builtin_popcountll(toprope::bits_of(bits));
}

// The lowest set bit, from 1; or 0.
template <typename T> TOPROPE_API int32_t __ffs(T bits) {
    return __builtin_ffsll(static_cast<long long>(toprope::bits_of(bits)));
}

template <typename T> TOPROPE_API int32_t __clz(T bits) {
    return int32_t{sizeof(T) * 8} - (bits ? 64 - __builtin_clzll(toprope::bits_of(bits)) : 0);
}

template <typename T> TOPROPE_API T __brev(T bits) {
    uint64_t reversed = 0;
    for (unsigned i = 0; i < sizeof(T) * 8; i++)
        reversed = reversed << 1 | (toprope::bits_of(bits) >> i & 1);
    return static_cast<T>(reversed);
}

namespace toprope {

template <typename T> TOPROPE_INLINE T high_product(T a, T b) {
    using Wide = std::conditional_t<sizeof(T) == 8, unsigned __int128, uint64_t>;
    return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b) >> sizeof(T) * 8);
}

} // namespace toprope

TOPROPE_API int32_t __mulhi(int32_t a, int32_t b) {
    return toprope::high_product(a, b);
}

TOPROPE_API uint32_t __umulhi(uint32_t a, uint32_t b) {
    return toprope::high_product(a, b);
}

TOPROPE_API int64_t __mul64hi(int64_t a, int64_t b) {
    return toprope::high_product(a, b);
}

TOPROPE_API uint64_t __umul64hi(uint64_t a, uint64_t b) {
    return toprope::high_product(a, b);
}

#define TOPROPE_SIMT_FUNCTION(Name, function)                                                                \
    template <typename T> TOPROPE_API T Name(T x) {                                                          \
        return static_cast<T>(function(static_cast<float>(x)));                                              \
    }

namespace AscendC::Simt {

TOPROPE_SIMT_FUNCTION(Floor, __builtin_floorf)
TOPROPE_SIMT_FUNCTION(Ceil, __builtin_ceilf)
TOPROPE_SIMT_FUNCTION(Rint, __builtin_rintf)
TOPROPE_SIMT_FUNCTION(Round, __builtin_roundf)
TOPROPE_SIMT_FUNCTION(Trunc, __builtin_truncf)
TOPROPE_SIMT_FUNCTION(Sqrt, __builtin_sqrtf)
TOPROPE_SIMT_FUNCTION(Rsqrt, rsqrtf)
TOPROPE_SIMT_FUNCTION(Exp, __builtin_expf)
TOPROPE_SIMT_FUNCTION(Exp2, __builtin_exp2f)
TOPROPE_SIMT_FUNCTION(Expm1, __builtin_expm1f)
TOPROPE_SIMT_FUNCTION(Log, __builtin_logf)
TOPROPE_SIMT_FUNCTION(Log2, __builtin_log2f)
TOPROPE_SIMT_FUNCTION(Log10, __builtin_log10f)
TOPROPE_SIMT_FUNCTION(Log1p, __builtin_log1pf)
TOPROPE_SIMT_FUNCTION(Sin, __builtin_sinf)
TOPROPE_SIMT_FUNCTION(Cos, __builtin_cosf)
TOPROPE_SIMT_FUNCTION(Tan, __builtin_tanf)
TOPROPE_SIMT_FUNCTION(Asin, __builtin_asinf)
TOPROPE_SIMT_FUNCTION(Acos, __builtin_acosf)
TOPROPE_SIMT_FUNCTION(Atan, __builtin_atanf)
TOPROPE_SIMT_FUNCTION(Sinh, __builtin_sinhf)
TOPROPE_SIMT_FUNCTION(Cosh, __builtin_coshf)
TOPROPE_SIMT_FUNCTION(Tanh, __builtin_tanhf)
TOPROPE_SIMT_FUNCTION(Erf, __builtin_erff)

template <typename T> TOPROPE_API T Pow(T x, T y) {
    return static_cast<T>(__builtin_powf(static_cast<float>(x), static_cast<float>(y)));
}

template <typename T> TOPROPE_API T Fma(T x, T y, T addend) {
    return static_cast<T>(
        __builtin_fmaf(static_cast<float>(x), static_cast<float>(y), static_cast<float>(addend)));
}

template <typename T> TOPROPE_API T Abs(T x) {
    return x > T() ? x : static_cast<T>(T() - x);
}

// A NaN gives way to a number.
template <typename T> TOPROPE_API T Max(T x, T y) {
    return x < y || x != x ? y : x;
}

template <typename T> TOPROPE_API T Min(T x, T y) {
    return y < x || x != x ? y : x;
}

template <typename T> TOPROPE_API bool IsNan(T x) {
    return __hisnan(x);
}

template <typename T> TOPROPE_API bool IsInf(T x) {
    return __hisinf(x);
}

template <typename T> TOPROPE_API bool IsFinite(T x) {
    return !__hisnan(x) && !__hisinf(x);
}

template <typename T> TOPROPE_API int32_t Popc(T bits) {
    return __popc(bits);
}

template <typename T> TOPROPE_API int32_t Ffs(T bits) {
    return __ffs(bits);
}

// Division by the constant that `magic` and `shift` stand for, of a dividend whose top bit is clear.
template <typename T> TOPROPE_API T UintDiv(T dividend, T magic, T shift) {
    return (toprope::high_product(dividend, magic) + dividend) >> shift;
}

} // namespace AscendC::Simt

namespace AscendC {

// Prepares Simt::UintDiv, by Granlund and Montgomery's method.
template <typename T> TOPROPE_API void GetUintDivMagicAndShift(T &magic, T &shift, T divisor) {
    using Wide = unsigned __int128;
    for (shift = 0; Wide{1} << shift < divisor;)
        shift++;
    magic = divisor ? static_cast<T>((((Wide{1} << shift) - divisor) << sizeof(T) * 8) / divisor + 1) : 0;
}

} // namespace AscendC
