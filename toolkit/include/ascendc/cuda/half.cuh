// half for nvcc, which has no _Float16. CUDA's own __half is not constexpr, and does not mix with other
// numbers.
#pragma once

#include "ascendc/core/qualifiers.h"

#include <type_traits>

struct half {
    uint16_t bits;

    half() = default;

    template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, float>>>
    TOPROPE_API constexpr half(T value)
        : bits(__builtin_is_constant_evaluated() ? constant_bits(static_cast<double>(value))
               : std::is_same_v<T, double>       ? narrow(static_cast<double>(value))
                                                 : narrow(static_cast<float>(value))) {}

    TOPROPE_API constexpr operator float() const {
        return __builtin_is_constant_evaluated() ? constant_value() : widen();
    }

    TOPROPE_API constexpr half &operator+=(float other) { return *this = *this + other; }

    TOPROPE_API constexpr half &operator-=(float other) { return *this = *this - other; }

    TOPROPE_API constexpr half &operator*=(float other) { return *this = *this * other; }

    TOPROPE_API constexpr half &operator/=(float other) { return *this = *this / other; }

private:
    static constexpr double least = 1.0 / (1 << 24);

    TOPROPE_API static uint16_t narrow(float value) {
        uint16_t result;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
        return result;
    }

    TOPROPE_API static uint16_t narrow(double value) {
        uint16_t result;
        asm("cvt.rn.f16.f64 %0, %1;" : "=h"(result) : "d"(value));
        return result;
    }

    TOPROPE_API float widen() const {
        float result;
        asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(bits));
        return result;
    }

    TOPROPE_API static constexpr uint16_t constant_bits(double value) {
        double units = (value < 0 ? -value : value) / least;
        unsigned sign = value < 0 ? 0x8000 : 0, exponent = 0;
        if (!(units < 65520 / least))
            return sign | (value == value ? 0x7c00 : 0x7e00);
        for (; units >= 2048; units /= 2)
            exponent++;
        unsigned whole = static_cast<unsigned>(units);
        return sign |
               ((exponent << 10) + whole + (units - whole > 0.5 || (units - whole == 0.5 && whole % 2)));
    }

    TOPROPE_API constexpr float constant_value() const {
        unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
        float magnitude = exponent == 31 ? (fraction ? __builtin_nanf("") : __builtin_huge_valf())
                          : exponent     ? (1024 + fraction) * least * (1 << (exponent - 1))
                                         : fraction * least;
        return bits >> 15 ? -magnitude : magnitude;
    }
};

namespace toprope {

// As with _Float16, arithmetic on a half and a half or an integer gives a half.
template <typename T> inline constexpr bool yields_to_half = std::is_same_v<T, half> || std::is_integral_v<T>;
template <typename A, typename B = A>
using HalfResult = std::enable_if_t<
    yields_to_half<A> && yields_to_half<B> && (std::is_same_v<A, half> || std::is_same_v<B, half>), half>;

} // namespace toprope

template <typename A> TOPROPE_API constexpr toprope::HalfResult<A> operator-(A a) {
    a.bits ^= 0x8000;
    return a;
}

template <typename A, typename B> TOPROPE_API constexpr toprope::HalfResult<A, B> operator+(A a, B b) {
    return static_cast<float>(a) + static_cast<float>(b);
}

template <typename A, typename B> TOPROPE_API constexpr toprope::HalfResult<A, B> operator-(A a, B b) {
    return static_cast<float>(a) - static_cast<float>(b);
}

template <typename A, typename B> TOPROPE_API constexpr toprope::HalfResult<A, B> operator*(A a, B b) {
    return static_cast<float>(a) * static_cast<float>(b);
}

template <typename A, typename B> TOPROPE_API constexpr toprope::HalfResult<A, B> operator/(A a, B b) {
    return static_cast<float>(a) / static_cast<float>(b);
}
