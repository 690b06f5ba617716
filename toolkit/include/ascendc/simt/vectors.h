// The short vectors of SIMT code, such as float4 and half2.
#pragma once

#include "ascendc/core/dtype.h"

#define TOPROPE_SHORT_VECTORS(name, T)                                                                       \
    struct name##2 {                                                                                         \
        T x, y;                                                                                              \
    };                                                                                                       \
    struct name##3 {                                                                                         \
        T x, y, z;                                                                                           \
    };                                                                                                       \
    struct name##4 {                                                                                         \
        T x, y, z, w;                                                                                        \
    };                                                                                                       \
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

    TOPROPE_PAIR_OPERATOR(+)
    TOPROPE_PAIR_OPERATOR(-)
    TOPROPE_PAIR_OPERATOR(*)
    TOPROPE_PAIR_OPERATOR(/)
};

} // namespace toprope

using half2 = toprope::Pair<half>;
using bfloat16x2_t = toprope::Pair<bfloat16_t>;

TOPROPE_API half2 make_half2(half x, half y) {
    return {x, y};
}

TOPROPE_API bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) {
    return {x, y};
}
