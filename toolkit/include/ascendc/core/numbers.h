// The element types that C++ lacks.
#pragma once

#include "ascendc/core/qualifiers.h"
#include "toprope/float16.h"

#include <type_traits>

#if defined(__CUDACC__)
#include "ascendc/cuda/half.cuh"
#elif defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 13
using half = __fp16;
#elif defined(__FLT16_MAX__)
using half = _Float16;
#else
#error "Ascend C's half needs g++ 12 or clang++ 15, or newer. Install one, and name it in CXX."
#endif

// As on the chip, arithmetic goes through float.
struct bfloat16_t {
    uint16_t bits;

    bfloat16_t() = default;

    template <typename T, typename = typename std::enable_if<std::is_convertible<T, float>::value>::type>
    TOPROPE_API bfloat16_t(T value) : bits(tr_bfloat16_from_float(static_cast<float>(value))) {}

    TOPROPE_API operator float() const { return tr_bfloat16_to_float(bits); }

    TOPROPE_API bfloat16_t &operator+=(float other) { return *this = *this + other; }

    TOPROPE_API bfloat16_t &operator-=(float other) { return *this = *this - other; }

    TOPROPE_API bfloat16_t &operator*=(float other) { return *this = *this * other; }

    TOPROPE_API bfloat16_t &operator/=(float other) { return *this = *this / other; }
};

#if !defined(__aarch64__) || !defined(_AARCH64_NEON_H_)
using float16_t = half;
#endif
using float32_t = float;

namespace AscendC {
using ::bfloat16_t;
using ::half;

// Tensors hold two to a byte.
struct int4b_t {
    int8_t value;

    int4b_t() = default;

    TOPROPE_API int4b_t(int number) : value(static_cast<int8_t>(((number & 0xf) ^ 8) - 8)) {}

    TOPROPE_API operator int() const { return value; }
};
} // namespace AscendC

using AscendC::int4b_t;
