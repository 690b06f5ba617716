/* The operations that common.h declares, in the intrinsics of AArch64's NEON. */
#pragma once

#include <arm_neon.h>

#define VECTOR_BYTES 16
#define SLEEF(function, ulps) Sleef_##function##f4_##ulps##advsimd
/* The tile of sums that a matrix product keeps in registers: 24 of the 32. */
#define PRODUCT_ROWS 6
#define PRODUCT_VECTORS 4

typedef uint32x4_t mask;

#include "sim/simd/intrinsics/common.h"

VECTOR floats splat(float value) {
    return vdupq_n_f32(value);
}

VECTOR floats load_halves(const void *from) {
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(from)));
}

VECTOR void store_halves(void *to, floats x) {
    vst1_u8(to, vreinterpret_u8_f16(vcvt_f16_f32(x)));
}

VECTOR words load_shorts(const void *from) {
    return vmovl_u16(vreinterpret_u16_u8(vld1_u8(from)));
}

VECTOR void store_shorts(void *to, words x) {
    vst1_u8(to, vreinterpret_u8_u16(vmovn_u32(x)));
}

VECTOR ints load_signed_bytes(const void *from) {
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(four))));
}

/* Arm's cores notice a run of whole-line stores and bypass their caches unasked. */
VECTOR void store_streaming(void *to, floats x) {
    store(to, x);
}

VECTOR void finish_streaming(void) {}

VECTOR floats mul_add(floats a, floats b, floats c) {
    return vfmaq_f32(c, a, b);
}

VECTOR floats add_neighbours(floats a, floats b) {
    return vpaddq_f32(a, b);
}

VECTOR floats square_root(floats x) {
    return vsqrtq_f32(x);
}

VECTOR floats at_least(floats x, floats low) {
    return vbslq_f32(vcltq_f32(x, low), low, x);
}

VECTOR floats at_most(floats x, floats high) {
    return vbslq_f32(vcltq_f32(high, x), high, x);
}

VECTOR words larger_words(words a, words b) {
    return vmaxq_u32(a, b);
}

VECTOR doubles smaller_doubles(doubles a, doubles b) {
    return vminq_f64(a, b);
}

VECTOR doubles larger_doubles(doubles a, doubles b) {
    return vmaxq_f64(a, b);
}

VECTOR floats round_to_even(floats x) {
    return vrndnq_f32(x);
}

VECTOR floats round_down(floats x) {
    return vrndmq_f32(x);
}

VECTOR floats round_up(floats x) {
    return vrndpq_f32(x);
}

VECTOR floats round_to_zero(floats x) {
    return vrndq_f32(x);
}

VECTOR mask less(floats a, floats b) {
    return vcltq_f32(a, b);
}

VECTOR mask less_or_equal(floats a, floats b) {
    return vcleq_f32(a, b);
}

VECTOR mask equal(floats a, floats b) {
    return vceqq_f32(a, b);
}

VECTOR mask unordered(floats a, floats b) {
    return ~(vceqq_f32(a, a) & vceqq_f32(b, b));
}

VECTOR floats choose(mask condition, floats yes, floats no) {
    return vbslq_f32(condition, yes, no);
}

VECTOR unsigned mask_to_bits(mask condition) {
    return vaddvq_u32(condition & (mask){1, 2, 4, 8});
}

VECTOR mask mask_from_bits(unsigned bits) {
    return vtstq_u32(vdupq_n_u32(bits), (mask){1, 2, 4, 8});
}
