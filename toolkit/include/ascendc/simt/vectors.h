// The short vectors of SIMT code, such as float4 and half2.
#pragma once

#include "ascendc/core/dtype.h"

// On the chip they are built in, so a volatile one can be copied. Templates leave the plain copies trivial.
#define TOPROPE_VOLATILE_COPIES(Name, copy)                                                                  \
    Name() = default;                                                                                        \
    template <int = 0> TOPROPE_INLINE Name(const volatile Name &from) {                                      \
        copy;                                                                                                \
    }                                                                                                        \
    template <int = 0> TOPROPE_INLINE void operator=(const volatile Name &from) volatile {                   \
        copy;                                                                                                \
    }

#define TOPROPE_PAIR_OPERATOR(symbol)                                                                        \
    friend TOPROPE_API Pair operator symbol(Pair a, Pair b) {                                                \
        return {static_cast<T>(a.x symbol b.x), static_cast<T>(a.y symbol b.y)};                             \
    }                                                                                                        \
    TOPROPE_API Pair &operator symbol##=(Pair other) {                                                       \
        return *this = *this symbol other;                                                                   \
    }

namespace toprope {

template <typename T> struct Pair {
    T x, y;

    TOPROPE_INLINE constexpr Pair(T first, T second = T()) : x(first), y(second) {}

    TOPROPE_VOLATILE_COPIES(Pair, x = T(from.x); y = T(from.y))
    TOPROPE_PAIR_OPERATOR(+)
    TOPROPE_PAIR_OPERATOR(-)
    TOPROPE_PAIR_OPERATOR(*)
    TOPROPE_PAIR_OPERATOR(/)
};

template <typename T> struct Triple {
    T x, y, z;

    TOPROPE_INLINE constexpr Triple(T first, T second = 0, T third = 0) : x(first), y(second), z(third) {}

    TOPROPE_VOLATILE_COPIES(Triple, x = from.x; y = from.y; z = from.z)
};

template <typename T> struct Quadruple {
    T x, y, z, w;

    TOPROPE_INLINE constexpr Quadruple(T first, T second = 0, T third = 0, T fourth = 0)
        : x(first), y(second), z(third), w(fourth) {}

    TOPROPE_VOLATILE_COPIES(Quadruple, x = from.x; y = from.y; z = from.z; w = from.w)
};

} // namespace toprope

#define TOPROPE_SHORT_VECTORS(name, T)                                                                       \
    using name##2 = toprope::Pair<T>;                                                                        \
    using name##3 = toprope::Triple<T>;                                                                      \
    using name##4 = toprope::Quadruple<T>;                                                                   \
    TOPROPE_API name##2 make_##name##2(T x, T y) {                                                           \
        return {x, y};                                                                                       \
    }                                                                                                        \
    TOPROPE_API name##3 make_##name##3(T x, T y, T z) {                                                      \
        return {x, y, z};                                                                                    \
    }                                                                                                        \
    TOPROPE_API name##4 make_##name##4(T x, T y, T z, T w) {                                                 \
        return {x, y, z, w};                                                                                 \
    }

TOPROPE_SHORT_VECTORS(char, int8_t)
TOPROPE_SHORT_VECTORS(uchar, uint8_t)
TOPROPE_SHORT_VECTORS(short, int16_t)
TOPROPE_SHORT_VECTORS(ushort, uint16_t)
TOPROPE_SHORT_VECTORS(int, int32_t)
TOPROPE_SHORT_VECTORS(uint, uint32_t)
TOPROPE_SHORT_VECTORS(long, int64_t)
TOPROPE_SHORT_VECTORS(ulong, uint64_t)
TOPROPE_SHORT_VECTORS(longlong, long long)
TOPROPE_SHORT_VECTORS(ulonglong, unsigned long long)
TOPROPE_SHORT_VECTORS(float, float)

using half2 = toprope::Pair<half>;
using bfloat16x2_t = toprope::Pair<bfloat16_t>;

TOPROPE_API half2 make_half2(half x, half y) {
    return {x, y};
}

TOPROPE_API bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) {
    return {x, y};
}
