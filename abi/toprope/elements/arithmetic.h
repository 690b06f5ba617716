/* One element of the vector unit's arithmetic. Valid as C, C++ and CUDA.
 *
 * Reals are computed as floats and rounded to their own type afterwards. For + - x / and the square root that
 * gives the correctly rounded half, as a float has over twice its precision. Integers are computed in 64 bits
 * and wrap to their own width. */
#pragma once

#include "toprope/elements/bits.h"

#include <math.h>

TR_INLINE float tr_element_add(float x, float y) {
    return x + y;
}

TR_INLINE float tr_element_subtract(float x, float y) {
    return x - y;
}

TR_INLINE float tr_element_multiply(float x, float y) {
    return x * y;
}

TR_INLINE float tr_element_divide(float x, float y) {
    return x / y;
}

/* NaN wins, and +0 is above -0. */
TR_INLINE float tr_element_max(float x, float y) {
    if (x == y)
        return tr_float_from_bits(tr_float_bits(x) & tr_float_bits(y));
    return x > y || x != x ? x : y;
}

TR_INLINE float tr_element_min(float x, float y) {
    if (x == y)
        return tr_float_from_bits(tr_float_bits(x) | tr_float_bits(y));
    return x < y || x != x ? x : y;
}

TR_INLINE float tr_element_abs(float x) {
    return fabsf(x);
}

TR_INLINE float tr_element_negate(float x) {
    return -x;
}

TR_INLINE float tr_element_relu(float x) {
    return x <= 0 ? 0 : x;
}

TR_INLINE float tr_element_leaky_relu(float x, float slope) {
    return x < 0 ? x * slope : x;
}

TR_INLINE float tr_element_multiply_add(float x, float y, float addend) {
    return x * y + addend;
}

/* For a call on halves that the chip makes of several steps, each of which gives a half. */
TR_INLINE float tr_element_as_half(float x) {
#ifdef __CUDA_ARCH__
    asm("{ .reg .b16 narrow; cvt.rn.f16.f32 narrow, %0; cvt.f32.f16 %0, narrow; }" : "+f"(x));
    return x;
#else
    return tr_half_to_float(tr_half_from_float(x));
#endif
}

TR_INLINE float tr_element_exp(float x) {
    return expf(x);
}

TR_INLINE float tr_element_ln(float x) {
    return logf(x);
}

TR_INLINE float tr_element_sqrt(float x) {
    return sqrtf(x);
}

/* The estimates are the 8-bit tables that the Arm architecture defines for FRECPE and FRSQRTE: keep 9 bits of
 * the significand, take the function at the middle of that interval, and round to 9 bits. */
TR_INLINE float tr_element_reciprocal(float x, bool exact) {
    if (exact || x == 0 || !(fabsf(x) < INFINITY))
        return 1 / x;
    int exponent;
    uint32_t middle = 2 * (uint32_t)(frexpf(fabsf(x), &exponent) * 512) + 1; /* in 1024ths */
    uint32_t estimate = ((1u << 19) / middle + 1) / 2;                       /* in 256ths */
    return copysignf(ldexpf((float)estimate, -8 - exponent), x);
}

TR_INLINE float tr_element_rsqrt(float x, bool exact) {
    if (exact || !(x > 0 && x < INFINITY))
        return (float)(1 / sqrt((double)x));
    int exponent;
    uint32_t steps = (uint32_t)(frexpf(x, &exponent) * 256), odd = (uint32_t)exponent & 1;
    uint32_t middle = (2 * steps + 1) * (odd ? 1 : 2); /* in 1024ths of an even power of two */
    uint32_t estimate = ((uint32_t)(16384 / sqrt((double)middle)) + 1) / 2;
    return ldexpf((float)estimate, -8 - (exponent + (int)odd) / 2);
}

TR_INLINE int64_t tr_integer_add(int64_t x, int64_t y) {
    return (int64_t)((uint64_t)x + (uint64_t)y);
}

TR_INLINE int64_t tr_integer_subtract(int64_t x, int64_t y) {
    return (int64_t)((uint64_t)x - (uint64_t)y);
}

TR_INLINE int64_t tr_integer_multiply(int64_t x, int64_t y) {
    return (int64_t)((uint64_t)x * (uint64_t)y);
}

TR_INLINE int64_t tr_integer_multiply_add(int64_t x, int64_t y, int64_t addend) {
    return tr_integer_add(tr_integer_multiply(x, y), addend);
}

/* Towards zero. Division by 0 sets every bit. */
TR_INLINE int64_t tr_integer_divide(int64_t x, int64_t y, tr_dtype dtype) {
    if (!y)
        return -1;
    if (dtype == TR_UINT64)
        return (int64_t)((uint64_t)x / (uint64_t)y);
    return y == -1 ? tr_integer_subtract(0, x) : x / y;
}

TR_INLINE bool tr_integer_less(int64_t x, int64_t y, tr_dtype dtype) {
    return dtype == TR_UINT64 ? (uint64_t)x < (uint64_t)y : x < y;
}

TR_INLINE int64_t tr_integer_max(int64_t x, int64_t y, tr_dtype dtype) {
    return tr_integer_less(x, y, dtype) ? y : x;
}

TR_INLINE int64_t tr_integer_min(int64_t x, int64_t y, tr_dtype dtype) {
    return tr_integer_less(x, y, dtype) ? x : y;
}

TR_INLINE int64_t tr_integer_abs(int64_t x, tr_dtype dtype) {
    return tr_integer_less(x, 0, dtype) ? tr_integer_subtract(0, x) : x;
}

/* Relu of the result once it has wrapped to its own width. */
TR_INLINE int64_t tr_integer_relu(int64_t x, tr_dtype dtype) {
    return tr_is_signed_integer(dtype) && (uint64_t)x >> (tr_dtype_bits(dtype) - 1) & 1 ? 0 : x;
}

TR_INLINE int64_t tr_integer_shift_left(int64_t x, int64_t bits) {
    return (uint64_t)bits < 64 ? (int64_t)((uint64_t)x << bits) : 0;
}

/* Arithmetic for signed types, where `rounds` adds the last bit shifted out; logical for the others. */
TR_INLINE int64_t tr_integer_shift_right(int64_t x, int64_t bits, bool rounds, tr_dtype dtype) {
    if (!tr_is_signed_integer(dtype))
        return (uint64_t)bits < 64 ? (int64_t)((uint64_t)x >> bits) : 0;
    bits = (uint64_t)bits < 64 ? bits : 63;
    return (x >> bits) + (rounds && bits ? x >> (bits - 1) & 1 : 0);
}
